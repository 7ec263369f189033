"""The two rules by which caret finds predictors that repeat another."""

from collections.abc import Callable

import numpy as np

from pycaretfolds.core.arrays import Array, FloatArray, IntArray
from pycaretfolds.core.errors import InputError, quote_list
from pycaretfolds.preprocess.columns import flagged
from pycaretfolds.rbase.formatting import as_character

# From this many columns, caret uses its quick rule by default.
_MANY_COLUMNS = 100
# Mean correlations are compared to this many decimals. Duplicates and complementary dummies tie
# exactly in R, which correlates in extended precision, and must not be told apart by rounding.
_DECIMALS = 13

# The quick rule holds about this many correlations at a time.
_HELD_AT_ONCE = 2**22

Log = Callable[[str], object] | None
#: Given `start` and `stop`, return `matrix[start:stop, :stop]` of a correlation matrix.
LowerRows = Callable[[int, int], FloatArray]


def redundant(
    lower_rows: LowerRows,
    names: tuple[str, ...],
    cutoff: float,
    exact: bool | None = None,
    log: Log = None,
) -> IntArray:
    """Return the columns to drop, in the order that caret lists them."""
    if len(names) < _MANY_COLUMNS if exact is None else exact:
        return _stepwise(lower_rows(0, len(names)), names, cutoff, log)
    return _at_once(lower_rows, names, cutoff, log)


def _stepwise(
    correlations: FloatArray, names: tuple[str, ...], cutoff: float, log: Log
) -> IntArray:
    """caret's exact rule: drop one of each strong pair, judging by the columns still left."""
    if len(names) < 2:
        raise InputError("Finding correlated predictors needs at least 2 of them, but there is 1.")
    strength = np.abs(correlations)
    np.fill_diagonal(strength, np.nan)
    order = np.argsort(-_mean_strength(strength, axis=0), kind="stable")
    strength = strength[np.ix_(order, order)]
    left = np.ones(len(order), bool)
    strong = strength > cutoff
    for first in range(len(order) - 1):
        if not strong.any():
            if log:
                log(f"All correlations <= {cutoff:.7g}")
            break
        for second in first + 1 + (~(strength[first, first + 1 :] <= cutoff)).nonzero()[0]:
            if not (left[first] and left[second]):
                continue
            if np.isnan(strength[first, second]):
                raise _undefined(np.isnan(correlations).sum(axis=0), names)
            others = left & (np.arange(len(order)) != second)
            own = _mean_strength(strength[first, left])
            rest = _mean_strength(strength[others][:, left])
            dropped = first if own > rest else second
            left[dropped] = strong[dropped] = strong[:, dropped] = False
            if log:
                log(
                    f"Compare row {order[first]} and column {order[second]} with corr "
                    f"{_short(strength[first, second])}\n  Means: {_short(own)} vs {_short(rest)} "
                    f"so flagging column {order[dropped]}"
                )
    return order[~left]


def _at_once(lower_rows: LowerRows, names: tuple[str, ...], cutoff: float, log: Log) -> IntArray:
    """caret's quick rule: of every strong pair, drop the one more correlated with all columns.

    It reads the matrix in bands, since that of a wide table would not fit in memory.
    """
    mean, strong_bands = _survey(lower_rows, names, cutoff)
    later: list[int] = []
    earlier: dict[int, None] = {}
    for start, stop in strong_bands:
        band = lower_rows(start, stop)
        strong = np.tril((band > cutoff) | (band < -cutoff), start - 1)
        second_goes = mean[start:stop, None] > mean[:stop] + 10.0**-_DECIMALS
        later += (start + (strong & second_goes).any(axis=1).nonzero()[0]).tolist()
        first_goes = strong & ~second_goes
        firsts = first_goes.any(axis=0).nonzero()[0]
        by_pair = first_goes[:, firsts].argmax(axis=0).argsort(kind="stable")
        earlier |= dict.fromkeys(firsts[by_pair].tolist())
        if log:
            for row, first in np.argwhere(strong):
                log(
                    f"Combination row {first} and column {start + row} is above the cut-off, "
                    f"value = {_short(band[row, first])}\n  Flagging column "
                    f"{start + row if second_goes[row, first] else first}"
                )
    return np.array(list(dict.fromkeys(later) | earlier), np.intp)


def _survey(
    lower_rows: LowerRows, names: tuple[str, ...], cutoff: float
) -> tuple[FloatArray, list[tuple[int, int]]]:
    """Return each column's mean absolute correlation, and the bands that hold a strong pair."""
    count, strong_bands = len(names), []
    totals, gaps = np.zeros(count), np.zeros(count, np.intp)
    for start in range(0, count, height := max(_HELD_AT_ONCE // count, 1)):
        stop = min(start + height, count)
        strength = np.abs(lower_rows(start, stop))
        _add_by_column(totals, strength, start)
        if np.isnan(totals[start:stop]).any():
            _add_by_column(gaps, np.isnan(strength), start)
        np.fill_diagonal(strength[:, start:], 0)
        if strength.max() > cutoff:
            strong_bands.append((start, stop))
    if gaps.any():
        raise _undefined(gaps, names)
    return totals / count, strong_bands


def _add_by_column(totals: Array, band: Array, start: int) -> None:
    """Add a band of a symmetric matrix, and its mirror image, to the matrix's column totals."""
    totals[start : start + len(band)] += band.sum(axis=1)
    totals[:start] += band[:, :start].sum(axis=0)


def _mean_strength(strength: FloatArray, axis: int | None = None) -> FloatArray:
    defined = ~np.isnan(strength)
    with np.errstate(invalid="ignore"):
        mean: FloatArray = np.where(defined, strength, 0).sum(axis) / defined.sum(axis)
    return mean.round(_DECIMALS)


def _short(value: FloatArray) -> str:
    return as_character(round(float(value), 3))


def _undefined(gaps: IntArray, names: tuple[str, ...]) -> InputError:
    return InputError(
        f"Some correlations of {quote_list(flagged(names, gaps == gaps.max()))} are missing, as "
        'happens with constant or incomplete predictors. Drop those first, or add the step "zv".'
    )
