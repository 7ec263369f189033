"""R's `sum`, `colMeans`, `mean` and `var` to the last bit, on any processor.

R accumulates in x87's extended format, whose significand has 64 bits, and ties between
neighbours, splits and candidates depend on that rounding. Other processors lack the format, so
here such a number is a pair of floats: the nearest float, and the exact remainder. The exact sums
and products are those of Knuth and of Dekker (1971).

Each function works down the columns of a matrix, or on a vector, and skips NaN as `na.rm=TRUE`
does. Only numbers below 1e-308, or 1e-400 of their column's largest, can round otherwise than in R.
"""

import numpy as np

from pycaretfolds.core.arrays import FloatArray
from pycaretfolds.core.compiled import Kernel, inlined, subroutine

Extended = tuple[float, float]

# Each statistic builds on the one before it.
_SUM, _COLUMN_MEAN, _MEAN, _VARIANCE = range(4)
_OPERATIONS_PER_VALUE = (1, 1, 3, 6)

# Columns are scaled to about 2**450, which stands in for x87's wider range of exponents.
_WORKING_EXPONENT = 450
_LARGEST_SHIFT = 1000
_JUST_BELOW_ONE = 1 - 2.0**-53


def total(x: FloatArray) -> FloatArray:
    """R's `sum` and `colSums`.

    >>> float(total(np.array([1, 2.0**-60, -1]))) == 2.0**-60
    True
    """
    return _by_column(x, _SUM)


def column_mean(x: FloatArray) -> FloatArray:
    """R's `colMeans` and `rowMeans`, which divide the sum by the count."""
    return _by_column(x, _COLUMN_MEAN)


def mean(x: FloatArray) -> FloatArray:
    """R's `mean` of doubles, which corrects `column_mean` in a second pass."""
    return _by_column(x, _MEAN)


def variance(x: FloatArray) -> FloatArray:
    """R's `var`, whose square root is R's `sd`. Fewer than two values give NaN."""
    return _by_column(x, _VARIANCE)


def _by_column(x: FloatArray, statistic: int) -> FloatArray:
    matrix = x[:, np.newaxis] if x.ndim == 1 else x
    largest = np.fmax.reduce(np.abs(matrix, dtype=np.float64), axis=0, initial=0)
    shift = np.minimum(_WORKING_EXPONENT - np.frexp(largest)[1], _LARGEST_SHIFT)
    result = np.empty(matrix.shape[1])
    with np.errstate(all="ignore"):
        scaled = np.multiply(matrix, np.ldexp(1.0, shift), order="C", dtype=np.float64)
        _fill.sized(matrix.size * _OPERATIONS_PER_VALUE[statistic])(scaled, statistic, result)
        result = np.ldexp(result, -2 * shift if statistic == _VARIANCE else -shift)
        if statistic != _VARIANCE and (infinite := np.isinf(largest)).any():
            values = matrix[:, infinite]
            result[infinite] = values.sum(axis=0, where=np.isinf(values))
    return np.asarray(result.reshape(x.shape[1:]))


@inlined
def _exact_sum(a: float, b: float) -> tuple[float, float]:
    """Return the rounded sum, and what the rounding lost."""
    rounded = a + b
    part_of_b = rounded - a
    return rounded, (a - (rounded - part_of_b)) + (b - part_of_b)


@inlined
def _halves(a: float) -> tuple[float, float]:
    """Split a float into two of 26 bits, whose products are exact."""
    stretched = a * (2.0**27 + 1)
    upper = stretched - (stretched - a)
    return upper, a - upper


@inlined
def _exact_product(a: float, b: float) -> tuple[float, float]:
    """Return the rounded product, and what the rounding lost."""
    rounded = a * b
    a_upper, a_lower = _halves(a)
    b_upper, b_lower = _halves(b)
    lost = (a_upper * b_upper - rounded) + a_upper * b_lower + a_lower * b_upper
    return rounded, lost + a_lower * b_lower


@inlined
def _to_64_bits(high: float, middle: float, low: float) -> Extended:
    """Round a sum of ever smaller parts to 64 bits, with ties to even."""
    high, middle = _exact_sum(high, middle)
    middle, low = _exact_sum(middle, low)
    # Just short of a power of two, the bits are twice as fine as at it.
    size = abs(high) * (_JUST_BELOW_ONE if (middle < 0) != (high < 0) else 1.0)
    stretched = size * (2.0**52 + 1)
    leading_bit = stretched - stretched * _JUST_BELOW_ONE
    # The last bit of `anchor` is the sum's 64th, so adding to it rounds at the right place.
    anchor = leading_bit * (1.5 * 2.0**-11)
    kept = (middle + anchor) - anchor
    dropped = middle - kept
    is_tie = abs(dropped) == leading_bit * 2.0**-64
    past_the_tie = is_tie & (low != 0) & ((low < 0) == (dropped < 0))
    kept += 2 * dropped if past_the_tie else 0.0
    nearest = high + kept
    return nearest, kept - (nearest - high)


@inlined
def _add(a: Extended, b: Extended) -> Extended:
    high, carried = _exact_sum(a[0], b[0])
    remainders, low = _exact_sum(a[1], b[1])
    middle, lost = _exact_sum(carried, remainders)
    return _to_64_bits(high, middle, low + lost)


@inlined
def _square(a: Extended) -> Extended:
    high, carried = _exact_product(a[0], a[0])
    upper, lower = _halves(a[0])
    middle, lost = _exact_sum(carried, 2 * upper * a[1])
    return _to_64_bits(high, middle, lost + (2 * lower + a[1]) * a[1])


@subroutine
def _divide(a: Extended, count: float) -> Extended:
    if count < 1:
        return np.nan, np.nan
    quotient = a[0] / count
    product, lost = _exact_product(quotient, count)
    return _to_64_bits(quotient, (a[0] - product - lost + a[1]) / count, 0.0)


@Kernel
def _fill(x: FloatArray, statistic: int, result: FloatArray) -> None:
    """Columns are the inner loops, since each sum must wait for its own last step."""
    n_rows, width = x.shape
    high, low, counts = np.zeros(width), np.zeros(width), np.zeros(width)
    for i in range(n_rows):
        for j in range(width):
            known = x[i, j] == x[i, j]
            counts[j] += 1.0 if known else 0.0
            term = (x[i, j] if known else 0.0, 0.0)
            high[j], low[j] = _add((high[j], low[j]), term)
    if statistic >= _COLUMN_MEAN:
        for j in range(width):
            high[j], low[j] = _divide((high[j], low[j]), counts[j])
    if statistic >= _MEAN:
        sum_high, sum_low = np.zeros(width), np.zeros(width)
        for i in range(n_rows):
            for j in range(width):
                gap = _add((x[i, j], 0.0), (-high[j], -low[j]))
                term = gap if x[i, j] == x[i, j] else (0.0, 0.0)
                sum_high[j], sum_low[j] = _add((sum_high[j], sum_low[j]), term)
        for j in range(width):
            correction = _divide((sum_high[j], sum_low[j]), counts[j])
            high[j], low[j] = _add((high[j], low[j]), correction)
    if statistic == _VARIANCE:
        sum_high, sum_low = np.zeros(width), np.zeros(width)
        for i in range(n_rows):
            for j in range(width):
                squared = _square(_to_64_bits(x[i, j], -high[j], 0.0))
                term = squared if x[i, j] == x[i, j] else (0.0, 0.0)
                sum_high[j], sum_low[j] = _add((sum_high[j], sum_low[j]), term)
        for j in range(width):
            high[j] = _divide((sum_high[j], sum_low[j]), counts[j] - 1)[0]
    for j in range(width):
        result[j] = high[j]
