"""`train_gan`, the public function, which checks the options, reads the two banks, trains, and saves the model."""

import time
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from typing import Any

from uncipher.ciphers.names import CHARACTER_FORMATS
from uncipher.core.errors import InputError, check_choice, check_whole
from uncipher.core.extras import require
from uncipher.core.files import PathLike
from uncipher.core.outputs import CHECKPOINT, GAN_MODEL, check_outputs
from uncipher.core.parallel import MAX_THREADS, usable_cores
from uncipher.core.progress import Progress, ProgressCallback, quiet
from uncipher.core.setup import log
from uncipher.core.version import VERSION
from uncipher.gan.model import GanModel
from uncipher.gan.reading import Banks, Sources, character_banks, word_banks
from uncipher.gan.settings import PRESETS
from uncipher.lm.stream import Readable, paths_of, sources_of
from uncipher.words.options import MAX_PERIOD

MAX_VOCABULARY = 2000
# The size of a generator's table, in cells, is the period times the square of the vocabulary.
MAX_CELLS = 16_000_000  # a step then takes seconds, and 3 GB
MIN_TOKENS = 200
_WORTH_THREADS = 25_000  # cells; with fewer, a second thread only waits


def train_gan(
    ciphertext: Readable,
    corpus: Readable | Iterable[Readable],
    output: PathLike | None = None,
    *,
    tokens: str = "chars",
    preset: str = "fast",
    settings: Mapping[str, object] | None = None,
    period: int | None = None,
    vocabulary: int | None = None,
    format: str | None = None,
    unknown: str | None = None,
    reference: Readable | None = None,
    checkpoint: PathLike | None = None,
    device: str = "auto",
    encoding: str | None = None,
    threads: int | None = None,
    seed: int = 0,
    force: bool = False,
    progress: ProgressCallback = quiet,
) -> GanModel:
    """Learn a cipher from two unpaired banks of text, and save the model to `output` if that is given.

    The texts are paths or open text files. If no attempt converges, the best is returned, and its `converged` is
    false. docs/gan.md has the options.
    """
    started = time.perf_counter()
    require("gan")
    check_choice("tokens", tokens, ("chars", "words"))
    check_choice("the preset", preset, PRESETS)
    chosen = PRESETS[preset].changed(settings or {})
    check_whole("the period", period, 1, MAX_PERIOD)
    check_whole("the vocabulary", vocabulary, 2, MAX_VOCABULARY)
    check_whole("threads", threads, 1, MAX_THREADS)
    check_whole("the seed", seed, 0, 2**63 - 1)
    if format is not None:
        check_choice("the format", format, CHARACTER_FORMATS)
    if (format if tokens == "words" else unknown) is not None:
        raise InputError("--format goes with --tokens chars, and --unknown with --tokens words")
    corpus = sources_of(corpus, "the corpus")
    check_outputs([(output, GAN_MODEL), (checkpoint, CHECKPOINT)], paths_of([ciphertext, *corpus, reference]), force)
    progress(Progress("reading the texts"))
    sources = Sources(ciphertext, corpus, reference, encoding)
    if tokens == "words":
        banks = word_banks(sources, period, vocabulary, unknown, progress)
    else:
        banks = character_banks(sources, period, vocabulary, format)
    positions = banks.cipher.period if chosen.fold else chosen.length
    _report_and_check(banks, "words" if tokens == "words" else banks.format, positions)

    from uncipher.gan import training
    from uncipher.gan.tensors import TensorCheckpoint

    small = not chosen.batch and banks.cipher.period * banks.size**2 < _WORTH_THREADS
    torch_device = training.choose_device(device)
    threads = threads or (1 if small else usable_cores())
    log.info(f"device: {training.describe_device(torch_device, threads)}")
    saved = TensorCheckpoint(checkpoint, [banks.cipher.digest, banks.plain.digest, asdict(chosen), seed])
    with training.own_torch(torch_device, threads):
        trained = training.Trainer(banks, chosen, torch_device, seed or 0, saved).run(progress)
    options: dict[str, Any] = {"tokens": tokens, "preset": preset, "settings": asdict(chosen), "seed": int(seed or 0)}
    for name, number in (("period", period), ("vocabulary", vocabulary)):
        options[name] = None if number is None else int(number)  # JSON can't hold NumPy's integers
    model = GanModel(
        readings=trained.readings[:, :, : banks.plain.size],
        counts=banks.cipher.counts(banks.size),
        symbols=banks.cipher.names,
        meanings=banks.plain.names[0],
        stepping={
            "unit": "words" if tokens == "words" else "characters",
            "symbols": banks.format,
            "steps": banks.steps,
            "restart": banks.restart,
        },
        history=trained.history,
        best=trained.best,
        settings={
            "options": options | {"format": format, "unknown": unknown},
            "device": str(torch_device),
            "version": VERSION,
        },
        seconds=round(time.perf_counter() - started, 2),
        weights=trained.weights,
    )
    if output is not None:
        model.save(output)
    saved.finish()
    return model


def _report_and_check(banks: Banks, noun: str, positions: int) -> None:
    """Say how the texts were read, and refuse those that can't be trained on."""
    period = banks.cipher.period
    for name, bank in (("cipher", banks.cipher), ("corpus", banks.plain)):
        key = ""
        if bank.period > 1:
            key = f", period {period}, anew on each line" if banks.restart else f", period {period}"
        log.info(f"{name}: {len(bank.tokens):,} {noun}, a vocabulary of {bank.size:,}{key}")
        if len(bank.tokens) < MIN_TOKENS or bank.size < 2:
            raise InputError(
                f"the {name} needs at least {MIN_TOKENS} {noun}, not all alike; for a short one, use `solve`"
            )
    if positions * banks.size**2 > MAX_CELLS:
        most = int((MAX_CELLS / positions) ** 0.5) - 1
        raise InputError(
            f"a vocabulary of {banks.size:,} at {positions} positions is too large; give --vocabulary {most} or less"
        )
