"""What the statistics suggest about a text that wasn't solved."""

import re

import numpy as np

from uncipher.lm.model import Model
from uncipher.lm.score.tables import STEPS_PER_NAT, conditionals
from uncipher.text.ciphertext import Ciphertext

_DIGESTS = {32: "MD5", 40: "SHA-1", 56: "SHA-224", 64: "SHA-256", 96: "SHA-384", 128: "SHA-512"}
_SHORT = 40  # symbols


def encoding_hint(text: str) -> str | None:
    """If the text is written in a common encoding of bytes."""
    body = "".join(text[:100_000].split("\n")).replace("\r", "").strip()
    if re.fullmatch(r"(0x)?([0-9a-f]{2})+|(0x)?([0-9A-F]{2})+", body) and re.search(r"\d.*[a-fA-F]|[a-fA-F].*\d", body):
        if len(body) in _DIGESTS:
            return f"it looks like a hash ({_DIGESTS[len(body)]}), which has no plaintext to read"
        return "it looks like hexadecimal; decode that first"
    if len(body) % 8 == 0 and re.fullmatch("[A-Z2-7]+=*", body) and re.search("[2-7=]", body):
        return "it looks like Base32; decode that first"
    mixed = re.search("[a-z][A-Z]", body) and re.search("[0-9=+/]", body)
    if mixed and len(body) >= 12 and len(body) % 4 == 0 and re.fullmatch("[A-Za-z0-9+/_-]+={0,2}", body):
        return "it looks like Base64; decode that first"
    return None


def statistics_hint(ciphertext: Ciphertext, models: list[Model]) -> str:
    counts = ciphertext.counts
    length, symbols = int(counts.sum()), len(counts)
    if length < _SHORT or length < 2 * symbols:
        return f"{length} symbols, {symbols} of them distinct, are too few to settle a key; a crib would help"
    own_cost = float(-counts @ np.log(counts.clip(1) / length)) + symbols / 2
    for model in models:
        if set(ciphertext.symbols) <= set(model.alphabet.letters):
            costs = conditionals(model, "letters", 1).cost / STEPS_PER_NAT
            if (
                counts @ costs[[model.alphabet.codes[symbol] for symbol in ciphertext.symbols]]
                < own_cost + 0.13 * length
            ):
                return "the letters have their plain frequencies, so this is likely a transposition"
    coincidence = ciphertext.coincidence
    if symbols > max(len(model.alphabet) for model in models):
        return "with this many symbols, a longer time limit or a crib may help; or it is also transposed"
    index = f"the index of coincidence, {coincidence:.3f},"
    if coincidence * symbols < 1.25:
        return f"{index} is near that of random symbols: a long key, or no cipher at all"
    return f"{index} is like a language's: perhaps a substitution that is also transposed, or another language"
