"""A build with a person's edits laid over it: themes, levels, names and search."""
