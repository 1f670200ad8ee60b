"""A key that the user gives, or a text that is to be taken as it stands. There is no search, but there is a verdict."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from uncipher.ciphers.apply import undo
from uncipher.ciphers.key import Key
from uncipher.ciphers.registry import FAMILIES, UNCHANGED
from uncipher.ciphers.stage import Cipher
from uncipher.core.errors import MisfitError
from uncipher.lm.score.full_score import full_model, plaintext_costs
from uncipher.search.substitution.channel import chance_cost
from uncipher.solver.attack import Lead, Round, Search
from uncipher.solver.candidate import SAMPLE, Candidate
from uncipher.solver.cribs import contradiction
from uncipher.solver.evidence import evidence
from uncipher.solver.job import Job, Layer
from uncipher.solver.options import Options
from uncipher.study.spelling import spelled
from uncipher.text.alphabet import LATIN, MAX_LETTERS, lowered
from uncipher.text.reading import Source

_SCORED = 3000  # symbols


def _given_stage(layer: Layer) -> Cipher:
    """The key's stage for a layer; or, when all the named stages are off, one that leaves the text's letters alone."""
    if layer.stack:
        return layer.options.key.ciphers("`solve`")[len(layer.stack) - 1]
    letters = sorted({*LATIN, *filter(str.isalpha, lowered(layer.source.text[:_SCORED]))})
    return Key(UNCHANGED, alphabet="".join(letters[:MAX_LETTERS])).ciphers("`solve`")[0]


def table_as_cribs(layer: Layer) -> Options:
    """The options for a layer. A given table becomes cribs, so that the family's own attack can fill its gaps."""
    options = layer.options
    if options.key is None or len(layer.stack or ()) != 1:
        return options
    stage = _given_stage(layer)
    meanings = stage.known_meanings(undo(stage, Source(layer.source.text, stage.letters)).ciphertext)
    if meanings is None:
        return options
    cribs = [f"{symbol}={meaning}" for symbol, meaning in meanings.items() if meaning.isalpha() or not meaning.strip()]
    return replace(options, key=None, cipher=stage.name, format=stage.symbols, cribs=[*options.cribs, *cribs])


class GivenKey:
    def leads(self, job: Job) -> Iterator[Lead]:
        layer = job.reading.layer
        stage = _given_stage(layer)
        if len(layer.stack or ()) > 1 or FAMILIES[stage.name].peels:
            if not job.rough:
                yield Lead("given", (), job, lambda _: iter([Round([], True, 1, [stage])]), 1, symbol_cribs=None)
        elif not job.reading.cost or job.ciphertext.format == stage.symbols:
            try:
                ciphertext = stage.read(job.reading.source.with_letters(stage.letters))
            except MisfitError:
                if layer.stack:
                    raise
                return
            own = replace(job, ciphertext=replace(ciphertext, word_breaks=job.ciphertext.word_breaks))
            yield Lead("given", (), own, partial(_judged, stage), 1)


def _judged(stage: Cipher, job: Job) -> Search:
    ciphertext, model = job.ciphertext, job.model
    deciphered = stage.decipher(ciphertext)
    for pin in job.known.pins:
        if [deciphered.meanings[chosen] for chosen in deciphered.chosen[pin.places]] != list(pin.letters):
            raise contradiction([pin.crib], "the key gives other letters there")
    meanings, chosen = deciphered.without_fillers()[:2]
    scored = np.flatnonzero(ciphertext.novel)[:_SCORED]
    starts = ciphertext.word_starts[scored] if job.unit == "spaced" else None
    codes = spelled(meanings, chosen[scored], model.alphabet, starts)[0]
    counts = np.bincount(ciphertext.codes[scored].clip(0))
    if starts is not None:
        codes, counts = np.pad(codes, 1, constant_values=model.alphabet.space), np.append(counts, starts.sum() + 2)
    cost = plaintext_costs(full_model(model, job.unit), codes, np.arange(len(model.alphabet) + 1)[None])[0]
    gain = (chance_cost(counts) - cost) * ciphertext.novel_length / len(scored)
    names = stage.entry_names(ciphertext)
    candidate = Candidate(
        job=job,
        family=stage.name,
        method="given",
        evidence=evidence(stage.name, gain, 0),
        cost=cost / max(len(codes), 1),
        key_cost=0.0,
        sample=model.alphabet.decode(codes).replace(" ", "")[:SAMPLE],
        stage=lambda: stage,
        names=names,
        confidence=np.ones(len(names)),
        weights=np.ones(len(names), np.int64),
    )
    yield Round([candidate], True, 1)
