"""What people are told about each cluster."""
