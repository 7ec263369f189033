"""pROC's functions, run in R. Those that take a curve have R trace it again from its rows."""

import numbers
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

import pycaretfolds
from pycaretfolds.core.arguments import argument_error
from pycaretfolds.stats.roc.results import Auc, CiAuc, Roc, RocRows, RocTest
from r_compat.twins.inputs import formula_text, table_of, vector_of, without_none
from r_compat.twins.packages import require_package
from r_compat.twins.settings import run
from r_compat.twins.signatures import overloaded, signed_like


@signed_like(overloaded(pycaretfolds.roc))
def roc(formula: object, data: object, plot: bool, auc: bool, **given: Any) -> Any:
    """Run pROC's ``roc``."""
    require_package("pROC", "roc")
    if isinstance(given["response"], str):
        formula, data = given.pop("response"), given.pop("predictor") if data is None else data
    for name in ("response", "predictor", "controls", "cases", "levels"):
        if given.get(name) is not None:
            given[name] = vector_of(given[name], name)
    table = None if formula is None else table_of(data, "data")
    text = None if formula is None else formula_text(formula)
    found = run("traced_curves", formula=text, arguments=without_none({**given, "data": table}))
    curves = [_curve(one, given, table) for one in found]
    if len(curves) == 1:
        return curves[0]
    return {one["names"][1]: curve for one, curve in zip(found, curves, strict=True)}


def _curve(found: Mapping[str, Any], given: Mapping[str, Any], table: pd.DataFrame | None) -> Roc:
    names = None if table is None else tuple(found["names"])
    if given.get("predictor") is not None:
        names = tuple(str(given[name].name or name) for name in ("response", "predictor"))
    labels = None if table is None else table.index[found["kept"]]
    classes, percent = found["classes"].astype(np.int8), bool(found["percent"][0])
    return Roc(
        RocRows(classes, found["scores"], tuple(found["levels"]), names, labels),
        found["direction"][0],
        percent,
        **{name: found[name] for name in ("thresholds", "sensitivities", "specificities")},
        area=float(found["area"][0]),
        ci=None if found["ci"] is None else CiAuc.of(found["ci"], 0.95, percent),
    )


def _as_curve(value: object) -> Roc:
    curve = value.roc if isinstance(value, Auc) else value
    if not isinstance(curve, Roc):
        raise argument_error("roc", "one ROC curve", type(value).__name__)
    return curve


def _given_or_traced(response: object, predictor: object, options: Mapping[str, Any]) -> Roc:
    is_traced = isinstance(response, Roc | Auc)
    return _as_curve(response if is_traced else roc(response, predictor, **options))


def _of_curves(function: str, *curves: Roc, **arguments: object) -> Any:
    require_package("pROC", function)
    described = [
        {
            "classes": curve.rows.classes,
            "scores": curve.rows.scores,
            "levels": list(curve.levels),
            "labels": None if curve.rows.labels is None else list(map(str, curve.rows.labels)),
            "direction": curve.direction,
            "percent": curve.percent,
        }
        for curve in curves
    ]
    return run("of_curves", name=function, curves=described, arguments=without_none(arguments))


@signed_like(pycaretfolds.auc)
def auc(response: object, predictor: object, options: Mapping[str, Any]) -> Auc:
    """Run pROC's ``auc``."""
    curve = _given_or_traced(response, predictor, options)
    area = Auc(_of_curves("auc", curve)[0])
    area.roc = curve
    return area


@signed_like(pycaretfolds.ci_auc)
def ci_auc(response: object, predictor: Any, options: Mapping[str, Any], **given: Any) -> CiAuc:
    """Run pROC's ``ci.auc``."""
    if isinstance(predictor, numbers.Real):
        given["conf_level"] = predictor
    curve = _given_or_traced(response, predictor, options)
    return CiAuc.of(_of_curves("ci.auc", curve, **given), given["conf_level"], curve.percent)


@signed_like(pycaretfolds.coords)
def coords(roc: object, **given: Any) -> pd.DataFrame:
    """Run pROC's ``coords``."""
    return pd.DataFrame(_of_curves("coords", _as_curve(roc), **given))


@signed_like(pycaretfolds.roc_test)
def roc_test(roc1: object, roc2: object, **given: Any) -> RocTest:
    """Run pROC's ``roc.test``."""
    found = _of_curves("roc.test", _as_curve(roc1), _as_curve(roc2), **given)
    return RocTest(
        float(found["statistic"][0]),
        float(found["p.value"][0]),
        tuple(found["estimate"].tolist()),
        found["alternative"][0],
        given["conf_level"],
        tuple(found["conf.int"].tolist()) if "conf.int" in found else None,
        float(found["parameter"][0]) if "parameter" in found else None,
    )
