"""`findLinearCombos`: the columns that others add up to."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from pycaretfolds.core.arguments import public
from pycaretfolds.core.arrays import FloatArray, IntArray
from pycaretfolds.core.errors import InputError, quote_list
from pycaretfolds.core.tables import as_frame, column_names, kind_of
from pycaretfolds.preprocess.columns import as_matrix, flagged, numeric_names, row_blocks
from pycaretfolds.rbase.least_squares import independent_columns, stacked_triangle
from pycaretfolds.resampling.rows import Rows, as_rows

_SMALLEST_COEFFICIENT = 1e-6
_BLOCK_ROWS = 1024


@dataclass(frozen=True, eq=False)
class LinearCombos:
    """Positions of columns, from 0.

    Each of ``linearCombos`` is a column, followed by those that it is a combination of.
    ``df.iloc[:, -remove]`` has no such column left.
    """

    linearCombos: list[Rows]
    remove: Rows


@public
def findLinearCombos(x: Any) -> LinearCombos:
    """Find the columns that are linear combinations of those to their left, as caret does.

    There is no intercept: a full set of dummies is found only beside a constant or another set.

    Parameters
    ----------
    x : DataFrame or array-like
        Numbers, with none missing.

    Examples
    --------
    >>> found = findLinearCombos({"a": [1, 0, 2], "b": [0, 1, 5], "sum": [1, 1, 7]})
    >>> [columns.tolist() for columns in found.linearCombos], found.remove.tolist()
    ([[2, 0, 1]], [2])
    """
    matrix = _finite_matrix(x)
    width = matrix.shape[1]
    triangle = stacked_triangle(row_blocks(matrix, max(_BLOCK_ROWS, 8 * width)))
    kept = independent_columns(triangle)
    dependent = np.delete(np.arange(width), kept)
    if len(kept) == len(matrix):  # R stops looking here, and lists the rest before those it found
        dependent = np.roll(dependent, np.count_nonzero(dependent > kept[-1]))
    takes_part = np.abs(_coefficients(triangle, kept, dependent)) >= _SMALLEST_COEFFICIENT
    combos = [
        as_rows(np.append(column, kept[flags]), width, axis=1)
        for column, flags in zip(dependent, takes_part.T, strict=True)
    ]
    return LinearCombos(combos, as_rows(dependent, width, axis=1))


def _coefficients(x: FloatArray, kept: IntArray, dependent: IntArray) -> FloatArray:
    """Regress the dependent columns on the kept ones."""
    rank = len(kept)
    top = np.linalg.qr(x[:, np.append(kept, dependent)], "r")[:rank]
    return np.asarray(np.linalg.solve(top[:, :rank], top[:, rank:]))


def _finite_matrix(x: Any) -> FloatArray:
    frame = as_frame(x, "x")
    names, numeric = tuple(column_names(frame)), set(numeric_names(frame))
    if others := [n for n in names if n not in numeric and kind_of(frame[n], n) != "logical"]:
        raise InputError(
            f"`x` must hold numbers, but {quote_list(others)} does not. Leave it out, or make "
            "dummy columns with dummyVars."
        )
    matrix = as_matrix(frame, names)
    if unusable := flagged(names, ~np.isfinite(matrix).all(axis=0)):
        raise InputError(
            f"`x` must have no missing or infinite values, but {quote_list(unusable)} has some. "
            "Drop those rows, or impute them."
        )
    return matrix
