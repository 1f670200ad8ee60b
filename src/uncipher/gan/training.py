"""Training makes attempts until one converges. A killed run resumes from its checkpoint, to the same result."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
import torch

from uncipher.core.arrays import Array, Floats
from uncipher.core.checkpoint import Checkpoint, State
from uncipher.core.errors import InputError
from uncipher.core.progress import Progress, ProgressCallback
from uncipher.core.setup import log
from uncipher.core.stages import MISFIT
from uncipher.gan.game import Game, Side
from uncipher.gan.measures import Check, Measures
from uncipher.gan.model import checks_of
from uncipher.gan.reading import Banks
from uncipher.gan.settings import Settings

# A converged attempt ends early once under _SETTLED of the text has changed at each of _PATIENCE checks in a row.
_SETTLED, _PATIENCE = 1e-4, 5
_SAVE_SECONDS = 1.0  # the least time between checkpoints
_SAVE_SHARE = 0.05  # the largest share of the time that writing them may take


class Trained(NamedTuple):
    readings: Floats  # the probability of each plain token, by place of the period and cipher token
    weights: dict[str, Array]  # of the embeddings and the generators
    history: list[Check]
    best: int  # the index in `history` of the check at which the readings were taken


def choose_device(name: str) -> torch.device:
    """Return the named device if it works. For "auto", return a GPU if there is one, or else the CPU."""
    if name == "auto":
        return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
    try:
        torch.zeros(1, device=name).cpu()
    except (RuntimeError, AssertionError, ImportError, TypeError) as error:
        raise InputError(f"PyTorch can't use the device {name!r} here; try auto, cpu, cuda or mps") from error
    return torch.device(name)


def describe_device(device: torch.device, threads: int) -> str:
    if device.type == "cuda":
        return f"{device} ({torch.cuda.get_device_name(device)})"
    if device.type == "cpu":
        return "cpu, 1 thread" if threads == 1 else f"cpu, {threads} threads"
    return str(device)


@contextmanager
def own_torch(device: torch.device, threads: int) -> Iterator[None]:
    """Set PyTorch up for training, and afterwards restore the caller's number of threads and random state.

    A lack of memory inside the block is raised as MemoryError.
    """
    before, on_cpu = torch.get_num_threads(), device.type == "cpu"
    torch.set_num_threads(threads)
    try:
        forked = torch.random.fork_rng([] if on_cpu else [device], device_type="cuda" if on_cpu else device.type)
        with forked, torch.enable_grad():
            yield
    except torch.OutOfMemoryError as error:
        raise MemoryError from error
    except RuntimeError as error:
        # PyTorch has no type of exception for a lack of main memory, or of an Apple GPU's.
        if any(sign in str(error) for sign in ("DefaultCPUAllocator", "bad_alloc", "out of memory")):
            raise MemoryError from error
        raise
    finally:
        torch.set_num_threads(before)


class Trainer:
    """Runs the attempts, and keeps the one that ends at the least distance."""

    def __init__(
        self, banks: Banks, settings: Settings, device: torch.device, seed: int, checkpoint: Checkpoint
    ) -> None:
        self._settings, self._seed, self._checkpoint, self._period = settings, seed, checkpoint, banks.cipher.period
        self._measures = Measures(banks)
        self._sides = Side(banks.cipher, banks, settings, device), Side(banks.plain, banks, settings, device)
        self._history: list[Check] = []
        self._best: dict[str, Array] = {}  # the check, readings and weights of the best finished attempt
        self._next_save = time.perf_counter() + _SAVE_SECONDS

    def run(self, progress: ProgressCallback) -> Trained:
        state = self._checkpoint.load() or {}
        if state:
            self._history, self._best = checks_of(state["history"]), _under("best.", state)
            log.info(f"resuming from the checkpoint, at step {self._history[-1].step:,}")
        for attempt in range(self._history[-1].attempt if state else 1, self._settings.attempts + 1):
            game = self._attempt(attempt, state, progress)
            state, last = {}, self._history[-1]
            if not self._best or last.distance < self._history[int(self._best["check"])].distance:
                weights = {name: array for name, array in _arrays(game).items() if "discriminators" not in name}
                self._best = {"check": np.array(len(self._history) - 1), "readings": game.readings(self._period)}
                self._best |= weights
            if last.converged:
                break
            log.info(f"attempt {attempt} of {self._settings.attempts} didn't converge: {last}")
        best, readings = int(self._best.pop("check")), self._best.pop("readings")
        accuracy, known = self._measures.accuracies(readings.argmax(-1))  # a checkpoint may have had no reference
        self._history[best] = self._history[best]._replace(accuracy=accuracy, known_accuracy=known)
        return Trained(readings, self._best, self._history, best)

    def _attempt(self, attempt: int, state: State, progress: ProgressCallback) -> Game:
        """Train new networks, or those saved in `state`. Attempt n has its own seed, and n times the steps."""
        settings, steps = self._settings, self._settings.steps * attempt
        self._reseed(attempt, -1)
        game = Game(self._sides, settings)
        step, steady = (self._history[-1].step, int(state["steady"])) if state else (0, 0)
        if state:
            _restore(game, state)
        key = game.readings(self._period).argmax(-1)
        while step < steps and steady < _PATIENCE:
            self._reseed(attempt, step)
            first, step = step, min(step + settings.check, steps)
            for number in range(first, step):
                losses = game.step(number, steps)
                stage = f"attempt {attempt}, step {number + 1:,} of {steps:,}"
                progress(Progress(stage, (number + 1) / steps, str(self._history[-1]) if first else ""))
            before, key = key, game.readings(self._period).argmax(-1)
            measures = self._measures
            figures = measures.distance(key), measures.changed(key, before), *map(float, losses)
            self._history.append(check := Check._make((attempt, step, *figures, *measures.accuracies(key))))
            settled = check.changed < _SETTLED and step > settings.curriculum * steps
            steady = steady + 1 if settled and check.converged else 0
            if not np.isfinite(check.generator):
                break
            if time.perf_counter() > self._next_save:
                self._save(game, steady)
        return game

    def _reseed(self, attempt: int, step: int) -> None:
        """Seed from the attempt and the step, so that a resumed run draws what an unbroken one would."""
        torch.manual_seed(int(np.random.SeedSequence([self._seed, attempt, step + 1]).generate_state(1)[0]))

    def _save(self, game: Game, steady: int) -> None:
        started = time.perf_counter()
        state = {"history": np.array(self._history, float), "steady": np.array(steady)}
        state |= {f"best.{name}": array for name, array in self._best.items()}
        state |= {f"game.{name}": array for name, array in _arrays(game).items()}
        for number, moments in game.optimiser.state_dict()["state"].items():
            state |= {f"adam.{number}.{name}": tensor.cpu().numpy() for name, tensor in moments.items()}
        self._checkpoint.save(state)
        now = time.perf_counter()
        self._next_save = now + max(_SAVE_SECONDS, (now - started) / _SAVE_SHARE)


def _under(prefix: str, state: State) -> dict[str, Array]:
    """Return the arrays whose names start with the prefix, without it."""
    return {name.removeprefix(prefix): array for name, array in state.items() if name.startswith(prefix)}


def _arrays(game: Game) -> dict[str, Array]:
    return {name: tensor.cpu().numpy().copy() for name, tensor in game.state_dict().items()}


def _restore(game: Game, state: State) -> None:
    """Load the weights and the optimiser's moments from a checkpoint."""

    def tensors(prefix: str) -> dict[str, torch.Tensor]:
        return {name: torch.tensor(array) for name, array in _under(prefix, state).items()}

    saved = game.optimiser.state_dict()
    moments = {number: tensors(f"adam.{number}.") for number in saved["param_groups"][0]["params"]}
    try:
        game.load_state_dict(tensors("game."))
        game.optimiser.load_state_dict(saved | {"state": {number: own for number, own in moments.items() if own}})
    except (RuntimeError, KeyError) as error:
        raise InputError(MISFIT) from error
