"""Score a translation against its reference, by BLEU and by edit distance."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from uncipher.core.errors import InputError
from uncipher.text.prose import is_tokenised


class Quality(NamedTuple):
    """What `score_translation` returns."""

    bleu: float
    edit_distance: float  # word edits for each word of the reference, in percent
    signature: str  # sacrebleu's record of its settings

    def __str__(self) -> str:
        return f"BLEU {self.bleu:.1f}, normalised edit distance {self.edit_distance:.1f}"


def check_references(lines: Sequence[str], references: Sequence[str]) -> None:
    if len(lines) != len(references):
        raise InputError(f"the text has {len(lines):,} lines and the reference {len(references):,}; they must match")
    if not any(line.strip() for line in references):
        raise InputError("the reference is empty")


def score_translation(output: str | Sequence[str], reference: str | Sequence[str]) -> Quality:
    """Score `output` against `reference`. Each is a text or a list of lines, and their lines must correspond.

    Tokenised texts are split at their spaces, and others as sacrebleu splits them. Case is ignored if the reference
    has no capitals.
    """
    from sacrebleu.metrics.bleu import BLEU

    lines, references = (
        text.removesuffix("\n").split("\n") if isinstance(text, str) else list(text) for text in (output, reference)
    )
    check_references(lines, references)
    lines, references = ([line.replace("’", "'") for line in text] for text in (lines, references))
    tokenised = all(is_tokenised(Counter(" ".join(text).split())) for text in (lines, references))
    if " ".join(references).islower():
        lines = [line.lower() for line in lines]
    metric = BLEU(tokenize="none" if tokenised else "13a", force=True)
    bleu = metric.corpus_score(lines, [references]).score
    words = [[metric.tokenizer(line).split() for line in text] for text in (lines, references)]
    edits = sum(map(Levenshtein.distance, *words))
    return Quality(bleu, 100 * edits / sum(map(len, words[1])), str(metric.get_signature()))
