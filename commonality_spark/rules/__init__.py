"""Keyword rules: RIPPER, and parent classes over its rules."""
