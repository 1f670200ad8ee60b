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
from uncipher.translate.channel import Direction
from uncipher.translate.job import Job, Method
from uncipher.translate.matching import match_phrases
from uncipher.translate.papers import em_steps, start_step, word_for_word
from uncipher.translate.phrases import Table, Weights, scored_pairs, tabulate
from uncipher.translate.search.lattice import Search, decode
from uncipher.translate.search.sentences import Sentences
from uncipher.translate.steps import Pairs, make_steps

# The settings were all chosen on lines of parallel Spanish and French.
UNSUPERVISED = Weights(0.5, 0.65, 0.3, 0.35, -1.5, -0.3, 2.0, 0.5, 3.0, 0.7, 1.0)
SUPERVISED = Weights(0.5, 0.5, 0.3, 0.4, -1.5, 0.0, 1.0, 0.5, 4.0, 0.7, 1.0)
ROUNDS = 3
PHRASE_EM_WORK, WORK = 3_500_000, 6_000_000  # the summed squared length of the sentences that a stage reads
SEARCH, OPTIONS = Search(beam=8, threshold=6.0, longest_swap=2), 12
PRIOR_SHARE = 0.05  # of the table, which stays as a prior in EM
EM_WORDS_SHARE = 0.1  # of EM's word counts, which is added to each round's table
LAST_ROUND_SHARE = 0.25  # of the last round's table, which is added to the final one
LENGTH_GAIN = 8.0  # nats a word, for each unit of the log ratio by which translations are too long
LONGEST_PAIR, MOST_CELLS = 80, 60_000_000  # words of an aligned sentence; source times target words over all pairs


class _BackTranslation:
    """The default method.

    Once phrases are matched, its state holds the phrase table, the counts of the `matched` phrases, EM's `first` counts
    of words, and under `bonus` each direction's cost of a target word, which sets the length of translations.
    """

    def __init__(self, job: Job) -> None:
        self._job, self._map = job, job.executor.map

    def steps(self) -> list[Step]:
        rounds = range(self._job.options.rounds or ROUNDS)
        *early, last = (Step(f"back-translation, round {n + 1}", partial(self._back_translate, n)) for n in rounds)
        first_em, second_em = (Step(f"EM over phrases, round {n + 1}", partial(self._refine, n)) for n in range(2))
        steps = [start_step(self._job), *em_steps(self._job, 1), Step("matching phrases", self._match), first_em]
        if early:
            steps += [*early, second_em]
        return [*steps, last, Step("back-translation of the target text", self._finish)]

    def learned(self, state: State) -> tuple[Pairs, Floats]:
        job = self._job
        if "bonus" not in state:
            return word_for_word(job, state)
        return scored_pairs(job.source, job.target, _table(job, state), UNSUPERVISED._replace(word=state["bonus"][0]))

    @cached_property
    def _related_forms(self) -> list[sparse.csr_array]:
        return [lexicon.related_forms(language) for language in (self._job.source, self._job.target)]

    def _smoothed(self, counts: sparse.csr_array) -> sparse.csr_array:
        """Add counts that give a rare form of a word the translations of its other forms, on both sides."""
        by_source = lexicon.counts_from_related_forms(counts, self._related_forms[0])
        by_target = lexicon.counts_from_related_forms(counts.T.tocsr(), self._related_forms[1]).T
        return counts + channel.pruned(by_source + by_target)

    def _directions(self, work: int, stage: int) -> tuple[Direction, Direction]:
        return self._job.directions(work, stage, lambda language: language.model)

    def _match(self, state: State, _: Report) -> dict[str, Array]:
        job, words = self._job, self._job.word_counts(state)
        matched = channel.pruned(match_phrases(job.source, job.target, words, self._map))
        orders = np.zeros((2, 2, job.source.size)), np.zeros((2, 2, job.target.size))
        table = Table(2 * matched + job.as_phrases(words), words, orders)
        return _packed(table) | packed(matched=matched, first=words) | {"bonus": np.full(2, UNSUPERVISED.word)}

    def _refine(self, number: int, state: State, report: Report) -> dict[str, Array]:
        """Run EM over the phrase table, with its counts scaled to the sample of sentences and back."""
        job, directions = self._job, self._directions(PHRASE_EM_WORK, 1 + number)
        table, share = _table(job, state), directions[0].text.size / job.source.sentences.size
        start = self._smoothed(table.phrases) * (share / 3)  # the table has each word about three times over
        counts = channel.train(directions, start, start * PRIOR_SHARE, self._map, report) * (2 / share)
        return {**state, **_packed(table._replace(phrases=counts + unpacked(state, "matched", job.phrase_shape) / 2))}

    def _back_translate(self, number: int, state: State, report: Report) -> dict[str, Array]:
        """Translate a sample of each text into the other language, and count a new table from those pairs."""
        job, table, directions = self._job, _table(self._job, state), self._directions(WORK, 3 + number)
        forward, back = self._map(_translated, directions, (table, table.transposed), state["bonus"].tolist())
        report(0.6)
        bonus = state["bonus"] + [
            _length_correction(direction, translations)
            for direction, translations in zip(directions, (forward, back), strict=True)
        ]
        pairs = Sentences.join([directions[0].text, back]), Sentences.join([forward, directions[1].text])
        table = tabulate(job.source, job.target, pairs, self._map)
        words = unpacked(state, "first", job.word_shape) * EM_WORDS_SHARE + job.known
        phrases = table.phrases + unpacked(state, "matched", job.phrase_shape) + job.as_phrases(words)
        table = Table(self._smoothed(phrases), self._smoothed(table.words + words), table.orders)
        return {**state, **_packed(table), "bonus": bonus}

    def _finish(self, state: State, _: Report) -> dict[str, Array]:
        """Back-translate only the target text: the translator learns most from pairs whose target side is real."""
        job, old, direction = self._job, _table(self._job, state), self._directions(WORK, 0)[1]
        back = _translated(direction, old.transposed, state["bonus"][1], self._map)
        new = tabulate(job.source, job.target, (back, direction.text), self._map)
        phrases = new.phrases + old.phrases * LAST_ROUND_SHARE + job.as_phrases(job.known)
        return {**state, **_packed(Table(phrases, new.words + old.words / 2, old.orders))}


def by_back_translation(job: Job) -> Method:
    method = _BackTranslation(job)
    return Method(method.steps(), method.learned)


def _translated(direction: Direction, table: Table, bonus: float, mapper: Mapper = map) -> Sentences:
    pairs, swaps = scored_pairs(direction.source, direction.target, table, UNSUPERVISED._replace(word=bonus))
    steps = make_steps(
        direction.source.phrases.token, direction.source.phrases.first_child, pairs, direction.model, OPTIONS, swaps
    )
    return decode(direction.model, steps, SEARCH, direction.text, mapper).sentences


def _length_correction(direction: Direction, translations: Sentences) -> float:
    """Return the change in the cost of a word that would give translations the length of the target's own sentences.

    If the two corpora's sentences differ much in length, the cause is their genre and not their language. The
    translations should then be as long as their sources.
    """
    usual = direction.target.sentences.lengths.mean() / direction.source.sentences.lengths.mean()
    usual = usual if 0.75 < usual < 1.33 else 1.0
    return float(
        np.clip(LENGTH_GAIN * np.log((len(translations.tokens) + 1) / len(direction.text.tokens) / usual), -0.7, 0.7)
    )


def by_alignment(job: Job) -> Method:
    """Return the supervised method, whose one stage counts a phrase table from the parallel text."""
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
        [Step("aligning", run)], lambda state: scored_pairs(job.source, job.target, _table(job, state), SUPERVISED)
    )


def _packed(table: Table) -> dict[str, Array]:
    return packed(phrases=table.phrases, words=table.words) | {"orders": np.concatenate(table.orders, -1)}


def _table(job: Job, state: State) -> Table:
    orders = state["orders"].reshape(2, 2, job.source.size + job.target.size)
    phrases = unpacked(state, "phrases", job.phrase_shape)
    return Table(phrases, job.word_counts(state), (orders[..., : job.source.size], orders[..., job.source.size :]))
