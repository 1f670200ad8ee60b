"""Word codes by repeated assignment: read each symbol's neighbours by the key so far, and match all symbols anew.

A pass finds candidate words by their contexts (`overlap`), weighs each (`judge`), and shares the words out
(`matching`). A neighbour counts for as much as it is trusted, so doubtful readings do little harm.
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
    Reading,
    Scratch,
    Wanted,
    compare,
    postings,
    read_contexts,
)

NEVER = -80.0  # log odds
SETTLED = 0.0005  # the share of the text that a last pass may change
_BATCH = 128  # symbols
_RAREST = 40  # times rarer than due: no word is looked for beyond
_TAKEN = 0.6  # how much less a word is looked at if another symbol has it
_SHARING = 0.4
_LARGE = 5000  # a count above this says no more than this
_UNREAD = 0.02  # confidence


class Verdicts(NamedTuple):
    """A row for each symbol and a column for each candidate."""

    words: Ints
    log_odds: Floats
    availability: Floats  # to be added to the log odds

    @property
    def chances(self) -> Floats:
        return chances(self.log_odds + self.availability)


class _Pass(NamedTuple):
    belief: Belief
    reading: Reading
    vectors: list[Floats]
    free: Floats  # of each word
    load: Floats  # the occurrences that each word has at each place
    rarest: float  # the log count of the rarest symbol in play
    mismatch: float  # of the two texts' frequencies
    covered: float  # the share of the text that is read


class Assigner:
    def __init__(
        self, code: Code, cipher: Profile, plain: Profile, judge: Callable[[Floats], Floats], executor: Executor
    ) -> None:
        self.code, self.cipher, self.plain, self.judge, self._executor = code, cipher, plain, judge, executor
        index = executor.submit(postings, plain.contexts)
        self._latent, self._index, self._threads = Latent(plain), index.result(), threading.local()
        self._words = len(plain.counts)
        place_tokens = np.bincount(code.place[FIRST_TOKEN:], code.counts[FIRST_TOKEN:])
        self._size_ratio = np.log(plain.tokens / place_tokens.clip(1)).astype(np.float32)[code.place]
        self._log_counts = np.log(plain.counts.clip(1))
        self._rising = np.sort(self._log_counts[FIRST_TOKEN:])
        self._own_counts = np.log(cipher.counts.clip(1))
        self._due = self._own_counts + self._size_ratio
        self._has_nearby = float(np.diff(plain.contexts.start)[NEARBY :: len(KINDS)].any())

    def settle(self, belief: Belief, top: int, passes: int, report: Callable[[float], None] = lambda _: None) -> Belief:
        """Read the `top` commonest symbols again and again, until little changes."""
        symbols = self.code.free(top)
        for done in range(passes if len(symbols) else 0):
            report(done / passes)
            before, belief = belief, self._decide(symbols, self.weigh(belief, symbols))
            moved = (belief.word != before.word) * belief.confidence
            if self.code.counts @ moved < SETTLED * self.cipher.tokens:
                break
        return belief if len(symbols) else Belief.known(self.code)

    def confirm(self, key: Ints, top: int) -> Belief:
        """The confidence in each entry of a key that some other search found. Its unread symbols compete too."""
        read = (key >= FIRST_TOKEN) & (self.code.locks == FREE)
        symbols, belief = self.code.free(top), Belief.known(self.code)
        belief.word[read], belief.confidence[read] = key[read], 0.5
        for _ in range(2 if read.any() else 0):
            verdicts = self.weigh(belief, symbols)
            held = verdicts.words == belief.word[symbols, None]
            belief.confidence[symbols] = (verdicts.chances * held).sum(1) * read[symbols]
        return belief

    def weigh(self, belief: Belief, symbols: Ints) -> Verdicts:
        def judged(batch: Ints) -> tuple[Ints, Floats]:
            words, features = describe(batch)
            return words, self.judge(features)

        describe = self.describer(belief, symbols)
        batches = self._executor.map(judged, np.array_split(symbols, -(-len(symbols) // _BATCH)))
        words, log_odds = map(np.concatenate, zip(*batches, strict=True))
        slots = self.code.slots(symbols[:, None], words)
        log_odds[(slots == FREE) | self.code.barred(symbols[:, None], words)] = NEVER
        return Verdicts(words, log_odds, 0 * log_odds if self.code.homophonic else availability(log_odds, slots))

    def _decide(self, symbols: Ints, verdicts: Verdicts) -> Belief:
        """The key with the most right entries to be expected."""
        likely, belief = verdicts.chances, Belief.known(self.code)
        row, column = np.nonzero(likely > _UNREAD)
        chosen = self.code.choose(symbols[row], verdicts.words[row, column], likely[row, column])
        row, column = row[chosen], column[chosen]
        belief.word[symbols[row]], belief.confidence[symbols[row]] = verdicts.words[row, column], likely[row, column]
        return belief

    def describer(self, belief: Belief, symbols: Ints) -> Callable[[Ints], tuple[Ints, Floats]]:
        """A function that gives any batch of these symbols its candidates, and the judge's features for each."""
        read = FIRST_TOKEN + np.flatnonzero(belief.word[FIRST_TOKEN:] != FREE)
        words, trusted = belief.word[read], belief.confidence[read] * self.code.counts[read]
        slots, period = self.code.slots(read, words), self.code.period
        load = np.bincount(slots, trusted, self._words * period).astype(np.float32)
        taken = np.bincount(words, belief.confidence[read], self._words).clip(0, period) / period
        off = np.log(load[slots].clip(0.5)) + self._size_ratio[read] - self._log_counts[words]
        common = np.minimum(trusted, 50) + 1e-9
        state = _Pass(
            belief=belief,
            reading=read_contexts(self.cipher.contexts, self.plain.contexts, belief, self._words),
            vectors=self._latent.read(belief),
            free=(1 - _TAKEN * taken * (not self.code.homophonic)).astype(np.float32),
            load=load,
            rarest=float(self._own_counts[symbols[-1]]),
            mismatch=float(np.abs(off[: 300 * period]) @ common[: 300 * period] / max(common[: 300 * period].sum(), 1)),
            covered=float(trusted.sum() / self.cipher.tokens),
        )
        return partial(self._describe, state)

    def _describe(self, state: _Pass, symbols: Ints) -> tuple[Ints, Floats]:
        if not hasattr(self._threads, "scratch"):
            self._threads.scratch = Scratch.empty(self.plain.contexts, self._words)
        due = self._due[symbols]
        rarest = self._words - np.searchsorted(self._rising, due - np.float32(np.log(_RAREST)))
        sharing = _SHARING if self.code.homophonic else 1.0
        wanted = Wanted(symbols, state.belief.word[symbols], due, rarest, self._log_counts, state.free, sharing)
        words = np.empty((len(symbols), CANDIDATES), np.int32)
        norms = np.zeros((len(symbols), len(KINDS), 2), np.float32)
        overlaps = np.zeros((*words.shape, MEASURES * len(KINDS)), np.float32)
        contexts = self.cipher.contexts, self.plain.contexts
        compare(*contexts, self._index, state.reading, wanted, self._threads.scratch, words, norms, overlaps)
        cosines, sums = np.split(overlaps, [2 * len(KINDS)], -1)
        latent = self._latent.cosines(self.cipher, state.vectors, symbols, words) * (words != FREE)[..., None]
        overlaps = np.concatenate([3 * np.sqrt(cosines), 0.5 * np.log1p(sums), -np.log(1.03 - latent)], -1)
        behind = 2 * (overlaps - overlaps.max(1, keepdims=True))
        others = np.broadcast_arrays(*self._circumstances(state, symbols[:, None], words.clip(0), norms[:, None]))
        return words, np.concatenate([overlaps, behind, np.stack(others, -1)], -1, dtype=np.float32)

    def _circumstances(self, state: _Pass, symbols: Ints, words: Ints, norms: Floats) -> list[Floats | float]:
        """All that the judge is told besides the overlaps, each scaled to about 1."""
        own, other = self._own_counts[symbols], self._log_counts[words]
        ratio = (self._due[symbols] - other).clip(-6, 6)
        least = np.minimum(np.minimum(own, other), np.log(_LARGE))
        traits, other_traits = self.cipher.traits[symbols], self.plain.traits[words]
        apart = (traits - other_traits) * [1, 1, self._has_nearby]
        sides = [BEFORE, AFTER]
        mine = state.belief.confidence[symbols] * self.code.counts[symbols] * (state.belief.word[symbols] == words)
        load = (state.load[self.code.slots(symbols, words)] - mine).clip(0) * np.exp(self._size_ratio[symbols] - other)
        load *= self.code.homophonic  # the other symbols' occurrences of the word, as a share of its due
        return [
            np.minimum(own, np.log(_LARGE)) / 2 - 1,
            np.minimum(other, np.log(_LARGE)) / 2 - 1,
            ratio,
            np.abs(ratio),
            np.log1p(np.abs(ratio) * np.exp(least / 2)),
            self._size_ratio[symbols].clip(-5, 5) / 2,
            (own - state.rarest).clip(max=4) / 2,
            *np.moveaxis(traits / 2 + 1, -1, 0),
            *np.moveaxis(apart, -1, 0),
            *np.moveaxis(np.abs(apart), -1, 0),
            norms[..., sides, 0].sum(-1) / np.exp(own),
            state.reading.norms[words][..., sides, 0].sum(-1) / np.exp(other),
            state.mismatch * 2,
            state.covered * 2 - 1,
            self._has_nearby,
            float(self.code.homophonic),
            float(self.code.period > 1),
            np.log1p(2 * load).clip(max=3),
            np.abs(np.log(load + np.exp(ratio))).clip(max=6) * self.code.homophonic,
        ]


def stages(code: Code, most: int) -> list[tuple[int, int]]:
    """How many of the commonest symbols each stage reads, up to `most`, and in how many passes at most."""
    first = 100 * code.period * (1 + code.homophonic)
    tops = [first * 2**k for k in range(30) if first * 2**k * 1.4 < most]
    return [*((top, 4 if top < 5000 else 2) for top in tops), (most, 6 if most < 50_000 else 3)]
