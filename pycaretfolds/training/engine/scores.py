"""Scores over all resamples: their mean and sd, or one score from the pooled predictions."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from pycaretfolds.core.arrays import BoolArray, FloatArray, IntArray
from pycaretfolds.metrics.scoring import HeldOut
from pycaretfolds.rbase import extended
from pycaretfolds.resampling.row_sets import PackedRowSets, partition_bounds

Scores = dict[str, FloatArray]
Scorer = Callable[[HeldOut], Scores]

NEGATIVE_CORRELATION = (
    "The predictions correlate negatively with the outcome, which pooled Rsquared hides."
)
_ROUNDING = 1e-13


def pooled_scores(held: HeldOut, scorer: Scorer, n_rows: int) -> Scores:
    """Score all held-out predictions at once: per repeat of k-fold, then averaged."""
    bounds = partition_bounds(PackedRowSets(held.rows, held.offsets), n_rows)
    offsets = held.offsets[[0, -1] if bounds is None else bounds]
    scores = scorer(replace(held, offsets=offsets))
    return {name: mean_and_sd(values)[0] for name, values in scores.items()}


def correlates_negatively(held: HeldOut) -> BoolArray:
    """Flag the candidates whose predictions fall as the outcome rises, which a square hides."""
    present = ~np.isnan(held.pred)
    with np.errstate(all="ignore"):
        centres = (present @ held.obs / present.sum(axis=1))[:, np.newaxis]
        flags: BoolArray = np.nansum(held.pred * (held.obs - centres), axis=1) < 0
    return flags


def mean_and_sd(values: FloatArray, are_rivals: bool = True) -> tuple[FloatArray, FloatArray]:
    """Return each row's mean and sd (divisor n - 1), leaving out NaN.

    Unless the rows `are_rivals`, a tie between them decides nothing.
    """
    if values.shape[1] == 1:
        return values[:, 0].astype(np.float64), np.full(len(values), np.nan)
    missing = np.isnan(values)
    count = values.shape[1] - missing.sum(axis=1)
    with np.errstate(all="ignore"):
        rough = np.where(missing, 0, values).sum(axis=1) / count
        gaps = np.where(missing, 0, values - rough[:, None])
        correction = gaps.sum(axis=1) / count
        mean = np.where(np.isinf(rough), rough, rough + correction)
        variance = ((gaps * gaps).sum(axis=1) - count * correction**2) / (count - 1)
        # R's own rounding is slower, and matters only where it decides between candidates.
        if are_rivals and len(mean) > 1 and len(close := _nearly_tied(mean)):
            mean[close] = extended.column_mean(values[close].T)
    return mean, np.where(count > 1, np.sqrt(np.abs(variance)), np.nan)


def _nearly_tied(means: FloatArray) -> IntArray:
    """Return the positions of the means that differ from another by rounding at most."""
    order = means.argsort()
    ascending = means[order]
    tied = np.zeros(len(means) + 1, bool)
    tied[1:-1] = ascending[1:] - ascending[:-1] <= _ROUNDING * np.maximum(np.abs(ascending[1:]), 1)
    return order[tied[1:] | tied[:-1]]
