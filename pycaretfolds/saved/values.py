"""Python's and pandas' own values, each taken apart into simpler ones and put together again."""

import datetime
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pycaretfolds.saved.arrays import DTYPES

_NULLABLE = (
    *("boolean", "string", "Float32", "Float64"),
    *(f"{sign}Int{bits}" for sign in ("", "U") for bits in (8, 16, 32, 64)),
)


class ValueKind(NamedTuple):
    """`build` takes the `parts` of an `instance_of`, in order."""

    instance_of: Any
    parts: Callable[[Any], list[Any]]
    build: Callable[..., Any]


def _cells(labelled: "pd.Series[Any] | pd.Index") -> list[Any]:
    """Return the name of a column's type, and its values. Other labels are typed afresh."""
    dtype = labelled.dtype
    if isinstance(dtype, pd.CategoricalDtype):
        return ["category", labelled.array]
    if dtype.name in DTYPES:
        return [dtype.name, labelled.to_numpy()]
    is_named = dtype.name in ("object", "str", *_NULLABLE)
    return [dtype.name if is_named else "inferred", labelled.tolist()]


def _index(dtype: str, cells: Any, name: Any = None) -> pd.Index:
    if dtype not in ("inferred", "object", "str", "category", *DTYPES, *_NULLABLE):
        raise ValueError("a column has an unknown type")
    if not isinstance(cells, list | np.ndarray | pd.Categorical):
        raise ValueError("a column has no cells")
    # Told "str", pandas 2 would spell a gap as "nan".
    named = None if dtype in ("inferred", "category") or (dtype == "str" and len(cells)) else dtype
    index: pd.Index = pd.Index(cells, dtype=named, name=name, tupleize_cols=False)
    return index


def _series(dtype: str, cells: Any, index: pd.Index | None = None, name: Any = None) -> Any:
    values = _index(dtype, cells)
    return pd.Series(values.array, index, values.dtype, name)


def _table_parts(table: pd.DataFrame) -> list[Any]:
    return [table.columns, table.index, [_cells(column) for _, column in table.items()]]


def _table(columns: pd.Index, index: pd.Index, cells: list[Any]) -> pd.DataFrame:
    if not cells:
        return pd.DataFrame(index=index, columns=columns)
    table = pd.DataFrame({at: _series(*column) for at, column in enumerate(cells)})
    return table.set_axis(index).set_axis(columns, axis=1)


def _steps(span: Any) -> list[Any]:
    return [span.start, span.stop, span.step]


def _moment(text: str, zone: str | None, unit: str) -> pd.Timestamp:
    moment = pd.Timestamp(datetime.datetime.fromisoformat(text)).as_unit(unit)  # type: ignore[arg-type]
    return moment if zone is None else moment.tz_convert(zone)


#: The first that fits is used.
VALUE_KINDS = {
    "NA": ValueKind(type(pd.NA), lambda _: [], lambda: pd.NA),
    "range": ValueKind(range, _steps, range),
    "slice": ValueKind(slice, _steps, slice),
    "table": ValueKind(pd.DataFrame, _table_parts, _table),
    "series": ValueKind(pd.Series, lambda x: [*_cells(x), x.index, x.name], _series),
    "range index": ValueKind(
        pd.RangeIndex,
        lambda x: [*_steps(x), x.name],
        lambda start, stop, step, name: pd.RangeIndex(start, stop, step, name=name),
    ),
    "index": ValueKind(pd.Index, lambda x: [*_cells(x), x.name], _index),
    "categorical": ValueKind(
        pd.Categorical, lambda x: [x.codes, x.categories, x.ordered], pd.Categorical.from_codes
    ),
    "interval": ValueKind(pd.Interval, lambda x: [x.left, x.right, x.closed], pd.Interval),
    "date-time": ValueKind(
        datetime.datetime,
        lambda x: [x.isoformat(), getattr(x.tzinfo, "key", None), pd.Timestamp(x).unit],
        _moment,
    ),
    "date": ValueKind(datetime.date, lambda x: [x.isoformat()], datetime.date.fromisoformat),
    "duration": ValueKind(
        datetime.timedelta,
        lambda x: [pd.Timedelta(x).value],
        lambda nanoseconds: pd.Timedelta(int(nanoseconds)),
    ),
}
