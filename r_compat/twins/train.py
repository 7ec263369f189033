"""caret's `train`, for any method that the installed caret has."""

import inspect
from collections.abc import Mapping
from typing import Any, NamedTuple

import pandas as pd

import pycaretfolds
from pycaretfolds.core.arguments import argument_error, na_action_of, reject_unknown
from pycaretfolds.core.errors import InputError, quote_list, suggestion
from pycaretfolds.models.registry import METHODS, model_class
from pycaretfolds.training.train.control import TrainControl, trainControl
from pycaretfolds.training.train.result import Train
from r_compat import session
from r_compat.errors import RUnavailableError
from r_compat.objects import RObject
from r_compat.twins.control import control_for_r, resamples_for_r
from r_compat.twins.inputs import Labels, per_row, table_of, vector_of
from r_compat.twins.linear import arguments_for_r, family_for_r
from r_compat.twins.settings import drawing_from, provenance, run
from r_compat.twins.signatures import overloaded, signed_like
from r_compat.twins.trained import train_from


@signed_like(overloaded(pycaretfolds.train))
def train(method: Any, options: Mapping[str, Any], **given: Any) -> Train:
    """Run caret's ``train`` with any method it has, such as "nnet", and return a ``Train``.

    The arguments are those of ``pycaretfolds.train``. Options go to the method, with a dot for
    an underscore where R spells it so. R prints only with ``verboseIter=True``, ``verbose=True``
    or ``trace=True``. ``n_jobs`` has no effect.
    """
    control = trainControl() if given["trControl"] is None else given["trControl"]
    if not isinstance(control, TrainControl):
        raise argument_error("trControl", "a result of trainControl", control)
    if isinstance(given["preProcess"], TrainControl):
        raise InputError("Name the result of trainControl, as in R: train(..., trControl=control).")
    if not isinstance(grid := given["tuneGrid"], Mapping | pd.DataFrame | None):
        raise argument_error("tuneGrid", "a DataFrame or a dict of values", grid)
    packages = packages_of(method)
    arguments = {name: given[name] for name in ("preProcess", "metric", "maximize", "tuneLength")}
    talks = control.verboseIter or any(options.get(name) for name in ("verbose", "trace"))
    with drawing_from(given["seed"]), session.showing_output(talks):
        problem = problem_in_r(given, "na.fail", method)
        labels, used = problem.labels, problem.used
        described = run(
            "run_train",
            problem=problem.in_r,
            method=method,
            arguments=arguments,
            options=options_for_r(method, options),
            control=control_for_r(control, labels)
            | resamples_for_r(control, given["folds"], given["groups"], used, problem.response),
            grid=grid,
            weights=per_row(given["weights"], "weights", problem.table),
        )
        return train_from(described, control, labels, used.index, provenance(True, packages))


_ARGUMENTS = list(inspect.signature(train).parameters)


class Problem(NamedTuple):
    """A call's data as R read it. `used` and `response` have just the rows that it kept."""

    in_r: RObject
    table: pd.DataFrame
    used: pd.DataFrame
    response: pd.Series
    labels: Labels


def problem_in_r(given: Mapping[str, Any], formula_default: str, method: str) -> Problem:
    """Have R read a call's formula and table, or its x and y, for this method of caret's."""
    formula, table, outcome = _inputs(*(given[name] for name in ("form", "x", "y", "data")))
    if given["subset"] is not None and formula is None:
        raise InputError("`subset` needs a formula, as in caret. Select the rows of x and y.")
    rule = na_action_of(given["na_action"] or ("na.pass" if formula is None else formula_default))
    rows = arguments_for_r({"subset": given["subset"]}, table)["subset"]
    found = run(
        "training_problem",
        formula=formula,
        data=table,
        y=outcome,
        subset=rows,
        na_action=rule,
        orders_text=method in METHODS and model_class(method).cuts_text,
    )
    if found["column"] is not None:
        outcome = table[found["column"][0]]
    has_classes = isinstance(found["response"], pd.Categorical)
    labels = Labels.of(outcome) if outcome is not None and has_classes else Labels.of()
    response = pd.Series(labels.vector(found["response"]))
    return Problem(found["problem"], table, table.iloc[found["rows"] - 1], response, labels)


def _inputs(
    form: object, x: object, y: object, data: object
) -> tuple[str | None, pd.DataFrame, pd.Series | None]:
    match [value for value in (form, x, y, data) if value is not None]:
        case [str(formula), table]:
            return formula, table_of(table, "data"), None
        case [_, _] if x is not None and y is not None:
            predictors = table_of(x, "x")
            outcome = y if isinstance(y, pd.Series) else vector_of(y, "y").array
            return None, predictors, per_row(outcome, "y", predictors)
    raise InputError('Call train("y ~ .", data) or train(x, y).')


def packages_of(method: object) -> tuple[str, ...]:
    """Check that R can run the method, before caret can offer to install anything."""
    if not isinstance(method, str):
        raise argument_error(
            "method", "the name of a method of caret's", method, " R cannot run Python's."
        )
    versions = session.call("method_packages", method)
    if versions is None:
        hint = suggestion(method, session.call("method_names"))
        raise argument_error("method", "a method of the installed caret", method, hint)
    found = versions.to_dict() if len(versions) else {}
    if missing := [name for name, version in found.items() if not version]:
        raise RUnavailableError(
            f"caret's {method} needs the R package {quote_list(missing)}. "
            f"Install it: {session.install_command(missing)}"
        )
    if not found.get("xgboost", "1.").startswith("1."):
        raise RUnavailableError(
            f"R has xgboost {found['xgboost']}, but caret's {method} needs 1.7: caret 7.0-1 cannot "
            "run xgboost 3, which also draws other rows and columns. "
            f"Install it: {session.install_command(['xgboost'])}"
        )
    return tuple(found)


def options_for_r(method: str, options: Mapping[str, Any]) -> dict[str, Any]:
    """Spell a method's own arguments as R does."""
    if not options:
        return {}
    spelt = dict(zip(options, session.call("option_names", method, list(options)), strict=True))
    # R's `...` would swallow a misspelt argument of train.
    misspelt = [name for name in options if spelt[name] is None and suggestion(name, _ARGUMENTS)]
    reject_unknown("train", misspelt, _ARGUMENTS)
    return {
        spelt[name] or name.removesuffix("_"): _option(value) for name, value in options.items()
    }


def _option(value: Any) -> Any:
    if not type(value).__module__.startswith("statsmodels.genmod.families"):
        return value
    return family_for_r(value)
