"""Files to symbols to integer arrays, and plaintext back into the layout of the input."""
