"""A curve's points and its area."""

import math

import numpy as np

from pycaretfolds.core.arrays import FloatArray
from pycaretfolds.core.errors import InputError
from pycaretfolds.stats.roc.results import CASE, CONTROL, Roc, RocRows


def sign_of(direction: str) -> int:
    """Return the factor that makes the cases' scores the higher ones."""
    return 1 if direction == "<" else -1


def traced(rows: RocRows, direction: str, percent: bool) -> Roc:
    """Trace the curve. The direction "auto" compares the groups' medians, not the area."""
    controls, cases = np.sort(rows.scores_of(CONTROL)), np.sort(rows.scores_of(CASE))
    for scores, kind, level in zip(
        (controls, cases), ("control", "case"), rows.levels, strict=True
    ):
        if not len(scores):
            raise InputError(
                f"There is no {kind}: no row of class {level!r} has a score. "
                "Drop unused levels, or name two others in `levels`."
            )
    if direction == "auto":
        direction = "<" if _median(controls) <= _median(cases) else ">"
    if direction == ">":
        controls, cases = -controls[::-1], -cases[::-1]
    both = np.concatenate([controls, cases])
    order = both.argsort(kind="stable")  # this merges the two sorted runs
    both = both[order]
    # Each point has these many rows below its threshold.
    below = np.flatnonzero(np.concatenate(([True], both[1:] != both[:-1], [True])))
    missed = np.concatenate(([0], (order >= len(controls)).cumsum()))[below]
    scale = 100 if percent else 1
    sensitivities = (len(cases) - missed) / len(cases) * scale
    specificities = (below - missed) / len(controls) * scale
    thresholds = sign_of(direction) * _thresholds(both[below[:-1]]) + 0.0
    area = _area(specificities, sensitivities) / scale
    return Roc(rows, direction, percent, thresholds, sensitivities, specificities, area)


def _median(ordered: FloatArray) -> float:
    return float(ordered[(len(ordered) - 1) // 2] / 2 + ordered[len(ordered) // 2] / 2)


def _thresholds(distinct: FloatArray) -> FloatArray:
    """Halfway between the scores. Between adjacent floats, the upper one divides them."""
    halves = distinct / 2
    middles = halves[:-1] + halves[1:]
    middles = np.where(middles > distinct[:-1], middles, distinct[1:])
    return np.concatenate(([-np.inf], middles, [np.inf]))


def _area(x: FloatArray, y: FloatArray) -> float:
    """Add up trapezoids without rounding, so that the printed digits are R's."""
    parts = (y[1:] + y[:-1]) / 2 * (x[1:] - x[:-1])
    return math.fsum(parts.compress(parts > 0).data)
