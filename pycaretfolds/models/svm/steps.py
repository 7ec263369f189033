"""The solver's loops: sequential minimal optimisation, as Fan, Chen and Lin (2005) describe it.

It maximises a concave quadratic in weights that have bounds and sum to zero. A weight's *slope* is
the gain per unit that it rises. Each step moves weight from a low slope to a high one. The solver
stops well short of the optimum, so R's answer needs R's very steps: every sum here keeps its order,
and every tie goes to the last position.

With `nu`, the positive weights keep their own sum, and so do the negative: steps go `by_sign`.
"""

from typing import Any, NamedTuple

import numpy as np

from pycaretfolds.core.arrays import Array, BoolArray, FloatArray, IntArray
from pycaretfolds.core.compiled import LeanKernel, inlined, subroutine
from pycaretfolds.models.svm.cache import Cache, slot_for

#: Why `take_steps` returned.
PAUSED, NEARLY_SETTLED, SETTLED = range(3)

#: The `_limits` of the positive weights, then of the negative; the same unless `by_sign`.
Limits = tuple[float, float, float, float]

_LEAST_CURVATURE = 1e-12
_ALL_BUT_SIGN = 2**63 - 1
_COST_OF_A_VISIT = 8


class Variables(NamedTuple):
    """The weights, their bounds, and the row of the whole cache that each belongs to."""

    weights: FloatArray
    lows: FloatArray
    highs: FloatArray
    rows: IntArray
    #: By row: what the weights that are at their cost add to its slope.
    bounded_part: FloatArray


class Positions(NamedTuple):
    """The variables in working order, the active ones first. `places` are rows of the cache."""

    variables: IntArray
    slopes: FloatArray
    can_rise: BoolArray
    can_fall: BoolArray
    diagonal: FloatArray
    places: Array


class Progress(NamedTuple):
    """How many positions are active, the steps taken, and the steps before the next shrinking."""

    active: int
    steps: int
    countdown: int


@inlined
def _bits(value: float) -> Any:
    return np.float64(value).view(np.int64)


@inlined
def _in_order(bits: Any) -> Any:
    """Make a float's bits sort as the float does, or undo that. Integer maxima are vectorised."""
    return bits ^ ((bits >> 63) & _ALL_BUT_SIGN)


@inlined
def _limits(at: Positions, active: int) -> tuple[float, float]:
    """Return the highest slope that can rise, and the lowest that can fall."""
    slopes, can_rise, can_fall = at.slopes, at.can_rise, at.can_fall
    least, most = _in_order(_bits(-np.inf)), _in_order(_bits(np.inf))
    top, bottom = least, most
    for k in range(active):
        key = _in_order(_bits(slopes[k]))
        top = max(top, key if can_rise[k] else least)
        bottom = min(bottom, key if can_fall[k] else most)
    limits: Any = (
        np.int64(_in_order(top)).view(np.float64),
        np.int64(_in_order(bottom)).view(np.float64),
    )
    return limits[0], limits[1]


@subroutine
def _limits_by_sign(highs: FloatArray, at: Positions, active: int) -> Limits:
    top, bottom, negative_top, negative_bottom = -np.inf, np.inf, -np.inf, np.inf
    for k in range(active):
        rising = at.slopes[k] if at.can_rise[k] else -np.inf
        falling = at.slopes[k] if at.can_fall[k] else np.inf
        if highs[at.variables[k]] > 0:
            top, bottom = max(top, rising), min(bottom, falling)
        else:
            negative_top, negative_bottom = max(negative_top, rising), min(negative_bottom, falling)
    return top, bottom, negative_top, negative_bottom


@subroutine
def _shrink(highs: FloatArray, at: Positions, active: int, limits: Limits) -> int:
    """Move to the back the variables that are pressed against a bound, and count the rest."""
    front = 0
    while front < active:
        if _is_pressed(highs, at, front, limits):
            active -= 1
            if not _is_pressed(highs, at, active, limits):
                _swap(at.variables, front, active)
                _swap(at.slopes, front, active)
                _swap(at.can_rise, front, active)
                _swap(at.can_fall, front, active)
                _swap(at.diagonal, front, active)
                _swap(at.places, front, active)
        else:
            front += 1
    return active


shrink = LeanKernel(_shrink)


@inlined
def _is_pressed(highs: FloatArray, at: Positions, k: int, limits: Limits) -> bool:
    top, bottom = limits[:2] if highs[at.variables[k]] > 0 else limits[2:]
    if not at.can_rise[k]:
        return bool(at.slopes[k] > top)
    return bool(not at.can_fall[k] and at.slopes[k] < bottom)


@inlined
def _swap(values: Array, one: int, other: int) -> None:
    values[one], values[other] = values[other], values[one]


@inlined
def _gather(cache: Cache, places: Array, position: int, active: int, out: Array) -> None:
    """Put one position's kernel values with the active positions in `out`."""
    slots, slot = cache.slots, slot_for(cache, np.int64(places[position]))  # type: ignore[arg-type]
    for k in range(active):
        out[k] = slots[slot, places[k]]


@inlined
def _curvature(own: float, other: float, between: float) -> float:
    curvature = own + other - 2 * np.float64(between)
    return curvature if curvature > 0 else _LEAST_CURVATURE


@inlined
def _best_partner(at: Positions, active: int, i: int, values: Array, gains: IntArray) -> int:
    """Find the position whose fall, as position `i` rises, gains most."""
    slopes, can_fall, diagonal = at.slopes, at.can_fall, at.diagonal
    top, own, best, j = slopes[i], diagonal[i], -1, 0
    for k in range(active):
        gap = top - slopes[k]
        gain = _bits(gap * gap / _curvature(own, diagonal[k], values[k]))
        gain = gain if can_fall[k] & (gap > 0) else -1
        gains[k], best = gain, max(best, gain)
    for k in range(active):
        j = max(j, k if gains[k] == best else 0)
    return j


@subroutine
def _pair_by_sign(
    highs: FloatArray, at: Positions, cache: Cache, active: int, limits: Limits
) -> tuple[int, int]:
    """Find the two positions of one sign that gain most as the first rises and the second falls."""
    best, pair = -1.0, (0, 0)
    for is_positive in (True, False):
        top, i = limits[0] if is_positive else limits[2], -1
        for k in range(active):
            if at.can_rise[k] and at.slopes[k] == top:
                i = k if (highs[at.variables[k]] > 0) == is_positive else i
        if i < 0:
            continue
        slot = slot_for(cache, np.int64(at.places[i]))  # type: ignore[arg-type]
        for k in range(active):
            gap = top - at.slopes[k]
            if at.can_fall[k] and gap > 0 and (highs[at.variables[k]] > 0) == is_positive:
                between = cache.slots[slot, at.places[k]]
                gain = gap * gap / _curvature(at.diagonal[i], at.diagonal[k], between)
                if gain > best or (gain == best and k > pair[1]):
                    best, pair = gain, (i, k)
    return pair


@inlined
def _moved(of: Variables, riser: int, faller: int, length: float) -> tuple[float, float]:
    """Return two weights after a step, cut short at the bound that comes first."""
    total, high, low = of.weights[riser] + of.weights[faller], of.highs[riser], of.lows[faller]
    risen, fallen = of.weights[riser] + length, of.weights[faller] - length
    if total > high + low or (total == high + low and high == 0):
        return (high, total - high) if risen > high else (risen, fallen)
    return (total - low, low) if fallen < low else (risen, fallen)


@inlined
def _set_weight(of: Variables, at: Positions, whole: Cache, position: int, weight: float) -> float:
    """Give a position its new weight, and return the change."""
    variable = at.variables[position]
    old, low, high = of.weights[variable], of.lows[variable], of.highs[variable]
    of.weights[variable] = weight
    at.can_rise[position], at.can_fall[position] = weight < high, weight > low
    cost = low + high  # with its sign, as the other bound is 0
    is_bounded = abs(weight) >= abs(cost)
    if is_bounded != (abs(old) >= abs(cost)):
        part, slots, slot = of.bounded_part, whole.slots, slot_for(whole, of.rows[variable])
        change = cost if is_bounded else -cost
        for row in range(len(part)):
            part[row] -= change * np.float64(slots[slot, row])
        whole.work[0] += len(part)
    return weight - old  # type: ignore[no-any-return]


@LeanKernel
def take_steps(
    of: Variables,
    at: Positions,
    whole: Cache,
    cache: Cache,
    scratch: tuple[Array, Array, IntArray],
    progress: Progress,
    period: int,
    tolerance: float,
    nearly: float,
    most_steps: int,
    budget: int,
    by_sign: bool,
) -> tuple[int, tuple[int, int, int], Limits]:
    """Step until the active slopes are within `tolerance`, or `budget` is spent.

    It shrinks every `period` steps, but returns instead if the gap is then at most `nearly`.
    `cache` covers the active rows, and may be `whole`.
    The progress comes back as a plain tuple: numba crashes if it builds a named one after Ctrl-C.
    """
    active, steps, countdown = progress
    slopes, can_rise = at.slopes, at.can_rise
    with_i, with_j, gains = scratch
    deadline = whole.work[0] + cache.work[0] + budget
    while True:
        if by_sign:
            limits = _limits_by_sign(of.highs, at, active)
        else:
            top, bottom = _limits(at, active)
            limits = top, bottom, top, bottom
        gap = max(limits[0] - limits[1], limits[2] - limits[3])
        if steps >= most_steps or whole.work[0] + cache.work[0] > deadline:
            return PAUSED, (active, steps, countdown), limits
        if countdown == 0:
            if gap <= nearly:
                return NEARLY_SETTLED, (active, steps, period), limits
            active, countdown = _shrink(of.highs, at, active, limits), period
            continue
        if not gap >= tolerance:
            return SETTLED, (active, steps, countdown), limits
        top, i, j = limits[0], 0, 0
        if by_sign:
            i, j = _pair_by_sign(of.highs, at, cache, active, limits)
        else:
            for k in range(active):
                i = max(i, k if can_rise[k] & (slopes[k] == top) else 0)
        _gather(cache, at.places, i, active, with_i)
        if not by_sign:
            j = _best_partner(at, active, i, with_i, gains)
        _gather(cache, at.places, j, active, with_j)
        length = (slopes[i] - slopes[j]) / _curvature(at.diagonal[i], at.diagonal[j], with_i[j])
        risen, fallen = _moved(of, at.variables[i], at.variables[j], length)
        rise = _set_weight(of, at, whole, i, risen)
        fall = _set_weight(of, at, whole, j, fallen)
        for k in range(active):
            slopes[k] -= np.float64(with_i[k]) * rise + np.float64(with_j[k]) * fall
        steps, countdown = steps + 1, countdown - 1
        cache.work[0] += active * _COST_OF_A_VISIT


@LeanKernel
def subtract_columns(
    cache: Cache, rows: IntArray, weights: FloatArray, targets: IntArray, slopes: FloatArray
) -> None:
    """Take from the `slopes` of the rows `targets` what these rows' weights cost them, in order."""
    for s in range(len(rows)):
        column, weight = cache.slots[slot_for(cache, rows[s])], weights[s]
        for k in range(len(slopes)):
            slopes[k] -= weight * np.float64(column[targets[k]])
