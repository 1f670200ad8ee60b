"""Models in files and between processes."""
