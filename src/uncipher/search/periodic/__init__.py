"""Searches for the keys of periodic ciphers."""
