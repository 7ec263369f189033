"""The scores of `prSummary` and `multiClassSummary`, shaped as in `classification`."""

import numpy as np

from pycaretfolds.core.arrays import FloatArray, IntArray
from pycaretfolds.metrics import classification
from pycaretfolds.metrics.confusion_statistics import class_statistics

_AVERAGED = (
    *("F1", "Sensitivity", "Specificity", "Pos Pred Value", "Neg Pred Value"),
    *("Precision", "Recall", "Detection Rate", "Balanced Accuracy"),
)
_AREAS = {"AUC": classification.areas_under_roc, "prAUC": classification.areas_under_precision}


def precision_scores(
    pred: IntArray, obs: IntArray, offsets: IntArray, first_class: FloatArray
) -> dict[str, FloatArray]:
    """Score two classes, the first being the event. `first_class` holds its probabilities."""
    by_class = class_statistics(classification.class_margins(pred, obs, offsets, 2))
    return {
        "AUC": classification.areas_under_precision(first_class, obs == 0, offsets),
        "Precision": by_class["Precision"][..., 0],
        "Recall": by_class["Recall"][..., 0],
        "F": by_class["F1"][..., 0],
    }


def multi_class_scores(
    pred: IntArray, obs: IntArray, offsets: IntArray, n_classes: int, prob: FloatArray | None
) -> dict[str, FloatArray]:
    """Score each class against the rest, and average. Only the areas skip an undefined class."""
    scores = {}
    if prob is not None:
        scores["logLoss"] = classification.log_loss(pred, obs, prob, offsets)
        for name, area in _AREAS.items():
            areas = np.array([area(prob[..., k], obs == k, offsets) for k in range(n_classes)])
            scores[name] = classification.ratio(np.nansum(areas, 0), (~np.isnan(areas)).sum(0))
    margins = classification.class_margins(pred, obs, offsets, n_classes)
    scores |= classification.agreement(margins)
    by_class = class_statistics(margins)
    for name in _AVERAGED:
        if n_classes == 2:
            scores[name.replace(" ", "_")] = by_class[name][..., 0]
        else:
            scores[f"Mean_{name.replace(' ', '_')}"] = by_class[name].mean(axis=-1)
    return scores
