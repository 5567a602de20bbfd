"""Groupings of themes and documents, from fine to broad."""
