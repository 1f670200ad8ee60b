"""From a corpus to a model file: count, prune to size, smooth, write."""

import os
import re
import zlib
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path

import numpy as np

from uncipher.core.arrays import Ints
from uncipher.core.cluster import Workers, workers
from uncipher.core.errors import InputError, check_choice, check_whole
from uncipher.core.files import PathLike, save_and_load
from uncipher.core.outputs import MODEL, check_outputs
from uncipher.core.progress import Progress, ProgressCallback, quiet
from uncipher.lm.apostrophes import learn_apostrophes
from uncipher.lm.build import prune
from uncipher.lm.build.count import Counts, count_shards, merge, unseen
from uncipher.lm.build.orthography import choose_alphabet
from uncipher.lm.build.smooth import Discounts, estimate_discounts, smooth
from uncipher.lm.build.word_list import as_running_text, is_word_list
from uncipher.lm.io.store import Header, PackedUnit, pack_unit, write_model
from uncipher.lm.model import Model, load_model
from uncipher.lm.ngrams import END, FIRST_TOKEN, RESERVED, UNKNOWN
from uncipher.lm.stream import Stream, Text, read_tokens
from uncipher.lm.trie import ROOT, suffix_links
from uncipher.lm.units import LETTER_UNITS, LONGEST_WORD, UNITS, Tokenizer, letter_count
from uncipher.text.alphabet import Alphabet
from uncipher.text.corpus import corpus_files, read_chunks
from uncipher.text.languages import languages

MAX_ORDER = {"letters": 8, "spaced": 8, "words": 5, "tokens": 5}
DEFAULT_ORDER = {"letters": 7, "spaced": 7, "words": 3, "tokens": 3}
# The default order for letters in a corpus of fewer than so many. Longer n-grams than these are mostly seen once, and
# on average they read no more of a cipher (`benchmarks.small_models`).
SMALL_CORPUS_ORDERS = {20_000: 3, 100_000: 4}
# How a limited size is shared among the units. Where a text has spaces the word model does most of the work.
SHARE = {"letters": 0.3, "spaced": 0.15, "words": 0.55, "tokens": 1.0}
FINE_STEP = 2**-12  # nats; stored costs are rounded to multiples of a step
COARSE_STEP = 0.125  # for a model of limited size, where more n-grams are worth more than precise ones
_CLOSE_ENOUGH = 0.97  # pruning stops once a unit fills this share of its room
_FILE_OVERHEAD = 1000  # bytes, besides the header


def train_model(
    corpus: PathLike | Iterable[PathLike],
    output: PathLike,
    *,
    unit: str | None = None,
    order: int | None = None,
    word_order: int | None = None,
    size: int | str | None = None,
    lang: str = "und",
    accents: bool = False,
    alphabet: str | None = None,
    credit: str = "",
    encoding: str | None = None,
    threads: int | None = None,
    cluster: str | None = None,
    force: bool = False,
    progress: ProgressCallback = quiet,
) -> Model:
    """Train a model on text files or folders of them, write it to `output`, and return it.

    The model has all units unless `unit` names one; with a `size`, it has all but tokens. `size` limits the file, in
    bytes or as text such as "20MB". `order` is for letters, and for words too if they are the only unit; by default it
    suits the size of the corpus. The letters are `alphabet`, or those of a `lang` that uncipher knows (with its
    `accents` or not), or those of the corpus, including the capitals and signs of a transliteration.
    """
    files = corpus_files([corpus] if isinstance(corpus, str | os.PathLike) else corpus)
    check_outputs([(output, MODEL)], files, force)
    asked = _orders(unit, order, word_order, size is not None)
    limit = _parse_size(size)
    if accents and lang not in languages():
        raise InputError(f"--accents needs a --lang among {', '.join(languages())}; otherwise give an --alphabet")
    with workers(threads, cluster) as executor:
        progress(Progress("looking at the corpus"))
        letters = choose_alphabet(partial(read_chunks, files, encoding), alphabet, lang, accents)
        orders = _with_defaults(asked, read_chunks(files, encoding), letters)
        header = Header(
            lang, letters.letters, credit, letters.spell, learn_apostrophes(read_chunks(files, encoding), letters)
        )
        room = None if limit is None else limit - _FILE_OVERHEAD - len(zlib.compress(header.encoded(), 1))
        packed: dict[str, PackedUnit] = {}
        for name, top in orders.items():
            share = SHARE[name] / sum(SHARE[other] for other in orders if other not in packed)
            count = partial(_count, files, encoding, letters, name, top, executor, progress)
            trained = _estimate(
                count, letter_count(letters, name), None if room is None else int(room * share), name, progress
            )
            if trained:
                packed[name], room = trained, None if room is None else room - len(trained.data)
            elif name in LETTER_UNITS or unit:  # a corpus without spaces may lack words
                raise InputError(
                    f"the corpus holds no {'letters of the alphabet' if name in LETTER_UNITS else 'words'}"
                )
    return save_and_load(output, lambda path: write_model(path, header, packed), load_model)


def _orders(unit: str | None, order: int | None, word_order: int | None, limited: bool) -> dict[str, int | None]:
    """Return the order of each unit that is to be trained. A model of `limited` size has no `tokens` unit."""
    if unit is not None:
        check_choice("the unit", unit, UNITS)
    if unit not in (None, *LETTER_UNITS) and word_order is None:
        word_order = order
    asked = {name: order if name in LETTER_UNITS else word_order for name in UNITS if unit in (None, name)}
    if unit is None and word_order:
        asked["tokens"] = min(word_order, DEFAULT_ORDER["tokens"])  # word codes use no more
    if unit is None and limited:
        del asked["tokens"]
    for name, top in asked.items():
        check_whole(f"the order for {name}", top, 1, MAX_ORDER[name])
    return asked


def _with_defaults(asked: dict[str, int | None], chunks: Iterable[str], alphabet: Alphabet) -> dict[str, int]:
    """Fill in the orders that weren't asked for. That of the letters depends on how many the corpus has."""
    letters = 0
    for chunk in chunks:
        letters += int(np.count_nonzero(alphabet.encode(chunk) < len(alphabet)))
        if letters >= max(SMALL_CORPUS_ORDERS):
            break
    small = next((order for most, order in SMALL_CORPUS_ORDERS.items() if letters < most), None)
    defaults = DEFAULT_ORDER | dict.fromkeys(LETTER_UNITS, small) if small else DEFAULT_ORDER
    return {name: order or defaults[name] for name, order in asked.items()}


def _parse_size(size: int | str | None) -> int | None:
    """Return the bytes in a size such as 20MB or 1.5GiB."""
    if size is None:
        return None
    match = re.fullmatch(r"\s*(\d{1,15}(?:\.\d+)?)\s*(?:([kmg])(i)?)?b?\s*", str(size).lower())
    if not match:
        raise InputError(f"the size must be a number of bytes, or like 500kB or 20MB; got {size!r}")
    power: int = (1024 if match[3] else 1000) ** " kmg".index(match[2] or " ")
    return int(float(match[1]) * power)


def _reported(chunks: Iterable[str], unit: str, progress: ProgressCallback) -> Iterator[str]:
    """Pass the chunks on, reporting how much has been read."""
    read = 0
    for chunk in chunks:
        read += len(chunk)
        progress(Progress(f"{unit}: counting, {read / 1e6:,.0f} million characters read"))
        yield chunk


def _count(
    files: list[Path],
    encoding: str | None,
    alphabet: Alphabet,
    unit: str,
    order: int,
    executor: Workers,
    progress: ProgressCallback,
) -> tuple[Counts, list[str]]:
    """Return the n-gram counts of one unit, and its vocabulary."""
    if unit == "tokens":
        split = "spaces" if alphabet.cased else "auto"  # the other splits lower the case, and set signs apart
        text = _storable(read_tokens(files, "the corpus", split, encoding=encoding, progress=progress))
        return text.stream.count(order, executor), text.vocabulary
    tokenizer = Tokenizer(alphabet, unit)
    chunks = read_chunks(files, encoding)
    if is_word_list(read_chunks(files, encoding), alphabet):
        chunks = as_running_text(chunks)
    shards = filter(len, map(tokenizer, _reported(chunks, unit, progress)))
    counts = count_shards(shards, order, executor)
    return merge(counts, unseen(len(tokenizer.vocabulary))), tokenizer.vocabulary


def _storable(text: Text) -> Text:
    """Fit a text's vocabulary to a model file.

    The text's own `<unk>`, `<s>` and `</s>` merge with the reserved tokens, and a word that is too long becomes
    `<unk>`.
    """
    reserved = dict(zip(RESERVED, (UNKNOWN, END, END), strict=True))
    merged = np.array(
        [reserved.get(word, i if len(word) <= LONGEST_WORD else UNKNOWN) for i, word in enumerate(text.vocabulary)]
    )
    return Text.named(Stream(merged[shard] for shard in text.stream), text.vocabulary, text.split)


def _estimate(
    count: Callable[[], tuple[Counts, list[str]]], letters: int, room: int | None, unit: str, progress: ProgressCallback
) -> PackedUnit | None:
    """Count, smooth and pack one unit, in at most `room` bytes. Return None if the text has no tokens of this unit."""
    counts, vocabulary = count()
    tokens = int(counts.times[ROOT])
    if not tokens or len(vocabulary) == FIRST_TOKEN:
        return None
    progress(Progress(f"{unit}: smoothing {len(counts.token) - 1:,} n-grams"))
    suffix = suffix_links(counts.token, counts.first_child)
    discounts = estimate_discounts(counts, suffix)
    if room is not None:
        return _fit(counts, suffix, discounts, vocabulary, letters, room)
    model = smooth(counts, suffix, discounts)
    del counts  # packing needs the memory
    return pack_unit(model, vocabulary, tokens, FINE_STEP, letters)


def _fit(
    counts: Counts, suffix: Ints, discounts: Discounts, vocabulary: list[str], letters: int, room: int
) -> PackedUnit:
    """Search for the number of n-grams that just fits in `room` bytes, keeping those of most worth, and pack them."""
    tokens = int(counts.times[ROOT])
    worth = prune.worth(counts, suffix, fixed_vocabulary=letters > 0)
    ranked = np.sort(worth)[::-1]
    fewest = int(np.count_nonzero(np.isinf(worth)))
    if not letters:
        fewest += 1  # a unit of words needs at least one word
    fitting: PackedUnit | None = None
    low, high, keep = fewest, len(worth), room // 2  # an n-gram takes about two bytes
    while low <= high and (fitting is None or len(fitting.data) < _CLOSE_ENOUGH * room):
        keep = min(max(keep, low), high)
        kept, links, words = prune.select(counts, suffix, np.flatnonzero(worth >= ranked[keep - 1]))
        trial = pack_unit(smooth(kept, links, discounts), [vocabulary[i] for i in words], tokens, COARSE_STEP, letters)
        if len(trial.data) <= room:
            fitting, low = trial, keep + 1 + keep // 100
        else:
            high = keep - 1 - keep // 100
        keep = int(keep * (1 + _CLOSE_ENOUGH) / 2 * room / len(trial.data))
    if fitting is None:
        raise InputError("the size is too small for even the alphabet; give one such as 500kB or 20MB")
    return fitting
