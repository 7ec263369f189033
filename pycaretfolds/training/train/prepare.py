"""Stage 1, prepare: check the settings against the data and the model, and encode the columns."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from pycaretfolds.core.arguments import argument_error, flag, whole_number
from pycaretfolds.core.arrays import IntArray
from pycaretfolds.core.errors import InputError, warn
from pycaretfolds.metrics.scoring import needs_probabilities
from pycaretfolds.models.protocol import Model
from pycaretfolds.models.text_codes import with_text_in_order
from pycaretfolds.preprocess.columns import numeric_names
from pycaretfolds.preprocess.listed_columns import listed_steps
from pycaretfolds.preprocess.pipeline import Steps, steps_from
from pycaretfolds.resampling.rows import checked_positions
from pycaretfolds.training.data.predictors import Encoded, encode_predictors, for_columns_of
from pycaretfolds.training.data.rows import TrainingData
from pycaretfolds.training.train.bounds import Limits, limits_of
from pycaretfolds.training.train.control import TrainControl
from pycaretfolds.training.train.pipeline import FitPipeline

_LONGEST_TUNING = 300
_METRICS_OF = {"regression": ("RMSE", "Rsquared"), "classification": ("Accuracy", "Kappa")}


@dataclass(frozen=True, eq=False)
class Setup:
    """All that is settled before the first random draw."""

    data: TrainingData
    encoded: Encoded
    pipeline: FitPipeline
    control: TrainControl
    metric: str
    maximize: bool | None
    #: The caller's candidates, or None for the model's default grid of `tune_length`.
    grid: pd.DataFrame | None
    tune_length: int
    limits: Limits | None
    final_rows: IntArray | None


def prepare(
    data: TrainingData,
    model: Model,
    control: TrainControl,
    preProcess: object = None,
    grid: pd.DataFrame | None = None,
    tuneLength: int | None = None,
    metric: str | None = None,
    maximize: bool | None = None,
) -> Setup:
    """Settle everything that draws no random number."""
    control, metric = _settled(control, model, data, metric)
    if tuneLength is None:
        tuneLength = 3 if control.scheme.evaluates else 1
    length = whole_number("tuneLength", tuneLength, high=_LONGEST_TUNING)
    maximize = None if maximize is None else flag("maximize", maximize)
    steps = None
    if preProcess is not None:
        steps = replace(_steps(preProcess, control, data), last_bit=model.breaks_ties)
    encoded = encode_predictors(data, model, steps, grid)
    if model.cuts_text:
        encoded = replace(encoded, sample=with_text_in_order(encoded.sample, data.table))
    if steps is not None:
        steps = for_columns_of(encoded.sample, steps)
    limits = None if data.outcome else limits_of(control.predictionBounds, data.y)
    if limits is not None and control.scheme.evaluates:
        warn("As in caret, `predictionBounds` limits only predict, and not the resampled scores.")
    rows = _final_rows(control.indexFinal, len(data.y))
    pipeline = FitPipeline(model, steps, encoded.passed, control.sampling, encoded.has_gaps)
    return Setup(data, encoded, pipeline, control, metric, maximize, grid, length, limits, rows)


def _steps(method: object, control: TrainControl, data: TrainingData) -> Steps:
    if not isinstance(method, Mapping):
        return steps_from(method, "preProcess", **control.preProcOptions)
    table = data.table
    if data.design is not None:
        table = pd.DataFrame(columns=list(data.design.names), dtype=float)
    return listed_steps(method, "preProcess", table, numeric_names(table), control.preProcOptions)


def _final_rows(given: Any, n_rows: int) -> IntArray | None:
    if given is None:
        return None
    if not len(rows := checked_positions(given, n_rows, "`indexFinal`")):
        raise InputError("`indexFinal` must have some rows, but it is empty.")
    return rows


def _settled(
    control: TrainControl, model: Model, data: TrainingData, metric: str | None
) -> tuple[TrainControl, str]:
    """Check that the model, the outcome and the settings suit each other."""
    task = "regression" if data.outcome is None else "classification"
    if task not in model.tasks:
        how = '.astype("category")' if task == "regression" else ".astype(float)"
        raise InputError(
            f"{model.name} cannot do {task}, which the outcome's type asks for. "
            f"Choose another method, or convert the outcome with {how}."
        )
    if any(metric in names for other, names in _METRICS_OF.items() if other != task):
        raise argument_error(
            "metric", f"a score for {task}, such as {_METRICS_OF[task][0]!r}", metric
        )
    if control.scheme.is_out_of_bag and not model.has_out_of_bag:
        raise InputError(
            f'{model.name} has no out-of-bag scores, which method="oob" needs. Those come from '
            'bagged trees, such as rf. Use trainControl("boot") or trainControl("cv").'
        )
    if control.sampling is not None and task == "regression":
        raise InputError("`sampling` balances classes, but the outcome is numeric. Remove it.")
    if data.weights is not None and not model.uses_weights:
        warn(f"{model.name} ignores `weights`.")
    if control.classProbs and (task == "regression" or not model.has_probabilities):
        lack = f"{model.name} gives no probabilities for this outcome"
        if needs_probabilities(control.summaryFunction):
            raise InputError(f"{lack}. Choose another method or `summaryFunction`.")
        warn(f"`classProbs` is ignored: {lack}.")
        control = replace(control, classProbs=False)
    return control, metric or _METRICS_OF[task][0]
