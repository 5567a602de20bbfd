"""What a person can do with a project: algorithms joined to storage."""
