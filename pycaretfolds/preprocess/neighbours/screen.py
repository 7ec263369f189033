"""Brute force, in memory that grows with the rows and not with their square."""

import math

import numpy as np

from pycaretfolds.core.arrays import Array, FloatArray, IntArray
from pycaretfolds.core.compiled import LeanKernel, inlined, subroutine

# A block of float32 bounds this size stays in a core's own cache.
_QUERY_BLOCK, _TRAINING_BLOCK = 256, 512
_STRETCH = 64
_GROUPS, _ROWS_WORTH_GROUPS = 32, 256
_GOLDEN_RATIO = (1 + 5**0.5) / 2


class Screen:
    """A search in which a float32 matrix product rules out all but a few rows.

    The product is a lower bound on the squared distance, so no near row is ever missed. A query
    with gaps is measured on its other columns.
    """

    def __init__(self, training: FloatArray, queries: FloatArray) -> None:
        self._training, self._queries = np.ascontiguousarray(training), queries
        rows = len(training)
        some = np.sort(training[:: rows // 32 + 1], axis=0)
        self._centre = some[len(some) // 2]
        # In sorted data every row would be the nearest so far, so visit them scattered.
        self._order = np.argsort(np.arange(rows) * _GOLDEN_RATIO % 1)
        largest = max(training.max(), -training.min(), np.nanmax(queries), -np.nanmin(queries))
        self._unit = max(float(largest), 1e-100)
        # Shrinking the squares by this outweighs all that rounding could add to a product.
        self._discount = 1 - (2 * training.shape[1] + 8) * 2.0**-22
        self._has_gaps = bool(np.isnan(queries).any())
        scaled = self._scaled(training.take(self._order, axis=0))
        squares = scaled * scaled if self._has_gaps else _squared_lengths(scaled)
        ones = np.ones((rows, 1), np.float32)
        self._right = np.hstack([-2 * scaled, self._discount * squares, ones])

    def _scaled(self, x: FloatArray) -> Array:
        return np.asarray((x - self._centre) / self._unit, np.float32)

    def nearest(self, rows: IntArray, count: int) -> tuple[IntArray, FloatArray]:
        """Return the `count` nearest to these queries, and their squared distances, unsorted."""
        queries = self._queries[rows]
        scaled = np.nan_to_num(self._scaled(queries), copy=False)
        counted = ~np.isnan(queries) if self._has_gaps else np.ones((len(rows), 1), bool)
        left = np.hstack([scaled, counted, self._discount * _squared_lengths(scaled) - 1e-33])
        distances = np.full((len(queries), count), np.inf)
        positions = np.zeros((len(queries), count), np.intp)
        least = np.empty(_GROUPS, np.float32)
        admit = _admit.sized(len(queries) * (len(self._order) + 4 * count * queries.shape[1]))
        for first in range(0, len(queries), _QUERY_BLOCK):
            part = slice(first, first + _QUERY_BLOCK)
            for start in range(0, len(self._order), _TRAINING_BLOCK):
                block = slice(start, start + _TRAINING_BLOCK)
                admit(
                    left[part] @ self._right[block].T,
                    self._unit**-2,
                    self._order[block],
                    self._training,
                    queries[part],
                    distances[part],
                    positions[part],
                    least,
                )
        return positions, distances


def _squared_lengths(x: Array) -> Array:
    lengths: Array = np.einsum("ij,ij->i", x, x)
    return lengths[:, np.newaxis]


@subroutine
def _replace_farthest(
    distances: FloatArray, positions: IntArray, distance: float, position: int
) -> None:
    """Put a row in place of the top of a max-heap."""
    slot = 0
    while 2 * slot + 1 < len(distances):
        child = 2 * slot + 1
        if child + 1 < len(distances):
            child += int(distances[child + 1] > distances[child])
        if distances[child] <= distance:
            break
        distances[slot], positions[slot] = distances[child], positions[child]
        slot = child
    distances[slot], positions[slot] = distance, position


@inlined
def _first_ceiling(bounds: Array, count: int, least: Array) -> float:
    """Return a bound that `count` rows and few others are within, from the `least` of groups."""
    for group in range(_GROUPS):
        least[group] = bounds[group]
    for start in range(_GROUPS, len(bounds) - _GROUPS + 1, _GROUPS):
        for group in range(_GROUPS):
            least[group] = min(least[group], bounds[np.uint64(start + group)])
    ceiling = math.inf
    for group in range(_GROUPS):
        within = 0
        for other in range(_GROUPS):
            within += int(least[other] <= least[group])
        ceiling = min(ceiling, least[group] if within >= count else math.inf)
    return ceiling


@inlined
def _offer(
    bounds: Array,
    ceiling: float,
    shrink: float,
    rows: IntArray,
    training: FloatArray,
    query: FloatArray,
    distances: FloatArray,
    positions: IntArray,
) -> None:
    """Offer a query's heap the `rows` whose bounds are within its reach and the `ceiling`."""
    limit = np.float32(min(distances[0] * shrink, ceiling))
    for start in range(0, len(rows), _STRETCH):
        stop = min(start + _STRETCH, len(rows))
        # Free of branches, this loop compiles to a few vector instructions.
        any_near = False
        for i in range(start, stop):
            any_near |= bounds[np.uint64(i)] <= limit
        if not any_near:
            continue
        for i in range(start, stop):
            if bounds[np.uint64(i)] <= limit:
                bounds[np.uint64(i)] = math.nan  # no row is offered twice
                row, distance = rows[i], 0.0
                for column in range(len(query)):
                    gap = query[column] - training[row, column]
                    distance += 0.0 if np.isnan(gap) else gap * gap
                if distance < distances[0]:
                    _replace_farthest(distances, positions, distance, row)
                    limit = np.float32(min(distances[0] * shrink, ceiling))


@LeanKernel
def _admit(
    bounds: Array,
    shrink: float,
    rows: IntArray,
    training: FloatArray,
    queries: FloatArray,
    distances: FloatArray,
    positions: IntArray,
    least: Array,
) -> None:
    """Offer each query's heap those of `rows` that its `bounds` cannot rule out.

    An empty heap gets the likeliest first, which then rule out nearly all the others.
    """
    count = distances.shape[1]
    for at in range(len(queries)):
        query, heap, found = queries[at], distances[at], positions[at]
        if heap[0] == math.inf and count <= _GROUPS and len(rows) >= _ROWS_WORTH_GROUPS:
            ceiling = _first_ceiling(bounds[at], count, least)
            _offer(bounds[at], ceiling, shrink, rows, training, query, heap, found)
        _offer(bounds[at], math.inf, shrink, rows, training, query, heap, found)
