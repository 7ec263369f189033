"""`predictionBounds`: the limits that numeric predictions are clipped to."""

import math
from typing import Any

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import argument_error
from pycaretfolds.core.arrays import FloatArray

#: Two booleans, or two floats with NaN for no limit.
Bounds = tuple[float, float]
Limits = tuple[float, float]

_SHARE_BEYOND_RANGE = 0.05


def checked_bounds(value: Any) -> Bounds:
    """Check the argument. R would read a boolean beside a number as 0 or 1."""
    if value is None:
        return False, False
    pair = list(value) if pd.api.types.is_list_like(value, allow_sets=False) else []
    if len(pair) == 2 and all(map(pd.api.types.is_bool, pair)):
        return bool(pair[0]), bool(pair[1])
    ends = [math.nan if end is None or end is pd.NA else end for end in pair]
    is_number = [pd.api.types.is_integer(end) or pd.api.types.is_float(end) for end in ends]
    if is_number == [True, True] and not ends[0] > ends[1]:
        return float(ends[0]), float(ends[1])
    rule = "two booleans, or two ascending numbers with None for no limit, such as (0, None)"
    raise argument_error("predictionBounds", rule, value)


def limits_of(bounds: Bounds, y: FloatArray) -> Limits | None:
    """Return the lowest and highest prediction for this outcome, unless there is no limit."""
    low, high = bounds
    if isinstance(low, bool):
        if not (low or high):
            return None
        reach = _SHARE_BEYOND_RANGE * np.ptp(y)
        low, high = y.min() - reach if low else math.nan, y.max() + reach if high else math.nan
    return -math.inf if math.isnan(low) else low, math.inf if math.isnan(high) else high
