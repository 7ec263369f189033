"""R's `dnorm`, `bw.nrd0` and `density` (as from R 4.4), to the last bit."""

import math

import numpy as np

from pycaretfolds.core.arrays import FloatArray
from pycaretfolds.core.compiled import Kernel, subroutine
from pycaretfolds.core.errors import InputError
from pycaretfolds.rbase.bins import quantile
from pycaretfolds.rbase.elementary import exp, power
from pycaretfolds.rbase.fourier import LENGTH, transform

POINTS = LENGTH // 2
# In bandwidths: how far the estimate reaches past the data, and the binning past the estimate.
_REACH, _PADDING = 3, 4
_STEPS_PER_ESTIMATE = 40_000
_WIDEST = 1e300

_NORMAL_PEAK = 0.3989422804014327
_FAR_TAIL = 5.0
_UNDERFLOWS_PAST = 38.56804181549334


@subroutine
def normal_density(x: float, mean: float, sd: float) -> float:
    """R's `dnorm`."""
    z = abs((x - mean) / sd)
    if z < _FAR_TAIL:
        return _NORMAL_PEAK * exp(-0.5 * z * z) / sd
    if z > _UNDERFLOWS_PAST:
        return 0.0
    coarse = np.rint(z * 2.0**16) / 2.0**16  # its square is exact
    fine = z - coarse
    return float(
        _NORMAL_PEAK / sd * (exp(-0.5 * coarse * coarse) * exp((-0.5 * fine - coarse) * fine))
    )


def bandwidth(values: FloatArray, sd: float) -> float:
    """Silverman's rule of thumb, for two or more values with this standard deviation."""
    lower, upper = quantile(values, [0.25, 0.75])
    spread = min(sd, (upper - lower) / 1.34) or sd or abs(values[0]) or 1.0
    return float(0.9 * spread * power(len(values), -0.2))


def density(values: FloatArray, width: float) -> tuple[tuple[float, float], FloatArray]:
    """Return the ends of an even grid, and the Gaussian kernel estimate on it.

    >>> ends, heights = density(np.array([0.0, 1.0]), 0.5)
    >>> ends, round(float(heights.max()), 3)
    ((-1.5, 2.5), 0.484)
    """
    ends = float(values.min()) - _REACH * width, float(values.max()) + _REACH * width
    if not (ends[0] < ends[1] and 1 / _WIDEST < width < _WIDEST):
        raise InputError(f"A bandwidth of {width:g} is too narrow or too wide for these values.")
    estimate = _estimate.sized(len(values) + _STEPS_PER_ESTIMATE)
    return ends, estimate(np.array(values, np.float64), width, *ends)


@subroutine
def _grid_point(first: float, last: float, at: int) -> float:
    return last if at == POINTS - 1 else first + at * ((last - first) / (POINTS - 1))


@subroutine
def _cell(first: float, last: float, x: float) -> int:
    """Return the grid's last point up to `x`, which must lie inside it, but not its end."""
    at = min(int((x - first) / (last - first) * (POINTS - 1)), POINTS - 2)
    while _grid_point(first, last, at) > x:
        at -= 1
    while _grid_point(first, last, at + 1) <= x:
        at += 1
    return at


@subroutine
def height_at(first: float, last: float, heights: FloatArray, x: float, nearest: bool) -> float:
    """Read an estimate between grid points, or at the `nearest`. Past the ends it is constant."""
    if not first < x < last:
        return float(heights[0] if x <= first else heights[POINTS - 1])
    at = _cell(first, last, x)
    left, right = _grid_point(first, last, at), _grid_point(first, last, at + 1)
    if nearest:
        return float(heights[at] if x - left <= right - x else heights[at + 1])
    return float(heights[at] + (heights[at + 1] - heights[at]) * ((x - left) / (right - left)))


@Kernel
def _estimate(values: FloatArray, width: float, first: float, last: float) -> FloatArray:
    """Bin the values linearly, and convolve the bins with the kernel by Fourier transform."""
    low, high = first - _PADDING * width, last + _PADDING * width
    bins, share, spacing = np.zeros(LENGTH), 1 / len(values), (high - low) / (POINTS - 1)
    for value in values:
        position = (value - low) / spacing
        at = math.floor(position) if 0 <= position < POINTS else 0
        bins[at] += share * (1 - (position - at))
        bins[at + 1] += share * (position - at)
    bell, lag = np.empty(LENGTH), (LENGTH - 1) / (POINTS - 1) * (high - low) / (LENGTH - 1)
    for at in range(POINTS + 1):
        bell[at] = bell[-at] = normal_density(at * lag, 0.0, width)
    re, im = transform(bins, np.zeros(LENGTH))
    bell_re, bell_im = transform(bell, np.zeros(LENGTH))
    # The inverse transform of a product has the real part of the transform of its conjugate.
    for at in range(LENGTH):
        re[at], im[at] = (
            re[at] * bell_re[at] + im[at] * bell_im[at],
            re[at] * bell_im[at] - im[at] * bell_re[at],
        )
    smooth, heights = transform(re, im)[0], np.empty(POINTS)
    for at in range(POINTS):
        smooth[at] = max(smooth[at] / LENGTH, 0.0)
    for at in range(POINTS):
        heights[at] = height_at(low, high, smooth, _grid_point(first, last, at), False)
    return heights
