"""R's units of time, and how a DataFrame records those of its difftime columns."""

import pandas as pd

SECONDS_IN = {"secs": 1, "mins": 60, "hours": 3600, "days": 86_400, "weeks": 604_800}

#: pandas has no duration in days, so a difftime is a column of R's own numbers. Under this key,
#: the table's `attrs` give each such column's unit.
UNITS_KEY = "difftime_units"


def unit_of(table: pd.DataFrame, name: str) -> str | None:
    """Return the unit of a column that was a difftime in R."""
    unit = table.attrs.get(UNITS_KEY, {}).get(name)
    return unit if unit in SECONDS_IN else None
