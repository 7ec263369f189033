"""kernlab's `ksvm`, called directly."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from pycaretfolds.core.arguments import (
    abbreviated,
    argument_error,
    flag,
    number,
    one_of,
    positive_number,
    public,
    whole_number,
)
from pycaretfolds.core.arrays import FloatArray
from pycaretfolds.core.errors import InputError, quote_list, warn
from pycaretfolds.core.tables import Kind
from pycaretfolds.models.direct.data import ANY_KIND, read_data
from pycaretfolds.models.svm import kernlab
from pycaretfolds.models.svm.direct import columns_to_scale, reject_fractional_classes
from pycaretfolds.models.svm.kernel_functions import KernelFunction
from pycaretfolds.models.svm.ksvm_result import PARAMETERS, Ksvm
from pycaretfolds.models.svm.scaling import ScaledSample
from pycaretfolds.models.svm.solver import Solver, SolverOptions
from pycaretfolds.rbase.stream import Seed, Stream, drawing_from

_KERNELS = {
    "rbfdot": "radial",
    "polydot": "polynomial",
    "tanhdot": "sigmoid",
    "vanilladot": "linear",
    "laplacedot": "laplace",
}
_OTHER_KERNELS = ("besseldot", "anovadot", "splinedot", "matrix")
_TYPES = ("C-svc", "eps-svr")
_KINDS_OF_CLASSES: Mapping[str | None, Sequence[Kind]] = {
    None: ("factor", "text"),
    "C-svc": ANY_KIND,
    "eps-svr": (),
}
_BOOLEAN: Sequence[Kind] = ("logical",)
_OTHER_TYPES = ("nu-svc", "kbb-svc", "spoc-svc", "C-bsvc", "one-svc", "eps-bsvr", "nu-svr")


@public
def ksvm(
    x: object = None,
    y: object = None,
    scaled: bool | Sequence[bool] = True,
    type: str | None = None,
    kernel: str = "rbfdot",
    kpar: str | Mapping[str, float] = "automatic",
    C: float = 1,
    nu: float = 0.2,
    epsilon: float = 0.1,
    prob_model: bool = False,
    class_weights: Mapping[str, float] | Mapping[int, float] | None = None,
    cross: int = 0,
    fit: bool = True,
    cache: float = 40,
    tol: float = 0.001,
    shrinking: bool = True,
    *,
    formula: str | None = None,
    data: object = None,
    subset: object = None,
    na_action: str = "na.omit",
    seed: Seed = None,
) -> Ksvm:
    """Fit a support vector machine to a formula and data, or to x and y, as kernlab does.

    The default kernel's sigma comes from random pairs of rows, so the fit depends on the seed.

    Parameters
    ----------
    x, y : table and array-like
        Predictors and outcome, or by position a formula and data.
    scaled : bool, or with x and y one per column
        Standardise the columns, except a formula's dummies, and a numeric outcome.
    type : {"C-svc", "eps-svr"}, optional
        Classes or regression. By default the outcome's type decides.
    kernel : {"rbfdot", "vanilladot", "polydot", "tanhdot", "laplacedot"}
        Radial, linear, polynomial, hyperbolic tangent or Laplace.
    kpar : dict or "automatic"
        The kernel's ``sigma``, or its ``degree``, ``scale`` and ``offset``. Any left out is 1.
    C, epsilon : float
        The cost of errors, and the error that a regression ignores. No type here uses ``nu``.
    prob_model : bool
        Also learn probabilities, for two or three classes, from three random folds.
    class_weights : dict, optional
        For every class, what multiplies the cost.
    cross : int
        Estimate the error on this many random folds.
    fit : bool
        Keep the fitted values and the training error.
    cache, tol, shrinking
        The solver's megabytes of kernel values, where it stops, and whether it sets rows aside.
    formula, data : str and table, optional
        An R formula and its table, in place of ``x`` and ``y``.
    subset, na_action
        With a formula, the rows to use and what happens to incomplete ones, as in ``lm``.
    seed : int or Stream, optional
        Draw as R does after ``set.seed(seed)``; the shared stream is untouched.

    Examples
    --------
    >>> data = {"y": list("aaabbb"), "x": [1, 2, 4, 3, 5, 6]}
    >>> model = ksvm("y ~ x", data, kernel="vanilladot")
    >>> model.nSV, model.predict({"x": [0, 9]}).tolist()
    (4, ['a', 'b'])
    """
    kind = _KERNELS[_supported("kernel", kernel, tuple(_KERNELS), _OTHER_KERNELS)]
    task = None if type is None else _supported("type", type, _TYPES, _OTHER_TYPES)
    number("nu", nu, 0, 1)
    options = SolverOptions.checked(shrinking, tol=tol, cache=cache)
    read = partial(
        read_data,
        *("ksvm", x, y),
        formula=formula,
        data=data,
        subset=subset,
        na_action=na_action,
        factors="dummies without intercept",
    )
    sample = read(classes_from=_KINDS_OF_CLASSES[task])
    reject_fractional_classes(sample)
    is_binary = not sample.classes and np.isin(sample.y, (0, 1)).all()
    if is_boolean := bool(is_binary and read(classes_from=_BOOLEAN).classes):
        warn('As in R, a boolean outcome gives a regression. For classes, use type="C-svc".')
    rows = ScaledSample.of(sample, columns_to_scale("scaled", scaled, sample), not is_boolean)
    if flag("prob_model", prob_model):
        kernlab.check_probabilities(sample.classes)
    cost, folds = positive_number("C", C), whole_number("cross", cross, 0, len(sample.y))
    if folds == 1:
        warn("`cross` is 1, so there is no cross-validation, as in R.")
    weights = kernlab.weights_by_class(class_weights, sample.classes, prob_model or folds > 1)
    with drawing_from(seed) as stream:
        solver = Solver.on(rows.x, _function(kind, kpar, rows.x, stream), options)
        trainer = kernlab.KernlabTrainer(rows, solver, number("epsilon", epsilon, 0), weights)
        error = trainer.cross_validated(cost, folds, stream) if folds > 1 else None
        core = trainer.fit_all([cost], [stream] if prob_model else None)
    return Ksvm.of(core, sample, flag("fit", fit), error)


def _supported(name: str, value: object, ours: Sequence[str], others: Sequence[str]) -> str:
    if (chosen := abbreviated(name, value, (*ours, *others))) in others:
        advice = " svm() has nu and one-class machines." if name == "type" else ""
        raise InputError(
            f"kernlab's {name} {chosen!r} is not supported. Choose from {quote_list(ours)}.{advice}"
        )
    return chosen


def _function(kind: str, kpar: object, x: FloatArray, stream: Stream) -> KernelFunction:
    fields, usual = PARAMETERS[kind], KernelFunction(kind, offset=1.0)
    if isinstance(kpar, str):
        abbreviated("kpar", kpar, ("automatic",))
        return replace(usual, scale=kernlab.usual_sigma(x, stream)) if "sigma" in fields else usual
    if not isinstance(kpar, Mapping):
        raise argument_error("kpar", '"automatic" or a dict', kpar)
    if kpar and not fields:
        raise argument_error("kpar", "empty for a linear kernel", kpar)
    checks: Mapping[str, Callable[[str, object], Any]] = {
        "degree": whole_number,
        "offset": number,
        "scale": positive_number,
    }
    for name, value in kpar.items():
        field = fields[one_of("a name in kpar", name, fields)]
        usual = replace(usual, **{field: checks[field](f"kpar[{name!r}]", value)})
    return usual
