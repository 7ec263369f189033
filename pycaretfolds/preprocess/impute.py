"""Filling in missing values, from each column's median or from the nearest complete rows."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from pycaretfolds.core.arrays import BoolArray, FloatArray, IntArray
from pycaretfolds.core.errors import InputError, quote_list, warn
from pycaretfolds.preprocess import columns
from pycaretfolds.preprocess.neighbours.kd_tree import nearest_in_tree, tree_is_faster
from pycaretfolds.preprocess.neighbours.screen import Screen
from pycaretfolds.rbase import extended

# Distances this close may be ties to the tree, whose bounds are rounded.
_CLOSE_CALL = 1 + 1e-9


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
        n_axes = int(np.count_nonzero(present[rows[0]]))
        for_tree[rows] = tree_is_faster(len(donors), len(rows), n_axes, k)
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
    """Search by the screen. Return the nearest donors, and whether the last one may be tied."""
    if len(donors) == k:
        return np.tile(np.arange(k), (len(queries), 1)), np.zeros(len(queries), bool)
    found, distances = Screen(donors, queries).nearest(np.arange(len(queries)), k + 1)
    order = distances.argsort(axis=1)
    last, runner_up = np.take_along_axis(distances, order[:, -2:], axis=1).T
    return np.take_along_axis(found, order[:, :k], axis=1), runner_up <= last * _CLOSE_CALL
