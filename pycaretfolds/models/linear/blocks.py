"""A linear model's data, read in cache-sized blocks so that it is never copied whole."""

import functools
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.lib.stride_tricks import as_strided

from pycaretfolds.core.arrays import BoolArray, FloatArray, IntArray
from pycaretfolds.resampling.row_sets import PackedRowSets

_BLOCK_CELLS = 2**18
_TEMPORARY_CELLS = 2**13
_SHORTEST_BLOCK = 2048
_SHORTEST_RUN = 400
_ROWS_FOR_CENTRE = 512

#: A resample, and where its rows lie within a block.
Stretch = tuple[int, slice]


@dataclass(frozen=True, eq=False)
class Dummies:
    """The `count` columns from `first` on are zero, but for a 1 in each row's own.

    `places` numbers that column from 1, and is 0 for a row that has none or is not usable.
    """

    first: int
    count: int
    places: IntArray

    @property
    def span(self) -> slice:
        return slice(self.first, self.first + self.count)


@dataclass(frozen=True, eq=False)
class LinearRows:
    """Predictors and response. Rows that are not `usable` may hold anything.

    A block has one row per variable: the intercept if any, the predictors, then the response.
    With an intercept, the others are shifted to about zero mean, which changes no prediction.
    `basis`, if given, replaces the variables before the response by combinations of them.
    `origins`, if given, has two rows, between which lies whatever a refit takes from each column.
    `dummies`, if given, are not shifted, so that sums by level can stand for their products.
    """

    columns: Sequence[FloatArray]
    y: FloatArray
    intercept: bool
    weights: FloatArray | None = None
    usable: BoolArray | None = None
    basis: FloatArray | None = None
    origins: FloatArray | None = None
    dummies: Dummies | None = None

    @property
    def width(self) -> int:
        """The number of variables in a block."""
        return 1 + (self.intercept + len(self.columns) if self.basis is None else len(self.basis))

    @functools.cached_property
    def shifts(self) -> FloatArray:
        """What was subtracted from each predictor and from the response."""
        if not self.intercept:
            return np.zeros(len(self.columns) + 1)
        step = len(self.y) // _ROWS_FOR_CENTRE + 1
        rows = slice(0, None, step) if self.usable is None else np.flatnonzero(self.usable)[::step]
        means: FloatArray = np.array([values[rows] for values in (*self.columns, self.y)]).mean(1)
        if self.dummies is not None:
            means[self.dummies.span] = 0
        return means

    def without(self, dummies: Dummies) -> tuple["LinearRows", IntArray, IntArray]:
        """Return the other variables, their places in a block, and those of the dummies."""
        own = np.arange(len(self.columns))[dummies.span] + self.intercept
        columns = [*self.columns[: dummies.first], *self.columns[dummies.span.stop :]]
        rest = replace(self, columns=columns, dummies=None)
        return rest, np.delete(np.arange(self.width), own), own

    @property
    def displacements(self) -> FloatArray:
        """How far each variable before the response may lie from what a refit sees."""
        shifts = self.shifts[:-1]
        if self.origins is not None:
            shifts = np.abs(shifts - self.origins).max(axis=0)
        return np.append(0.0, shifts) if self.intercept else shifts

    @functools.cached_property
    def _panels(self) -> list[tuple[int, FloatArray]]:
        """Each contiguous column, and each run of neighbours in a row-major table as one matrix."""
        panels: list[tuple[int, FloatArray]] = []
        follower = None
        for position, column in enumerate(self.columns):
            if column.flags.contiguous:
                panels.append((position, column))
                follower = None
                continue
            first, width = position, 1
            if follower == (column.ctypes.data, column.strides):
                first, earlier = panels.pop()
                width += earlier.shape[1]
            shape, strides = (len(column), width), (*column.strides, column.itemsize)
            panels.append((first, as_strided(self.columns[first], shape, strides, writeable=False)))
            follower = (column.ctypes.data + column.itemsize, column.strides)
        return panels

    def block(self, rows: IntArray | slice) -> FloatArray:
        """Return these rows, with zeros for those that are not usable."""
        response = self.y[rows]
        shape = (self.intercept + len(self.columns) + 1, len(response))
        block = np.empty(shape, order="F" if 2 * len(self._panels) < len(self.columns) else "C")
        block[0] = 1
        variables = block[int(self.intercept) :]
        for first, panel in self._panels:
            if panel.ndim == 2:
                _copy_rows(panel, rows, variables[first : first + panel.shape[1]].T)
            elif isinstance(rows, slice):
                variables[first] = panel[rows]
            else:
                panel.take(rows, out=variables[first], mode="clip")
        block[-1] = response
        variables -= self.shifts[:, np.newaxis]
        if self.usable is not None:
            block[:, ~self.usable[rows]] = 0
        return block if self.basis is None else np.vstack([self.basis @ block[:-1], block[-1]])

    def weighted_block(self, rows: IntArray | slice) -> FloatArray:
        """Return these rows times the square roots of their weights."""
        block = self.block(rows)
        if self.weights is not None:
            block *= np.sqrt(self.weights[rows])
        return block

    def slices(self, count: int) -> list[slice]:
        """Cut `count` rows into blocks."""
        step = max(_BLOCK_CELLS // self.width, _SHORTEST_BLOCK)
        return [slice(start, min(start + step, count)) for start in range(0, count, step)]

    def stretches(self, sets: PackedRowSets) -> Iterator[tuple[IntArray, list[Stretch]]]:
        """Yield blocks of positions in `sets.rows`, each with the stretches that share a resample.

        One section of the table is visited for all resamples before the next, so that the data
        passes through the cache once and not once per resample.
        """
        total, n_rows = len(sets.rows), len(self.y)
        wanted = max(_BLOCK_CELLS // self.width, _SHORTEST_RUN * len(sets)) * n_rows / (total or 1)
        bits = max(int(wanted).bit_length(), (n_rows >> 15).bit_length())
        sections = (sets.rows >> bits).astype(np.int16)
        order = np.argsort(sections, kind="stable")
        owners = np.repeat(np.arange(len(sets), dtype=np.int32), sets.sizes())
        for part in self.slices(total):
            entries = order[part]
            resamples = owners[entries]
            starts = [0, *(np.flatnonzero(resamples[1:] != resamples[:-1]) + 1).tolist()]
            spans = itertools.starmap(slice, itertools.pairwise([*starts, len(entries)]))
            yield entries, list(zip(resamples[starts].tolist(), spans, strict=True))


def _copy_rows(panel: FloatArray, rows: IntArray | slice, out: FloatArray) -> None:
    """Copy a little at a time: fresh memory for one large temporary costs more than the copy."""
    if isinstance(rows, slice):
        out[:] = panel[rows]
        return
    step = _TEMPORARY_CELLS // panel.shape[1] + 1
    for start in range(0, len(rows), step):
        out[start : start + step] = panel[rows[start : start + step]]
