"""Statistics of a matrix's columns that skip missing values, and tables as such matrices."""

import itertools
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from pycaretfolds.core.arrays import BoolArray, FloatArray
from pycaretfolds.core.tables import column_names, kind_of

#: Sums of squares of numbers beyond this may overflow.
LARGEST = 1e150
# Temporaries of this many numbers stay in the processor's cache.
_BLOCK = 2**15
_GLIMPSE, _WRITTEN_DECIMALS = 32, 6


def row_blocks(x: FloatArray, at_least: int = 16) -> Iterator[FloatArray]:
    """Yield views of a few rows at a time."""
    height = max(_BLOCK // max(x.shape[1], 1), at_least)
    return (x[start : start + height] for start in range(0, len(x), height))


def known(column: FloatArray) -> FloatArray:
    """Return a contiguous copy of the values that are not missing."""
    values = column.copy()
    missing = np.isnan(values)
    return values[~missing] if missing.any() else values


def complete_rows(x: FloatArray) -> BoolArray:
    """Flag the rows with nothing missing."""
    # A row's sum is NaN if a value is missing, but also if infinities cancel.
    complete: BoolArray = ~np.isnan(x @ np.ones(x.shape[1]))
    doubtful = (~complete).nonzero()[0]
    complete[doubtful] = ~np.isnan(x[doubtful]).any(axis=1)
    return complete


def moments(x: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Return each column's mean and standard deviation, which is exactly 0 for a constant."""
    rough = np.ones(len(x)) @ x / len(x)
    if incomplete := bool(np.isnan(rough).any()):
        counts, totals, _ = _sums(x, np.zeros(x.shape[1]), incomplete)
        rough = totals / counts
    counts, drift, squares = _sums(x, rough, incomplete)
    correction = drift / counts
    spread = squares - drift * correction
    spread[spread < squares * 1e-9] = 0  # all that varied was the rough mean's rounding
    return rough + correction, np.sqrt(spread / (counts - 1))


def _sums(x: FloatArray, centre: FloatArray, incomplete: bool) -> FloatArray:
    """Return each column's count, and the sums of its gaps from `centre` and of their squares."""
    sums = np.zeros((3, x.shape[1]))
    sums[0] = len(x)
    for block in row_blocks(x):
        gaps, ones = block - centre, np.ones(len(block))
        if incomplete and (missing := np.isnan(gaps)).any():
            gaps[missing] = 0
            sums[0] -= ones @ missing
        sums[1] += ones @ gaps
        sums[2] += np.einsum("ij,ij->j", gaps, gaps)
    return sums


def ranges(x: FloatArray) -> FloatArray:
    """Return the columns' minima above their maxima."""
    return np.array([np.fmin.reduce(x), np.fmax.reduce(x)])


def medians(x: FloatArray) -> FloatArray:
    """Return each column's median."""
    result = np.full(x.shape[1], np.nan)
    for position, column in enumerate(x.T):
        values = known(column)
        if len(values):
            middle = len(values) // 2
            values.partition(middle)
            below = values[middle] if len(values) % 2 else values[:middle].max()
            result[position] = below / 2 + values[middle] / 2
    return result


def may_tie(x: FloatArray) -> bool:
    """Say whether distances between different rows may be equal on paper.

    One column of unrounded numbers that do not repeat rules that out. The first rows show it.
    """
    first = np.sort(x[:_GLIMPSE], axis=0)
    with np.errstate(all="ignore"):
        unrounded = (first[1:] > first[:-1]) & (first[1:] != first[1:].round(_WRITTEN_DECIMALS))
    return not unrounded.all(axis=0).any()


def as_matrix(frame: pd.DataFrame, names: Sequence[str]) -> FloatArray:
    """Return these numeric columns as floats. It may be a view: do not write."""
    chosen = frame if list(names) == column_names(frame) else frame[list(names)]
    try:
        return chosen.to_numpy(np.float64)
    except (TypeError, ValueError):  # pd.NA has no float value
        return chosen.astype("Float64").to_numpy(np.float64, na_value=np.nan)


def numeric_names(frame: pd.DataFrame) -> tuple[str, ...]:
    """Name the columns that hold numbers, which booleans and factors do not."""
    return tuple(
        name
        for name, dtype in zip(column_names(frame), frame.dtypes.tolist(), strict=True)
        if dtype.kind in "fiu" or kind_of(frame[name], name) == "number"
    )


def flagged(names: tuple[str, ...], flags: BoolArray) -> tuple[str, ...]:
    """Return the names whose flag is set."""
    return tuple(itertools.compress(names, flags.tolist()))
