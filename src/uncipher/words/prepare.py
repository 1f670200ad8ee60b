"""From the two texts to a job: settle what kind of code it is, and count what the methods need."""

import numpy as np

from uncipher.ciphers.names import TABLE_CIPHERS
from uncipher.core.cluster import Workers
from uncipher.core.errors import InputError
from uncipher.core.progress import Progress, ProgressCallback
from uncipher.core.setup import log
from uncipher.lm.ngrams import FIRST_TOKEN, UNKNOWN
from uncipher.lm.stream import Text
from uncipher.search.problem import FREE
from uncipher.words.job import Job
from uncipher.words.known import Entry, known_words, shared_word
from uncipher.words.options import Options
from uncipher.words.period import find_period
from uncipher.words.punctuation import LIKELY_MARK, has_punctuation, mark_chances
from uncipher.words.search.transport import has_homophones
from uncipher.words.sides import CipherSide, PlainSide, lines_are_sentences


def prepare_job(
    text: Text,
    source: Text | PlainSide,
    entries: list[Entry],
    options: Options,
    executor: Workers,
    counting: Workers,
    progress: ProgressCallback,
) -> Job:
    """`source` is the corpus, or the plain side of a model. `counting` counts n-grams, and may be a cluster."""
    period, restart = (1, False) if options.cipher in TABLE_CIPHERS else find_period(text.stream, options.period)[:2]
    if options.cipher == "periodic" and period == 1:
        raise InputError("the cipher shows no period; give it with --period")
    by_line = lines_are_sentences([side.stream for side in (text, source) if isinstance(side, Text)])
    progress(Progress("counting the cipher"))
    cipher = CipherSide(text, period, restart, by_line, counting)
    known = known_words(entries, cipher)
    shared = shared_word(known, cipher)
    if shared and options.cipher == "simple":
        raise InputError(f"several known groups stand for {shared!r}, so the code is homophonic, not simple")
    progress(Progress("counting the plain text"))
    plain = PlainSide.of_corpus(source, by_line, counting) if isinstance(source, Text) else source
    log.info(f"cipher: {_described(text, 'groups')}")
    if isinstance(source, Text):
        log.info(f"corpus: {_described(source, 'words')}")
    progress(Progress("listing each word's contexts"))
    own, other = executor.submit(cipher.profile), executor.submit(plain.profile)
    profiles = own.result(), other.result()
    code = cipher.code(known, plain.numbers, bool(shared) or options.cipher == "homophonic")
    marks = np.zeros(len(code.counts), np.float32)
    if not has_punctuation(plain.vocabulary, profiles[1].counts):
        marks = mark_chances(code, profiles[0].bigrams)
        # No search reads a symbol that is locked to the unknown word.
        code.locks[(marks >= LIKELY_MARK) & (code.locks == FREE)] = UNKNOWN
    if options.cipher == "auto" and not code.homophonic:
        code = code._replace(homophonic=has_homophones(code, *profiles))
    return Job(code, known, marks, cipher, plain, profiles, options, executor)


def _described(text: Text, noun: str) -> str:
    how = {"spaces": "as parted by spaces", "commas": "parted by punctuation", "marks": "parted by punctuation"}
    split = how.get(text.split, "with punctuation set apart")
    return f"{text.stream.tokens:,} {noun}, {len(text.vocabulary) - FIRST_TOKEN:,} distinct, {split}"
