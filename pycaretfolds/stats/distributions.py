"""Tail areas and quantiles of the test statistics. Infinite degrees of freedom are allowed."""

import math
from typing import Any

import numpy as np

from pycaretfolds.core import special
from pycaretfolds.core.arrays import FloatArray


def t_quantile(probability: Any, df: float) -> FloatArray:
    """R's `qt`."""
    found = special.ndtri(probability) if math.isinf(df) else special.stdtrit(df, probability)
    return np.asarray(found)


def t_two_sided(statistics: FloatArray, df: float) -> FloatArray:
    """The chance of a t statistic as far from zero."""
    below = -np.abs(statistics)
    return np.asarray(2 * (special.ndtr(below) if math.isinf(df) else special.stdtr(df, below)))


def chi_squared_tail(statistics: Any, df: Any) -> FloatArray:
    """R's `pchisq(lower.tail = FALSE)`."""
    return np.asarray(special.chdtrc(df, statistics))


def f_tail(statistics: Any, df: Any, df_residual: float) -> FloatArray:
    """R's `pf(lower.tail = FALSE)`."""
    if math.isinf(df_residual):
        return chi_squared_tail(statistics * df, df)
    return np.asarray(special.fdtrc(df, df_residual, statistics))
