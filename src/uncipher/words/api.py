"""`solve_words`: read the two texts, prepare the job, run a method's stages, and make the key."""

import time
from collections.abc import Iterable
from dataclasses import asdict

import numpy as np
from threadpoolctl import threadpool_limits

from uncipher.ciphers.key import Key
from uncipher.ciphers.key_output import save_key
from uncipher.core.checkpoint import Checkpoint
from uncipher.core.cluster import workers
from uncipher.core.errors import InputError, KeptError
from uncipher.core.files import PathLike
from uncipher.core.outputs import CHECKPOINT, KEY, TEXT, check_outputs
from uncipher.core.progress import ProgressCallback, quiet
from uncipher.core.version import VERSION
from uncipher.lm.io.arpa import load_model_or_arpa
from uncipher.lm.model import Model
from uncipher.lm.ngrams import FIRST_TOKEN
from uncipher.lm.stream import Readable, Text, paths_of, read_tokens, sources_of
from uncipher.search.problem import FREE
from uncipher.text.corpus import write_text
from uncipher.text.pairs import Given
from uncipher.text.splitting import NO_READING
from uncipher.words.confidence import calibrated, share_right
from uncipher.words.job import Job
from uncipher.words.known import read_entries
from uncipher.words.options import MIN_CONFIDENCE, Options
from uncipher.words.prepare import prepare_job
from uncipher.words.reference import Reference, read_reference
from uncipher.words.run import Run
from uncipher.words.search.code import Belief
from uncipher.words.sides import PlainSide
from uncipher.words.solution import WordSolution

MAX_GROUP = 100  # characters; if most groups are longer, they were run together


def solve_words(
    ciphertext: Readable,
    corpus: Readable | Iterable[Readable] | None = None,
    *,
    output: PathLike | None = None,
    key_out: PathLike | None = None,
    model: PathLike | Model | None = None,
    cipher: str = "auto",
    period: int | None = None,
    method: str = "auto",
    cribs: Given = (),
    known: PathLike | Key | None = None,
    reference: Readable | None = None,
    vocabulary: int | None = None,
    min_confidence: float = MIN_CONFIDENCE,
    tokens: str = "auto",
    groups: str = "auto",
    beam: int | None = None,
    order: int | None = None,
    iterations: int | None = None,
    checkpoint: PathLike | None = None,
    encoding: str | None = None,
    threads: int | None = None,
    seed: int = 0,
    cluster: str | None = None,
    force: bool = False,
    progress: ProgressCallback = quiet,
) -> WordSolution:
    """Recover a word-for-word code, from plain text in its language or from a word model.

    The texts are paths or open text files; for a string, pass `io.StringIO(text)`. docs/words.md has the options.
    """
    started = time.perf_counter()
    options = Options(cipher, period, method, vocabulary, min_confidence, tokens, groups, beam, order, iterations, seed)
    if (corpus is None) == (model is None):
        raise InputError("give either --corpus, with plain text in the code's language, or --model")
    corpus = None if corpus is None else sources_of(corpus, "the corpus")
    inputs = [*sources_of(ciphertext, "the cipher"), *(corpus or []), model, known, reference]
    check_outputs([(output, TEXT), (key_out, KEY), (checkpoint, CHECKPOINT)], paths_of(inputs), force)
    entries = read_entries(cribs, known)
    # The matrices are small. BLAS's threads gain little on them, and on a busy machine make a run six times as long.
    with workers(threads) as executor, threadpool_limits(1, "blas"):
        with workers(threads, cluster) as counting:
            text = read_tokens(ciphertext, "the cipher", groups, True, encoding, progress)
            if np.median([len(group) for group in text.vocabulary[FIRST_TOKEN:100]]) > MAX_GROUP:
                raise InputError(f"the cipher has groups of over {MAX_GROUP} characters; part the groups with spaces")
            truth = None if reference is None else read_reference(reference, text, encoding, progress)
            if corpus is not None:
                source: Text | PlainSide = read_tokens(corpus, "the corpus", tokens, False, encoding, progress)
            elif model is not None:
                source = PlainSide.of_model(load_model_or_arpa(model, "words", encoding, progress))
            job = prepare_job(text, source, entries, options, executor, counting, progress)
        search = asdict(options) | {"min_confidence": 0}  # the threshold doesn't change the search
        saved = Checkpoint(checkpoint, [text.digest, job.plain.digest, sorted(job.known.items()), search])
        run = Run(job, truth and Reference(truth, job.cipher.stream), started, progress)
        belief = run.with_marks_checked(calibrated(run.through(saved)))
    words = run.words(np.where(belief.confidence >= min_confidence, belief.word, FREE))
    belief.confidence[list(job.known)] = 1
    score, unread = _shares(job, words, belief)
    ser, mer = run.errors(words)
    solution = WordSolution(
        key=_key(job, words, belief),
        lang=job.plain.lang,
        score=score,
        unread=unread,
        ser=ser,
        mer=mer,
        seconds=time.perf_counter() - started,
        stages=run.stages,
        settings={**asdict(options), "model": job.plain.digest[:16], "version": VERSION},
        _text=text,
    )
    _write(solution, output, key_out, force)
    saved.finish()  # only now, so that a failed write doesn't cost the run
    return solution


def _write(solution: WordSolution, output: PathLike | None, key_out: PathLike | None, force: bool) -> None:
    """Write both outputs, even if the first has to go beside a file that is kept."""
    refusals = []
    try:
        if key_out is not None:
            save_key(solution.key, key_out, force)
    except KeptError as refusal:
        refusals.append(str(refusal))
    try:
        if output is not None:
            write_text(output, solution.pieces(), force)
    except KeptError as refusal:
        refusals.append(str(refusal))
    if refusals:
        error = KeptError("; and ".join(refusals))
        error.result = solution
        raise error


def _shares(job: Job, words: list[str], belief: Belief) -> tuple[float, float]:
    """Return the shares of the text that are estimated to be right, and that are unread. Marks in clear don't count."""
    counts, read = job.code.counts.astype(float), np.array([word != NO_READING for word in words])
    counts[:FIRST_TOKEN] = 0
    unread, groups = counts @ ~read / counts.sum(), job.cipher.text.vocabulary
    # They keep a tiny count, so that a text of nothing but marks has a total.
    counts[[symbol for symbol, word in job.known.items() if groups[job.cipher.group[symbol]] == word]] = 1e-9
    return share_right(counts, np.where(read, belief.confidence, 0)), float(unread)


def _key(job: Job, words: list[str], belief: Belief) -> Key:
    cipher, names = job.cipher, job.cipher.names[FIRST_TOKEN:]
    tables: list[dict[str, str]] = [{} for _ in range(cipher.period)]
    for group, place, word in list(zip(cipher.group.tolist(), cipher.place.tolist(), words, strict=True))[FIRST_TOKEN:]:
        tables[place][cipher.text.vocabulary[group]] = word
    periodic = cipher.period > 1
    return Key(
        "periodic" if periodic else "homophonic" if job.code.homophonic else "simple",
        table={} if periodic else tables[0],
        tables=tables if periodic else [],
        restart=cipher.restart,
        symbols=cipher.text.split,
        unit="words",
        counts=dict(zip(names, job.code.counts[FIRST_TOKEN:].tolist(), strict=True)),
        confidence=dict(zip(names, belief.confidence[FIRST_TOKEN:].astype(float).round(3).tolist(), strict=True)),
    )
