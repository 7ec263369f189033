"""Callers' vectors and tables, in any common container, as pandas objects with R's types."""

import contextlib
import weakref
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, Literal, cast

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import argument_error
from pycaretfolds.core.arrays import Array, BoolArray, FloatArray
from pycaretfolds.core.checksum import checksum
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
_EMPTIEST_SHOWN = 5
_COPIES_ON_WRITE = int(pd.__version__.split(".")[0]) >= 3
# Up to this many cells, copying a table costs next to nothing.
_MOST_CELLS_COPIED = 250_000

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
    return frame if any(map(_has_labels, sources)) else mark_unlabelled(frame)


def column_names(frame: pd.DataFrame) -> list[str]:
    """Return `frame.columns.tolist()`, which is slow enough to show in a loop of small fits."""
    names: Any = frame.columns.array
    is_arrow = isinstance(names, pd.arrays.ArrowStringArray)
    return list(names.__arrow_array__().to_pylist() if is_arrow else frame.columns.tolist())


def merged(frame: pd.DataFrame) -> pd.DataFrame:
    """Return a small table with its numbers in one block, from which rows are quicker to take."""
    return frame if _is_large(frame) else frame.copy()


def mark_unlabelled(frame: pd.DataFrame) -> pd.DataFrame:
    """Tell `reject_other_order` that this table's index is not the caller's."""
    _unlabelled[id(frame)] = frame
    return frame


def _has_labels(data: object) -> bool:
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


def snapshot(frame: pd.DataFrame) -> pd.DataFrame:
    """Return a table that later edits to `frame` cannot reach.

    A large one is copied only if pandas must, so an edit to a numpy array that `frame` was built
    on with `copy=False` does reach it. `watching_for_edits` notices those.
    """
    kept = frame.copy(deep=not _COPIES_ON_WRITE)
    if _COPIES_ON_WRITE and not _is_large(frame):
        for block in _number_blocks(kept):  # a deep copy would also merge them, which takes longer
            block.values = block.values.copy("K")
    return kept if _has_labels(frame) else mark_unlabelled(kept)


def _is_large(frame: pd.DataFrame) -> bool:
    return len(frame) * frame.shape[1] > _MOST_CELLS_COPIED


def _number_blocks(frame: pd.DataFrame) -> list[Any]:
    """Return pandas' own matrices of numbers. Nothing public shows the memory as it lies."""
    blocks = cast(Any, frame)._mgr.blocks
    return [block for block in blocks if block.is_numeric and type(block.values) is np.ndarray]


@contextlib.contextmanager
def watching_for_edits(table: pd.DataFrame, name: str) -> Iterator["EditWatch"]:
    """Watch a `snapshot`. Another thread takes its checksum while the block does its work."""
    watch = EditWatch(name)
    if not (_COPIES_ON_WRITE and _is_large(table)):
        yield watch
        return
    arrays = [block.values for block in _number_blocks(table)]
    with ThreadPoolExecutor(1) as thread:
        checksums = thread.submit(list, map(checksum, arrays))
        yield watch
    watch.arrays, watch.checksums = arrays, checksums.result()


@dataclass(eq=False)
class EditWatch:
    """Lets work that is put off until later make sure that its data is as it was."""

    name: str
    arrays: Sequence[Array] = ()
    checksums: Sequence[int] = ()
    is_edited: bool = False

    def reject_edits(self) -> None:
        """Refuse to go on if any number has changed. This reads the table once."""
        if self._edited():
            raise InputError(
                f"`{self.name}` shares its memory with an array that has been edited since the "
                f"call, so the rows are no longer the same. Call again with {self.name}.copy()."
            )

    def _edited(self) -> bool:
        return self.is_edited or list(map(checksum, self.arrays)) != list(self.checksums)

    def __reduce__(self) -> Any:
        # Loaded data has memory of its own, so only edits made up to now can matter.
        return EditWatch, (self.name, (), (), self._edited())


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


def reject_other_order(values: Any, name: str, reference: Any, other: str) -> None:
    """Refuse two pandas arguments whose indexes hold the same labels in another order.

    Rows are paired by position, as in R, whereas pandas would pair these by label. Give it
    vectors as the caller gave them: `as_column` makes up an index where there is none.
    """
    if (
        _has_labels(values)
        and _has_labels(reference)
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


def paired_column(values: object, name: str, reference: Any, other: str) -> pd.Series:
    """Return a vector with one value per row of argument `other`, in the same order."""
    column = as_column(values, name)
    reject_other_length(column, name, len(reference), other)
    reject_other_order(values, name, reference, other)
    return column
