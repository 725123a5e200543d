"""Files, tables and DataFrames into accepted articles and rejects."""
