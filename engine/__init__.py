"""Thematic's engine. Start from `engine.project.Project`."""
