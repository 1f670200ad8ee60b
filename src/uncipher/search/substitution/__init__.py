"""Searches for the key of a simple or homophonic substitution."""
