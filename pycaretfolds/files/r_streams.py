"""The numbers and strings of R's serialisation, in its binary and its ASCII form."""

import codecs
import re
import struct
from collections.abc import Callable
from typing import Any, Protocol

import numpy as np

from pycaretfolds.core.arrays import Array
from pycaretfolds.core.errors import InputError
from pycaretfolds.files.r_objects import NA_INTEGER, NA_PAYLOAD

STRING_TYPE = 9
_NA_DOUBLE: float = struct.unpack(">d", struct.pack(">2I", 0x7FF80000, NA_PAYLOAD))[0]

_ASCII_STRING = STRING_TYPE | 1 << 18

#: Makes text of a string's flags, which give its encoding, and its bytes.
Decoder = Callable[[int, bytes], str]


def damaged(sign: str) -> InputError:
    """Build the error for bytes that R cannot have written."""
    return InputError(f"It is cut short or damaged: {sign}. Save or copy it again.")


class ByteSource(Protocol):
    """Reads onwards. No method reserves memory for more than the remaining bytes can hold."""

    def integer(self) -> int: ...

    def array(self, dtype: str, count: int) -> Array:
        """Read "i4", "f8" or "u1" numbers."""

    def characters(self, count: int) -> bytes: ...

    def strings(self, count: int, decode: Decoder) -> list[str | None]: ...


class BinarySource:
    """`order` is ">" for R's usual XDR, and "<" for `serialize(xdr = FALSE)`."""

    def __init__(self, data: bytes, at: int, order: str) -> None:
        self._data, self._at, self._order = data, at, order
        self._one = struct.Struct(f"{order}i").unpack_from
        self._two = struct.Struct(f"{order}2i").unpack_from

    def _advance(self, size: int) -> int:
        start = self._at
        if not 0 <= size <= len(self._data) - start:
            raise damaged(f"{size:,} bytes should follow byte {start:,} of {len(self._data):,}")
        self._at += size
        return start

    def integer(self) -> int:
        value: int = self._one(self._data, self._advance(4))[0]
        return value

    def array(self, dtype: str, count: int) -> Array:
        start = self._advance(count * int(dtype[1]))
        return np.frombuffer(self._data, self._order + dtype, count, start).astype(dtype)

    def characters(self, count: int) -> bytes:
        return self._data[self._advance(count) : self._at]

    def strings(self, count: int, decode: Decoder) -> list[str | None]:
        data, two, found = self._data, self._two, list[str | None]()
        at = self._advance(8 * count)  # the least that they can take
        try:
            for _ in range(count):
                flags, size = two(data, at)
                at += 8
                if size >= 0:
                    text = data[at : (at := at + size)]
                    found.append(text.decode() if flags == _ASCII_STRING else decode(flags, text))
                elif size == -1:
                    found.append(None)
                else:
                    raise damaged("a string has a negative length")
        except struct.error:
            raise damaged("it ends among strings") from None
        self._advance(at - self._at)
        return found


class AsciiSource:
    """What `ascii = TRUE` writes: one number, or one string with C's escapes, on each line."""

    def __init__(self, data: bytes, at: int) -> None:
        self._lines, self._at = re.split(rb"\r?\n", data[at:])[:-1], 0

    def _take(self, count: int) -> list[bytes]:
        if not 0 <= count <= len(self._lines) - self._at:
            raise damaged(f"{count:,} lines should follow line {self._at:,}")
        self._at += count
        return self._lines[self._at - count : self._at]

    def integer(self) -> int:
        return _ascii_integer(self._take(1)[0])

    def array(self, dtype: str, count: int) -> Array:
        read: Any = {"i4": _ascii_integer, "f8": _ascii_double, "u1": lambda line: int(line, 16)}
        return np.array(list(map(read[dtype], self._take(count))), dtype)

    def characters(self, count: int) -> bytes:
        escaped = self._take(1)[0]
        text = codecs.decode(re.sub(rb"(\\\\)|\\(\?)", rb"\1\2", escaped), "unicode_escape")
        if len(text) != count:
            raise damaged(f"line {self._at:,} should hold {count:,} characters")
        return text.encode("latin-1")

    def strings(self, count: int, decode: Decoder) -> list[str | None]:
        heads = ((self.integer(), self.integer()) for _ in range(count))
        return [None if n == -1 else decode(flags, self.characters(n)) for flags, n in heads]


def _ascii_integer(line: bytes) -> int:
    return NA_INTEGER if line == b"NA" else int(line)


def _ascii_double(line: bytes) -> float:
    if b"x" in line:
        return float.fromhex(line.decode())
    return _NA_DOUBLE if line == b"NA" else float(line)
