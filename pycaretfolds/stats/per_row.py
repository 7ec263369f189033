"""`subset`, `weights` and `offset`: each a vector, a column's name or an expression in R."""

from dataclasses import dataclass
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


@dataclass(frozen=True, eq=False)
class Subset:
    """The `rows` that `subset` picks. With no `subset`, every field is None.

    Rows where its condition is missing are `undecided`. As in R, they are picked, but count as
    incomplete, and so are not `usable`.
    """

    rows: IntArray | None = None
    undecided: BoolArray | None = None
    usable: BoolArray | None = None

    @classmethod
    def of(cls, subset: object, table: pd.DataFrame) -> "Subset":
        """Read the argument, which may be None."""
        if subset is None:
            return cls()
        rows, undecided = _chosen_rows(subset, table)
        return cls(rows, undecided, ~undecided & (np.bincount(rows, minlength=len(table)) > 0))

    def take(self, values: Any) -> Any:
        """Cut one value per row of the table down to the picked rows."""
        return values if self.rows is None else values[self.rows]

    def complete_rows(self, complete: BoolArray) -> IntArray:
        """Return the positions of the picked rows that are flagged as `complete`."""
        return np.flatnonzero(complete) if self.rows is None else self.rows[complete[self.rows]]


def _chosen_rows(subset: object, table: pd.DataFrame) -> tuple[IntArray, BoolArray]:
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
