"""Iteratively reweighted least squares, with R's starting point and stopping rule.

Under separation the coefficients grow without end, so those two decide the answer.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from pycaretfolds.core.arguments import (
    argument_error,
    positive_number,
    reject_unknown,
    whole_number,
)
from pycaretfolds.core.arrays import BoolArray, FloatArray
from pycaretfolds.core.errors import InputError, warn
from pycaretfolds.rbase.least_squares import ALIASING_TOLERANCE, LeastSquares
from pycaretfolds.stats.families import Family
from pycaretfolds.stats.links import EPSILON
from pycaretfolds.stats.observations import Observations
from pycaretfolds.stats.weighted_steps import WeightedSteps

MOST_ITERATIONS = 100_000

# A fit has diverged when it ends this many times, and this much, above its own lowest deviance.
_DIVERGED_RATIO, _DIVERGED_GAP = 1.5, 10


class DivergedError(InputError):
    """The steps overshot and never came back. Where R then stops depends on rounding."""


@dataclass(frozen=True)
class StoppingRule:
    """R's `glm.control`: the relative change in deviance that ends a fit, and the most steps."""

    epsilon: float = 1e-8
    maxit: int = 25

    @classmethod
    def of(cls, epsilon: object, maxit: object, control: object) -> "StoppingRule":
        """Check the two settings, which a `control` dict overrides."""
        settings = {"epsilon": epsilon, "maxit": maxit, "trace": False}
        if control is not None:
            if not isinstance(control, Mapping):
                raise argument_error("control", 'a dict such as {"maxit": 50}', control)
            reject_unknown("glm.control", control, settings)
            settings.update(control)
        change = positive_number("epsilon", settings["epsilon"])
        return cls(change, whole_number("maxit", settings["maxit"], high=MOST_ITERATIONS))


@dataclass(frozen=True, eq=False)
class Reweighted:
    """The last least-squares step and its weights, on which R's standard errors rest."""

    solution: LeastSquares
    working_weights: FloatArray
    iterations: int
    converged: bool


@dataclass(frozen=True, eq=False)
class _Point:
    """A linear predictor, its means, and its deviance: NaN outside the family's range."""

    eta: FloatArray
    mu: FloatArray
    deviance: float


@np.errstate(all="ignore")
def reweighted_least_squares(
    rows: Observations,
    family: Family,
    rule: StoppingRule,
    start: FloatArray | None = None,
    start_eta: FloatArray | None = None,
) -> Reweighted:
    """Fit from the coefficients `start`, the linear predictor `start_eta`, or the outcome itself.

    Warns where R warns.
    """
    link, distribution = family.link, family.distribution
    x, y, deviances_at = rows.x, rows.y, distribution.deviance(rows.y)

    def weighted(values: FloatArray) -> FloatArray:
        return values if rows.weights is None else rows.weights * values

    def point_at(eta: FloatArray) -> _Point:
        mu = link.mean(eta)
        deviance = float(weighted(deviances_at(mu)).sum())
        allowed = _all(link.allows(eta)) and _all(distribution.allows_mean(mu))
        return _Point(eta, mu, deviance if allowed and math.isfinite(deviance) else math.nan)

    is_empty = not x.shape[1]
    if start is not None or is_empty:
        start_eta = rows.plus_offset(np.zeros(len(y)) if start is None else x @ start)
    point = point_at(_first_eta(rows, family) if start_eta is None else start_eta)
    if math.isnan(point.deviance):
        raise _no_valid_fit(family)
    steps = WeightedSteps(x, min(ALIASING_TOLERANCE, rule.epsilon / 1000))
    accepted, lowest = start, math.inf
    iteration, converged = 0, False
    while not converged and iteration < rule.maxit:
        iteration += 1
        slope = link.slope(point.eta)
        working_weights = weighted(slope**2) / distribution.variance(point.mu)
        if not _all(np.isfinite(working_weights)):
            raise _no_valid_fit(family)
        explained = point.eta if rows.offset is None else point.eta - rows.offset
        solved = steps.solve(working_weights, explained, (y - point.mu) / slope, accepted)
        if is_empty:
            return Reweighted(solved, working_weights, 0, True)
        aliased = np.isnan(solved.coefficients)
        proposed = np.where(aliased, 0.0, solved.coefficients)
        previous, point = point, point_at(rows.plus_offset(steps.predict(proposed)))
        halvings = 0
        while math.isnan(point.deviance):
            if accepted is None or halvings == rule.maxit:
                raise _no_valid_fit(family)
            proposed, halvings = (proposed + accepted) / 2, halvings + 1
            point = point_at(rows.plus_offset(steps.predict(proposed)))
        if halvings:
            warn("glm.fit: step size truncated to keep the fitted means in the family's range")
        accepted, lowest = proposed, min(lowest, point.deviance)
        change = abs(point.deviance - previous.deviance) / (0.1 + abs(point.deviance))
        converged = change < rule.epsilon

    if point.deviance > _DIVERGED_RATIO * lowest + _DIVERGED_GAP:
        raise DivergedError(
            f"The glm diverged: its deviance fell to {lowest:.4g}, then rose to "
            f"{point.deviance:.4g}. R would return coefficients that change with the order of the "
            'rows. The classes are probably separated: use fewer predictors, or "glmnet".'
        )
    if not converged:
        warn("glm.fit: algorithm did not converge")
    if halvings:
        warn("glm.fit: algorithm stopped at boundary value")
    _warn_of_extreme_means(point.mu, family)
    solution = solved._replace(coefficients=np.where(aliased, np.nan, proposed))
    return Reweighted(solution, working_weights, iteration, converged)


def _all(flags: BoolArray) -> bool:
    """On few rows, `flags.all()` takes three times as long."""
    return int(np.count_nonzero(flags)) == len(flags)


def _first_eta(rows: Observations, family: Family) -> FloatArray:
    sizes = rows.prior_weights if rows.trials is None else rows.trials
    eta: FloatArray = family.link.of_mean(family.distribution.start(rows.y, sizes))
    return eta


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
