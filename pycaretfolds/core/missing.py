"""The errors for missing and infinite values."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from pycaretfolds.core.arrays import BoolArray, FloatArray
from pycaretfolds.core.errors import InputError

_EMPTIEST_SHOWN = 5


def reject_missing(missing: BoolArray, name: str, advice: str = "Drop those rows first.") -> None:
    """Refuse a vector with missing values."""
    _reject_flagged(missing, name, "missing", advice)


def no_complete_row(table: pd.DataFrame, used: Iterable[str], other_way: str = "") -> InputError:
    """Say that no row is complete in the `used` columns, and name the emptiest."""
    gaps = table[table.columns.intersection(list(used))].isna().sum()
    most = gaps[gaps > 0].sort_values(ascending=False, kind="stable")[:_EMPTIEST_SHOWN]
    shown = ", ".join(f"{name!r} ({count:,})" for name, count in most.items())
    where = f" The most gaps in its {len(table):,} rows are in {shown}." if shown else ""
    return InputError(
        f"Every row has a missing value, so none is left to fit.{where} "
        f"Leave such columns out{other_way}."
    )


def reject_infinite(values: FloatArray, name: str) -> None:
    """Refuse a vector with infinite values."""
    _reject_flagged(np.isinf(values), name, "infinite", "Drop those rows or replace the values.")


def _reject_flagged(flagged: BoolArray, name: str, fault: str, advice: str) -> None:
    if count := np.count_nonzero(flagged):
        raise InputError(
            f"`{name}` must have no {fault} values, but {count} of {len(flagged)} "
            f"{'is' if count == 1 else 'are'} {fault} (first at position {flagged.argmax()}). "
            + advice
        )
