"""Solving many sets of normal equations at once, with a bound on the error of each."""

from dataclasses import dataclass

import numpy as np

from pycaretfolds.core.arrays import BoolArray, FloatArray
from pycaretfolds.models.linear.blocks import LinearRows
from pycaretfolds.rbase.least_squares import ALIASING_MARGIN, ALIASING_TOLERANCE, MOST_GROWTH

_SMALL_MATRIX = 48


@dataclass(frozen=True, eq=False)
class NormalEquations:
    """The normal equations of several training sets, solved, with what bounds their error."""

    coefficients: FloatArray
    whitener: FloatArray
    residual: FloatArray
    total: FloatArray
    coefficient_size: FloatArray
    term_size: FloatArray
    inverse_size: FloatArray
    clearance: FloatArray

    @classmethod
    def of(
        cls, rows: LinearRows, products: FloatArray, summed: FloatArray, lengths: FloatArray | None
    ) -> "NormalEquations":
        """Solve `products`, whose rounding errors are relative to the sums in `summed`."""
        squares = np.diagonal(summed, axis1=1, axis2=2)
        scales = np.sqrt(squares[:, :-1])
        whitener, moments = _whiteners(products[:, :-1, :-1]), products[:, :-1, -1]
        whitened = (whitener @ moments[:, :, np.newaxis])[:, :, 0]
        coefficients = (whitened[:, np.newaxis] @ whitener)[:, 0]
        inverse_diagonal = np.einsum("ijk,ijk->ik", whitener, whitener)
        total = products[:, -1, -1]
        residual = total - np.einsum("ij,ij->i", whitened, whitened)
        if rows.intercept:
            total = total - moments[:, 0] ** 2 / products[:, 0, 0]
        if lengths is None:
            lengths = scales + np.abs(rows.displacements) * scales[:, :1]
        in_data_units = coefficients if rows.basis is None else coefficients @ rows.basis
        term_size = ((in_data_units * lengths) ** 2).sum(axis=1)
        if rows.basis is not None:
            kept = rows.basis.any(axis=0)
            lengths = lengths[kept] * np.diagonal(rows.basis[:, kept])
        # 1 / inverse_diagonal is the square of what the other columns leave of each column.
        closeness = inverse_diagonal * lengths**2
        return cls(
            coefficients,
            whitener,
            residual if rows.width - 1 > rows.intercept else total,
            total,
            coefficient_size=((coefficients * scales) ** 2).sum(axis=1) + squares[:, -1],
            term_size=term_size,
            inverse_size=(inverse_diagonal * squares[:, :-1]).sum(axis=1),
            clearance=1 / closeness.max(axis=1),
        )

    def is_sound(
        self, residual: FloatArray, total: FloatArray, remainder: FloatArray | float = 1.0
    ) -> BoolArray:
        """Judge each resample. Dropping a row leaves `remainder` of the information along it."""
        # The second term is a refit's own error, which is large when big terms cancel.
        errors = self.inverse_size * np.sqrt(self.coefficient_size) + np.sqrt(self.term_size)
        prediction_growth = errors / np.sqrt(residual)
        rsquared_growth = self.inverse_size * self.coefficient_size / total
        return (
            (np.maximum(prediction_growth, rsquared_growth) < MOST_GROWTH * remainder)
            & (self.clearance * remainder > (ALIASING_MARGIN * ALIASING_TOLERANCE) ** 2)
            & (total > 0)
        )


def _whiteners(matrices: FloatArray) -> FloatArray:
    """Return the inverse of each matrix's Cholesky factor, or NaN for a singular matrix."""
    whiteners = np.zeros(matrices.shape)
    _fill_whiteners(matrices, whiteners)
    return whiteners


def _fill_whiteners(matrices: FloatArray, out: FloatArray) -> None:
    count, size = matrices.shape[:2]
    if size > _SMALL_MATRIX:  # by halves, nearly all of the work is matrix products
        top, low = slice(size // 2), slice(size // 2, size)
        _fill_whiteners(matrices[:, top, top], out[:, top, top])
        corner = matrices[:, low, top] @ out[:, top, top].mT
        _fill_whiteners(matrices[:, low, low] - corner @ corner.mT, out[:, low, low])
        np.negative(out[:, low, low] @ (corner @ out[:, top, top]), out=out[:, low, top])
        return
    try:
        out[:] = np.linalg.inv(np.linalg.cholesky(matrices).mT).mT
    except np.linalg.LinAlgError:
        out[:] = np.nan
        for half in (slice(count // 2), slice(count // 2, count)) if count > 1 else ():
            _fill_whiteners(matrices[half], out[half])
