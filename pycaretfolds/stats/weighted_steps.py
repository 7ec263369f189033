"""The least-squares steps of a glm: one matrix, under one set of weights after another.

A large matrix goes through its cross-products, several times faster than a QR factorisation.
They square the condition number, so a step falls back on QR unless its error bound is small.
"""

import functools

import numpy as np

from pycaretfolds.core.arrays import FloatArray, IntArray
from pycaretfolds.core.products import product_in_blocks
from pycaretfolds.core.threads import in_threads
from pycaretfolds.rbase.least_squares import (
    ALIASING_MARGIN,
    ALIASING_TOLERANCE,
    MOST_GROWTH,
    LeastSquares,
    least_squares,
)

_FEWEST_CELLS = 2**15
# BLAS multiplies a block this small on one thread, and without copying it first.
_BLOCK_ROWS, WIDEST_NARROW = 64, 60
_CACHED_ROWS, _SECTION_ROWS = 2**12, 2**14
# Squares nearer than this to the ends of a float's range may have lost digits.
_LEAST_SQUARE = 1e-200


class WeightedSteps:
    """Solves each step as R's `glm.fit` does, dropping columns at `tolerance`."""

    def __init__(self, x: FloatArray, tolerance: float) -> None:
        self._x, self._tolerance = x, tolerance
        self._is_first, self._uses_products = True, x.size >= _FEWEST_CELLS
        # The `_kept` columns of `x` are `_columns @ _mixing`.
        self._columns, self._mixing = x, np.eye(x.shape[1])
        self._kept: IntArray = np.arange(x.shape[1])

    def solve(
        self, weights: FloatArray, explained: FloatArray, gaps: FloatArray, known: FloatArray | None
    ) -> LeastSquares:
        """Regress `explained + gaps`. The coefficients of `explained` may be `known`."""
        is_first, self._is_first = self._is_first, False
        if self._uses_products:
            # Solving for the change alone keeps the rounding error in proportion to it.
            target = explained + gaps if known is None else gaps
            if (solved := self._by_products(weights, target, known)) is not None:
                return solved
        root = np.sqrt(weights)
        solved = least_squares(self._x * root[:, None], (explained + gaps) * root, self._tolerance)
        if is_first and len(solved.kept) < self._x.shape[1]:
            # Once some weights are tiny, rounding could bring these back and wreck the fit.
            self._x = np.where(np.isnan(solved.coefficients), 0.0, self._x)
        self._uses_products &= is_first and len(solved.kept) > 0
        if self._uses_products:  # orthogonal columns give the later steps another chance
            self._kept, self._mixing = solved.kept, solved.triangle
            self._columns = self._x[:, solved.kept] @ np.linalg.inv(solved.triangle)
        return solved

    def predict(self, coefficients: FloatArray) -> FloatArray:
        """Return the linear predictor, without any offset."""
        return product_in_blocks(coefficients, self._x)

    def _by_products(
        self, weights: FloatArray, target: FloatArray, known: FloatArray | None
    ) -> LeastSquares | None:
        sums = _weighted_products(self._columns, weights, target)
        products, moments = sums[:-1], sums[-1]
        try:
            factor = np.linalg.cholesky(products).T
        except np.linalg.LinAlgError:
            return None
        inverse, squares = np.linalg.inv(factor), np.diagonal(products)
        effects, total = moments @ inverse, np.einsum("i,i,i->", weights, target, target)
        growth = (squares @ inverse**2).sum() * np.sqrt(total / (total - effects @ effects))
        triangle = factor @ self._mixing
        floors = ALIASING_MARGIN * ALIASING_TOLERANCE * np.hypot.reduce(triangle, axis=0)
        is_clear = (np.abs(np.diagonal(triangle)) > floors).all()
        if not (growth < MOST_GROWTH and is_clear and squares.min() > _LEAST_SQUARE):
            return None
        if known is not None:
            if np.delete(known, self._kept).any():
                return None
            effects += triangle @ known[self._kept]
        coefficients = np.full(self._x.shape[1], np.nan)
        coefficients[self._kept] = np.linalg.solve(triangle, effects)
        return LeastSquares(coefficients, self._kept, triangle, effects)


def _weighted_products(x: FloatArray, weights: FloatArray, target: FloatArray) -> FloatArray:
    """Return the columns' weighted products with each other, then a row of those with `target`."""
    width = x.shape[1]
    is_narrow = width <= WIDEST_NARROW

    def of_section(start: int) -> FloatArray:
        products = np.zeros((width + 1, width))
        for first in range(start, min(start + _SECTION_ROWS, len(x)), _CACHED_ROWS):
            part = slice(first, first + _CACHED_ROWS)
            rows, factors = x[part], weights[part]
            if is_narrow and len(rows) == _CACHED_ROWS:
                shape = (-1, _BLOCK_ROWS, width)
                # On short rows, einsum is twice as fast as broadcasting.
                scaled = np.einsum("ij,i->ij", rows, factors).reshape(shape)
                products[:-1] += (scaled.mT @ rows.reshape(shape)).sum(axis=0)
            else:
                scaled = rows * np.sqrt(factors)[:, np.newaxis]
                products[:-1] += scaled.T @ scaled
            products[-1] += (factors * target[part]) @ rows
        return products

    # Fixed sections keep the sum the same on any number of threads. Wide products use BLAS's.
    starts = range(0, len(x), _SECTION_ROWS)
    return functools.reduce(np.add, in_threads(of_section, starts, x.size * is_narrow))
