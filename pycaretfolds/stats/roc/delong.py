"""The variance of an area, and of a difference in areas, from each row's placement.

A row's placement is the share of the other group that it is ranked correctly against. See DeLong,
DeLong and Clarke-Pearson (1988), Biometrics 44(3).
"""

import math
from dataclasses import replace

import numpy as np

from pycaretfolds.core import special
from pycaretfolds.core.arrays import FloatArray
from pycaretfolds.core.errors import InputError, warn
from pycaretfolds.stats.roc.results import CASE, CONTROL, CiAuc, Roc, RocTest
from pycaretfolds.stats.roc.tracing import sign_of, traced


def interval(curve: Roc, conf_level: float) -> CiAuc:
    """Return the normal interval for the area, cut off at the possible values."""
    if curve.area == curve.full_scale:
        warn("The area is 1, so its interval has no width, which can mislead.")
    bounds = _about(_share(curve), _variance(curve)[0], conf_level)
    values = np.clip([bounds[0], _share(curve), bounds[1]], 0, 1) * curve.full_scale
    return CiAuc.of(values, conf_level, curve.percent)


def paired_test(first: Roc, second: Roc, alternative: str, conf_level: float) -> RocTest:
    """Compare two curves on the rows that both have scores for."""
    gaps = np.isnan(first.rows.scores), np.isnan(second.rows.scores)
    if not np.array_equal(*gaps):
        first, second = (
            traced(
                replace(one.rows, scores=np.where(gaps[0] | gaps[1], np.nan, one.rows.scores)),
                one.direction,
                one.percent,
            )
            for one in (first, second)
        )
    variance = 0.0
    for kind in (CONTROL, CASE):
        changes = _row_placements(first, kind) - _row_placements(second, kind)
        _reject_lone_row(len(changes))
        variance += float(changes.var(ddof=1)) / len(changes)
    difference = _share(first) - _share(second)
    with np.errstate(divide="ignore"):
        z = float(difference / np.sqrt(variance)) if difference else 0.0
    p_value = _p_value(special.ndtr([z, -z]), alternative)
    bounds = _about(difference, variance, conf_level)
    return RocTest(z, p_value, (first.area, second.area), alternative, conf_level, bounds)


def unpaired_test(first: Roc, second: Roc, alternative: str, conf_level: float) -> RocTest:
    """Compare two curves on different rows, with Welch's degrees of freedom."""
    parts = _variance(first), _variance(second)
    variance = parts[0][0] + parts[1][0]
    if not variance:
        raise InputError("Neither area varies from row to row, so there is no test between them.")
    df = variance**2 / sum(part**2 / (count - 1) for part, count in parts)
    t = (_share(first) - _share(second)) / math.sqrt(variance)
    p_value = _p_value(special.stdtr(df, [t, -t]), alternative)
    return RocTest(t, p_value, (first.area, second.area), alternative, conf_level, parameter=df)


def _share(curve: Roc) -> float:
    return curve.area / curve.full_scale


def _placements(curve: Roc, kind: int) -> FloatArray:
    """Return the placement of a control, or of a case, at each distinct score."""
    rates = curve.sensitivities if kind == CONTROL else curve.specificities
    return (rates[:-1] + rates[1:]) / (2 * curve.full_scale)


def _row_placements(curve: Roc, kind: int) -> FloatArray:
    sign = sign_of(curve.direction)
    scores = sign * curve.rows.scores_of(kind)
    order, placements = scores.argsort(), np.empty(len(scores))  # a search in order is far quicker
    steps = (sign * curve.thresholds).searchsorted(scores[order], "right") - 1
    placements[order] = _placements(curve, kind)[steps]
    return placements


def _variance(curve: Roc) -> tuple[float, int]:
    """Return the area's variance and the number of rows. Each step of the curve counts its rows."""
    variance, n_rows = 0.0, 0
    for kind, rates in ((CONTROL, curve.specificities), (CASE, curve.sensitivities)):
        count = len(curve.rows.scores_of(kind))
        _reject_lone_row(count)
        shares, gaps = np.abs(np.diff(rates)), _placements(curve, kind) - _share(curve)
        variance += float((shares * gaps * gaps).sum()) / curve.full_scale / (count - 1)
        n_rows += count
    return variance, n_rows


def _reject_lone_row(count: int) -> None:
    if count < 2:
        raise InputError("DeLong's method needs at least two controls and two cases with scores.")


def _about(centre: float, variance: float, conf_level: float) -> tuple[float, float]:
    reach = float(special.ndtri((1 + conf_level) / 2)) * math.sqrt(variance)
    return centre - reach, centre + reach


def _p_value(tails: FloatArray, alternative: str) -> float:
    """`tails` are the chances of a lower statistic and of a higher one."""
    chances = {"less": tails[0], "greater": tails[1], "two.sided": 2 * tails.min()}
    return float(chances[alternative])
