"""caret's performance measures, and the summary functions that `trainControl` takes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import flag, one_of, public
from pycaretfolds.core.arrays import FloatArray, IntArray
from pycaretfolds.core.errors import InputError, quote_list, warn
from pycaretfolds.core.tables import as_frame, kind_of
from pycaretfolds.metrics import class_summaries, classification
from pycaretfolds.metrics.confusion_table import reject_lone_class
from pycaretfolds.metrics.labels import (
    are_float_arrays,
    as_classes,
    as_levels,
    as_numbers,
    named_numbers,
    on_levels_of,
    paired,
)
from pycaretfolds.metrics.regression import r_squared, regression_scores
from pycaretfolds.rbase.factor import Factor

_NAMES = ("pred", "obs")
_ROUNDING = 1e-6


@public
def postResample(pred: Any, obs: Any) -> pd.Series:
    """Score predictions: RMSE, Rsquared and MAE for numbers, Accuracy and Kappa for classes.

    Rsquared is the squared correlation, not 1 - SSE/SST; `R2` gives either. Rows with a missing
    prediction are left out. Text, booleans and Categoricals are classes, but 0 and 1 are numbers.

    Parameters
    ----------
    pred, obs : array-like
        Predicted and observed values, paired by position.

    Examples
    --------
    >>> postResample([3, 2, 1], [1, 2, 3]).round(3).to_dict()
    {'RMSE': 1.633, 'Rsquared': 1.0, 'MAE': 1.333}
    >>> postResample(["a", "a", "b", "b"], ["a", "b", "b", "b"]).to_dict()
    {'Accuracy': 0.75, 'Kappa': 0.5}
    """
    if not are_float_arrays(pred, obs):
        pred, obs = paired(pred, obs, _NAMES)
        if kind_of(obs, "obs") != "number" or kind_of(pred, "pred") not in ("number", "logical"):
            classes = as_classes(pred, obs, _NAMES)
            margins = classification.class_margins(*_codes(*classes), len(classes[1].levels))
            return named_numbers(classification.agreement(margins))
        pred, obs = as_numbers(pred, "pred"), as_numbers(obs, "obs")
    return named_numbers(_numeric_scores(pred, obs))


@public
def RMSE(pred: Any, obs: Any, na_rm: bool = False) -> float:
    """Return the root mean squared error.

    Parameters
    ----------
    pred, obs : array-like
        Predicted and observed numbers, paired by position.
    na_rm : bool, default False
        Leave out pairs with a missing value, which otherwise make the result NaN.

    Examples
    --------
    >>> RMSE([1, 2, 3, 8], [1, 2, 3, 4])
    2.0
    """
    errors = _errors(*_number_pair(pred, obs), na_rm)
    with np.errstate(all="ignore"):
        return float(np.sqrt(errors @ errors / len(errors)))


@public
def MAE(pred: Any, obs: Any, na_rm: bool = False) -> float:
    """Return the mean absolute error.

    Parameters
    ----------
    pred, obs : array-like
        Predicted and observed numbers, paired by position.
    na_rm : bool, default False
        Leave out pairs with a missing value, which otherwise make the result NaN.

    Examples
    --------
    >>> MAE([1, 2, 3, 8], [1, 2, 3, 4])
    1.0
    """
    errors = _errors(*_number_pair(pred, obs), na_rm)
    with np.errstate(all="ignore"):
        return float(np.abs(errors, out=errors).sum() / len(errors))


@public
def R2(pred: Any, obs: Any, formula: str = "corr", na_rm: bool = False) -> float:
    """Return R squared.

    The default ignores bias and even direction, unlike scikit-learn's ``r2_score``.

    Parameters
    ----------
    pred, obs : array-like
        Predicted and observed numbers, paired by position.
    formula : {"corr", "traditional"}, default "corr"
        The squared correlation, or 1 - SSE/SST.
    na_rm : bool, default False
        Leave out pairs with a missing value, which otherwise make the result NaN.

    Examples
    --------
    >>> R2([3, 2, 1], [1, 2, 3]), R2([3, 2, 1], [1, 2, 3], formula="traditional")
    (1.0, -3.0)
    """
    traditional = one_of("formula", formula, ("corr", "traditional")) == "traditional"
    predicted, observed = _number_pair(pred, obs)
    if flag("na_rm", na_rm):
        no_prediction, no_observation = np.isnan(predicted), np.isnan(observed)
        if traditional and (no_prediction != no_observation).any():
            return _traditional_on_unequal_rows(predicted, observed)
        known = ~(no_prediction | no_observation)
        predicted, observed = predicted[known], observed[known]
    return r_squared(predicted, observed, traditional)


@public
def defaultSummary(data: Any, lev: Sequence[Any] | None = None, model: Any = None) -> pd.Series:
    """Apply `postResample` to a table of predictions. `train` does this unless told otherwise.

    Parameters
    ----------
    data : DataFrame
        Has the columns ``pred`` and ``obs``.
    lev, model : optional
        Not needed here; `train` passes the classes and the method to every summary function.

    Examples
    --------
    >>> defaultSummary({"pred": [1, 2, 3, 8], "obs": [1, 2, 3, 4]}).round(3).to_dict()
    {'RMSE': 2.0, 'Rsquared': 0.834, 'MAE': 1.0}
    """
    return postResample(*_predictions(as_frame(data, "data")))


@public
def twoClassSummary(data: Any, lev: Sequence[Any] | None = None, model: Any = None) -> pd.Series:
    """Return the area under the ROC curve, the sensitivity and the specificity.

    The event is the first class, where scikit-learn takes the second.

    Parameters
    ----------
    data : DataFrame
        Has the columns ``pred`` and ``obs``, and the event's probabilities under its name.
    lev : sequence, optional
        The two classes, event first. By default, the levels of ``obs``.
    model : optional
        Not needed here; `train` passes the method to every summary function.

    Examples
    --------
    >>> held_out = {"obs": list("aabb"), "pred": list("abbb"), "a": [0.9, 0.3, 0.4, 0.1]}
    >>> twoClassSummary(held_out, lev=["a", "b"]).to_dict()
    {'ROC': 0.75, 'Sens': 0.5, 'Spec': 1.0}
    """
    frame = as_frame(data, "data")
    pred, obs = _classes_in_order(frame, lev)
    reject_other_than_two(obs.levels, "twoClassSummary")
    event = _probabilities(frame, obs, 1)[..., 0]
    predicted, observed, offsets = _codes(pred, obs)
    return named_numbers(classification.two_class_scores(predicted, observed, event, offsets))


@public
def mnLogLoss(data: Any, lev: Sequence[Any] | None = None, model: Any = None) -> pd.Series:
    """Return the mean of minus the log probability given to the observed class.

    Smaller is better. A probability counts as at least 1e-15, and incomplete rows are left out.

    Parameters
    ----------
    data : DataFrame
        Has the column ``obs``, and each class's probabilities under its name.
    lev : sequence, optional
        The classes. By default, the levels of ``obs``.
    model : optional
        Not needed here; `train` passes the method to every summary function.

    Examples
    --------
    >>> held_out = {"obs": ["a", "b"], "pred": ["a", "b"], "a": [0.9, 0.2], "b": [0.1, 0.8]}
    >>> mnLogLoss(held_out, lev=["a", "b"]).round(4).to_dict()
    {'logLoss': 0.1643}
    """
    frame = as_frame(data, "data")
    if "obs" in frame and "pred" not in frame:  # only its gaps would count
        frame = frame.assign(pred=frame["obs"])
    pred, obs = _classes_in_order(frame, lev)
    prob = _all_probabilities(frame, obs)
    predicted, observed, offsets = _codes(pred, obs)
    return named_numbers({"logLoss": classification.log_loss(predicted, observed, prob, offsets)})


@public
def prSummary(data: Any, lev: Sequence[Any] | None = None, model: Any = None) -> pd.Series:
    """Return the area under the precision-recall curve, the precision, the recall and F.

    The event is the first class. The area is MLmetrics': it leaves out the recall that the highest
    probability already reaches, so a model with few distinct probabilities scores low.

    Parameters
    ----------
    data, lev, model
        As in `twoClassSummary`.

    Examples
    --------
    >>> held_out = {"obs": list("aabb"), "pred": list("abbb"), "a": [0.9, 0.3, 0.4, 0.1]}
    >>> prSummary(held_out, lev=["a", "b"]).round(3).to_dict()
    {'AUC': 0.292, 'Precision': 1.0, 'Recall': 0.5, 'F': 0.667}
    """
    frame = as_frame(data, "data")
    pred, obs = _classes_in_order(frame, lev)
    reject_other_than_two(obs.levels, "prSummary")
    event = _probabilities(frame, obs, 1)[..., 0]
    return named_numbers(class_summaries.precision_scores(*_codes(pred, obs), event))


@public
def multiClassSummary(data: Any, lev: Sequence[Any] | None = None, model: Any = None) -> pd.Series:
    """Return accuracy, kappa and nine statistics of each class against the rest, averaged.

    With two classes, those are the first class's. With probabilities, logLoss and the mean areas
    under the ROC and precision-recall curves come first.

    Parameters
    ----------
    data, lev, model
        As in `mnLogLoss`, but the probabilities are optional.

    Examples
    --------
    >>> scores = multiClassSummary({"obs": list("aabbcc"), "pred": list("abbbcc")})
    >>> scores[["Accuracy", "Mean_F1", "Mean_Precision"]].round(3).to_dict()
    {'Accuracy': 0.833, 'Mean_F1': 0.822, 'Mean_Precision': 0.889}
    """
    frame = as_frame(data, "data")
    pred, obs = _classes_in_order(frame, lev)
    reject_lone_class(obs)
    has_probabilities = all(label in frame.columns for label in _class_columns(frame, obs))
    prob = _all_probabilities(frame, obs) if has_probabilities else None
    scores = class_summaries.multi_class_scores(*_codes(pred, obs), len(obs.levels), prob)
    return named_numbers(scores)


def reject_other_than_two(levels: Sequence[str], summary: str) -> None:
    """Refuse an outcome that a summary function for two classes cannot score."""
    if len(levels) != 2:
        raise InputError(
            f"{summary} needs two classes, but the outcome has {len(levels)}: "
            f"{quote_list(levels)}. Drop unused categories, or use multiClassSummary or mnLogLoss."
        )


def _number_pair(pred: Any, obs: Any) -> tuple[FloatArray, FloatArray]:
    if are_float_arrays(pred, obs):
        return pred, obs
    pred, obs = paired(pred, obs, _NAMES)
    return as_numbers(pred, "pred"), as_numbers(obs, "obs")


def _errors(pred: FloatArray, obs: FloatArray, na_rm: bool) -> FloatArray:
    with np.errstate(all="ignore"):
        errors = pred - obs
    return errors[~np.isnan(errors)] if flag("na_rm", na_rm) else errors


def _numeric_scores(pred: FloatArray, obs: FloatArray) -> dict[str, FloatArray]:
    """As in caret, a prediction with no observation spoils the errors but not the correlation."""
    unobserved, spoilt = np.isnan(obs), False
    if unobserved.any():
        spoilt = not np.isnan(pred[unobserved]).all()
        pred, obs = pred[~unobserved], obs[~unobserved]
    scores = regression_scores(pred[None], obs, np.array([0, len(obs)]))
    del scores["RsquaredTraditional"]
    if spoilt:
        scores["RMSE"][:] = scores["MAE"][:] = np.nan
    return scores


def _traditional_on_unequal_rows(pred: FloatArray, obs: FloatArray) -> float:
    warn(
        "As in caret, SSE leaves out the incomplete pairs, but SST uses the variance of every "
        "observation and the count of every prediction. Drop incomplete pairs first to avoid that."
    )
    errors = _errors(pred, obs, na_rm=True)
    total = (np.count_nonzero(~np.isnan(pred)) - 1) * pd.Series(obs).var()
    return float(1 - classification.ratio(errors @ errors, total))


def _predictions(frame: pd.DataFrame) -> tuple[pd.Series, pd.Series]:
    if absent := [name for name in _NAMES if name not in frame.columns]:
        raise InputError(
            f"`data` must have the columns 'pred' and 'obs', but it lacks {quote_list(absent)}. "
            f"Its columns are {quote_list(frame.columns)}."
        )
    return frame["pred"], frame["obs"]


def _classes_in_order(frame: pd.DataFrame, lev: Sequence[Any] | None) -> tuple[Factor, Factor]:
    pred, obs = as_classes(*_predictions(frame), _NAMES)
    if lev is None:
        return pred, obs
    named = as_levels(lev, "lev")
    return on_levels_of(pred, named, ("pred", "lev")), on_levels_of(obs, named, ("obs", "lev"))


def _codes(pred: Factor, obs: Factor) -> tuple[IntArray, IntArray, IntArray]:
    """Return one candidate and one resample, in which a missing observation has no prediction."""
    known = obs.codes >= 0
    return pred.codes[known][None], obs.codes[known], np.array([0, np.count_nonzero(known)])


def _class_columns(frame: pd.DataFrame, obs: Factor) -> list[str]:
    """Name each class's column: as R spells the class, or else as Python does."""
    return [
        str(value) if level not in frame.columns and str(value) in frame.columns else level
        for level, value in zip(obs.levels, obs.values, strict=True)
    ]


def _all_probabilities(frame: pd.DataFrame, obs: Factor) -> FloatArray:
    prob = _probabilities(frame, obs, len(obs.levels))
    if (prob < -_ROUNDING).any() or (prob > 1 + _ROUNDING).any():
        raise InputError(
            f"`data` must hold probabilities from 0 to 1, but they run from {np.nanmin(prob):.4g} "
            f"to {np.nanmax(prob):.4g}. Convert percentages or scores first."
        )
    return prob


def _probabilities(frame: pd.DataFrame, obs: Factor, n_classes: int) -> FloatArray:
    """Return the first classes' columns for the rows that have an observation."""
    columns = []
    for label in _class_columns(frame, obs)[:n_classes]:
        if label not in frame.columns:
            raise InputError(
                f"`data` must have a column of probabilities named {label!r}, but its columns are "
                f"{quote_list(frame.columns)}. In trainControl, set classProbs=True."
            )
        columns.append(as_numbers(frame[label], label)[obs.codes >= 0])
    return np.array(columns).T[None]
