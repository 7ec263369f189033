"""What models share in making grids and checking them."""

import math

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import LARGEST_INTEGER, argument_error, number
from pycaretfolds.core.arrays import FloatArray, IntArray
from pycaretfolds.core.errors import warn
from pycaretfolds.rbase.stream import Stream


def check_range(
    grid: pd.DataFrame, parameter: str, low: float, high: float = math.inf, *, above: bool = False
) -> None:
    """Refuse values outside `low` to `high`, and `low` itself if they must be `above` it."""
    name = f'tuneGrid["{parameter}"]'
    for value in grid[parameter].tolist():
        if number(name, value, low, high) == low and above:
            raise argument_error(name, f"above {low:g}", value)


def check_counts(grid: pd.DataFrame, parameter: str) -> None:
    """Refuse values below 1. R drops a fraction, so a fit must too."""
    check_range(grid, parameter, 1, LARGEST_INTEGER)
    if fractions := [value for value in grid[parameter].tolist() if value % 1]:
        name = f'tuneGrid["{parameter}"]'
        warn(f"`{name}` has fractions, such as {fractions[0]:g}. They round down, as in R.")


def uniform_between(low: float, high: float, count: int, stream: Stream) -> FloatArray:
    """R's `runif(count, low, high)`."""
    return low + (high - low) * stream.uniforms(count)


def largest_first(grid: pd.DataFrame, axis: str) -> IntArray:
    """Put first the rows with the largest `axis` among those that agree on the other parameters."""
    largest = grid[axis].groupby([grid[name] for name in grid if name != axis]).transform("max")
    return np.argsort(grid[axis].to_numpy() < largest.to_numpy(), stable=True)
