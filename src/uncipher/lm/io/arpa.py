"""ARPA files, the text format that KenLM and SRILM share: import and export."""

import math
import re
import tempfile
import zipfile
from array import array
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from uncipher.core.arrays import Floats, Ints
from uncipher.core.errors import InputError, check_choice
from uncipher.core.files import PathLike, save_and_load, temporary_file
from uncipher.core.outputs import MODEL, TEXT, check_outputs
from uncipher.core.progress import Progress, ProgressCallback, quiet
from uncipher.lm import trie
from uncipher.lm.io.store import Header, pack_unit, write_model
from uncipher.lm.model import Model, bundled_names, load_model
from uncipher.lm.ngrams import END, RESERVED, Ngrams
from uncipher.lm.units import SPACE_TOKEN, UNITS, letter_count
from uncipher.text.alphabet import Alphabet, composed, is_letter, small
from uncipher.text.corpus import bounded_lines, open_text, write_text

SPACE_TOKENS = (SPACE_TOKEN, "<sp>", "<SPACE>", "<w>", "▁", "␣", "_", "|", "#", "@")
_LN10 = math.log(10)
_STEP = 1e-6 * _LN10  # six decimals of log10
_LEAST = -100.0  # log10; also what KenLM gives an <unk> that the file lacks
_MOST_ORDER = 32
_LINES = 200_000  # between reports of progress


class _Section(NamedTuple):
    """The n-grams of one order: a row of token numbers for each, with its cost and back-off in nats."""

    rows: Ints
    cost: Floats
    backoff: Floats


def import_arpa(
    arpa: PathLike,
    output: PathLike,
    *,
    unit: str | None = None,
    space: str | None = None,
    alphabet: str | None = None,
    lang: str = "und",
    credit: str = "",
    encoding: str | None = None,
    force: bool = False,
    progress: ProgressCallback = quiet,
) -> Model:
    """Convert an ARPA file, compressed or not. Its unit and its token for the space are found unless given.

    The letters are the tokens of one letter, without regard to case. `alphabet` names them for a transliteration.
    """
    check_outputs([(output, MODEL)], [arpa], force)
    if unit is not None:
        check_choice("the unit", unit, UNITS)
    with open_text(arpa, encoding) as file:
        tokens, sections = _parse(bounded_lines(file, arpa), arpa, progress)
    unit, letters, vocabulary = _arrange(tokens, unit, space, alphabet)
    progress(Progress("building the model"))
    number = {token: i for i, token in enumerate(vocabulary)}
    renumbered = np.array([number[token] for token in tokens], np.int32)
    model = _build([section._replace(rows=renumbered[section.rows]) for section in sections], len(vocabulary))
    packed = pack_unit(model, vocabulary, 0, _STEP, letter_count(letters, unit))
    header, units = Header(lang, letters.letters, credit), {unit: packed}
    return save_and_load(output, lambda path: write_model(path, header, units), load_model)


def load_model_or_arpa(
    source: "PathLike | Model", unit: str, encoding: str | None = None, progress: ProgressCallback = quiet
) -> Model:
    """Open a model file. An ARPA file is imported as `unit`, for this run only."""
    if isinstance(source, Model) or source in bundled_names() or zipfile.is_zipfile(source):
        return load_model(source)
    with temporary_file(tempfile.gettempdir()) as converted:
        model = import_arpa(source, converted, unit=unit, encoding=encoding, progress=progress)
    model.name = str(source)
    return model


def _parse(lines: Iterable[str], name: PathLike, progress: ProgressCallback) -> tuple[list[str], list[_Section]]:
    """Return the tokens of an ARPA file, in the order in which it lists them, and a section for each order."""
    numbered = enumerate(lines, 1)
    if not any(line.strip() == "\\data\\" for _, line in numbered):
        raise InputError(f"{name} isn't an ARPA file: it has no \\data\\ line")
    declared: dict[int, int] = {}
    tokens: dict[str, int] = {}
    columns: list[tuple[array[int], array[float]]] = []
    for number, line in numbered:
        fields = [field for field in line.rstrip("\r\n").replace("\t", " ").split(" ") if field]
        order = len(columns)
        try:
            if not fields or fields[0].startswith("#"):
                continue
            if fields[0] == "\\end\\":
                break
            if fields[0].startswith("\\"):
                if fields[0] != f"\\{order + 1}-grams:" or order >= _MOST_ORDER:
                    raise ValueError(f"expected \\{order + 1}-grams: or \\end\\")
                columns.append((array("i"), array("f")))
            elif not columns:
                count = re.fullmatch(r"ngram\s*(\d+)\s*=\s*(\d+)", line.strip())
                if not count:
                    raise ValueError("expected a count such as `ngram 1=30`")
                declared[int(count[1])] = int(count[2])
            else:
                _read_ngram(fields, order, tokens, *columns[-1])
        except ValueError as error:
            raise InputError(f"{name}, line {number}: {error}") from error
        if number % _LINES == 0:
            progress(Progress("reading n-grams", number / (number + max(0, sum(declared.values()) - number))))
    else:
        raise InputError(f"{name} is cut short: it has no \\end\\ line")
    found = {order: len(weights) // 2 for order, (_, weights) in enumerate(columns, 1)}
    for order in sorted(declared.keys() | found.keys()):
        if declared.get(order, 0) != found.get(order, 0):
            raise InputError(f"{name} declares {declared.get(order, 0)} {order}-grams and lists {found.get(order, 0)}")
    if not tokens:
        raise InputError(f"{name} lists no n-grams")
    return list(tokens), [
        _Section(np.array(rows, np.int32).reshape(-1, order), *(-_LN10 * np.array(weights).reshape(-1, 2).T))
        for order, (rows, weights) in enumerate(columns, 1)
    ]


def _read_ngram(
    fields: list[str], order: int, tokens: dict[str, int], rows: "array[int]", weights: "array[float]"
) -> None:
    """Append one line's token numbers to `rows`, and its probability and back-off to `weights`."""
    if len(fields) - order not in (1, 2):
        raise ValueError(f"expected a log probability, {order} tokens and perhaps a back-off weight")
    probability, backoff = float(fields[0]), float(fields[-1]) if len(fields) - order == 2 else 0.0
    if not (probability <= 1e-4 and backoff < -_LEAST):
        raise ValueError("the weights must be base-10 logarithms, and the probability's at most 0")
    for token in fields[1 : order + 1]:
        token = RESERVED[0] if token == "<UNK>" else token
        if order > 1 and token not in tokens:
            raise ValueError(f"the token {token!r} is not among the 1-grams")
        rows.append(tokens.setdefault(token, len(tokens)))
    weights.extend((max(probability, _LEAST), max(backoff, _LEAST)))


def _arrange(
    tokens: list[str], unit: str | None, space: str | None, alphabet: str | None
) -> tuple[str, Alphabet, list[str]]:
    """Return the unit, the alphabet and the vocabulary.

    The vocabulary starts as a trained model's does, with the reserved tokens, the letters and the space. Any other
    tokens follow.
    """
    ordinary = [token for token in tokens if token not in RESERVED]
    if space is not None and space not in ordinary:
        raise InputError(f"the file has no token {space!r} to stand for the space")
    if unit in ("words", "tokens") or (unit is None and 2 * sum(len(token) > 1 for token in ordinary) > len(ordinary)):
        found = Alphabet(composed(alphabet)) if alphabet else Alphabet.discover([" ".join(ordinary)])
        return unit or "words", found, [*RESERVED, *ordinary]
    space = space or next(
        (token for token in SPACE_TOKENS if token in ordinary and token not in set(alphabet or "")), None
    )
    if unit == "spaced" and space is None:
        raise InputError("no token of the file looks like the space; name it with --space")
    spaces = [space] if space and unit != "letters" else []
    letters = sorted(token for token in ordinary if len(token) == 1 and is_letter(token) and token not in spaces)
    token_of = dict(sorted({small(token): token for token in letters}.items()))  # the small one, where there are both
    if alphabet:
        token_of = {letter: letter for letter in Alphabet(composed(alphabet)).letters}
        if missing := [letter for letter in token_of if letter not in ordinary or letter in spaces]:
            raise InputError(f"the alphabet has {missing[0]!r}, which is no letter of the file")
    first = [*RESERVED, *token_of.values(), *spaces]
    others = sorted(set(ordinary) - set(first))
    return "spaced" if spaces else "letters", Alphabet("".join(token_of)), first + others


def _build(sections: list[_Section], vocabulary_size: int) -> Ngrams:
    """Build the model. As in KenLM, a missing prefix or suffix is added, at the cost that backing off would give it."""
    every = [np.arange(vocabulary_size, dtype=np.int32)[:, None]]
    tails = [section.rows[:, start:] for section in sections for start in range(1, section.rows.shape[1] - 1)]
    token, first_child, nodes = trie.build([section.rows for section in sections] + every + tails)
    suffix = trie.suffix_links(token, first_child)
    cost, backoff = np.full(len(token), np.nan), np.zeros(len(token))
    for section, node in zip(sections, nodes, strict=False):
        cost[node], backoff[node] = section.cost, section.backoff
    spans = trie.levels(first_child)
    cost[trie.ROOT] = 0
    cost[spans[1]] = np.nan_to_num(cost[spans[1]], nan=-_LEAST * _LN10)
    for histories, span in pairwise(spans[1:]):
        backed_off = backoff[trie.parents(first_child, histories)] + cost[suffix[span]]
        cost[span] = np.where(np.isnan(cost[span]), backed_off.clip(max=-_LEAST * _LN10), cost[span])
    inner = spans[-1].start
    cost, backoff = cost.astype(np.float32), backoff[:inner].astype(np.float32)
    return Ngrams(token, first_child, suffix, cost, backoff, cost[:inner], backoff)


def export_arpa(
    model: "PathLike | Model",
    output: PathLike,
    *,
    unit: str | None = None,
    force: bool = False,
    progress: ProgressCallback = quiet,
) -> None:
    """Write one unit of a model as an ARPA file, compressed if the name ends in .gz or .xz."""
    model = load_model(model)
    unit = model.choose_unit(unit)
    check_outputs([(output, TEXT)], [model.path], force)
    write_text(output, _lines(model.ngrams(unit), model.vocabulary(unit), progress), force)


def _lines(model: Ngrams, vocabulary: list[str], progress: ProgressCallback) -> Iterator[str]:
    """Yield the text of an ARPA file, many lines at a time."""
    spans = trie.levels(model.first_child)[1:]
    # KenLM wants two orders, so a model of unigrams gets one bigram that changes nothing.
    filler = f"\n\\2-grams:\n{_logs(model.cost[END + 1 :])[0]}\t<s> </s>\n" if len(spans) == 1 else ""
    sizes = trie.level_sizes(model.first_child)
    if filler:
        sizes.append(1)
    yield "\\data\\\n"
    yield from (f"ngram {order}={size}\n" for order, size in enumerate(sizes, 1))
    names = np.array(vocabulary, object)
    for order, span in enumerate(spans, 1):
        yield f"\n\\{order}-grams:\n"
        for start in range(span.start, span.stop, _LINES):
            progress(Progress("writing n-grams", start / len(model.token)))
            nodes = ancestors = np.arange(start, min(start + _LINES, span.stop), dtype=np.int32)
            columns = []
            for _ in range(order):
                columns.append(names[model.token[ancestors]].tolist())
                ancestors = (np.searchsorted(model.first_child, ancestors, "right") - 1).astype(np.int32)
            fields = [_logs(model.cost[nodes]), list(map(" ".join, zip(*reversed(columns), strict=True)))]
            if span != spans[-1]:
                fields.append(_logs(model.backoff[nodes]))
            yield "\n".join(map("\t".join, zip(*fields, strict=True))) + "\n"
    yield filler + "\n\\end\\\n"


def _logs(costs: Floats) -> list[str]:
    """Format costs as base-10 log probabilities. Each distinct value is formatted once, for speed."""
    distinct, inverse = np.unique(costs, return_inverse=True)
    texts: list[str] = np.array([f"{0 - cost / _LN10:.7g}" for cost in distinct.tolist()], object)[inverse].tolist()
    return texts
