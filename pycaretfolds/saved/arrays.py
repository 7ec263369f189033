"""Arrays of numbers, laid end to end as little-endian bytes. Equal ones are stored once."""

import math
from typing import Any

import numpy as np

from pycaretfolds.core.arrays import Array
from pycaretfolds.files.opening import LARGEST_UNPACKED

DTYPES = (
    *("bool", "float32", "float64"),
    *(f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)),
)

_MOST_BYTES_IN_MEMORY = 4 * LARGEST_UNPACKED


class ArrayWriter:
    """Collects the arrays of one file."""

    def __init__(self) -> None:
        self._starts: dict[bytes, int] = {}
        self._size = 0

    def add(self, array: Array) -> dict[str, Any]:
        """Return the array's entry. Its order is kept, as that can decide a product's last bit."""
        is_by_column = not array.flags.c_contiguous and array.strides[0] < array.strides[-1]
        data = array.astype(array.dtype.newbyteorder("<"), copy=False).tobytes(
            "F" if is_by_column else "C"
        )
        if data not in self._starts:
            self._starts[data] = self._size
            self._size += len(data)
        return {
            "dtype": array.dtype.name,
            "shape": list(array.shape),
            "order": "F" if is_by_column else "C",
            "start": self._starts[data],
        }

    def joined(self) -> bytes:
        """Return all that was added."""
        return b"".join(self._starts)


class ArrayReader:
    """Hands out the arrays of one file."""

    def __init__(self, data: bytes) -> None:
        self._data = data
        self._size = 0

    def read(self, dtype: str, shape: list[int], order: Any, start: int) -> Array:
        """Return a copy of the array that an entry describes."""
        if dtype not in DTYPES or not all(0 <= size <= len(self._data) + 2**20 for size in shape):
            raise ValueError("an array has an impossible type or shape")
        stored = np.frombuffer(
            self._data, np.dtype(dtype).newbyteorder("<"), math.prod(shape), start
        )
        self._size += stored.nbytes
        if self._size > _MOST_BYTES_IN_MEMORY:
            raise ValueError("its arrays are repeated too often")
        array = stored.view(np.uint8) != 0 if dtype == "bool" else stored.astype(dtype)
        return array.reshape(shape, order=order)
