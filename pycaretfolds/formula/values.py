"""The values that expressions in a formula have, and how a table's columns become them."""

import datetime
import functools
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd

from pycaretfolds.core.arrays import BoolArray, FloatArray
from pycaretfolds.core.errors import InputError
from pycaretfolds.core.tables import as_floats, as_list, kind_of
from pycaretfolds.formula.limits import MOST_LEVELS, too_many_levels
from pycaretfolds.rbase.factor import (
    Factor,
    as_factor,
    collated,
    distinct_values,
    labels_as_found,
    spelt,
)
from pycaretfolds.rbase.times import SECONDS_IN

Meaning = Literal["numbers", "booleans", "dates", "date-times", "durations"]

SECONDS_PER_DAY = SECONDS_IN["days"]
_EPOCH = datetime.datetime(1970, 1, 1)


@dataclass(frozen=True, eq=False)
class Numbers:
    """Anything R stores as numbers, as float64 with NaN for missing.

    Dates are days and date-times seconds, both since 1970. Unless `per_row`, it is a constant.
    `integer` matters only to labels: R spells the integer 100000 in full, and the double 1e+05.
    `unit` is that of what R would hold as a difftime.
    """

    values: FloatArray
    meaning: Meaning = "numbers"
    per_row: bool = True
    integer: bool = False
    unit: str | None = None


@dataclass(frozen=True, eq=False)
class Text:
    """Strings, which become a factor only when a term needs one."""

    values: pd.Series
    per_row: bool = True


@dataclass(frozen=True, eq=False)
class Basis:
    """Columns that act as one variable. Each is named by the variable's label and its suffix.

    They are made on first use, by when the whole formula is known to fit in memory.
    """

    suffixes: tuple[str, ...]
    make: Callable[[], Iterable[FloatArray]]

    @functools.cached_property
    def columns(self) -> tuple[FloatArray, ...]:
        with np.errstate(all="ignore"):
            return tuple(self.make())


Value = Numbers | Text | Factor | Basis


def described(value: Value) -> str:
    """Name a value's kind, for messages."""
    if isinstance(value, Numbers):
        return value.meaning
    return {Text: "text", Factor: "a factor", Basis: "several columns"}[type(value)]


def is_per_row(value: Value) -> bool:
    """Tell a value with one element for each row from a constant."""
    return value.per_row if isinstance(value, Numbers | Text) else True


def missing_in(value: Value) -> BoolArray:
    """Flag the missing elements."""
    if isinstance(value, Factor):
        return value.codes < 0
    if isinstance(value, Text):
        return np.asarray(value.values.array.isna())
    if isinstance(value, Numbers):
        return np.isnan(value.values)
    return functools.reduce(np.logical_or, map(np.isnan, value.columns))


def from_column(column: pd.Series, name: str, unit: str | None) -> Value:
    """Read a column, whose numbers are a difftime if they have a `unit`. float64 is not copied."""
    kind = kind_of(column, name)
    if kind == "factor":
        return as_factor(column, name)
    if kind == "text":
        return Text(column)
    if kind == "time":
        return _from_times(column, name)
    if kind == "logical":
        return Numbers(as_floats(column), "booleans")
    return Numbers(as_floats(column), integer=column.dtype.kind in "iu", unit=unit)


def _from_times(column: pd.Series, name: str) -> Numbers:
    contents = pd.api.types.infer_dtype(column, skipna=True)
    if column.dtype.kind == "m" or contents.startswith("timedelta"):
        seconds = as_floats(pd.to_timedelta(column).dt.total_seconds())
        return Numbers(seconds, "durations", unit="secs")
    if contents not in ("date", "datetime", "datetime64"):
        raise InputError(
            f"`{name}` holds {contents} values, which R has no numbers for. "
            "Convert them to dates, numbers or text."
        )
    if contents == "date":  # pandas 2 cannot convert dates past 2262, such as 9999-12-31
        codes, dates = pd.factorize(column)
        days = [date.toordinal() - _EPOCH.toordinal() for date in dates]
        return Numbers(np.array([*days, np.nan])[codes], "dates")
    moments = pd.to_datetime(column, utc=True).dt.tz_localize(None).to_numpy()
    return Numbers((moments - np.datetime64(0, "s")) / np.timedelta64(1, "s"), "date-times")


def to_column(value: Numbers | Text | Factor) -> pd.Series:
    """Return a value as pandas holds its kind. Times stay numbers."""
    if isinstance(value, Factor):
        return pd.Series(value.to_pandas())
    if isinstance(value, Text):
        return value.values
    if value.meaning != "booleans":
        return pd.Series(value.values, copy=False)
    missing, true = np.isnan(value.values), value.values == 1
    return pd.Series(pd.arrays.BooleanArray(true, missing) if missing.any() else true)


def to_factor(value: Numbers | Text | Factor, label: str, most: float = MOST_LEVELS) -> Factor:
    """R's `as.factor`. Too many levels are refused before the slow work of sorting them."""
    if isinstance(value, Factor):
        return value
    codes, distinct = distinct_values(to_column(value))
    if len(distinct) > most:
        raise InputError(
            f"A factor may have at most {MOST_LEVELS:,} levels, but "
            + too_many_levels(label, len(distinct))
        )
    if isinstance(value, Text):
        return collated(spelt(codes, as_list(distinct), False, label))
    found = pd.Series(distinct)
    if value.meaning in ("dates", "date-times"):
        seconds = np.floor(found) * SECONDS_PER_DAY if value.meaning == "dates" else found
        found = pd.Series([_spelt_time(elapsed, label) for elapsed in seconds], dtype=object)
    elif value.integer and (found.abs() < 2**31).all():
        found = found.astype(np.int64)
    ranked = as_factor(found, label)
    return replace(ranked, codes=np.append(ranked.codes, -1).astype(np.int32)[codes])


def _spelt_time(seconds: float, label: str) -> str:
    try:
        return str(_EPOCH + datetime.timedelta(seconds=seconds)).removesuffix(" 00:00:00")
    except OverflowError:
        raise InputError(f"{label} needs dates in the years 1 to 9999. Check the units.") from None


def to_labels(value: Numbers | Text | Factor, label: str) -> Factor:
    """Code a value by its spelling, where the order of levels does not matter."""
    if isinstance(value, Text):
        return labels_as_found(value.values, label)
    return to_factor(value, label, most=np.inf)


def to_text(value: Numbers | Text | Factor, label: str) -> Text:
    """R's `as.character`."""
    if isinstance(value, Text):
        return value
    labels = to_labels(value, label)
    texts = np.array([*labels.levels, None], object)[labels.codes]
    return Text(pd.Series(texts, dtype=object), is_per_row(value))
