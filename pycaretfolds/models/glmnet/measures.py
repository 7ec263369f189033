"""The measures by which `cv_glmnet` judges held-out scores."""

from dataclasses import dataclass

import numpy as np

from pycaretfolds.core.arguments import abbreviated
from pycaretfolds.core.arrays import Array, FloatArray
from pycaretfolds.core.errors import quote_list, warn
from pycaretfolds.models.glmnet.scores import class_probabilities, leaders
from pycaretfolds.rbase import extended

#: Each family's measures, its default first.
_MEASURES = {
    "gaussian": ("mse", "deviance", "mae"),
    "binomial": ("deviance", "class", "auc", "mse", "mae"),
    "multinomial": ("deviance", "class", "mse", "mae"),
}
_NAMES = {
    "mse": "Mean-Squared Error",
    "mae": "Mean Absolute Error",
    "class": "Misclassification Error",
    "auc": "AUC",
}
_LEAST_PROBABILITY = 1e-5
_FEWEST_FOR_AUC = 10


@dataclass(frozen=True)
class Measure:
    """R's `type.measure`, for one family."""

    type: str
    family: str

    @classmethod
    def of(cls, type_measure: object, family: str, rows_per_fold: float) -> "Measure":
        """As R does, fall back on the default where the one that is asked for does not suit."""
        suited = _MEASURES[family]
        type = abbreviated("type_measure", type_measure, ("default", "deviance", *_NAMES, "C"))
        if type not in ("default", *suited):
            warn(
                f"A {family} fit has only {quote_list(suited)}, so {suited[0]!r} is used, as in R."
            )
        elif type == "auc" and rows_per_fold < _FEWEST_FOR_AUC:
            warn(
                f'"auc" needs {_FEWEST_FOR_AUC} rows a fold, so "deviance" is used, as in R. '
                "Lower `nfolds`."
            )
        elif type != "default":
            return cls(type, family)
        return cls(suited[0], family)

    @property
    def name(self) -> str:
        if self.type != "deviance":
            return _NAMES[self.type]
        return (
            "Mean-squared Error" if self.family == "gaussian" else f"{self.family.title()} Deviance"
        )

    def losses(self, scores: FloatArray, y: Array) -> FloatArray:
        """Return (lambdas, rows) of losses, for any measure but "auc"."""
        if self.type == "class":
            return np.asarray(leaders(scores).argmax(axis=1) != y, float)
        if self.family == "gaussian":
            errors = scores - y
        else:
            chances = class_probabilities(scores)
            if self.type == "deviance":
                of_truth = chances[:, y, np.arange(len(y))]
                return -2 * np.log(of_truth.clip(_LEAST_PROBABILITY, 1 - _LEAST_PROBABILITY))
            errors = chances - (y == np.arange(chances.shape[1])[:, None])
        losses: FloatArray = (np.abs(errors) if self.type == "mae" else errors**2).sum(axis=1)
        return losses


@np.errstate(all="ignore")
def weighted_areas(log_odds: FloatArray, y: Array, weights: FloatArray) -> FloatArray:
    """Return the area under the ROC curve for each row of `log_odds`; NaN for a single class."""
    chances = 1 / (1 + np.exp(-log_odds))  # these tie at 1 where the odds do not
    order = chances.argsort(axis=1)
    ranked = np.take_along_axis(chances, order, axis=1)
    events, others = weights * y, weights * (1 - y)
    passed = others[order].cumsum(axis=1)
    is_first = np.diff(ranked, prepend=-1) > 0
    is_last = np.diff(ranked, append=2) > 0
    below = np.maximum.accumulate(np.where(is_first, passed - others[order], 0), axis=1)
    through = np.minimum.accumulate(np.where(is_last, passed, np.inf)[:, ::-1], axis=1)[:, ::-1]
    # By way of Somers' D, as in R, so that equal areas round alike.
    margins = (events[order] * (below - (passed[:, -1:] - through))).sum(axis=1)
    areas: FloatArray = (margins / (events.sum() * others.sum()) + 1) / 2
    return areas


@np.errstate(all="ignore")
def weighted_means(values: FloatArray, weights: FloatArray) -> FloatArray:
    """R's `weighted.mean` of each column, whose last bit picks among equal error rates."""
    counts = ~np.isnan(values[:, 0]) & (weights > 0)
    if not counts.all():
        values, weights = values[counts], weights[counts]
    return extended.total(values * weights[:, None]) / extended.total(weights)
