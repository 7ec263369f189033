"""A quick way to columns of plain numbers.

In a loop of fits, taking the columns out one Series at a time costs more than the fit.
"""

import itertools
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pycaretfolds.core.arrays import Array, FloatArray
from pycaretfolds.core.tables import column_names

_MOST_CELLS = 2**16


class NumericColumns(NamedTuple):
    """`values` has one row for each column. `are_integers` says how the table held each."""

    values: FloatArray
    are_integers: tuple[bool, ...]


class NumberArrays:
    """Finds the columns that a table holds as numpy's floats or integers, with no unit."""

    def __init__(self, data: pd.DataFrame) -> None:
        # pandas has no public way to a column's array that does not build a Series first.
        self._array_at: Any = getattr(data, "_get_column_array", None)
        names = [] if self._array_at is None or data.attrs else column_names(data)
        self._positions = {name: position for position, name in enumerate(names)}

    def find(self, name: str) -> Array | None:
        """Return such a column, which must not be written to."""
        if name not in self._positions:
            return None
        array = self._array_at(self._positions[name])
        return array if type(array) is np.ndarray and array.dtype.kind in "fiu" else None


def plain_columns(data: pd.DataFrame, names: Sequence[str]) -> NumericColumns | None:
    """Copy these columns, provided that they are few, numeric, complete and finite."""
    if len(data) * len(names) > _MOST_CELLS:
        return None
    found = map(NumberArrays(data).find, names)
    arrays: list[Any] = list(itertools.takewhile(lambda array: array is not None, found))
    if len(arrays) < len(names) or not np.isfinite(values := np.array(arrays, np.float64)).all():
        return None
    return NumericColumns(values, tuple([array.dtype.kind != "f" for array in arrays]))
