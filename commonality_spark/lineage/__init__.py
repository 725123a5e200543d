"""Carrying events, stories and their ids from one run to the next."""
