"""`analyze`: the statistics by which a solver judges a cipher before trying it."""

from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

import numpy as np

from uncipher.ciphers.names import MAX_PERIOD
from uncipher.core.arrays import Floats, Ints
from uncipher.core.files import PathLike
from uncipher.lm.model import Model
from uncipher.lm.score.tables import STEPS_PER_NAT, conditionals
from uncipher.study.aligned import first_reading, shown_symbols
from uncipher.study.models import one_model, own_model

SAMPLE = 200_000  # symbols, from the start, in which periods and repeats are sought
_FEWEST_ROWS = 4
_REPEATS, _POSITIONS = 20, 50  # that are listed
_LONGEST_REPEAT = 60
_CLEARLY = 4.0  # standard errors
_NEARLY = 0.75  # of the highest period's lead


class Repeat(NamedTuple):
    symbols: list[str]
    times: int
    positions: list[int]  # the first few, from 0
    spacing: int  # the greatest number that divides all the distances between them: Kasiski's test


@dataclass(frozen=True)
class Analysis:
    reading: str  # how the input was read
    length: int
    counts: dict[str, int]  # of each symbol, commonest first
    entropy: float  # bits a symbol
    coincidence: float  # the index of coincidence: the chance that two symbols are the same
    periods: list[float]  # the same within the columns of each period, from 1
    period: int | None  # that stands out, if any does
    repeats: list[Repeat]  # the least likely by chance first
    lang: str
    language: dict[str, float]  # the frequency of each of its letters, commonest first

    @property
    def language_coincidence(self) -> float:
        return sum(share**2 for share in self.language.values())

    @property
    def random_coincidence(self) -> float:
        return 1 / len(self.counts)

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints. Counts and frequencies are lists of pairs, which keep their order in any reader."""
        return asdict(self) | {
            "counts": list(self.counts.items()),
            "language": list(self.language.items()),
            "repeats": [repeat._asdict() for repeat in self.repeats],
            "language_coincidence": self.language_coincidence,
            "random_coincidence": self.random_coincidence,
        }

    def plot(self, path: PathLike) -> None:
        """Draw the three charts."""
        from uncipher.study.plot import draw

        draw(self, path)


def analyze(
    text: str,
    *,
    lang: str = "auto",
    model: PathLike | Model | None = None,
    format: str | None = None,
    word_breaks: bool | None = None,
) -> Analysis:
    """The statistics of a ciphertext, beside those of a language: English, unless `lang` or `model` says otherwise."""
    language = own_model(model, lang) or one_model(None, lang)
    ciphertext = first_reading(text, language, format, word_breaks)
    names, counts, codes = shown_symbols(ciphertext), ciphertext.counts, ciphertext.codes[:SAMPLE]
    shares = counts / counts.sum()
    letters = np.exp(conditionals(language, "letters", 1).cost / -STEPS_PER_NAT)
    periods, errors = _by_period(codes, len(counts))
    lead = periods - periods[0]
    best = int(np.argmax(lead >= _NEARLY * lead.max()))
    return Analysis(
        reading=ciphertext.describe(),
        length=int(counts.sum()),
        counts={names[i]: int(counts[i]) for i in np.argsort(-counts, kind="stable")},
        entropy=float(-shares @ np.log2(shares)),
        coincidence=ciphertext.coincidence,
        periods=periods.tolist(),
        period=best + 1 if lead[best] > max(_CLEARLY * errors[best], 0.1 * periods[0]) else None,
        repeats=[
            Repeat(
                [names[code] for code in codes[starts[0] :][:length]],
                len(starts),
                starts[:_POSITIONS].tolist(),
                int(np.gcd.reduce(np.diff(starts))),
            )
            for length, starts in _repeats(codes, shares)
        ],
        lang=language.lang,
        language={
            language.alphabet.letters[i]: float(letters[i] / letters.sum()) for i in np.argsort(-letters, stable=True)
        },
    )


def _by_period(codes: Ints, size: int) -> tuple[Floats, Floats]:
    """The index of coincidence for each period, and its standard error if there is no period."""
    places = np.flatnonzero(codes >= 0)
    same, pairs = [], []
    for period in range(1, max(min(MAX_PERIOD, len(places) // _FEWEST_ROWS), 1) + 1):
        cells, sizes = np.bincount(places % period * size + codes[places]), np.bincount(places % period)
        same.append(cells @ (cells - 1) / 2)
        pairs.append(max(float(sizes @ (sizes - 1)) / 2, 1))
    rates = np.array(same) / pairs
    return rates, np.sqrt(rates[0] * (1 / np.array(pairs) - 1 / pairs[0]))


def _repeats(codes: Ints, shares: Floats) -> list[tuple[int, Ints]]:
    """The length and starts of sequences that recur, and can't be made longer without losing an occurrence."""
    size = len(shares)
    # Each unreadable sign, and each end of the text, is unlike all else.
    padded = np.concatenate([[-1], codes, [-1]]).astype(np.int64)
    padded[padded < 0] = size + np.arange(np.count_nonzero(padded < 0))
    surprise = np.append(0, np.cumsum(np.append(-np.log(shares), 0)[padded.clip(max=size)]))
    starts = np.arange(1, len(codes) + 1)
    group = np.zeros(len(codes), np.int64)
    found: list[tuple[float, int, Ints]] = []
    for length in range(1, _LONGEST_REPEAT + 1):
        longer = group * (len(padded) + size) + padded[starts + length - 1]
        order = np.argsort(longer, kind="stable")
        starts, group = starts[order], np.cumsum(np.diff(longer[order], prepend=-1) != 0)
        recurs = np.bincount(group)[group] > 1
        starts, group = starts[recurs], group[recurs]
        if not len(starts):
            break
        first = np.flatnonzero(np.diff(group, prepend=-1))
        times = np.diff(first, append=len(starts))
        before, after = (
            np.minimum.reduceat(side, first) != np.maximum.reduceat(side, first)
            for side in (padded[starts - 1], padded[starts + length])
        )
        expected = np.log(len(codes)) - (surprise[starts[first] + length] - surprise[starts[first]])
        worth = (
            (times - 1) * (np.log(times) - expected) * (before & (after | (length == _LONGEST_REPEAT)) & (length > 1))
        )
        best = np.argsort(-worth, kind="stable")[:_REPEATS]
        found += [(worth[i], length, starts[first[i] :][: times[i]] - 1) for i in best if worth[i] > 0]
    return [(length, starts) for _, length, starts in sorted(found, key=lambda one: -one[0])[:_REPEATS]]


def joined(symbols: list[str]) -> str:
    """A sequence as people write it."""
    return (" " if any(len(symbol) > 1 or symbol.isdigit() for symbol in symbols) else "").join(symbols)
