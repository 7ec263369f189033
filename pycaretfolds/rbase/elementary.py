"""`exp`, `log` and powers with the same bits on every machine, for results that turn on them.

R takes these from the system's C library, and libraries differ in the last bit. `exp` rounds as
glibc's does on a processor with fused multiply-add: it is Tang's (1989) table method, with the
table size and polynomial that Szabolcs Nagy chose for Arm's Optimized Routines. Kernels may call
`exp` and `log`, which have no branches so that loops over them can be vectorised.
"""

import functools
from decimal import Context, Decimal, localcontext

import numpy as np

from pycaretfolds.core.arrays import FloatArray
from pycaretfolds.core.compiled import fused, inlined

_PRECISE = Context(prec=40)
_MANTISSA_BITS, _EXPONENT_BIAS = 52, 1023
# Adding this rounds a float to a whole number, which the sum's last bits then hold.
_ROUNDER = 1.5 * 2.0**_MANTISSA_BITS

_EXP_BITS = 7
_EXP_STEPS = 2**_EXP_BITS
_EXP_SATURATES = 750.0
_C2, _C3, _C4, _C5 = (
    float.fromhex(digits)
    for digits in ("1.ffffffffffdbdp-2", "1.555555555543cp-3", "1.55555cf172b91p-5",
                   "1.1111167a4d017p-7")
)  # fmt: skip

_LOG_STEPS = 256
_BITS_OF_ROOT_HALF = 0x3FE6A09E667F3BCD
_SUBNORMAL_SHIFT = 54


def _split(value: Decimal, bits: int) -> tuple[float, float]:
    """Return the nearest multiple of 2**-bits, and the rest."""
    high = round(value * 2**bits) / 2**bits
    return high, float(value - Decimal(high))


def _powers_of_two() -> FloatArray:
    """Tabulate 2**(step / 128) as the nearest float, and its relative error."""
    exact = [(_LN2 * step / _EXP_STEPS).exp() for step in range(_EXP_STEPS)]
    return np.array([(float(one), float(one / Decimal(float(one)) - 1)) for one in exact])


def _reciprocals() -> FloatArray:
    """Tabulate 256 / step to 8 bits, so that products with it are exact, and minus its log."""
    table = np.zeros((2 * _LOG_STEPS, 3))
    for step in range(181, 363):  # from the root of a half to the root of two
        unit = 128 if step < _LOG_STEPS else 256
        reciprocal = round(unit * _LOG_STEPS / step) / unit
        table[step] = reciprocal, *_split(-Decimal(reciprocal).ln(), 36)
    return table


with localcontext(_PRECISE):
    _LN2 = Decimal(2).ln()
    _LN2_HIGH, _LN2_LOW = _split(_LN2, 36)
    _STEPS_PER_UNIT = float(_EXP_STEPS / _LN2)
    _POWERS, _RECIPROCALS = _powers_of_two(), _reciprocals()


@inlined
def _bits_of(value: float) -> int:
    return np.float64(value).view(np.int64)  # type: ignore[return-value]


@inlined
def _float_of(bits: int) -> float:
    return np.int64(bits).view(np.float64)


@inlined
def _exp_of_sum(x: float, remainder: float) -> float:
    x = -_EXP_SATURATES if x < -_EXP_SATURATES else x
    x = _EXP_SATURATES if x > _EXP_SATURATES else x
    rounded = fused(x, _STEPS_PER_UNIT, _ROUNDER)
    steps, count = rounded - _ROUNDER, _bits_of(rounded) - _bits_of(_ROUNDER)
    r = fused(steps, -_LN2_LOW / _EXP_STEPS, fused(steps, -_LN2_HIGH / _EXP_STEPS, x)) + remainder
    step, doublings, square = count & (_EXP_STEPS - 1), count >> _EXP_BITS, r * r
    growth = fused(square, fused(r, _C3, _C2), _POWERS[step, 1] + r)
    growth = fused(square * square, fused(r, _C5, _C4), growth)
    # Two factors, since one power of two could overflow where the result does not.
    half = doublings >> 1
    first = _float_of((half + _EXPONENT_BIAS) << _MANTISSA_BITS)
    second = _float_of((doublings - half + _EXPONENT_BIAS) << _MANTISSA_BITS)
    return fused(_POWERS[step, 0], growth, _POWERS[step, 0]) * first * second


@inlined
def exp(x: float) -> float:
    """R's `exp`. Only a result under 1e-222 can differ from glibc's, in its last bit.

    >>> float(exp(1.0))
    2.718281828459045
    """
    return _exp_of_sum(x, 0.0)


@inlined
def log(x: float) -> float:
    """R's `log` of a positive number. It and glibc's are each nearly always the nearest float."""
    is_tiny = x < 2.0**-1022
    bits = _bits_of(x * 2.0**_SUBNORMAL_SHIFT if is_tiny else x)
    doublings = (bits - _BITS_OF_ROOT_HALF) >> _MANTISSA_BITS
    near_one = _float_of(bits - (doublings << _MANTISSA_BITS))
    step = _bits_of(near_one * _LOG_STEPS + _ROUNDER) & (2 * _LOG_STEPS - 1)
    r = fused(near_one, _RECIPROCALS[step, 0], -1.0)
    twos = float(doublings - (_SUBNORMAL_SHIFT if is_tiny else 0))
    tabulated = twos * _LN2_HIGH + _RECIPROCALS[step, 1]
    high = tabulated + r
    low = (tabulated - high + r) + (twos * _LN2_LOW + _RECIPROCALS[step, 2])
    square = r * r
    series = (1 / 3 - r * (1 / 4)) + square * (
        (1 / 5 - r * (1 / 6)) + square * ((1 / 7 - r * (1 / 8)) + square * (1 / 9))
    )
    return float(high + fused(square, r * series - 0.5, low) + (x - x))  # x - x keeps NaN


@functools.lru_cache(maxsize=1024)
def power(base: float, exponent: float) -> float:
    """R's `base ^ exponent`, for a positive base.

    >>> power(10, -4)
    0.0001
    """
    with localcontext(_PRECISE):
        exact = Decimal(base).ln() * Decimal(exponent)
        return float(_exp_of_sum(float(exact), float(exact - Decimal(float(exact)))))
