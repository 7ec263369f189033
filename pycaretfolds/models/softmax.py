"""Class probabilities from scores on the log scale."""

import numpy as np

from pycaretfolds.core.arrays import FloatArray


def softmax(scores: FloatArray) -> FloatArray:
    """Return exponentials that sum to 1 along the last axis. A lone infinite score takes all."""
    tops = scores.max(axis=-1, keepdims=True)
    if (tops == np.inf).any():
        is_infinite = scores == np.inf
        is_decided = is_infinite.sum(axis=-1, keepdims=True) == 1
        scores = np.where(is_decided, np.where(is_infinite, 0, -np.inf), scores)
        tops = np.where(is_decided, 0, tops)
    odds: FloatArray = np.exp(scores - tops)
    odds /= odds.sum(axis=-1, keepdims=True)
    return odds
