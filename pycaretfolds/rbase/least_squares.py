"""Least squares with R's treatment of aliased columns."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from pycaretfolds.core.arrays import FloatArray, IntArray

ALIASING_TOLERANCE = 1e-7

_CELLS_IN_CACHE = 2**16


def independent_columns(x: FloatArray, tolerance: float = ALIASING_TOLERANCE) -> IntArray:
    """Return the columns that R's `lm` keeps.

    From left to right, a column is dropped when what the kept ones leave of it is below
    `tolerance` times its own length.
    """
    return _triangle(x, x.shape[1], tolerance)[0]


class LeastSquares(NamedTuple):
    """R's `lm.fit`. `coefficients` are NaN where aliased; the rest describes the `kept` columns.

    `triangle` is R of their QR, and `effects` is the outcome in the coordinates of Q.
    """

    coefficients: FloatArray
    kept: IntArray
    triangle: FloatArray
    effects: FloatArray


def least_squares(
    x: FloatArray, y: FloatArray, tolerance: float = ALIASING_TOLERANCE
) -> LeastSquares:
    """Regress `y` on the columns of `x`, leaving out those that `independent_columns` drops."""
    both = np.empty((len(y), x.shape[1] + 1), order="F" if x.flags.f_contiguous else "C")
    both[:, :-1], both[:, -1] = x, y
    kept, whole = _triangle(both, x.shape[1], tolerance)
    triangle, effects = whole[: len(kept), : len(kept)], whole[: len(kept), -1]
    coefficients = np.full(x.shape[1], np.nan)
    coefficients[kept] = np.linalg.solve(triangle, effects)
    return LeastSquares(coefficients, kept, triangle, effects)


def stacked_triangle(blocks: Iterable[FloatArray]) -> FloatArray:
    """Return R of the QR of a matrix that comes in blocks of rows."""
    triangle = None
    for block in blocks:
        triangle = np.linalg.qr(block if triangle is None else np.vstack([triangle, block]), "r")
    assert triangle is not None
    return triangle


def _triangle(x: FloatArray, judged: int, tolerance: float) -> tuple[IntArray, FloatArray]:
    """Return the kept ones of the first `judged` columns, and R of the QR without the others."""
    step = max(_CELLS_IN_CACHE // max(x.shape[1], 1), 8 * x.shape[1])
    triangle = stacked_triangle(x[start : start + step] for start in range(0, len(x) or 1, step))
    floors = tolerance * np.hypot.reduce(triangle[:, :judged], axis=0, initial=0.0)
    kept = np.flatnonzero(floors > 0)
    start = 0
    if len(kept) < judged:
        triangle = np.linalg.qr(np.delete(triangle, np.flatnonzero(floors == 0), axis=1), mode="r")
    while True:
        size = min(len(kept), len(triangle))
        weak = np.abs(np.diagonal(triangle)[start:size]) < floors[kept[start:size]]
        if not weak.any():
            return kept[:size], triangle
        start += int(weak.argmax())
        kept, triangle = np.delete(kept, start), np.delete(triangle, start, axis=1)
        corner = np.linalg.qr(triangle[start:, start:], mode="r")
        triangle = triangle[: start + len(corner)]
        triangle[start:, start:] = corner
