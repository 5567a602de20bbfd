"""The query language of every search, and the records that a query finds."""
