"""Tell which symbols of a code stand for punctuation, without any key.

A search gives every common symbol some word. If the plain side has no punctuation, the comma becomes `of`, and that
spoils the contexts of its neighbours too. So a small network picks out the marks beforehand, by how they are used: a
mark follows rare words and precedes common ones, and its neighbours are like those of the line ends.
`make word-confidence` fits it, on twelve languages.
"""

from pathlib import Path

import numpy as np
from scipy import sparse, special

from uncipher.core.arrays import Bools, Floats
from uncipher.lm.ngrams import END, FIRST_TOKEN, START
from uncipher.words.search.code import Code
from uncipher.words.search.network import load_network

WEIGHTS = Path(__file__).with_name("punctuation.npz")
LIKELY_MARK = 0.7  # A symbol with this chance of being a mark is kept out of the search.
_EXAMINED = 100  # the commonest symbols at each place of the period
_LEAST_SHARE = 0.002  # of the tokens; prose has a tenth or more


def is_mark(token: str) -> bool:
    return not any(character.isalnum() for character in token)


def has_punctuation(vocabulary: list[str], counts: Floats) -> bool:
    """Whether marks are among the tokens of a text, whose words are numbered from the commonest."""
    marks = [word for word in range(FIRST_TOKEN, min(len(vocabulary), 1000)) if is_mark(vocabulary[word])]
    return bool(counts[marks].sum() > _LEAST_SHARE * counts[FIRST_TOKEN:].sum())


def mark_chances(code: Code, bigrams: sparse.csr_array) -> Floats:
    """Return the chance that each symbol is a mark. It is 0 for the rare symbols, which aren't examined."""
    chances = np.zeros(len(code.counts), np.float32)
    log_odds = load_network(WEIGHTS)(mark_features(code, bigrams))
    chances[FIRST_TOKEN : FIRST_TOKEN + len(log_odds)] = special.expit(log_odds)
    return chances


def mark_features(code: Code, bigrams: sparse.csr_array) -> Floats:
    """Return a row for each of the commonest symbols: its own statistics, then those of the text. All are near 1."""
    tokens = code.counts[FIRST_TOKEN:].sum()
    counts = code.counts[FIRST_TOKEN : FIRST_TOKEN + _EXAMINED * code.period]
    followers, leaders = bigrams, bigrams.T.tocsr()
    own = np.column_stack(
        [
            np.log(counts / tokens * code.period) / 2 + 2,
            np.log1p(np.arange(len(counts)) / code.period) / 2 - 1,
            np.log(counts).clip(max=8) / 2 - 2,
            np.log((bigrams.diagonal()[FIRST_TOKEN:][: len(counts)] + 0.5) / counts) / 2 + 2,
            *_side_features(code, followers, leaders, END, START, len(counts)),
            *_side_features(code, leaders, followers, START, END, len(counts)),
        ]
    )
    whole = [
        *(counts @ own / counts.sum()),
        np.log(tokens).clip(max=12) / 2 - 4,
        np.log(tokens / max(leaders[[END]].sum(), 1)).clip(max=6) / 2 - 1,
        np.count_nonzero(code.counts == 1) / tokens * 5,
        code.period > 1,
    ]
    return np.column_stack([own, np.tile(whole, (len(own), 1))]).astype(np.float32)


def _side_features(
    code: Code, neighbours: sparse.csr_array, reverse: sparse.csr_array, edge: int, other_edge: int, rows: int
) -> list[Floats]:
    """Describe the neighbours to one side of the `rows` commonest symbols.

    `neighbours` counts them by symbol, and `reverse` is its transpose. `edge` is the end of a line on that side.
    """
    counts = code.counts.clip(1).astype(float)
    tokens, rank = counts[FIRST_TOKEN:].sum(), np.arange(len(counts)) - FIRST_TOKEN
    own = counts[FIRST_TOKEN : FIRST_TOKEN + rows]
    table = neighbours[FIRST_TOKEN : FIRST_TOKEN + rows]
    at_edge = table[:, [edge]].toarray()[:, 0]
    table = table @ sparse.diags_array((rank >= 0).astype(float))
    inside = own - at_edge + 1

    def mean(values: Floats | Bools) -> Floats:
        return table @ values / inside

    # A word after a mark often starts a line as well, and a word before a mark often ends one.
    opens_line = neighbours[[other_edge]].toarray()[0]
    lines = max(opens_line.sum(), 1)
    favourite = reverse.max(1).toarray() / counts
    commonest = table[:, : FIRST_TOKEN + 3].toarray()[:, FIRST_TOKEN:]
    return [
        np.log((at_edge + 0.3) / (own * lines / tokens + 0.3)) / 2,
        at_edge / own * 2,
        np.log((table.power(2).sum(1) - table.sum(1) + 0.3) / (inside * (inside - 1) + 3)) / 2 + 2,
        np.log((table.power(2) @ (1 / counts) - table @ (1 / counts) + 0.1) * tokens / inside**2) / 2,
        table.max(1).toarray() / inside * 3,
        commonest.sum(1) / inside * 3,
        mean(np.log(counts / tokens)) / 2 + 3,
        mean(rank < 10 * code.period) * 3,
        mean(rank < 100 * code.period) * 3 - 1,
        mean(counts <= 2) * 3,
        mean(np.log((opens_line + 0.5) / (counts * lines / tokens + 0.5))),
        mean(favourite * (counts > 4)) * 3,
        mean((neighbours.max(1).toarray() / counts) * (counts > 4)) * 3,
    ]
