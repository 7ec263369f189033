"""Find components. `x` and `y` may be any tables with the data's cross-products."""

from dataclasses import dataclass

import numpy as np

from pycaretfolds.core.arrays import FloatArray, IntArray
from pycaretfolds.core.errors import InputError

_ITERATIONS = 100  # where R's NIPALS stops, converged or not
_SAME_SIZE = 1e-9


@dataclass(frozen=True, eq=False)
class Components:
    """One row per component. Its scores are `x @ projection[i]`, with length `sizes[i]`."""

    projection: FloatArray
    loadings: FloatArray
    y_loadings: FloatArray
    sizes: FloatArray
    #: The counts that would part two components of the same size.
    tied: tuple[int, ...] = ()


def orthogonal_scores(x: FloatArray, y: FloatArray, squares: FloatArray, count: int) -> Components:
    """Partial least squares (Martens and Naes, 1989), given the outcomes' full sums of squares."""
    x, y = x.copy(), y.copy()
    projection, loadings = np.zeros((2, count, x.shape[1]))
    y_loadings, sizes = np.zeros((count, y.shape[1])), np.zeros(count)
    for i in range(count):
        weights = _weights(x.T @ y, squares)
        scores = x @ weights
        if (square := scores @ scores) == 0:
            if i == 0:
                raise InputError("No predictor varies with the outcome.")
            break
        loadings[i], y_loadings[i] = scores @ x / square, scores @ y / square
        projection[i] = weights - loadings[:i] @ weights @ projection[:i]
        sizes[i] = square**0.5
        x -= scores[:, None] * loadings[i]
        y -= scores[:, None] * y_loadings[i]
        squares = squares - square * y_loadings[i] ** 2
    return Components(projection, loadings, y_loadings, sizes)


def _weights(covariances: FloatArray, squares: FloatArray) -> FloatArray:
    """Return the unit vector that NIPALS reaches from the outcome with most left to explain."""
    weights = covariances[:, 0]
    if len(squares) > 1 and covariances.any():
        start = np.argmax(squares >= squares.max() * (1 - 1e-12))
        # Its iterations are powers of this small matrix, which can be taken all at once.
        values, vectors = np.linalg.eigh(covariances.T @ covariances)
        damping = (values / values[-1]) ** (_ITERATIONS - 1)
        weights = covariances @ (vectors @ (damping * vectors[start]))
    return weights / (float(weights @ weights) ** 0.5 or 1)


def principal(x: FloatArray, y: FloatArray, counts: IntArray) -> Components:
    """The directions of greatest variance."""
    left, sizes, right = np.linalg.svd(x, full_matrices=False)
    cuts = counts[counts < len(sizes)]
    tied = cuts[sizes[cuts] > sizes[cuts - 1] * (1 - _SAME_SIZE)]
    count = counts.max()
    sizes, right = sizes[:count], right[:count].copy()
    y_loadings = left[:, :count].T @ y / np.where(sizes > 0, sizes, 1)[:, None]
    return Components(right, right, y_loadings, sizes, tuple(tied.tolist()))
