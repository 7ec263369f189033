"""A quick way to the columns of a small table of plain numbers.

In a loop of fits, taking the columns out one Series at a time costs more than the fit.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from pycaretfolds.core.arrays import FloatArray

_MOST_CELLS = 2**16


class PlainColumns(NamedTuple):
    """`values` has one row for each column. `are_integers` says how the table held each."""

    values: FloatArray
    are_integers: tuple[bool, ...]


def plain_columns(data: pd.DataFrame, names: Sequence[str]) -> PlainColumns | None:
    """Copy these columns, provided that they are few, numeric, complete and finite."""
    # pandas has no public way to a column's array that does not build a Series first.
    array_at = getattr(data, "_get_column_array", None)
    if array_at is None or data.attrs or len(data) * len(names) > _MOST_CELLS:
        return None
    positions = {name: position for position, name in enumerate(data.columns.tolist())}
    arrays = [array_at(positions[name]) if name in positions else None for name in names]
    if not all(type(array) is np.ndarray and array.dtype.kind in "fiu" for array in arrays):
        return None
    values = np.array(arrays, np.float64)
    if not np.isfinite(values).all():
        return None
    return PlainColumns(values, tuple([array.dtype.kind != "f" for array in arrays]))  # type: ignore[union-attr]
