"""Evaluate a formula's expressions on a table. Only listed functions run; nothing is `eval`ed."""

import math
import textwrap
from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from pycaretfolds.core.errors import InputError, quote_list, suggestion
from pycaretfolds.formula import binding, categories, maths, polynomials, splines
from pycaretfolds.formula.calls import FormulaCall, Function, Memory, numeric, single
from pycaretfolds.formula.durations import in_unit
from pycaretfolds.formula.limits import reject_oversized
from pycaretfolds.formula.numeric_columns import NumberArrays
from pycaretfolds.formula.operators import combined, prefixed
from pycaretfolds.formula.syntax import Node
from pycaretfolds.formula.values import (
    SECONDS_PER_DAY,
    Basis,
    Numbers,
    Text,
    Value,
    described,
    from_column,
    is_per_row,
    missing_in,
    to_labels,
    to_text,
)
from pycaretfolds.rbase.factor import Factor, recoded, without_rows
from pycaretfolds.rbase.times import unit_of

T = TypeVar("T")

FUNCTIONS = maths.FUNCTIONS | categories.FUNCTIONS | polynomials.FUNCTIONS | splines.FUNCTIONS
FUNCTIONS |= binding.FUNCTIONS

#: Names that R knows when no column has them.
_BUILT_IN = {"pi": math.pi, "T": True, "F": False}
_FROM_PYTHON = {"True": "TRUE", "False": "FALSE", "C": "factor()", "Q": "backticks"}
_NO_NUMBERS, _NO_TEXT = np.zeros(0), Text(pd.Series([], dtype=object))


class Interpreter:
    """Evaluates on one table, learning from its rows unless it is given a `memory`."""

    def __init__(self, data: pd.DataFrame, memory: Memory | None = None) -> None:
        self.data = data
        self.learning = memory is None
        self.memory = memory or Memory()
        self._columns: dict[str, Value] = {}
        self._numbers = NumberArrays(data)
        self._computed = 0

    def variable(self, node: Node) -> Value:
        """Evaluate one of the formula's variables."""
        if node.kind == "name":
            return self._column(node)
        self.check_room(1, node)
        with np.errstate(all="ignore"):  # what comes out is checked instead
            value = self._call(node, outermost=True) if node.kind == "call" else self.evaluate(node)
        if not is_per_row(value):
            raise node.span.error("`formula` needs one value for each row here, not a constant.")
        self._computed += len(value.suffixes) if isinstance(value, Basis) else 1
        return value

    def evaluate(self, node: Node) -> Value:
        """Evaluate any expression."""
        match node.kind:
            case "name":
                known = self.data.columns if self.learning else self.memory.kinds
                if node.name in _BUILT_IN and node.name not in known:
                    return _constant(_BUILT_IN[node.name])
                return self._column(node)
            case "constant" if node.label != "NULL":
                return _constant(node.constant)
            case "group":
                return self.evaluate(node.children[0])
            case "prefix":
                return prefixed(node, numeric(node.children[0], self.evaluate(node.children[0])))
            case "chain":
                operands = (single(child, self.evaluate(child)) for child in node.children)
                result = next(operands)
                for operator, operand in zip(node.words, operands, strict=True):
                    result = combined(node, operator, result, operand)
                return result
            case "call":
                return self._call(node, outermost=False)
        raise node.span.error(f"`formula` can have {node.label} only as a term. Name a column.")

    def learnt(self, node: Node, learn: Callable[[], T], kept: bool) -> T:
        """Return a call's state: learnt now from training rows, or else remembered."""
        key = (node.label, kept)
        if self.learning:
            self.memory.states[key] = learn()
        elif key not in self.memory.states or not (kept or _same(learn(), self.memory.states[key])):
            raise node.span.error(
                f"{node.label} depends on the other rows, and R would silently work it out afresh "
                "from the rows to predict, where it differs. Compute the column beforehand, give "
                "fixed numbers or levels, or use scale(), poly(), ns() or bs() as a term of its "
                "own, which keeps what it learnt."
            )
        state: T = self.memory.states[key]
        return state

    def check_room(self, columns: int, node: Node) -> None:
        """Refuse to compute this many more columns if they would pass a limit."""
        total = self._computed + columns
        cause = f"Use fewer or simpler terms than {textwrap.shorten(node.label, 80)}."
        reject_oversized(total, total, len(self.data), cause)

    def series(self, node: Node) -> pd.Series:
        """Return the column that a name refers to."""
        try:
            return self.data[node.name]
        except KeyError:
            hint = _from_python(node.name) or suggestion(node.name, self.data.columns)
            hint = hint or f" Its columns are {quote_list(self.data.columns)}."
            table = "the data" if self.learning else "the new data"
            message = f"The model needs a column {node.name!r}, but {table} has none.{hint}"
            raise node.span.error(message) from None

    def _column(self, node: Node) -> Value:
        name = node.name
        if name not in self._columns:
            value: Value
            if (array := self._numbers.find(name)) is not None:
                value = Numbers(np.asarray(array, np.float64), integer=array.dtype.kind != "f")
            else:
                value = from_column(self.series(node), name, unit_of(self.data, name))
            if self.learning:
                self.memory.kinds[name] = _without_rows(value)
            else:
                value = _conformed(value, self.memory.kinds[name], name)
            self._columns[name] = value
        return self._columns[name]

    def _call(self, node: Node, outermost: bool) -> Value:
        function = function_of(node)
        return function.apply(FormulaCall(node, function, self, outermost))


def function_of(node: Node) -> Function:
    """Find a call's function on the allow-list."""
    package, _, name = node.name.rpartition("::")
    if name in FUNCTIONS and package in ("", FUNCTIONS[name].package):
        return FUNCTIONS[name]
    hint = _from_python(name) or suggestion(name.removeprefix("np."), FUNCTIONS)
    raise node.span.error(
        f"`formula` calls {node.name}(), which is not supported.{hint} "
        "Anything else can be computed as a column first."
    )


def _from_python(name: str) -> str:
    return f" In R's formulas, use {_FROM_PYTHON[name]}." if name in _FROM_PYTHON else ""


def _constant(value: float | bool | str | None) -> Value:
    if isinstance(value, str):
        return Text(pd.Series([value], dtype=object), False)
    values = np.array([value], np.float64)
    if value is None or isinstance(value, bool):
        return Numbers(values, "booleans", per_row=False)
    return Numbers(values, per_row=False, integer=isinstance(value, int))


def _same(first: Any, second: Any) -> bool:
    if isinstance(first, tuple):
        return len(first) == len(second) and all(map(_same, first, second))
    return np.array_equal(first, second)


def _without_rows(value: Value) -> Value:
    if isinstance(value, Numbers):
        return Numbers(_NO_NUMBERS, value.meaning, value.per_row, value.integer, value.unit)
    return without_rows(value) if isinstance(value, Factor) else _NO_TEXT


def _in_units_of(kind: Numbers, value: Numbers) -> Numbers:
    """Express durations, and dates that were date-times, as training did."""
    if kind.unit and value.unit:
        return replace(in_unit(value, kind.unit), meaning=kind.meaning)
    if (kind.meaning, value.meaning) == ("date-times", "dates"):
        return replace(kind, values=value.values * SECONDS_PER_DAY)
    return value if value.unit == kind.unit else replace(value, unit=kind.unit)


def _conformed(value: Value, kind: Value, name: str) -> Value:
    """Give a new column the kind it had in training; a factor gets its old levels first."""
    assert not isinstance(value, Basis)
    if isinstance(kind, Numbers):
        if isinstance(value, Numbers):
            value = _in_units_of(kind, value)
        if isinstance(value, Numbers) and value.meaning == kind.meaning:
            # One missing value turns a pandas column of integers into floats.
            integer = kind.integer and (value.integer or not (value.values % 1 > 0).any())
            return value if integer == value.integer else replace(value, integer=integer)
        if (missing := missing_in(value)).all():
            return replace(kind, values=np.full(len(missing), np.nan))
    elif not isinstance(value, Numbers) or missing_in(value).all():
        if not isinstance(kind, Factor):
            return to_text(value, name)
        found, known = to_labels(value, name).without_unused(), set(kind.levels)
        extra = tuple(level for level in found.levels if level not in known)
        return recoded(found, replace(kind, levels=kind.levels + extra, values=kind.values + extra))
    to_dates = (described(kind), described(value)) == ("dates", "date-times")
    raise InputError(
        f"Column {name!r} must hold {described(kind)}, as it did in training, but in the new data "
        f"it holds {described(value)}. Convert it with {'.dt.date' if to_dates else '.astype()'}."
    )
