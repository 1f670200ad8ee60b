"""Find a first key for the commonest symbols, by Gromov-Wasserstein transport between two bigram tables.

Each symbol's occurrences are shared among words so that symbols that go together become words that go together,
and each word gets about its expected frequency. The shares approach 0 or 1 as the temperature falls
(Peyré, Cuturi & Solomon 2016).
"""

import numpy as np
from scipy import sparse

from uncipher.core.arrays import Floats, Ints
from uncipher.lm.ngrams import FIRST_TOKEN
from uncipher.search.problem import FREE
from uncipher.words.search.code import Belief, Code
from uncipher.words.search.contexts import Profile

# These were chosen on pairs of training corpora that differ in subject. The optimum is broad.
WORDS = 120  # the commonest, which are told apart
HOT, COLD, STEPS = 0.15, 0.01, 60
BALANCE = 0.9  # The Sinkhorn step's exponent. At 1, each word would get exactly its expected frequency.
FREQUENCY = 1.0  # The cost in nats of a squared log ratio of 1 between a symbol's frequency and its word's.
_HOMOPHONE_TOLERANCE = 0.3  # It scales that log ratio, where a homophone is rarer than its word.
_MOST_CONFIDENCE = 0.8
_COMPARED = 40  # symbols, and neighbours to each side, in the test for homophones
_ALIKE = 1.6  # Two symbols are used alike below this chi-square for each degree of freedom. Chance gives 1.
_HOMOPHONE_SHARE = 0.05  # A code is homophonic if homophones make up this share of the compared symbols' occurrences.


def transport(code: Code, cipher: Profile, plain: Profile) -> Belief:
    """Return a key for the commonest symbols that needs no earlier key. It keeps the locked entries."""
    period = code.period
    words = min(FIRST_TOKEN + WORDS, len(plain.counts))
    symbols = min(FIRST_TOKEN + WORDS * period * (3 if code.homophonic else 1), len(code.counts))
    # All rarer symbols of a place are one more symbol, and all rarer words one more word.
    place = np.concatenate([period + np.arange(FIRST_TOKEN), code.place[FIRST_TOKEN:symbols], np.arange(period)])
    seen, weight, mass = _attraction(cipher, symbols, code.place, place)
    word_place = np.append(np.arange(FIRST_TOKEN) + 1, np.zeros(words + 1 - FIRST_TOKEN, int))
    expected, _, frequency = _attraction(plain, words, np.zeros(len(plain.counts), int), word_place)
    members = np.eye(period + FIRST_TOKEN)[place].T
    mass, frequency = mass / (members @ mass)[place], frequency / frequency[FIRST_TOKEN:].sum()
    ratio = np.log(mass[:, None] / frequency)
    ratio[:, -1] = np.maximum(ratio[:, -1] - np.log(min(frequency[words - 1] / frequency[-1], 1)), 0)
    tolerance = _HOMOPHONE_TOLERANCE if code.homophonic else 1
    prior = np.log(frequency) - FREQUENCY * np.where(ratio > 0, ratio, ratio * tolerance) ** 2
    prior[:, :FIRST_TOKEN] = -np.inf
    locks = np.append(np.minimum(code.locks[:symbols], words), np.full(period, words))
    prior[locks != FREE] = np.where(np.arange(words + 1) == locks[locks != FREE, None], 0, -np.inf)
    # A word's price is the Lagrange multiplier that keeps it near its expected frequency at each place.
    price, cost = np.zeros((len(members), words + 1)), np.zeros_like(prior)
    for temperature in np.geomspace(HOT, COLD, STEPS):
        for _ in range(4):
            energy = prior - cost / temperature - price[place]
            share = np.exp(energy - energy.max(1, keepdims=True))
            share /= share.sum(1, keepdims=True)
            price = BALANCE * (price + np.log((members * mass) @ share / frequency + 1e-3))
        cost = _distance(seen, weight, expected, share) + _distance(seen.T, weight.T, expected.T, share)
    belief, free = Belief.known(code), np.flatnonzero(locks == FREE)
    belief.word[free] = share[free, :words].argmax(1).clip(FIRST_TOKEN)
    belief.confidence[free] = _MOST_CONFIDENCE * share[free, :words].max(1)
    return belief


def has_homophones(code: Code, cipher: Profile, plain: Profile) -> bool:
    """Return whether common symbols are given the same word, and have neighbours that differ only by chance."""
    word = transport(code._replace(homophonic=True), cipher, plain).word
    top = min(FIRST_TOKEN + _COMPARED * code.period, len(word))
    rows = np.hstack([cipher.bigrams[:top, :top].toarray(), cipher.bigrams[:top, :top].toarray().T])
    commonest: dict[tuple[int, int], int] = {}
    shared = 0
    for symbol in range(FIRST_TOKEN, top):
        other = commonest.setdefault((word[symbol], code.place[symbol]), symbol)
        pair = rows[[symbol, other]][:, rows[symbol] + rows[other] > 0]
        chance = np.outer(pair.sum(1), pair.sum(0)) / max(pair.sum(), 1) + 1e-9
        alike = ((pair - chance) ** 2 / chance).sum() < _ALIKE * pair.shape[1]
        if other != symbol and alike:
            shared += code.counts[symbol]
    return bool(shared > _HOMOPHONE_SHARE * code.counts[FIRST_TOKEN:top].sum())


def _attraction(text: Profile, top: int, place_of_all: Ints, place: Ints) -> tuple[Floats, Floats, Floats]:
    """Tabulate the `top` commonest tokens, with all rarer ones of each place merged into one.

    Return three arrays: for each pair, the root of its count over its expected count; that expected count, which
    assumes that tokens are independent given their places; and each token's count.
    """
    every = np.arange(len(text.counts))
    merge = sparse.csr_array(
        (np.ones(len(every)), (every, np.where(every < top, every, top + place_of_all))), (len(every), len(place))
    )
    pairs, counts = (merge.T @ text.bigrams @ merge).toarray(), text.counts @ merge + 1e-3
    members = np.eye(place.max() + 1)[place]
    within = counts / (counts @ members)[place]
    chance = (members.T @ pairs @ members)[np.ix_(place, place)] * np.outer(within, within)
    return np.sqrt(pairs / (chance + 1e-9)), chance, counts


def _distance(seen: Floats, weight: Floats, expected: Floats, share: Floats) -> Floats:
    """Return the mean squared difference of each symbol's row and each word's, less a term that no word changes."""
    weight = weight / (weight.sum(1, keepdims=True) + 1e-9)
    return weight @ share @ (expected**2).T - 2 * (weight * seen) @ share @ expected.T
