"""Fitted machines as plain arrays, and their decisions for new rows."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from pycaretfolds.core.arrays import FloatArray, IntArray
from pycaretfolds.core.compiled import LeanKernel
from pycaretfolds.core.threads import stop_if_abandoned
from pycaretfolds.models.svm.kernel_functions import (
    KernelFunction,
    Packed,
    Points,
    as_points,
    fill_values,
)

_PRODUCTS_AT_ONCE = 2**26
_WORK_TO_COPY = 64


def batches(count: int, products_each: int) -> Iterator[slice]:
    """Cut work into pieces, between which Ctrl-C is heard."""
    length = _PRODUCTS_AT_ONCE // max(products_each, 1) + 1
    for start in range(0, count, length):
        stop_if_abandoned()
        yield slice(start, start + length)


@dataclass(frozen=True, eq=False)
class Machine:
    """A decision is the kernel with the training `rows`, times `weights`, less `threshold`."""

    rows: IntArray
    weights: FloatArray
    threshold: float
    objective: float
    steps: int


@dataclass(frozen=True, eq=False)
class Machines:
    """Machines with one kernel. `vectors` are the scaled training rows numbered in `support`."""

    function: KernelFunction
    support: IntArray
    vectors: FloatArray
    members: tuple[Machine, ...]

    def planes(self) -> FloatArray:
        """Return, for a linear kernel, each machine's coefficients on the scaled columns."""
        return np.array(
            [
                (one.weights[:, None] * self.vectors[self.support.searchsorted(one.rows)]).sum(0)
                for one in self.members
            ]
        )

    def decisions(self, x: FloatArray) -> FloatArray:
        """Return each machine's value for each scaled row, shaped (machines, rows)."""
        if self.function.kind == "linear":
            vectors, count = self.planes(), len(self.members)
            used, weights, ends = np.arange(count), np.ones(count), np.arange(count) + 1
        else:
            vectors = self.vectors
            used = self.support.searchsorted(np.concatenate([one.rows for one in self.members]))
            weights = np.concatenate([one.weights for one in self.members])
            ends = np.cumsum([len(one.rows) for one in self.members])
        # Distances do not change with the origin, but their rounding does.
        origin = vectors[0] if self.function.uses_distances and len(vectors) else 0.0
        points, sums = as_points(vectors - origin), np.empty((len(x), len(self.members)))
        function, values = self.function.packed_to_predict, np.empty(len(vectors))
        each = points.columns.size + len(used) + _WORK_TO_COPY * x.shape[1]
        for batch in batches(len(x), each):
            rows = as_points(x[batch] - origin)
            fill = _fill_sums.sized(each * len(rows.squares))
            fill(function, points, rows, used, weights, ends, values, sums[batch])
        return np.asarray((sums - [one.threshold for one in self.members]).T)


@LeanKernel
def _fill_sums(
    function: Packed,
    vectors: Points,
    rows: Points,
    used: IntArray,
    weights: FloatArray,
    ends: IntArray,
    values: FloatArray,
    sums: FloatArray,
) -> None:
    for row in range(len(sums)):
        fill_values(function, vectors, rows, row, values)
        start = 0
        for machine, end in enumerate(ends):
            total = 0.0
            for term in range(start, end):
                total += weights[term] * values[used[term]]
            sums[row, machine], start = total, end
