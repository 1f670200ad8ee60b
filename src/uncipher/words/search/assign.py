"""Word codes by repeated assignment: read each symbol's neighbours by the key so far, and match all symbols anew.

A pass finds candidate words by their contexts (`overlap`), gives each its odds (`match_classifier`), and shares the
words out among the symbols (`matching`). A neighbour is weighted by the confidence in its own entry, so doubtful
entries do little harm.
"""

import threading
from collections.abc import Callable
from concurrent.futures import Executor
from functools import partial
from typing import NamedTuple

import numpy as np

from uncipher.core.arrays import Floats, Ints
from uncipher.lm.ngrams import FIRST_TOKEN
from uncipher.search.problem import FREE
from uncipher.words.search.code import Belief, Code
from uncipher.words.search.contexts import AFTER, BEFORE, KINDS, NEARBY, Profile
from uncipher.words.search.latent import Latent
from uncipher.words.search.matching import availability, chances
from uncipher.words.search.overlap import (
    CANDIDATES,
    MEASURES,
    ContextLinks,
    Query,
    Scratch,
    compare,
    link_contexts,
    postings,
)

NEVER = -80.0  # the log odds of a candidate that is ruled out
SETTLED = 0.0005  # A stage ends once a pass changes less than this share of the text.
_BATCH = 128  # symbols
_RAREST = 40  # A word that is this many times rarer than the symbol's count suggests is no candidate.
_TAKEN_DISCOUNT = 0.6  # A word that another symbol has loses this share of its score in the search for candidates.
_HOMOPHONE_TOLERANCE = 0.4  # It scales the log ratio of the counts, where a homophone is rarer than its word.
_LARGE_COUNT = 5000  # The classifier is told any larger count as this one.
_LEAST_CHANCE = 0.02  # A less likely candidate is never chosen.


class Candidates(NamedTuple):
    """The candidate words and their odds. Each array has a row for each symbol and a column for each candidate."""

    words: Ints
    log_odds: Floats
    availability: Floats  # the log of the chance that no other symbol takes the word

    @property
    def chances(self) -> Floats:
        return chances(self.log_odds + self.availability)


class _Pass(NamedTuple):
    """What one pass derives from the key so far, and shares among all its batches."""

    belief: Belief
    links: ContextLinks
    vectors: list[Floats]  # see `Latent.read`
    free: Floats  # each word's factor in the search for candidates: lower if a symbol has the word
    assigned: Floats  # how many of the cipher's tokens are read as each word, at each place
    rarest: float  # the log count of the rarest symbol that this stage reads
    mismatch: float  # the mean absolute log ratio of the common words' frequencies in the two texts
    covered: float  # the share of the text that is read


class Assigner:
    """Improves a key of one code against one plain side. `classifier` turns features into log odds."""

    def __init__(
        self, code: Code, cipher: Profile, plain: Profile, classifier: Callable[[Floats], Floats], executor: Executor
    ) -> None:
        self.code, self.cipher, self.plain, self.classifier, self._executor = code, cipher, plain, classifier, executor
        index = executor.submit(postings, plain.contexts)
        self._latent, self._index, self._threads = Latent(plain), index.result(), threading.local()
        self._words = len(plain.counts)
        place_tokens = np.bincount(code.place[FIRST_TOKEN:], code.counts[FIRST_TOKEN:])
        self._size_ratio = np.log(plain.tokens / place_tokens.clip(1)).astype(np.float32)[code.place]
        self._log_counts = np.log(plain.counts.clip(1))
        self._sorted_log_counts = np.sort(self._log_counts[FIRST_TOKEN:])
        self._own_counts = np.log(cipher.counts.clip(1))
        self._expected = self._own_counts + self._size_ratio  # the log count that each symbol's word should have
        self._has_nearby = float(np.diff(plain.contexts.start)[NEARBY :: len(KINDS)].any())

    def settle(self, belief: Belief, top: int, passes: int, report: Callable[[float], None] = lambda _: None) -> Belief:
        """Assign words to the `top` commonest symbols, in up to `passes` passes, until little changes."""
        symbols = self.code.free(top)
        if not len(symbols):
            return Belief.known(self.code)
        for done in range(passes):
            report(done / passes)
            before, belief = belief, self._decide(symbols, self.weigh(belief, symbols))
            moved = np.where(belief.word != before.word, belief.confidence, 0)
            if self.code.counts @ moved < SETTLED * self.cipher.tokens:
                break
        return belief

    def confirm(self, key: Ints, top: int) -> Belief:
        """Return a key that another method found, with the classifier's chance for each entry.

        The symbols that the key leaves unread compete for the words too.
        """
        read = (key >= FIRST_TOKEN) & (self.code.locks == FREE)
        symbols, belief = self.code.free(top), Belief.known(self.code)
        belief.word[read], belief.confidence[read] = key[read], 0.5
        if not read.any():
            return belief
        for _ in range(2):  # the second pass weighs each neighbour by the first one's chances
            candidates = self.weigh(belief, symbols)
            held = candidates.words == belief.word[symbols, None]
            belief.confidence[symbols] = np.where(read[symbols], candidates.chances.sum(1, where=held), 0)
        return belief

    def weigh(self, belief: Belief, symbols: Ints) -> Candidates:
        """Return the candidate words of these symbols and their odds, with the neighbours read by `belief`."""

        def classified(batch: Ints) -> tuple[Ints, Floats]:
            words, features = describe(batch)
            return words, self.classifier(features)

        describe = self.describer(belief, symbols)
        batches = self._executor.map(classified, np.array_split(symbols, -(-len(symbols) // _BATCH)))
        words, log_odds = map(np.concatenate, zip(*batches, strict=True))
        slots = self.code.slots(symbols[:, None], words)
        log_odds[(slots == FREE) | self.code.barred(symbols[:, None], words)] = NEVER
        if self.code.homophonic:
            return Candidates(words, log_odds, np.zeros_like(log_odds))
        return Candidates(words, log_odds, availability(log_odds, slots))

    def _decide(self, symbols: Ints, candidates: Candidates) -> Belief:
        """Return the key whose expected number of right entries is greatest."""
        likely, belief = candidates.chances, Belief.known(self.code)
        row, column = np.nonzero(likely > _LEAST_CHANCE)
        chosen = self.code.choose(symbols[row], candidates.words[row, column], likely[row, column])
        row, column = row[chosen], column[chosen]
        belief.word[symbols[row]], belief.confidence[symbols[row]] = candidates.words[row, column], likely[row, column]
        return belief

    def describer(self, belief: Belief, symbols: Ints) -> Callable[[Ints], tuple[Ints, Floats]]:
        """Return a function from a batch of these symbols to their candidates and the classifier's features of each."""
        read = FIRST_TOKEN + np.flatnonzero(belief.word[FIRST_TOKEN:] != FREE)
        words, trusted = belief.word[read], belief.confidence[read] * self.code.counts[read]
        slots, period = self.code.slots(read, words), self.code.period
        assigned = np.bincount(slots, trusted, self._words * period).astype(np.float32)
        taken = np.bincount(words, belief.confidence[read], self._words).clip(0, period) / period
        log_ratio = np.log(assigned[slots].clip(0.5)) + self._size_ratio[read] - self._log_counts[words]
        common = 300 * period
        weights = np.minimum(trusted[:common], 50) + 1e-9
        discount = 0 if self.code.homophonic else _TAKEN_DISCOUNT
        state = _Pass(
            belief=belief,
            links=link_contexts(self.cipher.contexts, self.plain.contexts, belief, self._words),
            vectors=self._latent.read(belief),
            free=(1 - discount * taken).astype(np.float32),
            assigned=assigned,
            rarest=float(self._own_counts[symbols[-1]]),
            mismatch=float(np.abs(log_ratio[:common]) @ weights / max(weights.sum(), 1)),
            covered=float(trusted.sum() / self.cipher.tokens),
        )
        return partial(self._describe, state)

    def _describe(self, state: _Pass, symbols: Ints) -> tuple[Ints, Floats]:
        if not hasattr(self._threads, "scratch"):
            self._threads.scratch = Scratch.empty(self.plain.contexts, self._words)
        expected = self._expected[symbols]
        rarest = self._words - np.searchsorted(self._sorted_log_counts, expected - np.float32(np.log(_RAREST)))
        tolerance = _HOMOPHONE_TOLERANCE if self.code.homophonic else 1.0
        query = Query(symbols, state.belief.word[symbols], expected, rarest, self._log_counts, state.free, tolerance)
        words = np.empty((len(symbols), CANDIDATES), np.int32)
        norms = np.zeros((len(symbols), len(KINDS), 2), np.float32)
        overlaps = np.zeros((*words.shape, MEASURES * len(KINDS)), np.float32)
        contexts = self.cipher.contexts, self.plain.contexts
        compare(*contexts, self._index, state.links, query, self._threads.scratch, words, norms, overlaps)
        cosines, sums = np.split(overlaps, [2 * len(KINDS)], -1)
        latent = self._latent.cosines(self.cipher, state.vectors, symbols, words)
        latent[words == FREE] = 0
        overlaps = np.concatenate([3 * np.sqrt(cosines), 0.5 * np.log1p(sums), -np.log(1.03 - latent)], -1)
        behind_best = 2 * (overlaps - overlaps.max(1, keepdims=True))
        others = np.broadcast_arrays(*self._other_features(state, symbols[:, None], words.clip(0), norms[:, None]))
        return words, np.concatenate([overlaps, behind_best, np.stack(others, -1)], -1, dtype=np.float32)

    def _other_features(self, state: _Pass, symbols: Ints, words: Ints, norms: Floats) -> list[Floats | float]:
        """Return the classifier's features other than the overlaps, each scaled to about 1."""
        own, other = self._own_counts[symbols], self._log_counts[words]
        ratio = (self._expected[symbols] - other).clip(-6, 6)
        least = np.minimum(np.minimum(own, other), np.log(_LARGE_COUNT))
        traits, other_traits = self.cipher.traits[symbols], self.plain.traits[words]
        apart = (traits - other_traits) * [1, 1, self._has_nearby]
        sides = [BEFORE, AFTER]
        by_others, misfit_with_others = 0.0, 0.0
        if self.code.homophonic:
            # The other symbols' occurrences of the word, as a share of those that the cipher should have.
            trusted = state.belief.confidence[symbols] * self.code.counts[symbols]
            mine = np.where(state.belief.word[symbols] == words, trusted, 0)
            others = (state.assigned[self.code.slots(symbols, words)] - mine).clip(0)
            share = others * np.exp(self._size_ratio[symbols] - other)
            by_others = np.log1p(2 * share).clip(max=3)
            misfit_with_others = np.abs(np.log(share + np.exp(ratio))).clip(max=6)
        return [
            np.minimum(own, np.log(_LARGE_COUNT)) / 2 - 1,
            np.minimum(other, np.log(_LARGE_COUNT)) / 2 - 1,
            ratio,
            np.abs(ratio),
            np.log1p(np.abs(ratio) * np.exp(least / 2)),  # about the ratio's standard score
            self._size_ratio[symbols].clip(-5, 5) / 2,
            (own - state.rarest).clip(max=4) / 2,
            *np.moveaxis(traits / 2 + 1, -1, 0),
            *np.moveaxis(apart, -1, 0),
            *np.moveaxis(np.abs(apart), -1, 0),
            norms[..., sides, 0].sum(-1) / np.exp(own),  # the share of the neighbours that are read
            state.links.norms[words][..., sides, 0].sum(-1) / np.exp(other),
            state.mismatch * 2,
            state.covered * 2 - 1,
            self._has_nearby,
            float(self.code.homophonic),
            float(self.code.period > 1),
            by_others,
            misfit_with_others,
        ]


def stages(code: Code, most: int) -> list[tuple[int, int]]:
    """Return, for each stage, how many of the commonest symbols it reads and its most passes. The last reads `most`."""
    first = (200 if code.homophonic else 100) * code.period
    tops = [first * 2**k for k in range(30) if first * 2**k * 1.4 < most]
    return [*((top, 4 if top < 5000 else 2) for top in tops), (most, 6 if most < 50_000 else 3)]
