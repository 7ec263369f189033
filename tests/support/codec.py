"""R's answers as JSON at full precision, and fingerprints of the questions."""

import gzip
import hashlib
import json
from collections.abc import Mapping

import numpy as np
import pandas as pd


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
    if pd.api.types.is_scalar(value):
        return (
            None if pd.isna(value) else f"{value:.9g}" if isinstance(value, float) else str(value)
        )
    if isinstance(value.dtype, pd.CategoricalDtype):
        labels = pd.Categorical(value)
        return _outline([labels.codes, labels.categories.tolist(), labels.ordered])
    if isinstance(value.dtype, np.dtype) and value.dtype.kind in "fiub":
        floats = np.nan_to_num(np.asarray(value, float)).ravel()
        return hashlib.sha256((floats.view(np.uint64) + 2**19) >> 20).hexdigest()
    return _outline(list(value))


def read(path):
    return json.loads(gzip.decompress(path.read_bytes()))


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(gzip.compress(json.dumps(content, separators=(",", ":")).encode(), mtime=0))
