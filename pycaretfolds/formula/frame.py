"""R's model frame: every variable of a formula evaluated, and the complete rows found."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pycaretfolds.core.arrays import BoolArray, FloatArray
from pycaretfolds.core.errors import warn
from pycaretfolds.core.missing import reject_infinite
from pycaretfolds.formula.interpreter import Interpreter
from pycaretfolds.formula.syntax import Node
from pycaretfolds.formula.terms import Terms
from pycaretfolds.formula.values import Basis, Numbers, Value, missing_in

#: Rows screened at a time, so that the columns of a row-major table share one trip to memory.
_BLOCK = 8192


@dataclass(frozen=True, eq=False)
class Frame:
    """`values` has the variables in use, by their position in `Terms.variables`."""

    values: Mapping[int, Value]
    outcome: Value | None
    complete: BoolArray | None
    #: The variables that may hold missing or infinite values.
    suspects: tuple[int, ...]

    def reject_infinite(self, terms: Terms) -> None:
        """Refuse infinite values on the complete rows."""
        for at in self.suspects:
            label = terms.variables[at].label
            reject_infinite_rows(floats_of(self.values[at]), label, self.complete)


def model_frame(terms: Terms, scope: Interpreter, *, with_response: bool, quiet: bool) -> Frame:
    """Evaluate the variables. Unless `quiet`, warn of missing values that a transform made."""
    response = terms.response if with_response else None
    used = sorted({*terms.predictors, *terms.offsets, *([0] if response else [])})
    if computed := [node for node in terms.variables if node.kind != "name"]:
        scope.check_room(len(computed), computed[-1])
    values = {at: scope.variable(terms.variables[at]) for at in used}
    suspects = _suspects(values)
    gaps = {at: missing_in(values[at]) for at in suspects}
    for at in range(terms.response is not None, len(terms.variables)):
        if at not in values and (gap := _gap_of_removed(terms.variables[at], scope)) is not None:
            gaps[at] = gap
    incomplete = None
    for at, gap in gaps.items():
        if gap.any():
            incomplete = gap if incomplete is None else incomplete | gap
            if not quiet:
                _warn_of_new_gaps(terms.variables[at], gap, scope.data)
    outcome = values[0] if response else None
    return Frame(values, outcome, None if incomplete is None else ~incomplete, tuple(suspects))


def reject_infinite_rows(
    columns: Iterable[FloatArray], label: str, complete: BoolArray | None
) -> None:
    """Refuse infinite values, except on rows that are left out anyway."""
    for column in columns:
        if np.isinf(column).any():
            reject_infinite(
                column if complete is None else np.where(complete, column, 0), label.strip("`")
            )


def floats_of(value: Value) -> tuple[FloatArray, ...]:
    """Return a variable's columns of numbers. A factor has none."""
    if isinstance(value, Numbers):
        return (value.values,)
    return value.columns if isinstance(value, Basis) else ()


@np.errstate(all="ignore")
def _suspects(values: Mapping[int, Value]) -> list[int]:
    """List the variables that may have missing or infinite values, in one pass over the numbers."""
    columns = [(at, column) for at, value in values.items() for column in floats_of(value)]
    found = set(values) - {at for at, _ in columns}
    for start in range(0, len(columns[0][1]) if columns else 0, _BLOCK):
        for at, column in columns:
            block = column[start : start + _BLOCK]
            if at not in found and not block.dot(block) < np.inf:
                found.add(at)
    return sorted(found)


def _gap_of_removed(node: Node, scope: Interpreter) -> BoolArray | None:
    """A variable removed with `-` still costs the rows it misses. New data may leave it out."""
    known = {node.name} if node.kind == "name" else set(node.columns()) & set(scope.memory.kinds)
    if not scope.learning and not known.issubset(scope.data.columns):
        return None
    if node.kind == "name":
        return scope.series(node).isna().to_numpy()
    return missing_in(scope.variable(node))


def _warn_of_new_gaps(node: Node, gap: BoolArray, data: pd.DataFrame) -> None:
    if node.kind == "name":
        return
    for name in set(node.columns()).intersection(data.columns):
        gap = gap & data[name].notna().to_numpy()
    if gap.any():
        warn(
            f"{node.label} is undefined in {np.count_nonzero(gap)} of {len(gap)} rows (first at "
            f"position {gap.argmax()}). They count as missing, as in R."
        )
