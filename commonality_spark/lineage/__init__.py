"""Carrying events and their ids from one run to the next."""
