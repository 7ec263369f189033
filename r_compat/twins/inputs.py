"""Callers' vectors and tables, shaped for R, and R's labels turned back into the caller's."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import argument_error
from pycaretfolds.core.errors import InputError, suggestion
from pycaretfolds.core.tables import mark_unlabelled, reject_other_order
from r_compat import session
from r_compat.values import from_polars


def table_of(data: Any, name: str) -> pd.DataFrame:
    """Return a table with text for column names; R calls unnamed columns V1, V2 and so on."""
    sources = data.values() if isinstance(data, Mapping) else [data]
    is_labelled = any(isinstance(source, pd.Series | pd.DataFrame) for source in sources)
    table = _table_of(data, name)
    return table if is_labelled else mark_unlabelled(table)


def _table_of(data: Any, name: str) -> pd.DataFrame:
    data = from_polars(data) if hasattr(data, "to_pandas") else data
    if not isinstance(data, pd.DataFrame | pd.Series | Mapping | np.ndarray | list | tuple):
        raise argument_error(name, "a table", data)
    try:
        table = pd.DataFrame(_by_position(data, name) if isinstance(data, Mapping) else data)
    except ValueError as error:
        raise InputError(f"`{name}` is not a table: {error}.") from error
    table.attrs = getattr(data, "attrs", {})  # the units of difftime columns
    for position, dtype in enumerate(table.dtypes):
        if _is_dictionary(dtype):
            table.isetitem(position, _as_factor(table.iloc[:, position]).array)
    if isinstance(table.columns, pd.RangeIndex) and not isinstance(data, pd.DataFrame):
        return table.rename(columns=lambda position: f"V{position + 1}")
    return table.rename(columns=str)


def _by_position(columns: Mapping[Any, Any], name: str) -> dict[Any, Any]:
    """Keep pandas from joining Series on their labels. The first lends the table its index."""
    series = [(label, part) for label, part in columns.items() if isinstance(part, pd.Series)]
    paired = dict(columns)
    for label, part in series[1:]:
        first_label, first = series[0]
        reject_other_order(part, f"{name}[{label!r}]", first, f"{name}[{first_label!r}]")
        paired[label] = part.set_axis(first.index)
    return paired


def vector_of(values: Any, name: str) -> pd.Series:
    """Return a vector, or the one column of a table."""
    values = from_polars(values) if hasattr(values, "to_pandas") else values
    dimensions = getattr(values, "ndim", 1)
    if dimensions == 2 and values.shape[1] == 1:
        return vector_of(pd.DataFrame(values).iloc[:, 0], name)
    is_vector = pd.api.types.is_list_like(values, allow_sets=False) and dimensions == 1
    if not is_vector or isinstance(values, Mapping):
        raise argument_error(name, "a vector, or a table of one column", values)
    vector: pd.Series = pd.Series(values)
    return _as_factor(vector) if _is_dictionary(vector.dtype) else vector


def _is_dictionary(dtype: object) -> bool:
    return isinstance(dtype, pd.ArrowDtype) and str(dtype).startswith("dictionary")


def _as_factor(column: Any) -> pd.Series:
    """An Arrow dictionary is a factor, whose levels are those of each chunk in turn."""
    coded = column.array.__arrow_array__()
    levels = pd.Series([level for chunk in coded.chunks for level in chunk.dictionary.to_pylist()])
    labels = pd.Categorical(coded.to_pylist(), levels.dropna().unique(), coded.type.ordered)
    return pd.Series(labels, column.index, name=column.name)


def per_row(value: object, name: str, table: pd.DataFrame) -> pd.Series | None:
    """Read an argument that is None, a column's name, or one value per row."""
    if value is None:
        return None
    if isinstance(value, str) and value not in table:
        raise argument_error(name, "the name of a column", value, suggestion(value, table.columns))
    vector = table[value] if isinstance(value, str) else vector_of(value, name)
    if len(vector) != len(table):  # R would recycle it
        raise InputError(f"`{name}` must have {len(table)} values, but it has {len(vector)}.")
    reject_other_order(value, name, table, "data")
    return vector


def without_none(arguments: Mapping[str, object]) -> dict[str, Any]:
    """Leave None's arguments to R's defaults, and spell the others as R does, with dots."""
    return {name.replace("_", "."): value for name, value in arguments.items() if value is not None}


def formula_text(formula: object) -> str:
    """Check for text. R checks the rest."""
    if not isinstance(formula, str):
        raise argument_error("formula", 'text such as "y ~ x"', formula)
    return formula


def matrix_table(found: Mapping[str, Any], index: Any) -> pd.DataFrame:
    """Label a matrix that R sent as `cells` and `names`."""
    return pd.DataFrame(found["cells"], index, list(found["names"]))


@dataclass(frozen=True)
class Labels:
    """R's levels are text. `originals` has the value behind each: True for "TRUE", 1 for "1"."""

    originals: Mapping[str, Any]

    @classmethod
    def of(cls, *columns: pd.Series) -> "Labels":
        originals: dict[str, Any] = {}
        for column in columns:
            is_factor = isinstance(column.dtype, pd.CategoricalDtype)
            values = column.cat.categories if is_factor else pd.Index(column.dropna().unique())
            levels = session.call("levels", pd.Categorical([], values))
            originals.update(zip(levels, values.tolist(), strict=True))
        return cls(originals)

    def one(self, level: str) -> Any:
        return self.originals.get(level, level)

    def each(self, levels: Iterable[str]) -> list[Any]:
        return [self.one(level) for level in levels]

    def vector(self, values: Any) -> Any:
        """Relabel a factor. Anything else passes."""
        if not isinstance(values, pd.Categorical):
            return values
        return values.rename_categories(self.one)

    def predictions(self, table: pd.DataFrame) -> pd.DataFrame:
        """Relabel caret's `pred`, `obs` and class columns, and count `rowIndex` from 0."""
        changed = {name: self.vector(table[name].values) for name in ("pred", "obs")}
        if "rowIndex" in table:
            changed["rowIndex"] = table["rowIndex"] - 1
        return table.assign(**changed).reset_index(drop=True).rename(columns=self.one)
