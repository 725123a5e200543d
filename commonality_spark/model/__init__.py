"""What a run keeps to place and explain articles later. No Spark."""
