"""The explorer: `panes` links the lists, each other module adds a group of commands, and `screen` joins them."""
