"""Tracing a least-angle path on a sample, and reading coefficients off it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pycaretfolds.core.arrays import FloatArray, IntArray
from pycaretfolds.core.errors import InputError, quote_list
from pycaretfolds.models.compact import centred, column_norms, compacted
from pycaretfolds.models.lars.aliasing import Aliasing, aliasing_of
from pycaretfolds.models.lars.kernel import Walk, least_angle_path
from pycaretfolds.models.linear.coefficients import interpolated
from pycaretfolds.models.protocol import Sample

_MOST_STEPS_PER_PREDICTOR = 50
#: A smaller ridge penalty is lost in rounding.
_LEAST_RIDGE = 1e-12


@dataclass(frozen=True, eq=False)
class Knots:
    """The `slopes` at each bend of a path, on the data's own scale, from all zero onwards.

    `norms` are their L1 norms on the scale of the fit. A move is the number, from 1, of the
    predictor that enters at a bend, or its negative for one that leaves. With `aliasing`, rounding
    can send R's path elsewhere.
    """

    slopes: FloatArray
    norms: FloatArray
    moves: IntArray
    x_means: FloatArray
    y_mean: float
    aliasing: Aliasing | None

    def at(self, fractions: Sequence[float]) -> FloatArray:
        """Return the intercept and slopes at each fraction of the last norm."""
        slopes = interpolated(self.slopes, self.norms, np.multiply(fractions, self.norms[-1]))
        return np.column_stack([self.y_mean - slopes @ self.x_means, slopes])


class KnotFinder:
    """All the work on one sample that does not depend on the ridge penalty."""

    def __init__(self, sample: Sample, normalize: bool, intercept: bool) -> None:
        x, y = sample.x, sample.y[:, None]
        self._x_means, y_means = np.zeros(x.shape[1]), np.zeros(1)
        if intercept:
            (x, self._x_means), (y, y_means) = centred(x), centred(y)
        self._y_mean, self._free_rows = float(y_means[0]), len(y) - 1
        x, y = compacted(x, y)
        self._lengths = column_norms(x) if normalize else np.ones(x.shape[1])
        is_flat = self._lengths < np.finfo(float).eps * len(sample.y) ** 0.5
        if is_flat.any():
            constant = quote_list(np.array(sample.names)[is_flat])
            raise InputError(
                f"elasticnet cannot scale the constant {constant}, so this fit fails, as in R. "
                'Add "zv" to `preProcess`, or use "glmnet".'
            )
        self._columns = np.ascontiguousarray((x / self._lengths).T)
        self._pull = self._columns @ y[:, 0]

    def knots(self, ridge: float) -> Knots:
        """Trace the whole path for this ridge penalty."""
        count, depth = self._columns.shape
        most = count if ridge > 0 else max(min(count, self._free_rows), 1)
        for room in (2 * most + 10, 8 * most, _MOST_STEPS_PER_PREDICTOR * most):
            walk = Walk(
                np.zeros(count),
                self._pull.copy(),
                np.zeros(most, np.int64),
                np.zeros(count, bool),
                np.zeros((most, most)),
                np.zeros(count, bool),
            )
            betas, moves = np.zeros((room + 1, count)), np.zeros(room, np.int64)
            trace = least_angle_path.sized(3 * most * count * depth)
            if (steps := trace(self._columns, ridge, walk, betas, moves)) >= 0:
                # Zou and Hastie undo the ridge's shrinkage, as the lasso shrinks already.
                betas = betas[: steps + 1] * (1 + ridge)
                norms = np.abs(betas).sum(axis=1)
                betas /= self._lengths
                has_copies, aliasing = bool(walk.has_kept_level.any()), None
                # R stops in good time if the path ends with all the predictors that it may hold.
                if ridge < _LEAST_RIDGE and (has_copies or 0 < np.count_nonzero(betas[-1]) < most):
                    aliasing = aliasing_of(self._columns * self._lengths[:, None], has_copies)
                return Knots(betas, norms, moves[:steps], self._x_means, self._y_mean, aliasing)
        raise InputError(f'The lasso path did not end within {room:,} steps. Use "glmnet".')
