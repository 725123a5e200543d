"""Correcting a store, and forgetting articles, without the input or Spark."""
