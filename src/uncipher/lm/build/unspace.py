"""A model of letters run together, for a model that has only letters with spaces, as many ARPA files do."""

import numpy as np

from uncipher.core.arrays import Array
from uncipher.lm.build.count import count_shard, merge, unseen
from uncipher.lm.build.smooth import estimate_discounts, smooth
from uncipher.lm.io.store import UnitInfo
from uncipher.lm.model import Model
from uncipher.lm.ngrams import END, FIRST_TOKEN, START, Ngrams
from uncipher.lm.sample import entropy, sample
from uncipher.lm.trie import level_sizes, suffix_links

_WORK = 100_000_000  # letters drawn, times the alphabet's size: a few seconds, once
_LETTERS_AN_NGRAM = 20  # letters drawn for each n-gram; more would teach nothing new about a small model


def with_letters(model: Model) -> Model:
    """The same model with a `letters` unit, trained on text drawn from its `spaced` one."""
    size = len(model.alphabet)

    def train() -> dict[str, Array]:
        spaced = model.ngrams("spaced")
        drawn = sample(spaced, size + 1, min(_WORK // size, _LETTERS_AN_NGRAM * len(spaced.token)))
        tokens = np.concatenate([[START], FIRST_TOKEN + drawn[drawn < size], [END]])
        counts = merge(count_shard(tokens, min(spaced.order, 8)), unseen(FIRST_TOKEN + size))
        suffix = suffix_links(counts.token, counts.first_child)
        return smooth(counts, suffix, estimate_discounts(counts, suffix))._asdict()

    def extend() -> Model:
        letters = model.table("letters", train, Ngrams)  # where `ngrams` will look for it
        extended = object.__new__(Model)
        vars(extended).update(vars(model))
        extended.units = {
            **model.units,
            "letters": UnitInfo(level_sizes(letters.first_child), 0, 0, entropy(letters, size)),
        }
        return extended

    return model.once("with-letters", extend)
