"""`confusionMatrix`: predicted against observed classes, with caret's statistics."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, overload

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import argument_error, number, one_of, public
from pycaretfolds.core.arrays import Array, FloatArray
from pycaretfolds.core.errors import InputError, quote_list, warn
from pycaretfolds.core.indexes import index_of
from pycaretfolds.core.printable import Printable
from pycaretfolds.metrics import confusion_text
from pycaretfolds.metrics.confusion_statistics import (
    class_statistics,
    margins_of,
    overall_statistics,
)
from pycaretfolds.metrics.confusion_table import counts_from_table, counts_from_vectors
from pycaretfolds.metrics.labels import as_levels, named_numbers, position_of
from pycaretfolds.rbase.factor import Factor

_DEFAULT_DNN = ("Prediction", "Reference")


@dataclass(frozen=True, eq=False, repr=False)
class ConfusionMatrix(Printable):
    """Counts with predictions in rows, and their statistics.

    `byClass` is a Series for the `positive` class of two, and otherwise has a row per class.
    """

    table: pd.DataFrame
    overall: pd.Series
    byClass: pd.Series | pd.DataFrame
    positive: Any
    mode: str

    def __str__(self) -> str:
        return confusion_text.statistics_text(
            self.table, self.overall, self.byClass, self.positive, self.mode
        )


@dataclass(frozen=True, eq=False, repr=False)
class ResampledConfusionMatrix(Printable):
    """A trained model's held-out counts over `B` resamples, normalised as `norm` says."""

    table: pd.DataFrame
    norm: str
    B: int
    text: str

    def __str__(self) -> str:
        return confusion_text.resampled_text(self.table, self.norm, self.text)


class _Trained(Protocol):
    def resampled_confusion(self) -> tuple[FloatArray, tuple[Any, ...], str]: ...


@overload
def confusionMatrix(  # type: ignore[overload-overlap]
    data: _Trained,
    reference: str | None = None,
    positive: Sequence[str] | None = None,
    dnn: Sequence[str] = _DEFAULT_DNN,
    *,
    norm: str | None = None,
) -> ResampledConfusionMatrix: ...
@overload
def confusionMatrix(
    data: object,
    reference: object = None,
    positive: object = None,
    dnn: Sequence[str] = _DEFAULT_DNN,
    prevalence: object = None,
    mode: str = "sens_spec",
) -> ConfusionMatrix: ...
@public
def confusionMatrix(
    data: Any,
    reference: Any = None,
    positive: Any = None,
    dnn: Sequence[str] = _DEFAULT_DNN,
    prevalence: Any = None,
    mode: str = "sens_spec",
    *,
    norm: str | None = None,
) -> ConfusionMatrix | ResampledConfusionMatrix:
    """Cross-tabulate predicted and observed classes, with caret's statistics.

    Unlike in scikit-learn, predictions come first and fill the rows, and the positive class is
    the first level: "no", 0 or False unless ``positive`` says otherwise.

    As in R, the arguments after a table are ``positive, prevalence, mode``, and those after a
    trained model ``norm, dnn``.

    Parameters
    ----------
    data : array-like, square table or trained model
        Predicted classes; or counts with predictions in rows; or the result of `train`, whose
        held-out predictions are tabulated.
    reference : array-like, optional
        Observed classes, paired by position. Incomplete pairs are left out. The levels are those
        of a Categorical, or else the sorted values of both vectors.
    positive : optional
        Which of two classes is the event.
    dnn : pair of str, default ("Prediction", "Reference")
        Titles of the rows and the columns. A table's own titles are kept by default.
    prevalence : float or dict, optional
        For the predictive values: the event's share of the population, or with more than two
        classes each one's share by name. By default, their shares of ``reference``.
    mode : {"sens_spec", "prec_recall", "everything"}, default "sens_spec"
        Which statistics to print; ``byClass`` always holds them all.
    norm : {"overall", "average", "none"}, default "overall"
        For a trained model: percentages, counts per resample, or totals.

    Examples
    --------
    >>> result = confusionMatrix(["no", "no", "yes", "yes"], ["no", "yes", "yes", "yes"], "yes")
    >>> result.table.to_numpy().tolist()
    [[1, 1], [0, 2]]
    >>> result.byClass[["Sensitivity", "Specificity"]].round(3).to_dict()
    {'Sensitivity': 0.667, 'Specificity': 1.0}
    """
    is_model = callable(getattr(data, "resampled_confusion", None))
    if is_model and isinstance(positive, list | tuple):
        positive, dnn = None, positive
    elif not is_model and pd.api.types.is_scalar(reference) and np.ndim(data) == 2:
        if reference is not None or isinstance(positive, Mapping | pd.Series):
            prevalence = prevalence if positive is None else positive
            reference, positive = None, reference
        if isinstance(dnn, str) and dnn in confusion_text.HIDDEN_BY_MODE:
            mode = dnn
            dnn = _DEFAULT_DNN
    titles = _titles(dnn)
    mode = one_of("mode", mode, confusion_text.HIDDEN_BY_MODE)
    if is_model:
        if positive is not None or prevalence is not None or mode != "sens_spec":
            warn("A trained model's matrix ignores `positive`, `prevalence` and `mode`.")
        if norm is not None and reference is not None:
            raise InputError("`norm` must be given once: as the second argument or by name.")
        return _of_model(data, reference if norm is None else norm, titles)
    if norm is not None:
        raise InputError("`norm` applies only when `data` is a trained model. Leave it out.")
    if reference is not None:
        counts, classes = counts_from_vectors(data, reference)
    else:
        counts, classes = counts_from_table(data)
        if titles == _DEFAULT_DNN and isinstance(data, pd.DataFrame):
            titles = str(data.index.name or titles[0]), str(data.columns.name or titles[1])
    return _with_statistics(counts, classes, titles, positive, prevalence, mode)


def _titles(dnn: Any) -> tuple[str, str]:
    if isinstance(dnn, list | tuple) and [isinstance(title, str) for title in dnn] == [True, True]:
        return dnn[0], dnn[1]
    raise argument_error("dnn", "two titles, for the predictions and for the reference", dnn)


def _labelled(counts: Array, classes: Sequence[Any], titles: tuple[str, str]) -> pd.DataFrame:
    # True and 1 would share an entry of `index_of`, so it is given text alone.
    labels = index_of(classes) if set(map(type, classes)) == {str} else pd.Index(classes)
    return pd.DataFrame(counts, labels.rename(titles[0]), labels.rename(titles[1]), copy=False)


def _of_model(model: Any, norm: Any, titles: tuple[str, str]) -> ResampledConfusionMatrix:
    norm = one_of("norm", "overall" if norm is None else norm, confusion_text.ENTRIES_BY_NORM)
    counts, levels, description = model.resampled_confusion()
    totals = counts.sum(axis=0)
    if not totals.any():
        raise InputError("The model has no held-out predictions to count: all its fits failed.")
    if norm != "none":
        totals = totals / len(counts) if norm == "average" else totals / totals.sum() * 100
    table = _labelled(totals, levels, titles)
    return ResampledConfusionMatrix(table, norm, len(counts), f"{description} Confusion Matrix")


def _with_statistics(
    counts: Array,
    classes: Factor,
    titles: tuple[str, str],
    positive: Any,
    prevalence: Any,
    mode: str,
) -> ConfusionMatrix:
    event = 0 if positive is None else position_of(positive, classes, "positive")
    statistics = class_statistics(margins_of(counts), _prevalences(prevalence, classes))
    by_class: pd.Series | pd.DataFrame
    if len(counts) == 2:
        by_class = named_numbers({name: values[event] for name, values in statistics.items()})
        positive = classes.values[event]
    else:
        by_class = pd.DataFrame(statistics, [f"Class: {level}" for level in classes.levels])
        if positive is not None:
            warn("`positive` is ignored with more than two classes; `byClass` has a row for each.")
    return ConfusionMatrix(
        _labelled(counts, classes.values, titles),
        named_numbers(overall_statistics(counts)),
        by_class,
        positive,
        mode,
    )


def _prevalences(prevalence: Any, classes: Factor) -> FloatArray | None:
    if prevalence is None:
        return None
    if len(classes.levels) == 2:
        return np.full(2, number("prevalence", prevalence, 0, 1))
    if isinstance(prevalence, Mapping | pd.Series) and len(prevalence) == len(classes.levels):
        given = dict(prevalence)
        shares = dict(zip(as_levels(list(given), "prevalence").levels, given.values(), strict=True))
        if shares.keys() == set(classes.levels):
            return np.array([number("prevalence", shares[name], 0, 1) for name in classes.levels])
    raise argument_error(
        "prevalence", f"a dict with a share for {quote_list(classes.levels)}", prevalence
    )
