"""With no options given: how often each family is taken for another, and how well the verdict is calibrated."""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from benchmarks.cases import Case, enciphered, words_of
from benchmarks.solvers import Ours, Outcome
from benchmarks.tasks import Setup
from uncipher.ciphers.registry import cipher_class
from uncipher.text.alphabet import LATIN
from uncipher.text.languages import languages

CIPHERS = (
    "shift",
    "affine",
    "simple",
    "homophonic",
    "vigenere",
    "beaufort",
    "porta",
    "autokey",
    "quagmire",
    "periodic",
)
NOISE = ("shuffled", "transposed", "random")
TIME_LIMIT = 2.0  # a short limit leaves more half-solved ciphers, which are what a verdict gets wrong
_LENGTHS = {
    "shift": (8, 100),
    "affine": (12, 100),
    "simple": (12, 300),
    "homophonic": (60, 600),
    "quagmire": (120, 700),
    "periodic": (250, 2000),
}
_BINS = (0, 0.1, 0.5, 0.9, 0.97, 1.01)


def cases(setup: Setup, each: int, seed: int = 0) -> Iterator[Case]:
    """Lengths run from hopeless to easy. A quarter are not English, and a fifth have miscopied letters."""
    random = np.random.default_rng(seed)
    for kind in [*CIPHERS, *NOISE] * each:
        lang = random.choice(list(languages())) if random.random() < 0.25 else "en"
        words = words_of(setup.english if lang == "en" else setup.data / "corpora" / "dev" / f"{lang}.txt", lang)
        length = int(np.exp(random.uniform(*np.log(_LENGTHS.get(kind, (25, 400))))))
        start = random.integers(len(words) - length)
        run = words[
            start : start + np.searchsorted(np.cumsum(list(map(len, words[start : start + length]))), length) + 1
        ]
        plain = (" " if random.random() < 0.4 and kind not in NOISE else "").join(run)
        if random.random() < 0.2:
            plain = "".join(random.choice(list(run[0])) if random.random() < 0.03 else letter for letter in plain)
        if kind in NOISE:
            width = random.integers(4, 12)
            noise = {
                "shuffled": "".join(random.permutation(list(plain))),
                "transposed": "".join(plain[column::width] for column in random.permutation(width)),
                "random": "".join(random.choice(list(LATIN), length)),
            }
            yield Case(noise[kind], plain, kind, lang)
            continue
        options = {"form": str(random.choice(forms))} if (forms := cipher_class(kind).forms) else {}
        if kind == "homophonic":
            options = {"symbols": max(34, int(length * random.uniform(0.1, 0.45))), "word_breaks": " " in plain}
        yield enciphered(plain, kind, int(random.integers(2**32)), str(lang), **options)


def report(setup: Setup) -> Iterator[str]:
    outcomes = [Ours()(case, time_limit=TIME_LIMIT) for case in cases(setup, setup.count(40))]
    yield "| true family | cases | read right | named as, when read right | `solved` | `uncertain` | `unsolved` |"
    yield "|---" * 7 + "|"
    for kind in (*CIPHERS, *NOISE):
        own = [one for one in outcomes if one.case.kind == kind]
        named = Counter(one.solution.cipher for one in own if one.solved)
        verdicts = Counter(one.solution.verdict for one in own)
        cells = [kind, len(own), named.total(), ", ".join(f"{name} {count}" for name, count in named.most_common())]
        yield f"| {' | '.join(map(str, [*cells, verdicts['solved'], verdicts['uncertain'], verdicts['unsolved']]))} |"
    yield "\n| verdict or `probability` | cases | read right |\n|---|---|---|"
    for verdict in ("solved", "uncertain", "unsolved"):
        yield _share(f"`{verdict}`", [one for one in outcomes if one.solution.verdict == verdict])
    for low, high in pairwise(_BINS):
        yield _share(f"{low} to {min(high, 1)}", [one for one in outcomes if low <= one.solution.probability < high])


def _share(label: str, outcomes: list[Outcome]) -> str:
    right = sum(one.solved for one in outcomes)
    return f"| {label} | {len(outcomes)} | {right} ({right / max(len(outcomes), 1):.1%}) |"
