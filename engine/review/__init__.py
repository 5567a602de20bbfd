"""Screening: decisions, ranking and agreement."""
