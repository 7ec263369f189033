"""Writing .rds files, in the layout that "R Internals" describes under "Serialization Formats"."""

import gzip
import struct
from collections.abc import Iterator
from pathlib import Path

from pycaretfolds.files.r_objects import RValue

_SYMBOL, _PAIRLIST, _STRING, _NULL = 1, 2, 9, 254
_VECTORS = {"integer": 13, "character": 16, "list": 19}
_HAS_ATTRIBUTES, _HAS_TAG, _IS_UTF8, _IS_ASCII = 1 << 9, 1 << 10, 1 << 15, 1 << 18
# Format 3, as from R 4.2.1, for R 3.5.0 or later, with UTF-8 as the native encoding.
_HEADER = b"X\n" + struct.pack(">4i", 3, 0x40201, 0x30500, 5) + b"UTF-8"


def write_rds(value: RValue, path: Path) -> None:
    """Write lists, integers and text as saveRDS would. The same value gives the same bytes."""
    path.write_bytes(gzip.compress(b"".join([_HEADER, *_pieces(value)]), compresslevel=1, mtime=0))


def _pieces(value: RValue) -> Iterator[bytes]:
    flags = _VECTORS[value.type] | (_HAS_ATTRIBUTES if value.attributes else 0)
    yield struct.pack(">2i", flags, len(value.content))
    if value.type == "integer":
        yield value.content.astype(">i4").tobytes()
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


def _string(text: str) -> bytes:
    encoded = text.encode()
    flags = _STRING | (_IS_ASCII if text.isascii() else _IS_UTF8)
    return struct.pack(">2i", flags, len(encoded)) + encoded
