"""R's `quantile`, `round` and `cut`, to the last bit and the last character."""

import itertools
import math
import sys

import numpy as np
from numpy.typing import ArrayLike

from pycaretfolds.core.arrays import FloatArray, IntArray
from pycaretfolds.rbase.factor import Factor

_MOST_LABEL_DIGITS = 12
_FEW_BREAKS = 16
_WORTH_SELECTING = 10_000


def quantile(values: FloatArray, probabilities: ArrayLike) -> FloatArray:
    """R's default (type 7) quantiles of values with no NaN.

    `numpy.quantile` interpolates in another order, which moves tied rows between bins.
    """
    position = 1 + (len(values) - 1) * np.asarray(probabilities, np.float64)
    lower = np.floor(position)
    weight = position - lower
    ranks = np.array([lower, np.ceil(position)], np.intp) - 1
    ordered = values.copy()
    _settle(ordered, sorted(set(ranks.ravel().tolist())))
    below, above = ordered[ranks]
    with np.errstate(invalid="ignore", over="ignore"):
        between = (1 - weight) * below + weight * above
    return np.asarray(np.where(above == below, below, between))


def _settle(values: FloatArray, ranks: list[int]) -> None:
    """Put the values of these ranks in their sorted places. numpy is quick for one at a time."""
    if ranks == [0] or ranks == [len(values) - 1]:
        values[ranks[0]] = values.max() if ranks[0] else values.min()
    elif ranks and (len(values) < _WORTH_SELECTING or len(ranks) > _FEW_BREAKS):
        values.sort()
    elif ranks == [0, len(values) - 1]:
        values[ranks] = values.min(), values.max()
    elif ranks:
        pivot = min(ranks, key=lambda rank: abs(2 * rank - len(values)))
        values.partition(pivot)
        _settle(values[:pivot], [rank for rank in ranks if rank < pivot])
        _settle(values[pivot + 1 :], [rank - pivot - 1 for rank in ranks if rank > pivot])


@np.errstate(all="ignore")
def rounded(values: ArrayLike, digits: float) -> FloatArray:
    """R's `round`: the nearer candidate as doubles, so 0.15 gives 0.1 where numpy gives 0.2."""
    unit = np.power(10.0, max(np.floor(digits + 0.5), -sys.float_info.max_10_exp))
    size = np.abs(values)
    steps = np.floor(size * unit)
    down, up = steps / unit, np.ceil(size * unit) / unit
    goes_down = (size - down < up - size) | ((size - down == up - size) & (steps % 2 == 0))
    return np.where(steps < 1e15, np.copysign(np.where(goes_down, down, up), values), values)


def cut(
    values: FloatArray,
    breaks: FloatArray,
    *,
    right: bool = True,
    include_lowest: bool = False,
    digits: int = 3,
) -> Factor:
    """R's `cut` at two or more distinct, ascending breaks. Values outside them go missing."""
    codes = _bin_numbers(values, breaks[1:-1], right)
    above_first = values >= breaks[0] if include_lowest or not right else values > breaks[0]
    below_last = values <= breaks[-1] if include_lowest or right else values < breaks[-1]
    codes[~(above_first & below_last)] = -1
    labels = _labels(breaks.tolist(), right, include_lowest, digits)
    return Factor(codes, labels, labels)


def _bin_numbers(values: FloatArray, inner: FloatArray, right: bool) -> IntArray:
    if len(inner) > _FEW_BREAKS:
        return np.searchsorted(inner, values, side="left" if right else "right")
    # A few branch-free comparisons beat a binary search many times over.
    codes = np.zeros(len(values), np.int8)
    for edge in inner:
        codes += (values > edge if right else values >= edge).view(np.int8)
    return codes


def _labels(breaks: list[float], right: bool, include_lowest: bool, digits: int) -> tuple[str, ...]:
    infinity = " Inf" if breaks[0] == -math.inf else "Inf"
    spelt = {-math.inf: "-Inf", math.inf: infinity}
    for precision in range(digits, max(_MOST_LABEL_DIGITS, digits) + 1):
        edges = [spelt.get(edge) or f"{edge + 0.0:.{precision}g}" for edge in breaks]
        pairs = list(itertools.pairwise(edges))
        if all(low != high for low, high in pairs):
            break
    else:
        return tuple(f"Range_{number}" for number in range(1, len(breaks)))
    labels = [f"({low},{high}]" if right else f"[{low},{high})" for low, high in pairs]
    if include_lowest:
        end = 0 if right else -1
        labels[end] = f"[{labels[end][1:-1]}]"
    return tuple(labels)
