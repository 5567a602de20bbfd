"""Themes grown on demand from a seed, and steered."""
