"""Predicting from the coefficients of lm and glm, which are NaN where aliased."""

import numpy as np

from pycaretfolds.core.arrays import BoolArray, FloatArray


def has_needed_columns(x: FloatArray, coefficients: FloatArray, intercept: bool) -> BoolArray:
    """Flag the rows with a value for every column that has a coefficient."""
    is_needed = ~np.isnan(coefficients[intercept:])
    return np.asarray(~(np.isnan(x) & is_needed).any(axis=1))


def linear_predictor(x: FloatArray, coefficients: FloatArray, intercept: bool) -> FloatArray:
    """As in R, an aliased column takes no part, even where it is missing or infinite."""
    if (is_aliased := np.isnan(coefficients[intercept:])).any():
        x = np.where(is_aliased, 0, x)
    known = np.where(np.isnan(coefficients), 0, coefficients)
    return x @ known[1:] + known[0] if intercept else x @ known
