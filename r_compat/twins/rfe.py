"""caret's `rfe` and its rules for picking, run in R."""

import functools
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

import pycaretfolds
from pycaretfolds.core.arguments import argument_error, public
from pycaretfolds.core.errors import InputError
from pycaretfolds.core.printable import Printable
from pycaretfolds.rbase.stream import Seed
from pycaretfolds.training.rfe.control import RfeControl, rfeControl
from pycaretfolds.training.rfe.result import RFE
from r_compat import session
from r_compat.objects import Callback, RObject
from r_compat.twins.control import (
    carets_name,
    control_for_r,
    on_r_stream,
    resamples_for_r,
    summary_for_r,
)
from r_compat.twins.inputs import Labels, table_of
from r_compat.twins.row_sets import two_sided
from r_compat.twins.settings import drawing_from, provenance, run
from r_compat.twins.signatures import signed_like
from r_compat.twins.train import options_for_r, packages_of, problem_in_r

_PLAIN_SETTINGS = (
    *("rerank", "method", "saveDetails", "number", "repeats", "verbose", "returnResamp", "p"),
    "timingSamps",
)
_PICKERS = ("pickSizeBest", "pickSizeTolerance", "pickVars")
_FAMILIES = ("lm", "rf", "caret")


@dataclass(frozen=True, eq=False, repr=False)
class RValue(Printable):
    """A model that stays in R, and prints as it does there."""

    value: RObject

    def __str__(self) -> str:
        return str(run("printed_value", object=self.value)[0])


@dataclass(frozen=True, eq=False)
class RSubsetPredictor:
    """The rfe object in R."""

    fit: RObject
    labels: Labels

    def predict(self, newdata: object, seed: Seed) -> Any:
        table = table_of(newdata, "newdata")
        with drawing_from(seed):
            found = run("rfe_predicted", fit=self.fit, newdata=table)
        values, index = found["values"], table.index[found["rows"] - 1]
        if not isinstance(values, pd.DataFrame):
            return pd.Series(self.labels.vector(values), index, name="pred")
        values = values.assign(pred=self.labels.vector(values["pred"].values))
        return values.rename(columns=self.labels.one).set_axis(index)


@dataclass(frozen=True, eq=False, repr=False)
class RRFE(RFE):
    """An ``RFE`` that predicts, ranks and prints in R."""

    predictor: RSubsetPredictor
    _printout: str

    @public
    def varImp(self, drop: bool = False, *, scale: bool = True) -> pd.DataFrame:
        """Run caret's ``varImp``."""
        found = run("rfe_importance", fit=self.predictor.fit, drop=drop)
        return pd.DataFrame({"Overall": found["values"]}, found["names"].tolist())

    def __str__(self) -> str:
        return self._printout


@signed_like(pycaretfolds.rfe)
def rfe(sizes: Any, options: dict[str, Any], **given: Any) -> RFE:
    """Run caret's ``rfe``. With ``caretFuncs``, ``method`` may be any that caret has.

    ``summary``, ``selectSize`` and ``selectVar`` may be Python's; the other functions must be
    caret's. ``n_jobs`` has no effect.
    """
    control = rfeControl() if given["rfeControl"] is None else given["rfeControl"]
    if not isinstance(control, RfeControl):
        raise argument_error("rfeControl", "a result of rfeControl", control)
    family = _family(control.functions.fit, "fit")
    method = options.pop("method", "rf") if family == "caretFuncs" else None
    model = method or family.removesuffix("Funcs")
    packages = packages_of(model)
    inner, grid = options.pop("trControl", None), options.pop("tuneGrid", None)
    if inner is not None and inner.index is not None:
        raise InputError("R's rfe is not given an `index` inside `trControl`. Leave it out.")
    plain = {name: options.pop(name, None) for name in ("preProcess", "tuneLength")}
    arguments = {
        "sizes": np.ravel(np.array(sizes)),
        "metric": given["metric"],
        "maximize": given["maximize"],
    }
    with drawing_from(given["seed"]), session.showing_output(control.verbose):
        problem = problem_in_r(given, "na.omit", model)
        labels, used = problem.labels, problem.used
        index = resamples_for_r(control.resampling, None, None, used, problem.response)
        found = run(
            "run_rfe",
            problem=problem.in_r,
            arguments=arguments | plain,
            control=_control_for_r(control) | index,
            functions=_functions_for_r(control, labels),
            method=method,
            options=options_for_r(model, options),
            inner=None if inner is None else control_for_r(inner, labels),
            grid=grid,
        )
        made_by = provenance(True, packages)
    training, held_out = two_sided(found["index"], found["indexOut"], len(used), made_by)
    seeds = control.seeds if found["seeds"] is None else found["seeds"]
    return RRFE(
        results=found["results"],
        optVariables=found["optVariables"].tolist(),
        optsize=int(found["optsize"][0]),
        variables=found["variables"],
        resample=found["resample"],
        pred=None if found["pred"] is None else labels.predictions(found["pred"]),
        fit=RValue(found["fit"]),
        metric=found["metric"][0],
        maximize=bool(found["maximize"][0]),
        perfNames=tuple(found["perfNames"]),
        control=replace(control, index=training, indexOut=held_out, seeds=seeds),
        obsLevels=tuple(labels.each(found["levels"])),
        provenance=made_by,
        predictor=RSubsetPredictor(found["object"], labels),
        _printout=found["printout"][0].lstrip("\n"),
    )


def _control_for_r(control: RfeControl) -> dict[str, Any]:
    seeds = control.seeds
    if seeds is not None:
        seeds = [np.atleast_1d(entry) for entry in seeds] if control.reseeds else np.nan
    settings = {name: getattr(control, name) for name in _PLAIN_SETTINGS}
    return settings | {"seeds": seeds, "allowParallel": False}  # an embedded R must not fork


def _family(function: object, role: str) -> str:
    """Name the list of caret's in which this function stands."""
    if name := carets_name(function, tuple(f"{family}_{role}" for family in _FAMILIES)):
        return name.replace(f"_{role}", "Funcs")
    raise InputError(f"R cannot run a `{role}` function of Python's. Use one of caret's.")


def _functions_for_r(control: RfeControl, labels: Labels) -> Mapping[str, object]:
    functions = vars(control.functions)
    return {
        **{role: _family(functions[role], role) for role in ("fit", "pred", "rank")},
        "summary": summary_for_r(functions["summary"], labels),
        **{
            role: carets_name(functions[role], _PICKERS)
            or Callback(functools.partial(calling, functions[role]))
            for role, calling in (("selectSize", _select_size), ("selectVar", _select_variables))
        },
    }


def _select_size(rule: Callable[..., int], results: Any, metric: Any, maximize: Any) -> int:
    return int(on_r_stream(rule, results, metric[0], maximize=bool(maximize[0])))


def _select_variables(rule: Callable[..., Any], variables: Any, size: Any) -> list[str]:
    return list(on_r_stream(rule, variables, int(size[0])))


@signed_like(pycaretfolds.pickSizeBest)
def pickSizeBest(x: pd.DataFrame, metric: str, maximize: bool) -> int:
    """Run caret's ``pickSizeBest``."""
    return int(run("pickSizeBest", x=table_of(x, "x"), metric=metric, maximize=maximize)[0])


@signed_like(pycaretfolds.pickSizeTolerance)
def pickSizeTolerance(x: pd.DataFrame, metric: str, tol: float, maximize: bool) -> int:
    """Run caret's ``pickSizeTolerance``."""
    table = table_of(x, "x")
    return int(run("pickSizeTolerance", x=table, metric=metric, tol=tol, maximize=maximize)[0])


@signed_like(pycaretfolds.pickVars)
def pickVars(y: pd.DataFrame, size: int) -> list[str]:
    """Run caret's ``pickVars``."""
    return list(run("pickVars", y=table_of(y, "y"), size=size))
