"""The columns of a saved `train`: how new rows become them, and the rows that R trained on."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from pycaretfolds.core.arrays import IntArray
from pycaretfolds.core.errors import InputError, gathering_warnings, quote_list
from pycaretfolds.core.tables import Kind, as_floats, kind_of
from pycaretfolds.formula.coding import suffixes_of
from pycaretfolds.formula.design import design_of_columns
from pycaretfolds.formula.interpreter import Interpreter
from pycaretfolds.formula.syntax import columns_used, name_node
from pycaretfolds.formula.values import to_column
from pycaretfolds.models.data.readers import (
    ColumnReader,
    TermReader,
    labelled_columns,
    with_ordered_apart,
)
from pycaretfolds.models.protocol import Model, Sample
from pycaretfolds.saved.from_r.formulas import SavedFormula, check_contrasts
from pycaretfolds.saved.from_r.parts import Part, check_same

_OUTCOME, _WEIGHTS = ".outcome", ".weights"


@dataclass(frozen=True, eq=False)
class Columns:
    """`table` has the training rows, if they are known, and `sample` the same before preprocessing.

    `passed` are the positions of the columns that preprocessing skips.
    """

    reader: TermReader | ColumnReader
    table: pd.DataFrame
    sample: Sample
    passed: IntArray
    formula: str = "y ~ ."
    response: str = "y"
    #: The table's own column behind a response such as log(y).
    raw_response: pd.Series | None = None


def predictor_names(saved: Part) -> list[str]:
    """Name the table's columns that the model reads."""
    if variables := list(saved["terms"].attribute("variables"))[2:]:
        return list(dict.fromkeys(name for one in variables for name in _symbols(one)))
    if info := saved["recipe"]["var_info"]:
        roles = zip(info["variable"].values, info["role"].values, strict=True)
        return [name for name, role in roles if role == "predictor"]
    table = saved["trainingData"] or saved["ptype"]
    names = table.names or table.labels(1) or saved["finalModel"]["xNames"].values
    return [name for name in names if name not in (_OUTCOME, _WEIGHTS)]


def _symbols(expression: Part) -> list[str]:
    if expression.value.type == "symbol":
        return [expression.value.content]
    return [name for argument in list(expression)[1:] for name in _symbols(argument)]


def columns_of(saved: Part, model: Model, classes: tuple[str, ...]) -> Columns:
    """Work out the columns from the formula, or else from `x`."""
    kept = saved["trainingData"] or saved["ptype"]
    table = kept.table() if kept else pd.DataFrame()
    with gathering_warnings():  # R gave them when it trained
        if saved["terms"]:
            return _from_formula(saved, table, classes)
        return _from_x(saved, table, model, classes)


def _outcome(column: pd.Series | None, classes: tuple[str, ...]) -> Sample:
    if column is None or not len(column):
        y = np.zeros(0, np.intp if classes else float)
        return Sample(None, y, (), classes, labels=pd.RangeIndex(0))
    y = pd.Index(classes).get_indexer(pd.Index(column)) if classes else as_floats(column)
    return Sample(None, y, (), classes, labels=column.index)


def _from_formula(saved: Part, table: pd.DataFrame, classes: tuple[str, ...]) -> Columns:
    response = next(iter(list(saved["terms"].attribute("variables"))[1:]))
    if len(inside := _symbols(response)) == 1:
        table = table.rename(columns={_OUTCOME: inside[0]})
    formula = SavedFormula.of(saved["terms"], saved["xlevels"], table)
    reader, (left, *right) = (
        TermReader(formula.encoder(saved["contrasts"])),
        formula.terms.variables,
    )
    names, outcome, raw = saved["coefnames"].values, None, None
    x = np.zeros((0, len(names)))
    if len(table) and not saved["call"]["subset"] and set(left.columns()) <= set(table.columns):
        value: Any = Interpreter(table).variable(left)
        outcome = to_column(value).set_axis(table.index)
        rows = np.delete(np.arange(len(table)), saved["na.action"].integers() - 1)
        table, outcome = table.iloc[rows], outcome.iloc[rows]
        design = reader.encoder.encode(table, keep_incomplete=True)
        check_same("columns", design.names, names)
        x = design.matrix()
        if left.kind != "name" and not classes and len(inside) == 1:
            raw = table[inside[0]]
    else:
        table = table.iloc[:0]
    return Columns(
        reader,
        table[[name for name in columns_used(right) if name in table]],
        replace(_outcome(outcome, classes), x=x, names=names),
        np.arange(0),
        formula.terms.formula,
        left.name if left.kind == "name" else left.label,
        raw,
    )


def _from_x(saved: Part, whole: pd.DataFrame, model: Model, classes: tuple[str, ...]) -> Columns:
    outcome = _outcome(whole.get(_OUTCOME), classes)
    if _WEIGHTS in whole and model.uses_weights:
        outcome = replace(outcome, weights=as_floats(whole[_WEIGHTS]))
    names, final = tuple(predictor_names(saved)), saved["finalModel"]
    if whole.columns.empty:
        if saved["preProcess"] or not names:
            raise InputError("It does not list its columns. Train it with returnData = TRUE.")
        whole = pd.DataFrame(columns=list(names), dtype=float)
    table = whole[list(names)]
    kinds: dict[str, Kind] = {name: kind_of(table[name], name) for name in names}
    labelled = labelled_columns(table)
    if labelled and model.input_kind == "numbers":
        raise InputError(f"Its `x` has {quote_list(labelled)}, which does not hold numbers.")
    stated = final["xlevels"] or final.attribute("xlevels") or final["forest"]["covariate.levels"]
    levelled = _with_levels(table, stated, kinds, model.input_kind == "dummies")
    if model.input_kind == "dummies" and {*kinds.values()} != {"number"}:
        check_contrasts(final["contrasts"], [name for name in names if _is_ordered(table[name])])
        encoder = design_of_columns(levelled.iloc[:0], None, drop_unused_levels=False).encoder
        design = encoder.encode(levelled, keep_incomplete=True)
        numeric = {name_node(name).label for name in names if kinds[name] == "number"}
        factor_of = {
            label + suffix: label
            for label, factor in design.factors.items()
            for suffix in suffixes_of(factor, contrasted=True)
        }
        sample = replace(outcome, x=design.matrix(), names=design.names, factor_of=factor_of)
        passed = np.flatnonzero([name not in numeric for name in design.names])
        return Columns(TermReader(encoder), table, sample, passed)
    reader = ColumnReader.learn(levelled)
    sample = with_ordered_apart(reader.sample_of(levelled, outcome), reader.factors)
    passed = np.flatnonzero([kinds[name] != "number" for name in names])
    return Columns(reader, table, sample, passed)


def _is_ordered(column: pd.Series) -> bool:
    return isinstance(column.dtype, pd.CategoricalDtype) and bool(column.dtype.ordered)


def _with_levels(
    table: pd.DataFrame, stated: Part, kinds: dict[str, Kind], factors_too: bool
) -> pd.DataFrame:
    """Give text the levels that R's model states, as they depend on R's order of text."""
    table = table.copy(deep=False)
    for name, kind in kinds.items():
        if kind == "text" or (factors_too and kind == "factor"):
            if not (levels := stated[name].values):
                raise InputError(
                    f"{name!r} was text, which R numbers afresh for each table that it predicts. "
                    "Make it a factor before training."
                )
            codes = pd.Index(levels).get_indexer(pd.Index(table[name]))
            table[name] = pd.Categorical.from_codes(
                codes, pd.Index(levels), _is_ordered(table[name])
            )
    return table
