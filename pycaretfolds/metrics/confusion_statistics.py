"""The statistics that caret reports for a table of counts with predictions in rows."""

from typing import Any

import numpy as np

from pycaretfolds.core import special
from pycaretfolds.core.arrays import Array, FloatArray
from pycaretfolds.metrics.classification import Margins, agreement, ratio

# Each tail of the 95% interval.
_TAIL = 0.025


def overall_statistics(counts: Array) -> dict[str, float]:
    """Return accuracy and kappa, the exact binomial interval and test, and McNemar's test."""
    margins = margins_of(counts)
    scores = {name: float(value) for name, value in agreement(margins).items()}
    names = ("AccuracyLower", "AccuracyUpper", "AccuracyNull", "AccuracyPValue")
    binomial = _binomial(margins.correct.sum(), margins.observed.sum(), margins.observed.max())
    return scores | dict(zip(names, binomial, strict=True)) | {"McnemarPValue": _mcnemar(counts)}


def class_statistics(
    margins: Margins, prevalence: FloatArray | None = None
) -> dict[str, FloatArray]:
    """Score each class, in the last axis, against all the others."""
    correct, predicted, observed = margins
    total = observed.sum(axis=-1, keepdims=True)
    share = ratio(observed, total) if prevalence is None else prevalence
    sensitivity, precision = ratio(correct, observed), ratio(correct, predicted)
    negatives = total - observed
    specificity = ratio(negatives - (predicted - correct), negatives)
    return {
        "Sensitivity": sensitivity,
        "Specificity": specificity,
        **predictive_values(sensitivity, specificity, share),
        "Precision": precision,
        "Recall": sensitivity,
        "F1": f_measure(precision, sensitivity),
        "Prevalence": share,
        "Detection Rate": ratio(correct, total),
        "Detection Prevalence": ratio(predicted, total),
        "Balanced Accuracy": (sensitivity + specificity) / 2,
    }


def predictive_values(sensitivity: Any, specificity: Any, share: Any) -> dict[str, FloatArray]:
    """Return the chances that each prediction is right, where events have this `share`."""
    hits, rejections = sensitivity * share, specificity * (1 - share)
    return {
        "Pos Pred Value": ratio(hits, hits + (1 - specificity) * (1 - share)),
        "Neg Pred Value": ratio(rejections, (1 - sensitivity) * share + rejections),
    }


def f_measure(precision: FloatArray, recall: FloatArray, beta: float = 1) -> FloatArray:
    """Return their harmonic mean, in which recall weighs `beta` squared times as much."""
    found: FloatArray = ratio((1 + beta**2) * precision * recall, beta**2 * precision + recall)
    return found


def margins_of(counts: Array) -> Margins:
    """Return a table's diagonal and totals."""
    return Margins(counts.diagonal(), counts.sum(axis=1), counts.sum(axis=0))


def _binomial(correct: float, total: float, largest_class: float) -> tuple[float, ...]:
    """Return Clopper and Pearson's interval, the no-information rate and the p-value above it."""
    if max(abs(correct - round(correct)), abs(total - round(total))) > 1e-7:
        return (np.nan,) * 4  # weighted counts
    wrong, null = total - correct, largest_class / total
    return (
        special.betaincinv(correct, wrong + 1, _TAIL) if correct else 0.0,
        special.betaincinv(correct + 1, wrong, 1 - _TAIL) if wrong else 1.0,
        null,
        special.betainc(correct, wrong + 1, null) if correct else 1.0,
    )


def _mcnemar(counts: Array) -> float:
    """Test for symmetry, with a continuity correction for two classes and as Bowker's for more."""
    upper = ~np.tri(len(counts), dtype=bool)
    above, below = counts[upper], counts.T[upper]
    gaps = np.abs(above - below).astype(np.float64)
    if len(counts) == 2 and gaps[0]:
        gaps -= 1
    return float(special.chdtrc(len(gaps), ratio(gaps * gaps, above + below).sum()))
