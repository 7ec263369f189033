"""caret's performance measures and confusion matrices, run in R."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

import pycaretfolds
from pycaretfolds.core.arguments import public
from pycaretfolds.core.errors import InputError
from pycaretfolds.core.tables import reject_other_order
from pycaretfolds.metrics.confusion import ConfusionMatrix, ResampledConfusionMatrix
from pycaretfolds.training.train.result import Train
from r_compat.twins.inputs import Labels, matrix_table, table_of, vector_of
from r_compat.twins.settings import run
from r_compat.twins.signatures import overloaded, signed_like
from r_compat.twins.trained import predictor_in_r

_TITLES = ("Prediction", "Reference")


@public
def postResample(pred: Any, obs: Any) -> pd.Series:
    """Run caret's ``postResample``. Text and booleans go to R as factors."""
    return _scores(run("post_resample", **paired_vectors(pred, obs)))


@public
def RMSE(pred: Any, obs: Any, na_rm: bool = False) -> float:
    """Run caret's ``RMSE``."""
    return _measure("RMSE", pred, obs, na_rm)


@public
def MAE(pred: Any, obs: Any, na_rm: bool = False) -> float:
    """Run caret's ``MAE``."""
    return _measure("MAE", pred, obs, na_rm)


@public
def R2(pred: Any, obs: Any, formula: str = "corr", na_rm: bool = False) -> float:
    """Run caret's ``R2``."""
    return _measure("R2", pred, obs, na_rm, formula=formula)


@public
def defaultSummary(data: Any, lev: Sequence[Any] | None = None, model: Any = None) -> pd.Series:
    """Run caret's ``defaultSummary``."""
    return _summary("defaultSummary", data, lev)


@public
def twoClassSummary(data: Any, lev: Sequence[Any] | None = None, model: Any = None) -> pd.Series:
    """Run caret's ``twoClassSummary``. By default, ``lev`` is the levels of ``obs``."""
    return _summary("twoClassSummary", data, lev)


@public
def mnLogLoss(data: Any, lev: Sequence[Any] | None = None, model: Any = None) -> pd.Series:
    """Run caret's ``mnLogLoss``. By default, ``lev`` is the levels of ``obs``."""
    return _summary("mnLogLoss", data, lev)


@signed_like(pycaretfolds.prSummary)
def prSummary(data: Any, lev: Sequence[Any] | None, model: Any) -> pd.Series:
    """Run caret's ``prSummary``, which needs the R package MLmetrics."""
    return _summary("prSummary", data, lev)


@signed_like(pycaretfolds.multiClassSummary)
def multiClassSummary(data: Any, lev: Sequence[Any] | None, model: Any) -> pd.Series:
    """Run caret's ``multiClassSummary``. Probabilities need the R packages MLmetrics and pROC."""
    return _summary("multiClassSummary", data, lev)


def paired_vectors(pred: Any, obs: Any) -> dict[str, pd.Series]:
    """Return two vectors of one length, as `pred` and `obs`."""
    reject_other_order(pred, "pred", obs, "obs")
    pair = {"pred": vector_of(pred, "pred"), "obs": vector_of(obs, "obs")}
    if len(pair["pred"]) != len(pair["obs"]):  # R would recycle the shorter
        counts = " and ".join(str(len(vector)) for vector in pair.values())
        raise InputError(f"Predictions and observations must pair up, but there are {counts}.")
    return pair


def _scores(found: pd.Series) -> pd.Series:
    return pd.Series(found.to_numpy(np.float64, na_value=np.nan), found.index)


def _measure(name: str, pred: Any, obs: Any, na_rm: bool, **options: object) -> float:
    found = run(name, **paired_vectors(pred, obs), **options, **{"na.rm": na_rm})
    return float(_scores(pd.Series(found)).iloc[0])


def _summary(name: str, data: Any, lev: Sequence[Any] | None) -> pd.Series:
    table = table_of(data, "data")
    if name != "defaultSummary" and "obs" in table:
        classes = Labels.of(table["obs"]).originals
        table = table.rename(columns={str(value): level for level, value in classes.items()})
    return _scores(run("summarised", summary=name, data=table, lev=lev))


@signed_like(overloaded(pycaretfolds.confusionMatrix))
def confusionMatrix(
    data: Any, reference: Any, positive: Any, dnn: Any, prevalence: Any, mode: str, norm: Any
) -> ConfusionMatrix | ResampledConfusionMatrix:
    """Run caret's ``confusionMatrix`` on two vectors, a table of counts, or a model fitted in R."""
    if isinstance(data, Train):
        dnn = positive if isinstance(positive, list | tuple) else dnn
        predictor, norm = predictor_in_r(data, "confusionMatrix"), norm or reference or "overall"
        found = run("trained_confusion", fit=predictor.fit, norm=norm)
        table = _table(found, predictor.labels, dnn)
        return ResampledConfusionMatrix(table, norm, int(found["B"][0]), found["text"][0])
    if pd.api.types.is_scalar(reference):  # after a table come positive, prevalence and mode
        if reference is not None or isinstance(positive, Mapping | pd.Series):
            prevalence = prevalence if positive is None else positive
            reference, positive = None, reference
        dnn, mode = (_TITLES, dnn) if isinstance(dnn, str) else (dnn, mode)
    shares = prevalence.to_dict() if isinstance(prevalence, pd.Series) else prevalence
    options = {"positive": positive, "prevalence": shares, "mode": mode}
    if reference is not None:
        pair = paired_vectors(data, reference)
        found, labels = run("confusion_of_classes", **pair, **options), Labels.of(*pair.values())
    else:
        classes = [data.columns.to_series()] if isinstance(data, pd.DataFrame) else []
        counts, labels = np.asarray(data, np.float64), Labels.of(*classes)
        found = run("confusion_of_counts", counts=counts, classes=list(labels.originals), **options)
        if classes and tuple(dnn) == _TITLES:
            dnn = [str(axis.name or title) for axis, title in zip(data.axes, dnn, strict=True)]
    event = None if found["positive"] is None else labels.one(found["positive"][0])
    overall, by_class = found["overall"], found["byClass"]
    return ConfusionMatrix(_table(found, labels, dnn), overall, by_class, event, mode)


def _table(found: Mapping[str, Any], labels: Labels, titles: Sequence[str]) -> pd.DataFrame:
    classes = pd.Index(labels.each(found["table"]["names"]))
    table = matrix_table(found["table"], classes.rename(titles[0]))
    return table.set_axis(classes.rename(titles[1]), axis=1)
