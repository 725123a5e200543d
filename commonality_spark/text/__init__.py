"""Text into sentences of terms. No Spark."""
