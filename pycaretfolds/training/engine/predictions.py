"""Held-out predictions as a table."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from pycaretfolds.metrics.scoring import HeldOut


def prediction_table(
    held: HeldOut, names: Sequence[str], grid: pd.DataFrame | None = None
) -> pd.DataFrame:
    """Lay out caret's `pred` for the candidates whose positions index `grid`. Rows count from 0."""
    chosen = np.arange(1) if grid is None else grid.index.to_numpy()
    more: list[tuple[Any, Any]] = []
    if grid is not None:
        more += [(name, grid[name].to_numpy().repeat(len(held.rows))) for name in grid]
    owners = np.tile(np.repeat(np.arange(len(names)), np.diff(held.offsets)), len(chosen))
    more.append(("Resample", pd.Categorical.from_codes(owners, pd.Index(names))))
    return held.table(chosen, ["rowIndex", "weights"], more)
