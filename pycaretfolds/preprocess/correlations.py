"""The correlations of a matrix's columns, a band at a time."""

import numpy as np

from pycaretfolds.core.arrays import FloatArray
from pycaretfolds.preprocess.columns import complete_rows, moments

# Shared rows with less spread than this share of their squares leave too few digits.
_FEW_DIGITS = 1e-3


class Correlations:
    """Each pair of columns is correlated on the rows that have both. A constant gives NaN."""

    def __init__(self, x: FloatArray) -> None:
        mean, std = moments(x)
        self._x, self._gaps = x, x - mean
        self._present: FloatArray | None = None
        if np.isnan(x.min()):
            missing = np.isnan(self._gaps)
            self._gaps[missing] = 0
            self._present, self._squares = (~missing).astype(np.float64), np.square(self._gaps)
        else:
            self._gaps /= np.where(std > 0, std, np.nan) * np.sqrt(len(x) - 1)

    def lower_rows(self, start: int, stop: int) -> FloatArray:
        """Return `matrix[start:stop, :stop]` of the correlation matrix."""
        band = self._gaps[:, start:stop].T @ self._gaps[:, :stop]
        if self._present is not None:
            self._centre_on_shared_rows(band, self._present, start, stop)
        return np.clip(band, -1, 1, out=band)

    def _centre_on_shared_rows(
        self, band: FloatArray, present: FloatArray, start: int, stop: int
    ) -> None:
        """Turn the sums of products in `band` into correlations."""

        def both_ways(values: FloatArray) -> FloatArray:
            of_rows = values[:, start:stop].T @ present[:, :stop]
            if start == 0:
                return np.array([of_rows, of_rows.T])
            return np.array([of_rows, present[:, start:stop].T @ values[:, :stop]])

        counts = present[:, start:stop].T @ present[:, :stop]
        sums, squares = both_ways(self._gaps), both_ways(self._squares)
        spreads = squares - sums * sums / counts
        band -= sums[0] * sums[1] / counts
        band /= np.sqrt(spreads).prod(axis=0)
        for row, column in np.argwhere((spreads < squares * _FEW_DIGITS).any(axis=0)):
            pair = self._x[:, [start + row, column]]
            band[row, column] = Correlations(pair[complete_rows(pair)]).lower_rows(0, 2)[0, 1]
