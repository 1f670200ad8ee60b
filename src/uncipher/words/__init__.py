"""Word codes over whole corpora: the two texts, the stages of each method, checkpoints and the result."""
