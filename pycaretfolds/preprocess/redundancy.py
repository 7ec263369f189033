"""The two rules by which caret finds predictors that repeat another."""

from collections.abc import Callable

import numpy as np

from pycaretfolds.core.arrays import FloatArray, IntArray
from pycaretfolds.core.errors import InputError, listing
from pycaretfolds.preprocess.columns import flagged
from pycaretfolds.rbase.spelling import as_character

# From this many columns, caret uses its quick rule by default.
_MANY_COLUMNS = 100
# Mean correlations are compared to this many decimals. Duplicates and complementary dummies tie
# exactly in R, which correlates in extended precision, and must not be told apart by rounding.
_DECIMALS = 13

Log = Callable[[str], object] | None


def redundant(
    correlations: FloatArray,
    names: tuple[str, ...],
    cutoff: float,
    exact: bool | None = None,
    log: Log = None,
) -> IntArray:
    """Return the columns to drop, in the order that caret lists them."""
    stepwise = len(names) < _MANY_COLUMNS if exact is None else exact
    return (_stepwise if stepwise else _at_once)(correlations, names, cutoff, log)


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


def _at_once(correlations: FloatArray, names: tuple[str, ...], cutoff: float, log: Log) -> IntArray:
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
    return np.array(list(dict.fromkeys(dropped.tolist())), np.intp)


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
