"""How often each pair of training rows ends in the same leaf."""

import numpy as np

from pycaretfolds.core.arrays import BoolArray, FloatArray, IntArray
from pycaretfolds.core.compiled import LeanKernel
from pycaretfolds.models.forest.row_lists import Predictors
from pycaretfolds.models.forest.trees import Trees, Walk, find_leaves


def proximities(trees: Trees, predictors: Predictors, counted: BoolArray) -> FloatArray:
    """Return that share, of the trees in which both rows are `counted`, shaped (trees, rows)."""
    rows = counted.shape[1]
    together, earlier = np.zeros((rows, rows)), np.zeros(rows, np.int64)
    latest = np.zeros(np.diff(trees.roots).max(), np.int64)
    loop = _count_pairs.sized(20 * counted.size)
    loop(trees, predictors, counted, Walk.of(rows), latest, earlier, together)
    flags = counted.astype(np.float32)  # its sums of ones are exact
    together /= np.maximum(flags.T @ flags, 1)
    np.fill_diagonal(together, 1)
    return together


@LeanKernel
def _count_pairs(
    trees: Trees,
    predictors: Predictors,
    counted: BoolArray,
    walk: Walk,
    latest: IntArray,
    earlier: IntArray,
    together: FloatArray,
) -> None:
    """A leaf's rows form a chain, from its `latest` through each one's `earlier`."""
    for tree in range(len(counted)):
        find_leaves(trees, tree, predictors.columns, predictors.levels, walk, len(earlier))
        latest[:] = -1
        for row in range(len(earlier)):
            if counted[tree, row]:
                other = earlier[row] = latest[walk.leaves[row]]
                latest[walk.leaves[row]] = row
                while other >= 0:
                    together[row, other] += 1
                    together[other, row] += 1
                    other = earlier[other]
