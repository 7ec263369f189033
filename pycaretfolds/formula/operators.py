"""R's arithmetic, comparisons and logic, in float64, with missing values carried through."""

from collections.abc import Callable

import numpy as np

from pycaretfolds.core.arrays import Array, FloatArray
from pycaretfolds.core.errors import quote_list
from pycaretfolds.formula.calls import aligned, numeric, wrong_kind
from pycaretfolds.formula.durations import beside, unit_of_result
from pycaretfolds.formula.limits import MOST_LEVELS
from pycaretfolds.formula.syntax import Node
from pycaretfolds.formula.values import Meaning, Numbers, Text, is_per_row, missing_in, to_labels
from pycaretfolds.rbase import c_library
from pycaretfolds.rbase.factor import Factor, recoded

_Vector = Numbers | Text | Factor

_ARITHMETIC: dict[str, Callable[[FloatArray, FloatArray], FloatArray]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "^": c_library.power,
    "%%": np.mod,
    "%/%": np.floor_divide,
}
_COMPARISONS = {
    "==": np.equal,
    "!=": np.not_equal,
    "<": np.less,
    "<=": np.less_equal,
    ">": np.greater,
    ">=": np.greater_equal,
}
# R picks the unit of a difference of date-times from the rows at hand, so that is left out.
_TIME_ARITHMETIC: dict[tuple[Meaning, str, Meaning], Meaning] = {
    ("dates", "-", "dates"): "numbers",
    ("dates", "+", "numbers"): "dates",
    ("dates", "-", "numbers"): "dates",
    ("numbers", "+", "dates"): "dates",
    ("numbers", "+", "date-times"): "date-times",
    ("date-times", "+", "numbers"): "date-times",
    ("date-times", "-", "numbers"): "date-times",
}


def booleans(true: Array, missing: Array, per_row: bool) -> Numbers:
    """Build R's logical vector."""
    return Numbers(np.where(missing, np.nan, true), "booleans", per_row)


def prefixed(node: Node, operand: Numbers) -> Numbers:
    """Apply `-`, `+` or `!`."""
    if node.name == "!":
        return booleans(operand.values == 0, np.isnan(operand.values), operand.per_row)
    values = -operand.values if node.name == "-" else operand.values
    return Numbers(values, per_row=operand.per_row, unit=operand.unit)


def combined(node: Node, operator: str, left: _Vector, right: _Vector) -> Numbers:
    """Apply one of the operators of the chain `node`."""
    if operator == "%in%":
        return _membership(node, left, right)
    per_row, meaning = aligned(node, left, right), None
    if isinstance(left, Numbers) and isinstance(right, Numbers):
        left, right = beside(left, right), beside(right, left)
        meaning = _TIME_ARITHMETIC.get((_in_arithmetic(left), operator, _in_arithmetic(right)))
    if operator in _COMPARISONS:
        sides = _comparable(node, left, right, by_order=operator not in ("==", "!="))
        missing = missing_in(left) | missing_in(right)
        return booleans(_COMPARISONS[operator](*sides), missing, per_row)
    first, second = (numeric(node, side, times=bool(meaning)) for side in (left, right))
    if operator == ":":
        if per_row or len(first.values) * len(second.values) != 1:
            raise node.span.error(
                "Inside a call, : makes a sequence between two numbers. For a product, use *."
            )
        return sequence(node, first.values[0], second.values[0])
    if operator in _ARITHMETIC:
        result = _ARITHMETIC[operator](first.values, second.values)
        integer = first.integer and second.integer and operator not in "/^"
        unit = unit_of_result(first, operator, second)
        return Numbers(result, meaning or "numbers", per_row, integer, unit)
    return _logic(operator, first.values, second.values, per_row)


def _in_arithmetic(value: Numbers) -> Meaning:
    return "numbers" if value.meaning == "durations" else value.meaning


def _logic(operator: str, first: FloatArray, second: FloatArray, per_row: bool) -> Numbers:
    # One side can settle the answer although the other is missing.
    missing = np.isnan(first) | np.isnan(second)
    if operator == "|":
        true = (np.abs(first) > 0) | (np.abs(second) > 0)
        return booleans(true, missing & ~true, per_row)
    false = (first == 0) | (second == 0)
    return booleans(~false, missing & ~false, per_row)


def sequence(node: Node, start: float, stop: float, step: float | None = None) -> Numbers:
    """R's `seq(start, stop, by = step)`."""
    if step is None:
        step = 1 if start <= stop else -1
    steps = np.divide(stop - start, step) + 1e-10
    if not 0 <= steps <= MOST_LEVELS:
        raise node.span.error(
            f"A sequence in `formula` must reach its end within {MOST_LEVELS:,} steps."
        )
    values = start + np.arange(int(steps) + 1.0) * step
    return Numbers(
        np.minimum(values, stop) if step > 0 else np.maximum(values, stop), per_row=False
    )


def _membership(node: Node, left: _Vector, right: _Vector) -> Numbers:
    if is_per_row(right):
        raise node.span.error("`formula` needs constants after %in%, as in x %in% c(1, 2).")
    first, second = _comparable(node, left, right, by_order=False)
    found = np.where(missing_in(left), missing_in(right).any(), np.isin(first, second))
    return Numbers(found.astype(np.float64), "booleans", is_per_row(left))


def _comparable(node: Node, left: _Vector, right: _Vector, by_order: bool) -> tuple[Array, Array]:
    """Return numbers that compare as the two sides do, wherever neither is missing."""
    if isinstance(left, Numbers) and isinstance(right, Numbers):
        times = left.meaning == right.meaning or "numbers" in (left.meaning, right.meaning)
        return numeric(node, left, times=times).values, numeric(node, right, times=times).values
    for side in (left, right):
        if isinstance(side, Numbers):
            numeric(node, side)
    first, second = to_labels(left, node.label), to_labels(right, node.label)
    if not by_order:
        return first.codes, recoded(second, first).codes
    scale = first if first.ordered else second
    if not scale.ordered:
        unordered = right if isinstance(left, Numbers) else left
        raise wrong_kind(node, unordered, "numbers or an ordered factor")
    if unknown := [level for level in first.levels + second.levels if level not in scale.levels]:
        raise node.span.error(
            f"`formula` compares with {quote_list(unknown)}, "
            f"but the levels are {quote_list(scale.levels)}."
        )
    return recoded(first, scale).codes, recoded(second, scale).codes
