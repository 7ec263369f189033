"""caret's rules for how many variables `rfe` keeps, and which."""

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import public, whole_number
from pycaretfolds.core.errors import InputError
from pycaretfolds.core.tables import as_floats, as_frame, column_named
from pycaretfolds.rbase.factor import as_factor
from pycaretfolds.training.engine.scores import mean_and_sd
from pycaretfolds.training.train.selection_rules import best, tolerance


@public
def pickSizeBest(x: pd.DataFrame, metric: str, maximize: bool) -> int:
    """Return the number of ``Variables`` with the best score; the first wins a tie.

    Parameters
    ----------
    x : DataFrame
        The scores, with a row for each number of ``Variables``.
    metric : str
        The column to choose by.
    maximize : bool
        Whether higher scores are better.

    Examples
    --------
    >>> results = pd.DataFrame({"Variables": [2, 4, 8], "RMSE": [3.0, 2.02, 2.0]})
    >>> pickSizeBest(results, "RMSE", maximize=False)
    8
    """
    table = as_frame(x, "x")
    return int(column_named(table, "Variables", "x").iloc[best(table, metric, maximize)])


@public
def pickSizeTolerance(x: pd.DataFrame, metric: str, tol: float = 1.5, *, maximize: bool) -> int:
    """Return the fewest ``Variables`` whose score is within ``tol`` percent of the best.

    Parameters
    ----------
    x : DataFrame
        The scores, with a row for each number of ``Variables``.
    metric : str
        The column to choose by.
    maximize : bool
        Whether higher scores are better.

    Examples
    --------
    >>> results = pd.DataFrame({"Variables": [2, 4, 8], "RMSE": [3.0, 2.02, 2.0]})
    >>> pickSizeTolerance(results, "RMSE", maximize=False)
    4
    """
    table = as_frame(x, "x")
    table = table.iloc[np.argsort(as_floats(column_named(table, "Variables", "x")), stable=True)]
    if as_floats(column_named(table, metric, "metric"))[best(table, metric, maximize)] < 0:
        raise InputError(
            f"The best {metric} is negative, so caret would take every size to be within `tol` "
            "percent of it. Use pickSizeBest, or another metric."
        )
    return int(table["Variables"].iloc[tolerance(table, metric, tol, maximize=maximize)])


@public
def pickVars(y: pd.DataFrame, size: int) -> list[str]:
    """Name the ``size`` values of ``var`` with the highest mean ``Overall``.

    Parameters
    ----------
    y : DataFrame
        The resamples' rankings, one below another.

    Examples
    --------
    >>> pickVars(pd.DataFrame({"var": ["a", "b", "a", "b"], "Overall": [1, 2, 5, 3]}), 1)
    ['a']
    """
    means = mean_importance(as_frame(y, "y"))
    return means.index[: whole_number("size", size, high=len(means))].tolist()


def mean_importance(variables: pd.DataFrame, skip_missing: bool = True) -> "pd.Series[float]":
    """Average each variable's importances, highest first. Ties go by name."""
    names = as_factor(column_named(variables, "var", "y"), "var").without_unused()
    order, counts = np.argsort(names.codes, stable=True), names.counts()
    by_name = np.full((len(counts), counts.max()), np.nan)
    overall = as_floats(column_named(variables, "Overall", "y"))
    by_name[np.arange(counts.max()) < counts[:, np.newaxis]] = overall[order]
    means = mean_and_sd(by_name)[0]
    if not skip_missing:
        means[names.codes[np.isnan(overall)]] = np.nan
    ranks = np.argsort(-means, stable=True)
    return pd.Series(means[ranks], [names.levels[at] for at in ranks], name="Overall")
