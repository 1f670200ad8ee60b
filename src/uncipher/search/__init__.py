"""Searches for the best key, one algorithm a file. They see integer arrays and nothing else."""
