"""The rules by which caret finds predictors that hardly vary or that repeat another."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from pycaretfolds.core.arrays import BoolArray, FloatArray, IntArray
from pycaretfolds.core.errors import InputError, listing
from pycaretfolds.preprocess.columns import flagged, known
from pycaretfolds.rbase.spelling import as_character

#: From this many columns, caret uses its one-pass rule by default.
MANY_COLUMNS = 100
# Mean correlations are compared to this many decimals. Duplicates and complementary dummies tie
# exactly in R, which correlates in extended precision, and must not be told apart by rounding.
_DECIMALS = 13

Log = Callable[[str], object] | None


class Variety(NamedTuple):
    """nearZeroVar's metrics, one value per column."""

    freqRatio: FloatArray
    percentUnique: FloatArray
    zeroVar: BoolArray
    nzv: BoolArray


def value_counts(column: FloatArray) -> IntArray:
    """Count each distinct number. As in R's `table`, those equal to 15 digits are one."""
    values = known(column)
    values.sort()
    ends = (values[1:] != values[:-1]).nonzero()[0]
    below, above = values[ends], values[ends + 1]
    with np.errstate(over="ignore"):
        close = (above - below <= 1e-14 * np.abs(above)).nonzero()[0]
    alike = [place for place in close if as_character(below[place]) == as_character(above[place])]
    edges = np.concatenate([[-1], np.delete(ends, alike) if alike else ends, [len(values) - 1]])
    return np.diff(edges)


def variety(counts: Iterable[IntArray], n_rows: int, freq_cut: float, unique_cut: float) -> Variety:
    """Judge each column by the counts of its distinct values."""
    ratios, distinct = [], []
    for column in counts:
        distinct.append(np.count_nonzero(column))
        if distinct[-1] > 1:
            top = column.argmax()
            second = max(column[:top].max(initial=0), column[top + 1 :].max(initial=0))
        ratios.append(column[top] / second if distinct[-1] > 1 else 0.0)
    ratio, percent = np.array(ratios), 100 * np.array(distinct) / n_rows
    constant = ratio == 0
    return Variety(
        ratio, percent, constant, constant | (ratio > freq_cut) & (percent <= unique_cut)
    )


def redundant_stepwise(
    correlations: FloatArray, names: tuple[str, ...], cutoff: float, log: Log = None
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
                raise _undefined(correlations, names)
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


def redundant_at_once(
    correlations: FloatArray, names: tuple[str, ...], cutoff: float, log: Log = None
) -> IntArray:
    """caret's quick rule: of every strong pair, drop the one more correlated with all columns."""
    if np.isnan(correlations).any():
        raise _undefined(correlations, names)
    strength = np.abs(correlations)
    mean = _mean_strength(strength, axis=0)
    seconds, firsts = np.triu(strength > cutoff, 1).T.nonzero()
    second_goes = mean[seconds] > mean[firsts]
    if log:
        for first, second, goes in zip(firsts, seconds, second_goes, strict=True):
            log(
                f"Combination row {first} and column {second} is above the cut-off, value = "
                f"{_short(correlations[first, second])}\n  Flagging column "
                f"{second if goes else first}"
            )
    dropped = np.concatenate([seconds[second_goes], firsts[~second_goes]])
    return dropped.take(np.sort(np.unique(dropped, return_index=True)[1]))


def _mean_strength(strength: FloatArray, axis: int | None = None) -> FloatArray:
    defined = ~np.isnan(strength)
    with np.errstate(invalid="ignore"):
        mean: FloatArray = np.where(defined, strength, 0).sum(axis) / defined.sum(axis)
    return mean.round(_DECIMALS)


def _short(value: FloatArray) -> str:
    return as_character(round(float(value), 3))


def _undefined(correlations: FloatArray, names: tuple[str, ...]) -> InputError:
    gaps = np.isnan(correlations).sum(axis=0)
    return InputError(
        f"Some correlations of {listing(flagged(names, gaps == gaps.max()))} are missing, as "
        'happens with constant or incomplete predictors. Drop those first, or add the step "zv".'
    )
