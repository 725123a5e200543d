"""Scoring a result against known labels."""
