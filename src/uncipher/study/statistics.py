"""`analyze`: the statistics by which a solver judges a cipher before trying it."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from uncipher.ciphers.names import MAX_PERIOD
from uncipher.core.arrays import Floats, Ints
from uncipher.core.files import PathLike
from uncipher.lm.model import Model
from uncipher.lm.score.tables import STEPS_PER_NAT, conditionals
from uncipher.study.aligned import first_reading, shown_symbols
from uncipher.study.models import one_model, own_model
from uncipher.study.plot import draw
from uncipher.study.repeats import Repeat, find_repeats

SAMPLE = 200_000  # symbols, from the start, in which periods and repeats are sought
_FEWEST_ROWS = 4
_POSITIONS = 50  # of a repeat, that are listed
_CLEARLY = 4.0  # standard errors
_NEARLY = 0.75  # of the highest period's lead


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
        draw(self.to_dict(), path)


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
    _, ciphertext = first_reading(text, language.alphabet.letters, format, word_breaks)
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
            for length, starts in find_repeats(codes, shares)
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
