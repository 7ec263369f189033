"""The elastic net's piecewise linear path, by least-angle regression.

The method is that of Efron, Hastie, Johnstone and Tibshirani (2004), with the ridge term of Zou
and Hastie (2005). A predictor's pull is its inner product with the residuals, less the ridge's.
"""

from typing import NamedTuple

import numpy as np

from pycaretfolds.core.arrays import BoolArray, FloatArray, IntArray
from pycaretfolds.core.compiled import Kernel, subroutine

#: The active predictors determine one of which they leave less than this share of the squares.
_ALIASED = 1e-13
#: A step that leaves less than this share of the pull has reached the end of the path.
_ARRIVED = 1e-11
#: Pulls that differ by less than this share are level.
_LEVEL = 1e-8


class Walk(NamedTuple):
    """Where the path stands. The first `len(factor)` places of `active` are at its disposal."""

    beta: FloatArray
    pull: FloatArray
    active: IntArray
    #: Flags the active predictors, and those that they determine.
    is_taken: BoolArray
    #: The lower Cholesky factor of the active predictors' cross products, ridge included.
    factor: FloatArray
    #: Flags the inactive predictors whose pull has kept level with the active ones', as a copy's.
    has_kept_level: BoolArray


@Kernel
def least_angle_path(
    columns: FloatArray, ridge: float, walk: Walk, knots: FloatArray, moves: IntArray
) -> int:
    """Fill `knots` with the coefficients after each step. Return the steps, or -1 for more room.

    `columns` holds a predictor in each row. A move is a predictor's number from 1, negative if it
    leaves.
    """
    beta, pull, active, is_taken, factor, has_kept_level = walk
    slopes, falls = np.zeros(len(beta)), np.zeros(len(beta))
    entering, size, move = 0, 0, 0
    for column in range(len(pull)):
        if abs(pull[column]) > abs(pull[entering]) * (1 + _ARRIVED):
            entering = column
    level, steps = abs(pull[entering]), 0
    while level > 0:
        if entering >= 0 and _admit(columns, ridge, walk, size, entering):
            size, move = size + 1, entering + 1
        _direction(columns, ridge, walk, size, slopes, falls)
        for column in range(len(beta)):
            if not is_taken[column] and abs(abs(falls[column]) - 1) < _LEVEL:
                has_kept_level[column] |= abs(pull[column] - level * falls[column]) < _LEVEL * level
        length, entering, leaving = level * (1 - _ARRIVED), -1, -1
        for column in range(len(beta) if size < len(factor) else 0):
            for sign in (1.0, -1.0):
                closing = 1 - sign * falls[column]
                if not is_taken[column] and closing > _ARRIVED:
                    meeting = max(level - sign * pull[column], 0.0) / closing
                    if meeting < length * (1 - _ARRIVED):
                        length, entering = meeting, column
        for place in range(size):
            crossing = -beta[active[place]] / slopes[place]
            if 0 < crossing < length:
                length, entering, leaving = crossing, -1, place
        if entering < 0 and leaving < 0:
            length = level
        for place in range(size):
            beta[active[place]] += length * slopes[place]
        for column in range(len(beta)):
            pull[column] -= length * falls[column]
        level -= length
        next_move = 0
        if leaving >= 0:
            next_move = -1 - active[leaving]
            _release(walk, size, leaving)
            size -= 1
        if move != 0:
            if steps == len(moves):
                return -1
            moves[steps], steps = move, steps + 1
        for column in range(len(beta)):
            knots[steps, column] = beta[column]
        move = next_move
    return steps


@subroutine
def _dot(first: FloatArray, second: FloatArray, count: int) -> float:
    """Sum in four lanes, which is quick and yet the same on every processor."""
    a = b = c = d = 0.0
    for at in range(0, count - 3, 4):
        a += first[at] * second[at]
        b += first[at + 1] * second[at + 1]
        c += first[at + 2] * second[at + 2]
        d += first[at + 3] * second[at + 3]
    for at in range(count - count % 4, count):
        a += first[at] * second[at]
    return (a + b) + (c + d)


@subroutine
def _admit(columns: FloatArray, ridge: float, walk: Walk, size: int, column: int) -> bool:
    """Make a predictor active, unless the active ones determine it."""
    factor, values, row = walk.factor, columns[column], walk.factor[size]
    walk.is_taken[column] = True
    for place in range(size):
        product = _dot(columns[walk.active[place]], values, len(values))
        row[place] = (product - _dot(factor[place], row, place)) / factor[place, place]
    squares = _dot(values, values, len(values)) + ridge
    left = squares - _dot(row, row, size)
    if left <= _ALIASED * squares:
        return False
    row[size], walk.active[size] = np.sqrt(left), column
    return True


@subroutine
def _release(walk: Walk, size: int, leaving: int) -> None:
    """Take out one active predictor, and rotate the factor back to a triangle."""
    factor, active = walk.factor, walk.active
    walk.beta[active[leaving]] = 0.0
    for place in range(leaving, size - 1):
        active[place] = active[place + 1]
        for other in range(place + 2):
            factor[place, other] = factor[place + 1, other]
    for place in range(leaving, size - 1):
        first, second = factor[place, place], factor[place, place + 1]
        radius = np.sqrt(first * first + second * second)
        for row in range(place, size - 1):
            a, b = factor[row, place], factor[row, place + 1]
            factor[row, place] = (first * a + second * b) / radius
            factor[row, place + 1] = (first * b - second * a) / radius
    for column in range(len(walk.is_taken)):
        walk.is_taken[column] = False
    for place in range(size - 1):
        walk.is_taken[active[place]] = True


@subroutine
def _direction(
    columns: FloatArray, ridge: float, walk: Walk, size: int, slopes: FloatArray, falls: FloatArray
) -> None:
    """Find the `slopes` along which every active pull falls by 1, and how each pull `falls`."""
    factor, active = walk.factor, walk.active
    for place in range(size):
        sign = 1.0 if walk.pull[active[place]] > 0 else -1.0
        slopes[place] = (sign - _dot(factor[place], slopes, place)) / factor[place, place]
    fitted = np.zeros(columns.shape[1])
    for place in range(size - 1, -1, -1):
        slope = slopes[place] = slopes[place] / factor[place, place]
        for other in range(place):
            slopes[other] -= slope * factor[place, other]
        values = columns[active[place]]
        for row in range(len(fitted)):
            fitted[row] += slope * values[row]
    for column in range(len(columns)):
        falls[column] = _dot(columns[column], fitted, len(fitted))
    for place in range(size):
        falls[active[place]] += ridge * slopes[place]
