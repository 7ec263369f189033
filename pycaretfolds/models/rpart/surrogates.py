"""The splits on other columns that best mimic a node's own, for rows that lack its column."""

import math

import numpy as np

from pycaretfolds.core.arrays import FloatArray, IntArray
from pycaretfolds.core.compiled import subroutine
from pycaretfolds.models.rpart.splits import NOISE, list_usable
from pycaretfolds.models.rpart.workspace import (
    NodeRecords,
    Scratch,
    Splits,
    TreeInput,
    keep_if_among_best,
)
from pycaretfolds.models.trees import HIGH, LOW

_FEWEST_SURROGATE_ROWS = 2


@subroutine
def _mimic_by_cut(
    x: FloatArray, weights: FloatArray, rows: IntArray, went: IntArray, sides: IntArray
) -> tuple[float, float]:
    """Find the cut of sorted rows that sends most weight where it `went`. Return both."""
    low_above = high_above = low_below = high_below = 0.0
    above = below = 0
    for i in range(len(rows) - 1, -1, -1):
        row = rows[i]
        low_above += weights[row] * (went[row] == LOW)
        high_above += weights[row] * (went[row] == HIGH)
        above += int(went[row] != 0 and weights[row] > 0)
    best = threshold = 0.0
    for i in range(len(rows) - 1):
        row, following = rows[i], x[rows[i + 1]]
        low, high = weights[row] * (went[row] == LOW), weights[row] * (went[row] == HIGH)
        low_above, low_below = low_above - low, low_below + low
        high_above, high_below = high_above - high, high_below + high
        below += int(low + high > 0)
        if min(below, above - below) >= _FEWEST_SURROGATE_ROWS and x[row] != following:
            alike, reversed_ = low_below + high_above, high_below + low_above
            if max(alike, reversed_) > best:
                best, threshold = max(alike, reversed_), (x[row] + following) / 2
                sides[0] = LOW if alike > reversed_ else HIGH
                sides[1] = -sides[0]
    return best, threshold


@subroutine
def _mimic_by_level(
    x: FloatArray, weights: FloatArray, rows: IntArray, room: Scratch, right: int
) -> tuple[float, float]:
    """Send each level where most of it `went`, and return as `_mimic_by_cut` does."""
    went, sides, lows, highs = room.went, room.sides, room.masses, room.other_masses
    for level in range(len(sides)):
        lows[level] = highs[level] = 0
    for row in rows:
        lows[int(x[row])] += weights[row] * (went[row] == LOW)
        highs[int(x[row])] += weights[row] * (went[row] == HIGH)
    low = high = agreed = 0.0
    for level in range(len(sides)):
        low, high = low + lows[level], high + highs[level]
        agreed += max(lows[level], highs[level])
    usual = heavier(low, high) or right
    for level in range(len(sides)):
        is_seen = lows[level] + highs[level] > 0
        sides[level] = (heavier(lows[level], highs[level]) or usual) if is_seen else 0
    placed = misplaced = 0
    for row in rows:
        if went[row] != 0 and weights[row] > 0:
            placed += int(sides[int(x[row])] == went[row])
            misplaced += int(sides[int(x[row])] != went[row])
    # R passes over a factor that mimics the split all but perfectly.
    return agreed if min(placed, misplaced) >= _FEWEST_SURROGATE_ROWS else 0.0, math.nan


@subroutine
def heavier(low: float, high: float) -> int:
    return LOW if low > high else HIGH if high > low else 0


@subroutine
def find_surrogates(
    inputs: TreeInput,
    order: IntArray,
    primary: int,
    room: Scratch,
    records: NodeRecords,
    kept: Splits,
    node: int,
) -> None:
    """Record the node's majority rule, and the splits that beat it."""
    start, stop = records.start[node], records.stop[node]
    weights, went, sides, low, high = inputs.weights, room.went, room.sides, 0.0, 0.0
    for row in order[primary, start:stop]:
        low += weights[row] * (went[row] == LOW)
        high += weights[row] * (went[row] == HIGH)
    majority, right = max(low, high) / (low + high), LOW if records.flipped[node] else HIGH
    records.majority[node], records.heavier[node] = majority, heavier(low, high)
    for column in range(len(order)):
        if column == primary:
            continue
        x = inputs.columns[column]
        rows = order[column, start:stop]
        if inputs.has_gaps[column]:
            rows = room.listed[: list_usable(x, rows, weights, -1.0, room.listed)]
        if inputs.levels[column]:
            agreed, threshold = _mimic_by_level(x, weights, rows, room, right)
        else:
            agreed, threshold = _mimic_by_cut(x, weights, rows, went, sides)
        agreement = agreed / (low + high)
        if agreement - majority > NOISE * (1 - majority):
            keep_if_among_best(kept, node, agreement, column, threshold, 0, sides)


@subroutine
def side_by_surrogates(kept: Splits, node: int, values: FloatArray) -> tuple[int, int]:
    """Return the side and rank of the best surrogate that can place a row, or two zeros."""
    for i in range(kept.score.shape[1]):
        value, threshold = values[kept.column[node, i]], kept.threshold[node, i]
        if kept.score[node, i] > 0 and not np.isnan(value):
            side = kept.sides[
                node, i, int(value) if np.isnan(threshold) else int(value >= threshold)
            ]
            if side:
                return int(side), i
    return 0, 0
