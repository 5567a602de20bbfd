"""The explorer: `panes` links the lists, subclasses add groups of commands, and `screen` joins them."""
