"""Comparing the results of `findLinearCombos`, `BoxCoxTrans` and `rfe`."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from pycaretfolds.core.errors import gathering_warnings
from pycaretfolds.core.tolerances import EXACT
from pycaretfolds.preprocess.box_cox import BoxCoxTransformation
from pycaretfolds.preprocess.linear_combos import LinearCombos
from pycaretfolds.training.rfe.result import RFE
from pycaretfolds.training.train.result import Train
from r_compat.checking.check import compare_labels, compare_values
from r_compat.checking.models import Findings, compare_keyed, tolerance_of
from r_compat.checking.rows import compare_folds
from r_compat.twins.inputs import table_of

_MOST_ROWS = 1000


def compare_combos(ours: LinearCombos, theirs: LinearCombos) -> Findings:
    left, right = ([str(one.tolist()) for one in side.linearCombos] for side in (ours, theirs))
    yield compare_labels("combinations", left, right)
    yield compare_labels("columns to remove", ours.remove.tolist(), theirs.remove.tolist())


def compare_box_cox(ours: BoxCoxTransformation, theirs: BoxCoxTransformation) -> Findings:
    for name in ("lambda_", "fudge", "n", "summary", "ratio", "skewness"):
        yield compare_values(name.rstrip("_"), getattr(ours, name), getattr(theirs, name))


def box_cox_in_use(ours: Any, theirs: Any, arguments: Mapping[str, Any]) -> Findings:
    with gathering_warnings():  # the caller did not ask for these
        values = ours.predict(arguments["y"]), theirs.predict(arguments["y"])
    yield compare_values("predict on the same values", *values)


def _tolerance(result: RFE) -> float:
    return tolerance_of(result.fit) if isinstance(result.fit, Train) else EXACT


def compare_rfe(ours: RFE, theirs: RFE) -> Findings:
    tolerance = _tolerance(ours)
    yield compare_labels("metric", [ours.metric], [theirs.metric])
    yield from compare_folds(ours.control.index, theirs.control.index)
    yield compare_keyed(
        "mean and sd of scores", ours.results, theirs.results, tolerance, ["Variables"]
    )
    for quantity, name, keys in (
        ("importance per resample", "variables", ["Variables", "Resample", "var"]),
        ("scores per resample", "resample", ["Variables", "Resample"]),
        ("held-out predictions", "pred", ["Variables", "Resample", "rowIndex"]),
    ):
        left, right = getattr(ours, name), getattr(theirs, name)
        if left is not None and right is not None:
            yield compare_keyed(quantity, left, right, tolerance, keys)
        elif left is not right:
            yield f"The {quantity} were not compared, because one side did not keep them."
    yield compare_labels("chosen variables", ours.optVariables, theirs.optVariables)
    yield compare_values("importance", ours.varImp(), theirs.varImp(), tolerance)


def rfe_in_use(ours: RFE, theirs: RFE, arguments: Mapping[str, Any]) -> Findings:
    given = (arguments.get(name) for name in ("data", "x", "y"))
    data = next(value for value in given if not isinstance(value, str | None))
    table: pd.DataFrame = table_of(data, "data").dropna().iloc[:_MOST_ROWS, ::-1]
    if len(table):
        with gathering_warnings():  # the caller did not ask for these
            found = ours.predict(table, seed=1), theirs.predict(table, seed=1)
        yield compare_values("predictions from shuffled columns", *found, _tolerance(ours))
