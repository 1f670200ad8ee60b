"""The translations of a sentence as a lattice, by beam search: its best path, or the expected use of each step.

A step writes a phrase for a span of the source. Either may be empty, and two neighbouring steps may change places.
With single words that is the channel of Ravi & Knight 2011; with phrases, the decoder of Koehn, Och & Marcu 2003.
A phrase is a node of its language's trie, so the empty one is ROOT and the word `w` is `w + 1`.
"""

import math
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import sparse

from uncipher.core.arrays import Floats, Ints
from uncipher.core.jit import inlined, kernel, wide
from uncipher.core.parallel import Mapper
from uncipher.lm.ngrams import END, START, UNKNOWN, Ngrams, advance
from uncipher.lm.trie import MISSING, ROOT, find_child
from uncipher.search.learning.shortlist import offer
from uncipher.search.problem import FREE
from uncipher.translate.search.sentences import LONGEST_SENTENCE, Sentences

LONGEST_PHRASE = 4
INSERTIONS = 2  # in a row
MOST_GROWTH = LONGEST_PHRASE * (1 + INSERTIONS)  # target words for one source word
_LEVELS = INSERTIONS + 1
_STACK = 128  # the nodes that a stack can hold before it is cut to the beam
_NODES = ((LONGEST_SENTENCE + 1) * _LEVELS + 1) * _STACK
_ARCS = 8 * _NODES
_SLOTS = 2**16
_BATCH = 256  # sentences
_LEAST_USE = 1e-3
_COPY_COST = 8.0  # only for comparing with the other steps of its stack


class Steps(NamedTuple):
    """For each source phrase, the target phrases, by rising `estimate`."""

    token: Ints  # the source language's trie
    first_child: Ints
    first: Ints
    target: Ints
    words: Ints  # of the target, padded with FREE
    cost: Floats
    estimate: Floats  # with a hopeful cost for the language model
    put_off: Floats  # of each source word: the cost of a swap in which it ends the earlier span
    brought_on: Floats  # and in which it begins the later one
    successors: Ints  # of each target word: some that are tried for any source word
    stray: float  # the cost of such a step


class Search(NamedTuple):
    beam: int
    threshold: float  # nats
    longest_swap: int  # source words in the span that is put off
    summing: bool = False  # over all paths to a node, where decoding takes the best


class Decoded(NamedTuple):
    sentences: Sentences
    origin: Ints  # for each target word, the place among the source's tokens where its span starts; FREE for none
    costs: Floats


class _Lattice(NamedTuple):
    size: Ints  # of each stack, whose nodes start at its number times _STACK
    least: Floats  # for each count of source words
    state: Ints  # of each node, as are the next five
    place: Ints  # the next source word; then the span that was put off, as its start and its length
    cost: Floats
    best_arc: Ints
    backward: Floats
    slot: Ints  # a hash table of the nodes
    arcs: Ints  # from, to, source phrase, step (or minus the word), source place
    arc_cost: Floats
    counters: Ints  # of arcs
    spans: Ints  # the source phrase at each place and length
    before: Floats  # the summed estimates of the words before each place
    chosen: Ints
    ranks: Floats


class _Output(NamedTuple):
    tokens: Ints
    origin: Ints
    lengths: Ints
    costs: Floats
    uses: Ints  # source and target phrase
    times: Floats


def decode(
    model: Ngrams, steps: Steps, search: Search, source: Sentences, mapper: Mapper = map, copies: Ints | None = None
) -> Decoded:
    """The best translations. Where `copies` isn't FREE, a source word is written as that target word."""
    outputs = _batches(model, steps, search, source, mapper, copies)
    tokens, origin, lengths, costs, _, _ = map(np.concatenate, zip(*outputs, strict=True))
    return Decoded(Sentences.of(tokens, lengths), origin, costs)


def expect(
    model: Ngrams, steps: Steps, search: Search, source: Sentences, shape: tuple[int, int], mapper: Mapper = map
) -> tuple[sparse.csr_array, float]:
    """The expected counts by source and target phrase, and the cost of the source over all its translations."""
    outputs = _batches(model, steps, search._replace(summing=True), source, mapper, None)
    _, _, _, costs, uses, times = map(np.concatenate, zip(*outputs, strict=True))
    return sparse.csr_array((times, tuple(uses.T)), shape), float(costs.sum())


def _batches(
    model: Ngrams, steps: Steps, search: Search, source: Sentences, mapper: Mapper, copies: Ints | None
) -> Iterator[_Output]:
    copies = np.full(len(source.tokens), FREE, np.int32) if copies is None else copies.astype(np.int32)
    firsts = [source.first[start : start + _BATCH + 1] for start in range(0, max(source.size, 1), _BATCH)]
    return mapper(partial(_batch, model, steps, search, source.tokens, copies), firsts)


def _batch(model: Ngrams, steps: Steps, search: Search, tokens: Ints, copies: Ints, first: Ints) -> _Output:
    lattice = _Lattice(
        size=np.zeros(_NODES // _STACK, np.int64),
        least=np.zeros(LONGEST_SENTENCE + 2),
        state=np.zeros(_NODES, np.int64),
        place=np.zeros(_NODES, np.int64),
        cost=np.zeros(_NODES),
        best_arc=np.zeros(_NODES, np.int64),
        backward=np.zeros(_NODES),
        slot=np.zeros(_SLOTS, np.uint16),
        arcs=np.empty((_ARCS, 5), np.int32),
        arc_cost=np.empty(_ARCS),
        counters=np.zeros(1, np.int64),
        spans=np.zeros((LONGEST_SENTENCE + 1, LONGEST_PHRASE + 1), np.int64),
        before=np.zeros(LONGEST_SENTENCE + 1),
        chosen=np.zeros(search.beam, np.int32),
        ranks=np.zeros(search.beam),
    )
    words, sentences = int(first[-1] - first[0]), len(first) - 1
    written, used = MOST_GROWTH * (words + sentences), search.summing * 300 * (words + sentences)
    out = _Output(
        np.empty(written, np.int32),
        np.empty(written, np.int32),
        np.zeros(sentences, np.int64),
        np.zeros(sentences),
        np.empty((used, 2), np.int32),
        np.empty(used, np.float32),
    )
    written, used = _translate(model, steps, search, tokens, copies, first, lattice, out)
    return _Output(
        out.tokens[:written], out.origin[:written], out.lengths, out.costs, out.uses[:used], out.times[:used]
    )


@kernel
def _translate(
    model: Ngrams,
    steps: Steps,
    search: Search,
    tokens: Ints,
    copies: Ints,
    first: Ints,
    lattice: _Lattice,
    out: _Output,
) -> tuple[int, int]:
    written = used = 0
    for sentence in range(len(first) - 1):
        span = slice(first[sentence], first[sentence + 1])
        _find_spans(steps, tokens[span], copies[span], lattice)
        goal = _search(model, steps, search, tokens[span], copies[span], lattice)
        out.costs[sentence] = lattice.cost[goal] + lattice.before[len(tokens[span])]
        if search.summing:
            used = _count_uses(steps, lattice, goal, used, out)
        else:
            out.lengths[sentence] = _write_best(steps, lattice, goal, first[sentence], written, out)
            written += out.lengths[sentence]
    return written, used


@kernel
def _find_spans(steps: Steps, tokens: Ints, copies: Ints, lattice: _Lattice) -> None:
    """Also give each word its share of the cheapest step that covers it, so that any two nodes can be compared."""
    before = lattice.before
    for place in range(len(tokens)):
        before[place + 1] = np.inf
    for place in range(len(tokens)):
        node = wide(ROOT)
        for length in range(1, LONGEST_PHRASE + 1):
            last = place + length - 1
            blocked = node == MISSING or last >= len(tokens) or copies[last] != FREE
            node = wide(MISSING) if blocked else find_child(steps.token, steps.first_child, node, wide(tokens[last]))
            has_steps = node != MISSING and steps.first[node] < steps.first[node + 1]
            lattice.spans[place, length] = node if has_steps else MISSING
            for covered in range(place, last + 1 if has_steps else place):
                before[covered + 1] = min(before[covered + 1], steps.estimate[steps.first[node]] / length)
    for place in range(len(tokens)):
        before[place + 1] = before[place] + (before[place + 1] if before[place + 1] < np.inf else _COPY_COST)


@kernel
def _search(model: Ngrams, steps: Steps, search: Search, tokens: Ints, copies: Ints, lattice: _Lattice) -> int:
    """A stack for each count of source words and of insertions since the last. Returns the goal's node."""
    length = len(tokens)
    last_stack = (length + 1) * _LEVELS
    for stack in range(last_stack + 1):
        lattice.size[stack], lattice.least[stack // _LEVELS] = 0, np.inf
    lattice.size[0], lattice.least[0], lattice.counters[0] = 1, 0.0, 0
    lattice.state[0], lattice.place[0], lattice.cost[0], lattice.best_arc[0] = 2 * (START + 1), 0, 0.0, FREE
    for stack in range(last_stack):
        covered, inserted = divmod(stack, _LEVELS)
        for node in lattice.chosen[: _choose(lattice, stack, lattice.least[covered] + search.threshold)]:
            place, owed = lattice.place[node] & 255, lattice.place[node] >> 16
            for move in range(-1, (search.longest_swap + 1) * LONGEST_PHRASE):
                # Moves: insert a word; then translate `size` words after putting off `skip`.
                skip, size = (0, 0) if move < 0 else (move // LONGEST_PHRASE, move % LONGEST_PHRASE + 1)
                start, after, extra = place + skip, place + skip + size, 0.0
                if size == 0:
                    if inserted == INSERTIONS:
                        continue
                    after = lattice.place[node]
                elif owed:
                    if move != owed - 1:
                        continue
                    start, after = lattice.place[node] >> 8 & 255, place
                elif after > length:
                    continue
                elif skip:
                    if lattice.spans[place, skip] == MISSING or copies[start] != FREE:  # a copy stays in its place
                        continue
                    extra = steps.put_off[tokens[start - 1]] + steps.brought_on[tokens[start]]
                    after |= place << 8 | skip << 16
                into = (covered + size) * _LEVELS if size else stack + 1
                _extend(model, steps, search, copies, lattice, wide(node), start, size, extra, into, after)
            if covered == length:
                cost = advance(model, lattice.state[node], wide(END))[0]
                _add_arc(
                    search, lattice, wide(node), last_stack, wide(0), wide(0), cost, wide(FREE), wide(-END - 1), place
                )
    return last_stack * _STACK


@inlined
def _choose(lattice: _Lattice, stack: int, cut: float) -> int:
    for k in range(len(lattice.ranks) if lattice.size[stack] else 0):
        lattice.ranks[k] = -np.inf
    count = 0
    for node in range(stack * _STACK, stack * _STACK + lattice.size[stack]):
        if lattice.cost[node] <= cut:
            offer(lattice.chosen, lattice.ranks, node, -lattice.cost[node])
            count += 1
    return min(count, len(lattice.chosen))


@inlined
def _extend(
    model: Ngrams,
    steps: Steps,
    search: Search,
    copies: Ints,
    lattice: _Lattice,
    node: int,
    start: int,
    size: int,
    extra: float,
    into: int,
    after: int,
) -> None:
    """Try each step for a span. Past the table's come the strays, or the copy of a word that has no step."""
    source = lattice.spans[start, size] if size else wide(ROOT)
    if source == MISSING and size > 1:
        return
    first, last = (steps.first[source], steps.first[source + 1]) if source != MISSING else (0, 0)
    strays = 1 if source == MISSING else steps.successors.shape[1] * (size == 1)
    extra -= lattice.before[start + size] - lattice.before[start]
    step = first - 1
    while (step := step + 1) < last + strays:
        room = lattice.least[into // _LEVELS] + search.threshold - lattice.cost[node] - extra
        state = lattice.state[node]
        if step < last:
            if steps.estimate[step] > room:
                step = last - 1
                continue
            cost, label = float(steps.cost[step]), step
            for word in steps.words[step]:
                if word == FREE or cost > room:
                    break
                more, state = advance(model, state, wide(word))
                cost += more
        else:
            if source == MISSING:
                word, cost = max(copies[start], UNKNOWN), 0.0
            elif steps.stray < room:
                word, cost = steps.successors[model.token[state >> 1], step - last], steps.stray
            else:
                break
            more, state = advance(model, state, wide(word))
            cost, label = cost + more, -1 - word
        if cost <= room:
            _add_arc(search, lattice, node, into, state, after, cost + extra, source, wide(label), start)


@inlined
def _add_arc(
    search: Search,
    lattice: _Lattice,
    origin: int,
    stack: int,
    state: int,
    place: int,
    cost: float,
    source: int,
    label: int,
    start: int,
) -> None:
    """Paths that agree on their stack, their state and their place share a node."""
    total, arc = lattice.cost[origin] + cost, lattice.counters[0]
    slot = ((state * 1_000_003 + place) * 257 + stack) * 0x2545F4914F6CDD1D >> 40 & _SLOTS - 1
    node, low = wide(lattice.slot[slot]), stack * _STACK
    if not (low <= node < low + lattice.size[stack] and lattice.state[node] == state and lattice.place[node] == place):
        if lattice.size[stack] == _STACK:
            return
        node = low + lattice.size[stack]
        lattice.size[stack] += 1
        lattice.slot[slot], lattice.state[node], lattice.place[node] = node, state, place
        lattice.cost[node], lattice.backward[node] = np.inf, 0.0
    elif arc >= _ARCS - _NODES or (total >= lattice.cost[node] and not search.summing):
        return
    old = lattice.cost[node]
    lattice.cost[node], lattice.best_arc[node] = min(old, total), arc
    if search.summing and old < np.inf:
        lattice.cost[node] -= math.log1p(math.exp(-abs(old - total)))
    lattice.least[stack // _LEVELS] = min(lattice.least[stack // _LEVELS], lattice.cost[node])
    row = lattice.arcs[arc]
    row[0], row[1], row[2], row[3], row[4] = origin, node, source, label, start
    lattice.arc_cost[arc], lattice.counters[0] = cost, arc + 1


@kernel
def _count_uses(steps: Steps, lattice: _Lattice, goal: int, used: int, out: _Output) -> int:
    """Go back through the arcs, sharing each node's posterior among those that lead to it."""
    lattice.backward[goal] = 1.0
    for arc in range(lattice.counters[0] - 1, -1, -1):
        origin, node, source, label, _ = lattice.arcs[arc]
        if lattice.backward[node]:
            share = lattice.backward[node] * math.exp(lattice.cost[node] - lattice.cost[origin] - lattice.arc_cost[arc])
            lattice.backward[origin] += share
            if share > _LEAST_USE and source != MISSING and used < len(out.times):
                out.uses[used, 0], out.uses[used, 1] = source, steps.target[label] if label >= 0 else -label
                out.times[used] = share
                used += 1
    return used


@kernel
def _write_best(steps: Steps, lattice: _Lattice, goal: int, offset: int, written: int, out: _Output) -> int:
    size, node = 0, lattice.arcs[lattice.best_arc[goal], 0]
    while node:
        node, _, source, label, start = lattice.arcs[lattice.best_arc[node]]
        for k in range(LONGEST_PHRASE - 1 if label >= 0 else 0, -1, -1):
            word = steps.words[label, k] if label >= 0 else -1 - label
            if word != FREE:
                out.tokens[written + size], out.origin[written + size] = word, offset + start if source else FREE
                size += 1
    for array in (out.tokens, out.origin):
        for k in range(size // 2):
            low, high = written + k, written + size - 1 - k
            array[low], array[high] = array[high], array[low]
    return size
