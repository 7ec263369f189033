"""Tables without column names, whose columns can be matched only by position."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from pycaretfolds.core.errors import InputError
from pycaretfolds.core.tables import as_frame


def are_stand_ins(names: Iterable[str]) -> bool:
    """Say whether these are the names that `as_frame` gives to an array or to numbered columns."""
    return all(name in (f"V{position + 1}", str(position)) for position, name in enumerate(names))


def stand_in_names(data: object, frame: pd.DataFrame) -> tuple[str, ...] | None:
    """Return the names that `as_frame` made up for `data` in `frame`, or None if it had its own."""
    width = frame.shape[1]
    if isinstance(data, pd.DataFrame):
        unnamed = data.columns.dtype.kind in "iu" and data.columns.equals(pd.RangeIndex(width))
    else:
        made_up = are_stand_ins(frame.columns.tolist())
        unnamed = made_up and isinstance(data, np.ndarray | list | tuple | pd.Series)
    return tuple(frame.columns.tolist()) if unnamed else None


def as_new_frame(newdata: object, name: str, stand_ins: tuple[str, ...] | None) -> pd.DataFrame:
    """`as_frame` for new rows, given the `stand_in_names` of the training rows.

    If neither has names, the widths must agree, and the new columns take the training names.
    """
    frame = as_frame(newdata, name)
    if stand_ins is None or stand_in_names(newdata, frame) is None:
        return frame
    if frame.shape[1] != len(stand_ins):
        advice = " Pass one row as a table: [row]." if frame.shape[1] == 1 else ""
        raise InputError(
            f"`{name}` must have {len(stand_ins)} columns, as the training data had, but it has "
            f"{frame.shape[1]}. Neither has column names, so they are matched by position.{advice}"
        )
    return frame.set_axis(list(stand_ins), axis=1)
