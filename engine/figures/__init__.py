"""Figures. This level works out what they show, for the screen too; only `drawing` needs matplotlib."""
