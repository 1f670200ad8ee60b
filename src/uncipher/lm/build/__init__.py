"""From a corpus to a model: counting, smoothing and pruning."""
