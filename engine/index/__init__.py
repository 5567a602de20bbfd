"""Terms, and which documents hold them."""
