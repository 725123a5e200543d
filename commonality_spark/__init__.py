"""Turn a news archive into its events."""
