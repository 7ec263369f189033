"""How much worse each tree predicts its out-of-bag rows when one column is shuffled."""

import numpy as np

from pycaretfolds.core.arrays import FloatArray, IntArray
from pycaretfolds.core.compiled import LeanKernel, subroutine
from pycaretfolds.models.ranger.bags import Bags
from pycaretfolds.models.ranger.generator import shuffle
from pycaretfolds.models.ranger.trees import STEPS_PER_WALK, Trees, descend
from pycaretfolds.models.ranger.workspace import CLASSIFICATION, REGRESSION, Outcome


def rises_in_loss(trees: Trees, bags: Bags, x: FloatArray, outcome: Outcome) -> FloatArray:
    """Return the rises, shaped (trees, columns). Each tree's generator continues."""
    used = np.zeros((trees.tree_count, x.shape[1]), bool)
    owners, splits = np.repeat(np.arange(len(used)), np.diff(trees.roots)), trees.child > 0
    used[owners[splits], trees.column[splits]] = True
    used[:, 0] = True  # ranger's leaves name the first column, so it is always shuffled
    rises, scratch = np.zeros(used.shape), np.empty((3, len(x)), np.uint32)
    _fill.sized(STEPS_PER_WALK * used.sum() * len(x))(trees, bags, x, outcome, used, scratch, rises)
    return rises


@LeanKernel
def _fill(
    trees: Trees,
    bags: Bags,
    x: FloatArray,
    outcome: Outcome,
    used: IntArray,
    scratch: IntArray,
    rises: FloatArray,
) -> None:
    at, walking = scratch[0], scratch[1]
    for tree in range(len(rises)):
        rows = bags.left_out[tree, : bags.left_out_counts[tree]]
        donors = scratch[2, : len(rows)]
        for i in range(len(rows)):
            donors[i] = rows[i]
        descend(trees, tree, x, rows, donors, x.shape[1], at, walking)
        accuracy = _accuracy(trees, tree, outcome, rows, at)
        for column in range(x.shape[1]):
            if used[tree, column]:
                shuffle(bags.states[tree], donors)
                descend(trees, tree, x, rows, donors, column, at, walking)
                rises[tree, column] = accuracy - _accuracy(trees, tree, outcome, rows, at)


@subroutine
def _accuracy(trees: Trees, tree: int, outcome: Outcome, rows: IntArray, at: IntArray) -> float:
    """Return 1 less the mean loss."""
    values, shares = trees.value[trees.roots[tree] :], trees.shares[trees.first_shares[tree] :]
    total = 0.0
    for i in range(len(rows)):
        value, row = values[at[i]], rows[i]
        if outcome.kind == REGRESSION:
            gap = value - outcome.numbers[row]
        elif outcome.kind == CLASSIFICATION:
            gap = 0.0 if value == outcome.labels[row] else 1.0
        else:
            gap = 1 - shares[np.uint64(value), outcome.labels[row]]
        total += gap * gap
    return 1 - total / len(rows)
