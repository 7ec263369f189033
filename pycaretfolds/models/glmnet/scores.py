"""From coefficients to links, probabilities and classes, at several lambdas at once.

Scores are shaped (lambdas, linear predictors, rows). Two classes may have just one linear
predictor, the log odds of the second.
"""

import numpy as np

from pycaretfolds.core.arrays import BoolArray, FloatArray, IntArray
from pycaretfolds.core.errors import warn
from pycaretfolds.models.linear.coefficients import sparse_predictor
from pycaretfolds.models.softmax import softmax

# Log odds this close differ by rounding error alone.
_TIED_SCORES = 1e-12


def linear_scores(coefficients: FloatArray, x: FloatArray) -> FloatArray:
    """Apply coefficients that are shaped as a `Path` holds them."""
    lambdas, levels, width = coefficients.shape
    return sparse_predictor(coefficients.reshape(-1, width), x).reshape(lambdas, levels, len(x))


def _for_each_class(scores: FloatArray) -> FloatArray:
    return scores if scores.shape[1] > 1 else np.concatenate([np.zeros_like(scores), scores], 1)


def class_probabilities(scores: FloatArray) -> FloatArray:
    """Return (lambdas, classes, rows)."""
    return softmax(_for_each_class(scores).swapaxes(1, 2)).swapaxes(1, 2)


def leaders(scores: FloatArray) -> BoolArray:
    """Flag, as (lambdas, classes, rows), the classes that score highest but for rounding."""
    scores = _for_each_class(scores)
    return np.asarray(scores >= scores.max(axis=1, keepdims=True) - _TIED_SCORES)


def leading_classes(scores: FloatArray, has_intercept: bool) -> IntArray:
    """Return (lambdas, rows) of class codes, or -1 where rounding error would pick R's."""
    leading = leaders(scores)
    counts = leading.sum(axis=1)
    if not has_intercept:  # a tie at exactly 0 is no accident of rounding
        counts[~scores.any(axis=1)] = 1
    if (counts > 1).any():
        warn(
            "glmnet: classes are tied, as when a large lambda leaves no predictor and the "
            "classes are balanced. In R, rounding error picks one; here there is no "
            "prediction, and so no score. Use a smaller lambda."
        )
    return np.where(counts == 1, leading.argmax(axis=1), -1)
