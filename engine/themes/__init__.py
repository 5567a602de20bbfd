"""Wilbur's theme algorithm, and what is built on it."""
