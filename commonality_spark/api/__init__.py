"""The Python interface. Its names are published at the top of the package."""
