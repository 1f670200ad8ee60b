"""Bayesian decipherment by Gibbs sampling: Ravi & Knight 2011, section 2.2.

The plaintext's n-grams and the channel are each drawn from a Chinese restaurant process. The draws are exchangeable,
so a move takes the few that it touches out of the counts and scores them as the last ones. It tries only the words
that fit best between the neighbours. Shards sample against a snapshot of the counts, and are merged after each pass.

A move redraws one place or, as in the authors' paper on the Zodiac cipher, all the places of a symbol at once.
"""

import copy
import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from uncipher.core.arrays import Floats, Ints
from uncipher.core.budget import Budget
from uncipher.core.jit import inlined, kernel, wide
from uncipher.core.parallel import Mapper
from uncipher.lm.ngrams import END, FIRST_TOKEN, NO_HISTORY, START, Ngrams, advance
from uncipher.search.learning.shortlist import Bigrams, add_neighbour, begin_scores, offer
from uncipher.search.learning.tally import Tally, add, count_of, mixed, pair_key, slot_of
from uncipher.search.problem import FREE

SOURCE_CONCENTRATION, CHANNEL_CONCENTRATION = 1e4, 0.01  # the paper's values
CHOICES = 100  # the words that a move of one place tries
# During the burn-in a symbol's temperature is its count to the HEAT_POWER, times a factor that falls from HOT to
# COLD, as in `anneal`. The values were chosen on Spanish and French codes.
HOT, COLD, HEAT_POWER = 1.0, 0.1, 0.8
BURN_IN = 0.9  # the share of the passes whose samples are discarded
_MARGIN = 10.0  # a word whose bigram score is further behind than this, in nats times the temperature, isn't tried
_WHOLE_CHOICES = 12  # the words that a move of a whole symbol tries; it must score every place for each
_PLACES_A_CALL = 2000  # the kernel returns after about so many places, so that Python can check the budget


class Story(NamedTuple):
    """The generative story and the ciphertext, which stay the same through the passes.

    The text's first place must be locked. It serves only as history, and so does each START.
    """

    text: Ints  # the symbol at each place
    locks: Ints  # each symbol's known word, or FREE
    group: Ints  # of each symbol; a word has a channel of its own for each group
    base: Floats  # of each symbol: its probability under the base distribution of the channel
    model: Ngrams  # the base distribution of the plaintext
    bigrams: Bigrams
    order: int
    words: int  # a free symbol stands for a token from FIRST_TOKEN up to, but not including, this
    source: float = SOURCE_CONCENTRATION
    channel: float = CHANNEL_CONCENTRATION


class Moves(NamedTuple):
    """The moves of one pass. Move `m` draws one word for all of `places[first[m] : first[m + 1]]`."""

    places: Ints  # in rising order within a move
    first: Ints
    temperature: Floats  # of each move
    uniform: Floats  # of each move: the random number that decides its draw


class _Sample(NamedTuple):
    words: Ints  # the current word at each place
    tally: Tally  # the counts of n-grams, of their histories, and of pairs of symbol and word
    written: Ints  # how often each word is used, by group and word
    log_written: Floats  # the log of `written` plus the channel's concentration
    first_reading: Ints  # where each symbol's run of `readings` starts
    readings: Ints  # for each symbol in turn, the words that it had in the snapshot


class _Scratch(NamedTuple):
    scores: Floats  # of each word, by bigrams
    times: Ints  # for each row of the bigrams, how often that neighbour stands beside the move's places
    ends: Ints  # the last places of the n-grams that a move touches
    undo: Ints  # the slots of the tally that `_source` has changed; a slot that was empty is stored as `~slot`
    choices: Ints  # the shortlist of words
    best: Floats  # their scores


def place_moves(story: Story, temperature: float, random: np.random.Generator) -> Moves:
    """Return a move for each free place, in the order of the text."""
    places = np.flatnonzero(story.locks[story.text] == FREE)
    return Moves(places, np.arange(len(places) + 1), np.full(len(places), temperature), random.random(len(places)))


def symbol_moves(story: Story, heat: Callable[[Ints], Floats], random: np.random.Generator) -> Moves:
    """Return a move for each free symbol, in random order. `heat` turns the symbols' counts into temperatures."""
    places = np.flatnonzero(story.locks[story.text] == FREE)
    turn = random.permutation(len(story.locks))[story.text[places]]
    sizes = np.bincount(turn)
    sizes = sizes[sizes > 0]
    first = np.append(0, np.cumsum(sizes))
    return Moves(places[np.argsort(turn, kind="stable")], first, heat(sizes).astype(float), random.random(len(sizes)))


def scheduled_moves(story: Story, number: int, passes: int, random: np.random.Generator) -> Moves:
    """Return the moves of pass `number`: of whole symbols during the burn-in, and of single places after it."""
    if is_kept(number, passes):
        return place_moves(story, 1.0, random)
    heat = HOT * (COLD / HOT) ** (number / (BURN_IN * passes))
    return symbol_moves(story, lambda counts: np.maximum(heat * counts**HEAT_POWER, 1), random)


def is_kept(number: int, passes: int) -> bool:
    """Return whether pass `number` is after the burn-in, so that its sample counts towards the key."""
    return number >= BURN_IN * passes


def sample(
    story: Story, words: Ints, moves: Moves, shards: int = 1, mapper: Mapper = map, budget: Budget | None = None
) -> Ints:
    """Return the word at each place after one pass of moves, or after as many of them as the budget allows."""
    symbol, reading = np.divmod(np.unique(story.text.astype(np.int64) << 32 | words), 2**32)
    written = np.zeros((story.group.max() + 1, len(story.bigrams.base)), np.int32)
    np.add.at(written, (story.group[story.text], words), 1)
    first_reading = np.searchsorted(symbol, np.arange(len(story.locks) + 1))
    tally, logs = (
        Tally.empty((4 + 5 * story.order / shards) * len(words)),
        np.log(written + story.channel, dtype=np.float32),
    )
    snapshot = _Sample(words, tally, written, logs, first_reading, reading)
    _count_all(story, snapshot)
    # The shards get equal work, where a move costs as much as its places and four more.
    work = moves.first + 4 * np.arange(len(moves.first))
    cuts = np.append(np.searchsorted(work, np.arange(shards) * work[-1] / shards), len(work) - 1)
    merged = words.copy()
    run_shard = partial(_run_shard, story, snapshot, moves, budget or Budget())
    for shard, drawn in enumerate(mapper(run_shard, cuts[:-1], cuts[1:])):
        places = moves.places[moves.first[cuts[shard]] : moves.first[cuts[shard + 1]]]
        merged[places] = drawn[places]
    return merged


def _run_shard(story: Story, snapshot: _Sample, moves: Moves, budget: Budget, first: int, last: int) -> Ints:
    """Make the moves from `first` to `last` on a copy of the snapshot, and return its words."""
    own = copy.deepcopy(snapshot)
    most = story.order * int(np.diff(moves.first).max(initial=1))
    scratch = _Scratch(
        np.zeros(story.words, np.float32),
        np.zeros(2 * len(story.bigrams.base), np.int32),
        np.zeros(most, np.int64),
        np.zeros(2 * most, np.int64),
        np.zeros(CHOICES, np.int32),
        np.zeros(CHOICES),
    )
    while first < last and not budget.spent:
        stop = min(last, int(np.searchsorted(moves.first, moves.first[first] + _PLACES_A_CALL)))
        _make_moves(story, own, moves, int(first), int(stop), scratch)
        first = stop
    return own.words


@inlined
def _history_start(story: Story, words: Ints, end: int) -> int:
    return end - 1 if words[end - 1] == START else max(end - story.order + 1, 0)


@inlined
def _ngram_keys(story: Story, words: Ints, end: int) -> tuple[int, int]:
    """Return the tally's keys for the history of the n-gram that ends at `end`, and for the n-gram itself."""
    key = wide(2**61)
    for place in range(_history_start(story, words, end), end):
        key = mixed(key, wide(words[place]))
    return mixed(key, wide(-1)), mixed(key, wide(words[end]))


@kernel
def _count_all(story: Story, state: _Sample) -> None:
    """Count the whole sample into an empty tally."""
    for end in range(1, len(state.words)):
        if state.words[end] != START:
            for key in _ngram_keys(story, state.words, end):
                add(state.tally, key, wide(1))
            add(state.tally, pair_key(story.text[end], state.words[end]), wide(1))


@inlined
def _count_move(story: Story, state: _Sample, places: Ints, ends: Ints, change: int) -> None:
    """Add a move's n-grams and channel draws to the counts, or take them out if `change` is -1."""
    for end in ends:
        for key in _ngram_keys(story, state.words, end):
            add(state.tally, key, change)
    for place in places:
        group, word = story.group[story.text[place]], state.words[place]
        add(state.tally, pair_key(story.text[place], word), change)
        state.written[group, word] += change
        state.log_written[group, word] = math.log(state.written[group, word] + story.channel)


@kernel
def _make_moves(story: Story, state: _Sample, moves: Moves, first: int, last: int, scratch: _Scratch) -> None:
    """For each move, take its draws out of the counts, draw a word from its shortlist, and count the new draws."""
    for move in range(first, last):
        places, temperature = moves.places[moves.first[move] : moves.first[move + 1]], moves.temperature[move]
        size = 0
        for place in places:
            for end in range(max(place, scratch.ends[size - 1] + 1 if size else 0), place + story.order):
                if end >= len(state.words) or state.words[end] == START:
                    break
                scratch.ends[size], size = end, size + 1
        ends = scratch.ends[:size]
        _count_move(story, state, places, ends, wide(-1))
        count = _choose_words(story, state, places, _MARGIN * temperature, scratch)
        choices, weights, most, total = scratch.choices[:count], scratch.best[:count], -np.inf, 0.0
        for k in range(count if count > 1 else 0):
            for place in places:
                state.words[place] = choices[k]
            weights[k] = _channel(story, state, places, wide(choices[k])) + _source(story, state, ends, scratch.undo)
            most = max(most, weights[k])
        for k in range(count if count > 1 else 0):
            weights[k] = total = total + math.exp((weights[k] - most) / temperature)
        drawn = 0
        while drawn + 1 < count and weights[drawn] < moves.uniform[move] * total:
            drawn += 1
        for place in places:
            state.words[place] = choices[drawn]
        _count_move(story, state, places, ends, wide(1))


@kernel
def _choose_words(story: Story, state: _Sample, places: Ints, margin: float, scratch: _Scratch) -> int:
    """Put the words to try in `scratch.choices`, and return how many they are."""
    bigrams, scores, text, symbol = story.bigrams, scratch.scores, story.text, story.text[places[0]]
    begin_scores(bigrams, float(len(places)), float(len(places)), scores)
    # The first round counts each neighbour. The second adds its row of bigrams once, and clears the count.
    for summing in (True, False):
        for place in places:
            for side, other in enumerate((place - 1, place + 1)):
                if other < len(text) and (len(places) == 1 or text[other] != symbol):
                    row = (END if state.words[other] == START else state.words[other]) + side * len(bigrams.base)
                    if not summing and scratch.times[row]:
                        add_neighbour(bigrams, row, float(scratch.times[row]), scores)
                    scratch.times[row] = scratch.times[row] + 1 if summing else 0
    width = CHOICES if len(places) == 1 else _WHOLE_CHOICES
    choices, best = scratch.choices[:width], scratch.best[:width]
    for k in range(width):
        best[k] = -np.inf
    for word in state.readings[state.first_reading[symbol] : state.first_reading[symbol + 1]]:
        offer(choices, best, wide(word), scores[word] + _channel(story, state, places, wide(word)))
        scores[word] = -np.inf
    # For a word that is new to the symbol, the channel's log probability is at most
    # `fresh - max(draws * logs[word], floor)`. That bound rules out most words without a look-up in the tally.
    fresh, draws = _log_rising_factorial(story.channel * story.base[symbol], len(places)), np.float32(len(places))
    logs, floor = state.log_written[story.group[symbol]], np.float32(_log_rising_factorial(story.channel, len(places)))
    for word in range(len(scores)):
        scores[word] -= max(draws * logs[word], floor)
    cut = np.float32(best[0] - margin - fresh)
    for word in range(FIRST_TOKEN, len(scores)):
        if scores[word] > cut:
            score = scores[word] + max(draws * logs[word], floor) + _channel(story, state, places, wide(word))
            offer(choices, best, wide(word), score)
            cut = np.float32(max(best[0] - margin, best[-1]) - fresh)
    count = 1
    while count < width and best[count] > best[0] - margin:
        count += 1
    return count


@inlined
def _log_rising_factorial(weight: float, draws: int) -> float:
    """Return the log of weight * (weight + 1) * ..., with `draws` factors."""
    return math.log(weight) if draws == 1 else math.lgamma(weight + draws) - math.lgamma(weight)


@inlined
def _channel(story: Story, state: _Sample, places: Ints, word: int) -> float:
    """Return the log probability that the word is written as the move's symbol at all of its places."""
    symbol = story.text[places[0]]
    own = story.channel * story.base[symbol] + count_of(state.tally, pair_key(symbol, word))
    return _log_rising_factorial(own, len(places)) - _log_rising_factorial(
        story.channel + state.written[story.group[symbol], word], len(places)
    )


@kernel
def _source(story: Story, state: _Sample, ends: Ints, undo: Ints) -> float:
    """Return the log probability of drawing next the n-grams that end at `ends`.

    Each is added to the tally before the next is scored, and the tally is restored at the end.
    """
    total = 0.0
    for k, end in enumerate(ends):
        cost, history = 0.0, wide(NO_HISTORY)
        for place in range(_history_start(story, state.words, end), end + 1):
            cost, history = advance(story.model, history, wide(state.words[place]))
        context, ngram = _ngram_keys(story, state.words, end)
        seen, known = count_of(state.tally, ngram), count_of(state.tally, context)
        total += math.log((story.source * math.exp(-cost) + seen) / (story.source + known))
        for j, key in enumerate((context, ngram)):
            slot = slot_of(state.tally, key)
            undo[2 * k + j] = slot if state.tally.keys[slot] else ~slot
            state.tally.keys[slot] = key
            state.tally.counts[slot] += 1
    for k in range(2 * len(ends) - 1, -1, -1):
        state.tally.counts[max(undo[k], ~undo[k])] -= 1
        if undo[k] < 0:
            state.tally.keys[~undo[k]] = 0
    return total
