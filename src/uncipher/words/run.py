"""Taking a method through its stages: progress, error rates, checkpoints."""

import math
import time
from functools import partial

import numpy as np

from uncipher.core.arrays import Ints
from uncipher.core.checkpoint import Checkpoint, State
from uncipher.core.errors import InputError
from uncipher.core.progress import Progress, ProgressCallback
from uncipher.core.setup import log
from uncipher.lm.ngrams import FIRST_TOKEN
from uncipher.search.code import Belief
from uncipher.search.problem import FREE
from uncipher.text.splitting import NO_READING
from uncipher.words.job import Job
from uncipher.words.methods import METHODS
from uncipher.words.reference import Reference
from uncipher.words.solution import Stage

_PREVIEW = 16  # words


class Run:
    def __init__(
        self, job: Job, known: dict[int, str], reference: Reference | None, started: float, progress: ProgressCallback
    ) -> None:
        self._job, self._known, self._reference, self._started, self._progress = (
            job,
            known,
            reference,
            started,
            progress,
        )
        self._opening = next(job.cipher.stream.sentences(False))[1:-1][:_PREVIEW].tolist()
        self._preview = ""
        self.stages: list[Stage] = []

    def through(self, checkpoint: Checkpoint) -> Belief:
        """The key, with the judge's confidence in each entry whatever the method."""
        job, saved = self._job, checkpoint.load()
        self._progress(Progress("preparing the search"))
        steps = METHODS[job.options.method](job)
        state: State = {}
        if saved:
            state = self._resume(saved, [step.name for step in steps])
        for number in range(len(self.stages), len(steps)):
            name, run = steps[number]
            state = run(state, partial(self._report, f"stage {number + 1} of {len(steps)}, {name}"))
            words = self.words(state["word"])
            self._preview = " ".join(words[symbol] for symbol in self._opening)
            self.stages.append(Stage(name, time.perf_counter() - self._started, *self.errors(words)))
            checkpoint.save({**state, "stages": np.array([stage[1:] for stage in self.stages], float)})
            if self._reference:
                log.info(f"stage {number + 1}, {self.stages[-1]}")
        if "confidence" in state:
            return Belief(state["word"], state["confidence"])
        self._progress(Progress("weighing each entry", None, self._preview))
        return job.assigner.confirm(state["word"], job.top)

    def _resume(self, saved: State, names: list[str]) -> State:
        words, symbols = len(self._job.plain.vocabulary), self._job.code.counts.shape
        for name in {"word", "confidence", "fixed", "drawn"} & saved.keys():  # kernels don't check their indices
            array, shape = saved[name], self._job.text.shape if name == "drawn" else symbols
            if array.shape != shape or array.min() < (0 if name == "drawn" else FREE) or array.max() >= words:
                raise InputError("the checkpoint doesn't fit these texts; delete it")
        for name, figures in zip(names, saved["stages"].tolist(), strict=False):
            self.stages.append(Stage(name, *(None if math.isnan(figure) else figure for figure in figures)))  # type: ignore[arg-type]
        log.info(f"resuming from the checkpoint, after stage {len(self.stages)} of {len(names)}")
        return {name: array for name, array in saved.items() if name != "stages"}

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
