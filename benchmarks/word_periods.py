"""Count the periods that `words` invents for ordinary codes, and the true periods that it misses. Nothing is solved."""

import argparse
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import chain
from pathlib import Path

import numpy as np

from benchmarks import codes
from uncipher.lm.ngrams import END, FIRST_TOKEN
from uncipher.lm.stream import Stream
from uncipher.words.period import Period, find_period

TUNING = [
    *(f"corpora/train/{lang}/tatoeba.txt.xz" for lang in ("es", "fr", "nl")),
    *(f"corpora/train/{lang}/commonvoice.txt.xz" for lang in ("en", "de", "it")),
    "corpora/train/en/wikinews.txt.xz",
    "corpora/train/nl/gutenberg.txt.xz",
]
REPORTED = [
    *(
        f"translation/{pair}/{side}.txt"
        for pair in ("fr-en", "es-en", "sw-en-bible")
        for side in ("english", "foreign")
    ),
    "translation/es-en-small/english.txt",
    "corpora/brown.txt.xz",
    "corpora/dev/en.txt",
    "corpora/dev/ru.txt",
]
SIZES = (300, 1000, 3000, 10_000, 30_000)  # tokens
LAYOUTS = ("lines", "lines", "lines", "wrapped", "unbroken", "sorted", "one length", "twice", "few words", "letters")
PERIODS = (2, 3, 4, 5, 7, 12, 20, 30)


def laid_out(lines: codes.Lines, layout: str, size: int, random: np.random.Generator) -> codes.Lines:
    """Take about `size` tokens from a random place, and arrange them in one of the ways that could suggest a period."""
    if layout == "one length":
        length = random.integers(5, 13)
        lines = [line[:length] for line in lines if len(line) >= length]
    lines = codes.excerpt(lines, size, random)
    if layout == "letters":
        return codes.excerpt([list(" ".join(line)) for line in lines], size, random)
    if layout == "few words":
        return codes.commonest(lines, random.choice([10, 200]))
    if layout == "sorted":
        return sorted(lines, key=len)
    if layout == "twice":
        return lines[: len(lines) // 2 + 1] * 2
    if layout == "wrapped":
        return codes.wrapped(lines, random.choice([5, 10, 12]))
    return [list(chain.from_iterable(lines))] if layout == "unbroken" else lines


def enciphered(lines: codes.Lines, period: int, restart: bool, random: np.random.Generator) -> Stream:
    """Encipher under a random table for each place of the period."""
    numbers = {word: number for number, word in enumerate(dict.fromkeys(chain.from_iterable(lines)))}
    tables = np.array([FIRST_TOKEN + random.permutation(len(numbers)) for _ in range(period)])
    tokens, position = [], 0
    for line in lines:
        position = 0 if restart else position
        places = (position + np.arange(len(line))) % period
        tokens += [*tables[places, [numbers[word] for word in line]], END]
        position += len(line)
    return Stream([np.array(tokens, np.int32)])


def report(data: Path, names: list[str], cases: int, find: Callable[[Stream], Period] = find_period) -> Iterator[str]:
    random = np.random.default_rng(0)
    texts = [codes.tokenised(codes.read(data / name, 1_500_000)) for name in names]
    yield "| tokens | ordinary codes given a period | true periods found | given a wrong period |\n|---|---|---|---|"
    for size in SIZES:
        tally: Counter[str] = Counter()
        for number in range(cases):
            lines = laid_out(texts[random.integers(len(texts))], LAYOUTS[number % len(LAYOUTS)], size, random)
            tally["false"] += find(enciphered(lines, 1, False, random)).length > 1
            period, restart = random.choice(PERIODS), bool(random.integers(2))
            # A key that restarts shows its period only in lines that are longer than that.
            if not restart or np.median([len(line) for line in lines]) > period:
                found = find(enciphered(lines, period, restart, random))
                same_places = found.restart == restart or all(len(line) % period == 0 for line in lines[:-1])
                tally["periodic"] += 1
                tally["found"] += found.length == period and same_places
                tally["wrong"] += found.length > 1 and not (found.length == period and same_places)
        yield f"| {size:,} | {tally['false']} of {cases} | {tally['found']} of {tally['periodic']} | {tally['wrong']} |"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.word_periods", description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared"))
    parser.add_argument("--cases", type=int, default=100, help="for each size")
    parser.add_argument("--tuning", action="store_true", help="use the texts that the thresholds were chosen on")
    arguments = parser.parse_args()
    for line in report(arguments.data, TUNING if arguments.tuning else REPORTED, arguments.cases):
        print(line, flush=True)


if __name__ == "__main__":
    main()
