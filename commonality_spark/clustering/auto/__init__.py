"""The default method: events found with no tuning."""
