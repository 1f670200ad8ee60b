"""Which ordered alphabets a text could have been enciphered on."""

from collections.abc import Iterator
from dataclasses import replace

from uncipher.solver.job import Job
from uncipher.text.ciphertext import Ciphertext
from uncipher.text.languages import languages

_IN_ALPHABET = 0.75  # the share of a text's letters that an alphabet must have


def on_each_alphabet(job: Job) -> Iterator[tuple[Job, str]]:
    """Each likely alphabet, with the job in which all other letters are taken to be in clear."""
    for alphabet in job.features.once(("alphabets", job.model.name), lambda: _alphabets(job)):
        yield replace(job, ciphertext=job.features.only(alphabet, job.ciphertext.word_breaks)), alphabet


def _alphabets(job: Job) -> list[str]:
    ciphertext, model, given = job.ciphertext, job.model, job.options.alphabet
    if ciphertext.format != "letters" or model.alphabet.cased:  # these families take `a` and `A` for one letter
        return []
    if given:
        return [given] if _holds_most(given, ciphertext) else []
    symbols, own = set(ciphertext.symbols), model.alphabet.letters
    language = languages().get(model.lang) if model.bundled else None
    if language is None:
        return [own] if _holds_most(own, ciphertext) else []
    # A model with accents takes the alphabets that have more than the usual letters, and only if the text has some too.
    usual = set(language.letters)
    if model.accented and symbols <= usual:
        return []
    others = [
        other
        for other in language.other_alphabets
        if symbols <= set(other) and set(other).issubset(usual) != model.accented
    ]
    fits = symbols <= set(own) if model.accented else _holds_most(own, ciphertext)
    return list(dict.fromkeys([own, *others] if fits else others))


def _holds_most(alphabet: str, ciphertext: Ciphertext) -> bool:
    inside = [symbol in alphabet for symbol in ciphertext.symbols]
    return any(inside) and bool(ciphertext.counts[inside].sum() >= _IN_ALPHABET * ciphertext.counts.sum())
