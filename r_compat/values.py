"""Values to and from R, built explicitly: rpy2's own rules lose NA and factor levels."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from pycaretfolds.core.errors import InputError, warn
from r_compat.errors import RWarning
from r_compat.objects import Callback, RObject

_NA_INTEGER = -(2**31)
_NA_REAL = np.array([0x7FF00000000007A2], np.uint64).view(np.float64)[0]
_NUMBERS = ("floating", "mixed-integer-float", "decimal", "integer-na", "empty")
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_LARGEST_EXACT = 2**53
_LEAST_SPELT_ALIKE = 10**15
_FIRST_DAY, _LAST_DAY = -719_162, 2_932_896  # Python's dates are in the years 1 to 9999
# Under this key, a table's `attrs` give the unit of each column of numbers that is a difftime.
_UNITS = "difftime_units"


class Converter:
    """Converts with rpy2's low-level interface, which needs no per-thread set-up."""

    def __init__(self, rinterface: Any, functions: Any, register: Callable[[Any], int]) -> None:
        self._r = rinterface
        self._functions = functions
        self._register = register

    def to_r(self, value: Any) -> Any:
        """Convert a scalar, vector, matrix, table, dict (a named list) or list of those."""
        if value is None:
            return self._r.NULL
        if isinstance(value, RObject):
            if value.sexp is None:
                value.sexp = self._r.baseenv["unserialize"](self.to_r(value.serialised))
            return value.sexp
        if isinstance(value, Callback):
            return self._functions["as_callback"](self._register(value.function))
        if isinstance(value, bytes):
            return self._r.ByteSexpVector.from_memoryview(memoryview(value))
        if hasattr(value, "to_pandas"):
            value = from_polars(value)
        if isinstance(value, pd.DataFrame):
            columns = [column for _, column in value.items()]
            table = self.to_list(columns, [str(label) for label in value.columns])
            return self._functions["as_table"](table, len(value))
        if isinstance(value, Mapping):
            return self.to_list(list(value.values()), [str(key) for key in value])
        if isinstance(value, np.ndarray) and value.ndim == 2:
            return self._r.baseenv["matrix"](self.to_r(value.ravel("F")), *value.shape)
        if isinstance(value, list | tuple) and not all(map(pd.api.types.is_scalar, value)):
            return self.to_list(value)
        if pd.api.types.is_scalar(value):
            value = [value]
        if not pd.api.types.is_list_like(value, allow_sets=False) or getattr(value, "ndim", 1) > 1:
            raise InputError(f"A {type(value).__name__} cannot be passed to R.")
        return self._vector(value if isinstance(value, pd.Series) else pd.Series(value))

    def to_list(self, items: Sequence[Any], names: Sequence[str] | None = None) -> Any:
        """Build an R list, with names if any are given."""
        result = self._r.ListSexpVector([self.to_r(item) for item in items])
        if names is not None and any(names):
            result.do_slot_assign("names", self._strings(names))
        return result

    def _vector(self, column: pd.Series) -> Any:
        if isinstance(column.dtype, pd.ArrowDtype) and str(column.dtype).startswith("dictionary"):
            column = column.array.__arrow_array__().to_pandas()
        if isinstance(column.dtype, pd.CategoricalDtype | pd.IntervalDtype):
            return self._factor(pd.Categorical(column))
        contents = pd.api.types.infer_dtype(column, skipna=True)
        if contents == "string":
            positions, distinct = pd.factorize(column)
            return self._r.baseenv["["](self._strings(list(distinct)), self._positions(positions))
        if contents == "boolean":
            return self._r.baseenv["as.logical"](self._reals(column))
        unit = column.attrs.get(_UNITS, {}).get(column.name)
        if unit is not None and contents in ("integer", *_NUMBERS):
            return self._r.baseenv[".difftime"](self._reals(column), unit)
        if contents == "integer":
            return self._integers(column)
        if contents in _NUMBERS:
            return self._reals(column)
        if contents in ("timedelta", "timedelta64"):
            seconds = self._reals(pd.to_timedelta(column).dt.total_seconds())
            return self._r.baseenv[".difftime"](seconds, "secs")
        if contents == "date":
            dates = np.array(column.astype(object).where(column.notna(), None), "datetime64[D]")
            return self._r.baseenv[".Date"](self._elapsed(dates, "D"))
        if contents in ("datetime", "datetime64"):
            times = pd.DatetimeIndex(pd.to_datetime(column, utc=True)).tz_localize(None)
            return self._r.baseenv[".POSIXct"](self._elapsed(times.to_numpy(), "s"), "UTC")
        raise InputError(f"A vector of {contents} values cannot be passed to R. Convert it first.")

    def _factor(self, labels: pd.Categorical) -> Any:
        levels = labels.categories
        contents = levels.inferred_type
        is_long = contents == "integer" and max(map(abs, levels), default=0) >= _LEAST_SPELT_ALIKE
        if is_long or contents in ("interval", "period", "mixed", "mixed-integer"):
            levels = levels.map(str)
        spelt = self._r.baseenv["as.character"](self.to_r(levels))
        if self._r.baseenv["anyDuplicated"](spelt)[0]:
            raise InputError("A Categorical has different labels that R spells alike. Rename them.")
        codes = self._positions(labels.codes)
        return self._functions["as_factor"](codes, spelt, bool(labels.ordered))

    def _integers(self, column: pd.Series) -> Any:
        """R's integers have 32 bits, so larger ones become doubles, as they do in `read.csv`."""
        present = column.dropna()
        largest = max(-int(present.min()), int(present.max())) if len(present) else 0
        if largest < -_NA_INTEGER:
            return self._r.baseenv["as.integer"](self._reals(column))
        if largest > _LARGEST_EXACT and present.astype(float).nunique() < present.nunique():
            warn(
                "R rounds integers above 2^53, which makes some of these equal. "
                "If they are identifiers, pass them as text.",
                RWarning,
            )
        return self._reals(column)

    def _elapsed(self, times: Any, unit: Any) -> Any:
        return self._reals(pd.Series((times - np.datetime64(0, unit)) / np.timedelta64(1, unit)))

    def _reals(self, column: pd.Series) -> Any:
        values = column.to_numpy(dtype=np.float64, na_value=np.nan)
        values = np.where(np.isnan(values), _NA_REAL, values)
        return self._r.FloatSexpVector.from_memoryview(values.data)

    def _positions(self, codes: Any) -> Any:
        positions = np.where(codes < 0, _NA_INTEGER, codes.astype(np.int32) + 1).astype(np.intc)
        return self._r.IntSexpVector.from_memoryview(positions.data)

    def _strings(self, texts: Sequence[str]) -> Any:
        if found := _UNSTORABLE.search("".join(texts)):
            raise InputError(f"R cannot hold text with the character {found[0]!r}. Remove it.")
        return self._r.StrSexpVector(texts)

    def to_python(self, value: Any) -> Any:
        """Convert to arrays (Series if named), DataFrames, dicts and lists, or an `RObject`."""
        kind = value.typeof.name
        if kind == "NILSXP":
            return None
        if kind == "RAWSXP":
            return np.asarray(value).tobytes()
        if kind not in ("VECSXP", "REALSXP", "INTSXP", "LGLSXP", "STRSXP", "CPLXSXP"):
            return RObject(value)
        attributes = {name: value.do_slot(name) for name in value.list_attrs()}
        classes = list(attributes.get("class", ()))
        names = (
            list(self._plain_vector(attributes["names"], "STRSXP"))
            if "names" in attributes
            else None
        )
        if kind == "VECSXP":
            items = [self.to_python(item) for item in value]
            if "data.frame" in classes:
                return self._table(value, items, names or [])
            return items if names is None else dict(zip(names, items, strict=True))
        vector = self._plain_vector(value, kind)
        if "dim" in attributes:
            return self._array(vector, attributes)
        vector = self._classed_vector(vector, classes, attributes)
        return vector if names is None else pd.Series(vector, index=names)

    def _plain_vector(self, value: Any, kind: str) -> Any:
        if kind == "STRSXP":
            # rpy2 reads the two letters "NA" and a missing string alike, so R is asked.
            missing = self._plain_vector(self._r.baseenv["is.na"](value), "LGLSXP")
            texts = np.array(list(self._r.baseenv["enc2utf8"](value)), object)
            return np.where(missing, None, texts)  # type: ignore[call-overload]
        if kind == "CPLXSXP":
            parts = [self._plain_vector(self._r.baseenv[p](value), "REALSXP") for p in ("Re", "Im")]
            return np.column_stack(parts).view(complex).ravel()
        stored = np.float64 if kind == "REALSXP" else np.int32
        values = np.array(value.memoryview(), stored).ravel("F") if len(value) else np.zeros(0)
        if kind == "REALSXP":
            return np.where(np.isnan(values), np.nan, values)  # R's NA is a signalling NaN
        missing = values == _NA_INTEGER
        if kind == "LGLSXP":
            return pd.arrays.BooleanArray(values != 0, missing) if missing.any() else values != 0
        values = values.astype(np.int64)
        return pd.arrays.IntegerArray(values, missing) if missing.any() else values

    def _classed_vector(self, vector: Any, classes: list[str], attributes: dict[str, Any]) -> Any:
        if "factor" in classes:
            codes: Any = pd.Series(vector).fillna(0).to_numpy(np.int64) - 1
            levels = self._plain_vector(attributes["levels"], "STRSXP")
            return pd.Categorical.from_codes(codes, pd.Index(levels), "ordered" in classes)
        if "Date" in classes:
            return _dates(vector)
        if "POSIXct" in classes:
            return _after(np.datetime64(0, "us"), vector)
        if "difftime" in classes and attributes["units"][0] == "secs":
            return _after(np.timedelta64(0, "us"), vector)
        return vector

    def _array(self, vector: Any, attributes: dict[str, Any]) -> Any:
        shape = tuple(attributes["dim"])
        array = np.asarray(vector).reshape(shape, order="F")
        if "dimnames" not in attributes or len(shape) > 2:
            return array
        labels = [self.to_python(names) for names in attributes["dimnames"]]
        if len(shape) == 1:
            return pd.Series(array, index=labels[0])
        return pd.DataFrame(array, index=labels[0], columns=labels[1])

    def _table(self, value: Any, columns: list[Any], names: list[str]) -> pd.DataFrame:
        labels = self.to_python(self._r.baseenv["attr"](value, "row.names"))
        table = pd.DataFrame(
            {
                position: getattr(column, "values", column)
                for position, column in enumerate(columns)
            },
            index=labels if labels.dtype == object else range(len(labels)),
        )
        units = {
            name: column.do_slot("units")[0]
            for name, column in zip(names, value, strict=True)
            if "difftime" in column.rclass
        }
        table.attrs.update({_UNITS: units} if units else {})
        return table.set_axis(names, axis=1)


def _dates(amounts: Any) -> Any:
    """Return dates, unless some are not whole days, which only R's numbers can hold."""
    days = pd.Series(amounts).to_numpy(np.float64, na_value=np.nan)
    is_day = (days == np.floor(days)) & (days >= _FIRST_DAY) & (days <= _LAST_DAY)
    return days.astype("datetime64[D]").astype(object) if (is_day | np.isnan(days)).all() else days


def _after(origin: Any, amounts: Any) -> Any:
    """Add seconds, to the microsecond: R's doubles hold no more."""
    seconds = pd.Series(amounts).to_numpy(np.float64, na_value=np.nan)
    known = np.isfinite(seconds)
    steps = np.rint(np.where(known, seconds, 0) * 1e6).astype(np.int64).astype("timedelta64[us]")
    return pd.array(origin + np.where(known, steps, np.timedelta64("NaT", "us")))


def from_polars(data: Any) -> Any:
    """An Enum is an unordered factor. A Categorical, which has no level order, is text."""
    if hasattr(data, "get_columns"):
        return pd.DataFrame({column.name: from_polars(column) for column in data.get_columns()})
    converted, dtype = data.to_pandas(), str(getattr(data, "dtype", ""))
    if dtype.startswith("Enum"):
        return converted.cat.as_unordered()
    return converted.astype(object) if dtype.startswith("Categorical") else converted
