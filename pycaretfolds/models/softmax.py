"""Class probabilities from scores on the log scale."""

import numpy as np

from pycaretfolds.core.arrays import FloatArray


def softmax(scores: FloatArray) -> FloatArray:
    """Return exponentials that sum to 1 along the last axis."""
    odds: FloatArray = np.exp(scores - scores.max(axis=-1, keepdims=True))
    odds /= odds.sum(axis=-1, keepdims=True)
    return odds
