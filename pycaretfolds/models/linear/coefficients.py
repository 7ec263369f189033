"""Predicting from coefficients. Those of lm and glm are NaN where aliased."""

import numpy as np
from numpy.typing import ArrayLike

from pycaretfolds.core.arrays import BoolArray, FloatArray
from pycaretfolds.core.products import product_in_blocks


def has_needed_columns(x: FloatArray, coefficients: FloatArray, intercept: bool) -> BoolArray:
    """Flag the rows with a value for every column that has a coefficient."""
    is_needed = ~np.isnan(coefficients[intercept:])
    return np.asarray(~(np.isnan(x) & is_needed).any(axis=1))


def linear_predictor(x: FloatArray, coefficients: FloatArray, intercept: bool) -> FloatArray:
    """As in R, an aliased column takes no part, even where it is missing or infinite."""
    if (is_aliased := np.isnan(coefficients[intercept:])).any():
        x = np.where(is_aliased, 0, x)
    known = np.where(np.isnan(coefficients), 0, coefficients)
    product = product_in_blocks(known[intercept:], x)
    return product + known[0] if intercept else product


def sparse_predictor(coefficients: FloatArray, x: FloatArray) -> FloatArray:
    """Predict from each row of intercept and slopes. A zero slope ignores a missing value."""
    slopes, is_finite = coefficients[:, 1:], np.isfinite(x)
    if is_finite.all():
        if not (is_used := slopes.any(axis=0)).all():
            slopes, x = slopes[:, is_used], x[:, is_used]
        return product_in_blocks(slopes, x) + coefficients[:, :1]
    product = slopes @ np.where(is_finite, x, 0).T
    for column in np.flatnonzero(~is_finite.all(axis=0)):
        used, rows = np.flatnonzero(slopes[:, column]), np.flatnonzero(~is_finite[:, column])
        product[np.ix_(used, rows)] += np.outer(slopes[used, column], x[rows, column])
    return product + coefficients[:, :1]


def interpolated(path: FloatArray, places: FloatArray, wanted: ArrayLike) -> FloatArray:
    """Interpolate a path of coefficients at rising `places`. Beyond an end, use that end's."""
    position = np.interp(np.asarray(wanted, float), places, np.arange(len(places)))
    left = position.astype(np.intp)
    start, stop = path[left], path[np.minimum(left + 1, len(places) - 1)]
    between: FloatArray = start + ((position - left) * (stop - start).T).T
    return between
