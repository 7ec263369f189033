"""Reading a classifier's `prior`."""

import math
from collections.abc import Mapping
from typing import Any

import pandas as pd

from pycaretfolds.core.arguments import argument_error, number
from pycaretfolds.core.errors import quote_list
from pycaretfolds.core.tables import as_column
from pycaretfolds.rbase.formatting import as_character


def checked_prior(prior: Any, classes: tuple[str, ...], sums_to_one: bool) -> tuple[float, ...]:
    """Return one probability for each class or, unless it `sums_to_one`, one weight."""
    if isinstance(prior, Mapping):
        prior = pd.Series(dict(prior))
    column = as_column(prior, "prior")
    labels = tuple(map(as_character, column.index))
    is_named = not isinstance(column.index, pd.RangeIndex)
    if len(column) != len(classes) or (is_named and labels != classes):
        # R ignores names, so names in another order would be silently wrong there.
        rule = f"one probability for each class, in the order {quote_list(classes)}"
        raise argument_error("prior", rule, column.to_dict() if is_named else column.tolist())
    most = 1 if sums_to_one else math.inf
    values = tuple(number("prior", value, 0, most) for value in column.tolist())
    if not any(values) or (sums_to_one and round(sum(values), 5) != 1):
        raise argument_error("prior", "probabilities that sum to 1", list(values))
    return values
