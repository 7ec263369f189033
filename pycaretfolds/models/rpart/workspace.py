"""The arrays and rules that rpart's kernels work on, in tuples that numba can read."""

from typing import NamedTuple

from pycaretfolds.core.arrays import BoolArray, FloatArray, IntArray


class TreeInput(NamedTuple):
    """The rows and the rules. Regression has no `scales` and `priors`, the classes' weights."""

    columns: FloatArray
    levels: IntArray
    has_gaps: BoolArray
    y: FloatArray
    weights: FloatArray
    scales: FloatArray
    priors: FloatArray
    information: bool
    minsplit: int
    minbucket: int
    maxdepth: int
    cp: float


class NodeRecords(NamedTuple):
    """What is known of each node. Its rows are `order[:, start:stop]`.

    R's left child, the one with the lower outcome, is the high one if `flipped`. Rows that went
    to neither child come last.
    """

    parent: IntArray
    start: IntArray
    stop: IntArray
    flipped: BoolArray
    risk: FloatArray
    complexity: FloatArray
    totals: FloatArray
    improvements: FloatArray
