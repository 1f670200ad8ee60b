"""Which reading of the input, which family and which search to try; ranking; the verdict."""
