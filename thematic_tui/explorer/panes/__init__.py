"""Widgets that draw the state, and send messages about what the person did in them."""
