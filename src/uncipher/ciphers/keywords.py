"""Keyed alphabets: a keyword without its repeats, then the other letters in order. And back to the keyword."""

from collections.abc import Sequence
from itertools import product

_TELLING_TAIL = 11  # known letters in order; by chance one random key in some 100,000 has as many


def keyed(keyword: str, alphabet: str) -> str:
    return "".join(dict.fromkeys(keyword + alphabet))


def shortest_keyword(order: str, alphabet: str) -> str:
    return next(order[:size] for size in range(len(order)) if keyed(order[:size], alphabet) == order)


def find_keyword(sequence: Sequence[str | None], alphabet: str) -> str | None:
    """The keyword behind a mixed alphabet that is known in part and may be rotated; `?` for an unknown letter.

    The rest may follow from the alphabet's start, or from the keyword's last letter.
    """
    ranks, found = [alphabet.index(letter) if letter else None for letter in sequence], []
    for wraps, start in product((False, True), (place for place, letter in enumerate(sequence) if letter)):
        turned = [*ranks[start:], *ranks[:start]]
        size = max(_ordered_from(turned, wraps) + wraps, 2)
        known = len(turned) - size + wraps - turned[size - wraps :].count(None)
        if known >= _TELLING_TAIL + wraps and size < len(turned) - _TELLING_TAIL:
            found.append((size, wraps, start))
    if not found:
        return None
    size, _, start = min(found)
    return "".join(letter or "?" for letter in [*sequence[start:], *sequence[:start]][:size])


def _ordered_from(ranks: list[int | None], wraps: bool) -> int:
    """Where the longest tail starts whose known ranks rise; if `wraps`, they may go once round the alphabet."""
    tail: list[int] = []  # from its end
    wrapped = False
    for place in reversed(range(len(ranks))):
        if (rank := ranks[place]) is None:
            continue
        falls = bool(tail) and rank >= tail[-1]
        if (falls and (wrapped or not wraps)) or ((falls or wrapped) and rank <= tail[0]):
            return place + 1
        wrapped |= falls
        tail.append(rank)
    return 0
