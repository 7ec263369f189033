"""Each family's log-likelihood at the fitted means, with R's choice of dispersion and weights."""

import math
from collections.abc import Callable

import numpy as np

from pycaretfolds.core import special
from pycaretfolds.core.arrays import FloatArray
from pycaretfolds.stats.observations import Observations

#: From the rows, their fitted means and the deviance.
LogLikelihood = Callable[[Observations, FloatArray, float], float]

_NEARLY_WHOLE = 1e-7


def normal(weights: FloatArray, squares: float) -> float:
    """Of normal errors with these weights and this weighted sum of squares."""
    spread = len(weights) * (np.log(2 * math.pi * squares / len(weights)) + 1)
    return float(np.log(weights).sum() - spread) / 2


def gaussian(rows: Observations, mu: FloatArray, deviance: float) -> float:
    """A row of weight zero has infinite variance, which makes this minus infinity, as in R."""
    return normal(rows.counted_weights, deviance)


def binomial(rows: Observations, mu: FloatArray, deviance: float) -> float:
    """Without a count of trials, the weights are taken for one."""
    weights = rows.prior_weights
    trials = rows.trials if rows.trials is not None and rows.trials.max() > 1 else weights
    successes, whole = np.round(trials * rows.y), np.round(trials)
    failures = whole - successes
    orders = (
        special.gammaln(whole + 1) - special.gammaln(successes + 1) - special.gammaln(failures + 1)
    )
    each = orders + special.xlogy(successes, mu) + special.xlog1py(failures, -mu)
    return float(np.where(trials > 0, weights / trials, 0) @ each)


def poisson(rows: Observations, mu: FloatArray, deviance: float) -> float:
    """A fractional count has probability zero."""
    y = rows.y
    is_count = np.abs(y - np.round(y)) <= _NEARLY_WHOLE * np.maximum(y, 1)
    each = np.where(is_count, special.xlogy(y, mu) - mu - special.gammaln(y + 1), -np.inf)
    return float((rows.prior_weights * each).sum())


def gamma(rows: Observations, mu: FloatArray, deviance: float) -> float:
    """The dispersion is the deviance per unit of weight."""
    shape = rows.prior_weights.sum() / deviance
    scaled = shape * rows.y / mu
    each = shape * np.log(scaled) - scaled - np.log(rows.y) - special.gammaln(shape)
    return float(rows.prior_weights @ each)


def inverse_gaussian(rows: Observations, mu: FloatArray, deviance: float) -> float:
    """The dispersion is the deviance per unit of weight."""
    total = rows.prior_weights.sum()
    spread = total * (np.log(2 * math.pi * deviance / total) + 1)
    return -float(spread + 3 * rows.prior_weights @ np.log(rows.y)) / 2
