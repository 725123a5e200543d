"""Kawatani's method, faithful to the paper."""
