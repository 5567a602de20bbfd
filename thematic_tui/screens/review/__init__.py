"""Screening, and the screens and boxes that open from it."""
