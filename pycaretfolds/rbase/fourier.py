"""R's `fft` of 1,024 values, to the last bit.

It is Singleton's (1969) transform, in five passes of radix 4. Its rounding errors matter because
they are all that R's `density` has to show where there are no data.
"""

import functools
import math
from fractions import Fraction

import numpy as np

from pycaretfolds.core.arrays import FloatArray
from pycaretfolds.core.compiled import subroutine

LENGTH = 1024
_PASSES = 5
# Each rotation is stepped from the one before, but this often it is computed afresh.
_FRESH_EVERY = 32
_TAYLOR_TERMS = 26


@functools.cache
def _cosine_and_sine(angle: float) -> tuple[float, float]:
    """Return the nearest floats, which not every machine's library does."""
    terms = [
        (-1) ** (n // 2) * Fraction(angle) ** n / math.factorial(n) for n in range(_TAYLOR_TERMS)
    ]
    return float(sum(terms[::2])), float(sum(terms[1::2]))


def _rotations() -> FloatArray:
    """Tabulate, by pass and position, the cosine and sine of an angle, its double and triple."""
    table = np.zeros((_PASSES, LENGTH // 4, 6))
    for stage in range(_PASSES):
        span = LENGTH // 4**stage
        angle = -2 * math.pi / span
        half_sine, sine_step = _cosine_and_sine(angle / 2)[1], _cosine_and_sine(angle)[1]
        cosine_loss = 2 * half_sine * half_sine
        for at in range(span // 4):
            if at % _FRESH_EVERY == 0:
                cos, sin = _cosine_and_sine(at * angle)
            cos2, sin2 = cos * cos - sin * sin, 2 * cos * sin
            cos3, sin3 = cos2 * cos - sin2 * sin, cos2 * sin + sin2 * cos
            table[stage, at] = cos, sin, cos2, sin2, cos3, sin3
            cos, sin = (
                cos - (cosine_loss * cos + sine_step * sin),
                sin + (sine_step * cos - cosine_loss * sin),
            )
    return table


_ROTATIONS = _rotations()
_DIGITS_REVERSED = np.arange(LENGTH).reshape((4,) * _PASSES).T.ravel()


@subroutine
def _rotated(real: float, imaginary: float, cos: float, sin: float) -> tuple[float, float]:
    return real * cos - imaginary * sin, real * sin + imaginary * cos


@subroutine
def transform(re: FloatArray, im: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Return the transform's real and imaginary parts. The arguments are overwritten."""
    quarter = LENGTH
    for stage in range(_PASSES):
        quarter //= 4
        for at in range(quarter):
            turn = _ROTATIONS[stage, at]
            for a in range(at, LENGTH, 4 * quarter):
                b, c, d = a + quarter, a + 2 * quarter, a + 3 * quarter
                even_re, even_im = re[a] + re[c], im[a] + im[c]
                odd_re, odd_im = re[b] + re[d], im[b] + im[d]
                gap_re, gap_im = re[a] - re[c], im[a] - im[c]
                cross_re, cross_im = im[b] - im[d], re[d] - re[b]
                re[a], im[a] = even_re + odd_re, even_im + odd_im
                re[b], im[b] = _rotated(gap_re + cross_re, gap_im + cross_im, turn[0], turn[1])
                re[c], im[c] = _rotated(even_re - odd_re, even_im - odd_im, turn[2], turn[3])
                re[d], im[d] = _rotated(gap_re - cross_re, gap_im - cross_im, turn[4], turn[5])
    ordered_re, ordered_im = np.empty(LENGTH), np.empty(LENGTH)
    for at in range(LENGTH):
        ordered_re[at], ordered_im[at] = re[_DIGITS_REVERSED[at]], im[_DIGITS_REVERSED[at]]
    return ordered_re, ordered_im
