"""The power transformations of Box and Cox (1964) and of Yeo and Johnson (2000)."""

import bisect
import functools
import sys
from dataclasses import dataclass

import numpy as np

from pycaretfolds.core.arrays import FloatArray
from pycaretfolds.core.errors import InputError, warn
from pycaretfolds.preprocess.columns import known
from pycaretfolds.rbase import c_library

# Built by this very sum, since its rounding decides whether 0.2 lies within a fudge of 0.2.
BOX_COX_GRID = [-2 + 0.1 * step for step in range(41)]
_YEO_JOHNSON_BOUND = 3.0
_NEARLY = 1e-3


@dataclass(frozen=True, eq=False)
class BoxCox:
    """One lambda per column, NaN where it cannot be transformed."""

    names: tuple[str, ...]
    lambdas: FloatArray
    fudge: float

    def __post_init__(self) -> None:
        if self.fudge == 0 and 0 in self.lambdas:
            raise InputError(
                f"`fudge` must be above 0, since {self.names[self.lambdas.tolist().index(0)]!r} "
                "needs the logarithm and caret would turn it into NaN. Use a tiny fudge such as "
                "0.01."
            )

    @classmethod
    def fit(cls, x: FloatArray, names: tuple[str, ...], distinct: int, fudge: float) -> "BoxCox":
        """Estimate lambda for each positive column with enough distinct values."""
        lambdas = np.full(len(names), np.nan)
        for position, values in enumerate(map(known, x.T)):
            if has_distinct(values, distinct) and values.min() > 0:
                lambdas[position] = _box_cox_lambda(values)
        return cls(names, lambdas, fudge)

    def apply(self, x: FloatArray) -> FloatArray:
        """Transform a copy of `x`."""
        result = np.array(x, order="F")
        for name, power, column in zip(self.names, self.lambdas, result.T, strict=True):
            if np.isnan(power) or (1 - self.fudge < power < 1 + self.fudge and power >= self.fudge):
                continue
            if (column <= 0).any():
                warn(
                    f"Box-Cox needs positive values, but {name!r} has others in the new data. "
                    "As in caret, they become NaN, infinite or meaningless. YeoJohnson takes them."
                )
            if abs(power) < self.fudge:
                column[:] = c_library.applied("log", column)
            else:
                column[:] = (c_library.power(column, power) - 1) / power
        return result


@dataclass(frozen=True, eq=False)
class YeoJohnson:
    """One lambda per column, NaN where it is left alone."""

    lambdas: FloatArray

    @classmethod
    def fit(cls, x: FloatArray, distinct: int) -> "YeoJohnson":
        """Estimate lambda for each column with enough distinct values."""
        lambdas = [
            _yeo_johnson_lambda(values) if has_distinct(values, distinct) else np.nan
            for values in map(known, x.T)
        ]
        return cls(np.array(lambdas))

    def apply(self, x: FloatArray) -> FloatArray:
        """Transform a copy of `x`."""
        result = np.array(x, order="F")
        for power, column in zip(self.lambdas, result.T, strict=True):
            if not np.isnan(power):
                below, above = (column < 0).nonzero()[0], (column >= 0).nonzero()[0]
                column[above] = _powered(np.log(1 + column[above]), power)
                column[below] = -_powered(np.log(1 - column[below]), 2 - power)
        return result


def has_distinct(values: FloatArray, count: int) -> bool:
    """Say whether there are at least `count` distinct values."""
    # The first few values nearly always settle it.
    return len(set(values[: 16 * count].tolist())) >= count or len(np.unique(values)) >= count


def _box_cox_lambda(values: FloatArray) -> float:
    """Find the grid's most likely lambda by bisection: the profile likelihood has one peak."""
    logs = np.log(values)
    logs -= logs.mean()  # at a geometric mean of 1, the likeliest lambda has the least variance

    @functools.cache
    def spread(step: int) -> float:
        power = BOX_COX_GRID[step]
        return _sum_of_squares(np.expm1(logs * power)) / power**2 if power else float(logs @ logs)

    def rises(step: int) -> bool:
        return spread(step) <= spread(step + 1)

    return BOX_COX_GRID[bisect.bisect_left(range(len(BOX_COX_GRID) - 1), True, key=rises)]


def _yeo_johnson_lambda(values: FloatArray) -> float:
    from scipy.optimize import fminbound

    above, below = np.log(1 + values.compress(values >= 0)), np.log(1 - values.compress(values < 0))
    jacobian = above.sum() - below.sum()

    def minus_log_likelihood(power: float) -> float:
        powered = _powered(above, power)
        if len(below):
            powered = np.concatenate([powered, -_powered(below, 2 - power)])
        variance = _sum_of_squares(powered) / len(values)
        loss = 0.5 * len(values) * np.log(variance) - (power - 1) * jacobian
        return float(loss) if np.isfinite(loss) else sys.float_info.max

    best = fminbound(minus_log_likelihood, -_YEO_JOHNSON_BOUND, _YEO_JOHNSON_BOUND, xtol=1e-4)
    return float(best) if _YEO_JOHNSON_BOUND - abs(best) > _NEARLY else np.nan


def _powered(logs: FloatArray, power: float) -> FloatArray:
    """Return (x ** power - 1) / power from log(x). Not by expm1: R's rounding steers its search."""
    if abs(power) < _NEARLY:
        return logs.copy()
    result = logs * power
    np.exp(result, out=result)
    result -= 1
    result /= power
    return result


def _sum_of_squares(scratch: FloatArray) -> float:
    """Sum the squared gaps from the correctly rounded mean, as R's is. Overwrites `scratch`."""
    first = scratch[0]
    scratch -= first
    scratch -= (first + scratch.sum() / len(scratch)) - first
    return float(scratch @ scratch)
