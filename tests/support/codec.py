"""R's answers as JSON at full precision, and fingerprints of the questions."""

import hashlib
import json
from collections.abc import Mapping

import numpy as np
import pandas as pd

_WIDTH = 100
_VALUES_PER_LINE = 10


def encode(value):
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, pd.DataFrame):
        columns = [encode(column.values) for _, column in value.items()]
        return {"table": columns, "names": _labels(value.columns), "rows": _labels(value.index)}
    if isinstance(value, pd.Series):
        return {"series": encode(value.values), "names": _labels(value.index)}
    if isinstance(value, pd.Categorical):
        levels = value.categories.tolist()
        return {"codes": value.codes.tolist(), "levels": levels, "ordered": bool(value.ordered)}
    if isinstance(value, dict):
        return {"dict": {key: encode(item) for key, item in value.items()}}
    if isinstance(value, list):
        return [encode(item) for item in value]
    if isinstance(value, np.ndarray) and value.dtype != object:
        return {"array": value.tolist(), "dtype": str(value.dtype)}
    items = np.where(pd.isna(value), None, np.asarray(value, object)).tolist()
    if isinstance(value, pd.arrays.IntegerArray | pd.arrays.BooleanArray):
        return {"nullable": items, "dtype": str(value.dtype)}
    return {"array": items, "dtype": "object"}


def _labels(index):
    return len(index) if isinstance(index, pd.RangeIndex) else index.tolist()


def _index(labels):
    return pd.RangeIndex(labels) if isinstance(labels, int) else pd.Index(labels)


def decode(stored):
    match stored:
        case {"table": columns, "names": names, "rows": rows}:
            table = pd.DataFrame(dict(enumerate(map(decode, columns))), index=_index(rows))
            return table.set_axis(_index(names), axis=1)
        case {"series": values, "names": names}:
            return pd.Series(decode(values), index=_index(names))
        case {"codes": codes, "levels": levels, "ordered": ordered}:
            return pd.Categorical.from_codes(codes, levels, ordered)
        case {"dict": items}:
            return {key: decode(item) for key, item in items.items()}
        case {"array": items, "dtype": dtype}:
            return np.array(items, dtype)
        case {"nullable": items, "dtype": dtype}:
            return pd.array(items, dtype)
        case list():
            return [decode(item) for item in stored]
    return stored


def fingerprint(*values):
    """Digest a question, ignoring the last bits of floats, which vary between processors."""
    return hashlib.sha256(repr(_outline(values)).encode()).hexdigest()[:12]


def _outline(value):
    if isinstance(value, Mapping | pd.DataFrame):
        return [(str(key), _outline(item)) for key, item in value.items()]
    if isinstance(value, list | tuple | range):
        return [_outline(item) for item in value]
    if isinstance(value, str):
        return f"'{value}'"
    if pd.api.types.is_scalar(value):
        return (
            None if pd.isna(value) else f"{value:.9g}" if isinstance(value, float) else str(value)
        )
    if isinstance(value.dtype, pd.CategoricalDtype):
        labels = pd.Categorical(value)
        return _outline([labels.codes, labels.categories.tolist(), labels.ordered])
    if isinstance(value.dtype, np.dtype) and value.dtype.kind in "fiub":
        floats = np.asarray(value, float).ravel()
        floats = np.where(np.isnan(floats), np.nan, floats)  # a NaN has many bit patterns
        digest = hashlib.sha256((floats.view(np.uint64) + 2**19) >> 20).hexdigest()
        return value.shape, value.dtype.kind == "b", digest
    return _outline(list(value))


def read(path):
    return json.loads(path.read_bytes())


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(f"{_laid_out(content)}\n".encode())


def _laid_out(value, indent=""):
    """Write JSON in which a changed value changes one short line."""
    whole, inner = json.dumps(value, separators=(",", ":")), indent + " "
    if len(whole) <= _WIDTH or not isinstance(value, dict | list):
        return whole
    if isinstance(value, dict):
        lines = [f"{json.dumps(key)}: {_laid_out(item, inner)}" for key, item in value.items()]
    elif any(isinstance(item, dict | list) or len(str(item)) > _WIDTH / 4 for item in value):
        lines = [_laid_out(item, inner) for item in value]
    else:
        starts = range(0, len(value), _VALUES_PER_LINE)
        lines = [",".join(map(json.dumps, value[at : at + _VALUES_PER_LINE])) for at in starts]
    return f"{whole[0]}\n{inner}" + f",\n{inner}".join(lines) + f"\n{indent}{whole[-1]}"
