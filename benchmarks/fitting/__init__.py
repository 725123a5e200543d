"""Fitting the default method's link and node scores; `python -m benchmarks.fit` runs it."""
