"""R's `expand.grid`, and caret's rules for choosing a candidate."""

from collections.abc import Mapping
from keyword import iskeyword
from typing import Any

import pandas as pd

from pycaretfolds.core.arguments import public
from r_compat.twins.settings import run


def expand_grid(
    values: Mapping[str, Any] | None = None,
    /,
    *,
    KEEP_OUT_ATTRS: bool = True,
    stringsAsFactors: bool = False,
    **axes: Any,
) -> pd.DataFrame:
    """Run R's ``expand.grid``."""
    named = {
        name[:-1] if iskeyword(name[:-1]) and name[-1] == "_" else name: axis
        for name, axis in axes.items()
    }
    grid: pd.DataFrame = run(
        "every_combination", values={**(values or {}), **named}, as_factors=stringsAsFactors
    )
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
