"""N-gram language models of letters and words: training, storage, ARPA and look-up tables."""
