"""The match classifier gives the odds that a symbol stands for a word, from how their contexts and counts compare.

The odds are against the symbol's word being none of its candidates. `Assigner.describer` makes the features.
`make match-classifier` fits the weights, on codes made from corpora that no benchmark uses.
"""

from pathlib import Path

from uncipher.words.search.network import Network, load_network

WEIGHTS = Path(__file__).with_name("match_classifier.npz")


def trained_classifier() -> Network:
    return load_network(WEIGHTS)
