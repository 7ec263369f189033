"""R's `rbinom`: inversion for a small mean, and otherwise BTPE.

BTPE is from Kachitvichyanukul and Schmeiser (1988), "Binomial random variate generation",
Communications of the ACM 31(2). Its constants are theirs.
"""

import math

import numpy as np

from pycaretfolds.core.arrays import Array, FloatArray, IntArray
from pycaretfolds.core.compiled import LeanKernel, inlined, subroutine
from pycaretfolds.rbase.stream import Stream
from pycaretfolds.rbase.twister import draw_uniform, draw_uniforms

_LEAST_MEAN_FOR_BTPE = 30
# Inversion starts again past this count, which only rounding can reach.
_LONGEST_SEARCH = 110
# This close to the mode, BTPE works out the probability itself.
_NEAR = 20
_BLOCK = 512


def binomials(stream: Stream, trials: FloatArray, chances: FloatArray, count: int) -> IntArray:
    """R's `rbinom(count, trials, chances)`. Each parameter has one value, or `count` of them."""
    out = np.empty(count, np.int64)
    if count:
        trials, chances = trials.copy(), chances.copy()  # one layout, so that it compiles once
        room = np.empty(_BLOCK + 2 * _NEAR + 1)
        _fill_binomials.sized(5 * count)(stream.state, trials, chances, room, out)
    return out


@subroutine
def _power(base: float, exponent: int) -> float:
    """Raise by repeated squaring, which rounds as R does and alike on every machine."""
    result = 1.0
    while exponent:
        if exponent & 1:
            result *= base
        base *= base
        exponent >>= 1
    return result


@inlined
def _quantile(uniform: float, n: int, p: float) -> int:
    """Return the binomial quantile, or -1 to draw again."""
    if n == 1:
        return int(uniform >= 1 - p)
    mass, odds = _power(1 - p, n), p / (1 - p)
    for successes in range(_LONGEST_SEARCH + 2):
        if uniform < mass:
            return successes
        uniform -= mass
        mass *= odds * (n + 1) / (successes + 1) - odds
    return -1


@subroutine
def _stirling(x: float) -> float:
    """The remainder of Stirling's series for log gamma."""
    square = x * x
    return (13860 - (462 - (132 - (99 - 140 / square) / square) / square) / square) / x / 166320


@subroutine
def _mass_ratio(value: int, mode: int, n: int, p: float) -> float:
    """Return the probability of `value` over that of the mode."""
    odds, ratio = p / (1 - p), 1.0
    for step in range(min(value, mode) + 1, max(value, mode) + 1):
        factor = odds * (n + 1) / step - odds
        ratio = ratio * factor if value > mode else ratio / factor
    return ratio


@subroutine
def _is_under_mass(height: float, value: int, mode: int, n: int, p: float) -> bool:
    """Say whether `height` is at most `_mass_ratio`, which is slow far from the mode."""
    q, distance = 1 - p, abs(value - mode)
    variance = n * p * q
    if distance <= _NEAR or distance >= variance / 2 - 1:
        return height <= _mass_ratio(value, mode, n, p)
    log_height = math.log(height) if height > 0 else -math.inf
    normal = -distance * distance / (2 * variance)
    squeeze = distance / variance * ((distance * (distance / 3 + 0.625) + 1 / 6) / variance + 0.5)
    if abs(log_height - normal) > squeeze:
        return log_height < normal
    up_to_mode, past_mode = mode + 1.0, n - mode + 1.0
    up_to_value, past_value = value + 1.0, n - value + 1.0
    return log_height <= (
        (mode + 0.5) * math.log(up_to_mode / up_to_value)
        + (n - mode + 0.5) * math.log(past_mode / past_value)
        + (value - mode) * math.log(past_value * p / (up_to_value * q))
        + _stirling(up_to_mode)
        + _stirling(past_mode)
        + _stirling(up_to_value)
        + _stirling(past_value)
    )


@subroutine
def _fill_by_btpe(state: Array, n: int, p: float, room: FloatArray, out: IntArray) -> None:
    """Draw under a triangle, two parallelograms and two exponential tails, and reject.

    `room` takes a block of uniforms, and the `_mass_ratio` of each value near the mode.
    """
    q, peak = 1 - p, n * p + p
    mode = int(peak)
    half_width = int(2.195 * math.sqrt(n * p * q) - 4.6 * q) + 0.5
    centre = mode + 0.5
    left, right = centre - half_width, centre + half_width
    shoulder = 0.134 + 20.5 / (15.3 + mode)
    left_slope, right_slope = (peak - left) / (peak - left * p), (right - peak) / (right * q)
    left_rate = left_slope * (1 + 0.5 * left_slope)
    right_rate = right_slope * (1 + 0.5 * right_slope)
    # The area up to the end of each region. The triangle's is `half_width`.
    body = half_width * (1 + shoulder + shoulder)
    with_left_tail = body + shoulder / left_rate
    whole = with_left_tail + shoulder / right_rate
    uniforms, near = room[:_BLOCK], room[_BLOCK:]
    done, used, drawn, is_tabled = 0, 0, 0, len(out) > len(near)
    for place in range(len(near) if is_tabled else 0):
        near[place] = _mass_ratio(mode - _NEAR + place, mode, n, p)
    while done < len(out):
        if used == drawn:  # no more are drawn than are sure to be used
            used, drawn = 0, min(len(uniforms), 2 * (len(out) - done))
            draw_uniforms(state, uniforms[:drawn])
        area, height = uniforms[np.uint64(used)] * whole, uniforms[np.uint64(used + 1)]
        used += 2
        if area <= half_width:
            out[done] = int(centre - half_width * height + area)
            done += 1
            continue
        if area <= body:
            point = left + (area - half_width) / shoulder
            height = height * shoulder + 1 - abs(centre - point) / half_width
            value = int(point) if 0 < height <= 1 else -1
        elif area <= with_left_tail:
            value = int(left + math.log(height) / left_rate)
            height = height * (area - body) * left_rate
        else:
            value = int(right - math.log(height) / right_rate)
            height = height * (area - with_left_tail) * right_rate
        out[done] = value
        if is_tabled and abs(value - mode) <= _NEAR:
            done += int(height <= near[np.uint64(value - mode + _NEAR)])
        else:
            done += int(0 <= value <= n and _is_under_mass(height, value, mode, n, p))


@LeanKernel
def _fill_binomials(
    state: Array, trials: FloatArray, chances: FloatArray, room: FloatArray, out: IntArray
) -> None:
    """Count the rarer result, for a run of draws that share their parameters at a time."""
    run = len(out) if len(trials) == len(chances) == 1 else 1
    for start in range(0, len(out), run):
        n = int(trials[np.uint64(min(start, len(trials) - 1))])
        chance = chances[np.uint64(min(start, len(chances) - 1))]
        p = min(chance, 1 - chance)
        is_inverted = n * p < _LEAST_MEAN_FOR_BTPE
        if not is_inverted:
            _fill_by_btpe(state, n, p, room, out[start : start + run])
        for draw in range(start, start + run):
            rarer = out[np.uint64(draw)]
            if is_inverted:
                rarer = -1 if n * p else 0  # a certain result draws nothing
                while rarer < 0:
                    rarer = _quantile(draw_uniform(state), n, p)
            out[np.uint64(draw)] = n - rarer if chance > 0.5 else rarer
