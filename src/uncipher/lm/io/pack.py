"""An n-gram model as small integers that compress well, and back.

A token is stored as its rank among the children of its history's suffix, which are far fewer than the
vocabulary. Costs are stored as whole multiples of a step. Each array is split into planes of bytes.
"""

from collections.abc import Callable, Iterator

import numpy as np

from uncipher.core.arrays import Floats, Ints
from uncipher.lm.ngrams import FIRST_TOKEN, Ngrams
from uncipher.lm.trie import levels, parents

Planes = list[bytes]
MAX_COST = 1000.0  # nats


def pack(model: Ngrams, step: float) -> Iterator[tuple[str, Planes]]:
    """Yield the name and byte planes of each stored array. Costs are rounded to multiples of `step`."""

    def steps(costs: Floats) -> Ints:
        return np.rint(costs / np.float32(step)).astype(np.int32)

    spans = levels(model.first_child)
    for order, span in enumerate(spans[1:], 1):
        if order > 1:
            yield f"{order}-rank", _planes(_rank_gaps(model, spans[order - 1], span))
        yield f"{order}-cost", _planes(steps(model.cost[span]))
        if span != spans[-1]:
            fanout = np.diff(model.first_child[span.start : span.stop + 1])
            childless_last = np.argsort(fanout == 0, kind="stable")  # their back-offs are all 0
            backoff = steps(model.backoff[span][childless_last])
            yield f"{order}-fanout", _planes(fanout)
            yield f"{order}-backoff", _planes(backoff)
            yield f"{order}-short-cost", _planes(steps(model.short_cost[span]) - steps(model.cost[span]))
            yield (
                f"{order}-short-backoff",
                _planes(steps(model.short_backoff[span][childless_last]) - backoff),
            )


def _rank_gaps(model: Ngrams, histories: slice, span: slice) -> Ints:
    """Return the rank of each history's first n-gram, and for each later n-gram the number of ranks that it skips."""
    starts = model.first_child[histories.start : histories.stop + 1] - span.start
    has_children = starts[1:] > starts[:-1]
    firsts, suffix = starts[:-1][has_children], model.suffix[span]
    gaps = np.ediff1d(suffix, to_begin=np.int32(0))
    gaps -= 1
    gaps[firsts] = suffix[firsts] - model.first_child[model.suffix[histories][has_children]]
    return gaps


def unpack(read: Callable[[str, int], Planes], sizes: list[int], step: float) -> Ngrams:
    """Rebuild a model with `sizes` n-grams of each order. Raises ValueError unless every index is sound."""

    def numbers(name: str) -> Ints:
        return _numbers(read(f"{order}-{name}", size), size)

    _require(min(sizes) > 0 and sizes[0] > FIRST_TOKEN and 0 < step < 1)
    total, inner = 1 + sum(sizes), 1 + sum(sizes[:-1])
    token, suffix = np.zeros(total, np.int32), np.zeros(total, np.int32)
    first_child = np.ones(inner + 1, np.int32)
    cost, backoff, short_cost, short_backoff = (np.zeros(n, np.float32) for n in (total, inner, inner, inner))
    token[1 : sizes[0] + 1] = np.arange(sizes[0])
    first_child[1] = sizes[0] + 1
    span = slice(0, 1)
    for order, size in enumerate(sizes, 1):
        histories, span = span, slice(span.stop, span.stop + size)
        if order > 1:
            history, gaps = parents(first_child, histories), numbers("rank")
            running = np.append(0, np.cumsum(gaps + 1, dtype=np.int64))
            links = first_child[suffix[history]] + running[1:] - running[first_child[history] - span.start] - 1
            _require(gaps.min() >= 0 and (links < first_child[suffix[history] + 1]).all())
            suffix[span], token[span] = links, token[links]
        cost[span] = numbers("cost") * step
        if order < len(sizes):
            fanout = numbers("fanout")
            _require(fanout.min() >= 0 and fanout.sum(dtype=np.int64) == sizes[order])
            first_child[span.start + 1 : span.stop + 1] = span.stop + np.cumsum(fanout)
            childless_last = np.argsort(fanout == 0, kind="stable")
            backoff[span][childless_last] = numbers("backoff") * step
            short_backoff[span][childless_last] = numbers("short-backoff") * step
            short_backoff[span] += backoff[span]
            short_cost[span] = cost[span] + numbers("short-cost") * step
    _require(all(-MAX_COST <= a.min() <= a.max() <= MAX_COST for a in (cost, backoff, short_cost, short_backoff)))
    return Ngrams(token, first_child, suffix, cost, backoff, short_cost, short_backoff)


def _require(sound: bool | np.bool_) -> None:
    if not sound:
        raise ValueError("its n-grams don't fit together")


def _planes(numbers: Ints) -> Planes:
    """Split integers into planes: all their lowest bytes, then all their next bytes, and so on as far as needed."""
    folded = (numbers << 1 ^ numbers >> 31).astype("<i4", copy=False).view("<u4")  # 0, -1, 1, -2 become 0, 1, 2, 3
    width = max(1, (int(folded.max()).bit_length() + 7) // 8)
    return [folded.view(np.uint8)[byte::4].tobytes() for byte in range(width)]


def _numbers(planes: Planes, size: int) -> Ints:
    """Put `size` integers together again from their planes."""
    _require(1 <= len(planes) <= 4 and all(len(plane) == size for plane in planes))
    folded = np.zeros(size, "<u4")
    for byte, plane in enumerate(planes):
        folded.view(np.uint8)[byte::4] = np.frombuffer(plane, np.uint8)
    return (folded >> 1).astype(np.int32) ^ -(folded & 1).astype(np.int32)
