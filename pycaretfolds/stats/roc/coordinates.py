"""pROC's `coords`: points of a curve, and the measures at each."""

import functools
import numbers
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from pycaretfolds.core.arguments import abbreviated, argument_error, flag, public
from pycaretfolds.core.arrays import Array, FloatArray
from pycaretfolds.core.errors import InputError
from pycaretfolds.core.indexes import index_of
from pycaretfolds.core.missing import reject_missing
from pycaretfolds.core.tables import as_column, as_floats, kind_of
from pycaretfolds.stats.roc.results import Auc, Roc, as_curve
from pycaretfolds.stats.roc.tracing import sign_of


@dataclass(frozen=True, eq=False)
class _Points:
    """Points of `curve`. Specificity counts `weight` times as much as sensitivity."""

    curve: Roc
    weight: float
    threshold: FloatArray
    se: FloatArray
    sp: FloatArray

    def at(self, places: Array) -> "_Points":
        return _Points(
            self.curve, self.weight, self.threshold[places], self.se[places], self.sp[places]
        )

    @property
    def full(self) -> int:
        return self.curve.full_scale

    @functools.cached_property
    def counts(self) -> dict[str, FloatArray]:
        cases, controls = len(self.curve.cases), len(self.curve.controls)
        tp, tn = self.se * cases / self.full, self.sp * controls / self.full
        return {"tp": tp, "tn": tn, "fn": cases - tp, "fp": controls - tn}

    @np.errstate(invalid="ignore")
    def share(self, part: str, rest: str) -> FloatArray:
        """Return the share of some cells of the confusion matrix, among them and some others."""
        top, others = (sum(self.counts[cell] for cell in cells.split()) for cells in (part, rest))
        return np.asarray(self.full * top / (top + others))

    @property
    def squared_distance(self) -> FloatArray:
        """From the top left corner."""
        return (self.full - self.se) ** 2 + self.weight * (self.full - self.sp) ** 2


# In the order of ret="all".
_MEASURES: dict[str, Callable[[_Points], FloatArray]] = {
    "threshold": lambda at: at.threshold,
    "specificity": lambda at: at.sp,
    "sensitivity": lambda at: at.se,
    "accuracy": lambda at: at.share("tp tn", "fp fn"),
    "tn": lambda at: at.counts["tn"],
    "tp": lambda at: at.counts["tp"],
    "fn": lambda at: at.counts["fn"],
    "fp": lambda at: at.counts["fp"],
    "npv": lambda at: at.share("tn", "fn"),
    "ppv": lambda at: at.share("tp", "fp"),
    "fdr": lambda at: at.share("fp", "tp"),
    "fpr": lambda at: at.full - at.sp,
    "tpr": lambda at: at.se,
    "tnr": lambda at: at.sp,
    "fnr": lambda at: at.share("fn", "tp"),
    "1-specificity": lambda at: at.full - at.sp,
    "1-sensitivity": lambda at: at.full - at.se,
    "1-accuracy": lambda at: at.share("fp fn", "tp tn"),
    "1-npv": lambda at: at.share("fn", "tn"),
    "1-ppv": lambda at: at.share("fp", "tp"),
    "precision": lambda at: at.share("tp", "fp"),
    "recall": lambda at: at.se,
    "lr_pos": lambda at: at.se / (at.full - at.sp),
    "lr_neg": lambda at: (at.full - at.se) / at.sp,
    "youden": lambda at: at.se + at.weight * at.sp,
    "closest.topleft": lambda at: at.squared_distance / at.full,
}
_ALIASES = {"t": "threshold", "npe": "1-npv", "ppe": "1-ppv", "topleft": "closest.topleft"}
# The measures that only fall, or only rise, along a curve.
_FALLING = ("sensitivity", "tpr", "recall", "tp", "fp", "fpr", "1-specificity")
_RISING = ("specificity", "tnr", "tn", "fn", "fnr", "1-sensitivity")
_USUAL = ("threshold", "specificity", "sensitivity")


@public
def coords(
    roc: Roc | Auc,
    x: str | ArrayLike | None = None,
    input: str = "threshold",
    ret: str | Sequence[str] = _USUAL,
    *,
    best_method: str = "youden",
    best_weights: Sequence[float] = (1, 0.5),
    transpose: bool = False,
) -> pd.DataFrame:
    """Return points of a ROC curve, one to a row, as pROC does.

    Parameters
    ----------
    roc : result of ``roc``
    x : {"all", "best", "local maximas"} or numbers, default "all"
        Which points. Several can tie as the best.
    input : str, default "threshold"
        What the numbers in ``x`` are, such as "specificity". Between points it interpolates.
    ret : str or list of str
        The columns, such as "accuracy", "ppv" or "tp". "all" gives all 26.
    best_method : {"youden", "closest.topleft"}
        "best" has the largest sum of sensitivity and specificity, or is nearest to both being 1.
    best_weights : pair, default (1, 0.5)
        The cost of a false negative against a false positive, and the prevalence.
    transpose : False
        Only pROC's present layout is supported.

    Examples
    --------
    >>> from pycaretfolds import roc
    >>> coords(roc([0, 0, 1, 0, 1, 1, 1], range(7), quiet=True), "best")
       threshold  specificity  sensitivity
    0        3.5          1.0         0.75
    """
    curve = as_curve(roc, "roc")
    if flag("transpose", transpose):
        raise InputError("transpose=True is not supported. Use .T on the result.")
    listed = (
        [ret] if isinstance(ret, str) else list(ret if ret is _USUAL else as_column(ret, "ret"))
    )
    names = list(_MEASURES) if listed == ["all"] else [_named("ret", name) for name in listed]
    input = _named("input", input, ("threshold", *_FALLING, *_RISING))
    method = _named("best_method", best_method, ("youden", "closest.topleft"))
    parts = curve.thresholds, curve.sensitivities, curve.specificities
    points, measures = _Points(curve, _weight(best_weights), *parts), _MEASURES
    if x is not None and not isinstance(x, str):
        values = _numbers(x)
        is_threshold = input == "threshold"
        points = _at_thresholds(points, values) if is_threshold else _at(points, input, values)
    elif (kind := abbreviated("x", x or "all", ("all", "best", "local maximas"))) == "best":
        merit = _MEASURES["youden"](points) if method == "youden" else -points.squared_distance
        points = points.at(merit == merit.max())
        if {*_USUAL, method}.issuperset(names):  # here alone, pROC does not rescale a percentage
            measures = _MEASURES | {"closest.topleft": lambda at: at.squared_distance}
    elif kind == "local maximas":
        gains, losses = np.diff(points.sp) > 0, np.diff(points.se) < 0
        points = points.at(np.r_[True, gains] & (np.r_[losses, True] | (points.se == 0)))
    with np.errstate(divide="ignore", invalid="ignore"):
        columns = np.array([measures[name](points) for name in names])
    return pd.DataFrame(columns.T, columns=index_of(names), copy=False)


def _named(argument: str, name: object, known: Sequence[str] = tuple(_MEASURES)) -> str:
    return abbreviated(argument, _ALIASES.get(str(name), name), known)


def _weight(best_weights: Sequence[float]) -> float:
    pair = list(best_weights) if np.ndim(best_weights) == 1 else []
    are_numbers = len(pair) == 2 and all(isinstance(value, numbers.Real) for value in pair)
    if not (are_numbers and pair[0] > 0 and 0 < pair[1] < 1):
        rule = "a cost above 0 and a prevalence between 0 and 1"
        raise argument_error("best_weights", rule, best_weights)
    return (1 - pair[1]) / (pair[0] * pair[1])


def _numbers(x: object) -> FloatArray:
    column = as_column([x] if pd.api.types.is_scalar(x) else x, "x")
    if kind_of(column, "x") != "number":
        raise argument_error("x", '"all", "best", "local maximas" or numbers', x)
    values = as_floats(column)
    reject_missing(np.isnan(values), "x", "Leave those out.")
    return values


def _at_thresholds(points: _Points, thresholds: FloatArray) -> _Points:
    """A score equal to the threshold counts as a case."""
    curve, sign = points.curve, sign_of(points.curve.direction)
    distinct = np.unique(sign * np.concatenate([curve.controls, curve.cases]))
    return replace(points.at(distinct.searchsorted(sign * thresholds)), threshold=thresholds)


def _at(points: _Points, name: str, wanted: FloatArray) -> _Points:
    """Interpolate. Where the measure is flat, take the last point if it falls, else the first."""
    known = _MEASURES[name](points)
    if wanted.min() < known.min() or wanted.max() > known.max():
        rule = f"a {name} from {known.min():g} to {known.max():g}"
        raise argument_error("x", rule, wanted.tolist())
    if name in _FALLING:
        points, known = points.at(np.arange(len(known))[::-1]), known[::-1]
    places = known.searchsorted(wanted)
    reached, before = points.at(places), points.at(np.maximum(places - 1, 0))
    overshoot = known[places] - wanted
    back = np.divide(
        overshoot, known[places] - known[places - 1], where=overshoot > 0, out=overshoot
    )
    has_threshold = (back == 0) & (name in _USUAL)
    return replace(
        reached,
        threshold=np.where(has_threshold, reached.threshold, np.nan),
        se=reached.se + back * (before.se - reached.se),
        sp=reached.sp + back * (before.sp - reached.sp),
    )
