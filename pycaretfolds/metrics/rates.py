"""Single statistics of a confusion matrix: `sensitivity`, `precision` and their kin."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import flag, number, public
from pycaretfolds.core.arrays import Array, FloatArray
from pycaretfolds.core.errors import InputError, quote_list
from pycaretfolds.metrics.classification import ratio
from pycaretfolds.metrics.confusion_statistics import f_measure, margins_of, predictive_values
from pycaretfolds.metrics.confusion_table import (
    counts_from_table,
    counts_with_missing,
    reject_lone_class,
)
from pycaretfolds.metrics.labels import position_of

_SIDES = np.eye(3, dtype=int)


@dataclass(frozen=True, eq=False)
class _Counts:
    """Predictions (rows) against observations: missing, the event, and any other class."""

    cells: Array

    @classmethod
    def of(cls, data: Any, reference: Any, chosen: Any, name: str) -> "_Counts":
        """Merge the `chosen` classes, which are the event unless their `name` is "negative"."""
        if _is_table(data, reference):
            if reference is not None and chosen is not None:
                raise InputError(f"After a table comes `{name}`. Name the other arguments.")
            chosen = chosen if reference is None else reference
            counts, classes = counts_from_table(data)
            counts = np.pad(counts, (1, 0))
        else:
            counts, classes = counts_with_missing(data, reference)
            reject_lone_class(classes)
        is_event = np.arange(len(classes.levels)) == 0
        if chosen is None and len(is_event) > 2:
            raise InputError(
                f"With more than two classes there is no default for `{name}`, and caret gives no "
                f"answer. Name one or more of {quote_list(classes.levels)}."
            )
        if chosen is not None:
            labels = list(chosen) if pd.api.types.is_list_like(chosen) else [chosen]
            is_event[:] = name == "negative"
            is_event[[position_of(label, classes, name) for label in labels]] = name != "negative"
        merging = _SIDES.take([0, *(2 - is_event).tolist()], axis=0)
        return cls(merging.T @ counts @ merging)

    def precision_and_recall(self) -> FloatArray:
        """Return both, from the complete pairs."""
        correct, predicted, observed = margins_of(self.cells[1:, 1:])
        found: FloatArray = ratio(correct[0], [predicted[0], observed[0]])
        return found

    def share_found(self, side: int, na_rm: bool) -> float:
        """Return how much of the event (1) or the rest (2) was predicted as such."""
        observed = self.cells[int(flag("na_rm", na_rm)) :, side]
        return float(ratio(self.cells[side, side], observed.sum()))

    def predictive_value(self, name: str, prevalence: float | None) -> float:
        """As in caret, the usual prevalence counts every observation, and a gap spoils it."""
        if prevalence is None:
            missing, events, others = self.cells.sum(axis=0)
            prevalence = np.nan if missing else ratio(events, events + others)
        else:
            prevalence = number("prevalence", prevalence, 0, 1)
        found = self.share_found(1, True), self.share_found(2, True)
        return float(predictive_values(*found, prevalence)[name])


def _is_table(data: Any, reference: Any) -> bool:
    if reference is None:
        return True
    rows = data[:1] if isinstance(data, list | tuple) else data
    return np.ndim(rows) == 2 and np.shape(rows)[1] == len(data) > 1


@public
def sensitivity(
    data: Any, reference: Any = None, positive: Any = None, na_rm: bool = True
) -> float:
    """Return the share of the observed events that were predicted, or NaN if there are none.

    Predictions come first, and the event is the first level unless ``positive`` says otherwise.
    scikit-learn has both the other way round.

    Parameters
    ----------
    data : array-like or square table
        Predicted classes, or counts with predictions in rows.
    reference : array-like, optional
        Observed classes, paired by position. After a table, this place is that of ``positive``.
    positive : class or list of classes, optional
        The event, which must be named if there are more than two. The others count as one.
    na_rm : bool, default True
        If False, a missing prediction counts as wrong.

    Examples
    --------
    >>> sensitivity(["no", "no", "yes", "yes"], ["no", "yes", "yes", "yes"], "yes")
    0.6666666666666666
    """
    return _Counts.of(data, reference, positive, "positive").share_found(1, na_rm)


@public
def specificity(
    data: Any, reference: Any = None, negative: Any = None, na_rm: bool = True
) -> float:
    """Return the share of the observed non-events that were predicted as such.

    It takes what `sensitivity` does, but names the ``negative``: by default the second class.

    Parameters
    ----------
    data, reference : array-like
        Predicted and observed classes, or as ``data`` alone their table.
    na_rm : bool, default True
        As in ``sensitivity``.

    Examples
    --------
    >>> specificity(["no", "no", "yes", "yes"], ["no", "yes", "yes", "yes"], "no")
    1.0
    """
    return _Counts.of(data, reference, negative, "negative").share_found(2, na_rm)


@public
def posPredValue(
    data: Any, reference: Any = None, positive: Any = None, prevalence: float | None = None
) -> float:
    """Return the chance that a predicted event is one, where events have this ``prevalence``.

    By default that is their share of ``reference``. The rest is as in `sensitivity`.

    Parameters
    ----------
    data, reference : array-like
        Predicted and observed classes, or as ``data`` alone their table.
    positive : label, optional
        The event: by default the first class.

    Examples
    --------
    >>> round(posPredValue([[90, 10], [10, 90]], prevalence=0.01), 3)
    0.083
    """
    counts = _Counts.of(data, reference, positive, "positive")
    return counts.predictive_value("Pos Pred Value", prevalence)


@public
def negPredValue(
    data: Any, reference: Any = None, negative: Any = None, prevalence: float | None = None
) -> float:
    """Return the chance that a predicted non-event is one, where events have this ``prevalence``.

    By default that is their share of ``reference``. The rest is as in `specificity`.

    Parameters
    ----------
    data, reference : array-like
        Predicted and observed classes, or as ``data`` alone their table.
    negative : label, optional
        The non-event: by default the second class.

    Examples
    --------
    >>> round(negPredValue([[90, 10], [10, 90]], prevalence=0.01), 3)
    0.999
    """
    counts = _Counts.of(data, reference, negative, "negative")
    return counts.predictive_value("Neg Pred Value", prevalence)


@public
def precision(data: Any, reference: Any = None, relevant: Any = None, na_rm: bool = True) -> float:
    """Return the share of the predicted events that were observed, or NaN if there are none.

    It takes what `sensitivity` does, and calls the event ``relevant``. As in caret, incomplete
    pairs are left out whatever ``na_rm`` is.

    Parameters
    ----------
    data, reference : array-like
        Predicted and observed classes, or as ``data`` alone their table.

    Examples
    --------
    >>> precision(["no", "no", "yes", "yes"], ["no", "yes", "yes", "yes"])
    0.5
    """
    flag("na_rm", na_rm)
    return float(_Counts.of(data, reference, relevant, "relevant").precision_and_recall()[0])


@public
def recall(data: Any, reference: Any = None, relevant: Any = None, na_rm: bool = True) -> float:
    """Return the share of the observed events that were predicted. It takes what `precision` does.

    Parameters
    ----------
    data, reference : array-like
        Predicted and observed classes, or as ``data`` alone their table.
    relevant : label, optional
        The event: by default the first class.
    na_rm : bool, default True
        As in ``precision``.

    Examples
    --------
    >>> recall(["no", "no", "yes", "yes"], ["no", "yes", "yes", "yes"])
    1.0
    """
    flag("na_rm", na_rm)
    return float(_Counts.of(data, reference, relevant, "relevant").precision_and_recall()[1])


@public
def F_meas(
    data: Any, reference: Any = None, relevant: Any = None, beta: float = 1, na_rm: bool = True
) -> float:
    """Return the harmonic mean of `precision` and `recall`. A ``beta`` above 1 favours recall.

    Parameters
    ----------
    data, reference : array-like
        Predicted and observed classes, or as ``data`` alone their table.
    relevant : label, optional
        The event: by default the first class.
    na_rm : bool, default True
        As in ``precision``.

    Examples
    --------
    >>> round(F_meas(["no", "no", "yes", "yes"], ["no", "yes", "yes", "yes"], "yes"), 3)
    0.8
    """
    flag("na_rm", na_rm)
    precise, recalled = _Counts.of(data, reference, relevant, "relevant").precision_and_recall()
    return float(f_measure(precise, recalled, number("beta", beta, 0)))
