"""`learn_translator`: read the two texts, run a method's stages, and write the translator."""

import time
from collections.abc import Callable, Iterable
from dataclasses import asdict
from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits

from uncipher.core.arrays import Bools, Floats, Ints
from uncipher.core.checkpoint import Checkpoint, State
from uncipher.core.errors import InputError, check_whole
from uncipher.core.files import PathLike, save_and_load
from uncipher.core.outputs import CHECKPOINT, TRANSLATOR, check_outputs
from uncipher.core.parallel import MAX_THREADS, Threads
from uncipher.core.progress import Progress, ProgressCallback, quiet
from uncipher.core.setup import log
from uncipher.core.stages import Figures, run_stages
from uncipher.core.version import VERSION
from uncipher.lm.ngrams import FIRST_TOKEN
from uncipher.lm.stream import Readable, paths_of, sources_of
from uncipher.lm.trie import ROOT
from uncipher.search.problem import FREE
from uncipher.text.corpus import read_lines
from uncipher.text.pairs import Given, parallel_pairs
from uncipher.text.prose import ends_sentence, is_layout
from uncipher.translate.channel import COMMON_WORDS
from uncipher.translate.file import load_translator, save_translator
from uncipher.translate.inputs import check_column_order, known_pairs, read_language
from uncipher.translate.job import Job
from uncipher.translate.language import Language
from uncipher.translate.options import Options
from uncipher.translate.papers import by_bayes, by_em
from uncipher.translate.phrasal import by_alignment, by_back_translation
from uncipher.translate.quality import Quality, check_references, score_translation
from uncipher.translate.steps import Pairs, best_in_rows
from uncipher.translate.translator import Entries, Translator

METHODS = {"auto": by_back_translation, "em": by_em, "bayes": by_bayes, "supervised": by_alignment}
KEPT = 24  # translations of a phrase
RARE = 5  # occurrences, below which a word with a capital is taken for a name
_NAMES = ("the foreign text", "the target text")


def learn_translator(
    foreign: Readable | Iterable[Readable],
    target: Readable | Iterable[Readable],
    output: PathLike,
    *,
    method: str = "auto",
    start: str = "lexicon",
    lm: str = "ngram",
    parallel: PathLike | None = None,
    pairs: Given = (),
    known: PathLike | None = None,
    rounds: int | None = None,
    test: PathLike | None = None,
    reference: PathLike | None = None,
    checkpoint: PathLike | None = None,
    encoding: str | None = None,
    threads: int | None = None,
    seed: int = 0,
    force: bool = False,
    progress: ProgressCallback = quiet,
) -> Translator:
    """Learn to translate from two unrelated texts, write the translator to `output`, and return it.

    The texts are paths or open text files. docs/translation.md has the options.
    """
    started = time.perf_counter()
    options = Options("supervised" if parallel and method == "auto" else method, start, lm, rounds, seed)
    check_whole("threads", threads, 1, MAX_THREADS)
    if (options.method == "supervised") != (parallel is not None):
        raise InputError("the supervised method needs --parallel FILE, and no other may read one")
    if (test is None) != (reference is None):
        raise InputError("--test and --reference go together")
    texts = [sources_of(foreign, _NAMES[0]), sources_of(target, _NAMES[1])]
    inputs = [*paths_of(texts[0] + texts[1]), parallel, known, test, reference]
    check_outputs([(output, TRANSLATOR), (checkpoint, CHECKPOINT)], inputs, force)
    words = known_pairs(pairs, known)
    lines, references = (read_lines(path, encoding) if path else [] for path in (test, reference))
    if test:
        check_references(lines, references)
    aligned = parallel_pairs(read_lines(parallel, encoding), parallel) if parallel else []
    # The work is split among our own threads. BLAS keeps to one, since its sums would vary with the number that it had.
    with Threads(threads) as executor, threadpool_limits(1, "blas"):
        source = read_language([pair[0] for pair in aligned], texts[0], _NAMES[0], encoding, executor, progress)
        into = read_language([pair[1] for pair in aligned], texts[1], _NAMES[1], encoding, executor, progress)
        if parallel:
            check_column_order(source, into, len(aligned), parallel)
        job = Job(source, into, words, len(aligned), options, executor)
        steps, learned = METHODS[options.method](job)
        saved = Checkpoint(checkpoint, [source.digest, into.digest, words, len(aligned), asdict(options)])

        def measure(state: State) -> Figures:
            if not test:
                return [time.perf_counter() - started, None, None]
            translated = _translator(job, *learned(state)).translate_lines(lines, threads=threads)
            quality = score_translation(list(translated), references)
            return [time.perf_counter() - started, quality.bleu, quality.edit_distance]

        stages = run_stages(steps, saved, lambda stage, done: progress(Progress(stage, done)), measure)
        for number, (name, (seconds, bleu, edits), state) in enumerate(stages, 1):  # noqa: B007
            if bleu is not None and edits is not None:
                log.info(f"stage {number}, {name}: {Quality(bleu, edits, '')}, {seconds:.1f} s")
        progress(Progress("writing the translator"))
        save = partial(save_translator, _translator(job, *learned(state)))
        translator = save_and_load(output, save, load_translator)
    saved.finish()
    return translator


def _faithful(job: Job, pairs: Pairs) -> Bools:
    """Which entries keep to the user's pairs, make up no layout, and lose or make no end of a sentence."""
    source, target = job.source.spelled[pairs.source], pairs.words

    def count(test: Callable[[str], bool], language: Language, phrases: Ints) -> Ints:
        return np.array([*map(test, language.vocabulary), False])[phrases].sum(1)

    # Only a common word may be left out. A rare one with no translation passes through.
    kept = (pairs.target != ROOT) | (pairs.source <= FIRST_TOKEN + COMMON_WORDS)
    kept &= ~((target != FREE) & (target < FIRST_TOKEN)).any(1) & (count(is_layout, job.target, target) == 0)
    if all(any(map(ends_sentence, side.vocabulary[:COMMON_WORDS])) for side in (job.source, job.target)):
        kept &= count(ends_sentence, job.source, source) == count(ends_sentence, job.target, target)
    meaning = np.full(job.source.size + 1, FREE)
    known = job.known.tocoo()
    meaning[known.row - 1] = known.col - 1
    return kept & ((meaning[source] == FREE) | (meaning[source][:, :, None] == target[:, None]).any(2)).all(1)


def _translator(job: Job, pairs: Pairs, swaps: Floats) -> Translator:
    source, target = job.source, job.target
    pairs = pairs.take(np.flatnonzero(_faithful(job, pairs)))
    pairs = pairs._replace(chance=pairs.chance / np.bincount(pairs.source, pairs.chance)[pairs.source])
    pairs = pairs.take(best_in_rows(pairs.source, -pairs.chance, KEPT))
    # A capital marks a name, unless the corpus usually gives the word one: it is then a noun, or a well-known name.
    names = (source.counts < RARE) | [form.islower() for form in source.forms]
    return Translator(
        source_words=source.vocabulary,
        target_words=target.forms,
        styles=(source.style, target.style),
        entries=Entries(source.spelled[pairs.source], pairs.words, pairs.cost, pairs.chance),
        swaps=swaps,
        names=names,
        model=target.model,
        glossary={
            one: other
            for one, other in job.pairs.items()
            if one not in source.numbers or other.lower() not in target.numbers
        },
        settings={**asdict(job.options), "version": VERSION},
    )
