"""Build a lattice of a sentence's translations by beam search, and find its best path or each step's expected count.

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
INSERTIONS = 2  # the most steps in a row that translate no source word
MOST_GROWTH = LONGEST_PHRASE * (1 + INSERTIONS)  # the most target words for one source word
_LEVELS = INSERTIONS + 1
_STACK = 128  # the nodes that a stack can hold before it is cut to the beam
_NODES = ((LONGEST_SENTENCE + 1) * _LEVELS + 1) * _STACK
_ARCS = 8 * _NODES
_SLOTS = 2**16
_BATCH = 256  # sentences
_LEAST_USE = 1e-3  # an arc with a lower posterior isn't counted
_USES_A_WORD = 300  # room for the arcs that are counted
_COPY_COST = 8.0  # the estimate for a word that is copied; it serves only to compare the nodes of a stack


class Steps(NamedTuple):
    """The decoder's table. It lists the steps of each source phrase, in order of rising `estimate`."""

    token: Ints  # the source language's trie
    first_child: Ints
    first: Ints  # where each source phrase's steps start in the next four arrays
    target: Ints  # the target phrase
    words: Ints  # its words, padded with FREE
    cost: Floats
    estimate: Floats  # the cost, plus an optimistic guess at the language model's
    swap_first: Floats  # of each source word: the cost of a swap in which it ends the earlier span
    swap_second: Floats  # and in which it begins the later one
    successors: Ints  # of each target word: some that are tried for any source word
    successor_cost: float  # the cost of such a step


class Search(NamedTuple):
    beam: int  # the nodes of each stack that are extended
    threshold: float  # in nats: a node that is further behind the best is pruned
    longest_swap: int  # the most source words that a swap may postpone
    summing: bool = False  # whether a node's cost sums over all paths to it, as EM needs, or is that of the best


class Decoded(NamedTuple):
    sentences: Sentences
    origin: Ints  # for each target word, the place among the source's tokens where its span starts; FREE for none
    costs: Floats


class _Lattice(NamedTuple):
    size: Ints  # of each stack, whose nodes start at its number times _STACK
    least: Floats  # the cost of the best node for each count of translated source words
    state: Ints  # of each node, as are the next five
    place: Ints  # three bytes, from the lowest: the next source word, and the start and length of a postponed span
    cost: Floats
    best_arc: Ints
    backward: Floats  # the posterior
    slot: Ints  # a hash table of the nodes
    arcs: Ints  # from, to, source phrase, step (or minus the word), source place
    arc_cost: Floats
    counters: Ints  # one number: how many arcs there are
    spans: Ints  # the source phrase at each place and length
    before: Floats  # the summed estimates of the words before each place
    chosen: Ints  # the beam of the stack that is being extended
    ranks: Floats  # minus the costs of its nodes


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
    """Return the best translations. Where `copies` isn't FREE, a source word is written as that target word."""
    outputs = _batches(model, steps, search, source, mapper, copies)
    tokens, origin, lengths, costs, _, _ = map(np.concatenate, zip(*outputs, strict=True))
    return Decoded(Sentences.of(tokens, lengths), origin, costs)


def expected_counts(
    model: Ngrams, steps: Steps, search: Search, source: Sentences, shape: tuple[int, int], mapper: Mapper = map
) -> tuple[sparse.csr_array, float]:
    """Return expected counts by source and target phrase, and the source's cost, summed over its translations."""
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
    written = MOST_GROWTH * (words + sentences)
    used = _USES_A_WORD * (words + sentences) if search.summing else 0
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
    """Search each sentence of a batch. Return how many words and how many uses of steps were written to `out`."""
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
    """Fill in `lattice.spans` and `lattice.before` for a sentence.

    Each word's estimate is its share of the cheapest step that covers it. The search subtracts the estimates of the
    words that it has translated, so that nodes which cover different words can be compared.
    """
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
            if has_steps:
                for covered in range(place, last + 1):
                    before[covered + 1] = min(before[covered + 1], steps.estimate[steps.first[node]] / length)
    for place in range(len(tokens)):
        before[place + 1] = before[place] + (before[place + 1] if before[place + 1] < np.inf else _COPY_COST)


@kernel
def _search(model: Ngrams, steps: Steps, search: Search, tokens: Ints, copies: Ints, lattice: _Lattice) -> int:
    """Build the lattice of one sentence, and return its goal node.

    There is a stack for each count of translated source words and each count of insertions since the last of those.
    """
    length = len(tokens)
    last_stack = (length + 1) * _LEVELS
    for stack in range(last_stack + 1):
        lattice.size[stack], lattice.least[stack // _LEVELS] = 0, np.inf
    lattice.size[0], lattice.least[0], lattice.counters[0] = 1, 0.0, 0
    lattice.state[0], lattice.place[0], lattice.cost[0], lattice.best_arc[0] = 2 * (START + 1), 0, 0.0, FREE
    for stack in range(last_stack):
        covered, inserted = divmod(stack, _LEVELS)
        for node in lattice.chosen[: _choose(lattice, stack, lattice.least[covered] + search.threshold)]:
            place, postponed = lattice.place[node] & 255, lattice.place[node] >> 16
            for move in range(-1, (search.longest_swap + 1) * LONGEST_PHRASE):
                # Move -1 is an insertion. Each other move postpones `skip` words and translates the next `size`.
                skip, size = (0, 0) if move < 0 else (move // LONGEST_PHRASE, move % LONGEST_PHRASE + 1)
                start, after, extra = place + skip, place + skip + size, 0.0
                if size == 0:
                    if inserted == INSERTIONS:
                        continue
                    after = lattice.place[node]
                elif postponed:  # the postponed span must come next
                    if move != postponed - 1:
                        continue
                    start, after = lattice.place[node] >> 8 & 255, place
                elif after > length:
                    continue
                elif skip:
                    if lattice.spans[place, skip] == MISSING or copies[start] != FREE:  # a copy stays in its place
                        continue
                    extra = steps.swap_first[tokens[start - 1]] + steps.swap_second[tokens[start]]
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
    """Put the stack's best nodes that cost at most `cut` into `lattice.chosen`, and return how many they are."""
    if lattice.size[stack] == 0:
        return 0
    for k in range(len(lattice.ranks)):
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
    """Add an arc from `node` into the stack `into` for each translation of the `size` source words at `start`.

    The table's steps come first. A single word is then also tried as each of the last target word's successors.
    A word that has no step is copied. `extra` is the cost of a swap, and `after` is the new node's place.
    """
    source = lattice.spans[start, size] if size else wide(ROOT)
    if source == MISSING and size > 1:
        return
    first, last = (steps.first[source], steps.first[source + 1]) if source != MISSING else (0, 0)
    if source == MISSING:
        unlisted = 1
    elif size == 1:
        unlisted = steps.successors.shape[1]
    else:
        unlisted = 0
    extra -= lattice.before[start + size] - lattice.before[start]
    step = first - 1
    while (step := step + 1) < last + unlisted:
        room = lattice.least[into // _LEVELS] + search.threshold - lattice.cost[node] - extra
        state = lattice.state[node]
        if step < last:
            if steps.estimate[step] > room:
                step = last - 1  # the table's later steps are dearer still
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
            elif steps.successor_cost < room:
                word, cost = steps.successors[model.token[state >> 1], step - last], steps.successor_cost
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
    """Add an arc, and its end node if that is new. Paths with the same stack, state and place are recombined."""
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
    """Write each arc's pair and posterior to `out` from index `used`, and return the next free index.

    This is the backward pass: each node's posterior is shared among the arcs that lead to it.
    """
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
    """Write the best path's words to `out` from index `written`, and return how many they are."""
    size, node = 0, lattice.arcs[lattice.best_arc[goal], 0]
    while node:
        node, _, source, label, start = lattice.arcs[lattice.best_arc[node]]
        for k in range(LONGEST_PHRASE - 1 if label >= 0 else 0, -1, -1):
            word = steps.words[label, k] if label >= 0 else -1 - label
            if word != FREE:
                out.tokens[written + size], out.origin[written + size] = word, offset + start if source else FREE
                size += 1
    for array in (out.tokens, out.origin):  # the path was followed backwards
        for k in range(size // 2):
            low, high = written + k, written + size - 1 - k
            array[low], array[high] = array[high], array[low]
    return size
