"""R's `summary` of a vector of numbers."""

import numpy as np

from pycaretfolds.core.arrays import FloatArray
from pycaretfolds.rbase.bins import quantile

STATISTICS = ("Min.", "1st Qu.", "Median", "Mean", "3rd Qu.", "Max.", "NA's")


def vector_summary(values: FloatArray) -> list[float]:
    """Return the `STATISTICS`."""
    present = values[~np.isnan(values)]
    if not len(present):
        return [np.nan] * 6 + [len(values)]
    quartiles = quantile(present, np.linspace(0, 1, 5))
    return [*quartiles[:3], present.mean(), *quartiles[3:], len(values) - len(present)]
