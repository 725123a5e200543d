"""A run as people read it: one HTML page, or text and CSV."""
