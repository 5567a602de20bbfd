"""`labels`, `matrix`, `compare` and `focus`."""
