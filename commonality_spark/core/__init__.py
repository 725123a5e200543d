"""The mathematics over flat arrays: co-occurrence, profiles, similarity. No Spark."""
