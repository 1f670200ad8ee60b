"""Encodings, which have no key: one that fits the text is taken off at once, and what is left is attacked in turn."""

from collections.abc import Iterator
from functools import partial

from uncipher.ciphers.registry import FAMILIES, cipher_class
from uncipher.solver.attack import Lead, Round, Search
from uncipher.solver.job import Job

_FEWEST_SYMBOLS = 8  # any shorter word may decode by chance


class EncodingAttack:
    def leads(self, job: Job) -> Iterator[Lead]:
        """Decoding needs no language, and reads the text in its own way, so it is tried once."""
        if job.rough or job.reading.cost or job.model.accented:
            return
        for name in job.families:
            if FAMILIES[name].attack == FAMILIES["base64"].attack and (job.named or _may_be_encoded(job)):
                yield Lead(name, (name,), job, partial(_decode, name), 0.1, symbol_cribs=None)


def _may_be_encoded(job: Job) -> bool:
    return len(job.ciphertext) >= _FEWEST_SYMBOLS and not (
        job.ciphertext.format == "letters" and job.ciphertext.word_breaks
    )


def _decode(name: str, job: Job) -> Search:
    """The solver deciphers with the stage, and drops it if it doesn't fit."""
    yield Round([], True, 0.1, [cipher_class(name)()])
