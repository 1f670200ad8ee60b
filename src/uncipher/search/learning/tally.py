"""Counts in an open-addressing hash table, for the samplers' kernels.

A key is a 64-bit hash. It is never zero, because zero marks an empty slot.
"""

import math
from typing import NamedTuple

import numpy as np

from uncipher.core.arrays import Floats, Ints
from uncipher.core.jit import inlined, wide

_MIX = 0x2545F4914F6CDD1D


class Tally(NamedTuple):
    keys: Ints
    counts: Floats

    @classmethod
    def empty(cls, room: float) -> "Tally":
        """Return a table for fewer than `room` keys. It never grows, and a look-up in a full table wouldn't end."""
        slots = 2 ** math.ceil(math.log2(64 + room))
        return cls(np.zeros(slots, np.int64), np.zeros(slots))


@inlined
def mixed(key: int, token: int) -> int:
    """Return the hash of a sequence, given the hash of all but its last token."""
    key = (key + token) * _MIX
    return (key ^ (key >> 32)) * _MIX | 1


@inlined
def pair_key(one: int, other: int) -> int:
    return mixed(mixed(wide(1), wide(one)), wide(other))


@inlined
def slot_of(tally: Tally, key: int) -> int:
    """Return the slot that holds the key, or else the empty slot where it would go."""
    slot = (key >> 24) & (len(tally.keys) - 1)
    while tally.keys[slot] != key and tally.keys[slot] != 0:
        slot = (slot + 1) & (len(tally.keys) - 1)
    return slot


@inlined
def count_of(tally: Tally, key: int) -> float:
    return tally.counts[slot_of(tally, key)]


@inlined
def add(tally: Tally, key: int, change: float) -> None:
    slot = slot_of(tally, key)
    tally.keys[slot] = key
    tally.counts[slot] += change
