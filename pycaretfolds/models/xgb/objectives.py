"""xgboost 1.7's losses, in its single precision. Margins are shaped (outputs, rows).

A last bit of a gradient can move a leaf's value, and then every later tree.
"""

import math

import numpy as np
from numpy.typing import NDArray

Singles = NDArray[np.float32]

_LEAST_CURVATURE = np.float32(1e-16)
_LARGEST_EXPONENT = np.float32(88.7)

# Exponentials are split as 2^(k/32) times a cubic, with the coefficients that glibc's expf has.
_STEPS = 32
_POWERS = np.array([math.pow(2, step / _STEPS) for step in range(_STEPS)])
_STEPS_PER_UNIT = float.fromhex("0x1.71547652b82fep+0") * _STEPS
_CUBIC = float.fromhex("0x1.c6af84b912394p-5") / _STEPS**3
_SQUARE = float.fromhex("0x1.ebfce50fac4f3p-3") / _STEPS**2
_LINEAR = float.fromhex("0x1.62e42ff0c52d6p-1") / _STEPS
_VANISHES_BELOW = -104.0


def exponential(x: Singles) -> Singles:
    """Return what C's `expf` does on Linux, which is not always the nearest number."""
    steps = np.maximum(x, _VANISHES_BELOW, dtype=np.float64) * _STEPS_PER_UNIT
    nearest = np.rint(steps)
    rest, whole = steps - nearest, nearest.astype(np.int32)
    cubic = (_CUBIC * rest + _SQUARE) * (rest * rest) + (_LINEAR * rest + 1)
    return np.asarray(np.ldexp(cubic * _POWERS[whole % _STEPS], whole // _STEPS), np.float32)


def starting_margin(classes: int) -> np.float32:
    """Every model starts from 0.5, which for two classes is a probability."""
    return np.float32(0 if classes == 2 else 0.5)


def logistic(margins: Singles) -> Singles:
    return np.reciprocal(exponential(np.minimum(-margins, _LARGEST_EXPONENT)) + np.float32(1))


def softmax(margins: Singles, least_top: float = -np.inf) -> Singles:
    """Return the classes' probabilities, along the first axis."""
    odds = exponential(margins - margins.max(axis=0, initial=least_top))
    total: Singles = np.cumsum(odds, axis=0, dtype=np.float64)[-1].astype(np.float32)
    return odds / total


def derivatives(
    margins: Singles, targets: Singles, weights: Singles, classes: int
) -> tuple[Singles, Singles]:
    """Return the loss's slope and curvature at each margin."""
    if not classes:
        return (margins - targets) * weights, weights[None]
    if classes == 2:
        shares = logistic(margins)
        curvature = np.maximum(shares * (1 - shares), _LEAST_CURVATURE) * weights
    else:
        shares = softmax(margins, float(np.finfo(np.float32).tiny))
        curvature = np.maximum(2 * shares * (1 - shares) * weights, _LEAST_CURVATURE)
    return (shares - targets) * weights, curvature
