"""Keyed alphabets: a keyword without its repeats, then the other letters in order. And back to the keyword."""

from collections.abc import Sequence
from itertools import pairwise

_TELLING_TAIL = 11  # known letters in order; by chance one random key in some 100,000 has as many


def keyed(keyword: str, alphabet: str) -> str:
    return "".join(dict.fromkeys(keyword + alphabet))


def shortest_keyword(order: str, alphabet: str) -> str:
    return next(order[:size] for size in range(len(order)) if keyed(order[:size], alphabet) == order)


def find_keyword(sequence: Sequence[str | None], alphabet: str) -> str | None:
    """The keyword behind a mixed alphabet that is known in part and may be rotated; `?` for an unknown letter.

    The rest may follow from the alphabet's start, or from the keyword's last letter.
    """
    for size in range(2, len(sequence) - _TELLING_TAIL):
        for wraps in (False, True):
            for start in range(len(sequence)):
                turned = [*sequence[start:], *sequence[:start]]
                tail = [alphabet.index(letter) for letter in turned[size - wraps :] if letter]
                ranks = [(rank - tail[0] * wraps) % len(alphabet) for rank in tail]
                if turned[0] and len(tail) >= _TELLING_TAIL + wraps and all(a < b for a, b in pairwise(ranks)):
                    return "".join(letter or "?" for letter in turned[:size])
    return None
