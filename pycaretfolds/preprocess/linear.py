"""The linear steps: centring and scaling, ranges, and principal components."""

from dataclasses import dataclass

import numpy as np

from pycaretfolds.core.arrays import BoolArray, FloatArray
from pycaretfolds.core.errors import InputError, quote_list, warn
from pycaretfolds.preprocess import columns
from pycaretfolds.preprocess.columns import flagged
from pycaretfolds.rbase import extended

# From this many rows, and this many rows per column, a cross-product pays for itself.
_TALL, _TALL_PER_COLUMN = 2000, 4
# A cross-product squares the condition number, so it is trusted only this far.
_SMALLEST_EIGENVALUE_RATIO = 1e-5
# A spread under this share of its mean may feel the rounding of that mean.
_SMALLEST_SPREAD = 1e-3


@dataclass(frozen=True, eq=False)
class Standardise:
    """Subtract `mean` and divide by `std`, or do just one of the two."""

    mean: FloatArray | None
    std: FloatArray | None

    @classmethod
    def fit(
        cls, x: FloatArray, names: tuple[str, ...], center: bool, scale: bool, last_bit: bool
    ) -> "Standardise":
        """Learn the moments. A column with no spread is divided by 1."""
        if last_bit:
            mean = extended.mean(x)
            std = np.sqrt(extended.variance(x - mean if center else x))
        else:
            mean, std = columns.moments(x)
        if scale and not std.min() > 0:
            warn(
                f"These predictors have no variance, so they are not scaled: "
                f'{quote_list(flagged(names, ~(std > 0)))}. The step "zv" removes them.'
            )
            std = np.where(std > 0, std, 1.0)
        return cls(mean if center else None, std if scale else None)

    def apply(self, x: FloatArray) -> FloatArray:
        """Transform a copy of `x`."""
        result = x.copy("K") if self.mean is None else x - self.mean
        if self.std is not None:
            result /= self.std
        return result


@dataclass(frozen=True, eq=False)
class Rescale:
    """Map each column's training range onto `bounds`, unless it is `constant`."""

    ranges: FloatArray
    constant: BoolArray
    bounds: tuple[float, float]

    @classmethod
    def fit(cls, x: FloatArray, names: tuple[str, ...], bounds: tuple[float, float]) -> "Rescale":
        """Learn the ranges."""
        ranges = columns.ranges(x)
        constant = ranges[0] == ranges[1]
        if constant.any():
            warn(
                f"These predictors are constant, so they are not rescaled: "
                f'{quote_list(flagged(names, constant))}. The step "zv" removes them.'
            )
        return cls(ranges, constant, bounds)

    def apply(self, x: FloatArray) -> FloatArray:
        """Transform a copy of `x`."""
        result: FloatArray = x - self.ranges[0]
        result /= self.ranges[1] - self.ranges[0]
        if self.bounds != (0, 1):
            result *= self.bounds[1] - self.bounds[0]
            result += self.bounds[0]
        result[:, self.constant] = x[:, self.constant]
        return result


@dataclass(frozen=True, eq=False)
class Rotate:
    """Project onto principal components. As in caret, it does no centring of its own."""

    rotation: FloatArray

    @classmethod
    def fit(
        cls, complete: FloatArray, names: tuple[str, ...], thresh: float, wanted: int | None
    ) -> "Rotate":
        """Keep the `wanted` components, or at least two and enough to explain `thresh`."""
        if min(complete.shape) < 2:
            raise InputError(
                f'"pca" needs at least 2 numeric predictors and 2 complete rows, but it has '
                f"{complete.shape[1]} and {len(complete)}. Leave the step out."
            )
        standard = _condensed(complete)
        if standard is None:
            mean, std = columns.moments(complete)
            if not std.all():
                raise InputError(
                    f'"pca" cannot scale predictors that are constant on the complete rows: '
                    f'{quote_list(flagged(names, std == 0))}. Add the step "zv", or drop them.'
                )
            standard = Standardise(mean, std).apply(complete)
        _, singular, axes = np.linalg.svd(standard, full_matrices=False)
        explained = np.cumsum(singular**2) / (singular @ singular)
        enough = len(axes) if thresh == 1 else max(2, int(explained.searchsorted(thresh)) + 1)
        return cls(axes[: wanted or enough].T.copy())

    def apply(self, x: FloatArray) -> FloatArray:
        """Return the scores of the rows of `x`."""
        if len(x) >= _TALL and x.flags.f_contiguous:  # over twice as fast in a table's own layout
            return (self.rotation.T @ x.T).T
        return x @ self.rotation


def _condensed(x: FloatArray) -> FloatArray | None:
    """Return a short matrix with the singular values and right vectors of `x` standardised.

    LAPACK starts a tall SVD with Householder's QR, whose signs depend on the first p rows and on
    the cross-product of the rest. Keeping both keeps R's signs. None means that it would not pay,
    or would lose digits.
    """
    n_rows, width = x.shape
    if n_rows < max(_TALL, _TALL_PER_COLUMN * width):
        return None
    mean, product = np.ones(n_rows) @ x / n_rows, np.zeros((width, width))
    for block in columns.row_blocks(x[width:], at_least=512):
        gaps = block - mean
        product += gaps.T @ gaps
    first = x[:width] - mean
    std = np.sqrt((product.diagonal() + np.square(first).sum(axis=0)) / (n_rows - 1))
    if not (std > np.abs(mean) * _SMALLEST_SPREAD).all():
        return None
    values, vectors = np.linalg.eigh(product / np.outer(std, std))
    if values[0] <= values[-1] * _SMALLEST_EIGENVALUE_RATIO:
        return None
    return np.vstack([first / std, (vectors * np.sqrt(values)).T])
