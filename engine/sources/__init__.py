"""Files and PubMed, read as records."""
