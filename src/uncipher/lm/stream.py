"""A text of any length as token numbers, with the commonest token numbered first.

The text is read once, and its numbers are kept in a temporary file.
"""

import hashlib
import math
import os
import tempfile
import unicodedata
import weakref
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple, TextIO, TypeAlias, cast

import numpy as np

from uncipher.core.arrays import Ints
from uncipher.core.cluster import Workers
from uncipher.core.errors import InputError
from uncipher.core.files import PathLike, file_errors
from uncipher.core.progress import Progress, ProgressCallback, quiet
from uncipher.lm.build.count import MAX_TOKENS, Counts, count_all
from uncipher.lm.ngrams import END, FIRST_TOKEN, RESERVED, START
from uncipher.text.alphabet import code_points
from uncipher.text.corpus import CHUNK, corpus_files, decoding_errors, open_text
from uncipher.text.decode import check_is_text
from uncipher.text.splitting import choose_split, split_piece
from uncipher.text.vectors import check_not_vectors

Readable: TypeAlias = PathLike | TextIO

MAX_TYPES = 10_000_000
_LINE_END = "\0"  # stands for a line end; `check_is_text` refuses any text that holds it
_LONGEST_PATH = 1000
_SAMPLE = 200_000  # the first distinct pieces, by which the split is chosen


def framed(tokens: Ints, first: Ints) -> Ints:
    """Put START before each sentence and END after it. `first` has where each starts, and where the last one ends."""
    marks = np.repeat(first, 2)[1:-1]
    return np.insert(tokens, marks, np.resize([START, END], len(marks)))


class Stream:
    """A text's token numbers, in shards that fit in memory, with END after each line.

    Tokens are renumbered by frequency: token `t` was `original[t]` in the shards that were given.
    """

    def __init__(self, shards: Iterable[Ints]) -> None:
        self._file = tempfile.SpooledTemporaryFile(4 * CHUNK)  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._sizes: list[int] = []
        counts, digest = np.zeros(FIRST_TOKEN, np.int64), hashlib.sha256()
        for shard in shards:
            found = np.bincount(shard, minlength=len(counts))
            found[: len(counts)] += counts
            counts, data = found, shard.astype(np.int32).tobytes()
            digest.update(data)
            self._sizes.append(len(data))
            with file_errors("write a temporary file in", tempfile.gettempdir()):
                self._file.write(data)
        used = FIRST_TOKEN + np.flatnonzero(counts[FIRST_TOKEN:])
        self.original = np.append(np.arange(FIRST_TOKEN), used[np.argsort(-counts[used], kind="stable")])
        self.counts, self.digest = counts[self.original], digest.hexdigest()
        self.tokens = int(self.counts[FIRST_TOKEN:].sum())
        self._rank = np.zeros(len(counts), np.int32)
        self._rank[self.original] = np.arange(len(self.original))

    def __iter__(self) -> Iterator[Ints]:
        start = 0
        for size in self._sizes:
            self._file.seek(start)
            yield self._rank[np.frombuffer(self._file.read(size), np.int32)]
            start += size

    def sentences(self, by_line: bool = True) -> Iterator[Ints]:
        """Yield the shards ready for counting, with START and END around each line, or else around the whole shard."""
        for shard in self:
            ends = shard == END
            words = shard[~ends]
            if len(words):
                line = np.cumsum(ends)[~ends] if by_line else np.zeros(len(words), np.int64)
                yield framed(words, np.flatnonzero(np.diff(line, prepend=-1, append=-1)))

    def count(self, order: int, executor: Workers, by_line: bool = True) -> Counts:
        """Count the n-grams up to `order`."""
        return count_all(self.sentences(by_line), order, len(self.counts), executor)


class Text(NamedTuple):
    """A stream of tokens, their names, and the rule by which the text was split into them."""

    stream: Stream
    vocabulary: list[str]  # a text's own `<unk>` or `<s>` is a word like any other
    split: str

    @property
    def digest(self) -> str:
        return hashlib.sha256(ascii([self.stream.digest, self.vocabulary]).encode()).hexdigest()

    @classmethod
    def named(cls, stream: Stream, names: list[str], split: str) -> "Text":
        """Make a text from a stream, given the tokens' names in the numbering that the stream was made from."""
        return cls(stream, [*RESERVED, *(names[i] for i in stream.original[FIRST_TOKEN:].tolist())], split)


def read_tokens(
    sources: Readable | Iterable[Readable],
    name: str,
    split: str = "auto",
    code: bool = False,
    encoding: str | None = None,
    progress: ProgressCallback = quiet,
    most: int = MAX_TOKENS,
) -> Text:
    """Read files, folders or open text files as tokens.

    `name` is what messages call the text. `split` is a rule from `text.splitting`, or `auto`. `code` says that the text
    is a word code; any other text is lower-cased unless it is split only at spaces. A text of more than `most` words is
    refused.
    """
    numbers = _numbering()

    def shards() -> Iterator[Ints]:
        read = tokens = 0
        for chunk in _chunks(sources, name, encoding):
            pieces = chunk.replace("\n", f" {_LINE_END} ").split()
            yield np.fromiter(map(numbers.__getitem__, pieces), np.int32, len(pieces))
            read += len(chunk)
            progress(Progress(f"reading {name}: {read / 1e6:,.0f} million characters"))
            if (tokens := tokens + len(pieces) - chunk.count("\n")) > most:
                raise InputError(f"{name} has more than {most:,} words, which is the limit")
            if len(numbers) > MAX_TYPES:
                raise InputError(f"{name} has more than {MAX_TYPES:,} distinct tokens, which is the limit")

    stream = Stream(shards())
    pieces = list(numbers)
    if split == "auto":
        counts = stream.counts[np.argsort(stream.original)].tolist()
        split = choose_split(islice(zip(pieces, counts, strict=True), FIRST_TOKEN, _SAMPLE), code)
    text = split_text(Text.named(stream, pieces, "spaces"), split, lower=split != "spaces" and not code)
    if not text.stream.tokens:
        raise InputError(f"{name} is empty" if not stream.tokens else f"{name} has nothing but punctuation")
    return text


def read_characters(
    sources: Readable | Iterable[Readable], name: str, encoding: str | None = None, most: float = math.inf
) -> Text:
    """Read as `read_tokens` does, with each character as a token. Reading stops soon after `most` of them."""

    def shards() -> Iterator[Ints]:
        read = 0
        for piece in _pieces(sources, name, encoding):
            points = code_points(unicodedata.normalize("NFC", piece))
            yield np.where(points == ord("\n"), END, points + FIRST_TOKEN)
            if (read := read + len(points)) >= most:
                return

    stream = Stream(shards())
    characters = [chr(token - FIRST_TOKEN) for token in stream.original[FIRST_TOKEN:].tolist()]
    if not "".join(characters).strip():
        raise InputError(f"{name} is empty")
    return Text(stream, [*RESERVED, *characters], "characters")


def _numbering() -> defaultdict[str, int]:
    """Return a table that gives each new token the next number. No text can hold the reserved tokens' names in it."""
    numbers = defaultdict(None, {" unknown": 0, " start": START, _LINE_END: END})
    numbers.default_factory = numbers.__len__
    return numbers


def split_text(pieces: Text, split: str, lower: bool) -> Text:
    """Split further, by the rule `split`, a text that has been split at its spaces."""
    return rewritten(pieces, lambda piece: split_piece(piece.lower() if lower else piece, split))._replace(split=split)


def rewritten(pieces: Text, parts: Callable[[str], list[str]]) -> Text:
    """Return the text with each token replaced by the tokens that `parts` gives for it."""
    numbers, rows = _numbering(), [[token] for token in range(FIRST_TOKEN)]
    for piece in pieces.vocabulary[FIRST_TOKEN:]:
        rows.append([numbers[part] for part in parts(piece)])
    flat, sizes = np.fromiter(chain.from_iterable(rows), np.int32), np.array(list(map(len, rows)))
    ends = np.cumsum(sizes)

    def expanded(shard: Ints) -> Ints:
        lengths = sizes[shard]
        return flat[np.repeat(ends[shard] - np.cumsum(lengths), lengths) + np.arange(lengths.sum())]

    return Text.named(Stream(map(expanded, pieces.stream)), list(numbers), pieces.split)


def _chunks(sources: Readable | Iterable[Readable], name: str, encoding: str | None) -> Iterator[str]:
    """Yield chunks of about CHUNK characters, cut at a line end if there is one, and otherwise at a space."""
    held: list[str] = []
    size = 0
    for piece in _pieces(sources, name, encoding):
        held.append(piece)
        if (size := size + len(piece)) > CHUNK:
            text = "".join(held)
            cut = 1 + (text.rfind("\n") if "\n" in text else max(text.rfind(" "), text.rfind("\t")))
            cut = cut if size - cut < 2 * CHUNK else size  # no token is so long
            yield text[:cut]
            held, size = [text[cut:]], size - cut
    yield "".join(held)


def sources_of(sources: Readable | Iterable[Readable], name: str) -> list[Readable]:
    """Return one source or several as a list. Refuse a string that is the text itself and not a path."""
    one = isinstance(sources, str | os.PathLike) or hasattr(sources, "read") or not isinstance(sources, Iterable)
    found = cast(list[Readable], [sources] if one else list(cast(Iterable[Readable], sources)))
    if any(isinstance(source, str) and ("\n" in source or len(source) > _LONGEST_PATH) for source in found):
        raise InputError(f"{name} must be a path or an open text file; for text, pass io.StringIO(text)")
    return found


def paths_of(sources: Iterable[object]) -> list[PathLike]:
    """Return those of the sources that are paths."""
    return [source for source in sources if isinstance(source, str | os.PathLike)]


def _pieces(sources: Readable | Iterable[Readable], name: str, encoding: str | None) -> Iterator[str]:
    """Yield the text of each source in turn, in pieces of bounded size."""
    for source in sources_of(sources, name):
        if isinstance(source, str | os.PathLike):
            for path in corpus_files([source]) if os.path.isdir(source) else [Path(source)]:  # noqa: PTH112
                with open_text(path, encoding) as file:
                    yield from _whole_lines(file, str(path), encoding)
        elif hasattr(source, "read") and isinstance(source.read(0), str):
            yield from _whole_lines(source, name, encoding)
        else:
            raise InputError(f"{name} must be a path or an open text file, not {type(source).__name__}")


def _whole_lines(file: TextIO, name: str, encoding: str | None) -> Iterator[str]:
    """Yield an open file in pieces, adding a line end if its last line has none."""
    last = "\n"
    with decoding_errors(name, encoding):
        for number, piece in enumerate(iter(lambda: file.read(CHUNK // 4), "")):
            check_is_text(piece, name)
            if number == 0:
                check_not_vectors(piece, name)
            if "\\data\\\nngram 1=" in piece[:1000]:
                raise InputError(f"{name} is an ARPA model, not text; give it with --model")
            last = piece[-1]
            yield piece.replace("\ufeff", "")
    if last != "\n":
        yield "\n"
