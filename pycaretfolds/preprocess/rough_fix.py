"""randomForest's `na.roughfix`."""

from typing import Any, overload

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import public
from pycaretfolds.core.errors import InputError
from pycaretfolds.core.tables import as_column, as_floats, as_frame, kind_of
from pycaretfolds.preprocess.columns import medians
from pycaretfolds.rbase.factor import as_factor


@overload
def na_roughfix(object: "pd.Series[Any] | list[Any]") -> "pd.Series[Any]": ...  # type: ignore[overload-overlap]
@overload
def na_roughfix(object: object) -> pd.DataFrame: ...
@public
def na_roughfix(object: Any) -> "pd.DataFrame | pd.Series[Any]":
    """Fill each column's gaps with its median, or with its commonest level, as R does.

    Of levels that tie, the first wins. The values come from these rows, so a test set is filled
    from itself; ``preProcess`` with "medianImpute" learns them from the training rows.

    Parameters
    ----------
    object : table or array-like
        It is not changed. Text and booleans count as levels.

    Examples
    --------
    >>> na_roughfix({"x": [1, None, 4], "g": ["b", "a", None]}).to_dict("list")
    {'x': [1.0, 2.5, 4.0], 'g': ['b', 'a', 'a']}
    """
    if isinstance(object, list) or len(getattr(object, "shape", ())) == 1:
        return roughly_filled(as_column(object, "object"), "object")
    table = as_frame(object, "object").copy()
    for at in np.flatnonzero(table.isna().to_numpy().any(axis=0)).tolist():
        table.isetitem(at, roughly_filled(table.iloc[:, at], str(table.columns[at])).array)
    return table


def roughly_filled(column: "pd.Series[Any]", name: str) -> "pd.Series[Any]":
    """Return a copy of one column, with no gaps."""
    gaps = column.isna().to_numpy()
    if not gaps.any():
        return column.copy()
    if gaps.all():
        raise InputError(f"`{name}` has no values, so na_roughfix cannot fill it. Drop it.")
    kind = kind_of(column, name)
    if kind == "time":
        raise InputError(f"na_roughfix fills numbers and levels, but `{name}` holds times.")
    if kind == "number":
        values = as_floats(column)
        filled = np.where(gaps, medians(values[:, None])[0], values)
        return pd.Series(filled, column.index, name=column.name)
    levels = as_factor(column, name)
    return column.mask(gaps, levels.values[levels.counts().argmax()])
