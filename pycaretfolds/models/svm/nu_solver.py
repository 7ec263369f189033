"""The machines with `nu`, as Chang and Lin (2001, 2002) describe them.

Their weights start from a total that `nu` sets. Its last bit decides later ties between steps, and
so where the solver stops: the products here keep R's order.
"""

from dataclasses import dataclass, replace

import numpy as np

from pycaretfolds.core.arrays import FloatArray, IntArray
from pycaretfolds.core.errors import InputError
from pycaretfolds.models.svm.machines import Machine
from pycaretfolds.models.svm.solver import Search, Solver


@dataclass(frozen=True, eq=False)
class NuSolver(Solver):
    """`nu` is at most the share of support vectors, and at least that of margin errors."""

    nu: float

    def separate(self, rows: IntArray, signed_weights: FloatArray, cost: float) -> Machine:
        signs, total = np.sign(signed_weights), self.nu * len(rows) / 2
        start = np.zeros(len(rows))
        for sign in (1, -1):
            count = int(np.count_nonzero(signs == sign))
            if total > count:
                raise InputError(
                    f"`nu` is {self.nu:g}, which is over twice the smaller class's share of some "
                    "pair of classes. Lower it."
                )
            start[signs == sign] = sign * _shared_out(total, 1, count)
        search = Search(self, rows, np.zeros(len(rows)), signs, by_sign=True)
        search.start_at(start)
        machine = search.machine(cost)
        positive, negative = search.levels()
        margin = (negative - positive) / 2
        if not 0 < margin < np.inf:
            way_out = "Lower" if margin > 0 else "Raise"
            raise InputError(
                f"The SVM has no usable margin at this `nu`, so R returns junk. {way_out} it."
            )
        return replace(
            machine, weights=machine.weights * (1 / margin), threshold=machine.threshold / margin
        )

    def regress(self, rows: IntArray, y: FloatArray, cost: float, epsilon: float) -> Machine:
        start = _shared_out(cost * self.nu * len(y) / 2, cost, len(y))
        bounds = np.repeat([cost, -cost], len(y))
        search = Search(self, np.tile(rows, 2), np.tile(y, 2), bounds, by_sign=True)
        search.start_at(np.r_[start, -start])
        return search.machine(cost, copies=2)


class OneClassSolver(NuSolver):
    """Its "regression" ignores the outcome, and is positive where the rows are dense."""

    def regress(self, rows: IntArray, y: FloatArray, cost: float, epsilon: float) -> Machine:
        if self.nu == 1:
            raise InputError("`nu` must be below 1 for one class, or every row is an outlier.")
        search = Search(self, rows, np.zeros(len(rows)), np.ones(len(rows)))
        search.start_at(_shared_out(self.nu * len(rows), 1, len(rows)))
        return search.machine(cost)


def _shared_out(total: float, most: float, count: int) -> FloatArray:
    """Give each of `count` weights in turn as much as it can take of what is left."""
    left = np.subtract.accumulate(np.r_[total, np.full(count - 1, most)])
    return np.asarray(left.clip(0, most))
