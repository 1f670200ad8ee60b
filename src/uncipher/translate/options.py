"""The options of `learn_translator` that decide its result, checked once."""

from dataclasses import dataclass

from uncipher.core.errors import InputError, check_choice, check_whole

METHODS = ("auto", "em", "bayes", "supervised")
STARTS = ("lexicon", "uniform")
LANGUAGE_MODELS = ("ngram", "sentence")


@dataclass(frozen=True)
class Options:
    method: str
    start: str
    lm: str
    rounds: int | None
    seed: int

    def __post_init__(self) -> None:
        check_choice("the method", self.method, METHODS)
        check_choice("the start", self.start, STARTS)
        check_choice("the language model", self.lm, LANGUAGE_MODELS)
        check_whole("rounds", self.rounds, 1, 1000)
        check_whole("the seed", self.seed, 0, 2**31 - 1)
        for name, default in (("start", STARTS[0]), ("lm", LANGUAGE_MODELS[0])):
            if getattr(self, name) != default and self.method not in ("em", "bayes"):
                raise InputError(f"--{name} goes with --method em or bayes")
        if self.rounds and self.method == "supervised":
            raise InputError("the supervised method has no rounds")
