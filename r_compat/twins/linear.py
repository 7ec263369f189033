"""`lm`, `glm`, `update`, `step` and `stepAIC`, in R."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import public
from pycaretfolds.stats.families import as_family
from r_compat import session
from r_compat.twins.inputs import formula_text, table_of, vector_of
from r_compat.twins.linear_models import RModel, per_row_argument, r_model
from r_compat.twins.settings import run
from r_compat.twins.trained import na_rule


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
) -> RModel:
    """Run R's ``lm``."""
    given = {"subset": subset, "weights": weights, "na_action": na_action, "offset": offset}
    return _fitted("lm", formula, table_of(data, "data"), given)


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
    epsilon: float = 1e-8,
    maxit: int = 25,
    model: bool = True,
    x: bool = False,
    y: bool = True,
    trace: bool = False,
) -> RModel:
    """Run R's ``glm``. A response of text is made a factor first."""
    given = {"subset": subset, "weights": weights, "na_action": na_action, "offset": offset}
    given |= {"family": family, "start": start}
    given["control"] = {"epsilon": epsilon, "maxit": maxit, **(control or {})}
    return _fitted("glm", formula, table_of(data, "data"), given)


def _fitted(fitter: str, formula: str, table: pd.DataFrame, given: Mapping[str, object]) -> RModel:
    arguments = arguments_for_r({"data": table, **given}, table)
    found = run("fitted_model", fitter=fitter, formula=formula_text(formula), arguments=arguments)
    return RModel.of(found, table)


def arguments_for_r(arguments: Mapping[str, object], table: pd.DataFrame) -> dict[str, object]:
    return {
        name.replace("_", "."): None if value is None else _value(name, value, table)
        for name, value in arguments.items()
    }


def _value(name: str, value: Any, table: pd.DataFrame) -> object:
    if name == "subset" and not isinstance(value, str):
        vector = vector_of(value(table) if callable(value) else value, name)
        if not pd.api.types.is_bool_dtype(vector.infer_objects()):
            return {"values": np.asarray(vector) + 1}
    if name in ("subset", "weights", "offset"):
        return per_row_argument(value, name, table)
    if name == "family":
        return {"name": as_family(value).name, "link": as_family(value).link_name}
    return table if name == "data" else na_rule(value) if name == "na_action" else value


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


@public
def stepAIC(
    object: RModel,
    scope: object = None,
    scale: float = 0,
    direction: str | None = None,
    trace: int = 1,
    *,
    steps: int = 1000,
    k: float = 2,
) -> RModel:
    """Run MASS's ``stepAIC``."""
    return _stepped(object, True, scope, trace, scale=scale, direction=direction, steps=steps, k=k)


def _stepped(
    start: object, with_mass: bool, scope: object, trace: int, **options: object
) -> RModel:
    model = r_model(start)
    sides = scope if isinstance(scope, Mapping) else {} if scope is None else {"upper": scope}
    formulas = {side: formula_text(getattr(one, "formula", one)) for side, one in sides.items()}
    arguments = {name: value for name, value in options.items() if value is not None}
    with session.showing_output(bool(trace)):
        found = run(
            "stepped_model",
            fit=model.fit,
            with_mass=with_mass,
            scope=formulas or None,
            arguments={"trace": int(trace), **arguments},
        )
    return RModel.of(found, model.table)
