"""R's data frames and matrices as DataFrames."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from pycaretfolds.core.errors import InputError
from pycaretfolds.files.layout import distinct_names
from pycaretfolds.files.numbers import with_missing
from pycaretfolds.files.opening import chosen_table, parsing
from pycaretfolds.files.options import Options
from pycaretfolds.files.r_objects import RValue, read_r_objects

_SECONDS = {"secs": 1, "mins": 60, "hours": 3600, "days": 86400, "weeks": 604800}


def read_r_table(data: bytes, options: Options) -> pd.DataFrame:
    """Return the table that `table` names among a file's objects, or in a saved list."""
    objects = read_r_objects(data)
    if "" in objects and not _is_table(objects[""]):
        objects = objects[""].items()
    tables = [name for name, value in objects.items() if _is_table(value)]
    table = objects[chosen_table(tables, options.table, "data frames or matrices")]
    with parsing("an R table"):
        columns = list(_columns(table, "", options))
        names = distinct_names([name for name, _ in columns], options)
        frame = pd.DataFrame(dict(zip(names, (values for _, values in columns), strict=True)))
        labels = table.attribute("row.names") or _dimension_names(table, 0)
        counted = not labels or labels[0] is None or labels == list(range(1, len(frame) + 1))
        return frame if counted else frame.set_axis(list(map(str, labels)))


def _is_table(value: RValue) -> bool:
    return "data.frame" in value.attribute("class") or len(value.attribute("dim")) == 2


def _dimension_names(matrix: RValue, axis: int) -> list[str]:
    names = matrix.attributes.get("dimnames")
    labels = names.content[axis].content if names else None
    return [] if labels is None else list(labels)


def matrix_columns(matrix: RValue) -> list[tuple[str | None, Any]]:
    """Return each column with its name, if it has one."""
    n_rows, count = matrix.attribute("dim")
    names = _dimension_names(matrix, 1)
    parts = (matrix.content[at * n_rows : (at + 1) * n_rows] for at in range(count))
    return [(names[at] if names else None, part) for at, part in enumerate(parts)]


def _columns(value: RValue, name: str, options: Options) -> Iterator[tuple[str, Any]]:
    """Yield a column, or those of a table inside it, named as R's data.frame() names them."""
    prefix = f"{name}." if name else ""
    if "data.frame" in value.attribute("class"):
        for label, column in zip(value.attribute("names"), value.content, strict=True):
            yield from _columns(column, prefix + (label or ""), options)
    elif not isinstance(value.content, np.ndarray) or len(value.attribute("dim")) > 2:
        if options.used(name):
            raise InputError(
                f"Column {name!r} is a list or another type that models cannot use. "
                "In R, drop it or make it a plain vector."
            )
    elif _is_table(value):
        parts = matrix_columns(value)
        for at, (label, part) in enumerate(parts, 1):
            full = prefix + (label or (str(at) if name else f"V{at}"))
            yield name if name and len(parts) == 1 else full, as_vector(RValue(part))
    else:
        yield name, as_vector(value)


def as_vector(value: RValue) -> Any:
    """Convert a vector, keeping factors, dates and missing values."""
    values, classes = value.content, value.attribute("class")
    if values.dtype == object:
        return pd.Series(values.tolist())
    missing, values = np.ma.getmaskarray(values), np.ma.getdata(values)
    if "factor" in classes:
        levels = value.attribute("levels")
        if None in levels:  # addNA's level, which pandas cannot hold
            levels[levels.index(None)] = "<NA>"
        codes: Any = np.where(missing, 0, values) - 1
        return pd.Categorical.from_codes(codes, pd.Index(levels), "ordered" in classes)
    if "integer64" in classes:  # bit64 keeps its integers in the bits of doubles
        values = values.view(np.int64)
        missing = values == np.iinfo(np.int64).min
    elif values.dtype.kind == "f":
        values = np.where(np.isnan(values), np.nan, values)  # R's NA is a signalling NaN
    if {"Date", "POSIXct", "difftime"} & set(classes):
        return _times(np.where(missing, np.nan, values), value)
    values = values.astype(np.int64) if values.dtype.kind == "i" else values
    return with_missing(values[~missing], missing)


def _times(counts: Any, value: RValue) -> Any:
    classes = value.attribute("class")
    unit = "days" if "Date" in classes else (value.attribute("units") or ["secs"])[0]
    microseconds = np.rint(np.where(np.isfinite(counts), counts, np.nan) * _SECONDS[unit] * 1e6)
    times = pd.Series(microseconds.astype("m8[us]" if "difftime" in classes else "M8[us]"))
    if "POSIXct" not in classes:
        return times
    zone = (value.attribute("tzone") or [""])[0] or "UTC"
    return times.dt.tz_localize("UTC").dt.tz_convert(zone)
