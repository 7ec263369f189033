"""Finding predictors to drop: those that hardly vary, and those that repeat another."""

from typing import Any

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import flag, number, public
from pycaretfolds.core.arrays import FloatArray, IntArray
from pycaretfolds.core.errors import InputError
from pycaretfolds.core.tables import Kind, as_floats, as_frame, kind_of
from pycaretfolds.preprocess.columns import as_matrix, numeric_names
from pycaretfolds.preprocess.near_zero_variance import (
    ValueCounts,
    variety_of_counts,
    variety_of_numbers,
)
from pycaretfolds.preprocess.redundancy import redundant
from pycaretfolds.resampling.rows import Rows

# R's `all.equal` overlooks gaps of about this size.
_ROUNDING = 1.5e-8


@public
def nearZeroVar(
    x: Any,
    freqCut: float = 95 / 5,
    uniqueCut: float = 10,
    saveMetrics: bool = False,
    names: bool = False,
    foreach: bool = False,
    allowParallel: bool = True,
) -> Rows | list[str] | pd.DataFrame:
    """Find the columns that are constant, or have one dominant value and few others.

    Positions start at 0. R's ``df[, -nzv]`` is ``df.iloc[:, -nzv]``, which keeps every column
    when none is found (R then drops them all).

    Parameters
    ----------
    x : DataFrame or array-like
        Predictors of any type. Missing values are not counted as a value. As in caret, numbers
        are compared to about 7 digits if the table also has text, factors or dates.
    freqCut : float, default 19
        A value dominates when it is more than this many times as common as the next.
    uniqueCut : float, default 10
        Distinct values are few when they are at most this percentage of the rows.
    saveMetrics : bool, default False
        Return a table of freqRatio, percentUnique, zeroVar and nzv for every column instead.
    names : bool, default False
        Return the columns' names instead of their positions.
    foreach : bool, default False
        Judge each column on its own, so that numbers beside text keep their digits.
    allowParallel : bool, default True
        Accepted as in caret; it does not change the result.

    Examples
    --------
    >>> df = pd.DataFrame({"a": range(40), "rare": [0] * 39 + [1], "b": [0, 1] * 20})
    >>> nearZeroVar(df, names=True)
    ['rare']
    >>> df.iloc[:, -nearZeroVar(df)].columns.tolist()
    ['a', 'b']
    """
    cuts = number("freqCut", freqCut, 0), number("uniqueCut", uniqueCut, 0, 100)
    as_table, by_name = flag("saveMetrics", saveMetrics), flag("names", names)
    apart = flag("foreach", foreach)
    flag("allowParallel", allowParallel)
    frame = as_frame(x, "x")
    kinds = {name: kind_of(frame[name], name) for name in frame.columns.tolist()}
    beside_text = not (apart or {"number", "logical"}.issuperset(kinds.values()))
    measured = [_variety(frame[name], kind, beside_text, cuts) for name, kind in kinds.items()]
    near_zero = [column.is_near_zero(*cuts) for column in measured]
    if not as_table:
        return _chosen(np.flatnonzero(near_zero), frame, by_name)
    metrics = {
        "freqRatio": [column.ratio for column in measured],
        "percentUnique": [column.percent for column in measured],
        "zeroVar": [column.n_distinct <= 1 for column in measured],
        "nzv": near_zero,
    }
    return pd.DataFrame(metrics, index=frame.columns)


@public
def findCorrelation(
    x: Any,
    cutoff: float = 0.9,
    verbose: bool = False,
    names: bool = False,
    exact: bool | None = None,
) -> Rows | list[str]:
    """Find the columns to drop so that no pair's absolute correlation exceeds ``cutoff``.

    Pass the correlation matrix, not the data. Positions start at 0, and ``df.iloc[:, -found]``
    keeps the other columns.

    Parameters
    ----------
    x : DataFrame or array-like
        A correlation matrix, such as ``df.corr()``.
    cutoff : float, default 0.9
        The largest absolute correlation to leave.
    verbose : bool, default False
        Print each decision.
    names : bool, default False
        Return the columns' names instead of their positions.
    exact : bool, optional
        Weigh the columns again after each removal, which tends to drop fewer. By default, do so
        for fewer than 100 columns.

    Examples
    --------
    >>> df = pd.DataFrame({"a": [1, 2, 3, 4], "b": [1, 2, 3, 5], "c": [2, 1, 2, 1]})
    >>> findCorrelation(df.corr(), names=True)
    ['b']
    """
    limit = number("cutoff", cutoff, 0, 1)
    log, by_name = print if flag("verbose", verbose) else None, flag("names", names)
    frame = as_frame(x, "x")
    exact = None if exact is None else flag("exact", exact)
    labels = tuple(frame.columns.tolist())
    matrix = _correlation_matrix(frame)
    found = redundant(lambda start, stop: matrix[start:stop, :stop], labels, limit, exact, log)
    return _chosen(found, frame, by_name)


def _variety(
    column: pd.Series, kind: Kind, beside_text: bool, cuts: tuple[float, float]
) -> ValueCounts:
    # Whole numbers are counted as labels, since floats would blur those of over 15 digits.
    if kind != "number" or column.dtype.kind in "iu":
        return variety_of_counts(np.bincount(pd.factorize(column)[0] + 1)[1:], len(column))
    values = as_floats(column)
    measured = variety_of_numbers(values, as_printed=beside_text)
    if beside_text and measured.is_near_zero(*cuts):
        unrounded = variety_of_numbers(values)
        if unrounded.ratio and not unrounded.is_near_zero(*cuts):
            raise InputError(
                f"caret would flag {column.name!r} only because it rounds numbers to 7 digits when "
                "`x` also has text, factors or dates. Pass foreach=True to judge it on its own."
            )
    return measured


def _chosen(positions: IntArray, frame: pd.DataFrame, by_name: bool) -> Rows | list[str]:
    if by_name:
        return frame.columns[positions].tolist()
    return Rows(positions, frame.shape[1], axis=1)


def _correlation_matrix(frame: pd.DataFrame) -> FloatArray:
    names = numeric_names(frame)
    if not len(frame) == len(names) == frame.shape[1]:
        fault = f"it has {len(frame)} rows and {frame.shape[1]} columns, {len(names)} numeric"
    elif (np.abs(matrix := as_matrix(frame, names)) > 1 + _ROUNDING).any():
        fault = "it has values outside -1 to 1"
    elif (np.abs(matrix - matrix.T) > _ROUNDING).any():
        fault = "it is not symmetric"
    else:
        return matrix
    raise InputError(f"`x` must be a correlation matrix, but {fault}. Pass df.corr().")
