"""Word codes of every sort that users bring, readable or not, and the default estimate's raw material for each.

A case is made from its number alone. Its outcome is kept in a folder, so that the confidence can be fitted and measured
again without another search. Delete the folder after a change to a search.
"""

import gzip
import io
import pickle
import tempfile
from collections.abc import Iterator
from functools import cache
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

from benchmarks import codes
from uncipher.core.checkpoint import Checkpoint
from uncipher.core.parallel import Threads
from uncipher.core.progress import quiet
from uncipher.lm.io.arpa import load_model_or_arpa
from uncipher.lm.ngrams import FIRST_TOKEN
from uncipher.lm.stream import Text, read_tokens
from uncipher.text.languages import languages
from uncipher.words.confidence import Outcome
from uncipher.words.known import Entry
from uncipher.words.options import Options
from uncipher.words.prepare import prepare_job
from uncipher.words.punctuation import is_mark
from uncipher.words.reference import Reference
from uncipher.words.run import Run
from uncipher.words.sides import PlainSide


class Pool(NamedTuple):
    """Files by language. The fitted and the reported cases share none."""

    seed: int
    corpora: dict[str, list[str]]
    for_models: dict[str, list[str]]  # texts to read with the bundled model of their language


def _train(lang: str, *names: str) -> list[str]:
    return [f"corpora/train/{lang}/{name}.txt.xz" for name in names]


FITTED = Pool(
    seed=1,
    corpora={
        "en": _train("en", "classic-books", "commonvoice", "eltec", "openstax", "state-of-the-union", "wikinews"),
        "de": _train("de", "commonvoice", "eltec", "wikipedia"),
        "es": _train("es", "eltec", "tatoeba"),
        "fr": _train("fr", "commonvoice", "eltec", "tatoeba"),
        "nl": _train("nl", "gutenberg", "openboek", "tatoeba"),
    },
    for_models={
        **{
            lang: [f"corpora/dev/{lang}.txt", f"corpora/dev/{lang}-period.txt"]
            for lang in ("en", "de", "fr", "it", "la")
        },
        **{lang: [f"corpora/dev/{lang}.txt"] for lang in ("es", "nl", "ru")},
    },
)
REPORTED = Pool(
    seed=2,
    corpora={
        "en": ["corpora/brown.txt.xz", "translation/fr-en/english.txt", "translation/de-en-bible/english-other.txt"],
        "pt": _train("pt", "commonvoice", "eltec"),
        "sv": _train("sv", "commonvoice", "eltec"),
    },
    for_models={
        "en": ["corpora/brown.txt.xz", "corpora/dev/en-history.txt", "translation/de-en-bible/english-other.txt"],
        "de": ["translation/de-en-bible/foreign.txt"],
        **{lang: [f"corpora/dev/{lang}.txt"] for lang in ("pt", "sv", "pl")},
    },
)
SOURCES = {"same subject": 0.36, "other subject": 0.24, "few words": 0.12, "model": 0.28}
FAULTS = {"": 0.72, "wrong language": 0.12, "shuffled": 0.09, "random": 0.03, "backwards": 0.025, "repeated": 0.015}
METHODS = {"auto": 0.76, "beam": 0.07, "em": 0.05, "iterative-em": 0.05, "bayes": 0.07}
SIZES = {(3, 200): 0.08, (200, 1500): 0.3, (1500, 15_000): 0.55, (15_000, 120_000): 0.07}  # groups
KINDS = {"simple": 0.75, "homophonic": 0.18, "vigenere": 0.07}
ITERATIONS = {"em": 12, "iterative-em": 6, "bayes": 20}  # fewer than the defaults, to save time


class Case(NamedTuple):
    hidden: codes.Lines
    plain: codes.Lines | str  # a corpus, or the name of a bundled model
    source: str
    fault: str  # why the code can't be read, if it can't
    kind: str = "simple"
    method: str = "auto"
    vocabulary: int | None = None
    known: int = 0  # entries, taken from among the commoner groups


class Solved(NamedTuple):
    source: str
    fault: str
    method: str
    outcome: Outcome
    right: np.ndarray  # how many occurrences of each symbol its word reads right


def solved_cases(data: Path, pool: Pool, count: int, folder: Path) -> Iterator[Solved]:
    folder.mkdir(parents=True, exist_ok=True)
    for number in range(count):
        path = folder / f"{pool.seed}-{number}.pickle.gz"
        if not path.exists():
            random = np.random.default_rng([pool.seed, number])
            path.write_bytes(gzip.compress(pickle.dumps(tuple(solve(make_case(data, pool, random), random))), 1))
        yield Solved(*pickle.loads(gzip.decompress(path.read_bytes())))


def make_case(data: Path, pool: Pool, random: np.random.Generator) -> Case:
    source, fault, method, kind = (_one_of(shares, random) for shares in (SOURCES, FAULTS, METHODS, KINDS))
    size = _log_uniform(*_one_of(SIZES, random), random)
    if method != "auto":
        size = min(size, _log_uniform(3000, 12_000, random))
    files = pool.for_models if source == "model" else pool.corpora
    lang = random.choice(list(files))
    if source != "model" and random.random() < 0.25:
        lang = "en"
    one, other = (
        _lines(data / name) for name in random.permutation(files[lang] * 2 if source == "model" else files[lang])[:2]
    )
    if source == "few words":
        one = _with_few_words(one, random)
    hidden, plain = (one, other) if source in ("model", "other subject") else _dealt(one, random)
    if fault == "wrong language":
        hidden = _lines(data / random.choice(files[random.choice([name for name in files if name != lang])]))
    hidden = codes.excerpt(hidden, size, random)
    if size < 200:
        hidden = [hidden[0][: int(size)], *hidden[1:]]
    if source == "model":
        if lang == "en":  # its model is large, and slow to search
            method, hidden = "auto" if method != "beam" else method, codes.excerpt(hidden, min(size, 6000), random)
        hidden = _as_spelled_in_model(hidden, lang)
    else:
        wanted = np.clip(size * _log_uniform(0.4, 100, random), 10_000, 250_000 if method == "auto" else 60_000)
        plain = codes.excerpt(plain, _log_uniform(20, 10_000, random) if random.random() < 0.06 else wanted, random)
        if random.random() < 0.2:
            plain = codes.without_marks(plain) or plain
    if random.random() < (0.5 if source == "model" else 0.17):
        hidden = codes.without_marks(hidden) or hidden
    hidden = _spoiled(hidden, fault, random)
    if random.random() < 0.15:
        hidden = codes.wrapped(hidden, random.choice([10, 10**6]))
    vocabulary = int(_log_uniform(100, 2000, random)) if random.random() < 0.25 else None
    known = int(_log_uniform(1, 100, random)) if random.random() < 0.08 and kind == "simple" and not fault else 0
    return Case(hidden, lang if source == "model" else plain, source, fault, kind, method, vocabulary, known)


def solve(case: Case, random: np.random.Generator) -> Solved:
    """Search as `solve_words` does, and stop before the confidence is estimated."""
    groups = codes.encipher(case.hidden, case.kind, random.integers(2**31))
    pairs = list(zip(chain.from_iterable(groups), chain.from_iterable(case.hidden), strict=True))
    entries = [Entry(*pairs[at], crib=False) for at in random.integers(len(pairs), size=case.known)]
    cipher, iterations = _text(groups), ITERATIONS.get(case.method)
    options = Options(
        "simple" if entries else "auto",
        None,
        case.method,
        case.vocabulary,
        0,
        "spaces",
        "spaces",
        None,
        None,
        iterations,
        0,
    )
    with Threads(1) as executor, threadpool_limits(1, "blas"), tempfile.TemporaryDirectory() as folder:
        source = _model_side(case.plain) if isinstance(case.plain, str) else _text(case.plain)
        job = prepare_job(cipher, source, entries, options, executor, executor, quiet)
        run = Run(job, None, 0, quiet)
        outcome = run.through(Checkpoint(Path(folder, "checkpoint"), None))
    right = Reference(_text(case.hidden), job.cipher.stream).right(run.words(outcome.belief.word))
    used = np.zeros(len(outcome.plain_counts), np.float32)
    used[:FIRST_TOKEN] = used[outcome.belief.word.clip(0)] = 1
    only_used = sparse.diags_array(used)
    smaller = outcome._replace(plain_bigrams=(only_used @ outcome.plain_bigrams @ only_used).tocsr())
    return Solved(case.source, case.fault, case.method, smaller, right)


def _one_of(shares: dict, random: np.random.Generator):
    return list(shares)[random.choice(len(shares), p=list(shares.values()))]


def _log_uniform(least: float, most: float, random: np.random.Generator) -> float:
    return float(np.exp(random.uniform(np.log(least), np.log(most))))


@cache
def _lines(path: Path) -> codes.Lines:
    return codes.tokenised(codes.read(path, 2_500_000).replace("’", "'"), apostrophes=True)


@cache
def _model_side(name: str) -> PlainSide:
    side = PlainSide.of_model(load_model_or_arpa(name, "words", None, quiet))
    side.profile, side.model = cache(side.profile), cache(side.model)
    return side


def _text(lines: codes.Lines) -> Text:
    return read_tokens(io.StringIO(codes.written(lines)), "the text", "spaces")


def _dealt(lines: codes.Lines, random: np.random.Generator) -> tuple[codes.Lines, ...]:
    return codes.dealt(lines, min(random.choice([1, 50, 10**6]), len(lines) // 2))


def _with_few_words(lines: codes.Lines, random: np.random.Generator) -> codes.Lines:
    """Return a text of letters, one with an unknown word for all but the commonest, or only its plainest lines."""
    sort = random.integers(4)
    if sort == 0:
        return [list("_".join(line)) for line in codes.excerpt(lines, 60_000, random)]
    few = codes.commonest(lines, int(_log_uniform(10, 1000, random) if sort == 1 else random.integers(500, 2000)))
    plainest = [line for line in few if "<unk>" not in line]
    return plainest if sort > 1 and len(plainest) > 1000 else few


def _as_spelled_in_model(lines: codes.Lines, lang: str) -> codes.Lines:
    alphabet = languages()[lang].alphabet()
    spelled = {word: "".join(map(alphabet.fold, word)).strip() for word in set(chain.from_iterable(lines))}
    return [[word if is_mark(word) else spelled[word].replace(" ", "") or word for word in line] for line in lines]


def _spoiled(lines: codes.Lines, fault: str, random: np.random.Generator) -> codes.Lines:
    if fault == "shuffled":
        return codes.shuffled(lines, random)
    if fault == "backwards":
        return [line[::-1] for line in lines]
    if fault == "random":
        weights = np.arange(1, _log_uniform(5, 3000, random)) ** -random.uniform(0, 1.2)
        draws = iter(random.choice(len(weights), sum(map(len, lines)), p=weights / weights.sum()))
        return [[f"noise{next(draws)}" for _ in line] for line in lines]
    if fault == "repeated":
        few = _spoiled(lines[: random.integers(1, 10)], random.choice(["random", "shuffled"]), random)
        return few * max(len(lines) // len(few), 2)
    return lines
