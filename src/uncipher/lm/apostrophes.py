"""Where a language puts apostrophes. The n-grams are counted without them, since most ciphers drop them.

The table gives, for a word with an apostrophe, the share of the words with those letters that have it there.
`*'s` and `l'*` stand for all words that end or begin so.
"""

import re
from collections import Counter
from collections.abc import Iterable, Mapping

from uncipher.text.alphabet import APOSTROPHES, Alphabet

_SAMPLE = 100_000  # characters of each chunk
_LONGEST_AFFIX = 2
_ENTRIES = 600  # the most that the table keeps
_FEWEST = 3  # occurrences that an entry needs
_UNSEEN_SHARE = 1e-4


def learn_apostrophes(chunks: Iterable[str], alphabet: Alphabet) -> dict[str, float]:
    """Count the table from the start of each chunk. It is empty for a transliteration that has capitals or `'`."""
    if alphabet.cased or any(mark in alphabet.codes for mark in APOSTROPHES):
        return {}
    written: Counter[str] = Counter()
    for chunk in chunks:
        written.update(re.findall(rf"[^\W\d_]+(?:[{APOSTROPHES}][^\W\d_]+)?", chunk[:_SAMPLE].lower()))
    marked: Counter[str] = Counter()  # the occurrences of each form with its apostrophe
    every: Counter[str] = Counter()  # the occurrences of its letters, with an apostrophe or without
    for word, count in written.items():
        head, *tail = ("".join(map(alphabet.fold, part)) for part in re.split(f"[{APOSTROPHES}]", word))
        letters = head + "".join(tail)
        affixes = range(1, min(_LONGEST_AFFIX + 1, len(letters)))
        for form in (letters, *(f"*{letters[-n:]}" for n in affixes), *(f"{letters[:n]}*" for n in affixes)):
            every[form] += count
        for form in _forms(head, tail[0]) if tail else ():
            marked[form] += count
    return {
        form: float(f"{count / max(every[form.replace(chr(39), '')], count):.2g}")
        for form, count in marked.most_common(_ENTRIES)
        if count >= _FEWEST
    }


def _forms(head: str, tail: str) -> list[str]:
    """Return the table's names for the word `head'tail`: the word itself, then its shorter side if that is an affix."""
    forms = [f"{head}'{tail}"]
    if min(len(head), len(tail)) <= _LONGEST_AFFIX:
        forms.append(f"*'{tail}" if len(tail) <= len(head) else f"{head}'*")
    return forms


def apostrophe_share(table: Mapping[str, float], head: str, tail: str) -> float:
    """Return the probability that a word with the letters of `head` and `tail` has an apostrophe between them."""
    return max(_UNSEEN_SHARE, next((table[form] for form in _forms(head, tail) if form in table), 0.0))
