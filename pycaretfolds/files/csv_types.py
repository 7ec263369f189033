"""The types that R's read.csv gives to columns of text."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pycaretfolds.files import numbers

_TRUE, _FALSE = ("T", "TRUE"), ("F", "FALSE")
_SPACES = " \t\n\v\f\r"
# After a number, R passes over these too: Unicode's spaces, but for those that forbid a break.
_WIDE_SPACES = "\u1680\u2028\u2029\u205f\u3000\u2008\u2009\u200a" + "".join(
    map(chr, range(0x2000, 0x2007))
)
_PROBED_CELLS = 100


def converted(cells: pa.ChunkedArray, na: Sequence[str], dec: str) -> Any:
    """R's `type.convert`: logicals, integers, doubles, complex numbers, or else text."""
    if (values := numbers.tidy_numbers(cells, na, dec, as_r=True)) is not None:
        return values
    cells = pc.if_else(numbers.among(cells, na), pa.scalar(None, pa.string()), cells)
    # Text nearly always shows at the top, which spares a pass over the rest.
    is_text = _values(cells[:_PROBED_CELLS], dec) is None
    values = None if is_text else _values(cells, dec)
    return cells.to_pandas() if values is None else values


def _values(cells: pa.ChunkedArray, dec: str) -> Any | None:
    trimmed = pc.utf8_rtrim(cells, _SPACES + _WIDE_SPACES)
    missing = pc.equal(trimmed, "").fill_null(True).to_numpy()
    cells, trimmed = cells.filter(~missing), trimmed.filter(~missing)
    if numbers.among(cells, _TRUE + _FALSE).all():
        return numbers.with_missing(numbers.among(cells, _TRUE), missing)
    bare = pc.utf8_ltrim(trimmed, _SPACES)
    values = numbers.any_numbers(bare, dec, as_r=True)
    if values is None:
        values = _complex_numbers(bare, dec)
    elif not trimmed.equals(cells):  # padding after an integer makes it a double
        values = values.astype(float)
    return None if values is None else numbers.with_missing(values, missing)


def _complex_numbers(cells: pa.ChunkedArray, dec: str) -> Any | None:
    number = numbers.unsigned_pattern(dec)
    pattern = re.compile(rf"([-+]?(?:{number}))??(?:((?(1)[-+]|[-+]?)(?:{number}))i)?")
    found: list[str] = []
    for cell in cells:
        if not (match := pattern.fullmatch(cell.as_py())):
            return None
        found += match.groups("0")
    parts = numbers.any_numbers(pa.chunked_array([found]), dec, as_r=True)
    return np.asarray(parts, float).view(complex)
