"""e1071's `svm`, called directly."""

import inspect
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from pycaretfolds.core.arguments import (
    abbreviated,
    flag,
    number,
    positive_number,
    public,
    whole_number,
)
from pycaretfolds.core.errors import InputError
from pycaretfolds.core.tables import Kind, as_frame
from pycaretfolds.models.direct.data import ANY_KIND, read_data
from pycaretfolds.models.protocol import Sample
from pycaretfolds.models.svm import e1071
from pycaretfolds.models.svm.direct import columns_to_scale, reject_fractional_classes
from pycaretfolds.models.svm.kernel_functions import KernelFunction
from pycaretfolds.models.svm.nu_solver import NuSolver, OneClassSolver
from pycaretfolds.models.svm.scaling import ScaledSample
from pycaretfolds.models.svm.solver import Solver, SolverOptions
from pycaretfolds.models.svm.svm_result import (
    C_CLASSES,
    EPS_REGRESSION,
    NU_CLASSES,
    NU_REGRESSION,
    ONE_CLASS,
    TYPES,
    FoldScores,
    Svm,
)
from pycaretfolds.rbase.stream import Seed, Stream, drawing_from

_KERNELS = ("linear", "polynomial", "radial", "sigmoid")
_KINDS_OF_CLASSES: Mapping[str | None, Sequence[Kind]] = {
    None: ("factor", "text", "logical"),
    C_CLASSES: ANY_KIND,
    NU_CLASSES: ANY_KIND,
    ONE_CLASS: ("factor", "text"),
}
_NU_SOLVERS = {NU_CLASSES: NuSolver, NU_REGRESSION: NuSolver, ONE_CLASS: OneClassSolver}


@public
def svm(
    x: object = None,
    y: object = None,
    scale: bool | Sequence[bool] = True,
    type: str | None = None,
    kernel: str = "radial",
    degree: int = 3,
    gamma: float | None = None,
    coef0: float = 0,
    cost: float = 1,
    nu: float = 0.5,
    class_weights: Mapping[str, float] | Mapping[int, float] | Literal["inverse"] | None = None,
    cachesize: float = 40,
    tolerance: float = 0.001,
    epsilon: float = 0.1,
    shrinking: bool = True,
    cross: int = 0,
    probability: bool = False,
    fitted: bool = True,
    *,
    formula: str | None = None,
    data: object = None,
    subset: object = None,
    na_action: str = "na.omit",
    decision_values: bool = False,
    seed: Seed = None,
) -> Svm:
    """Fit a support vector machine to a formula and data, or to x and y, as e1071 does.

    Decision values are positive for whichever class of a pair comes first in the rows.

    Parameters
    ----------
    x, y : table and array-like
        Predictors and outcome, or by position a formula and data.
    scale : bool, or with x and y one per column
        Standardise the columns, except a formula's dummies, and a numeric outcome.
    type : str, optional
        "C-classification" or "eps-regression", by default as the outcome's type says;
        "nu-classification"; "nu-regression"; or "one-classification", which ignores ``y`` and is
        the default for x alone.
    kernel : {"radial", "linear", "polynomial", "sigmoid"}
        exp(-gamma |u - v|²), u·v, (gamma u·v + coef0) ** degree or tanh(gamma u·v + coef0).
        By default ``gamma`` is 1 over the number of columns.
    degree, coef0
        The polynomial kernel's power, and the constant in it and in the sigmoid.
    cost, nu, epsilon : float
        The cost of errors, the least share of support vectors, and the error that is ignored.
    class_weights : dict or "inverse", optional
        What multiplies a class's cost.
    cachesize, tolerance, shrinking
        The solver's megabytes of kernel values, where it stops, and whether it sets rows aside.
    cross : int
        Score the model on this many random folds; ``summary`` shows the result.
    probability : bool
        Also learn class probabilities, or a regression's ``sigma``, from five random folds.
    fitted : bool
        Keep the fitted values.
    formula, data : str and table, optional
        An R formula and its table, in place of ``x`` and ``y``.
    subset, na_action
        With a formula, the rows to use and what happens to incomplete ones, as in ``lm``.
    decision_values : bool
        Accepted, with no effect, as in R: it is an argument of ``predict``.
    seed : int or Stream, optional
        Draw as R does after ``set.seed(seed)``; the shared stream is untouched.

    Examples
    --------
    >>> data = {"y": list("aaabbb"), "x": [1, 2, 4, 3, 5, 6]}
    >>> model = svm("y ~ x", data, kernel="linear")
    >>> model.tot_nSV, model.predict({"x": [0, 9]}).tolist()
    (4, ['a', 'b'])
    """
    given = {name: value for name, value in locals().items() if _is_shown(name, value)}
    task = None if type is None else abbreviated("type", type, TYPES)
    has_table = data is None and formula is None and not isinstance(x, str | None)
    if has_table and (task == ONE_CLASS or (task is None and y is None)):
        task, y = ONE_CLASS, np.zeros(len(as_frame(x, "x")))
    sample = read_data(
        *("svm", x, y),
        formula=formula,
        data=data,
        subset=subset,
        na_action=na_action,
        factors="dummies without intercept",
        classes_from=_KINDS_OF_CLASSES.get(task, ()),
    )
    task = task or (C_CLASSES if sample.classes else EPS_REGRESSION)
    if task == ONE_CLASS:
        sample = _without_outcome(sample)
    reject_fractional_classes(sample)
    rows = ScaledSample.of(sample, columns_to_scale("scale", scale, sample), task != ONE_CLASS)
    function = KernelFunction(
        abbreviated("kernel", kernel, _KERNELS),
        1 / len(sample.names) if gamma is None else positive_number("gamma", gamma),
        number("coef0", coef0),
        whole_number("degree", degree),
    )
    options = SolverOptions.checked(shrinking, tolerance=tolerance, cachesize=cachesize)
    solver = Solver.on(rows.x, function, options)
    if task in _NU_SOLVERS:
        solver = _NU_SOLVERS[task](**vars(solver), nu=number("nu", positive_number("nu", nu), 0, 1))
    weights = e1071.weights_by_class(class_weights, sample.classes, sample.y)
    trainer = e1071.LibsvmTrainer(rows, solver, number("epsilon", epsilon, 0), weights)
    cost, count = positive_number("cost", cost), whole_number("cross", cross, 0, len(sample.y))
    if count == 1:
        raise InputError("`cross` must be 0 or at least 2: one fold leaves no rows to train on.")
    if flag("probability", probability) and task == ONE_CLASS:
        raise InputError("A one-class SVM has no probabilities. Leave out `probability`.")
    with drawing_from(seed) as stream:
        core = trainer.fit_all([cost], [stream] if probability else None)
        has_sigma = probability and not sample.classes
        sigma = trainer.error_width(cost, stream, np.arange(len(rows.y))) if has_sigma else None
        folds = _fold_scores(trainer, task, cost, count, probability, stream) if count else None
    return Svm.of(core, sample, task, given, nu, flag("fitted", fitted), sigma, folds)


_DEFAULTS = {name: one.default for name, one in inspect.signature(svm).parameters.items()}


def _is_shown(name: str, value: object) -> bool:
    """Say whether the printed call has this argument, besides the data."""
    is_default = isinstance(value, str | int | float) and value == _DEFAULTS[name]
    return name not in ("x", "y", "formula", "data", "seed") and not is_default


def _without_outcome(sample: Sample) -> Sample:
    assert sample.source is not None
    source = replace(sample.source, classes=None)
    return replace(sample, y=np.zeros(len(sample.y)), classes=(), source=source)


def _fold_scores(
    trainer: e1071.LibsvmTrainer, task: str, cost: float, count: int, draws: bool, stream: Stream
) -> FoldScores:
    y = trainer.data.y
    folds = trainer.cross_validated(cost, count, draws, stream, np.arange(len(y)))
    rows, found = map(np.concatenate, zip(*folds, strict=True))
    correlation = None
    if task in (EPS_REGRESSION, NU_REGRESSION):
        scores = ((found - y[rows]) * trainer.data.y_scaling.spread) ** 2
        correlation = float(np.corrcoef(found, y[rows])[0, 1] ** 2)
    else:
        scores = 100.0 * (found > 0 if task == ONE_CLASS else found == y[rows])
    parts = np.split(scores, np.cumsum([len(held) for held, _ in folds[:-1]]))
    return FoldScores(np.array([part.mean() for part in parts]), float(scores.mean()), correlation)
