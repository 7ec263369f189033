"""Forward and backward selection by the residual sum of squares, as R's leaps does them."""

from dataclasses import dataclass

import numpy as np

from pycaretfolds.core.arrays import FloatArray, IntArray
from pycaretfolds.models.compact import centred, column_norms, compacted
from pycaretfolds.models.protocol import Sample
from pycaretfolds.rbase.least_squares import independent_columns
from pycaretfolds.stats.observations import times_root

#: leaps calls a column aliased when less than this share of its length is left.
_ALIASED = 5e-10
#: Columns whose gains are this close differ by rounding, and the first of them is chosen.
_TIED = 1e-9


@dataclass(frozen=True, eq=False)
class Nested:
    """The best subsets: that of size k is the first k of `order`.

    Row k of `coefficients` and of `rss` is for size k, from 0. The intercept comes first.
    `least_rss` is that of all the predictors.
    """

    order: IntArray
    coefficients: FloatArray
    rss: FloatArray
    least_rss: float


class Selection:
    """A sample's centred columns, rotated into at most one row more than there are predictors."""

    def __init__(self, sample: Sample) -> None:
        both, self._means = centred(np.column_stack([sample.x, sample.y]))
        if sample.weights is not None:
            shift = sample.weights @ both / sample.weights.sum()
            both, self._means = times_root(both - shift, sample.weights), self._means + shift
        both = compacted(both)[0]
        self._x, self._y = both[:, :-1], both[:, -1]
        # leaps measures a column from zero, so one that barely leaves its mean is aliased too.
        root = np.sqrt(len(sample.y) if sample.weights is None else sample.weights.sum())
        whole = np.block([[root, root * self._means[:-1]], [np.zeros((len(both), 1)), self._x]])
        self.independent = independent_columns(whole, _ALIASED)[1:] - 1
        self._floors = _ALIASED * column_norms(whole[:, 1:])

    def forward(self, size: int) -> IntArray:
        """Add, `size` times, the predictor that lowers the squares most."""
        left, order = self._x.copy(), []
        for _ in range(size):
            lengths = column_norms(left)
            is_free = lengths > self._floors
            gains = np.where(is_free, np.abs(self._y @ left) / np.where(is_free, lengths, 1), -1)
            order.append(int(np.argmax(gains >= gains.max() * (1 - _TIED))))
            _project_out(left, order[-1])
        return np.array(order, np.intp)

    def backward(self, size: int) -> IntArray:
        """Drop aliased predictors, then one by one the least missed. Return the last `size`."""
        basis, triangle = np.linalg.qr(self._x[:, self.independent])
        # Each column points to what its predictor alone adds to the rest.
        duals, effects = np.linalg.inv(triangle).T.copy(), self._y @ basis
        kept, dropped = self.independent.tolist(), []
        while kept:
            weakest = int(np.argmin(np.abs(effects @ duals) / column_norms(duals)))
            dropped.append(kept.pop(weakest))
            _project_out(duals, weakest)
            duals = np.delete(duals, weakest, axis=1)
        return np.array(dropped[::-1][:size], np.intp)

    def nested(self, order: IntArray) -> Nested:
        """Fit the first one of these predictors, the first two, and so on."""
        basis, triangle = np.linalg.qr(self._x[:, order])
        effects = self._y @ basis
        coefficients = np.zeros((len(order) + 1, len(self._means)))
        coefficients[1:, 1 + order] = (np.linalg.inv(triangle) * effects).cumsum(axis=1).T
        coefficients[:, 0] = self._means[-1] - coefficients[:, 1:] @ self._means[:-1]
        rss = np.append((effects[::-1] ** 2).cumsum()[::-1], 0) + self._unexplained(basis)
        whole = np.linalg.qr(self._x[:, self.independent])[0]
        return Nested(order, coefficients, rss, self._unexplained(whole))

    def _unexplained(self, basis: FloatArray) -> float:
        residuals = self._y - basis @ (self._y @ basis)
        return float(residuals @ residuals)


def _project_out(columns: FloatArray, chosen: int) -> None:
    """Leave of each column what the chosen one does not explain."""
    unit = columns[:, chosen] / np.linalg.norm(columns[:, chosen])
    columns -= unit[:, None] * (unit @ columns)
