"""Centre a table, and shrink a tall one to a triangle with the same cross-products."""

import numpy as np

from pycaretfolds.core.arrays import FloatArray

# Cross-products lose about 1e-16 over the least eigenvalue of the columns' correlations.
_LEAST_EIGENVALUE = 1e-4


def centred(x: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Return deviations from the column means, exactly 0 in a constant column, and the means."""
    deviations = x - x[0]
    shift = np.ones(len(x)) @ deviations / len(x)
    deviations -= shift
    return deviations, x[0] + shift


def column_norms(x: FloatArray) -> FloatArray:
    """Return the Euclidean length of each column."""
    norms: FloatArray = np.sqrt(np.einsum("ij,ij->j", x, x))
    return norms


def compacted(x: FloatArray, y: FloatArray | None = None) -> tuple[FloatArray, FloatArray]:
    """Return R and Q'y, where x = QR. A table with no more rows than columns stays as it is."""
    rows, columns = x.shape
    y = np.empty((rows, 0)) if y is None else y
    if rows <= columns:
        return x, y
    products = x.T @ x
    # A column of zeros, such as a rare dummy in a resample, is no reason to take the slow way.
    varies = np.flatnonzero(products.diagonal())
    products = products[varies][:, varies]
    try:
        np.linalg.cholesky(products - _LEAST_EIGENVALUE * np.diag(products.diagonal()))
    except np.linalg.LinAlgError:
        both = np.linalg.qr(np.hstack([x, y]), mode="r")[:columns]
    else:
        lower = np.linalg.cholesky(products)
        both = np.zeros((columns, columns + y.shape[1]))
        both[varies[:, None], varies] = lower.T
        if y.size:
            norms = np.sqrt(products.diagonal())[:, None]
            both[varies, columns:] = np.linalg.solve(lower / norms, (x.T @ y)[varies] / norms)
    return both[:, :columns], both[:, columns:]
