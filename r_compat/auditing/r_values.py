"""R's serialised vectors, lists and tables in Python's types, as r_compat's bridge gives them."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from pycaretfolds.core.indexes import index_of
from pycaretfolds.files.options import Options
from pycaretfolds.files.r_objects import RValue
from pycaretfolds.files.r_tables import as_table, as_vector, row_names

_LENIENT = Options(used=lambda name: False)
# Names of terms and statistics recur from call to call. Those of rows seldom do.
_MOST_NAMES_SHARED = 100


def python_value(value: RValue) -> Any:
    """Convert to arrays (Series if named), DataFrames, dicts and lists."""
    if value.type == "NULL":
        return None
    if "data.frame" in value.attribute("class"):
        return as_table(value, _LENIENT, _row_labels(value))
    names = value.attribute("names")
    if value.type == "list":
        items = [python_value(item) for item in value.content]
        return dict(zip(names, items, strict=True)) if "names" in value.attributes else items
    vector = value.content if value.type == "character" else as_vector(value)
    if "dim" in value.attributes:
        return _array(np.asarray(vector), value)
    return pd.Series(vector, _labels(names)) if names else vector


def _row_labels(table: RValue) -> Any:
    stored = table.attributes["row.names"]
    if stored.type == "integer" and not np.ma.is_masked(stored.content):
        return pd.Index(stored.content, dtype="int64")
    names = row_names(table)
    return names + 1 if isinstance(names, pd.RangeIndex) else _labels(names)


def _array(cells: Any, value: RValue) -> Any:
    array = cells.reshape(value.attribute("dim"), order="F")
    if "dimnames" not in value.attributes or array.ndim > 2:
        return array
    titles = value.attributes["dimnames"].attribute("names") or [None, None]
    axes: list[Any] = [
        None if names.content is None else _index(names.content).rename(title or None)
        for names, title in zip(value.attributes["dimnames"].content, titles, strict=False)
    ]
    if "table" not in value.attribute("class") and axes[0] is not None:
        axes[0] = _labels(value.attributes["dimnames"].content[0].content)
    return pd.Series(array, *axes) if array.ndim == 1 else pd.DataFrame(array, *axes)


def _labels(names: "Sequence[str] | pd.Index[Any]") -> Any:
    """R's row numbers may be text or integers. Make them integers, so that they compare."""
    texts: Any = np.asarray(names, object)
    try:
        if len(texts) and str(int(texts[0])) == texts[0]:
            return pd.Index(texts.astype(np.int64), dtype=np.int64)
    except (TypeError, ValueError, OverflowError):
        pass
    return _index(texts)


def _index(names: Any) -> pd.Index:
    return index_of(names) if 0 < len(names) <= _MOST_NAMES_SHARED else pd.Index(names)


def single(value: RValue | None) -> Any:
    """Return the first element of a vector, or None."""
    return None if value is None or value.content is None else value.content[:1].tolist()[0]


def r_value(value: str | Sequence[str] | Mapping[str, Any]) -> RValue:
    """Convert text, lists of text, and dicts of those or of `RValue`s."""
    if isinstance(value, Mapping):
        items = [item if isinstance(item, RValue) else r_value(item) for item in value.values()]
        return RValue("list", items, {"names": RValue.texts(*value)})
    return RValue.texts(*([value] if isinstance(value, str) else value))
