"""Looking at a cipher without searching: its statistics, and its text set against a key."""
