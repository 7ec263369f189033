"""A model's outcome, as numbers or as classes."""

from typing import Literal

import numpy as np
import pandas as pd

from pycaretfolds.core.arrays import FloatArray
from pycaretfolds.core.errors import InputError, quote_list, warn
from pycaretfolds.core.missing import reject_infinite, reject_missing
from pycaretfolds.core.tables import as_floats
from pycaretfolds.rbase.factor import Factor, as_factor

EmptyClasses = Literal["keep", "drop", "refuse"]


def numeric_outcome(response: pd.Series, name: str) -> FloatArray:
    """Return a copy of numbers or booleans, which must all be finite."""
    y = np.array(as_floats(response))
    reject_missing(np.isnan(y), name)
    reject_infinite(y, name)
    return y


def class_outcome(response: pd.Series, name: str, empty_classes: EmptyClasses) -> Factor:
    """Return two or more classes, with none missing."""
    outcome = as_factor(response, name)
    reject_missing(outcome.codes < 0, name)
    if (is_empty := outcome.counts() == 0).any() and empty_classes != "keep":
        found = f"Class {quote_list(np.array(outcome.levels)[is_empty])} of `{name}` has no rows"
        if empty_classes == "refuse":
            raise InputError(f"{found}. Drop it first: .cat.remove_unused_categories().")
        warn(f"{found}, and is dropped.")
        outcome = outcome.without_unused()
    if len(outcome.levels) < 2:
        raise InputError(f"`{name}` must have two or more classes, but it has one.")
    return outcome
