"""The two clustering methods."""
