"""Writing .rds files, in the layout that "R Internals" describes under "Serialization Formats"."""

import gzip
import struct
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from pycaretfolds.files.r_objects import NA_INTEGER, RValue

_SYMBOL, _PAIRLIST, _STRING, _NULL = 1, 2, 9, 254
_VECTORS = {"logical": 10, "integer": 13, "double": 14, "character": 16, "list": 19, "raw": 24}
_HAS_ATTRIBUTES, _HAS_TAG, _IS_UTF8, _IS_ASCII = 1 << 9, 1 << 10, 1 << 15, 1 << 18
# Format 3, as from R 4.2.1, for R 3.5.0 or later, with UTF-8 as the native encoding.
_HEADER = b"X\n" + struct.pack(">4i", 3, 0x40201, 0x30500, 5) + b"UTF-8"


def write_rds(value: RValue, path: Path, compresslevel: int = 1) -> None:
    """Write vectors and lists as saveRDS would. The same value gives the same bytes."""
    path.write_bytes(gzip.compress(serialised(value), compresslevel, mtime=0))


def serialised(value: RValue) -> bytes:
    """Return what R's `serialize` would."""
    return b"".join([_HEADER, *_pieces(value)])


def _pieces(value: RValue) -> Iterator[bytes]:
    if value.type == "NULL":
        yield struct.pack(">i", _NULL)
        return
    flags = _VECTORS[value.type] | (_HAS_ATTRIBUTES if value.attributes else 0)
    yield struct.pack(">2i", flags, len(value.content))
    if value.type in ("logical", "integer"):
        yield np.ma.filled(value.content.astype(np.int32), NA_INTEGER).astype(">i4").tobytes()
    elif value.type in ("double", "raw"):
        yield value.content.astype(">f8" if value.type == "double" else "u1").tobytes()
    elif value.type == "character":
        yield from map(_string, value.content)
    else:
        for item in value.content:
            yield from _pieces(item)
    for name, item in value.attributes.items():
        yield struct.pack(">2i", _PAIRLIST | _HAS_TAG, _SYMBOL) + _string(name)
        yield from _pieces(item)
    if value.attributes:
        yield struct.pack(">i", _NULL)


def _string(text: str | None) -> bytes:
    if text is None:
        return struct.pack(">2i", _STRING, -1)
    encoded = text.encode()
    flags = _STRING | (_IS_ASCII if text.isascii() else _IS_UTF8)
    return struct.pack(">2i", flags, len(encoded)) + encoded
