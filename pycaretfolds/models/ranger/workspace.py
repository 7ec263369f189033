"""What the growing kernel reads, and the scratch arrays that it works in.

A numeric outcome is handled as a single class to which each row adds its value, where a row of a
class adds 1. The variance and Gini scores are then one formula.
"""

from typing import NamedTuple

import numpy as np

from pycaretfolds.core.arrays import Array, BoolArray, FloatArray, IntArray
from pycaretfolds.models.ranger.generator import WORDS

REGRESSION, CLASSIFICATION, PROBABILITY = range(3)
BEST_CUT, RANDOM_CUT, MAXSTAT = range(3)


class Ranked(NamedTuple):
    """Column `c` of row `r` is `values[starts[c] + ranks[c, r]]`. A gap ranks last."""

    ranks: IntArray
    values: FloatArray
    starts: IntArray

    @classmethod
    def of(cls, columns: list[FloatArray]) -> "Ranked":
        ranks, distinct = np.empty((len(columns), len(columns[0])), np.uint32), []
        for position, column in enumerate(columns):
            values, ranks[position] = np.unique(column, return_inverse=True)
            distinct.append(values)
        return cls(ranks, np.concatenate(distinct), np.cumsum([0, *map(len, distinct)]))


class Outcome(NamedTuple):
    """`labels` number the classes by first appearance. `ranks` is filled only for maxstat."""

    kind: int
    labels: IntArray
    numbers: FloatArray
    ranks: IntArray
    class_weights: FloatArray


class Rules(NamedTuple):
    """How nodes are split. A `partitioned` column holds codes, and is split into sets of them."""

    rule: int
    mtry: int
    node_size: int
    bucket_size: int
    depth: int
    random_cuts: int
    alpha: float
    partitioned: BoolArray


class Entries(NamedTuple):
    """One node's rows. Each stands for `sizes` draws, and adds `amounts` to its class's total.

    `totals` has those of the node by class, then its size. `side` is the same for one side.
    """

    rows: IntArray
    labels: IntArray
    amounts: FloatArray
    sizes: FloatArray
    totals: FloatArray
    side: FloatArray
    class_weights: FloatArray


class Tally(NamedTuple):
    """`sums` has `Entries.totals` for each rank. `occupied` lists the ranks in use, ascending.

    `bits` flags those ranks, and `summary` the words of `bits` in use, which spares a sort.
    """

    sums: FloatArray
    ranks: IntArray
    occupied: IntArray
    bits: Array
    summary: Array


class Scratch(NamedTuple):
    """`listed` has a tree's rows, of which node `i` owns `spans[i, 0]` up to `spans[i, 1]`."""

    listed: IntArray
    spans: IntArray
    pool: IntArray
    keys: FloatArray
    goes_right: IntArray
    p_values: FloatArray
    spare_state: Array


def workspace(
    ranked: Ranked, outcome: Outcome, rules: Rules, bag_size: int
) -> tuple[Entries, Tally, Scratch]:
    """Allocate what one thread needs."""
    width = len(outcome.class_weights) + 1
    most_ranks = max(int(np.diff(ranked.starts).max()), len(outcome.ranks))
    rows, labels, listed, ranks, occupied = np.empty((5, bag_size + 1), np.uint32)
    amounts, sizes, keys = np.empty((3, bag_size))
    totals, side = np.empty((2, width))
    words = most_ranks // 64 + 1
    bits, summary = np.zeros(words, np.uint64), np.zeros(words // 64 + 1, np.uint64)
    return (
        Entries(rows, labels, amounts, sizes, totals, side, outcome.class_weights),
        Tally(np.zeros((most_ranks, width)), ranks, occupied, bits, summary),
        Scratch(
            listed,
            np.empty((2 * bag_size, 2), np.int32),
            np.arange(len(ranked.ranks), dtype=np.uint32),
            keys,
            np.zeros(bag_size + 1, np.int64),
            np.empty(rules.mtry),
            np.empty(WORDS + 1, np.uint64),
        ),
    )
