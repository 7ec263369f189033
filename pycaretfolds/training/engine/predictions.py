"""Held-out predictions as a table."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from pycaretfolds.core.errors import InputError
from pycaretfolds.metrics.scoring import HeldOut


def prediction_table(
    held: HeldOut, names: Sequence[str], grid: pd.DataFrame | None = None
) -> pd.DataFrame:
    """Lay out caret's `pred` for the candidates whose positions index `grid`. Rows count from 0."""
    chosen = np.arange(1) if grid is None else grid.index.to_numpy()

    def each(values: Any) -> Any:
        return values if len(chosen) == 1 else np.tile(values, len(chosen))

    columns: list[tuple[Any, Any]] = [("pred", held.pred[chosen].ravel()), ("obs", each(held.obs))]
    if held.outcome is not None:
        columns = [(name, held.outcome.to_pandas(codes)) for name, codes in columns]
        if held.prob is not None:
            by_class = held.prob[chosen].reshape(-1, len(held.outcome.levels)).T
            columns += zip(held.outcome.values, by_class, strict=True)
    columns.append(("rowIndex", each(held.rows.astype(np.intp))))
    if held.weights is not None:
        columns.append(("weights", each(held.weights)))
    if grid is not None:
        columns += [(name, grid[name].to_numpy().repeat(len(held.rows))) for name in grid]
    owners = each(np.repeat(np.arange(len(names)), np.diff(held.offsets)))
    columns.append(("Resample", pd.Categorical.from_codes(owners, pd.Index(names))))
    if len(dict(columns)) < len(columns):
        raise InputError("A class has the name of another column of `pred`. Rename the class.")
    return pd.DataFrame(dict(columns), copy=False)
