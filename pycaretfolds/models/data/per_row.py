"""Arguments that give one value per row."""

import numpy as np
import pandas as pd

from pycaretfolds.core.arrays import FloatArray, IntArray
from pycaretfolds.core.errors import InputError
from pycaretfolds.core.missing import reject_infinite, reject_missing
from pycaretfolds.core.tables import column_or_vector
from pycaretfolds.stats.per_row import numbers_per_row


def case_weights(
    weights: object, table: pd.DataFrame, rows: IntArray | None = None
) -> FloatArray | None:
    """Return finite weights for `rows` (by default all), none negative and not all zero."""
    if weights is None:
        return None
    values = numbers_per_row(column_or_vector(weights, "weights", table).array, "weights", table)
    values = np.array(values[slice(None) if rows is None else rows])
    reject_missing(np.isnan(values), "weights")
    reject_infinite(values, "weights")
    if values.min() < 0 or not values.any():
        raise InputError(
            "`weights` must be zero or more, and not all zero, "
            f"but they run from {values.min():g} to {values.max():g}."
        )
    return values
