"""`learn_translator`: read the two texts, run a method's stages, and write the translator."""

import time
from collections.abc import Iterable
from dataclasses import asdict, replace
from functools import partial

from threadpoolctl import threadpool_limits

from uncipher.core.checkpoint import Checkpoint, State
from uncipher.core.errors import InputError, check_whole
from uncipher.core.files import PathLike, save_and_load
from uncipher.core.outputs import CHECKPOINT, TRANSLATOR, check_outputs
from uncipher.core.parallel import MAX_THREADS, Threads
from uncipher.core.progress import Progress, ProgressCallback, quiet
from uncipher.core.setup import log
from uncipher.core.stages import Figures, run_stages
from uncipher.lm.stream import Readable, paths_of, sources_of
from uncipher.text.corpus import read_lines
from uncipher.text.pairs import Given, parallel_pairs
from uncipher.translate.assemble import assemble
from uncipher.translate.confidence import assess
from uncipher.translate.file import load_translator, save_translator
from uncipher.translate.inputs import check_column_order, known_pairs, read_language
from uncipher.translate.job import Job
from uncipher.translate.options import Options
from uncipher.translate.papers import by_bayes, by_em
from uncipher.translate.phrasal import by_alignment, by_back_translation
from uncipher.translate.quality import Quality, check_references, score_translation
from uncipher.translate.translator import Translator

METHODS = {"auto": by_back_translation, "em": by_em, "bayes": by_bayes, "supervised": by_alignment}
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

    The texts are paths or open text files. The translator's `verdict` says whether the learning worked, and the file is
    written either way. docs/translation.md has the options.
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
    given = known_pairs(pairs, known)
    lines, references = (read_lines(path, encoding) if path else [] for path in (test, reference))
    if test:
        check_references(lines, references)
    aligned = parallel_pairs(read_lines(parallel, encoding), parallel) if parallel else []
    # The work is split among our own threads. BLAS keeps to one, since its sums would vary with the number that it had.
    with Threads(threads) as executor, threadpool_limits(1, "blas"):
        languages = [
            read_language([pair[side] for pair in aligned], texts[side], name, encoding, executor, progress)
            for side, name in enumerate(_NAMES)
        ]
        job = Job(languages[0], languages[1], given, len(aligned), options, executor)
        if parallel:
            check_column_order(job.source, job.target, job.aligned, parallel)
        steps, learned = METHODS[options.method](job)
        saved = Checkpoint(checkpoint, [job.source.digest, job.target.digest, given, job.aligned, asdict(options)])

        def measure(state: State) -> Figures:
            """Return the seconds so far, and the BLEU and edit distance of the test text if there is one."""
            if not test:
                return [time.perf_counter() - started, None, None]
            translated = assemble(job, *learned(state)).translate_lines(lines, threads=threads)
            quality = score_translation(list(translated), references)
            return [time.perf_counter() - started, quality.bleu, quality.edit_distance]

        stages = run_stages(steps, saved, lambda stage, done: progress(Progress(stage, done)), measure)
        for number, (name, (seconds, bleu, edits), state) in enumerate(stages, 1):  # noqa: B007
            if bleu is not None and edits is not None:
                log.info(f"stage {number}, {name}: {Quality(bleu, edits, '')}, {seconds:.1f} s")
        progress(Progress("assessing the dictionary"))
        translator = assemble(job, *learned(state))
        translator = replace(translator, assessment=assess(job, translator.entries))
        progress(Progress("writing the translator"))
        translator = save_and_load(output, partial(save_translator, translator), load_translator)
    saved.finish()
    return translator
