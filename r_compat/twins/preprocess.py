"""caret's `preProcess` and its filters, run in R."""

import functools
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

import pycaretfolds
from pycaretfolds.core.arrays import FloatArray
from pycaretfolds.core.printable import Printable
from pycaretfolds.resampling.rows import Rows
from r_compat import session
from r_compat.objects import Callback, RObject
from r_compat.twins.inputs import matrix_table, table_of, without_none
from r_compat.twins.settings import run
from r_compat.twins.signatures import signed_like


@dataclass(frozen=True, eq=False, repr=False)
class PreProcess(Printable):
    """What caret's ``preProcess`` learnt, with the attributes of ``pycaretfolds.PreProcess``."""

    method: dict[str, list[str]]
    dim: tuple[int, ...]
    mean: pd.Series | None
    std: pd.Series | None
    median: pd.Series | None
    lambdas: pd.DataFrame | None
    ranges: pd.DataFrame | None
    rotation: pd.DataFrame | None
    numComp: int | None
    data: pd.DataFrame | None
    _object: RObject
    _printout: str
    _knn_summary: Callback | None

    def predict(self, newdata: Any) -> pd.DataFrame:
        """Transform a table in R. Columns that are not numbers stay as the caller had them."""
        table = table_of(newdata, "newdata")
        found = run("transformed", steps=self._object, newdata=table, knnSummary=self._knn_summary)
        numbers = found["numbers"] or {}
        columns = {
            name: numbers[name] if name in numbers else table[name].array for name in found["names"]
        }
        return pd.DataFrame(columns, table.index)

    def __str__(self) -> str:
        return self._printout


@signed_like(pycaretfolds.preProcess)
def preProcess(x: object, **given: Any) -> PreProcess:
    """Run caret's ``preProcess``, with any of its steps. ``knnSummary`` is called back."""
    options = step_options({"x": table_of(x, "x"), **given})
    if isinstance(method := given["method"], Mapping):
        options["method"] = {
            step: np.array(names if isinstance(names, str) else list(names), str, ndmin=1).tolist()
            for step, names in method.items()
        }
    with session.showing_output(given["verbose"]):
        return steps_from_r(run("learnt_steps", **options), options.get("knnSummary"))


def step_options(options: Mapping[str, Any]) -> dict[str, Any]:
    """Spell options of `preProcess` as R does, leaving numpy's mean to R's own."""
    spelt = {name.replace("_", "."): value for name, value in options.items()}
    summary = spelt.pop("knnSummary", np.mean)
    if summary is not np.mean:
        spelt["knnSummary"] = Callback(functools.partial(_of_neighbours, summary))
    return spelt


def _of_neighbours(summary: Callable[[FloatArray], Any], values: Any, *_: object) -> float:
    return float(summary(np.asarray(values, np.float64)))


def steps_from_r(found: Mapping[str, Any], knn_summary: Callback | None) -> PreProcess:
    """Build the result from what R/preprocess.R describes."""
    ranges, powers, components = found["ranges"], found["lambdas"], found["numComp"]
    return PreProcess(
        method={step: [] if n is None else list(n) for step, n in found["method"].items()},
        dim=tuple(found["dim"].tolist()),
        mean=found["mean"],
        std=found["std"],
        median=found["median"],
        lambdas=pd.DataFrame(powers).dropna(how="all") if powers else None,
        ranges=None if ranges is None else ranges.set_axis(["min", "max"]),
        rotation=found["rotation"],
        numComp=None if components is None else int(components[0]),
        data=None if found["data"] is None else matrix_table(found["data"], None),
        _object=found["object"],
        _printout=found["printout"][0],
        _knn_summary=knn_summary,
    )


@signed_like(pycaretfolds.nearZeroVar)
def nearZeroVar(x: object, names: bool, **given: object) -> Rows | list[str] | pd.DataFrame:
    """Run caret's ``nearZeroVar``. Positions start at 0."""
    table = table_of(x, "x")
    found = run("near_zero", x=table, **given)
    return found.set_axis(table.columns) if given["saveMetrics"] else _columns(found, table, names)


@signed_like(pycaretfolds.findCorrelation)
def findCorrelation(x: object, names: bool, **given: Any) -> Rows | list[str]:
    """Run caret's ``findCorrelation`` on a correlation matrix. Positions start at 0."""
    table = table_of(x, "x")
    with session.showing_output(given["verbose"]):
        return _columns(run("correlated", x=table, **without_none(given)), table, names)


def _columns(numbers: Any, table: pd.DataFrame, by_name: bool) -> Rows | list[str]:
    positions = Rows(numbers - 1, table.shape[1], axis=1)
    return [table.columns[position] for position in positions] if by_name else positions
