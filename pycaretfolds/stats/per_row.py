"""`subset`, `weights` and `offset`: each a vector, a column's name or an expression in R."""

from typing import Any

import numpy as np
import pandas as pd

from pycaretfolds.core.arrays import BoolArray, FloatArray, IntArray
from pycaretfolds.core.errors import InputError
from pycaretfolds.core.tables import as_column, as_floats, kind_of, paired_column
from pycaretfolds.formula.calls import single
from pycaretfolds.formula.interpreter import Interpreter
from pycaretfolds.formula.parser import parse
from pycaretfolds.formula.values import to_column
from pycaretfolds.resampling.rows import checked_positions


def numbers_per_row(value: object, name: str, table: pd.DataFrame) -> FloatArray:
    """Return one number for each row, NaN where it is missing."""
    column = paired_column(_evaluated(value, name, table), name, table, "data")
    if kind_of(column, name) != "number":
        raise InputError(f"`{name}` must be numbers, but they are not. Convert them first.")
    return as_floats(column)


def chosen_rows(subset: object, table: pd.DataFrame) -> tuple[IntArray, BoolArray]:
    """Return the positions that `subset` picks, and flag the rows where its condition is missing.

    Those are picked too, and then count as incomplete, as in R.
    """
    subset = _evaluated(subset, "subset", table)
    kind = kind_of(as_column(subset, "subset"), "subset")
    if kind == "logical":
        condition = as_floats(paired_column(subset, "subset", table, "data"))
        if not condition.any():
            raise InputError("`subset` must pick some rows, but it picks none.")
        return np.flatnonzero(condition != 0), np.isnan(condition)
    if kind != "number" or np.any(np.less(subset, 0)):
        raise InputError(
            "`subset` must be booleans, or row positions from 0, but it is not. "
            "To leave rows out, use -Rows(positions, len(data))."
        )
    return checked_positions(subset, len(table), "`subset`"), np.zeros(len(table), bool)


def _evaluated(value: object, name: str, table: pd.DataFrame) -> Any:
    if not isinstance(value, str):
        return value
    if value in table.columns:
        return table[value]
    try:
        node = parse(f"~{value}")[1]
        return to_column(single(node, Interpreter(table).variable(node))).array
    except InputError as error:
        raise InputError(f"`{name}` must be a column or an expression in R. {error}") from None
