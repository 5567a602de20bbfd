"""The terms of section 6 of the paper, exactly, for `--preset paper` and for themes stored in them."""
