"""caret's `train`."""

import inspect
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Literal, overload

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import argument_error, flag, whole_number
from pycaretfolds.core.arrays import IntArray
from pycaretfolds.core.errors import InputError, gathering_warnings, warn
from pycaretfolds.metrics.scoring import needs_probabilities, score
from pycaretfolds.models.protocol import Model, Parity, Sample
from pycaretfolds.preprocess.columns import numeric_names
from pycaretfolds.preprocess.listed_columns import listed_steps, warn_of_unlisted
from pycaretfolds.preprocess.pipeline import Steps, steps_from
from pycaretfolds.rbase.provenance import Provenance
from pycaretfolds.rbase.stream import Seed, Stream, drawing_from
from pycaretfolds.resampling.folds import Folds
from pycaretfolds.resampling.rows import checked_positions
from pycaretfolds.resampling.supplied import as_folds, reject_empty_sides, reject_stray_groups
from pycaretfolds.stats.fitted import GeneralizedLinearModel, LinearModel
from pycaretfolds.training.data.predictors import encode_predictors, for_columns_of
from pycaretfolds.training.data.rows import TrainingData, formula_data, na_rule, xy_data
from pycaretfolds.training.engine import loop
from pycaretfolds.training.train import schemes
from pycaretfolds.training.train.bounds import limits_of
from pycaretfolds.training.train.control import TrainControl, trainControl
from pycaretfolds.training.train.evaluate import tune, untuned
from pycaretfolds.training.train.final_fit import FinalFit
from pycaretfolds.training.train.grid import checked_grid, chosen_model, given_grid, shared_fits
from pycaretfolds.training.train.job import FitPipeline, TuningJob
from pycaretfolds.training.train.result import Heading, Train
from pycaretfolds.training.train.summary_draws import drawing_on, may_draw

_LONGEST_TUNING = 300
_METRICS_OF = {"regression": ("RMSE", "Rsquared"), "classification": ("Accuracy", "Kappa")}


# The method decides the type of finalModel. A call without one matches the first form.
@overload
def train(
    x: object = ...,
    y: object = ...,
    method: Literal["rf"] = ...,
    preProcess: object = ...,
    **options: Any,
) -> Train: ...
@overload
def train(
    x: object = ...,
    y: object = ...,
    method: Literal["lm"] = ...,
    preProcess: object = ...,
    **options: Any,
) -> Train[LinearModel]: ...
@overload
def train(
    x: object = ...,
    y: object = ...,
    method: Literal["glm"] = ...,
    preProcess: object = ...,
    **options: Any,
) -> Train[GeneralizedLinearModel]: ...
@overload
def train(
    x: object = ..., y: object = ..., method: object = ..., preProcess: object = ..., **options: Any
) -> Train: ...
def train(
    x: object = None,
    y: object = None,
    method: Any = "rf",
    preProcess: object = None,
    *,
    form: str | None = None,
    data: object = None,
    weights: object = None,
    subset: object = None,
    na_action: str | None = None,
    metric: str | None = None,
    maximize: bool | None = None,
    trControl: TrainControl | None = None,
    tuneGrid: object = None,
    tuneLength: int | None = None,
    folds: object = None,
    groups: object = None,
    n_jobs: int | None = None,
    seed: Seed = None,
    **options: Any,
) -> Train[Any]:
    """Tune a model on caret's own resamples, then fit the best candidate on all rows.

    Call it as ``train(formula, data, ...)`` or ``train(x, y, ...)``. Text and Categorical outcomes
    are classes; numbers, 0/1 included, mean regression.

    Parameters
    ----------
    method : str, scikit-learn estimator or Model, default "rf"
        ``modelLookup()`` lists the names.
    preProcess : str, list of str or dict, optional
        Steps of ``preProcess``, learnt on each training set alone. A dict gives each step its
        columns; with a formula, those are the model's columns, dummies included.
    weights : str or array-like, optional
        Case weights for the fit. As in caret, held-out scores are not weighted.
    subset : booleans, 0-based rows or str, optional
        With a formula, the rows to use, as in ``lm``. Other positions then count among these.
    na_action : {"na.fail", "na.omit", "na.pass"}, optional
        By default a formula refuses missing values, and ``x`` passes them on.
    metric : str, optional
        The score to choose by: by default "RMSE" or "Accuracy".
    maximize : bool, optional
        By default true, except for RMSE, MAE and logLoss.
    trControl : optional
        From ``trainControl``; by default 25 bootstrap samples.
    tuneGrid : DataFrame or dict, optional
        The candidates. A dict expands as ``expand.grid`` does.
    tuneLength : int, default 3
        Values per parameter in the default grid.
    folds, groups : optional
        Your own splits, in any form that ``kfoldLM`` takes.
    n_jobs : int, optional
        Workers, as in joblib. The results do not depend on it.
    seed : int or Stream, optional
        Draw as R does after ``set.seed(seed)``; the shared stream is untouched.
    **options
        Arguments of the method, such as ``family`` or ``ntree``.

    Examples
    --------
    >>> data = {"y": [1, 3, 2, 5, 4, 7, 6, 9], "x": range(8)}
    >>> model = train("y ~ x", data, method="lm", trControl=trainControl("LOOCV"))
    >>> model.predict({"x": [8]}).round(2).tolist()
    [9.18]
    """
    control = trainControl() if trControl is None else trControl
    if not isinstance(control, TrainControl):
        raise argument_error("trControl", "made by trainControl(...)", control)
    for name, value in (("method", method), ("preProcess", preProcess)):
        if isinstance(value, TrainControl):
            raise InputError(
                f"trainControl(...) stands in the place of `{name}`. Name it, as in R: "
                "train(..., trControl=control)."
            )
    problem = _problem(x, y, form, data, weights, subset, na_action and na_rule(na_action))
    grid = given_grid(tuneGrid)
    model = chosen_model(method, options, grid, problem.labels, _ARGUMENTS)
    control, metric = _settled(control, model, problem, metric)
    length = tuneLength if tuneLength is not None else 1 if control.method == "none" else 3
    length = whole_number("tuneLength", length, high=_LONGEST_TUNING)
    maximize = None if maximize is None else flag("maximize", maximize)
    steps = None
    if preProcess is not None:
        steps = replace(_steps(preProcess, control, problem), last_bit=model.breaks_ties)
    encoded = encode_predictors(problem, model, steps)
    sample = encoded.sample
    if steps is not None:
        steps = for_columns_of(sample, steps)
    limits = None if problem.outcome else limits_of(control.predictionBounds, problem.y)
    if limits is not None and control.method != "none":
        warn("As in caret, `predictionBounds` limits only predict, and not the resampled scores.")
    final_rows = _final_rows(control.indexFinal, len(problem.y))
    pipeline = FitPipeline(model, steps, encoded.passed, control.sampling, encoded.has_gaps)

    with drawing_from(seed) as stream:
        splits = _splits(control, folds, groups, problem, schemes.fold_stream(control, stream))
        if grid is None:
            grid = _default_grid(pipeline, sample, length, control.search == "random", stream)
        grid = checked_grid(grid, model)
        pipeline = replace(pipeline, model=model.prepared(sample, grid, control.classProbs))
        candidates: list[Any] = grid.to_dict("records") or [{}]
        target = loop.Target(
            problem.y, problem.outcome, problem.weights, len(grid), control.classProbs
        )
        if control.method == "none":
            if len(grid) > 1:
                raise InputError(f'method="none" fits one candidate, but there are {len(grid)}.')
            tuning = untuned(grid, metric, maximize)
            trial = schemes.made_up_rows(stream, target)
            if may_draw(control.summaryFunction):
                score(drawing_on(iter([stream]), control.summaryFunction), trial, model.name)
            if control.seeds is not None:
                stream.move_to(stream.reseeded(schemes.fit_seeds(control.seeds, 0, 1, stream)[1]))
        else:
            numbers = np.asarray(model.seed_numbers(grid))
            resamples = len(splits) + (control.method == "boot632")
            seeds, last = schemes.fit_seeds(control.seeds, resamples, numbers.max() + 1, stream)
            job = TuningJob(
                pipeline,
                sample,
                candidates,
                shared_fits(grid, model, None if control.sampling is None else numbers),
                numbers,
                seeds,
                stream.sample_kind,
                control.classProbs,
                encoded.watched_factors,
                unseen_level_fails=problem.design is None,
            )
            workers = n_jobs if control.allowParallel else 1
            tuning = tune(job, target, splits, grid, control, metric, maximize, workers)
            control = replace(control, seeds=[*seeds, last])
            stream.move_to(stream.reseeded(last))
        chosen = candidates[tuning.best]
        final = FinalFit.of(pipeline, encoded, problem, chosen, stream, final_rows, limits)
        if control.timingSamps:
            timed = stream.indices(len(problem.y), control.timingSamps, replace=True)
            final.predict(final.table.iloc[timed], "raw", "na.pass", stream)
    if final.transform is not None:
        warn_of_unlisted(final.transform.steps)

    held_out = splits.showing("test", schemes.held_out_names(splits))
    supplied = folds is not None or (control.index is not None and control.method == "boot")
    heading = Heading(
        model.label,
        len(problem.y),
        len(encoded.variables),
        None if final.transform is None else final.transform.steps.describe(),
        f"Supplied ({len(splits)} resamples)" if supplied else schemes.describe(control, splits),
        "The folds are R's, but the trees are not." if model.parity is Parity.STATISTICAL else None,
    )
    return Train(
        method=model.name,
        results=tuning.results,
        bestTune=tuning.best_tune,
        resample=tuning.resample,
        pred=tuning.pred,
        failures=tuning.failures,
        metric=tuning.metric,
        maximize=tuning.maximize,
        perfNames=tuning.metrics,
        control=replace(control, index=splits.showing("train"), indexOut=held_out),
        levels=problem.labels,
        provenance=Provenance(stream.sample_kind),
        heading=heading,
        predictor=final,
        confusion_counts=tuning.confusion,
    )


_ARGUMENTS = tuple(inspect.signature(train).parameters)[:-1]


def _problem(
    x: object,
    y: object,
    form: object,
    data: object,
    weights: object,
    subset: object,
    na_action: str | None,
) -> TrainingData:
    given = [value for value in (form, x, y, data) if value is not None]
    if len(given) == 2 and isinstance(given[0], str):
        return formula_data(given[0], given[1], weights, na_action or "na.fail", subset)
    if len(given) == 2 and x is not None and y is not None:
        if subset is not None:
            raise InputError("`subset` needs a formula, as in caret. Select the rows of x and y.")
        return xy_data(x, y, weights, na_action)
    raise InputError('train needs a formula and data, as in train("y ~ .", data), or x and y.')


def _steps(method: object, control: TrainControl, problem: TrainingData) -> Steps:
    if not isinstance(method, Mapping):
        return steps_from(method, "preProcess", **control.preProcOptions)
    table = problem.table
    if problem.design is not None:
        table = pd.DataFrame(columns=list(problem.design.names), dtype=float)
    return listed_steps(method, "preProcess", table, numeric_names(table), control.preProcOptions)


def _final_rows(given: Any, n_rows: int) -> IntArray | None:
    if given is None:
        return None
    if not len(rows := checked_positions(given, n_rows, "`indexFinal`")):
        raise InputError("`indexFinal` must have some rows, but it is empty.")
    return rows


def _settled(
    control: TrainControl, model: Model, problem: TrainingData, metric: str | None
) -> tuple[TrainControl, str]:
    """Check that the model, the outcome and the settings suit each other."""
    task = "regression" if problem.outcome is None else "classification"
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
    if control.sampling is not None and task == "regression":
        raise InputError("`sampling` balances classes, but the outcome is numeric. Remove it.")
    if problem.weights is not None and not model.uses_weights:
        warn(f"{model.name} ignores `weights`.")
    if control.classProbs and (task == "regression" or not model.has_probabilities):
        lack = f"{model.name} gives no probabilities for this outcome"
        if needs_probabilities(control.summaryFunction):
            raise InputError(f"{lack}. Choose another method or `summaryFunction`.")
        warn(f"`classProbs` is ignored: {lack}.")
        control = replace(control, classProbs=False)
    return control, metric or _METRICS_OF[task][0]


def _splits(
    control: TrainControl, folds: object, groups: object, problem: TrainingData, stream: Stream
) -> Folds:
    reject_stray_groups(folds, groups)
    if folds is not None and (control.index is not None or control.method == "none"):
        raise InputError('`folds` cannot be combined with `index` or method="none". Give one.')
    if folds is not None:
        splits = as_folds(
            folds, "folds", problem.table, problem.response, problem.kept_groups(groups), stream
        )
    elif control.index is not None:
        splits = schemes.indexed_folds(control, problem.table, problem.response, stream)
    else:
        splits = schemes.scheme_folds(control, problem.response, stream)
    reject_empty_sides(splits)
    return splits


def _default_grid(
    pipeline: FitPipeline, sample: Sample, length: int, random: bool, stream: Stream
) -> pd.DataFrame:
    model = pipeline.model
    # caret preprocesses for the grid only when a model has several parameters.
    preprocessed = pipeline.steps is not None and len(model.parameters) > 1
    if preprocessed:
        with gathering_warnings():  # the final fit gives them
            sample = pipeline.prepare(sample, None)[0]
    grid = model.grid(sample, length, random, stream)
    return grid.iloc[:length] if random and not preprocessed else grid
