"""Finding predictors to drop: those that hardly vary, and those that repeat another."""

from typing import Any

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import flag, number, public
from pycaretfolds.core.arrays import FloatArray, IntArray
from pycaretfolds.core.errors import InputError
from pycaretfolds.core.tables import as_floats, as_frame, kind_of
from pycaretfolds.preprocess import redundancy
from pycaretfolds.preprocess.columns import as_matrix, numeric_names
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
) -> Rows | list[str] | pd.DataFrame:
    """Find the columns that are constant, or have one dominant value and few others.

    Positions start at 0. R's ``df[, -nzv]`` is ``df.iloc[:, -nzv]``, which keeps every column
    when none is found (R then drops them all).

    Parameters
    ----------
    x : DataFrame or array-like
        Predictors of any type. Missing values are not counted as a value.
    freqCut : float, default 19
        A value dominates when it is more than this many times as common as the next.
    uniqueCut : float, default 10
        Distinct values are few when they are at most this percentage of the rows.
    saveMetrics : bool, default False
        Return a table of freqRatio, percentUnique, zeroVar and nzv for every column instead.
    names : bool, default False
        Return the columns' names instead of their positions.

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
    frame = as_frame(x, "x")
    counts = (_counts(column, str(name)) for name, column in frame.items())
    metrics = redundancy.variety(counts, len(frame), *cuts)
    if as_table:
        return pd.DataFrame(metrics._asdict(), index=frame.columns)
    return _chosen(np.flatnonzero(metrics.nzv), frame, by_name)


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
    stepwise = frame.shape[1] < redundancy.MANY_COLUMNS if exact is None else flag("exact", exact)
    rule = redundancy.redundant_stepwise if stepwise else redundancy.redundant_at_once
    dropped = rule(_correlation_matrix(frame), tuple(frame.columns.tolist()), limit, log)
    return _chosen(dropped, frame, by_name)


def _counts(column: pd.Series, name: str) -> IntArray:
    # Floats would blur whole numbers of more than 15 digits, such as identifiers.
    if column.dtype.kind not in "iu" and kind_of(column, name) == "number":
        return redundancy.value_counts(as_floats(column))
    return np.bincount(pd.factorize(column)[0] + 1)[1:]


def _chosen(positions: IntArray, frame: pd.DataFrame, by_name: bool) -> Rows | list[str]:
    return frame.columns[positions].tolist() if by_name else Rows(positions, frame.shape[1])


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
