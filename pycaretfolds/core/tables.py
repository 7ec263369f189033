"""Callers' vectors and tables, in any common container, as pandas objects with R's types."""

import weakref
from collections.abc import Hashable, Mapping, Sequence
from typing import Any, Literal, cast

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import argument_error
from pycaretfolds.core.arrays import FloatArray
from pycaretfolds.core.errors import InputError, quote_list, suggestion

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

# By id, the tables whose index is ours: the caller gave an array, or another table without one.
_unlabelled: weakref.WeakValueDictionary[int, pd.DataFrame] = weakref.WeakValueDictionary()


def as_frame(data: object, name: str) -> pd.DataFrame:
    """Return a table with rows and distinct text column names. The caller's is left as it was."""
    frame = _to_frame(data, name)
    if frame.empty:
        lack = "columns" if len(frame) else "rows"
        raise InputError(f"`{name}` must have {lack}, but it has none. Check the filter or file.")
    if not all(isinstance(label, str) for label in column_names(frame)):
        frame = frame.set_axis([str(label) for label in frame.columns], axis=1)
    if not frame.columns.is_unique:
        repeated = quote_list(frame.columns[frame.columns.duplicated()].unique())
        raise InputError(f"`{name}` must have distinct column names. Rename {repeated}.")
    sources = data.values() if isinstance(data, Mapping) else [data]
    return frame if any(map(has_labels, sources)) else mark_unlabelled(frame)


def column_names(frame: pd.DataFrame) -> list[str]:
    """Return the names of the columns."""
    return as_list(frame.columns)


def as_list(labels: Any) -> list[Any]:
    """Return `labels.tolist()`, which for text is slow enough to show in a loop of small fits."""
    array: Any = labels.array if isinstance(labels, pd.Index) else labels
    is_arrow = isinstance(array, pd.arrays.ArrowStringArray)
    return list(array.__arrow_array__().to_pylist() if is_arrow else labels.tolist())


def mark_unlabelled(frame: pd.DataFrame) -> pd.DataFrame:
    """Tell `reject_other_order` that this table's index is not the caller's."""
    _unlabelled[id(frame)] = frame
    return frame


def has_labels(data: object) -> bool:
    """Say whether this has an index that the caller gave it."""
    if isinstance(data, pd.DataFrame):
        return id(data) not in _unlabelled
    return isinstance(data, pd.Series)


def _to_frame(data: Any, name: str) -> pd.DataFrame:
    if isinstance(data, pd.DataFrame):
        return data
    if hasattr(data, "to_pandas"):
        return pd.DataFrame(_from_arrow(data))
    if isinstance(data, Mapping):
        data = _on_one_index(data, name)
    if isinstance(data, Mapping | pd.Series | np.ndarray | list | tuple):
        try:
            frame = pd.DataFrame(data)
        except ValueError as error:
            raise InputError(f"`{name}` cannot be read as a table: {error}.") from error
        if isinstance(frame.columns, pd.RangeIndex):
            frame.columns = pd.Index([f"V{position + 1}" for position in frame.columns])
        return frame
    raise argument_error(name, "a table (a DataFrame, a dict of columns or a 2-D array)", data)


def _on_one_index(columns: Mapping[Any, Any], name: str) -> Mapping[Any, Any]:
    """Pair Series by position, as R's `data.frame` does. pandas would join them on their labels."""
    series = {label: part for label, part in columns.items() if isinstance(part, pd.Series)}
    if len(series) < 2:
        return columns
    first_label, first = next(iter(series.items()))
    for label, column in series.items():
        paired_column(column, f"{name}[{label!r}]", first, f"{name}[{first_label!r}]")
    return {**columns, **{label: column.set_axis(first.index) for label, column in series.items()}}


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
            raise argument_error(name, "a vector (a list, an array or a Series)", values)
        values = pd.Series(values, copy=False)
    if len(values) == 0:
        raise InputError(f"`{name}` must have values, but it is empty. Check the filter or file.")
    column: pd.Series = values
    return column


def column_named(frame: pd.DataFrame, label: Hashable, name: str) -> pd.Series:
    """Return the column that argument `name` refers to."""
    if label not in frame.columns:
        hint = suggestion(label, frame.columns) or f" The columns are {quote_list(frame.columns)}."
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
        f"{quote_list(types)}. Convert it, for example with .astype(str) or .astype(float)."
    )


def as_categorical(column: pd.Series) -> pd.Categorical:
    """Return a column of the kind "factor" with its levels in order, unused ones included."""
    if isinstance(column.array, pd.Categorical):
        return column.array
    if not isinstance(column.dtype, pd.ArrowDtype):
        return pd.Categorical(column.astype(object))
    # Each chunk can have levels of its own, and pandas cannot read polars' unsigned codes.
    coded = cast(Any, column.array).__arrow_array__().unify_dictionaries().combine_chunks()
    recode, levels = pd.factorize(coded.dictionary.to_pandas())
    codes = np.append(recode, -1)[coded.indices.cast("int64").fill_null(-1).to_numpy()]
    return pd.Categorical.from_codes(codes, levels, ordered=coded.type.ordered)


def as_floats(column: pd.Series) -> FloatArray:
    """Return numbers or booleans as float64, NaN where missing. It may be a view: do not write."""
    if isinstance(column.dtype, np.dtype) and column.dtype.kind != "O":
        return np.asarray(column.values, dtype=np.float64)
    return column.to_numpy(dtype=np.float64, na_value=np.nan)


def reject_other_length(values: Any, name: str, expected: int, other: str) -> None:
    """Refuse a vector that does not line up with argument `other`."""
    if len(values) != expected:
        raise InputError(
            f"`{name}` must have one value per row of `{other}`, "
            f"but it has {len(values)} for {expected} rows."
        )


def reject_other_order(values: Any, name: str, reference: Any, other: str) -> None:
    """Refuse two pandas arguments whose indexes hold the same labels in another order.

    Rows are paired by position, as in R, whereas pandas would pair these by label. Give it
    vectors as the caller gave them: `as_column` makes up an index where there is none.
    """
    if (
        has_labels(values)
        and has_labels(reference)
        and _is_reordering(values.index, reference.index)
    ):
        by_label = f"pass {name}.loc[{other}.index]"
        if not reference.index.is_unique:
            by_label = "make the labels distinct, then " + by_label
        raise InputError(
            f"`{name}` and `{other}` have the same index labels in another order, so it is unclear "
            f"which rows belong together. To pair them by label, {by_label}; "
            f"to pair them by position, pass {name}.to_numpy()."
        )


def _is_reordering(labels: pd.Index, others: pd.Index) -> bool:
    """Say whether both have the same labels, each as often, but not in the same order."""
    if labels.equals(others) or len(labels) != len(others) or labels.nlevels != others.nlevels:
        return False
    # Far quicker than hashing, sums settle the usual case: test rows against a fresh index.
    are_integers = labels.dtype == others.dtype == np.int64
    if are_integers and labels.to_numpy().sum() != others.to_numpy().sum():
        return False
    first, second = labels.append(others).factorize()[0].reshape(2, -1) + 1  # missing is -1
    is_same_order = np.array_equal(first, second)
    return not is_same_order and np.array_equal(np.bincount(first), np.bincount(second))


def column_or_vector(
    value: object, name: str, table: pd.DataFrame, table_name: str = "data"
) -> pd.Series:
    """Read argument `name`, which is a column's label or one value per row."""
    if pd.api.types.is_scalar(value):
        return column_named(table, value, name)
    return paired_column(value, name, table, table_name)


def paired_column(values: object, name: str, reference: Any, other: str) -> pd.Series:
    """Return a vector with one value per row of argument `other`, in the same order."""
    column = as_column(values, name)
    reject_other_length(column, name, len(reference), other)
    reject_other_order(values, name, reference, other)
    return column
