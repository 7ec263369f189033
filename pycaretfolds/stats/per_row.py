"""`subset`, `weights` and `offset`: each a vector, a column's name or an expression in R."""

from typing import Any

import numpy as np
import pandas as pd

from pycaretfolds.core.arrays import BoolArray, FloatArray, IntArray
from pycaretfolds.core.errors import InputError
from pycaretfolds.core.tables import (
    as_column,
    as_floats,
    kind_of,
    reject_other_length,
    reject_other_order,
)
from pycaretfolds.formula.calls import single
from pycaretfolds.formula.interpreter import Interpreter
from pycaretfolds.formula.parser import parse
from pycaretfolds.formula.values import to_column


def numbers_per_row(value: object, name: str, table: pd.DataFrame) -> FloatArray:
    """Return one number for each row, NaN where it is missing."""
    column = _column(value, name, table)
    _reject_unpaired(value, column, name, table)
    if kind_of(column, name) != "number":
        raise InputError(f"`{name}` must be numbers, but they are not. Convert them first.")
    return as_floats(column)


def chosen_rows(subset: Any, table: pd.DataFrame) -> tuple[IntArray, BoolArray]:
    """Return the positions that `subset` picks, and flag the rows where its condition is missing.

    Those are picked too, and then count as incomplete, as in R.
    """
    column = _column(subset, "subset", table)
    kind = kind_of(column, "subset")
    if kind == "logical":
        _reject_unpaired(subset, column, "subset", table)
        condition = as_floats(column)
        return np.flatnonzero(condition != 0), np.isnan(condition)
    positions = as_floats(column) if kind == "number" else np.full(1, np.nan)
    if not ((positions >= 0) & (positions < len(table)) & (positions == np.floor(positions))).all():
        raise InputError(
            f"`subset` must be booleans, or row positions from 0 to {len(table) - 1}, but it is "
            "not. To leave rows out, use -Rows(positions, len(data))."
        )
    # -rows knows to take its complement in the table that it is used on.
    picked = subset(table) if callable(subset) else positions
    return np.asarray(picked, np.intp).ravel(), np.zeros(len(table), bool)


def _column(value: object, name: str, table: pd.DataFrame) -> pd.Series:
    if not isinstance(value, str):
        return as_column(value, name)
    if value in table.columns:
        return table[value]
    try:
        node = parse(f"~{value}")[1]
        return to_column(single(node, Interpreter(table).variable(node)))
    except InputError as error:
        raise InputError(f"`{name}` must be a column or an expression in R. {error}") from None


def _reject_unpaired(value: object, column: pd.Series, name: str, table: pd.DataFrame) -> None:
    reject_other_length(column, name, len(table), "data")
    reject_other_order(value, name, table, "data")
