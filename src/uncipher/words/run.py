"""Take a method through its stages, with progress reports, error rates and checkpoints."""

import time

import numpy as np

from uncipher.core.arrays import Ints
from uncipher.core.checkpoint import Checkpoint, State
from uncipher.core.progress import Progress, ProgressCallback
from uncipher.core.setup import log
from uncipher.core.stages import Figures, run_stages
from uncipher.lm.ngrams import FIRST_TOKEN, UNKNOWN
from uncipher.search.problem import FREE
from uncipher.text.splitting import NO_READING
from uncipher.words.confidence import MOSTLY_RIGHT, Outcome
from uncipher.words.job import Job
from uncipher.words.known import SURE
from uncipher.words.methods import METHODS
from uncipher.words.reference import Reference
from uncipher.words.search.code import Belief
from uncipher.words.solution import Stage

_PREVIEW = 16  # words
_RIVALS = 2000  # the commonest symbols, which compete with a supposed punctuation mark for its word


class Run:
    def __init__(self, job: Job, reference: Reference | None, started: float, progress: ProgressCallback) -> None:
        self._job, self._reference = job, reference
        self._started, self._progress = started, progress
        self._opening = next(job.cipher.stream.sentences(False))[1:-1][:_PREVIEW].tolist()
        self._preview = ""
        self.stages: list[Stage] = []

    def through(self, checkpoint: Checkpoint) -> Outcome:
        """Run the stages that the checkpoint lacks, and return the key with the match classifier's chances."""
        job = self._job
        saved = checkpoint.load()
        if saved and not self._fits(saved):
            # The run that saved it took another period, so start again. A file that the user named is refused below.
            checkpoint.finish()
        self._progress(Progress("preparing the search"))
        steps = METHODS[job.options.method](job)
        for name, (seconds, ser, mer), state in run_stages(steps, checkpoint, self._report, self._measure, self._fits):  # noqa: B007
            self.stages.append(Stage(name, seconds or 0.0, ser, mer))
            if self._reference:
                log.info(f"stage {len(self.stages)}, {self.stages[-1]}")
        self._progress(Progress("weighing each entry", None, self._preview))
        by_assignment = "confidence" in state
        if by_assignment:
            free, known = job.code.locks == FREE, Belief.known(job.code)
            belief = Belief(
                np.where(free, state["word"], known.word), np.where(free, state["confidence"], known.confidence)
            )
        else:
            belief = job.assigner.confirm(state["word"], job.top)
        cipher, plain = job.profiles
        from_model = job.plain.stream is None
        return Outcome(
            job.code, belief, job.marks, cipher.bigrams, plain.bigrams, plain.counts, from_model, by_assignment
        )

    def with_marks_checked(self, belief: Belief) -> Belief:
        """Give a word after all to each supposed punctuation mark that the match classifier is sure of.

        This needs the calibrated key, since the classifier can be trusted only if the rest of the text is mostly right.
        """
        job, code = self._job, self._job.code
        marks = np.setdiff1d(np.flatnonzero(code.locks == UNKNOWN), [UNKNOWN, *job.known]).astype(np.int32)
        rest = np.setdiff1d(np.arange(FIRST_TOKEN, len(code.counts)), marks)
        word, confidence = belief.word.copy(), belief.confidence.copy()
        word[marks] = FREE
        if len(marks) and code.counts[rest] @ confidence[rest] > MOSTLY_RIGHT * code.counts[rest].sum():
            symbols = np.union1d(code.free(min(job.top, _RIVALS)), marks)
            candidates = job.assigner.weigh(Belief(word, confidence), symbols)
            for row, column in np.argwhere((candidates.chances >= SURE) & np.isin(symbols, marks)[:, None]).tolist():
                symbol, found = symbols[row], candidates.words[row, column]
                if code.homophonic or not np.any((word == found) & (code.place == code.place[symbol])):
                    word[symbol], confidence[symbol] = found, candidates.chances[row, column]
        unread = [job.cipher.names[symbol] for symbol in marks[word[marks] == FREE].tolist()]
        if unread:
            log.info(f"left unread, as likely punctuation, which the corpus or model lacks: {' '.join(unread[:8])}")
        return Belief(word, confidence)

    def _measure(self, state: State) -> Figures:
        words = self.words(state["word"])
        self._preview = " ".join(words[symbol] for symbol in self._opening)
        return [time.perf_counter() - self._started, *self.errors(words)]

    def _fits(self, saved: State) -> bool:
        """Return whether a saved state's shapes and words fit this job. The kernels don't check their indices."""
        words, symbols = len(self._job.plain.vocabulary), self._job.code.counts.shape
        return all(
            saved[name].shape == (self._job.text.shape if name == "drawn" else symbols)
            and (0 if name == "drawn" else FREE) <= saved[name].min() <= saved[name].max() < words
            for name in {"word", "confidence", "fixed", "drawn"} & saved.keys()
        )

    def _report(self, stage: str, done: float) -> None:
        self._progress(Progress(stage, done, self._preview))

    def words(self, key: Ints) -> list[str]:
        """Return each symbol's word as text, given its number in `key`. A known entry keeps the user's spelling."""
        vocabulary = self._job.plain.vocabulary
        words = [vocabulary[word] if word >= FIRST_TOKEN else NO_READING for word in key.tolist()]
        for symbol, word in self._job.known.items():
            words[symbol] = word
        return words

    def errors(self, words: list[str]) -> tuple[float, float] | tuple[None, None]:
        return self._reference.errors(words) if self._reference else (None, None)
