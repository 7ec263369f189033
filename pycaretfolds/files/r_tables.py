"""R's data frames and matrices as DataFrames."""

import datetime
import re
import zoneinfo
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from pycaretfolds.core.arrays import BoolArray, FloatArray
from pycaretfolds.core.errors import InputError
from pycaretfolds.files.layout import distinct_names
from pycaretfolds.files.numbers import with_missing
from pycaretfolds.files.opening import chosen_table, parsing
from pycaretfolds.files.options import Options
from pycaretfolds.files.r_objects import RValue
from pycaretfolds.files.r_reader import read_r_objects
from pycaretfolds.files.r_streams import damaged
from pycaretfolds.rbase.times import UNITS_KEY

_USABLE = ("logical", "integer", "double", "character")
# The days from 1970 to the years 1 and 9999, between which Python has dates.
_FIRST_DAY, _LAST_DAY = -719_162, 2_932_896


def read_r_table(data: bytes, options: Options) -> pd.DataFrame:
    """Return the table that `table` names among a file's objects, or in a saved list."""
    objects = read_r_objects(data)
    with parsing("an R table"):
        if "" in objects and not is_table(objects[""]):
            objects = objects[""].items()
        tables = [name for name, value in objects.items() if is_table(value)]
        name = chosen_table(tables, options.table, "data frames or matrices")
        return as_table(objects[name], options)


def as_table(table: RValue, options: Options, index: pd.Index | None = None) -> pd.DataFrame:
    """Convert a data frame or a matrix. An `index` takes the place of its `row_names`."""
    found = list(_columns(table, "", options))
    names = distinct_names([name for name, _ in found], options)
    columns = dict(zip(names, (column for _, column in found), strict=True))
    index = row_names(table) if index is None else index
    if any(len(column.content) != len(index) for column in columns.values()):
        raise damaged("a column does not have one value for each row")
    vectors = {name: as_vector(column) for name, column in columns.items()}
    frame = pd.DataFrame(vectors, copy=False)
    units = {
        name: column.attribute("units")[0]
        for name, column in columns.items()
        if "difftime" in column.attribute("class")
    }
    frame.attrs.update({UNITS_KEY: units} if units else {})
    if columns:
        frame.index = index
    return frame


def is_table(value: RValue) -> bool:
    """Say whether it is a data frame or a matrix."""
    return "data.frame" in value.attribute("class") or len(value.attribute("dim")) == 2


def row_names(table: RValue) -> pd.Index:
    """Return the labels of the rows. Those that only count the rows count from 0."""
    if "row.names" not in table.attributes:
        names = _dimension_names(table, 0)
        return pd.Index(names) if names else pd.RangeIndex(table.attribute("dim")[0])
    labels = table.attribute("row.names")
    if len(labels) == 2 and labels[0] is None:  # R's short form of 1:n
        return pd.RangeIndex(abs(labels[1]))
    counted = labels == list(range(1, len(labels) + 1))
    return pd.RangeIndex(len(labels)) if counted else pd.Index(list(map(str, labels)))


def _dimension_names(matrix: RValue, axis: int) -> list[str]:
    names = matrix.attributes.get("dimnames")
    labels = names.content[axis].content if names else None
    return [] if labels is None else list(labels)


def matrix_columns(matrix: RValue) -> list[tuple[str | None, RValue]]:
    """Return each column with its name, if it has one."""
    n_rows, count = matrix.attribute("dim")
    if n_rows * count != len(matrix.content):
        raise damaged("a matrix does not have one value for each cell")
    names = _dimension_names(matrix, 1)
    parts = matrix.content.reshape(count, n_rows) if n_rows else ()
    return [
        (names[at] if names else None, RValue(matrix.type, part, matrix.attributes))
        for at, part in enumerate(parts)
    ]


def _columns(value: RValue, name: str, options: Options) -> Iterator[tuple[str, RValue]]:
    """Yield a column, or those of a table inside it, named as R's data.frame() names them."""
    prefix = f"{name}." if name else ""
    if "data.frame" in value.attribute("class"):
        for label, column in zip(value.attribute("names"), value.content, strict=True):
            yield from _columns(column, prefix + (label or ""), options)
    elif value.type not in _USABLE or len(value.attribute("dim")) > 2:
        if options.used(name):
            raise InputError(
                f"Column {name or 'V1'!r} is a list or another type that models cannot use. "
                "In R, drop it or make it a plain vector."
            )
    elif is_table(value):
        parts = matrix_columns(value)
        for at, (label, part) in enumerate(parts, 1):
            full = prefix + (label or (str(at) if name else f"V{at}"))
            yield name if name and len(parts) == 1 else full, part
    else:
        yield name, value


def as_vector(value: RValue) -> Any:
    """Convert a vector, keeping factors, dates and missing values. A difftime is its numbers."""
    if value.type == "double" and not value.attributes and not np.isnan(value.content).any():
        return value.content
    values, classes = np.ma.getdata(value.content), value.attribute("class")
    missing = np.ma.getmaskarray(value.content)
    if "haven_labelled_spss" in classes:
        missing = missing | _declared_missing(values, value)
    if value.type == "character":
        return pd.Series(values).mask(missing)
    if "factor" in classes:
        levels = value.attribute("levels")
        if None in levels:  # addNA's level, which pandas cannot hold
            levels[levels.index(None)] = "<NA>"
        codes: Any = np.where(missing, 0, values) - 1
        return pd.Categorical.from_codes(codes, pd.Index(levels), "ordered" in classes)
    if "integer64" in classes:  # bit64 keeps its integers in the bits of doubles
        values = values.view(np.int64)
        missing = values == np.iinfo(np.int64).min
    elif value.type == "double" or {"Date", "POSIXct"} & set(classes):
        values = np.where(missing | np.isnan(values), np.nan, values)  # R's NA is a signalling NaN
        if "POSIXct" in classes:
            return _times(values, value.attribute("tzone"))
        return _dates(values) if "Date" in classes else values
    values = values.astype(np.int64) if value.type == "integer" else values
    return with_missing(values[~missing], missing)


def _declared_missing(values: Any, value: RValue) -> BoolArray:
    """Flag the codes that an SPSS file declares missing, as haven's `is.na` does."""
    missing = np.isin(values, value.attribute("na_values"))
    if bounds := value.attribute("na_range"):
        missing |= (values >= bounds[0]) & (values <= bounds[1])
    return missing


def _dates(days: FloatArray) -> Any:
    """Return dates, or R's numbers where some are no calendar day, such as a mean of dates."""
    missing = np.isnan(days)
    whole = np.clip(np.where(missing, 0, days), _FIRST_DAY, _LAST_DAY).astype(np.int32)
    if not (missing | (whole == days)).all():
        return days
    return pd.arrays.ArrowExtensionArray(pa.array(whole, pa.date32(), mask=missing))


def _times(seconds: FloatArray, zones: list[str]) -> Any:
    microseconds = np.rint(np.where(np.abs(seconds) < 9e12, seconds, np.nan) * 1e6)
    times = pd.Series(microseconds.astype("M8[us]")).dt.tz_localize("UTC")
    return times.dt.tz_convert(_zone(zones[0] if zones and zones[0] else "UTC"))


def _zone(name: str) -> str | datetime.timezone:
    """Find R's time zone. As in R, an unknown one is UTC, and "GMT+1" is an hour behind it."""
    try:
        return zoneinfo.ZoneInfo(name).key
    except (zoneinfo.ZoneInfoNotFoundError, ValueError, OSError):
        offset = re.fullmatch(r"[A-Za-z]{3,}([-+]?)(1?\d)(?::([0-5]\d))?", name)
    if not offset:
        return "UTC"
    behind = datetime.timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0))
    return datetime.timezone(behind if offset[1] == "-" else -behind)
