"""The terms of section 6 of the paper, exactly, for its preset and for themes stored in them."""
