"""Tail areas and quantiles of the test statistics. Infinite degrees of freedom are allowed."""

import math
from typing import Any

import numpy as np

from pycaretfolds.core.arrays import FloatArray


def scipy_special() -> Any:
    """Return `scipy.special`, which is slow to import, on first use."""
    import scipy.special

    return scipy.special


def t_quantile(probability: Any, df: float) -> FloatArray:
    """R's `qt`."""
    found = (
        scipy_special().ndtri(probability)
        if math.isinf(df)
        else scipy_special().stdtrit(df, probability)
    )
    return np.asarray(found)


def t_two_sided(statistics: FloatArray, df: float) -> FloatArray:
    """The chance of a t statistic as far from zero."""
    below = -np.abs(statistics)
    return np.asarray(
        2 * (scipy_special().ndtr(below) if math.isinf(df) else scipy_special().stdtr(df, below))
    )


def chi_squared_tail(statistics: Any, df: Any) -> FloatArray:
    """R's `pchisq(lower.tail = FALSE)`."""
    return np.asarray(scipy_special().chdtrc(df, statistics))


def f_tail(statistics: Any, df: Any, df_residual: float) -> FloatArray:
    """R's `pf(lower.tail = FALSE)`."""
    if math.isinf(df_residual):
        return chi_squared_tail(statistics * df, df)
    return np.asarray(scipy_special().fdtrc(df, df_residual, statistics))
