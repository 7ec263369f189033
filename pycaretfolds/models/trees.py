"""Binary trees as flat arrays, and the walk down them, for rpart and gbm."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from pycaretfolds.core.arrays import Array, FloatArray, IntArray
from pycaretfolds.core.compiled import Kernel
from pycaretfolds.core.errors import InputError
from pycaretfolds.models.protocol import Sample

LOW, HIGH = -1, 1

_CELLS_AT_ONCE = 2**22


class Nodes(NamedTuple):
    """One entry per node. A node's children are `child` (low) and `child + 1`; a leaf has 0.

    Numbers below `threshold` go low. A split on a factor has a NaN threshold and a row of
    `sides` that holds LOW or HIGH for each level, or 0 for a level it cannot place. Such a
    level, or a gap, goes to the node's `missing` child, or stops at the node if that is 0.
    """

    child: IntArray
    missing: IntArray
    column: IntArray
    threshold: FloatArray
    sides: Array
    value: FloatArray

    @classmethod
    def blank(cls, count: int, levels: IntArray) -> "Nodes":
        """Make room for `count` nodes."""
        child, missing, column = np.zeros((3, count), np.int32)
        sides = np.zeros((count, levels.max(initial=0)), np.int8)
        return cls(child, missing, column, np.zeros(count), sides, np.zeros(count))

    def first(self, count: int) -> "Nodes":
        """Copy the nodes in use."""
        return Nodes(*(part[:count].copy() for part in self))  # type: ignore[arg-type]

    def descend(self, x: FloatArray, starts: IntArray) -> IntArray:
        """Return where rows stop, from `starts` shaped (trees, rows) or (trees, 1)."""
        at = np.empty((len(starts), len(x)), np.int32)
        at[:] = starts
        _descend.sized(8 * at.size)(self, kernel_array(x), at)
        return at

    def leaf_values(self, x: FloatArray, roots: IntArray) -> Iterator[FloatArray]:
        """Yield every tree's predictions, shaped (trees, rows), for one block of rows at a time."""
        for start in range(0, len(x), block := _CELLS_AT_ONCE // len(roots) + 1):
            yield self.value[self.descend(x[start : start + block], roots[:, None])]


@Kernel
def _descend(nodes: Nodes, x: FloatArray, at: IntArray) -> None:
    child, missing, column, threshold, sides, _ = nodes
    for tree in range(at.shape[0]):
        for row in range(at.shape[1]):
            node = np.uint32(at[tree, row])
            while child[node]:
                value = x[row, np.uint32(column[node])]
                high = value >= threshold[node]
                if np.isnan(threshold[node]) or np.isnan(value):
                    side = 0 if np.isnan(value) else sides[node, int(value)]
                    if side == 0 and missing[node] == 0:
                        break
                    if side == 0:
                        node = np.uint32(missing[node])
                        continue
                    high = side == HIGH
                node = np.uint32(child[node] + high)
            at[tree, row] = node


def kernel_array(values: Array) -> FloatArray:
    """Return floats in the one form that kernels are compiled for: C-ordered and writable."""
    return np.require(values, np.float64, ["C", "W"])


def row_weights(sample: Sample) -> FloatArray:
    """Return the case weights, or ones."""
    if sample.weights is None:
        return np.ones(len(sample.y))
    if not sample.weights.any():
        raise InputError("Every one of these training rows has a weight of zero.")
    return kernel_array(sample.weights)


def level_counts(sample: Sample) -> IntArray:
    """Count each column's levels: 0 for one that is split as a number."""
    counts = np.zeros(len(sample.names), np.int64)
    for column, levels in (sample.factors or {}).items():
        counts[column] = len(levels)
    return counts


def reject_many_levels(names: Sequence[str], levels: IntArray, most: int, method: str) -> None:
    """Refuse a factor with more levels than the method can split."""
    if levels.max(initial=0) > most:
        name = names[int(levels.argmax())]
        raise InputError(
            f"{method} takes factors of at most {most} levels, but {name!r} has "
            f"{levels.max()}. Merge levels, or use a formula, which makes dummy columns."
        )
