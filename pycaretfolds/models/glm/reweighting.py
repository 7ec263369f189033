"""Iteratively reweighted least squares, with R's starting point and stopping rule.

Under separation the coefficients grow without end, so those two decide the answer.
"""

from dataclasses import dataclass

import numpy as np

from pycaretfolds.core.arrays import FloatArray
from pycaretfolds.core.errors import InputError, warn
from pycaretfolds.models.glm.families import Family
from pycaretfolds.models.glm.links import EPSILON
from pycaretfolds.rbase.least_squares import solve_least_squares


@dataclass(frozen=True, eq=False)
class Solution:
    """Coefficients, NaN where aliased, and the weights of the last solve, which R's errors use."""

    coefficients: FloatArray
    working_weights: FloatArray
    iterations: int
    converged: bool


@dataclass(frozen=True, eq=False)
class _Point:
    """A linear predictor, its means, and its deviance: NaN outside the family's range."""

    eta: FloatArray
    mu: FloatArray
    deviance: float


def reweighted_least_squares(
    design: FloatArray,
    y: FloatArray,
    weights: FloatArray,
    family: Family,
    epsilon: float,
    most_iterations: int,
) -> Solution:
    """Fit `y` on `design`, which holds its own intercept column. Warns where R warns."""
    link, distribution = family.link, family.distribution

    def point_at(eta: FloatArray) -> _Point:
        with np.errstate(all="ignore"):
            mu = link.mean(eta)
            deviance = float(weights @ distribution.deviance(y, mu))
        allowed = link.allows(eta).all() and distribution.allows_mean(mu).all()
        return _Point(eta, mu, deviance if allowed and np.isfinite(deviance) else np.nan)

    with np.errstate(all="ignore"):
        point = point_at(link.of_mean(distribution.start(y, weights)))
    if np.isnan(point.deviance):
        raise _no_valid_fit(family)
    accepted = None
    for iteration in range(1, most_iterations + 1):
        with np.errstate(all="ignore"):
            slope = link.slope(point.eta)
            working_weights = weights * slope**2 / distribution.variance(point.mu)
        if not np.isfinite(working_weights).all():
            raise _no_valid_fit(family)
        root = np.sqrt(working_weights)
        target = (point.eta + (y - point.mu) / slope) * root
        solved = solve_least_squares(design * root[:, None], target, min(1e-7, epsilon / 1000))
        aliased = np.isnan(solved)
        if iteration == 1 and aliased.any():
            # Once some weights are tiny, rounding could bring these back and wreck the fit.
            design = np.where(aliased, 0.0, design)
        proposed = np.where(aliased, 0.0, solved)
        previous, point = point, point_at(design @ proposed)
        halvings = 0
        while np.isnan(point.deviance):
            if accepted is None or halvings == most_iterations:
                raise _no_valid_fit(family)
            proposed, halvings = (proposed + accepted) / 2, halvings + 1
            point = point_at(design @ proposed)
        if halvings:
            warn("glm.fit: step size truncated to keep the fitted means in the family's range")
        accepted = proposed
        converged = abs(point.deviance - previous.deviance) / (0.1 + abs(point.deviance)) < epsilon
        if converged:
            break

    if not converged:
        warn("glm.fit: algorithm did not converge")
    if halvings:
        warn("glm.fit: algorithm stopped at boundary value")
    _warn_of_extreme_means(point.mu, family)
    return Solution(np.where(aliased, np.nan, proposed), working_weights, iteration, converged)


def _no_valid_fit(family: Family) -> InputError:
    return InputError(
        f"glm found no valid coefficients for the {family.name} family with the "
        f"{family.link_name} link: the fitted means leave the range they allow. Try another link."
    )


def _warn_of_extreme_means(mu: FloatArray, family: Family) -> None:
    edge = 10 * EPSILON
    if family.name == "binomial" and (mu.min() < edge or mu.max() > 1 - edge):
        warn("glm.fit: fitted probabilities numerically 0 or 1 occurred")
    if family.name == "poisson" and mu.min() < edge:
        warn("glm.fit: fitted rates numerically 0 occurred")
