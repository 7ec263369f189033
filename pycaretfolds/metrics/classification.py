"""Scores of class codes and probabilities, for many candidates and resamples at once.

`pred` is (candidates, rows) with -1 for a missing prediction, and `obs` is never missing.
Each score is (candidates, resamples), with NaN where it is undefined.
"""

import itertools
from typing import Any, NamedTuple

import numpy as np

from pycaretfolds.core.arrays import Array, BoolArray, FloatArray, IntArray

_SMALLEST_PROBABILITY = 1e-15
# Below this many rows per resample, one sort of everything beats a sort for each.
_SHORT_RESAMPLE = 100


class Margins(NamedTuple):
    """Rows per class, in the last axis: predicted correctly, predicted, and observed."""

    correct: Array
    predicted: Array
    observed: Array


@np.errstate(divide="ignore", invalid="ignore")
def ratio(top: Any, bottom: Any) -> Any:
    """Divide as R does: 0 / 0 is NaN, with no warning."""
    return np.true_divide(top, bottom)


def class_margins(pred: IntArray, obs: IntArray, offsets: IntArray, n_classes: int) -> Margins:
    """Count each (candidate, resample, class), leaving out missing predictions."""
    shape = (len(pred), len(offsets) - 1, n_classes)
    size = shape[0] * shape[1] * n_classes
    first_cell = _groups(len(pred), offsets) * n_classes
    predicted, observed = first_cell + pred, first_cell + obs
    if pred.min(initial=0) < 0:
        predicted, observed = predicted[pred >= 0], observed[pred >= 0]
    predicted, observed = predicted.ravel(), observed.ravel()
    by_result = np.bincount(2 * observed + (predicted == observed), minlength=2 * size)
    return Margins(
        by_result[1::2].reshape(shape),
        np.bincount(predicted, minlength=size).reshape(shape),
        (by_result[::2] + by_result[1::2]).reshape(shape),
    )


def agreement(margins: Margins) -> dict[str, FloatArray]:
    """Return the accuracy and Cohen's unweighted kappa."""
    total = np.einsum("...k->...", margins.observed).astype(np.float64)
    correct = np.einsum("...k->...", margins.correct)
    by_chance = np.einsum("...k,...k->...", margins.predicted, margins.observed, dtype=np.float64)
    return {
        "Accuracy": ratio(correct, total),
        "Kappa": ratio(correct * total - by_chance, total * total - by_chance),
    }


def two_class_scores(
    pred: IntArray, obs: IntArray, first_class: FloatArray, offsets: IntArray
) -> dict[str, FloatArray]:
    """Score two classes, the first being the event. `first_class` holds its probabilities."""
    margins = class_margins(pred, obs, offsets, 2)
    recalls = ratio(margins.correct, margins.observed)
    return {
        "ROC": areas_under_roc(first_class, obs == 0, offsets),
        "Sens": recalls[..., 0],
        "Spec": recalls[..., 1],
    }


def log_loss(pred: IntArray, obs: IntArray, prob: FloatArray, offsets: IntArray) -> FloatArray:
    """Average minus the log probability of the observed class, over rows with nothing missing."""
    chosen = prob[:, np.arange(len(obs)), obs]
    losses = -np.log(np.clip(chosen, _SMALLEST_PROBABILITY, 1 - _SMALLEST_PROBABILITY))
    complete = (pred >= 0) & ~np.isnan(np.einsum("crk->cr", prob))
    groups = _groups(len(pred), offsets)
    if not complete.all():
        groups, losses = groups[complete], losses[complete]
    size = len(pred) * (len(offsets) - 1)
    totals = np.bincount(groups.ravel(), losses.ravel(), size)
    means: FloatArray = ratio(totals, np.bincount(groups.ravel(), minlength=size))
    return means.reshape(len(pred), -1)


def area_under_roc(scores: FloatArray, is_event: BoolArray) -> float:
    """Return the chance that an event outscores a non-event, a tie counting half.

    Missing scores are left out. Without both kinds of row the area is NaN.

    >>> area_under_roc(np.array([0.1, 0.4, 0.4, 0.8]), np.array([False, False, True, True]))
    0.875
    """
    events, others = np.sort(scores.compress(is_event)), np.sort(scores.compress(~is_event))
    events, others = (side[: side.searchsorted(np.nan)] for side in (events, others))
    pairs = len(events) * len(others)
    return int(_half_wins(events, others).sum()) / (2 * pairs) if pairs else np.nan


def areas_under_roc(scores: FloatArray, is_event: BoolArray, offsets: IntArray) -> FloatArray:
    """Return `area_under_roc` for each row of `scores` in each resample."""
    shape = (len(scores), len(offsets) - 1)
    if len(is_event) > _SHORT_RESAMPLE * shape[1]:
        resamples = list(map(slice, offsets[:-1], offsets[1:]))
        areas = [area_under_roc(row[rows], is_event[rows]) for row in scores for rows in resamples]
        return np.reshape(areas, shape)
    # Complex numbers sort by real part first, which keeps the groups apart.
    keys = _groups(len(scores), offsets).astype(np.complex128)
    keys.imag = scores
    known = ~np.isnan(scores)
    events, others = np.sort(keys[known & is_event]), np.sort(keys[known & ~is_event])
    size, groups = shape[0] * shape[1], events.real.astype(np.intp)
    n_events = np.bincount(groups, minlength=size)
    n_others = np.bincount(others.real.astype(np.intp), minlength=size)
    in_earlier_groups = n_others.cumsum() - n_others
    wins = np.bincount(groups, _half_wins(events, others), size) / 2 - n_events * in_earlier_groups
    return np.reshape(ratio(wins, n_events * n_others), shape)


def areas_under_precision(scores: FloatArray, is_event: BoolArray, offsets: IntArray) -> FloatArray:
    """Return the area under precision against recall, for each row of `scores` in each resample.

    As in MLmetrics, straight lines join one point per distinct score, so the area starts at the
    highest score's recall and not at 0. It needs both kinds of row, and no missing score.
    """
    groups = _groups(len(scores), offsets).ravel()
    size, sizes = len(scores) * (len(offsets) - 1), np.tile(np.diff(offsets), len(scores))
    order = np.empty(scores.shape, np.intp)
    for start, stop in itertools.pairwise(offsets.tolist()):
        order[:, start:stop] = start + np.argsort(-scores[:, start:stop])
    falling, events = np.take_along_axis(scores, order, 1).ravel(), is_event[order].ravel()
    is_point = np.ones(len(groups), bool)
    is_point[:-1] = (falling[1:] != falling[:-1]) | (groups[1:] != groups[:-1])
    points, n_events = np.flatnonzero(is_point), np.bincount(groups, events, size)
    owners = groups[points]
    hits = events.cumsum()[points] - (n_events.cumsum() - n_events)[owners]
    precisions = hits / (points + 1 - (sizes.cumsum() - sizes)[owners])
    strips = np.diff(hits) * (precisions[1:] + precisions[:-1]) / 2 * (np.diff(owners) == 0)
    areas = ratio(np.bincount(owners[1:], strips, size), n_events)
    is_undefined = (n_events == sizes) | (np.bincount(groups, np.isnan(falling), size) > 0)
    return np.where(is_undefined, np.nan, areas).reshape(len(scores), -1)


def _half_wins(events: Array, others: Array) -> IntArray:
    """Count 2 for each of the sorted `others` below an event, and 1 for each equal to it."""
    below = others.searchsorted(events, "left")
    has_ties = len(others) and (others.take(below, mode="clip") == events).any()
    wins: IntArray = below + (others.searchsorted(events, "right") if has_ties else below)
    return wins


def _groups(n_candidates: int, offsets: IntArray) -> IntArray:
    """Number each (candidate, resample) pair, and give every prediction its pair's number."""
    numbers = np.arange(n_candidates * (len(offsets) - 1)).reshape(n_candidates, -1)
    return numbers.repeat(offsets[1:] - offsets[:-1], axis=1)
