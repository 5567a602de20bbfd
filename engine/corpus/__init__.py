"""The records: importing them, joining duplicates, and reading them at one moment."""
