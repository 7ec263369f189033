"""R's `lm`, `glm` and `update`."""

from typing import Any, TypeVar

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import argument_error, public
from pycaretfolds.core.arrays import FloatArray
from pycaretfolds.core.errors import InputError
from pycaretfolds.core.snapshots import snapshot
from pycaretfolds.core.tables import as_column, as_floats, as_frame
from pycaretfolds.formula.rewriting import updated
from pycaretfolds.stats.estimates import GeneralizedEstimate, LinearEstimate, warn_aliased
from pycaretfolds.stats.families import as_family
from pycaretfolds.stats.fitted import (
    FittedModel,
    GeneralizedLinearModel,
    LinearModel,
    as_fitted_model,
)
from pycaretfolds.stats.model_frame import rows_of_call
from pycaretfolds.stats.origin import ModelCall
from pycaretfolds.stats.reweighting import StoppingRule

M = TypeVar("M", bound=FittedModel)

_USUAL_RULE = StoppingRule()
_DEFAULTS = {"family": "gaussian", "na_action": "na.omit", **vars(_USUAL_RULE)}
_WITHOUT_EFFECT = ("model", "x", "y", "qr", "trace")


@public
def lm(
    formula: str,
    data: object,
    subset: object = None,
    weights: object = None,
    na_action: str = "na.omit",
    *,
    offset: object = None,
    model: bool = True,
    x: bool = False,
    y: bool = False,
    qr: bool = True,
) -> LinearModel:
    """Fit a linear model, as R's ``lm`` does. It draws no random numbers.

    The result goes to R's generics, such as ``summary`` and ``predict``, and is statsmodels
    results as well. A column that earlier ones determine is dropped, with a warning.

    Parameters
    ----------
    formula : str
        An R formula.
    data : table
        Text, booleans and Categoricals are factors.
    subset : array-like or str, optional
        Booleans, row positions from 0, or a condition in R such as ``"cyl > 4"``.
    weights, offset : array-like or str, optional
        A vector, a column's name, or an expression in R such as ``"1 / wt"``.
    na_action : {"na.omit", "na.exclude", "na.fail"}
        "na.exclude" leaves incomplete rows out too, but gives them NaN in results per row.
    model, x, y, qr : bool
        They only steer R's memory, and have no effect.

    Examples
    --------
    >>> from pycaretfolds import coef, predict
    >>> line = lm("y ~ x", {"y": [1, 3, 2, 5], "x": [0, 1, 2, 3]})
    >>> coef(line).round(2).tolist(), predict(line, {"x": [4]}).round(2).tolist()
    ([1.1, 1.1], [5.5])
    """
    rows, origin = rows_of_call(_call("lm", **locals()), None)
    estimate = LinearEstimate.of(rows)
    warn_aliased(estimate.aliased_names)
    return LinearModel.of(estimate, origin)


@public
def glm(
    formula: str,
    family: object = "gaussian",
    data: object = None,
    weights: object = None,
    subset: object = None,
    na_action: str = "na.omit",
    start: object = None,
    *,
    offset: object = None,
    control: dict[str, float] | None = None,
    epsilon: float = _USUAL_RULE.epsilon,
    maxit: int = _USUAL_RULE.maxit,
    model: bool = True,
    x: bool = False,
    y: bool = True,
    trace: bool = False,
) -> GeneralizedLinearModel:
    """Fit a generalized linear model, as R's ``glm`` does. As in R, ``family`` comes second.

    A binomial response may be 0 and 1, booleans, two classes (the second is modelled), shares with
    the trials as ``weights``, or ``cbind(successes, failures)``.

    Parameters
    ----------
    family : str, function or Family, default "gaussian"
        ``"binomial"``, ``binomial`` or ``binomial(link="probit")``; likewise ``poisson``,
        ``gaussian``, ``Gamma``, ``inverse_gaussian``, ``quasibinomial`` and ``quasipoisson``.
        A statsmodels family works too.
    formula, data, weights, subset, na_action, offset
        As in ``lm``.
    start : array-like, optional
        Coefficients to start from, one per column of the model matrix.
    control, epsilon, maxit
        The stopping rule, directly or as ``control={"maxit": 50}``.
    model, x, y, trace : bool
        They only steer R's memory and printing, and have no effect.

    Examples
    --------
    >>> from pycaretfolds import predict
    >>> trial = {"died": [0, 0, 1, 0, 1, 1], "dose": [1, 2, 3, 4, 5, 6]}
    >>> predict(glm("died ~ dose", "binomial", trial), {"dose": [3.5]}, "response").round(2).item()
    0.5
    """
    if data is None and isinstance(family, pd.DataFrame | dict):
        raise InputError("As in R, glm's second argument is `family`. Pass the table as data=.")
    call = _call("glm", **locals())
    chosen, rule = as_family(family), StoppingRule.of(epsilon, maxit, control)
    rows, origin = rows_of_call(call, chosen)
    first = None if start is None else _start(start, rows.names)
    estimate = GeneralizedEstimate.of(rows, chosen, rule, first)
    warn_aliased(estimate.aliased_names)
    return GeneralizedLinearModel.of(estimate, origin)


def _call(function: str, formula: str, **arguments: object) -> ModelCall:
    """Keep the arguments that are not at their defaults, as R keeps those that were typed."""
    arguments["data"] = snapshot(as_frame(arguments["data"], "data"))
    given = {
        name: value
        for name, value in arguments.items()
        if value is not None
        and name not in _WITHOUT_EFFECT
        and not (isinstance(value, str | int | float) and value == _DEFAULTS.get(name))
    }
    return ModelCall(function, formula, given)


def _start(start: object, names: tuple[str, ...]) -> FloatArray:
    values = as_floats(as_column(start, "start"))
    if len(values) != len(names) or not np.isfinite(values).all():
        raise argument_error("start", f"{len(names)} numbers, one for each coefficient", start)
    return values


def update(object: M, formula_: str | None = None, **changes: Any) -> M:
    """Refit a model with another formula or other arguments, as R's ``update`` does.

    In the new formula, a dot stands for what the old one had on that side. An argument set to
    None goes back to its default. The table is the one that the model was fitted to, as it was
    then, unless ``data`` is given.

    Parameters
    ----------
    object : lm or glm
        The model to refit. It is not changed.
    formula_ : str, optional
        The new formula, such as ``". ~ . - x"``.
    **changes
        Arguments of ``lm`` or ``glm`` to replace.

    Examples
    --------
    >>> table = {"y": [1, 3, 2, 5, 4], "x": [1, 2, 3, 4, 5], "z": [1, 0, 0, 1, 1]}
    >>> update(lm("y ~ .", table), "log(.) ~ . - z").formula
    'log(y) ~ x'
    """
    if hasattr(object, "bestTune"):
        raise InputError(
            "update does not take a result of train. For other parameters, call train with them "
            'as `tuneGrid`, and trainControl("none").'
        )
    call = refittable_call(object)
    change = changes.pop("formula", formula_)
    formula = call.formula if change is None else updated(call.full_formula, change)
    arguments = {
        name: value for name, value in {**call.arguments, **changes}.items() if value is not None
    }
    fit: Any = lm if call.function == "lm" else glm
    refitted: M = fit(formula, **arguments)
    return refitted


def refittable_call(model: object) -> ModelCall:
    """Return the call of a model that knows its table."""
    call = as_fitted_model(model).origin.call
    if call.data is None:
        raise InputError(
            "train's finalModel, like a model from readRDS, has no table of its own, so it "
            "cannot be refitted. "
            f"Fit the formula with {call.function}(), and pass that model."
        )
    return call
