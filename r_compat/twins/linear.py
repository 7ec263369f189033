"""`lm`, `glm`, `update`, `step` and `stepAIC`, in R."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

import pycaretfolds
from pycaretfolds.core.arguments import na_action_of, public
from pycaretfolds.stats.families import as_family
from r_compat import session
from r_compat.twins.inputs import formula_text, table_of, without_none
from r_compat.twins.linear_models import RModel, per_row_argument, r_model, subset_argument
from r_compat.twins.settings import run
from r_compat.twins.signatures import signed_like

# R is left to keep all that the generics need, and to stay quiet.
_FOR_MEMORY = ("model", "x", "y", "qr", "trace")


@signed_like(pycaretfolds.lm)
def lm(formula: str, data: object, **given: object) -> RModel:
    """Run R's ``lm``."""
    return _fitted("lm", formula, table_of(data, "data"), given)


@signed_like(pycaretfolds.glm)
def glm(formula: str, data: object, **given: Any) -> RModel:
    """Run R's ``glm``. A response of text is made a factor first."""
    stopping = {name: given.pop(name) for name in ("epsilon", "maxit")}
    given["control"] = stopping | (given["control"] or {})
    return _fitted("glm", formula, table_of(data, "data"), given)


def _fitted(fitter: str, formula: str, table: pd.DataFrame, given: Mapping[str, object]) -> RModel:
    used = {name: value for name, value in given.items() if name not in _FOR_MEMORY}
    arguments = arguments_for_r({"data": table, **used}, table)
    found = run("fitted_model", fitter=fitter, formula=formula_text(formula), arguments=arguments)
    return RModel.of(found, table)


def arguments_for_r(arguments: Mapping[str, object], table: pd.DataFrame) -> dict[str, object]:
    return {
        name.replace("_", "."): None if value is None else _value(name, value, table)
        for name, value in arguments.items()
    }


def family_for_r(family: object) -> dict[str, str]:
    return {"name": as_family(family).name, "link": as_family(family).link_name}


def _value(name: str, value: Any, table: pd.DataFrame) -> object:
    if name == "subset":
        return subset_argument(value, name, table)
    if name in ("weights", "offset"):
        return per_row_argument(value, name, table)
    if name == "family":
        return family_for_r(value)
    return table if name == "data" else na_action_of(value) if name == "na_action" else value


def update(object: RModel, formula_: str | None = None, **changes: Any) -> RModel:
    """Run R's ``update``."""
    model, formula = r_model(object), changes.pop("formula", formula_)
    table = table_of(changes["data"], "data") if "data" in changes else model.table
    if stopping := {name: changes.pop(name) for name in ("epsilon", "maxit") if name in changes}:
        changes["control"] = stopping
    text = None if formula is None else formula_text(formula)
    found = run(
        "updated_model", fit=model.fit, formula=text, changes=arguments_for_r(changes, table)
    )
    return RModel.of(found, table)


@public
def step(
    object: RModel,
    scope: object = None,
    scale: float = 0,
    direction: str | None = None,
    trace: int = 1,
    *,
    steps: int = 1000,
    k: float = 2,
) -> RModel:
    """Run R's ``step``."""
    return _stepped(object, False, scope, trace, scale=scale, direction=direction, steps=steps, k=k)


@signed_like(step)
def stepAIC(object: RModel, **given: Any) -> RModel:
    """Run MASS's ``stepAIC``."""
    return _stepped(object, True, **given)


def _stepped(
    start: object, with_mass: bool, scope: object, trace: int, **options: object
) -> RModel:
    model = r_model(start)
    sides = scope if isinstance(scope, Mapping) else {} if scope is None else {"upper": scope}
    formulas = {side: formula_text(getattr(one, "formula", one)) for side, one in sides.items()}
    with session.showing_output(bool(trace)):
        found = run(
            "stepped_model",
            fit=model.fit,
            with_mass=with_mass,
            scope=formulas or None,
            arguments={"trace": int(trace), **without_none(options)},
        )
    return RModel.of(found, model.table)
