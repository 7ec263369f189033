"""R's `confint`: t intervals for an lm, and profile-likelihood intervals for a glm."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import confidence_level, one_of, public, whole_number
from pycaretfolds.core.arrays import FloatArray
from pycaretfolds.core.errors import InputError, gathering_warnings, warn
from pycaretfolds.rbase.formatting import as_character, format_numbers
from pycaretfolds.stats import distributions
from pycaretfolds.stats.accessors import HasDeviance
from pycaretfolds.stats.estimates import Estimate, GeneralizedEstimate
from pycaretfolds.stats.fitted import FittedModel, as_fitted_model

_MOST_STEPS = 9
_STEPS_TO_THE_END = 5
_POINTS_PER_STEP = 3
_BETTER_FIT = -1e-3


@public
def confint(
    object: FittedModel | HasDeviance,
    parm: str | int | Sequence[str | int] | None = None,
    level: float = 0.95,
    trace: bool = False,
) -> pd.DataFrame:
    """Return confidence intervals for coefficients, as R's ``confint`` does.

    A glm's come from the profile likelihood, so they differ from ``confint_default``'s. They
    are NaN where a coefficient is aliased, or its profile does not reach the level. A
    multinom's are Wald's, with rows named as in ``vcov``.

    Parameters
    ----------
    object : lm, glm or multinom
        A fitted model.
    parm : names or positions from 0, optional
        The coefficients; by default all.
    level : float, default 0.95
        The intervals' coverage.
    trace : bool
        Accepted, with no effect.

    Examples
    --------
    >>> from pycaretfolds import lm
    >>> confint(lm("y ~ x", {"y": [1, 3, 2, 5], "x": [1, 2, 3, 4]}), "x").round(2)
       2.5 %  97.5 %
    x  -1.14    3.34
    """
    shares = _shares(level)
    if isinstance(object, HasDeviance):
        return _multinomial_intervals(object, parm, shares)
    estimate = as_fitted_model(object).estimate
    if not isinstance(estimate, GeneralizedEstimate):
        return _symmetric_intervals(estimate, parm, shares, estimate.df_residual)
    names, kept = estimate.rows.names, estimate.solution.kept
    chosen = _positions(parm, names)
    bounds = np.full((len(names), 2), np.nan)
    with gathering_warnings() as messages:
        for position in np.flatnonzero(np.isin(kept, chosen)).tolist():
            bounds[kept[position]] = _profile_bounds(estimate, position, shares)
    for message in dict.fromkeys(messages):
        warn(f"While profiling: {message}")
    return pd.DataFrame(bounds[chosen], [names[at] for at in chosen], _rounded_percents(shares))


@public
def confint_default(
    object: FittedModel, parm: str | int | Sequence[str | int] | None = None, level: float = 0.95
) -> pd.DataFrame:
    """Return Wald's intervals, from the normal distribution, as R's ``confint.default`` does.

    Parameters
    ----------
    object : lm or glm
        A fitted model.
    parm, level
        As in ``confint``.

    Examples
    --------
    >>> from pycaretfolds import glm
    >>> counts = glm("y ~ x", "poisson", {"y": [1, 3, 2, 5], "x": [1, 2, 3, 4]})
    >>> confint_default(counts, "x").round(2)
       2.5 %  97.5 %
    x  -0.15    0.99
    """
    return _symmetric_intervals(as_fitted_model(object).estimate, parm, _shares(level), math.inf)


def _shares(level: float) -> FloatArray:
    tail = (1 - confidence_level(level)) / 2
    return np.array([tail, 1 - tail])


def _rounded_percents(shares: FloatArray) -> list[str]:
    return [f"{as_character(round(100 * share, 1))} %" for share in shares.tolist()]


def _symmetric_intervals(
    estimate: Estimate, parm: object, shares: FloatArray, df: float
) -> pd.DataFrame:
    names = estimate.rows.names
    chosen, bounds = _positions(parm, names), np.full((len(names), 2), np.nan)
    reach = np.outer(estimate.standard_errors, distributions.t_quantile(shares, df))
    bounds[estimate.solution.kept] = estimate.kept_coefficients[:, np.newaxis] + reach
    headers = [f"{text} %" for text in format_numbers(100 * shares, 3, scientific=False)]
    return pd.DataFrame(bounds[chosen], [names[at] for at in chosen], headers)


def _multinomial_intervals(model: HasDeviance, parm: object, shares: FloatArray) -> pd.DataFrame:
    coefficients, covariance = model.coef(), model.vcov()
    terms = tuple(pd.DataFrame(coefficients.T).index)
    reach = np.outer(np.sqrt(np.diag(covariance)), distributions.t_quantile(shares, math.inf))
    headers = _rounded_percents(shares)
    bounds = pd.DataFrame(coefficients.to_numpy().reshape(-1, 1) + reach, covariance.index, headers)
    by_class = np.arange(len(bounds)).reshape(-1, len(terms))
    return bounds.iloc[by_class[:, _positions(parm, terms)].ravel()]


def _positions(parm: object, names: tuple[str, ...]) -> list[int]:
    if parm is None:
        return list(range(len(names)))
    return [
        names.index(one_of("parm", one, names))
        if isinstance(one, str)
        else whole_number("parm", one, 0, len(names) - 1)
        for one in (parm if pd.api.types.is_list_like(parm) else [parm])  # type: ignore[attr-defined]
    ]


def _profile_bounds(estimate: GeneralizedEstimate, position: int, shares: FloatArray) -> FloatArray:
    """Read the bounds off R's smoothing of the profile, a spline sampled at a few points."""
    values, roots = _profile(estimate, position, shares[0] / 2)
    grid = np.linspace(values[0], values[-1], _POINTS_PER_STEP * len(values))
    heights, alike = np.unique(_spline(values, roots, grid), return_inverse=True)
    places = np.bincount(alike, grid) / np.bincount(alike)
    cutoffs = distributions.t_quantile(shares, math.inf)
    return np.asarray(np.interp(cutoffs, heights, places, np.nan, np.nan))


def _profile(
    estimate: GeneralizedEstimate, position: int, alpha: float
) -> tuple[FloatArray, FloatArray]:
    """Hold one coefficient at steps either side. Return them, and the signed root of the loss."""
    rows, kept = estimate.rows, estimate.solution.kept
    df = len(rows.y) - len(rows.names) if estimate.estimates_dispersion else math.inf
    farthest = float(distributions.t_quantile(1 - alpha / 2, df))
    stride = farthest / _STEPS_TO_THE_END * estimate.standard_errors[position]
    name = rows.names[kept[position]]
    if not stride > 0:
        raise InputError(f"{name!r} cannot be profiled, as the model has too few rows to spare.")
    others, column = rows.with_columns(np.delete(kept, position)), rows.x[:, kept[position]]
    centre = estimate.kept_coefficients[position]
    points = [(centre, 0.0)]
    for direction in (-1, 1):
        last = estimate
        for step in range(1, _MOST_STEPS + 1):
            value = centre + direction * step * stride
            held = replace(others, offset=rows.plus_offset(column * value))
            last = estimate.refitted(held, last.linear_predictor)
            loss = (last.deviance - estimate.deviance) / estimate.dispersion
            if loss <= _BETTER_FIT:
                raise InputError(
                    f"Profiling {name!r} found a better fit, so the model had not converged."
                )
            points.append((value, direction * math.sqrt(max(loss, 0))))
            if abs(points[-1][1]) >= farthest:
                break
    values, roots = np.array(sorted(points)).T
    return values, roots


def _spline(x: FloatArray, y: FloatArray, at: FloatArray) -> FloatArray:
    """Forsythe, Malcolm and Moler's cubic spline (1977), through evenly spaced points.

    At each end, its third derivative is that of the cubic through the nearest four points.
    """
    count, place = len(x), (at - x[0]) / (x[-1] - x[0]) * (len(x) - 1)
    system = 4 * np.eye(count) + np.eye(count, k=1) + np.eye(count, k=-1)
    system[0, :2], system[-1, -2:] = (-1, 1), (-1, 1)
    ends = np.diff(y, 3)[[0, -1]] if count > 3 else (0, 0)
    bends = np.linalg.solve(system, [ends[0], *6 * np.diff(y, 2), ends[1]])
    left = np.minimum(place.astype(np.intp), count - 2)
    after = place - left
    before = 1 - after
    curve = (before**3 - before) * bends[left] + (after**3 - after) * bends[left + 1]
    return np.asarray(before * y[left] + after * y[left + 1] + curve / 6)
