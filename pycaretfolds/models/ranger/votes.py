"""Adding up the trees' answers, in their order, and ranger's way of breaking a tied vote."""

import functools
import struct
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pycaretfolds.core.arrays import FloatArray, IntArray
from pycaretfolds.core.compiled import LeanKernel
from pycaretfolds.models.ranger.generator import WORDS, next_below, start
from pycaretfolds.models.ranger.trees import NOT_ASKED, Trees
from pycaretfolds.models.ranger.workspace import CLASSIFICATION, REGRESSION

# A hash table of GNU's C++ library moves on to the next of these sizes when it is full.
_TABLE_SIZES = (13, 29, 59, 127, 257, 541, 1109, 2357, 5087, 10273, 20753, 42043, 85229)


@dataclass(frozen=True, eq=False)
class Votes:
    """Each row's `sums` by class, from `counts` trees. `arrivals` numbers a class's first vote."""

    kind: int
    sums: FloatArray
    counts: IntArray
    arrivals: IntArray

    @classmethod
    def blank(cls, kind: int, rows: int, classes: int) -> "Votes":
        arrivals = np.zeros((rows if kind == CLASSIFICATION else 0, classes), np.int32)
        return cls(kind, np.zeros((rows, classes)), np.zeros(rows, np.int32), arrivals)

    def add(self, trees: Trees, leaves: IntArray) -> None:
        """Count the next block of trees."""
        _add.sized(leaves.size)(self.kind, trees, leaves, self.sums, self.counts, self.arrivals)

    def means(self) -> FloatArray:
        """Return a column of numbers, or each class's probability. A row never asked has NaN."""
        return self.sums / np.where(self.counts, self.counts, np.nan)[:, None]

    def winners(self, class_values: FloatArray, seed: int) -> IntArray:
        """Return the classes with the most votes, or -1 for a row never asked."""
        leads = self.sums == self.sums.max(axis=1, keepdims=True)
        winners = np.where(self.counts, leads.argmax(axis=1), -1)
        tied = np.flatnonzero((leads.sum(axis=1) > 1) & (self.counts > 0))
        hashes = list(map(_hash, class_values)) if len(tied) else []

        @functools.cache
        def winner(voted: tuple[int, ...], leading: tuple[bool, ...]) -> int:
            leaders = [one for one in _table_order(voted, hashes) if leading[one]]
            return leaders[_first_draw(seed, len(leaders))]

        orders = np.argsort(self.arrivals[tied], axis=1).tolist()
        unvoted = (self.sums[tied] == 0).sum(axis=1)
        for row, order, skipped in zip(tied, orders, unvoted, strict=True):
            winners[row] = winner(tuple(order[skipped:]), tuple(leads[row].tolist()))
        return winners


@LeanKernel
def _add(
    kind: int,
    trees: Trees,
    leaves: IntArray,
    sums: FloatArray,
    counts: IntArray,
    arrivals: IntArray,
) -> None:
    for tree in range(len(leaves)):
        values, shares = trees.value[trees.roots[tree] :], trees.shares[trees.first_shares[tree] :]
        for row in range(leaves.shape[1]):
            # Two rows in three are in a tree's bag. Adding nothing for them spares a wrong guess.
            asked = int(leaves[tree, row] != NOT_ASKED)
            value = values[np.uint64(leaves[tree, row])] if asked else 0.0
            counts[row] += asked
            if kind == REGRESSION:
                sums[row, 0] += value
            elif kind == CLASSIFICATION:
                label = np.uint64(value)
                if sums[row, label] < asked:
                    arrivals[row, label] = counts[row]
                sums[row, label] += asked
            else:
                for k in range(sums.shape[1]):
                    sums[row, k] += asked * shares[np.uint64(value), k]


@functools.lru_cache(64)
def _first_draw(seed: int, count: int) -> int:
    """ranger breaks every row's tie on a fresh copy of one generator."""
    return _draw_once.sized(4 * WORDS)(np.empty(WORDS + 1, np.uint64), seed, count)


@LeanKernel
def _draw_once(state: IntArray, seed: int, count: int) -> int:
    start(state, seed)
    return next_below(state, count)


def _table_order(arrivals: Sequence[int], hashes: Sequence[int]) -> list[int]:
    """Order classes as a hash table lists them, after they have arrived in this order."""

    def insert(listed: list[int], one: int, size: int) -> None:
        sharing = (i for i, other in enumerate(listed) if (hashes[other] - hashes[one]) % size == 0)
        listed.insert(next(sharing, 0), one)

    sizes = iter(_TABLE_SIZES)
    size, listed = next(sizes), list[int]()
    for one in arrivals:
        if len(listed) == size:
            size, before, listed = next(sizes), listed, []
            for other in before:
                insert(listed, other, size)
        insert(listed, one, size)
    return listed


def _hash(value: float) -> int:
    """Hash a float as GNU's C++ library does, by Appleby's MurmurHash64A.

    >>> [_hash(code) % 13 for code in range(1, 14)]
    [8, 12, 2, 2, 12, 7, 9, 6, 4, 6, 12, 12, 3]
    """

    def multiplied(word: int) -> int:
        return word * 0xC6A4A7935BD1E995 % 2**64

    def mixed(word: int) -> int:
        return word ^ (word >> 47)

    (bits,) = struct.unpack("<Q", struct.pack("<d", value))
    state = multiplied(0xC70F6907 ^ multiplied(8) ^ multiplied(mixed(multiplied(bits))))
    return mixed(multiplied(mixed(state))) if value else 0
