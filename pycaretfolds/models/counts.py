"""The check for a tuning parameter that counts things, such as neighbours or components."""

import pandas as pd

from pycaretfolds.core.arguments import LARGEST_INTEGER, number
from pycaretfolds.core.errors import warn


def check_counts(grid: pd.DataFrame, parameter: str) -> None:
    """Refuse values below 1. R drops a fraction, so a fit must too."""
    name = f'tuneGrid["{parameter}"]'
    values = [number(name, value, 1, LARGEST_INTEGER) for value in grid[parameter].tolist()]
    if fractions := [value for value in values if not value.is_integer()]:
        warn(f"`{name}` has fractions, such as {fractions[0]:g}. They round down, as in R.")
