"""How much of a cipher `solve --model` reads, by the size of the model's corpus and the order of its letters."""

import argparse
import random
import tempfile
from pathlib import Path
from statistics import mean

from rapidfuzz.distance import Levenshtein

import uncipher
from uncipher.text.alphabet import LATIN, Alphabet
from uncipher.text.corpus import read_lines

CORPORA = {"fi": "turku", "hr": "eltec"}
CIPHERS = (("simple", 80, " "), ("simple", 200, ""), ("homophonic", 600, ""))  # family, length, word break
ALPHABET = Alphabet(LATIN)


def folded(lines: list[str], letters: int) -> str:
    """The start of a text, in a to z, up to the line in which it reaches so many letters."""
    kept = []
    for line in lines:
        kept.append(ALPHABET.decode(ALPHABET.encode(line)))
        letters -= len(kept[-1].replace(" ", ""))
        if letters <= 0:
            break
    return "\n".join(kept)


def share_read(model: uncipher.Model, family: str, plain: str, seed: int) -> float:
    cipher = uncipher.encipher(plain, family, seed=seed).ciphertext
    found = uncipher.solve(cipher, model=model, cipher=family, threads=1, time_limit=3).plaintext
    return Levenshtein.normalized_similarity("".join(found.split()), "".join(plain.split()))


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.small_models", description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared"))
    parser.add_argument("--sizes", type=int, nargs="+", default=[3000, 12_000, 50_000])
    parser.add_argument("--orders", type=int, nargs="+", default=[0, 3, 7], help="0 is the default order")
    parser.add_argument("--passages", type=int, default=4)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    corpora, rng, passages = arguments.data / "corpora", random.Random(arguments.seed), {}
    for lang in CORPORA:
        text = " ".join(folded(read_lines(corpora / "dev" / f"{lang}.txt"), 100_000).split())
        for family, length, space in CIPHERS:
            running = text.replace(" ", space)
            starts = rng.sample(range(len(running) - length), arguments.passages)
            passages[lang, family, length] = [running[start : start + length].strip() for start in starts]
    texts = {lang: read_lines(corpora / "train" / lang / f"{name}.txt.xz") for lang, name in CORPORA.items()}
    print("| letters | order | simple, 80, spaces | simple, 200 | homophonic, 600 |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        corpus, output = Path(folder, "corpus"), Path(folder, "model")
        for size, order in [(size, order) for size in arguments.sizes for order in arguments.orders]:
            shares: dict[tuple[str, int], list[float]] = {(family, length): [] for family, length, _ in CIPHERS}
            for lang in CORPORA:
                corpus.write_text(folded(texts[lang], size))
                model = uncipher.train_model(corpus, output, order=order or None, threads=1)
                for (family, length), row in shares.items():
                    plains = passages[lang, family, length]
                    row += [share_read(model, family, plain, seed) for seed, plain in enumerate(plains)]
            used = len(model.units["letters"].ngrams)
            cells = " | ".join(f"{mean(row):.0%}" for row in shares.values())
            print(f"| {size:,} | {used if order else f'{used}, the default'} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
