"""caret's `train`."""

import inspect
from typing import Any, Literal, overload

from pycaretfolds.core.arguments import argument_error
from pycaretfolds.core.errors import InputError
from pycaretfolds.core.threads import using_threads
from pycaretfolds.rbase.stream import Seed, drawing_from
from pycaretfolds.stats.fitted import GeneralizedLinearModel, LinearModel
from pycaretfolds.training.data.rows import read_training_data
from pycaretfolds.training.train.control import TrainControl, trainControl
from pycaretfolds.training.train.evaluate import evaluate
from pycaretfolds.training.train.finalise import finalise
from pycaretfolds.training.train.grid import chosen_model, given_grid
from pycaretfolds.training.train.plan import plan
from pycaretfolds.training.train.prepare import prepare
from pycaretfolds.training.train.result import Train
from pycaretfolds.training.train.select import select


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
    x, y : table and array-like
        Predictors and outcome, or by position a formula and data.
    method : str, scikit-learn estimator or Model, default "rf"
        ``modelLookup()`` lists the names.
    preProcess : str, list of str or dict, optional
        Steps of ``preProcess``, learnt on each training set alone. A dict gives each step its
        columns; with a formula, those are the model's columns, dummies included.
    form, data : str and table, optional
        An R formula and its table, in place of ``x`` and ``y``.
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
        Worker processes, as in joblib. By default, long runs of methods such as "rf" use a thread
        per core; 1 keeps to one thread. The results do not depend on it.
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
    rows = read_training_data(x, y, form, data, weights, subset, na_action)
    grid = given_grid(tuneGrid)
    model = chosen_model(method, options, grid, rows.labels, _ARGUMENTS)
    setup = prepare(rows, model, control, preProcess, grid, tuneLength, metric, maximize)
    n_jobs = n_jobs if control.allowParallel else 1
    with drawing_from(seed) as stream, using_threads(1 if n_jobs == 1 else None):
        planned = plan(setup, stream, folds, groups)
        evaluation = evaluate(setup, planned, n_jobs)
        selection = select(setup, planned, evaluation)
        return finalise(setup, planned, selection, stream)


_ARGUMENTS = tuple(inspect.signature(train).parameters)[:-1]
