"""The methods that end with a phrase table, as stages: the default, and the supervised reference."""

from functools import cache, partial

import numpy as np
from scipy import sparse

from uncipher.core.arrays import Array, Floats
from uncipher.core.checkpoint import State
from uncipher.core.errors import InputError
from uncipher.core.stages import Report, Step, packed, unpacked
from uncipher.search.lattice import Search, decode
from uncipher.search.sentences import Sentences
from uncipher.translate import channel, lexicon
from uncipher.translate.channel import Reader
from uncipher.translate.job import Job, Method
from uncipher.translate.matching import match_phrases
from uncipher.translate.papers import em_steps, start_step, word_for_word
from uncipher.translate.phrases import Table, Weights, tabulate, weighed
from uncipher.translate.steps import Pairs, make_steps

# All chosen on lines of parallel Spanish and French.
UNSUPERVISED = Weights(0.5, 0.45, 0.3, 0.5, -1.5, -0.3, 2.0, 0.5, 3.0, 0.7, 1.0)
SUPERVISED = Weights(0.5, 0.5, 0.3, 0.4, -1.5, 0.0, 1.0, 0.5, 4.0, 0.7, 1.0)
ROUNDS = 4
PHRASE_EM_WORK, WORK = 3_500_000, 6_000_000  # the summed squared length of the sentences that a stage reads
SEARCH, OPTIONS = Search(beam=8, threshold=6.0, longest_swap=2), 12
MATCHED, WORD_FOR_WORD, BORROWED = 1.0, 0.1, 1.0  # what each kind of count adds to those from back-translation
LENGTH_GAIN = 8.0  # nats a word, for each unit of the log ratio by which translations are too long
LONGEST_PAIR, MOST_CELLS = 80, 60_000_000  # words of an aligned sentence; source times target words over all pairs


def by_back_translation(job: Job) -> Method:
    source, target, mapper = job.source, job.target, job.executor.map
    kin = cache(lambda: list(map(lexicon.relatives, (source, target))))

    def enriched(counts: sparse.csr_array) -> sparse.csr_array:
        """A rare form of a word takes after the others."""
        lent = lexicon.borrowed(counts, kin()[0]) + lexicon.borrowed(counts.T.tocsr(), kin()[1]).T
        return counts + channel.pruned(lent * BORROWED)

    def match(state: State, _: Report) -> dict[str, Array]:
        words = job.words(state)
        matched = channel.pruned(match_phrases(source, target, words, mapper))
        table = Table(
            2 * matched + job.as_phrases(words), words, (np.zeros((2, 2, source.size)), np.zeros((2, 2, target.size)))
        )
        return _packed(table) | packed(matched=matched, first=words) | {"bonus": np.full(2, UNSUPERVISED.word)}

    def refine(state: State, report: Report) -> dict[str, Array]:
        table, readers = _table(job, state), job.readers(PHRASE_EM_WORK, 1, lambda language: language.model)
        start = enriched(table.phrases) * (readers[0].text.size / source.sentences.size / 3)
        epochs = 2 if readers[0].text.size < 10_000 else 1
        counts = channel.train(readers, start, start * 0.05, epochs, mapper, report) * (
            2 * source.sentences.size / readers[0].text.size
        )
        return {**state, **_packed(table._replace(phrases=counts + unpacked(state, "matched", job.by_phrase) / 2))}

    def back_translate(number: int, state: State, report: Report) -> dict[str, Array]:
        table, readers = _table(job, state), job.readers(WORK, 2 + number, lambda language: language.model)
        forth, back = mapper(_translated, readers, (table, table.turned), state["bonus"].tolist())
        report(0.6)
        bonus = state["bonus"] + [_too_long(reader, made) for reader, made in zip(readers, (forth, back), strict=True)]
        pairs = Sentences.join([readers[0].text, back]), Sentences.join([forth, readers[1].text])
        table, words = (
            tabulate(source, target, pairs, mapper),
            unpacked(state, "first", job.by_word) * WORD_FOR_WORD + job.known,
        )
        phrases = table.phrases + MATCHED * unpacked(state, "matched", job.by_phrase) + job.as_phrases(words)
        table = Table(enriched(phrases), enriched(table.words + words), table.orders)
        return {**state, **_packed(table), "bonus": bonus}

    def learned(state: State) -> tuple[Pairs, Floats]:
        if "bonus" not in state:
            return word_for_word(job, state)
        return weighed(source, target, _table(job, state), UNSUPERVISED._replace(word=state["bonus"][0]))

    steps = [start_step(job), *em_steps(job, 1), Step("matching phrases", match), Step("EM over phrases", refine)]
    rounds = range(job.options.rounds or ROUNDS)
    return Method(
        steps + [Step(f"back-translation, round {n + 1}", partial(back_translate, n)) for n in rounds], learned
    )


def _translated(reader: Reader, table: Table, bonus: float) -> Sentences:
    pairs, swaps = weighed(reader.source, reader.target, table, UNSUPERVISED._replace(word=bonus))
    steps = make_steps(
        reader.source.phrases.token, reader.source.phrases.first_child, pairs, reader.model, OPTIONS, swaps
    )
    return decode(reader.model, steps, SEARCH, reader.text).sentences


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
