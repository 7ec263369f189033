"""Filling in missing values, from each column's median or from the nearest complete rows."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from pycaretfolds.core.arrays import BoolArray, FloatArray, IntArray
from pycaretfolds.core.errors import InputError, quote_list, warn
from pycaretfolds.preprocess import columns
from pycaretfolds.preprocess.kd_tree import nearest_in_tree
from pycaretfolds.rbase import extended

# The scan holds this many distances at a time.
_SCAN_QUERIES, _SCAN_DONORS = 128, 2048
# A tree repays its building from this many rows that lack the same columns.
_TREE_QUERIES = 64
# The scan's distances come from a matrix product, so gaps this small may be ties.
_CLOSE_CALL = 1e-11


@dataclass(frozen=True, eq=False)
class MedianImpute:
    """Fill each column's gaps with its median."""

    median: FloatArray

    @classmethod
    def fit(cls, x: FloatArray, names: tuple[str, ...]) -> "MedianImpute":
        """Learn the medians."""
        median = columns.medians(x)
        if (empty := np.isnan(median)).any():
            warn(
                "These predictors have no values, so caret fills them with 0: "
                f'{quote_list(columns.flagged(names, empty))}. The step "zv" removes them.'
            )
        return cls(np.where(empty, 0.0, median))

    def apply(self, x: FloatArray) -> FloatArray:
        """Fill in a copy of `x`."""
        return np.where(np.isnan(x), self.median, x)


@dataclass(frozen=True, eq=False)
class NeighbourImpute:
    """Fill a row's gaps from the `k` complete training rows nearest on its other columns."""

    donors: FloatArray
    k: int
    summary: Callable[[FloatArray], float]

    def apply(self, x: FloatArray) -> FloatArray:
        """Fill in a copy of `x`."""
        result = x.copy("K")
        needy = (~columns.complete_rows(x)).nonzero()[0]
        if len(needy):
            queries = x[needy]
            self._check(queries, needy)
            rows, gaps = np.isnan(queries).nonzero()
            values = self.donors[_neighbours(self.donors, queries, self.k)[rows], gaps[:, None]]
            result[needy[rows], gaps] = (
                extended.mean(values.T)
                if self.summary is np.mean
                else list(map(self.summary, values))
            )
        return result

    def _check(self, queries: FloatArray, positions: IntArray) -> None:
        if len(self.donors) < self.k:
            raise InputError(
                f'"knnImpute" needs k={self.k} complete training rows, but it has '
                f'{len(self.donors)}. Lower `k`, drop sparse predictors, or use "medianImpute".'
            )
        unusable = np.isnan(queries).all(axis=1) | (np.abs(queries) > columns.LARGEST).any(axis=1)
        if unusable.any():
            raise InputError(
                '"knnImpute" needs some finite predictors and no infinite ones to find a row\'s '
                f"neighbours, which rules out {np.count_nonzero(unusable)} of the rows (first at "
                f'position {positions[unusable][0]}). Drop them, or use "medianImpute".'
            )


def _neighbours(donors: FloatArray, queries: FloatArray, k: int) -> IntArray:
    """Find each query's donors. Only the tree knows how ties fall, but a scan is often faster."""
    found = np.empty((len(queries), k), np.intp)
    present = ~np.isnan(queries)
    groups = list(_same_pattern(present))
    for_tree = np.zeros(len(queries), bool)
    for rows in groups:
        # A tree prunes well only when the donors outnumber the corners of their box.
        prunes = len(donors) >> int(np.count_nonzero(present[rows[0]])) >= 4 * k
        for_tree[rows] = prunes and len(rows) >= _TREE_QUERIES
    scanned = (~for_tree).nonzero()[0]
    if len(scanned):
        found[scanned], for_tree[scanned] = _scan(donors, queries[scanned], k)
    for rows in groups:
        if len(left := rows[for_tree[rows]]):
            axes = present[rows[0]]
            found[left] = nearest_in_tree(donors[:, axes], queries[left][:, axes], k)
    return found


def _same_pattern(present: BoolArray) -> Iterator[IntArray]:
    """Yield the rows that lack the same columns."""
    packed = np.packbits(present, axis=1)
    order = np.lexsort(packed.T)
    changes = (packed[order[1:]] != packed[order[:-1]]).any(axis=1)
    yield from np.split(order, changes.nonzero()[0] + 1)


def _scan(donors: FloatArray, queries: FloatArray, k: int) -> tuple[IntArray, BoolArray]:
    """Measure every distance. Return the nearest donors, and whether the last one may be tied."""
    if len(donors) == k:
        return np.tile(np.arange(k), (len(queries), 1)), np.zeros(len(queries), bool)
    # Less the query's own squared length, a squared distance is one dot product.
    present = ~np.isnan(queries)
    weights = np.hstack([present, np.where(present, -2 * queries, 0)])
    best = np.full((len(queries), k + 1), np.inf)
    found = np.zeros(best.shape, np.intp)
    for first in range(0, len(donors), width := max(_SCAN_DONORS, k + 1)):
        block = donors[first : first + width]
        terms = np.hstack([block * block, block]).T
        for start in range(0, len(queries), _SCAN_QUERIES):
            rows = slice(start, start + _SCAN_QUERIES)
            _merge(weights[rows] @ terms, first, best[rows], found[rows])
    largest = np.abs(columns.ranges(donors)).max(axis=0)
    magnitude = np.abs(weights) @ np.concatenate([largest * largest, largest])
    return found[:, :k], best[:, k] - best[:, k - 1] <= _CLOSE_CALL * magnitude


def _merge(distances: FloatArray, first: int, best: FloatArray, found: IntArray) -> None:
    """Update each row's sorted shortlist with a block of donors that starts at `first`."""
    length = best.shape[1]
    limits = best[:, -1] if first else np.partition(distances, length - 1)[:, length - 1]
    entering = np.flatnonzero((np.less if first else np.less_equal)(distances, limits[:, None]))
    if len(entering):
        rows, donors = np.divmod(entering, distances.shape[1])
        owners = np.concatenate([np.arange(len(best)).repeat(length), rows])
        pooled = np.concatenate([best.ravel(), distances.ravel()[entering]])
        order = np.lexsort((pooled, owners))
        chosen = order[
            owners[order].searchsorted(np.arange(len(best)))[:, None] + np.arange(length)
        ]
        best[:] = pooled[chosen]
        found[:] = np.concatenate([found.ravel(), donors + first])[chosen]
