"""Long work is a list of stages. Each takes the arrays of the stage before, and its own go into the checkpoint."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple, TypeAlias

import numpy as np
from scipy import sparse

from uncipher.core.arrays import Array
from uncipher.core.checkpoint import Checkpoint, State
from uncipher.core.errors import InputError
from uncipher.core.setup import log

Report: TypeAlias = Callable[[float], None]  # it is called with the share of a stage that is done
Figures: TypeAlias = list[float | None]  # what is measured after a stage, such as the accuracy; None if unknown

MISFIT = "the checkpoint doesn't fit these texts; delete it"


class Step(NamedTuple):
    name: str
    run: Callable[[State, Report], dict[str, Array]]


def run_stages(
    steps: Sequence[Step],
    checkpoint: Checkpoint,
    report: Callable[[str, float], None],
    measure: Callable[[State], Figures],
    check: Callable[[State], bool] = lambda _: True,
) -> Iterator[tuple[str, Figures, State]]:
    """Run the stages that the checkpoint doesn't hold yet, and save it after each.

    For every stage, even one that an earlier run finished, yield its name, its figures and the latest state.
    `measure` gives a state's figures, and `check` says whether a saved state fits the input.
    """
    state = dict(checkpoint.load() or {})
    figures: list[Figures] = []
    if state:
        figures = [[None if np.isnan(x) else x for x in row] for row in state.pop("figures").tolist()]
        if not check(state):
            raise InputError(MISFIT)
        log.info(f"resuming from the checkpoint, after stage {len(figures)} of {len(steps)}")
    for number, (name, run) in enumerate(steps):
        if number == len(figures):
            stage = partial(report, f"stage {number + 1} of {len(steps)}, {name}")
            stage(0.0)
            state = run(state, stage)
            figures.append(measure(state))
            checkpoint.save({**state, "figures": np.array(figures, float)})
        yield name, figures[number], state


def packed(**matrices: sparse.csr_array) -> dict[str, Array]:
    """Return sparse matrices as the plain arrays that a checkpoint can hold."""
    parts = ("data", "indices", "indptr")
    return {f"{name}.{part}": getattr(matrix, part) for name, matrix in matrices.items() for part in parts}


def unpacked(state: State, name: str, shape: tuple[int, int]) -> sparse.csr_array:
    """Rebuild a matrix that `packed` stored. Its indices are checked, because kernels check no bounds."""
    try:
        matrix = sparse.csr_array((state[f"{name}.data"], state[f"{name}.indices"], state[f"{name}.indptr"]), shape)
        matrix.check_format(full_check=True)
    except ValueError as error:
        raise InputError(MISFIT) from error
    return matrix
