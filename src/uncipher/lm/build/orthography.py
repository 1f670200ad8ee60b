"""The alphabet of a model: given, a language's, or found in the corpus, which may be a transliteration.

A transliteration, such as Buckwalter's for Arabic, writes some letters as capitals and as signs: `$ms`, `Hq`, `mr>p`.
Prose has those only at the edges of words, so the insides of words tell the two apart.
"""

from collections import Counter
from collections.abc import Callable, Iterable
from typing import NamedTuple

import regex

from uncipher.core.setup import log
from uncipher.text.alphabet import APOSTROPHES, NATIVE_SHARE, Alphabet, composed, is_letter, lowered
from uncipher.text.languages import languages

_SAMPLE = 100_000  # characters of each chunk
_LONGEST_WORD = 30  # a longer piece is an address, or text without spaces
# Shares of the letters. In 137 samples of prose, neither of the first two reached an eighth of its threshold.
_INNER_CAPITALS = 0.005  # capitals straight after a small letter
_INNER_SIGNS = 0.001  # one sign, between two letters
_ATTACHED_SIGNS = 0.001  # one sign, beside a letter: worth a warning if it is lost
_PROSE_MARK = regex.compile(r"[\p{Terminal_Punctuation}\p{Pd}\p{Pi}\p{Pf}\p{Cf}\"()\[\]/…¿¡„‚·]")


class Usage(NamedTuple):
    """How a sample of a corpus uses its characters. A sign is neither a letter nor a mark of prose."""

    counts: Counter[str]
    attached: Counter[str]  # signs beside a letter
    inner: Counter[str]  # signs between two letters
    inner_capitals: int

    @property
    def letters(self) -> int:
        return sum(count for character, count in self.counts.items() if is_letter(character))

    @property
    def is_cased(self) -> bool:
        """Whether a capital is another letter than its small form."""
        return self.inner_capitals > _INNER_CAPITALS * self.letters

    @property
    def is_transliteration(self) -> bool:
        inner = max((count for sign, count in self.inner.items() if sign not in APOSTROPHES), default=0)
        return self.is_cased or inner > _INNER_SIGNS * self.letters

    def signs(self, share: float) -> list[str]:
        """The signs that mostly stand beside a letter, and do so for at least this share of the letters."""
        least = share * self.letters
        return sorted(sign for sign, count in self.attached.items() if count >= max(least, self.counts[sign] / 2))


def choose_alphabet(chunks: Callable[[], Iterable[str]], letters: str | None, lang: str, accents: bool) -> Alphabet:
    """Choose the alphabet for a corpus, and warn of any letters of a transliteration that it loses."""
    usage = survey(chunks())
    if letters is not None:
        alphabet = _given_alphabet(letters)
    elif lang in languages():
        alphabet = languages()[lang].alphabet(accents)
    elif usage.is_transliteration:
        alphabet = _transliteration_alphabet(usage)
        log.info(f"the corpus is a transliteration, with the letters {alphabet.letters}; --alphabet overrules that")
    else:
        alphabet = Alphabet.discover(chunks())
    lost = [sign for sign in usage.signs(_ATTACHED_SIGNS) if alphabet.fold(sign) == " "]
    if lost:
        log.warning(f"these signs are taken as word breaks: {' '.join(lost)}; if they are letters, give an --alphabet")
    if usage.is_cased and not alphabet.cased:
        log.warning("capitals are taken as small letters; if they are other letters, give an --alphabet with both")
    return alphabet


def _given_alphabet(letters: str) -> Alphabet:
    """The alphabet that a user typed. It keeps its case only if it has both capitals and small letters."""
    is_mixed = any(map(str.isupper, letters)) and any(map(str.islower, letters.replace("ß", "")))
    return Alphabet(composed(letters) if is_mixed else lowered(letters))


def survey(chunks: Iterable[str]) -> Usage:
    """Count how the start of each chunk uses its characters."""
    words = Counter[str]()
    for chunk in chunks:
        words.update(composed(chunk[:_SAMPLE]).split())
    counts, attached, inner, inner_capitals = Counter[str](), Counter[str](), Counter[str](), 0
    for word, count in words.items():
        for character in word:
            counts[character] += count
        if len(word) > _LONGEST_WORD or (word.isalpha() and word.islower()):
            continue
        for before, character, after in zip(" " + word, word, word[1:] + " ", strict=False):
            if is_letter(character):
                if before.islower() and character.isupper():
                    inner_capitals += count
            elif not _PROSE_MARK.match(character):
                if is_letter(before) or is_letter(after):
                    attached[character] += count
                if is_letter(before) and is_letter(after):
                    inner[character] += count
    return Usage(counts, attached, inner, inner_capitals)


def _transliteration_alphabet(usage: Usage) -> Alphabet:
    """Only the letters and signs that are used. A transliteration has no need of the rest of a to z."""
    counts = Counter[str]()
    for character, count in usage.counts.items():
        if is_letter(character):
            counts[character if usage.is_cased else lowered(character)] += count
    letters = [letter for letter, count in counts.items() if count >= NATIVE_SHARE * counts.total()]
    return Alphabet("".join(sorted([*letters, *usage.signs(NATIVE_SHARE)])))
