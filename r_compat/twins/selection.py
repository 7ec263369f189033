"""R's `expand.grid`, and caret's rules for choosing a candidate."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

import pycaretfolds
from pycaretfolds.core.arguments import public, r_name
from r_compat.twins.settings import run
from r_compat.twins.signatures import signed_like


@signed_like(pycaretfolds.expand_grid)
def expand_grid(values: Mapping[str, Any] | None, axes: Any, **given: bool) -> pd.DataFrame:
    """Run R's ``expand.grid``."""
    named = {**(values or {}), **{r_name(name): axis for name, axis in axes.items()}}
    grid: pd.DataFrame = run("every_combination", values=named, factors=given["stringsAsFactors"])
    return grid


@public
def best(x: pd.DataFrame, metric: str, maximize: bool) -> int:
    """Run caret's ``best``. Positions start at 0."""
    return _position("best", x=x, metric=metric, maximize=maximize)


@public
def oneSE(x: pd.DataFrame, metric: str, num: int, maximize: bool) -> int:
    """Run caret's ``oneSE``. Positions start at 0."""
    return _position("oneSE", x=x, metric=metric, num=num, maximize=maximize)


@public
def tolerance(x: pd.DataFrame, metric: str, tol: float = 1.5, *, maximize: bool) -> int:
    """Run caret's ``tolerance``. Positions start at 0."""
    return _position("tolerance", x=x, metric=metric, tol=tol, maximize=maximize)


def _position(rule: str, **arguments: object) -> int:
    return int(pd.Series(run(rule, **arguments)).iloc[0]) - 1
