"""Columns of text as R's integers and doubles."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pycaretfolds.core.arguments import LARGEST_INTEGER
from pycaretfolds.core.arrays import BoolArray, FloatArray
from pycaretfolds.files.doubles import as_r_reads, bytes_of

OTHER_MARK = {".": ",", ",": "."}

#: What a person would call a number, whether or not R would: $1,200, 12 % or (5).
NUMBER_LIKE = (
    r"^[-+\x{2212}(]?\s?\p{Sc}?\s?[-+]?\p{Nd}+(,\d\d)*([.,'’\p{Zs}]\d{3})*([.,]\p{Nd}*)?"
    r"([eE][-+]?\d+)?\p{Zs}?[-%)\p{Sc}]?$"
)

_PROBED_CELLS = 100
_GROUPING = r"'’\p{Zs}"


def among(cells: pa.ChunkedArray, words: Sequence[str]) -> BoolArray:
    """Flag the cells that are one of these words."""
    return np.asarray(pc.is_in(cells, pa.array(words, pa.string())), bool)


def unsigned_pattern(mark: str) -> str:
    """Match what R reads as a number after its sign. NA at the start is never NaN."""
    digits = rf"(?:[0-9]+[{mark}]?[0-9]*|[{mark}][0-9]+)"
    hexadecimal = digits.replace("0-9", "0-9a-f")
    spellings = rf"{digits}(?:e[-+]?[0-9]+)?|0x{hexadecimal}(?:p[-+]?[0-9]+)?|inf|infinity"
    return rf"(?i:{spellings})|(?:Na|n[aA])[nN]"


def number_pattern(mark: str, grouped: bool) -> str:
    """Match a number with this decimal mark and, if `grouped`, marks between thousands."""
    thousands = rf"[1-9]\d{{0,2}}([{OTHER_MARK[mark]}{_GROUPING}]\d{{3}})+([{mark}]\d*)?|"
    return rf"^[-+]?({thousands if grouped else ''}{unsigned_pattern(mark)})$"


def shows_decimal(cells: pa.ChunkedArray, mark: str) -> bool:
    """Say whether some cell has `mark` where it cannot be a mark between thousands."""
    sure = rf"^\s*[-+]?(\d*[{mark}](\d\d?|\d{{4,}}|\d+[eE][-+]?\d+)|(0?|\d{{4,}})[{mark}]\d+)\s*$"
    return bool(pc.any(pc.match_substring_regex(cells, sure)).as_py())


def tidy_numbers(cells: pa.ChunkedArray, na: Sequence[str], mark: str, as_r: bool) -> Any | None:
    """Return at once a column of nothing but plain numbers, none of which can be among `na`."""
    if re.search(r"(?i)\d|inf", "".join(na)) or not len(cells):
        return None
    return _plain_numbers(cells, mark, as_r)


def any_numbers(cells: pa.ChunkedArray, mark: str, as_r: bool, grouped: bool = False) -> Any | None:
    """Return the column if every cell fits `number_pattern`. `as_r` asks for R's rounding."""
    if (values := _plain_numbers(cells, mark, as_r)) is not None:
        return values
    parts, pattern = (cells[:_PROBED_CELLS], cells), number_pattern(mark, grouped)
    if not all(pc.all(pc.match_substring_regex(part, pattern)).as_py() for part in parts):
        return None
    cells = pc.replace_substring_regex(cells, f"[{OTHER_MARK[mark]}{_GROUPING}]", "")
    cells = pc.replace_substring(cells, mark, ".")
    special = pc.match_substring_regex(cells, "[xXaA]").to_numpy()  # hexadecimal, or NaN
    values = _plain_numbers(pc.if_else(special, "0.", cells), ".", as_r)
    assert values is not None
    values[special] = [_hexadecimal(text) for text in cells.filter(special).to_pylist()]
    return values


def _hexadecimal(text: str) -> float:
    try:
        return float.fromhex(text)
    except OverflowError:
        return -np.inf if text.startswith("-") else np.inf


def _plain_numbers(cells: pa.ChunkedArray, mark: str, as_r: bool) -> Any | None:
    values, whole, start = np.empty(len(cells)), True, 0
    if _doubles(pa.concat_arrays(cells[:_PROBED_CELLS].chunks), mark) is None:
        return None
    for chunk in filter(len, cells.chunks):
        if (parsed := _doubles(chunk, mark)) is None:
            return None
        chunk, nearest = parsed
        whole = whole and _are_integers(bytes_of(chunk)[0], nearest)
        values[start : start + len(chunk)] = (
            as_r_reads(chunk, nearest) if as_r and not whole else nearest
        )
        start += len(chunk)
    return values.astype(np.int64) if whole else values


def _doubles(cells: pa.StringArray, mark: str) -> tuple[pa.StringArray, FloatArray] | None:
    if mark == ",":
        data, bounds = bytes_of(cells)
        if (data == ord(".")).any():
            return None
        swapped = data + (data == ord(",")) * np.uint8(ord(".") - ord(","))
        buffers = map(pa.py_buffer, (bounds.astype(np.int32), swapped))
        cells = pa.StringArray.from_buffers(len(cells), *buffers)
    try:
        nearest = cells.cast(pa.float64()).to_numpy()
    except pa.ArrowInvalid:
        return None
    return None if np.isnan(nearest).any() else (cells, nearest)  # R has fewer spellings of NaN


def _are_integers(data: Any, values: FloatArray) -> bool:
    digits_only = data.max() <= ord("9") and not (data == ord(".")).any()
    return bool(digits_only and np.abs(values).max() <= LARGEST_INTEGER)


def with_missing(values: Any, missing: BoolArray) -> Any:
    """Put missing values between `values`, in a type that keeps integers and logicals apart."""
    if not missing.any():
        return values
    spread = np.full(len(missing), np.nan if values.dtype.kind in "fc" else 0, values.dtype)
    spread[~missing] = values
    if values.dtype.kind in "fc":
        return spread
    masked = pd.arrays.BooleanArray if values.dtype == bool else pd.arrays.IntegerArray
    return masked(spread, missing)
