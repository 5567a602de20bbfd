"""Records, tables and reports for other programs."""
