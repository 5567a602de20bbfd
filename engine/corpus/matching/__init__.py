"""When two records are the same paper, and when they only look it. docs/duplicates.md has the method."""
