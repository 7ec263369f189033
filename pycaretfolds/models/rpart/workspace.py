"""The arrays and rules that rpart's kernels work on, in tuples that numba can read."""

from typing import NamedTuple

import numpy as np

from pycaretfolds.core.arrays import BoolArray, FloatArray, IntArray
from pycaretfolds.core.compiled import subroutine


class TreeInput(NamedTuple):
    """The rows and the rules. Regression has no `scales` and `priors`, the classes' weights.

    `loss` is by true class, then predicted class. `costs` divide each column's improvements.
    """

    columns: FloatArray
    levels: IntArray
    has_gaps: BoolArray
    has_weightless_rows: bool
    y: FloatArray
    weights: FloatArray
    scales: FloatArray
    priors: FloatArray
    loss: FloatArray
    costs: FloatArray
    information: bool
    minsplit: int
    minbucket: int
    maxdepth: int
    usesurrogate: int
    cp: float


class NodeRecords(NamedTuple):
    """What is known of each node. Its rows are `order[:, start:stop]`.

    R's left child, the one with the lower outcome, is the high one if `flipped`. Rows that went
    to neither child come last. Where surrogates were sought, the split itself gave a share
    `majority` of the weight to the side `heavier`.
    """

    parent: IntArray
    start: IntArray
    stop: IntArray
    flipped: BoolArray
    risk: FloatArray
    complexity: FloatArray
    totals: FloatArray
    majority: FloatArray
    heavier: IntArray

    @classmethod
    def blank(cls, count: int, classes: int) -> "NodeRecords":
        """Make room for `count` nodes."""
        parent, start, stop, heavier = np.zeros((4, count), np.int64)
        risk, complexity, majority = np.zeros((3, count))
        flipped, totals = np.zeros(count, np.bool_), np.zeros((count, classes))
        return cls(parent, start, stop, flipped, risk, complexity, totals, majority, heavier)


class Splits(NamedTuple):
    """A row of splits per node, best first, until a `score` of 0.

    `sides` holds LOW, HIGH or 0 for each level, or for numbers below and above the threshold.
    A node's rivals, of which its own split is the first, are scored by their improvement, and
    count the `rows` that they saw; for them LOW is R's left. Its surrogates are scored by their
    agreement, and count the `rows` that they placed.
    """

    score: FloatArray
    column: IntArray
    threshold: FloatArray
    rows: IntArray
    sides: IntArray

    @classmethod
    def blank(cls, count: int, most: int, levels: IntArray) -> "Splits":
        """Make room for `most` splits at each of `count` nodes."""
        score, threshold = np.zeros((2, count, most))
        column, rows = np.zeros((2, count, most), np.int32)
        sides = np.zeros((count, most, levels.max(initial=2)), np.int8)
        return cls(score, column, threshold, rows, sides)


class Scratch(NamedTuple):
    """Working space, as growth allocates none. `amounts` and `sums` have a column per class.

    `sums` are those of the low side, the high side, and both again at the best cut so far.
    """

    # For each row, or as long as the rows.
    went: IntArray
    listed: IntArray
    # For each node: its branch's risk and splits.
    risks: FloatArray
    splits: IntArray
    # For each level.
    amounts: FloatArray
    masses: FloatArray
    other_masses: FloatArray
    sizes: IntArray
    ranked: IntArray
    sides: IntArray
    trial: IntArray
    sums: FloatArray

    @classmethod
    def blank(cls, inputs: TreeInput, nodes: int) -> "Scratch":
        """Make room for a tree of up to this many nodes."""
        rows, width = len(inputs.y), max(len(inputs.priors), 1)
        levels = inputs.levels.max(initial=2)
        return cls(
            np.zeros(rows, np.int8),
            np.zeros(rows + 1, np.uint32),
            np.zeros(nodes),
            np.zeros(nodes, np.int64),
            np.zeros((levels, width)),
            np.zeros(levels),
            np.zeros(levels),
            np.zeros(levels, np.int64),
            np.zeros(levels, np.int64),
            np.zeros(levels, np.int8),
            np.zeros(levels, np.int8),
            np.zeros((4, width)),
        )


@subroutine
def keep_if_among_best(
    kept: Splits, node: int, score: float, column: int, threshold: float, rows: int, sides: IntArray
) -> None:
    """Insert a split after those that are as good."""
    most = kept.score.shape[1]
    for i in range(most - 1, -1, -1):
        if kept.score[node, i] >= score:
            return
        if i + 1 < most:
            kept.score[node, i + 1], kept.rows[node, i + 1] = (
                kept.score[node, i],
                kept.rows[node, i],
            )
            kept.column[node, i + 1] = kept.column[node, i]
            kept.threshold[node, i + 1] = kept.threshold[node, i]
            for level in range(len(sides)):
                kept.sides[node, i + 1, level] = kept.sides[node, i, level]
        kept.score[node, i], kept.column[node, i] = score, column
        kept.threshold[node, i], kept.rows[node, i] = threshold, rows
        for level in range(len(sides)):
            kept.sides[node, i, level] = sides[level]
