"""The cost of a text under a model: from dense tables, or in full."""
