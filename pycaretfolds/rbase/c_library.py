"""Logarithms and powers of arrays from the system's C library, where R gets them.

On some processors numpy has routines of its own, which round otherwise. One bit can change a
network, or the side of a split that a row falls on.
"""

import math

import numpy as np

from pycaretfolds.core.arrays import FloatArray

FUNCTIONS = (
    *("exp", "expm1", "log", "log1p", "log2", "log10"),
    *("sin", "cos", "tan", "sinh", "cosh", "tanh"),
    *("asin", "acos", "atan", "asinh", "acosh", "atanh"),
)


def applied(name: str, x: FloatArray) -> FloatArray:
    """Apply one of `FUNCTIONS` to a vector."""
    result: FloatArray = getattr(np, name)(x)
    is_finite = np.isfinite(result)  # elsewhere `math` would raise
    values = x[is_finite]
    result[is_finite] = np.fromiter(map(getattr(math, name), values.data), float, len(values))
    return result


def power(base: FloatArray, exponent: FloatArray | float) -> FloatArray:
    """R's `base ^ exponent`."""
    if np.all(exponent == 2):
        return np.broadcast_to(base, np.broadcast(base, exponent).shape) ** 2
    return np.float_power(base, exponent)
