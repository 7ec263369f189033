"""Callers' vectors and tables, in any common container, as pandas objects with R's types."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any, Literal

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import refusal
from pycaretfolds.core.arrays import BoolArray, FloatArray
from pycaretfolds.core.errors import InputError, listing, suggestion

Kind = Literal["number", "logical", "text", "factor", "time"]

_KIND_OF_DTYPE: dict[str, Kind] = {
    **dict.fromkeys("fiu", "number"),
    "b": "logical",
    **dict.fromkeys("Mm", "time"),
}
_KIND_OF_OBJECTS: dict[str, Kind] = {
    **dict.fromkeys(("floating", "integer", "mixed-integer-float", "decimal"), "number"),
    **dict.fromkeys(("integer-na", "empty"), "number"),
    "boolean": "logical",
    "string": "text",
    **dict.fromkeys(("date", "datetime", "datetime64", "timedelta", "timedelta64"), "time"),
    **dict.fromkeys(("period", "time"), "time"),
}
_COPIES_ON_WRITE = int(pd.__version__.split(".")[0]) >= 3


def as_frame(data: object, name: str) -> pd.DataFrame:
    """Return a table with rows and distinct text column names. The caller's is left as it was."""
    frame = _to_frame(data, name)
    if frame.empty:
        lack = "columns" if len(frame) else "rows"
        raise InputError(f"`{name}` must have {lack}, but it has none. Check the filter or file.")
    if not all(isinstance(label, str) for label in frame.columns.tolist()):
        frame = frame.set_axis([str(label) for label in frame.columns], axis=1)
    if not frame.columns.is_unique:
        repeated = listing(frame.columns[frame.columns.duplicated()].unique())
        raise InputError(f"`{name}` must have distinct column names. Rename {repeated}.")
    return frame


def _to_frame(data: Any, name: str) -> pd.DataFrame:
    if isinstance(data, pd.DataFrame):
        return data
    if hasattr(data, "to_pandas"):
        return pd.DataFrame(_from_arrow(data))
    if isinstance(data, Mapping | pd.Series | np.ndarray | list | tuple):
        try:
            frame = pd.DataFrame(data)
        except ValueError as error:
            raise InputError(f"`{name}` cannot be read as a table: {error}.") from error
        if isinstance(frame.columns, pd.RangeIndex):
            frame.columns = pd.Index([f"V{position + 1}" for position in frame.columns])
        return frame
    raise refusal(name, "a table (a DataFrame, a dict of columns or a 2-D array)", data)


def _from_arrow(data: Any) -> Any:
    """Convert polars and pyarrow objects.

    A polars Categorical has no level order of its own, so it is text. An Enum has one, but
    arrives marked as ordered, which would give it polynomial contrasts.
    """

    def as_in_r(values: Any, dtype: object) -> Any:
        if str(dtype).startswith("Categorical"):
            return values.astype(object)
        return values.cat.as_unordered() if str(dtype).startswith("Enum") else values

    converted = data.to_pandas()
    if isinstance(converted, pd.Series):
        return as_in_r(converted, getattr(data, "dtype", None))
    for label, dtype in zip(converted.columns, getattr(data, "dtypes", ()), strict=False):
        converted[label] = as_in_r(converted[label], dtype)
    return converted


def snapshot(frame: pd.DataFrame) -> pd.DataFrame:
    """Return a table that later edits to `frame` cannot reach, copying only if pandas must."""
    return frame.copy(deep=not _COPIES_ON_WRITE)


def as_column(values: Any, name: str) -> pd.Series:
    """Return a non-empty vector as a Series; a table of one column counts."""
    if hasattr(values, "to_pandas"):
        values = _from_arrow(values)
    if getattr(values, "ndim", 1) == 2:
        if values.shape[1] != 1:
            raise InputError(
                f"`{name}` must be one column, but it is a table of {values.shape[1]}. "
                f'Pick the column: data["{name}"].'
            )
        values = values.iloc[:, 0] if isinstance(values, pd.DataFrame) else np.ravel(values)
    if not isinstance(values, pd.Series):
        is_vector = isinstance(values, Sequence) or getattr(values, "ndim", 0) == 1
        if isinstance(values, str | bytes) or not is_vector:
            raise refusal(name, "a vector (a list, an array or a Series)", values)
        values = pd.Series(values, copy=False)
    if len(values) == 0:
        raise InputError(f"`{name}` must have values, but it is empty. Check the filter or file.")
    column: pd.Series = values
    return column


def column_named(frame: pd.DataFrame, label: Hashable, name: str) -> pd.Series:
    """Return the column that argument `name` refers to."""
    if label not in frame.columns:
        hint = suggestion(label, frame.columns) or f" The columns are {listing(frame.columns)}."
        raise InputError(f"`{name}` must name a column, but there is no {label!r}.{hint}")
    return frame[label]


def kind_of(column: pd.Series, name: str) -> Kind:
    """Say what R would call this column. A pandas Categorical is a factor."""
    dtype = column.dtype
    if isinstance(dtype, pd.CategoricalDtype | pd.IntervalDtype):
        return "factor"
    if isinstance(dtype, pd.ArrowDtype) and str(dtype).startswith("dictionary"):
        return "factor"
    if dtype.kind in _KIND_OF_DTYPE:
        return _KIND_OF_DTYPE[dtype.kind]
    contents = pd.api.types.infer_dtype(column, skipna=True)
    if contents in _KIND_OF_OBJECTS:
        return _KIND_OF_OBJECTS[contents]
    types = sorted({type(value).__name__ for value in column.dropna()})
    raise InputError(
        f"`{name}` must hold numbers, text, booleans or dates, one kind only, but it holds "
        f"{listing(types)}. Convert it, for example with .astype(str) or .astype(float)."
    )


def as_floats(column: pd.Series) -> FloatArray:
    """Return numbers or booleans as float64, NaN where missing. It may be a view: do not write."""
    if isinstance(column.dtype, np.dtype) and column.dtype.kind != "O":
        return np.asarray(column.values, dtype=np.float64)
    return column.to_numpy(dtype=np.float64, na_value=np.nan)


def reject_missing(missing: BoolArray, name: str, advice: str = "Drop those rows first.") -> None:
    """Refuse a vector with missing values."""
    _reject_flagged(missing, name, "missing", advice)


def reject_infinite(values: FloatArray, name: str) -> None:
    """Refuse a vector with infinite values."""
    _reject_flagged(np.isinf(values), name, "infinite", "Drop those rows or replace the values.")


def _reject_flagged(flagged: BoolArray, name: str, fault: str, advice: str) -> None:
    if flagged.any():
        count = np.count_nonzero(flagged)
        raise InputError(
            f"`{name}` must have no {fault} values, but {count} of {len(flagged)} "
            f"{'is' if count == 1 else 'are'} {fault} (first at position {flagged.argmax()}). "
            + advice
        )


def reject_other_length(values: Any, name: str, expected: int, other: str) -> None:
    """Refuse a vector that does not line up with argument `other`."""
    if len(values) != expected:
        raise InputError(
            f"`{name}` must have one value per row of `{other}`, "
            f"but it has {len(values)} for {expected} rows."
        )


def reject_other_order(values: object, name: str, reference: object, other: str) -> None:
    """Refuse two pandas arguments whose indexes hold the same labels in another order.

    Rows are paired by position, as in R, whereas pandas would pair these by label.
    """
    kinds = pd.Series | pd.DataFrame
    if not (isinstance(values, kinds) and isinstance(reference, kinds)):
        return
    labels, expected = values.index, reference.index
    if len(labels) == len(expected) and not labels.equals(expected) and labels.isin(expected).all():
        raise InputError(
            f"`{name}` and `{other}` have the same index labels in another order, so it is unclear "
            f"which rows belong together. To pair them by label, pass {name}.loc[{other}.index]; "
            f"to pair them by position, pass {name}.to_numpy()."
        )
