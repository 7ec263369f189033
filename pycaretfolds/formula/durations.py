"""How R's operators treat the units of a difftime."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from pycaretfolds.core.errors import quote_list
from pycaretfolds.formula.syntax import Node
from pycaretfolds.formula.values import Numbers
from pycaretfolds.rbase.times import SECONDS_IN


def in_unit(value: Numbers, unit: str) -> Numbers:
    """Convert a difftime."""
    assert value.unit is not None
    factor = SECONDS_IN[value.unit] / SECONDS_IN[unit]
    return replace(value, values=value.values * factor, unit=unit, integer=False)


def beside(value: Numbers, other: Numbers) -> Numbers:
    """Put a difftime in the unit that R uses beside `other`. Any other value stays as it is."""
    if value.unit is None:
        return value
    if other.meaning == "dates":
        return replace(value, values=np.rint(in_unit(value, "days").values), unit="days")
    if other.meaning == "date-times" or other.unit not in (None, value.unit):
        return in_unit(value, "secs")
    return value


def unit_of_result(first: Numbers, operator: str, second: Numbers) -> str | None:
    """Return the unit of an arithmetic result, whose operands have been through `beside`."""
    if {first.meaning, second.meaning} & {"dates", "date-times"}:
        return "days" if first.meaning == second.meaning else None
    if operator in ("+", "-", "*"):
        return first.unit or second.unit
    return first.unit if operator == "/" and second.unit is None else None


def shared_unit(node: Node, values: Sequence[Numbers]) -> str | None:
    """Return the unit of values that a function pools, which must not have several."""
    if len(units := sorted({value.unit for value in values if value.unit})) > 1:
        raise node.span.error(
            f"`formula` mixes durations in {quote_list(units)} here. "
            'Give them one unit, as in as.numeric(x, units = "days").'
        )
    return values[0].unit
