"""Matrix products that leave BLAS's threads asleep. Once woken, they spin beside ours."""

import numpy as np

from pycaretfolds.core.arrays import FloatArray

# OpenBLAS does this many multiplications on one thread.
_MOST_MULTIPLICATIONS = 2**18
# Fewer rows at a time would cost more than the spinning.
_FEWEST_ROWS = 8


def product_in_blocks(coefficients: FloatArray, x: FloatArray) -> FloatArray:
    """Return `coefficients @ x.T`, for a vector of coefficients or a matrix of them."""
    step = max(_MOST_MULTIPLICATIONS // max(coefficients.size, 1), _FEWEST_ROWS)
    if len(x) <= step:
        return coefficients @ x.T
    product = np.empty((*coefficients.shape[:-1], len(x)))
    for start in range(0, len(x), step):
        np.matmul(coefficients, x[start : start + step].T, out=product[..., start : start + step])
    return product
