"""Find each query's nearest training rows, in memory that grows with the rows and not their square.

Both searches find rows at the same distances, so choosing between them changes only the time.
"""

import functools
import time
from typing import Any

import numpy as np

from pycaretfolds.core.arrays import Array, FloatArray, IntArray
from pycaretfolds.core.compiled import Kernel, subroutine

# A block of float32 bounds this size stays in a core's own cache.
_QUERY_BLOCK, _TRAINING_BLOCK = 256, 512
_STRETCH = 64
_GOLDEN_RATIO = (1 + 5**0.5) / 2

_TREE_COLUMNS = 20
_TREE_ROWS = 2000
_TRIAL_QUERIES = 64


class Search:
    """The nearest rows of `training` to rows of `queries`, by whichever method suits the data."""

    def __init__(self, training: FloatArray, queries: FloatArray) -> None:
        self._training, self._queries = training, queries

    def nearest(self, rows: IntArray, count: int) -> IntArray:
        """Return the positions of the `count` nearest to each of these queries, ascending."""
        method = self._by_tree if self._tree_is_faster else self._by_screen
        return np.sort(method(self._queries[rows], count), axis=1)

    @functools.cached_property
    def _tree_is_faster(self) -> bool:
        """A tree's speed depends on how many directions the data really fill, so try it."""
        rows, columns = self._training.shape
        if columns > _TREE_COLUMNS or rows < _TREE_ROWS or len(self._queries) < 8 * _TRIAL_QUERIES:
            return False
        if columns <= 4:
            return True
        trial = self._queries[:: len(self._queries) // _TRIAL_QUERIES].copy()
        seconds = []
        for method in (self._by_tree, self._by_screen):
            method(trial[:1], 1)  # building and compiling are not part of the race
            start = time.thread_time()
            method(trial, 10)
            seconds.append(time.thread_time() - start)
        return seconds[0] <= seconds[1]

    @functools.cached_property
    def _tree(self) -> Any:
        return _kd_tree(self._training)

    def _by_tree(self, queries: FloatArray, count: int) -> IntArray:
        order = _kd_tree(queries).indices  # neighbours in turn find the same leaves in the cache
        found = np.empty((len(queries), count), np.intp)
        found[order] = self._tree.query(queries[order], count)[1].reshape(found.shape)
        return found

    @functools.cached_property
    def _screen(self) -> "_Screen":
        return _Screen(self._training, self._queries)

    def _by_screen(self, queries: FloatArray, count: int) -> IntArray:
        return self._screen.nearest(queries, count)


def _kd_tree(x: FloatArray) -> Any:
    from scipy.spatial import KDTree

    return KDTree(x, leafsize=24, balanced_tree=False)


class _Screen:
    """Brute force in which a float32 matrix product rules out all but a few rows.

    The product is a lower bound on the squared distance, so no near row is ever missed.
    """

    def __init__(self, training: FloatArray, queries: FloatArray) -> None:
        self._training = training
        rows = len(training)
        some = np.sort(training[:: rows // 32 + 1], axis=0)
        self._centre = some[len(some) // 2]
        # In sorted data every row would be the nearest so far, so visit them scattered.
        self._order = np.argsort(np.arange(rows) * _GOLDEN_RATIO % 1)
        largest = max(training.max(), -training.min(), queries.max(), -queries.min())
        self._unit = max(float(largest), 1e-100)
        self._right = self._extended(training).take(self._order, axis=0)
        self._right[:, :-2] *= -2
        self._right[:, -2:] = self._right[:, :-3:-1]

    def _extended(self, x: FloatArray) -> Array:
        """Append the squared length, less all that rounding could add to a product, and a 1."""
        rows, columns = x.shape
        extended = np.ones((rows, columns + 2), np.float32)
        scaled = extended[:, :-2]
        np.multiply(x - self._centre, 1 / self._unit, out=scaled, casting="same_kind")
        lengths = np.einsum("ij,ij->i", scaled, scaled)
        extended[:, -2] = lengths * (1 - (columns + 8) * 2.0**-22) - 1e-33
        return extended

    def nearest(self, queries: FloatArray, count: int) -> IntArray:
        left = self._extended(queries)
        distances = np.full((len(queries), count), np.inf)
        positions = np.zeros((len(queries), count), np.intp)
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
                )
        return positions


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


@Kernel
def _admit(
    bounds: Array,
    shrink: float,
    rows: IntArray,
    training: FloatArray,
    queries: FloatArray,
    distances: FloatArray,
    positions: IntArray,
) -> None:
    """Offer each query's heap those of `rows` that its `bounds` cannot rule out."""
    for query in range(len(queries)):
        limit = np.float32(distances[query, 0] * shrink)
        for start in range(0, len(rows), _STRETCH):
            stop = min(start + _STRETCH, len(rows))
            # Free of branches, this loop compiles to a few vector instructions.
            any_near = False
            for i in range(start, stop):
                any_near |= bounds[query, np.uint64(i)] <= limit
            if not any_near:
                continue
            for i in range(start, stop):
                if bounds[query, np.uint64(i)] <= limit:
                    row, distance = rows[i], 0.0
                    for column in range(queries.shape[1]):
                        gap = queries[query, column] - training[row, column]
                        distance += gap * gap
                    if distance < distances[query, 0]:
                        _replace_farthest(distances[query], positions[query], distance, row)
                        limit = np.float32(distances[query, 0] * shrink)
