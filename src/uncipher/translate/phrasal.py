"""The methods that end with a phrase table, as stages: the default, and the supervised reference."""

from functools import cached_property, partial

import numpy as np
from scipy import sparse

from uncipher.core.arrays import Array, Floats
from uncipher.core.checkpoint import State
from uncipher.core.errors import InputError
from uncipher.core.parallel import Mapper
from uncipher.core.stages import Report, Step, packed, unpacked
from uncipher.translate import channel, lexicon
from uncipher.translate.channel import Reader
from uncipher.translate.job import Job, Method
from uncipher.translate.matching import match_phrases
from uncipher.translate.papers import em_steps, start_step, word_for_word
from uncipher.translate.phrases import Table, Weights, tabulate, weighed
from uncipher.translate.search.lattice import Search, decode
from uncipher.translate.search.sentences import Sentences
from uncipher.translate.steps import Pairs, make_steps

# All chosen on lines of parallel Spanish and French.
UNSUPERVISED = Weights(0.5, 0.65, 0.3, 0.35, -1.5, -0.3, 2.0, 0.5, 3.0, 0.7, 1.0)
SUPERVISED = Weights(0.5, 0.5, 0.3, 0.4, -1.5, 0.0, 1.0, 0.5, 4.0, 0.7, 1.0)
ROUNDS = 3
PHRASE_EM_WORK, WORK = 3_500_000, 6_000_000  # the summed squared length of the sentences that a stage reads
SEARCH, OPTIONS = Search(beam=8, threshold=6.0, longest_swap=2), 12
PHRASE_TRUST = 0.05  # the share of the table that stays as a prior in EM
WORD_FOR_WORD, BOTH_WAYS = 0.1, 0.25  # what EM's word counts add to each round's, and the last round's to the final
LENGTH_GAIN = 8.0  # nats a word, for each unit of the log ratio by which translations are too long
LONGEST_PAIR, MOST_CELLS = 80, 60_000_000  # words of an aligned sentence; source times target words over all pairs


class _BackTranslation:
    """A state has the table, the matched phrases, EM's `first` counts of words, and each direction's cost of a word."""

    def __init__(self, job: Job) -> None:
        self._job, self._map = job, job.executor.map

    def steps(self) -> list[Step]:
        rounds = range(self._job.options.rounds or ROUNDS)
        *early, last = (Step(f"back-translation, round {n + 1}", partial(self._back_translate, n)) for n in rounds)
        first, again = (Step(f"EM over phrases, round {n + 1}", partial(self._refine, n)) for n in range(2))
        words = [start_step(self._job), *em_steps(self._job, 1)]
        phrases = [Step("matching phrases", self._match), first, *early, *[again] * bool(early), last]
        return [*words, *phrases, Step("back-translation of the target text", self._finish)]

    def learned(self, state: State) -> tuple[Pairs, Floats]:
        job = self._job
        if "bonus" not in state:
            return word_for_word(job, state)
        return weighed(job.source, job.target, _table(job, state), UNSUPERVISED._replace(word=state["bonus"][0]))

    @cached_property
    def _kin(self) -> list[sparse.csr_array]:
        return [lexicon.relatives(language) for language in (self._job.source, self._job.target)]

    def _enriched(self, counts: sparse.csr_array) -> sparse.csr_array:
        """A rare form of a word takes after the others."""
        lent = lexicon.borrowed(counts, self._kin[0]) + lexicon.borrowed(counts.T.tocsr(), self._kin[1]).T
        return counts + channel.pruned(lent)

    def _readers(self, work: int, stage: int) -> tuple[Reader, Reader]:
        return self._job.readers(work, stage, lambda language: language.model)

    def _match(self, state: State, _: Report) -> dict[str, Array]:
        job, words = self._job, self._job.words(state)
        matched = channel.pruned(match_phrases(job.source, job.target, words, self._map))
        orders = np.zeros((2, 2, job.source.size)), np.zeros((2, 2, job.target.size))
        table = Table(2 * matched + job.as_phrases(words), words, orders)
        return _packed(table) | packed(matched=matched, first=words) | {"bonus": np.full(2, UNSUPERVISED.word)}

    def _refine(self, number: int, state: State, report: Report) -> dict[str, Array]:
        job, readers = self._job, self._readers(PHRASE_EM_WORK, 1 + number)
        table, share = _table(job, state), readers[0].text.size / job.source.sentences.size
        start = self._enriched(table.phrases) * (share / 3)  # the table has each word about three times over
        counts = channel.train(readers, start, start * PHRASE_TRUST, self._map, report) * (2 / share)
        return {**state, **_packed(table._replace(phrases=counts + unpacked(state, "matched", job.by_phrase) / 2))}

    def _back_translate(self, number: int, state: State, report: Report) -> dict[str, Array]:
        job, table, readers = self._job, _table(self._job, state), self._readers(WORK, 3 + number)
        forth, back = self._map(_translated, readers, (table, table.turned), state["bonus"].tolist())
        report(0.6)
        bonus = state["bonus"] + [_too_long(reader, made) for reader, made in zip(readers, (forth, back), strict=True)]
        pairs = Sentences.join([readers[0].text, back]), Sentences.join([forth, readers[1].text])
        table = tabulate(job.source, job.target, pairs, self._map)
        words = unpacked(state, "first", job.by_word) * WORD_FOR_WORD + job.known
        phrases = table.phrases + unpacked(state, "matched", job.by_phrase) + job.as_phrases(words)
        table = Table(self._enriched(phrases), self._enriched(table.words + words), table.orders)
        return {**state, **_packed(table), "bonus": bonus}

    def _finish(self, state: State, _: Report) -> dict[str, Array]:
        """Only one direction is wanted now, and it learns most from pairs whose target side is real."""
        job, old, reader = self._job, _table(self._job, state), self._readers(WORK, 0)[1]
        back = _translated(reader, old.turned, state["bonus"][1], self._map)
        new = tabulate(job.source, job.target, (back, reader.text), self._map)
        phrases = new.phrases + old.phrases * BOTH_WAYS + job.as_phrases(job.known)
        return {**state, **_packed(Table(phrases, new.words + old.words / 2, old.orders))}


def by_back_translation(job: Job) -> Method:
    method = _BackTranslation(job)
    return Method(method.steps(), method.learned)


def _translated(reader: Reader, table: Table, bonus: float, mapper: Mapper = map) -> Sentences:
    pairs, swaps = weighed(reader.source, reader.target, table, UNSUPERVISED._replace(word=bonus))
    steps = make_steps(
        reader.source.phrases.token, reader.source.phrases.first_child, pairs, reader.model, OPTIONS, swaps
    )
    return decode(reader.model, steps, SEARCH, reader.text, mapper).sentences


def _too_long(reader: Reader, made: Sentences) -> float:
    """The change of the cost of a word that would give translations the length of the target's own sentences.

    Where the two corpora's sentences differ much in length, that is their kind and not their language.
    """
    usual = reader.target.sentences.lengths.mean() / reader.source.sentences.lengths.mean()
    usual = usual if 0.75 < usual < 1.33 else 1.0
    return float(np.clip(LENGTH_GAIN * np.log((len(made.tokens) + 1) / len(reader.text.tokens) / usual), -0.7, 0.7))


def by_alignment(job: Job) -> Method:
    lengths = np.array([side.lines.lengths[: job.aligned] for side in (job.source, job.target)])
    usable = np.flatnonzero((lengths.min(0) > 0) & (lengths.max(0) <= LONGEST_PAIR))
    if not len(usable):
        raise InputError(f"the parallel text has no pair of sentences of at most {LONGEST_PAIR} words")
    if (cells := lengths[:, usable].prod(0).sum()) > MOST_CELLS:
        raise InputError(
            f"the parallel text is too large: about {len(usable) * MOST_CELLS // cells:,} of its lines would fit"
        )

    def run(_state: State, _report: Report) -> dict[str, Array]:
        pairs = job.source.lines.take(usable), job.target.lines.take(usable)
        table = tabulate(job.source, job.target, pairs, job.executor.map)
        return _packed(Table(table.phrases + job.as_phrases(job.known), table.words + job.known, table.orders))

    return Method(
        [Step("aligning", run)], lambda state: weighed(job.source, job.target, _table(job, state), SUPERVISED)
    )


def _packed(table: Table) -> dict[str, Array]:
    return packed(phrases=table.phrases, words=table.words) | {"orders": np.concatenate(table.orders, -1)}


def _table(job: Job, state: State) -> Table:
    orders = state["orders"].reshape(2, 2, job.source.size + job.target.size)
    phrases = unpacked(state, "phrases", job.by_phrase)
    return Table(phrases, job.words(state), (orders[..., : job.source.size], orders[..., job.source.size :]))
