"""The searches that only word codes use."""
