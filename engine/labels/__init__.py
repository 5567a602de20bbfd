"""Eikvil's multi-focus labels."""
