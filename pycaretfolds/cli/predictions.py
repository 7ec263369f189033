"""One answer for each row from any kind of model, whose own `predict` each follow R's."""

from pathlib import Path
from typing import Any

import pandas as pd

import pycaretfolds as pcf
from pycaretfolds.core.errors import InputError
from pycaretfolds.files.opening import extension_of
from pycaretfolds.files.tables import R_EXTENSIONS
from pycaretfolds.saved.kinds import MODELS, kind_name

#: By kind of direct call, the `type` that gives classes, and the one that gives probabilities.
_TYPES = {
    "glmnet": ("class", "response"),
    "cv_glmnet": ("class", "response"),
    "knn3": ("class", "prob"),
    "naiveBayes": ("class", "raw"),
    "nnet": ("class", "raw"),
    "multinom": ("class", "probs"),
    "ksvm": ("response", "probabilities"),
    "rpart": ("class", "prob"),
    "bagging": ("class", "prob"),
    "randomForest": ("response", "prob"),
}


def read_model(path: Path) -> Any:
    """Read a model file of ours or of R's."""
    model = pcf.readRDS(path) if extension_of(path) in R_EXTENSIONS else pcf.load_model(path)
    if kind_name(model) not in MODELS:
        raise InputError(f"{path} holds no model. Name MODEL first, and then FILE.")
    return model


def predictions(model: Any, new: pd.DataFrame, probabilities: bool) -> pd.DataFrame:
    """Return `pred`, or `prob_` and each class, with a gap for a row that has no answer."""
    found = pd.DataFrame(_answers(model, new, probabilities))
    if probabilities:
        found = found.add_prefix("prob_")
    else:
        found = (
            found.set_axis(["pred"], axis=1) if found.shape[1] == 1 else found.add_prefix("pred_")
        )
    return found.reindex(new.index)


def _answers(model: Any, new: pd.DataFrame, probabilities: bool) -> Any:
    kind, classes = kind_name(model), _classes(model)
    if kind in ("preProcess", "dummyVars", "BoxCoxTrans"):
        raise InputError(f"MODEL holds a result of {kind}, which predicts no outcome.")
    if probabilities and not classes:
        raise InputError("This model predicts numbers, not classes. Leave out --type prob.")
    if kind == "train":
        return model.predict(new, "prob" if probabilities else "raw", "na.pass")
    if kind == "rfe":
        found = pd.DataFrame(model.predict(new))
        if probabilities and found.shape[1] == 1:
            raise InputError("This model gives no probabilities. Leave out --type prob.")
        return found.drop(columns="pred") if probabilities else found["pred"]
    if kind in ("linear model", "kfoldLM"):
        return pcf.predict(model, new, type="response")
    found = _of_direct_call(model, str(kind), new, bool(classes), probabilities)
    gives_shares = kind == "gbm" or (kind == "ranger" and found.ndim == 2)
    if not (classes and (probabilities or gives_shares)):
        return found
    shares = pd.DataFrame(found)
    if shares.shape[1] == 1:  # that of the second class
        shares = pd.DataFrame({classes[0]: 1 - shares.iloc[:, 0], classes[1]: shares.iloc[:, 0]})
    return shares if probabilities else shares.dropna().idxmax(axis=1)


def _classes(model: Any) -> tuple[Any, ...]:
    if isinstance(model, pcf.Train):
        return model.levels
    if isinstance(model, pcf.RFE):
        return model.obsLevels
    classes = model.schema.classes if hasattr(model, "schema") else None
    return () if classes is None else tuple(classes.values)


def _of_direct_call(
    model: Any, kind: str, new: pd.DataFrame, classifies: bool, probabilities: bool
) -> Any:
    if kind == "glmnet" and probabilities:
        raise InputError("A glmnet path has probabilities for each lambda. Save a cv_glmnet fit.")
    if kind in ("lda", "qda"):
        return getattr(model.predict(new), "posterior" if probabilities else "class_")
    if kind == "ranger":
        found = model.predict(new).predictions
        if probabilities and isinstance(found, pd.Series):
            raise InputError("This forest gives no probabilities. Fit it with probability=True.")
        return found
    if kind == "svm" and probabilities:
        return model.predict(new, probability=True).probabilities[list(_classes(model))]
    if kind == "gbm" or (kind in ("glmnet", "cv_glmnet") and not classifies):
        return model.predict(new, type="response")
    if classifies and kind in _TYPES:
        return model.predict(new, type=_TYPES[kind][probabilities])
    return model.predict(new)
