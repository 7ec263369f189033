"""Decimal text as the doubles that R reads on x86-64, which are not always the nearest.

R's answers are those of arithmetic with a 64-bit significand, rounded again to a double's 53 bits.
About one number in 4,000 with six or more decimals ends one step from the nearest double. Only a
number almost halfway between two doubles can, so those are found in bulk and redone in integers.
"""

import functools
import math
from fractions import Fraction

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pycaretfolds.core.arrays import Array, FloatArray, IntArray

_BITS = 64
_LONGEST = 400  # characters; a longer number stays the nearest double
_SAFE_DECIMALS = 4  # n / 10^4 is never within 2^-11 of a step from halfway
_EXACT_POWERS = 27  # 5^27 fits in 64 bits
_WIDEST_POWER = 280


def bytes_of(cells: pa.StringArray) -> tuple[Array, IntArray]:
    """Return the cells' bytes end to end, and their bounds."""
    _, offsets, data = cells.buffers()
    bounds = np.frombuffer(offsets, np.int32)[cells.offset : cells.offset + len(cells) + 1]
    return np.frombuffer(data, np.uint8)[bounds[0] : bounds[-1]], bounds - np.intp(bounds[0])


def as_r_reads(cells: pa.StringArray, nearest: FloatArray) -> FloatArray:
    """Correct the `nearest` doubles to these decimal numbers."""
    with np.errstate(all="ignore"):
        doubtful = _near_halfway(cells, np.abs(nearest))
    if not len(doubtful):
        return nearest
    values = nearest.copy()
    values[doubtful] = [_read_one(text) for text in cells.take(doubtful).to_pylist()]
    return values


def _near_halfway(cells: pa.StringArray, sizes: FloatArray) -> IntArray:
    """Find the cells that are not provably far from halfway. Each is `digits / 10^scale`."""
    data, bounds = bytes_of(cells)
    ends, exponents = _split_exponents(data, bounds)
    points = pc.find_substring(cells, ".").to_numpy()
    decimals = np.where(points < 0, 0, ends - bounds[:-1] - points - 1)
    scales = decimals - exponents
    if scales.min() >= 0 and scales.max() <= _SAFE_DECIMALS and sizes.max() < 1e14:
        return np.zeros(0, np.intp)
    entries = np.clip(scales, -_WIDEST_POWER, _WIDEST_POWER) + _WIDEST_POWER
    power, power_rest = (part[entries] for part in _powers_of_ten())
    product = sizes * power
    digits = np.rint(product)
    gaps = digits - product - _product_error(sizes, power, product) - sizes * power_rest
    # From 16 digits on, the double does not determine the last ones, so the text is asked.
    long = np.flatnonzero(product > 1e15)
    assumed = (digits[long].astype(np.uint64) % 10_000).astype(np.intp)
    gaps[long] += (_integers_before(data, ends[long], 4) - assumed + 5000) % 10_000 - 5000
    gaps[long[(product[long] > 1e19) | ((points[long] >= 0) & (decimals[long] < 4))]] = np.inf
    steps = (sizes - (sizes.view(np.int64) - 1).view(np.float64)) * power
    reach = np.abs(scales)
    margins = np.where(reach <= _EXACT_POWERS, 2.0**-11, 2.0**-5)
    clear = (np.abs(gaps) < (0.5 - margins) * steps) & (reach <= _WIDEST_POWER)
    return np.flatnonzero(~clear & (sizes > 0) & (sizes < np.inf))


def _split_exponents(data: Array, bounds: IntArray) -> tuple[IntArray, IntArray]:
    """Return where each cell's digits end, and its exponent."""
    ends, exponents = bounds[1:].copy(), np.zeros(len(bounds) - 1, np.intp)
    if data.max() > ord("9"):
        marks = np.flatnonzero(data | 32 == ord("e"))
        owners = np.searchsorted(ends, marks, "right")
        signs = data[marks + 1]
        lengths = ends[owners] - marks - 1 - (signs < ord("0"))
        sizes = np.where(lengths > 3, 999, _integers_before(data, ends[owners], 3) % 10**lengths)
        ends[owners], exponents[owners] = marks, np.where(signs == ord("-"), -sizes, sizes)
    return ends, exponents


def _integers_before(data: Array, ends: IntArray, count: int) -> IntArray:
    """Read the `count` bytes before each end as digits. Other bytes spoil only their own place."""
    total = np.zeros(len(ends), np.intp)
    for back in range(count, 0, -1):
        total = total * 10 + (data.take(ends - back, mode="clip") & 15)
    return total


@functools.cache
def _powers_of_ten() -> tuple[FloatArray, FloatArray]:
    """Return each power as a double, and what that leaves out."""
    exact = [Fraction(10) ** power for power in range(-_WIDEST_POWER, _WIDEST_POWER + 1)]
    rests = [power - Fraction(float(power)) for power in exact]
    return np.array(exact, float), np.array(rests, float)


def _product_error(left: FloatArray, right: FloatArray, product: FloatArray) -> FloatArray:
    """Return exactly what rounding took from `product` (Dekker, 1971)."""

    def halves(values: FloatArray) -> tuple[FloatArray, FloatArray]:
        spread = values * (2.0**27 + 1)
        high = spread - (spread - values)
        return high, values - high

    (a, b), (c, d) = halves(left), halves(right)
    return a * c - product + a * d + b * c + b * d


def _read_one(text: str) -> float:
    if len(text) > _LONGEST:
        return float(text)
    number, _, exponent = text.lower().partition("e")
    whole, _, decimals = number.lstrip("+-").partition(".")
    digits = whole + decimals
    value = int(digits[:19])
    for digit in digits[19:]:
        value = _rounded(_rounded(value * 10) + int(digit))
    scale = len(decimals) - int(exponent or 0)
    power = _rounded_power(abs(scale))
    if scale > 0:
        shift = power.bit_length() + _BITS + 2
        quotient, remainder = divmod(value << shift, power)
        size = _rounded(quotient | bool(remainder)) / (1 << shift)
    else:
        value = _rounded(value * power)
        size = math.inf if value > np.finfo(float).max.item() else float(value)
    return -size if number.startswith("-") else size


@functools.cache
def _rounded_power(exponent: int) -> int:
    """Raise 10 by repeated squaring, rounding each product."""
    result, square = 1, 10
    for bit in reversed(f"{exponent:b}"):
        result = _rounded(result * square) if bit == "1" else result
        square = _rounded(square * square)
    return result


def _rounded(value: int) -> int:
    """Keep the leading 64 bits, with ties going to the even one."""
    spare = value.bit_length() - _BITS
    if spare <= 0:
        return value
    return (value + (1 << spare - 1) - 1 + (value >> spare & 1)) >> spare << spare
