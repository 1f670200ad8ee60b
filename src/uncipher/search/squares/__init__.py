"""Searches for the keys of ciphers that are worked in a square of letters."""
