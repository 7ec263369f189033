"""The kernel functions of an SVM, with sums in column order so that they have R's bits."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from pycaretfolds.core.arrays import FloatArray
from pycaretfolds.core.compiled import inlined, subroutine
from pycaretfolds.rbase.elementary import exp

KINDS = ("linear", "polynomial", "sigmoid", "radial", "laplace")
_LINEAR, _POLYNOMIAL, _SIGMOID, _RADIAL = range(4)
_ROUNDED_LAPLACE = len(KINDS)
_COLUMNS_AT_ONCE = 4

#: A `KernelFunction` as compiled loops take it: the kind's number, scale, offset and degree.
Packed = tuple[int, float, float, int]


class Points(NamedTuple):
    """Rows stored column by column, padded with columns of zeros, and their squared lengths."""

    columns: FloatArray
    squares: FloatArray


def as_points(x: FloatArray) -> Points:
    """Lay out the rows of `x` for `fill_values`."""
    columns = np.zeros((x.shape[1] + -x.shape[1] % _COLUMNS_AT_ONCE, len(x)))
    columns[: x.shape[1]] = x.T
    with np.errstate(over="ignore"):
        squares = columns * columns
        return Points(columns, np.cumsum(squares, axis=0, out=squares)[-1].copy())


@dataclass(frozen=True)
class KernelFunction:
    """How alike two rows u and v are.

    "linear" is u·v. With t = scale * u·v + offset, "polynomial" is t ** degree and "sigmoid" is
    tanh(t). "radial" is exp(-scale * distance²), and "laplace" is exp(-scale * distance).
    """

    kind: str
    scale: float = 1.0
    offset: float = 0.0
    degree: int = 1

    @property
    def packed(self) -> Packed:
        return KINDS.index(self.kind), float(self.scale), float(self.offset), int(self.degree)

    @property
    def packed_to_predict(self) -> Packed:
        """To predict, kernlab rounds the Laplace kernel's squared distances to nine decimals."""
        return (_ROUNDED_LAPLACE, *self.packed[1:]) if self.kind == "laplace" else self.packed

    @property
    def uses_distances(self) -> bool:
        return KINDS.index(self.kind) >= _RADIAL

    def diagonal(self, points: Points) -> FloatArray:
        """Return each point's value with itself."""
        if self.kind == "linear":
            return points.squares
        if self.uses_distances:
            return np.where(np.isfinite(points.squares), 1.0, np.inf)
        with np.errstate(over="ignore"):
            shifted = self.scale * points.squares + self.offset
            if self.kind == "sigmoid":
                return np.array([math.tanh(value) for value in shifted])
            return np.asarray(_power(shifted, self.degree))


@inlined
def _power(base: Any, degree: int) -> Any:
    """Raise to a whole power by repeated squaring."""
    result = base if degree % 2 else 1.0
    while degree > 1:
        base, degree = base * base, degree // 2
        if degree % 2:
            result = result * base
    return result


@subroutine
def fill_values(
    function: Packed, points: Points, others: Points, other: int, out: FloatArray
) -> None:
    """Fill `out` with the kernel between each of `points` and one of `others`."""
    kind, scale, offset, degree = function
    columns, squares = points
    out[:] = 0.0
    for c in range(0, len(columns), _COLUMNS_AT_ONCE):
        u0, u1, u2, u3 = columns[c], columns[c + 1], columns[c + 2], columns[c + 3]
        v0, v1 = others.columns[c, other], others.columns[c + 1, other]
        v2, v3 = others.columns[c + 2, other], others.columns[c + 3, other]
        for k in range(len(out)):
            out[k] = out[k] + u0[k] * v0 + u1[k] * v1 + u2[k] * v2 + u3[k] * v3
    if kind == _POLYNOMIAL:
        for k in range(len(out)):
            out[k] = _power(scale * out[k] + offset, degree)
    elif kind == _SIGMOID:
        for k in range(len(out)):
            out[k] = math.tanh(scale * out[k] + offset)
    elif kind != _LINEAR:
        square = others.squares[other]
        for k in range(len(out)):
            out[k] = squares[k] + square - 2 * out[k]
        if kind == _ROUNDED_LAPLACE:
            for k in range(len(out)):
                out[k] = np.rint(out[k] * 1e9) / 1e9
        if kind != _RADIAL:
            for k in range(len(out)):
                out[k] = math.sqrt(abs(out[k]))
        for k in range(len(out)):
            out[k] = exp(-scale * out[k])
