"""Count the letter shares that tell legacy code pages apart (--fit), or measure the choice on enciphered passages."""

import argparse
import json
import random
from collections import Counter
from pathlib import Path

from uncipher.text.code_pages import (
    ASCII,
    LATIN_PAGES,
    NAMES,
    OTHER_PAGES,
    PUNCTUATION,
    SHARES,
    count_characters,
    likely_code_pages,
)
from uncipher.text.corpus import open_text

PAGES = LATIN_PAGES | OTHER_PAGES
CHARACTERS_A_FILE = 1_000_000
LEAST_SHARE = 5e-6
LENGTHS = (100, 400, 1500)
PASSAGES = 10  # for each language, length and cipher
CIPHERS = ("plain", "a-z shifted", "shift", "simple", "vigenere")
CEDILLAS = str.maketrans("șțȘȚ", "şţŞŢ")  # Windows-1250 writes Romanian's commas below as cedillas


def saved(text: str, page: str) -> bytes:
    return text.translate(CEDILLAS).encode(page, "ignore")


def fit(data: Path) -> None:
    table: dict[str, dict[str, float]] = {}
    for page, codes in PAGES.items():
        for code in sorted(set(codes) - set(table)):
            counts = Counter[str]()
            for path in sorted((data / "corpora" / "train" / code).glob("*.xz")):
                with open_text(path) as file:
                    counts += count_characters(saved(file.read(CHARACTERS_A_FILE), page).decode(page))
            shares = {name: count / counts.total() for name, count in counts.most_common() if name not in PUNCTUATION}
            table[code] = {name: float(f"{share:.2g}") for name, share in shares.items() if share >= LEAST_SHARE}
    rows = (f'"{code}": {json.dumps(shares, ensure_ascii=False)}' for code, shares in sorted(table.items()))
    SHARES.write_text("{\n" + ",\n".join(rows) + "\n}\n", encoding="utf-8")


def enciphered(text: str, letters: str, cipher: str, rng: random.Random) -> str:
    """Encipher the letters of the alphabet, keeping their case."""
    if cipher == "plain":
        return text
    if cipher == "a-z shifted":
        letters = "".join(letter for letter in letters if letter.isascii()) or letters
    shifts = [rng.randrange(1, len(letters)) for _ in range(7 if cipher == "vigenere" else 1)]
    alphabets = [letters[shift:] + letters[:shift] for shift in shifts]
    if cipher == "simple":
        alphabets = ["".join(rng.sample(letters, len(letters)))]
    output = []
    for place, character in enumerate(text):
        if character.lower() in letters:
            symbol = alphabets[place % len(alphabets)][letters.index(character.lower())]
            character = symbol.upper() if character.isupper() else symbol
        output.append(character)
    return "".join(output)


def measure(data: Path, seed: int) -> None:
    rng, shares = random.Random(seed), json.loads(SHARES.read_text(encoding="utf-8"))
    print("| saved as | case | files | right | refused | misread | with the language: right | refused | misread |")
    print("|---|---|---|---|---|---|---|---|---|")
    for page, codes in PAGES.items():
        for case in ("kept", "capitals") if page in OTHER_PAGES else ("kept",):
            tallies = Counter[str](), Counter[str]()
            for code in codes:
                text = (data / "corpora" / "dev" / f"{code}.txt").read_text(encoding="utf-8").translate(CEDILLAS)
                beyond = sorted(name for name, share in shares[code].items() if name.islower() and share > 5e-4)
                letters = "abcdefghijklmnopqrstuvwxyz" if page in LATIN_PAGES else ""
                letters += "".join(name for name in beyond if name != ASCII and (name != "ё" or page in LATIN_PAGES))
                for length, cipher in [(length, cipher) for length in LENGTHS for cipher in CIPHERS] * PASSAGES:
                    start = rng.randrange(len(text) - length)
                    passage = enciphered(text[start : start + length], letters, cipher, rng)
                    content = saved(passage if case == "kept" else passage.upper(), page)
                    for tally, lang in zip(tallies, (None, code), strict=True) if not content.isascii() else ():
                        tally[outcome(content, page, lang)] += 1
            cells = [f"{tally[name]:,}" for tally in tallies for name in ("right", "refused", "misread")]
            print(f"| {NAMES[page]} | {case} | {tallies[0].total():,} | {' | '.join(cells)} |")


def outcome(content: bytes, page: str, lang: str | None) -> str:
    found = likely_code_pages(content, lang)
    if len(found) != 1:
        return "refused"
    return "right" if content.decode(found[0]) == content.decode(page) else "misread"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.code_pages", description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared"))
    parser.add_argument("--fit", action="store_true")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    if arguments.fit:
        fit(arguments.data)
    else:
        measure(arguments.data, arguments.seed)


if __name__ == "__main__":
    main()
