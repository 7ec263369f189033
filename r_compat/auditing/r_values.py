"""R's serialised vectors, lists and tables in Python's types, as r_compat's bridge gives them."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from pycaretfolds.files.options import Options
from pycaretfolds.files.r_objects import RValue
from pycaretfolds.files.r_tables import as_table, as_vector


def python_value(value: RValue) -> Any:
    """Convert to arrays (Series if named), DataFrames, dicts and lists."""
    if value.type == "NULL":
        return None
    if "data.frame" in value.attribute("class"):
        table = as_table(value, Options(used=lambda name: False))
        is_counted = isinstance(table.index, pd.RangeIndex)
        table.index = pd.RangeIndex(1, len(table) + 1) if is_counted else _labels(table.index)
        return table
    names = value.attribute("names")
    if value.type == "list":
        items = [python_value(item) for item in value.content]
        return dict(zip(names, items, strict=True)) if "names" in value.attributes else items
    vector = value.content if value.type == "character" else as_vector(value)
    if "dim" in value.attributes:
        return _array(np.asarray(vector), value)
    return pd.Series(vector, _labels(names)) if names else vector


def _array(cells: Any, value: RValue) -> Any:
    array = cells.reshape(value.attribute("dim"), order="F")
    if "dimnames" not in value.attributes or array.ndim > 2:
        return array
    titles = value.attributes["dimnames"].attribute("names") or [None, None]
    axes = [
        None if names.content is None else pd.Index(names.content, name=title or None)
        for names, title in zip(value.attributes["dimnames"].content, titles, strict=False)
    ]
    if "table" not in value.attribute("class") and axes[0] is not None:
        axes[0] = _labels(axes[0])
    return pd.Series(array, *axes) if array.ndim == 1 else pd.DataFrame(array, *axes)


def _labels(names: "Sequence[str] | pd.Index[Any]") -> Any:
    """R's row numbers may be text or integers. Make them integers, so that they compare."""
    texts: Any = np.asarray(names, object)
    try:
        if len(texts) and str(int(texts[0])) == texts[0]:
            return pd.Index(texts.astype(np.int64), dtype=np.int64)
    except (TypeError, ValueError, OverflowError):
        pass
    return pd.Index(texts)


def single(value: RValue | None) -> Any:
    """Return the first element of a vector, or None."""
    return None if value is None or value.content is None else value.content[:1].tolist()[0]


def r_value(value: str | Sequence[str] | Mapping[str, Any]) -> RValue:
    """Convert text, lists of text, and dicts of those or of `RValue`s."""
    if isinstance(value, Mapping):
        items = [item if isinstance(item, RValue) else r_value(item) for item in value.values()]
        return RValue("list", items, {"names": RValue.texts(*value)})
    return RValue.texts(*([value] if isinstance(value, str) else value))
