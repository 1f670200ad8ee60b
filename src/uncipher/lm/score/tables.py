"""Dense tables of one byte an n-gram, for the searches' inner loops. They cover the low orders only."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from uncipher.core.arrays import Array, Floats, Ints
from uncipher.core.jit import kernel, wide
from uncipher.core.simd import LANES
from uncipher.lm.model import Model
from uncipher.lm.ngrams import FIRST_TOKEN, NO_HISTORY, Ngrams, advance
from uncipher.lm.trie import levels, parents
from uncipher.lm.units import letter_count

STEPS_PER_NAT = 10  # a byte then reaches 25.5 nats
MOST_ORDER = 5
_MOST_ENTRIES = 2**25
_MOST_GAP_BYTES = 2**27
# The annealer's table caps the cost of a window at JOINT_FLOOR nats a letter above that of the likeliest window. It
# also takes a share JOINT_BLUR of the letters to be random, so that a key that is partly right gets some credit.
JOINT_FLOOR, JOINT_BLUR = 4.45, 0.03
JOINT_STEPS = 255 / JOINT_FLOOR


class Conditionals(NamedTuple):
    """The cost of a letter after exactly the letters given, by the short model of that order.

    An n-gram of `k` letters is at `start[k]` plus its value as a number in base `size`.
    """

    cost: Ints
    start: Ints
    size: int

    def places(self, codes: Ints) -> Ints:
        """Return the index into `cost` of each letter of a text, with as long a history as the table and the text
        allow.
        """
        order, index = len(self.start) - 1, np.zeros(len(codes), np.int64)
        for back in range(min(order, len(codes))):
            index[back:] += codes[: len(codes) - back].astype(np.int64) * self.size**back
        return index + self.start[np.arange(1, len(codes) + 1).clip(max=order)]


class Gaps(NamedTuple):
    """The joint cost of a window of `order` letters, for every letter that could fill its gaps, in one row.

    A pattern of gaps is a bit mask over the window's places. Its row is `start[mask]` plus the sum, over
    the other places, of the letter times `stride[mask, place]`. The last row is all zeros.
    """

    rows: Ints
    start: Ints
    stride: Ints


def conditionals(model: Model, unit: str, most: int = MOST_ORDER) -> Conditionals:
    """Return the table of conditional costs of the highest order, up to `most`, that the model has and that fits."""
    size = letter_count(model.alphabet, unit)
    order = max(k for k in range(1, min(len(model.units[unit].ngrams), most) + 1) if size**k <= _MOST_ENTRIES)

    def build() -> dict[str, Array]:
        tables = [_bytes(costs.ravel() * STEPS_PER_NAT) for costs in _short_costs(model.ngrams(unit), size, order)]
        return {"cost": np.concatenate(tables), "start": np.cumsum([0, 0, *map(len, tables[:-1])])}

    return model.table(f"{unit}-conditionals-{order}", build, lambda cost, start: Conditionals(cost, start, size))


def gaps(model: Model, unit: str, most: int = MOST_ORDER) -> Gaps:
    """Return the annealer's table of the highest order, up to `most`, that fits in memory."""
    size = letter_count(model.alphabet, unit)
    width = -(-size // LANES) * LANES
    order = max(k for k in range(1, most + 1) if ((size + 1) ** k - size**k) * width <= _MOST_GAP_BYTES)

    def build() -> dict[str, Array]:
        single, *longer = (np.exp(-costs) for costs in _short_costs(model.ngrams(unit), size, order))
        joint = single
        for chances in longer:
            joint = joint[..., None] * chances
        for axis in range(order):
            random = np.expand_dims(single, [other for other in range(order) if other != axis]) / single.sum()
            joint = (1 - JOINT_BLUR) * joint + JOINT_BLUR * joint.sum(axis, keepdims=True) * random
        costs = np.log(joint.max()) - np.log(joint.clip(1e-30))
        return _gap_rows(_bytes(costs * np.float32(JOINT_STEPS / order)), width)._asdict()

    return model.table(f"{unit}-gaps-{order}", build, lambda rows, start, stride: Gaps(_aligned(rows), start, stride))


def _short_costs(model: Ngrams, size: int, order: int) -> Iterator[Floats]:
    """Yield the short model's costs for each order up to `order`, as an array with an axis for each letter."""
    spans = levels(model.first_child)
    place = np.zeros(1, np.int64)  # each history's index in its order's array; negative if it isn't all letters
    full = np.zeros((), np.float32)
    for k in range(1, order + 1):
        lower = np.broadcast_to(full, (size,) * k)
        full, short = lower.copy(), lower.copy()
        if k < len(spans):
            histories, span = spans[k - 1], spans[k]
            letter = model.token[span] - FIRST_TOKEN
            above = place[parents(model.first_child, histories) - histories.start]
            below = np.where((above >= 0) & (letter >= 0) & (letter < size), above * size + letter, -1)
            short_cost = model.cost if span == spans[-1] else model.short_cost
            for table, backoff, cost in (
                (full, model.backoff, model.cost),
                (short, model.short_backoff, short_cost),
            ):
                table.reshape(-1, size)[place[place >= 0]] += backoff[histories][place >= 0, None]
                table.ravel()[below[below >= 0]] = cost[span][below >= 0]
            place = below
        yield short


def _bytes(steps: Floats) -> Ints:
    """Round costs to bytes. The array that is given is overwritten."""
    return np.rint(steps, out=steps).clip(0, 255, out=steps).astype(np.uint8)


def _gap_rows(joint: Ints, width: int) -> Gaps:
    """Lay out the joint costs for every pattern of gaps. All the gaps of a window get the same letter."""
    order, size = joint.ndim, len(joint)
    rows = np.full(((size + 1) ** order - size**order + 1, width), 255, np.uint8)
    rows[-1] = 0
    start, stride = np.zeros(2**order, np.int32), np.zeros((2**order, order), np.int32)
    filled = 0
    for mask in range(1, 2**order):
        known = [place for place in range(order) if not mask >> place & 1]
        axes = [place if place in known else order for place in range(order)]
        block = np.einsum(joint, axes, [*known, order]).reshape(-1, size)  # the diagonal along the gaps
        start[mask], stride[mask, known] = filled, size ** np.arange(len(known))[::-1]
        rows[filled : filled + len(block), :size] = block
        filled += len(block)
    return Gaps(rows, start, stride)


def _aligned(rows: Ints) -> Ints:
    """A copy in which no row of LANES bytes straddles two cache lines."""
    buffer = np.empty(rows.size + LANES, np.uint8)
    copy = buffer[-buffer.ctypes.data % LANES :][: rows.size].reshape(rows.shape)
    copy[:] = rows
    return copy


def states_after(model: Model, unit: str, table: Conditionals) -> Ints:
    """Return the model's state after each of a table's longest n-grams, from which longer n-grams can be scored."""

    def build() -> dict[str, Array]:
        states = np.array([NO_HISTORY], np.int32)
        for _ in table.start[1:]:
            shorter, states = states, np.empty(len(states) * table.size, np.int32)
            _advance_all(model.ngrams(unit), shorter, table.size, states)
        return {"states": states}

    return model.table(f"{unit}-states-{len(table.start) - 1}", build, lambda states: states)


@kernel
def _advance_all(model: Ngrams, states: Ints, size: int, out: Ints) -> None:
    for i in range(len(out)):
        out[i] = advance(model, wide(states[i // size]), FIRST_TOKEN + i % size)[1]
