"""What the product is timed beside. Each module is a program of its own."""
