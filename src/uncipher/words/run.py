"""Taking a method through its stages: progress, error rates, checkpoints."""

import time

from uncipher.core.arrays import Ints
from uncipher.core.checkpoint import Checkpoint, State
from uncipher.core.progress import Progress, ProgressCallback
from uncipher.core.setup import log
from uncipher.core.stages import Figures, run_stages
from uncipher.lm.ngrams import FIRST_TOKEN
from uncipher.search.problem import FREE
from uncipher.text.splitting import NO_READING
from uncipher.words.job import Job
from uncipher.words.methods import METHODS
from uncipher.words.reference import Reference
from uncipher.words.search.code import Belief
from uncipher.words.solution import Stage

_PREVIEW = 16  # words


class Run:
    def __init__(
        self, job: Job, known: dict[int, str], reference: Reference | None, started: float, progress: ProgressCallback
    ) -> None:
        self._job, self._known, self._reference = job, known, reference
        self._started, self._progress = started, progress
        self._opening = next(job.cipher.stream.sentences(False))[1:-1][:_PREVIEW].tolist()
        self._preview = ""
        self.stages: list[Stage] = []

    def through(self, checkpoint: Checkpoint) -> Belief:
        """The key, with the judge's confidence in each entry whatever the method."""
        job = self._job
        self._progress(Progress("preparing the search"))
        steps = METHODS[job.options.method](job)
        for name, (seconds, ser, mer), state in run_stages(steps, checkpoint, self._report, self._measure, self._fits):  # noqa: B007
            self.stages.append(Stage(name, seconds or 0.0, ser, mer))
            if self._reference:
                log.info(f"stage {len(self.stages)}, {self.stages[-1]}")
        if "confidence" in state:
            return Belief(state["word"], state["confidence"])
        self._progress(Progress("weighing each entry", None, self._preview))
        return job.assigner.confirm(state["word"], job.top)

    def _measure(self, state: State) -> Figures:
        words = self.words(state["word"])
        self._preview = " ".join(words[symbol] for symbol in self._opening)
        return [time.perf_counter() - self._started, *self.errors(words)]

    def _fits(self, saved: State) -> bool:
        """Kernels don't check their indices."""
        words, symbols = len(self._job.plain.vocabulary), self._job.code.counts.shape
        return all(
            saved[name].shape == (self._job.text.shape if name == "drawn" else symbols)
            and (0 if name == "drawn" else FREE) <= saved[name].min() <= saved[name].max() < words
            for name in {"word", "confidence", "fixed", "drawn"} & saved.keys()
        )

    def _report(self, stage: str, done: float) -> None:
        self._progress(Progress(stage, done, self._preview))

    def words(self, key: Ints) -> list[str]:
        vocabulary = self._job.plain.vocabulary
        words = [vocabulary[word] if word >= FIRST_TOKEN else NO_READING for word in key.tolist()]
        for symbol, word in self._known.items():
            words[symbol] = word
        return words

    def errors(self, words: list[str]) -> tuple[float, float] | tuple[None, None]:
        return self._reference.errors(words) if self._reference else (None, None)
