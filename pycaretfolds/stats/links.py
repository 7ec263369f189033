"""R's link functions. Like R's, they keep means and slopes a rounding error away from zero."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from pycaretfolds.core import special
from pycaretfolds.core.arrays import FloatArray

EPSILON = float(np.finfo(float).eps)
_LOGIT_LIMIT = 30.0

Curve = Callable[[FloatArray], Any]


@dataclass(frozen=True)
class Link:
    """A link, its inverse, the inverse's slope, and the name of statsmodels' class for it."""

    of_mean: Curve
    mean: Curve
    slope: Curve
    statsmodels: str
    allows: Curve = np.isfinite


def _logistic(eta: FloatArray) -> Any:
    odds = np.exp(eta)
    odds[eta < -_LOGIT_LIMIT] = EPSILON
    odds[eta > _LOGIT_LIMIT] = 1 / EPSILON
    return odds / (1 + odds)


def _logistic_slope(eta: FloatArray) -> Any:
    slope = np.exp(eta)
    slope /= (1 + slope) ** 2
    slope[np.abs(eta) > _LOGIT_LIMIT] = EPSILON
    return slope


def _probability(values: Any) -> Any:
    return np.clip(values, EPSILON, 1 - EPSILON)


def _positive(values: Any) -> Any:
    return np.maximum(values, EPSILON)


LINKS = {
    "identity": Link(np.copy, np.copy, np.ones_like, "Identity"),
    "logit": Link(lambda mu: np.log(mu / (1 - mu)), _logistic, _logistic_slope, "Logit"),
    "probit": Link(
        lambda mu: special.ndtri(mu),
        lambda eta: _probability(special.ndtr(eta)),
        lambda eta: _positive(np.exp(-(eta**2) / 2) / np.sqrt(2 * np.pi)),
        "Probit",
    ),
    "cauchit": Link(
        lambda mu: np.tan(np.pi * (mu - 0.5)),
        lambda eta: _probability(np.arctan2(1, -eta) / np.pi),
        lambda eta: _positive(1 / (np.pi * (1 + eta**2))),
        "Cauchy",
    ),
    "cloglog": Link(
        lambda mu: np.log(-np.log(1 - mu)),
        lambda eta: _probability(-np.expm1(-np.exp(eta))),
        lambda eta: _positive(np.exp(eta - np.exp(eta))),
        "CLogLog",
    ),
    "log": Link(
        np.log, lambda eta: _positive(np.exp(eta)), lambda eta: _positive(np.exp(eta)), "Log"
    ),
    "sqrt": Link(np.sqrt, np.square, lambda eta: 2 * eta, "Sqrt", lambda eta: eta > 0),
    "inverse": Link(
        np.reciprocal,
        np.reciprocal,
        lambda eta: -1 / eta**2,
        "InversePower",
        lambda eta: np.isfinite(eta) & (eta != 0),
    ),
    "1/mu^2": Link(
        lambda mu: 1 / mu**2,
        lambda eta: 1 / np.sqrt(eta),
        lambda eta: -1 / (2 * eta**1.5),
        "InverseSquared",
        lambda eta: eta > 0,
    ),
}
