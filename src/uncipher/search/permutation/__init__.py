"""Searches for the order of a transposition."""
