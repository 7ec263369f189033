"""Columns of the kernel matrix in single precision, computed on demand and kept within a budget."""

from typing import NamedTuple

import numpy as np

from pycaretfolds.core.arrays import Array, FloatArray, IntArray
from pycaretfolds.core.compiled import inlined, subroutine
from pycaretfolds.models.svm.kernel_functions import Packed, Points, fill_values

_COST_OF_A_VALUE = 16


class Cache(NamedTuple):
    """`slots[slot_of[row]]` is a row's column. When full, the one longest unused makes way."""

    function: Packed
    points: Points
    slots: Array
    slot_of: IntArray
    row_in: IntArray
    last_used: IntArray
    #: One number: the work so far, in multiplications or so. It is also the clock of `last_used`.
    work: IntArray
    scratch: FloatArray


def empty_cache(function: Packed, points: Points, megabytes: float) -> Cache:
    """Return a cache for these points. Its slots take up memory only as they are filled."""
    size = len(points.squares)
    count = int(min(max(megabytes * 2**20 / (4 * size), 2), size))
    return Cache(
        function,
        points,
        slots=np.empty((count, size), np.float32),
        slot_of=np.full(size, -1, np.int64),
        row_in=np.full(count, -1, np.int64),
        last_used=np.zeros(count, np.int64),
        work=np.ones(1, np.int64),
        scratch=np.empty(size),
    )


def narrowed(cache: Cache, rows: IntArray, megabytes: float) -> Cache:
    """Return an empty cache for just these rows, whose shorter columns are cheaper to keep."""
    columns, squares = cache.points
    return empty_cache(cache.function, Points(columns.take(rows, axis=1), squares[rows]), megabytes)


@inlined
def slot_for(cache: Cache, row: int) -> int:
    """Return the slot that holds this row's column, until the next call."""
    slot: int = cache.slot_of[row]
    if slot < 0:
        slot = _load(cache, row)
    cache.work[0] += 1
    cache.last_used[slot] = cache.work[0]
    return slot


@subroutine
def _load(cache: Cache, row: int) -> int:
    slot = 0
    for other in range(len(cache.last_used)):
        if cache.last_used[other] < cache.last_used[slot]:
            slot = other
    if cache.row_in[slot] >= 0:
        cache.slot_of[cache.row_in[slot]] = -1
    cache.row_in[slot], cache.slot_of[row] = row, slot
    column, values = cache.slots[slot], cache.scratch
    fill_values(cache.function, cache.points, cache.points, row, values)
    for k in range(len(values)):
        column[k] = values[k]
    cache.work[0] += len(values) * (len(cache.points.columns) + _COST_OF_A_VALUE)
    return slot
