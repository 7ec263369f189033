"""caret's `rfe`."""

import inspect
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import argument_error, flag, reject_unknown, whole_number
from pycaretfolds.core.errors import InputError, quote_list
from pycaretfolds.core.tables import as_frame, column_names
from pycaretfolds.models.data.readers import TermReader
from pycaretfolds.rbase.provenance import Provenance
from pycaretfolds.rbase.stream import Seed, drawing_from
from pycaretfolds.resampling.folds import numbered
from pycaretfolds.training.data.rows import TrainingData, read_training_data
from pycaretfolds.training.engine.loop import Target
from pycaretfolds.training.engine.predictions import prediction_table
from pycaretfolds.training.rfe import control as controls
from pycaretfolds.training.rfe.calling import on_stream
from pycaretfolds.training.rfe.control import RfeControl
from pycaretfolds.training.rfe.evaluate import Evaluation, Problem, evaluate
from pycaretfolds.training.rfe.final_fit import SubsetFit
from pycaretfolds.training.rfe.functions import lm_fit
from pycaretfolds.training.rfe.result import RFE
from pycaretfolds.training.train.resamples import resamples_for
from pycaretfolds.training.train.select import LOWER_IS_BETTER, available_metric


def rfe(
    x: object = None,
    y: object = None,
    sizes: object = (4, 8, 16),
    metric: str | None = None,
    maximize: bool | None = None,
    rfeControl: RfeControl | None = None,
    *,
    form: str | None = None,
    data: object = None,
    subset: object = None,
    na_action: str | None = None,
    n_jobs: int | None = None,
    seed: Seed = None,
    **options: Any,
) -> RFE:
    """Choose variables by recursive elimination inside each resample, as caret does.

    Call it as ``rfe(x, y, ...)`` or ``rfe(formula, data, ...)``. Each resample ranks the variables
    on its own training rows, so the scores include the cost of choosing them.

    Parameters
    ----------
    x, y : table and array-like
        Predictors and outcome, or by position a formula and data.
    sizes : numbers, default (4, 8, 16)
        How many variables to try. All of them are always tried, and larger sizes are dropped.
    metric : str, optional
        The score to choose by: by default "RMSE" or "Accuracy".
    maximize : bool, optional
        By default true, except for RMSE, MAE and logLoss.
    rfeControl : optional
        From ``rfeControl``; by default ``caretFuncs`` on 25 bootstrap samples.
    form, data : str and table, optional
        An R formula and its table, in place of ``x`` and ``y``.
    subset : booleans, 0-based rows or str, optional
        With a formula, the rows to use, as in ``lm``.
    na_action : {"na.omit", "na.fail", "na.pass"}, optional
        By default a formula leaves incomplete rows out, and ``x`` passes them on.
    n_jobs : int, optional
        Workers, as in joblib. The results do not depend on it. Fits that continue one random
        stream run in turn, and then only the ``train`` inside ``caretFuncs`` uses the workers.
    seed : int or Stream, optional
        Draw as R does after ``set.seed(seed)``; the shared stream is untouched.
    **options
        Arguments for each fit, such as ``method`` and ``trControl``, or ``ntree``.

    Examples
    --------
    >>> from pycaretfolds import lmFuncs, rfeControl
    >>> x = {"a": range(8), "b": [0.5, 0.1, 0.2, 0.3, 0.9, 0.4, 0.8, 0.6], "c": [10, 0] * 4}
    >>> y = [1, 4, 9, 16, 19, 26, 31, 34]
    >>> rfe(x, y, [1, 2], rfeControl=rfeControl(lmFuncs, method="LOOCV")).optVariables
    ['a']
    """
    control = controls.rfeControl() if rfeControl is None else rfeControl
    if not isinstance(control, RfeControl):
        raise argument_error("rfeControl", "made by rfeControl(...)", control)
    if isinstance(metric, RfeControl) or isinstance(sizes, RfeControl):
        raise InputError("Name the result of rfeControl, as in R: rfe(..., rfeControl=control).")
    _check_options(control, options)
    if sum(given is not None for given in (x, y, form, data)) != 2:
        raise InputError('rfe needs x and y, or a formula and data, as in rfe("y ~ .", data).')
    by_formula = form is not None or isinstance(x, str)
    na_action = na_action or ("na.omit" if by_formula else None)
    rows = read_training_data(x, y, form, data, None, subset, na_action)
    problem = _problem(rows, sizes, control, options)
    maximize = None if maximize is None else flag("maximize", maximize)
    n_jobs, functions = n_jobs if control.allowParallel else 1, control.functions
    with drawing_from(seed) as stream:
        folds = resamples_for(control.resampling, None, None, rows, stream)
        evaluation = evaluate(problem, folds, stream, n_jobs)
        metric = metric or ("RMSE" if rows.outcome is None else "Accuracy")
        metric = available_metric(metric, evaluation.metrics)
        maximize = metric not in LOWER_IS_BETTER if maximize is None else maximize
        results = pd.DataFrame({"Variables": problem.sizes, **evaluation.overall})
        size = on_stream(functions.selectSize, stream)(results, metric, maximize=maximize)
        size = whole_number("selectSize(...)", size, high=problem.sizes[-1])
        chosen = _known(on_stream(functions.selectVar, stream)(evaluation.variables, size), problem)
        fit = on_stream(functions.fit, stream)
        model = fit(problem.x[chosen], problem.y, False, True, **problem.fit_options(n_jobs))
        if control.timingSamps:
            on_stream(functions.pred, stream)(model, problem.x[chosen].head(control.timingSamps))
    terms = None if rows.design is None else TermReader(rows.design.encoder)
    names, held = tuple(column_names(problem.x)), evaluation.held_out
    return RFE(
        results=results,
        optVariables=chosen,
        optsize=size,
        variables=evaluation.variables,
        resample=_resample_table(evaluation, problem, folds.names, size),
        pred=prediction_table(held, folds.names, results[["Variables"]])
        if control.saveDetails and held is not None
        else None,
        fit=model,
        metric=metric,
        maximize=maximize,
        perfNames=evaluation.metrics,
        control=replace(
            control,
            index=folds.showing("train"),
            indexOut=folds.showing("test", numbered("Resample", len(folds))),
            seeds=evaluation.seeds,
        ),
        obsLevels=rows.labels,
        provenance=Provenance(stream.sample_kind),
        predictor=SubsetFit(model, functions.pred, tuple(chosen), names, terms, rows.stand_ins),
    )


_ARGUMENTS = tuple(inspect.signature(rfe).parameters)[:-1]


def _check_options(control: RfeControl, options: Mapping[str, Any]) -> None:
    refused = options if control.functions.fit is lm_fit else options.keys() & {"contrasts"}
    reject_unknown("rfe", refused, _ARGUMENTS)
    if "weights" in options:
        raise InputError("caret's rfe cannot divide `weights` among its resamples. Leave them out.")


def _problem(
    rows: TrainingData, sizes: Any, control: RfeControl, options: Mapping[str, Any]
) -> Problem:
    x = rows.table
    if rows.design is not None:
        columns = pd.DataFrame(rows.design.matrix(rows.kept), x.index, list(rows.design.names))
        x = as_frame(columns, "the formula's columns")
    wanted = {whole_number("sizes", size) for size in (sizes if np.iterable(sizes) else [sizes])}
    tried = [*sorted(size for size in wanted if size < x.shape[1]), x.shape[1]]
    y = pd.Series(rows.y if rows.outcome is None else rows.response.array, x.index)
    return Problem(x, y, Target(rows.y, rows.outcome, None, len(tried)), tried, control, options)


def _known(chosen: Any, problem: Problem) -> list[str]:
    names = list(chosen) if pd.api.types.is_list_like(chosen) else []
    if not 0 < len(names) == len(problem.x.columns.intersection(names)):
        rule = f"distinct names among {quote_list(problem.x.columns)}"
        raise argument_error("selectVar(...)", rule, chosen)
    return names


def _resample_table(
    evaluation: Evaluation, problem: Problem, names: Sequence[str], chosen: int
) -> pd.DataFrame | None:
    kept = problem.control.returnResamp
    if kept == "none" or not evaluation.by_resample:
        return None
    sizes = np.array(problem.sizes)
    is_shown = (sizes == chosen) | (kept == "all")
    scores = {name: values[is_shown].T.ravel() for name, values in evaluation.by_resample.items()}
    return pd.DataFrame(
        {
            "Variables": np.tile(sizes[is_shown], len(names)),
            **scores,
            "Resample": np.repeat(names, is_shown.sum()),
        }
    )
