"""The searches that only translation uses."""
