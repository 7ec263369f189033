"""Least squares with R's treatment of aliased columns."""

import functools
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from pycaretfolds.core.arrays import BoolArray, FloatArray, IntArray
from pycaretfolds.core.tolerances import SHORTCUT

ALIASING_TOLERANCE = 1e-7
#: A shortcut stays this many times clear of the point where R would drop a column.
ALIASING_MARGIN = 3
#: How much a shortcut may magnify rounding errors.
MOST_GROWTH = SHORTCUT / 10 / np.finfo(float).eps

# A larger matrix is factored in blocks of rows, which stay in the cache and on one thread.
_MOST_CELLS_AT_ONCE, _BLOCK_ROWS = 2**16, 1024


def independent_columns(x: FloatArray, tolerance: float = ALIASING_TOLERANCE) -> IntArray:
    """Return the columns that R's `lm` keeps.

    From left to right, a column is dropped when what the kept ones leave of it is below
    `tolerance` times its own length.
    """
    return _without_aliased(stacked_triangle([x]), x.shape[1], tolerance)[0]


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
    kept, whole = _without_aliased(triangle_of(x, y), x.shape[1], tolerance)
    triangle, effects = whole[: len(kept), : len(kept)], whole[: len(kept), -1]
    coefficients = np.full(x.shape[1], np.nan)
    coefficients[kept] = np.linalg.solve(triangle, effects)
    return LeastSquares(coefficients, kept, triangle, effects)


def triangle_of(x: FloatArray, y: FloatArray) -> FloatArray:
    """Return R of the QR of `x`, with `y` as one more column."""
    return stacked_triangle(_blocks(x, y))


def _blocks(x: FloatArray, y: FloatArray) -> Iterator[FloatArray]:
    """Yield blocks of the rows of `x`, with `y` as one more column."""
    width = x.shape[1] + 1
    step = max(_BLOCK_ROWS, 8 * width) if len(y) * width > _MOST_CELLS_AT_ONCE else len(y) or 1
    for start in range(0, len(y) or 1, step):
        outcome = y[start : start + step]
        block = np.empty((width, len(outcome))).T
        block[:, :-1], block[:, -1] = x[start : start + step], outcome
        yield block


def stacked_triangle(blocks: Iterable[FloatArray]) -> FloatArray:
    """Return R of the QR of a matrix that comes in blocks of rows."""
    blocks = iter(blocks)
    triangle = _triangle(next(blocks))
    width = triangle.shape[1]
    for block in blocks:
        if len(triangle) < width:
            triangle = _triangle(np.vstack([triangle, block]))
        else:
            from scipy.linalg.lapack import dtpqrt  # slow to import, and small fits do without

            columns_at_once = min(width, max(4, width // 32))
            triangle = dtpqrt(0, columns_at_once, triangle, block, overwrite_a=True)[0]
    return triangle


def _triangle(x: FloatArray) -> FloatArray:
    """Return R of the QR. numpy's own mode takes a third longer on a small matrix."""
    packed = np.linalg.qr(x, "raw")[0].T[: x.shape[1]]
    return np.where(_upper_cells(*packed.shape), packed, 0.0)


@functools.lru_cache(maxsize=8)
def _upper_cells(rows: int, columns: int) -> BoolArray:
    return np.triu(np.ones((rows, columns), bool))


def _without_aliased(
    triangle: FloatArray, judged: int, tolerance: float
) -> tuple[IntArray, FloatArray]:
    """Return the kept ones of the first `judged` columns, and the triangle without the others."""
    floors = tolerance * np.hypot.reduce(triangle[:, :judged], axis=0, initial=0.0)
    kept = (floors > 0).nonzero()[0]
    start = 0
    if len(kept) < judged:
        triangle = _triangle(np.delete(triangle, np.flatnonzero(floors == 0), axis=1))
    while True:
        size = min(len(kept), len(triangle))
        weak = np.abs(triangle.diagonal()[start:size]) < floors[kept[start:size]]
        if not np.count_nonzero(weak):
            return kept[:size], triangle
        start += int(weak.argmax())
        kept, triangle = np.delete(kept, start), np.delete(triangle, start, axis=1)
        corner = _triangle(triangle[start:, start:])
        triangle = triangle[: start + len(corner)]
        triangle[start:, start:] = corner
