"""The inner loop of beam search: how a partial key's n-gram cost changes when one more symbol takes a letter.

This is NEWLY_FIXED in equation 8 of Nuhn, Schamper & Ney 2013.
"""

from typing import NamedTuple

import numpy as np

from uncipher.core.arrays import Floats, Ints
from uncipher.core.jit import inlined, kernel, next_random, wide
from uncipher.lm.ngrams import FIRST_TOKEN, Ngrams, advance
from uncipher.lm.score.tables import STEPS_PER_NAT, Conditionals

_MEMO_ROWS = 2**15  # a power of two; about 4 MB for English
_NOT_COMPUTED = -1.0


class Step(NamedTuple):
    """What fixing one symbol changes. The n-gram that ends at each place in `end` grows from `before` to `after`."""

    symbol: int
    text: Ints
    end: Ints
    before: Ints  # the length of the n-gram that was counted, or 0 if none was
    after: Ints
    fixed: Ints  # the symbols that were fixed earlier, apart from loose ones
    homophones: int  # `symbol` may take a letter only if fewer symbols than this have it


class LongNgrams(NamedTuple):
    """What is needed to score n-grams that are too long for the dense table.

    Those come from the model's trie, which is slow. The keys of a beam are alike and ask for the same n-grams, so a
    hash table remembers the answers. It has a row for each n-gram with gaps, and a column for the letter in the gaps.
    """

    model: Ngrams
    states: Ints  # from `states_after`
    hashes: Ints  # of the n-gram in each row
    costs: Floats

    @classmethod
    def of(cls, model: Ngrams, table: Conditionals, states: Ints) -> "LongNgrams":
        rows = _MEMO_ROWS if len(states) else 0
        return cls(model, states, np.zeros(rows, np.int64), np.empty((rows, table.size), np.float32))


@kernel
def add_newly_fixed(
    keys: Ints, step: Step, table: Conditionals, long: LongNgrams, cut: float, scratch: Ints, costs: Floats
) -> None:
    """Add the change in n-gram cost to `costs`, which has a row for each key and a column for each letter.

    A letter that has no room for another symbol gets an infinite cost. Scoring stops for a letter once its cost passes
    `cut`, so such a cost is only a lower bound. `scratch` is a uint32 array of two rows, each as long as the alphabet.
    """
    symbols_of, alive = scratch[0], scratch[1]
    for row in range(len(keys)):
        key, cost = keys[row], costs[row]
        for letter in range(table.size):
            symbols_of[letter] = 0
        for symbol in step.fixed:
            symbols_of[np.uint16(key[np.uint64(symbol)])] += 1
        # The shorter n-grams that are replaced come off first, so that from then on costs only grow.
        replaced = _replaced_cost(key, step, table, long)
        living = 0
        for letter in range(len(cost)):
            cost[letter] = cost[letter] - replaced if symbols_of[letter] < step.homophones else np.inf
            alive[np.uint64(living)] = letter
            living += cost[letter] <= cut
        for term in range(len(step.end)):
            if not living:
                break
            end, length = step.end[term], step.after[term]
            tried, living = living, 0
            if length < len(table.start):
                index, stride = _locate(table, step, key, end, length)
                for k in range(tried):
                    taken = alive[np.uint64(k)]
                    cost[taken] += table.cost[np.uint64(index + taken * stride)] * np.float32(1 / STEPS_PER_NAT)
                    alive[np.uint64(living)] = taken
                    living += cost[taken] <= cut
            else:
                known = long.costs[_memo_row(long, step, key, end, length)]
                for k in range(tried):
                    taken = alive[np.uint64(k)]
                    if known[taken] == _NOT_COMPUTED:
                        known[taken] = _long_cost(long, table, step, key, end, length, wide(taken))
                    cost[taken] += known[taken]
                    alive[np.uint64(living)] = taken
                    living += cost[taken] <= cut


@inlined
def _replaced_cost(key: Ints, step: Step, table: Conditionals, long: LongNgrams) -> float:
    """The cost of the n-grams that were counted before this step, at the places where they grow."""
    steps, nats = 0, 0.0
    for term in range(len(step.end)):
        end, length = step.end[term], step.before[term]
        if length >= len(table.start):
            nats += _long_cost(long, table, step, key, end, length, wide(0))
        elif length:
            steps += table.cost[np.uint64(_locate(table, step, key, end, length)[0])]
    return nats + steps / STEPS_PER_NAT


@inlined
def _locate(table: Conditionals, step: Step, key: Ints, end: int, length: int) -> tuple[int, int]:
    """An n-gram's index in the table if the new symbol is letter 0, and how far each further letter moves it."""
    index, stride = 0, 0
    for place in range(end - length + 1, end + 1):
        symbol = np.uint32(step.text[np.uint64(place)])
        index = index * table.size + key[symbol]  # a symbol that isn't fixed has letter 0
        stride = stride * table.size + (symbol == step.symbol)
    return table.start[np.uint64(length)] + index, stride


@inlined
def _memo_row(long: LongNgrams, step: Step, key: Ints, end: int, length: int) -> int:
    """The hash table's row for an n-gram with gaps for the new symbol. Any other n-gram in that row is evicted."""
    hashed = length
    for place in range(end - length + 1, end + 1):
        symbol = np.uint32(step.text[np.uint64(place)])
        hashed = next_random(hashed + (0 if symbol == step.symbol else key[symbol] + 1))
    row = hashed >> 40 & len(long.hashes) - 1
    if long.hashes[row] != hashed:
        long.hashes[row] = hashed
        for letter in range(long.costs.shape[1]):
            long.costs[row, letter] = _NOT_COMPUTED
    return row


@inlined
def _long_cost(
    long: LongNgrams, table: Conditionals, step: Step, key: Ints, end: int, length: int, letter: int
) -> float:
    """The cost of an n-gram from the trie. The dense table's index of its first letters gives the state after them."""
    head = len(table.start) - 1
    index, stride = _locate(table, step, key, end - length + head, head)
    cost, state = 0.0, wide(long.states[index - table.start[head] + letter * stride])
    for place in range(end - length + head + 1, end + 1):
        symbol = step.text[place]
        cost, state = advance(long.model, state, FIRST_TOKEN + (letter if symbol == step.symbol else key[symbol]))
    return max(cost, 0.0)
