"""Which legacy code page a file is in, when it isn't Unicode.

A general detector looks for words, and a ciphertext has none. What survives a cipher is its alphabet: Polish read as
Windows-1252 holds `³`, `¹` and `ñ`, which no one language uses together. So each pair of a code page and a language is
scored by how well it explains the counts of the characters beyond ASCII. `letter_shares.json` has each language's own
shares of them; `make code-pages` counts it.
"""

import json
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from pathlib import Path

SHARES = Path(__file__).with_name("letter_shares.json")
NAMES = {
    "cp1252": "Windows-1252",
    "cp1250": "Windows-1250",
    "cp1254": "Windows-1254",
    "cp1251": "Windows-1251",
    "koi8-r": "KOI8-R",
    "cp1253": "Windows-1253",
}
LATIN_PAGES = {
    "cp1252": ("af", "ca", "da", "de", "en", "es", "fi", "fr", "it", "nl", "no", "pt", "sv"),
    "cp1250": ("cs", "hr", "hu", "pl", "ro", "sk", "sl"),
    "cp1254": ("tr",),
}
OTHER_PAGES = {"cp1251": ("ru", "uk"), "koi8-r": ("ru",), "cp1253": ("el",)}
ASCII = "a-z"  # the name under which all ASCII letters are counted together
PUNCTUATION = "‘’‚“”„«»‹›–—…•·§°©®™€№†‡\xa0\xad"  # any language may use these

_SAMPLE = 100_000  # bytes that are looked at
# A code page is taken if it is this many times as probable as all other readings together. In one case, the Russian
# code pages give the same alphabet, so a chance fit is likelier there.
_ODDS, _RUSSIAN_ODDS = 20, 1000
_KNOWN_LANGUAGE = math.log(1000)  # log prior of the language that the user named; that of any other is 0
_SIGNS = math.log(0.1)  # log prior of a cipher of arbitrary signs, in Windows-1252
_CASE = 4.0  # nats for a capitalised word, and against a word of any other mixed case
_LEAST_LETTER = 2e-4  # the share from which a letter belongs to a language's alphabet
# Parameters of the Dirichlet distributions from which a text's own shares are taken to be drawn.
_CONCENTRATION, _SIGN_WEIGHT, _STRAY_WEIGHT = 300, 0.3, 3e-4


def likely_code_pages(data: bytes, lang: str | None = None) -> list[str]:
    """The code pages that the bytes may be in, the likeliest first, and no two with the same text.

    One is a decision. Several mean that the bytes don't tell them apart, and none that no code page fits.
    """
    first = re.search(rb"[\x80-\xff]", data)
    start = max(0, first.start() - _SAMPLE // 2) if first else 0
    sample = data[start : start + _SAMPLE]
    latin = _is_latin(sample)
    scores, page_of = defaultdict[str, list[float]](list), dict[str, str]()
    for page, codes in (LATIN_PAGES if latin else {"cp1252": (), **OTHER_PAGES}).items():
        try:
            text = sample.decode(page)
        except UnicodeError:
            continue
        scores[page_of.setdefault(text, page)] += _scores(text, page, codes, lang, latin)
    totals = {page: _log_sum(values) for page, values in scores.items()}
    ranked = sorted(totals, key=lambda page: -totals[page])
    margin = math.log(_RUSSIAN_ODDS if set(ranked[:2]) == {"cp1251", "koi8-r"} else _ODDS)
    for taken in range(1, len(ranked)):
        if totals[ranked[0]] - _log_sum(totals[page] for page in ranked[taken:]) > margin:
            return ranked[:taken]
    return ranked


def _is_latin(sample: bytes) -> bool:
    """Accented Latin letters stand among ASCII letters. Cyrillic and Greek letters stand beside each other."""
    among_ascii = len(re.findall(rb"(?<=[A-Za-z])[\xc0-\xff]|[\xc0-\xff](?=[A-Za-z])", sample))
    together = len(re.findall(rb"[\xc0-\xff](?=\s?[\xc0-\xff])", sample))
    return together <= 3 * among_ascii + 2


def count_characters(text: str) -> Counter[str]:
    """Count the characters beyond ASCII, in lower case, and all ASCII letters as one."""
    counts = Counter[str]()
    for character, count in Counter(text).items():
        if not character.isascii():
            counts[character if character == "İ" else character.lower()] += count
        elif character.isalpha():
            counts[ASCII] += count
    return counts


def _scores(text: str, page: str, codes: Iterable[str], lang: str | None, latin: bool) -> Iterator[float]:
    """Yield the log probability of the text under each language of a code page, and as a cipher of signs."""
    counts, case = count_characters(text), 0.0
    if not latin:
        del counts[ASCII]  # a title in Cyrillic may stand above a cipher of any length
        case = _case_evidence(text)
    for code in codes:
        likelihoods = [_log_likelihood(counts, weights) for weights in _hypotheses(code, latin)]
        prior = _KNOWN_LANGUAGE if code == lang else 0.0
        yield prior + case + _log_sum(likelihoods) - math.log(len(likelihoods))
    if page == "cp1252":
        signs = dict.fromkeys(count_characters(bytes(range(128, 256)).decode(page, "ignore")), _SIGN_WEIGHT)
        yield _SIGNS + _log_likelihood(counts, signs | {ASCII: 26.0} if latin else signs)


def _case_evidence(text: str) -> float:
    """Windows-1251 has its capitals where KOI8-R has its small letters, so the wrong one gives `мОСКВА`."""
    evidence = 0.0
    for word in re.findall(r"[^\W\x00-\x7f]{2,}", text):
        if word.istitle():
            evidence += _CASE
        elif not word.islower() and not word.isupper():
            evidence -= _CASE
    return evidence


@cache
def _letter_shares() -> dict[str, dict[str, float]]:
    return dict(json.loads(SHARES.read_text(encoding="utf-8")))


def _hypotheses(code: str, latin: bool) -> Iterator[dict[str, float]]:
    """Yield a language's Dirichlet weights: with its letters in the clear, permuted, and shifted."""
    shares = {name: share for name, share in _letter_shares()[code].items() if latin or name != ASCII}
    clear = {name: _CONCENTRATION * share for name, share in shares.items()}
    letters = sorted(name for name, share in shares.items() if name.isalpha() and share >= _LEAST_LETTER)
    yield clear
    yield clear | dict.fromkeys(letters, 1.0) | ({ASCII: 26.0} if latin else {})
    if code == "ru":
        # In one case, both Russian code pages give the same alphabet. Only a shift keeps enough to tell them apart.
        letters.remove("ё")
        for shift in range(1, len(letters)):
            yield clear | dict(zip(letters[shift:] + letters[:shift], map(clear.__getitem__, letters), strict=True))


def _log_likelihood(counts: Mapping[str, int], weights: Mapping[str, float]) -> float:
    """The log probability of a sequence with these counts under a Dirichlet-multinomial distribution."""
    weights = {**dict.fromkeys(PUNCTUATION, _SIGN_WEIGHT), **weights}
    total = sum(weights.values())
    result = math.lgamma(total) - math.lgamma(total + sum(counts.values()))
    for name, count in counts.items():
        weight = weights.get(name, _STRAY_WEIGHT)
        result += math.lgamma(weight + count) - math.lgamma(weight)
    return result


def _log_sum(values: Iterable[float]) -> float:
    """The logarithm of the sum of their exponentials."""
    values = list(values)
    top = max(values)
    return top + math.log(sum(math.exp(value - top) for value in values))
