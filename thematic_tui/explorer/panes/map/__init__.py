"""The map of the themes, which stands in for the list of them."""
