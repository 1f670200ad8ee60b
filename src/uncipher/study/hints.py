"""What the statistics suggest about a text that wasn't solved."""

import re

import numpy as np

from uncipher.lm.model import Model
from uncipher.lm.score.tables import STEPS_PER_NAT, conditionals
from uncipher.text.ciphertext import Ciphertext

_DIGESTS = {32: "MD5", 40: "SHA-1", 56: "SHA-224", 64: "SHA-256", 96: "SHA-384", 128: "SHA-512"}
_SHORT = 40  # symbols
_FEWEST_LETTERS = 12  # distinct ones, in that many letters of any language
_MOST_COINCIDENCE = 0.11  # of any language


def encoding_hint(text: str) -> str | None:
    """If the text is written in a common encoding of bytes."""
    body = "".join(text[:100_000].split("\n")).replace("\r", "").strip()
    digits = body.removeprefix("0x")
    hexadecimal = re.fullmatch("[0-9a-f]+|[0-9A-F]+", digits) and len(digits) % 2 == 0
    if hexadecimal and not digits.isdigit() and not digits.isalpha():
        if len(body) in _DIGESTS:
            return f"it looks like a hash ({_DIGESTS[len(body)]}), which has no plaintext to read"
        return "it looks like hexadecimal; decode that first"
    if len(body) % 8 == 0 and re.fullmatch("[A-Z2-7]+=*", body) and re.search("[2-7=]", body):
        return "it looks like Base32; decode that first"
    mixed = re.search("[a-z][A-Z]", body) and re.search("[0-9=+/]", body)
    if mixed and len(body) >= 12 and len(body) % 4 == 0 and re.fullmatch("[A-Za-z0-9+/_-]+={0,2}", body):
        return "it looks like Base64, but of bytes that aren't text: perhaps compressed, or under a modern cipher"
    return None


def statistics_hint(ciphertext: Ciphertext, models: list[Model], out_of_time: bool) -> str:
    """One line on what an unsolved text may be. It advises more time only if the search was `out_of_time`."""
    counts = ciphertext.counts
    length, symbols = min(int(counts.sum()), ciphertext.novel_length), len(counts)
    if length < _SHORT or length < 2 * symbols:
        repeats = ", not counting repeats" if ciphertext.novel_length < len(ciphertext) else ""
        return f"{length} symbols{repeats}, {symbols} of them distinct, are too few to settle a key; a crib would help"
    if any(has_plain_frequencies(ciphertext, model) for model in models):
        return "the letters have their plain frequencies, so this is likely a transposition"
    letters = len(models[0].alphabet)
    if symbols > max(len(model.alphabet) for model in models):
        advice = "a longer time limit or a crib" if out_of_time else "a crib"
        return f"with this many symbols, {advice} may help; or it is also transposed, or a code"
    index = f"the index of coincidence, {ciphertext.coincidence:.3f},"
    if symbols < _FEWEST_LETTERS:
        return f"{symbols} distinct symbols are too few to be letters; several of them may stand for each letter"
    if ciphertext.coincidence * max(symbols, letters) < 1.25:
        return f"{index} is near that of random letters: a long key, or no cipher at all"
    if ciphertext.coincidence * symbols < 1.25:
        return f"{index} is near that of {symbols} random symbols: several of them may stand for each letter"
    if ciphertext.coincidence * letters < 1.5:
        return f"{index} is between a language's and that of random letters: perhaps a few alphabets, or digraphs"
    if ciphertext.coincidence > _MOST_COINCIDENCE:
        return f"{index} is far above a language's: a few symbols make up most of the text"
    return f"{index} is like a language's: perhaps a substitution that is also transposed, or another language"


def has_plain_frequencies(ciphertext: Ciphertext, model: Model) -> bool:
    """Whether a language's letter frequencies fit the text nearly as well as its own do, and better than even ones."""
    codes, counts = model.alphabet.codes, ciphertext.counts
    if not set(ciphertext.symbols) <= codes.keys() - {" "}:
        return False
    length = int(counts.sum())
    costs = conditionals(model, "letters", 1).cost[[codes[symbol] for symbol in ciphertext.symbols]] / STEPS_PER_NAT
    own_cost = float(-counts @ np.log(counts.clip(1) / length)) + len(counts) / 2
    return bool(counts @ costs < min(own_cost + 0.13 * length, (np.log(len(model.alphabet)) - 0.1) * length))
