"""The `thematic` command."""
