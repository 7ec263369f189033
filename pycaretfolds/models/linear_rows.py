"""A linear model's data, read in cache-sized blocks so that it is never copied whole."""

import functools
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from pycaretfolds.core.arrays import BoolArray, FloatArray, IntArray
from pycaretfolds.resampling.row_sets import Listed

_BLOCK_CELLS = 2**18
_SHORTEST_BLOCK = 2048
_SHORTEST_RUN = 400
_ROWS_FOR_CENTRE = 4096

#: A resample, and where its rows lie within a block.
Run = tuple[int, slice]


@dataclass(frozen=True, eq=False)
class LinearRows:
    """Predictors and response. Rows that are not `usable` may hold anything.

    A block has one line per variable: the intercept if any, the predictors, then the response.
    With an intercept, the others are shifted to about zero mean, which changes no prediction.
    `basis`, if given, replaces the lines before the response by combinations of them.
    """

    columns: Sequence[FloatArray]
    y: FloatArray
    intercept: bool
    weights: FloatArray | None = None
    usable: BoolArray | None = None
    basis: FloatArray | None = None

    @property
    def width(self) -> int:
        """The number of lines in a block."""
        return 1 + (self.intercept + len(self.columns) if self.basis is None else len(self.basis))

    @functools.cached_property
    def shifts(self) -> FloatArray:
        """What was subtracted from each predictor and from the response."""
        if not self.intercept:
            return np.zeros(len(self.columns) + 1)
        step = len(self.y) // _ROWS_FOR_CENTRE + 1
        rows = slice(0, None, step) if self.usable is None else np.flatnonzero(self.usable)[::step]
        return np.mean([values[rows] for values in (*self.columns, self.y)], axis=1)

    def block(self, rows: IntArray | slice) -> FloatArray:
        """Return these rows, with zeros for those that are not usable."""
        response = self.y[rows]
        block = np.empty((self.intercept + len(self.columns) + 1, len(response)))
        block[0] = 1
        lines = block[int(self.intercept) :]
        for line, column, shift in zip(lines, self.columns, self.shifts, strict=False):
            np.subtract(column[rows], shift, out=line)
        np.subtract(response, self.shifts[-1], out=block[-1])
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

    def visits(self, sets: Listed) -> Iterator[tuple[IntArray, list[Run]]]:
        """Yield blocks of positions in `sets.rows`, each with the runs that share a resample.

        One stretch of the table is visited for all resamples before the next, so that the data
        passes through the cache once and not once per resample.
        """
        total, n_rows = len(sets.rows), len(self.y)
        wanted = max(_BLOCK_CELLS // self.width, _SHORTEST_RUN * len(sets)) * n_rows / (total or 1)
        bits = max(int(wanted).bit_length(), (n_rows >> 15).bit_length())
        stretches = (sets.rows >> bits).astype(np.int16)
        order = np.argsort(stretches, kind="stable")
        owners = np.repeat(np.arange(len(sets), dtype=np.int32), sets.sizes())
        for part in self.slices(total):
            entries = order[part]
            resamples = owners[entries]
            starts = [0, *(np.flatnonzero(resamples[1:] != resamples[:-1]) + 1).tolist()]
            spans = itertools.starmap(slice, itertools.pairwise([*starts, len(entries)]))
            yield entries, list(zip(resamples[starts].tolist(), spans, strict=True))
