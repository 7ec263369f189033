"""The data of a `train` call: a formula and a table, or x and y, checked and made numeric."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import na_action_of
from pycaretfolds.core.arrays import Array, BoolArray, FloatArray, IntArray
from pycaretfolds.core.errors import InputError, warn
from pycaretfolds.core.missing import no_complete_row, reject_missing
from pycaretfolds.core.snapshots import snapshot
from pycaretfolds.core.tables import (
    as_column,
    as_frame,
    column_or_vector,
    kind_of,
    paired_column,
)
from pycaretfolds.core.unnamed import stand_in_names
from pycaretfolds.formula.design import Design, build_design
from pycaretfolds.models.data.arguments import check_sides, data_arguments
from pycaretfolds.models.data.outcomes import class_outcome, numeric_outcome
from pycaretfolds.models.data.per_row import case_weights
from pycaretfolds.rbase.factor import Factor
from pycaretfolds.stats.per_row import Subset

KEEPING_GAPS = ', or use na_action="na.pass" with an imputing step, rpart or gbm'


@dataclass(frozen=True, eq=False)
class TrainingData:
    """The rows that are used. They are rows `kept` of `source`, all of which `design` covers."""

    table: pd.DataFrame
    response: pd.Series
    y: Array
    outcome: Factor | None
    weights: FloatArray | None
    design: Design | None
    kept: IntArray | None
    source: pd.DataFrame
    #: The names that were made up for the columns of an `x` that had none.
    stand_ins: tuple[str, ...] | None = None

    @property
    def labels(self) -> tuple[Any, ...]:
        return () if self.outcome is None else self.outcome.values

    def kept_groups(self, groups: object) -> object:
        """Cut `groups` down to the rows that are used, if it has a value for every given row."""
        if self.kept is None or groups is None or isinstance(groups, str):
            return groups
        if len(as_column(groups, "groups")) == len(self.kept):
            return groups
        return column_or_vector(groups, "groups", self.source).iloc[self.kept]


def read_training_data(
    x: object,
    y: object,
    form: object,
    data: object,
    weights: object,
    subset: object,
    na_action: str | None,
) -> TrainingData:
    """Read a formula and a table, or x and y, from wherever in the call they stand."""
    na_action = na_action and na_action_of(na_action).replace("exclude", "omit")
    first, second = data_arguments("train", x, y, form, data)
    if isinstance(first, str):
        return formula_data(first, second, weights, na_action or "na.fail", subset)
    if subset is not None:
        raise InputError("`subset` needs a formula, as in caret. Select the rows of x and y.")
    return xy_data(x, y, weights, na_action)


def formula_data(
    formula: str, data: object, weights: object, na_action: str, subset: object = None
) -> TrainingData:
    """Read `train(formula, data)`. As in caret, transforms learn from all rows."""
    table = snapshot(as_frame(data, "data"))
    chosen = Subset.of(subset, table)
    if chosen.undecided is not None and na_action != "na.omit":
        reject_missing(chosen.undecided, "subset", 'Use na_action="na.omit" to drop those rows.')
    design = build_design(
        formula,
        table,
        drop_unused_levels=False,
        usable=chosen.usable,
        keep_incomplete=na_action == "na.pass",
    )
    if design.offset is not None:
        raise InputError("caret's train silently ignores offset(), so it is refused. Use kfoldLM.")
    check_sides(design.encoder.terms)
    assert design.response is not None
    name = str(design.response_name)
    return _training_data(
        table, design.response, name, weights, design, design.complete, na_action, chosen
    )


def xy_data(x: object, y: object, weights: object, na_action: str | None) -> TrainingData:
    """Read `train(x, y)`, which passes missing predictors on unless told otherwise."""
    table = snapshot(as_frame(x, "x"))
    response = paired_column(y, "y", table, "x")
    complete = None
    if na_action not in (None, "na.pass"):
        complete = table.notna().all(axis=1).to_numpy() & response.notna().to_numpy()
    data = _training_data(
        table, response, "y", weights, None, complete, na_action or "na.pass", Subset()
    )
    return replace(data, stand_ins=stand_in_names(x, table))


def _training_data(
    table: pd.DataFrame,
    response: pd.Series,
    name: str,
    weights: object,
    design: Design | None,
    complete: BoolArray | None,
    na_action: str,
    subset: Subset,
) -> TrainingData:
    source, kept = table, subset.rows
    if complete is not None and na_action == "na.fail":
        advice = (
            'Use na_action="na.omit" to drop those rows, or "na.pass" with an imputing step, '
            "rpart or gbm."
        )
        reject_missing(~subset.take(complete), "data", advice)
    elif complete is not None and na_action == "na.omit" and not complete.all():
        kept = subset.complete_rows(complete)
        if not len(kept):
            used = table.columns if design is None else design.encoder.terms.columns
            raise no_complete_row(table, used, KEEPING_GAPS)
    case_weight = case_weights(weights, table, kept)
    if kept is not None:
        table, response = table.iloc[kept], response.iloc[kept]
    y, outcome = _outcome(response, name)
    labelled = response if outcome is None else pd.Series(outcome.to_pandas(), name=response.name)
    return TrainingData(table, labelled, y, outcome, case_weight, design, kept, source)


def _outcome(response: pd.Series, name: str) -> tuple[Array, Factor | None]:
    kind = kind_of(response, name)
    if kind in ("logical", "time"):
        raise InputError(
            f"The outcome must be numbers or classes, but `{name}` holds booleans or dates. "
            'Convert it: .astype("category") for classes, .astype(float) for regression.'
        )
    if kind == "number":
        y = numeric_outcome(response, name)
        if y.min() < y.max() and ((y == y.min()) | (y == y.max())).all():
            warn(
                f"`{name}` holds two numbers, so this is regression, as in caret. "
                'For classification, convert it with .astype("category").'
            )
        return y, None
    outcome = class_outcome(response, name, "refuse")
    return outcome.codes.astype(np.intp), outcome
