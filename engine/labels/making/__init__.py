"""How the shipped foci are derived from MeSH, HGNC and a dictionary."""
