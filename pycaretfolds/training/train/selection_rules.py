"""caret's rules for choosing a candidate from results that run from simplest to most complex."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import flag, number, public, whole_number
from pycaretfolds.core.arrays import BoolArray, FloatArray
from pycaretfolds.core.errors import InputError
from pycaretfolds.core.tables import as_floats, column_named


@public
def best(x: pd.DataFrame, metric: str, maximize: bool) -> int:
    """Return the position of the best score; the first wins a tie.

    Parameters
    ----------
    x : DataFrame
        The candidates' scores, the simplest candidate first.
    metric : str
        The column to choose by.
    maximize : bool
        Whether higher scores are better.

    Examples
    --------
    >>> best(pd.DataFrame({"RMSE": [3.0, 2.0, 2.0]}), "RMSE", maximize=False)
    1
    """
    return int(np.nanargmin(_losses(x, metric, maximize)))


@public
def oneSE(x: pd.DataFrame, metric: str, num: int, maximize: bool) -> int:
    """Return the first position within one standard error of the best, over ``num`` resamples.

    Parameters
    ----------
    x : DataFrame
        The candidates' scores and their sds, the simplest candidate first.
    metric : str
        The column to choose by.
    maximize : bool
        Whether higher scores are better.
    """
    losses, top = _losses(x, metric, maximize), best(x, metric, maximize)
    spread = as_floats(x[f"{metric}SD"])[top] if f"{metric}SD" in x else np.nan
    if np.isnan(spread):
        raise InputError(
            f"oneSE needs the sd of {metric} over resamples, which LOOCV, oob or a single resample "
            'does not give. Use selectionFunction="best" or "tolerance".'
        )
    return _first(losses <= losses[top] + spread / np.sqrt(whole_number("num", num)))


@public
def tolerance(x: pd.DataFrame, metric: str, tol: float = 1.5, *, maximize: bool) -> int:
    """Return the first position whose score is within ``tol`` percent of the best.

    Parameters
    ----------
    x : DataFrame
        The candidates' scores, the simplest candidate first.
    metric : str
        The column to choose by.
    maximize : bool
        Whether higher scores are better.
    """
    losses = _losses(x, metric, maximize)
    lowest = np.nanmin(losses)
    if lowest == 0:
        return _first(losses == 0)
    return _first((losses - lowest) / abs(lowest) * 100 <= number("tol", tol, 0))


RULES: dict[str, Callable[..., int]] = {"best": best, "oneSE": oneSE, "tolerance": tolerance}


def choose(
    rule: str | Callable[..., int], x: pd.DataFrame, metric: str, maximize: bool, resamples: int
) -> int:
    """Apply a rule by name, or the caller's own."""
    if callable(rule):
        position = rule(x.reset_index(drop=True), metric, maximize)
        return whole_number("selectionFunction(...)", position, low=0, high=len(x) - 1)
    if len(x) == 1:
        return 0
    return RULES[rule](
        x, metric, maximize=maximize, **({"num": resamples} if rule == "oneSE" else {})
    )


def _losses(x: pd.DataFrame, metric: str, maximize: bool) -> FloatArray:
    scores = as_floats(column_named(x, metric, "metric"))
    if np.isnan(scores).all():
        raise InputError(f"Every candidate's {metric} is missing, so none can be chosen.")
    return -scores if flag("maximize", maximize) else scores


def _first(flags: BoolArray) -> int:
    return int(flags.argmax())
