"""A node's prediction and its best split. Each column is searched on the rows that have it.

The arithmetic is not simplified: written this way it rounds as R's does, so that the same split
wins among equally good ones.
"""

import math

import numpy as np

from pycaretfolds.core.arrays import FloatArray, IntArray
from pycaretfolds.core.compiled import inlined, subroutine
from pycaretfolds.models.rpart.workspace import (
    NodeRecords,
    Scratch,
    Splits,
    TreeInput,
    keep_if_among_best,
)
from pycaretfolds.models.trees import HIGH, LOW, Nodes

# An improvement this small beside the largest yet seen is rounding error.
NOISE = 1e-10
# Far more than a bound on a cut's cost can be out by.
_ROUNDING = 1e-9


@inlined
def _impurity(share: float, information: bool) -> float:
    if not information or share == 0:
        return share * (1 - share)
    # Fractional weights can round a share below zero. R then passes over the split.
    return -share * math.log(share) if share > 0 else math.nan


@subroutine
def _add_up(inputs: TreeInput, rows: IntArray, totals: FloatArray) -> tuple[float, float, float]:
    """Fill the classes' `totals`. Return the weight, and a number's mean or classes' impurity."""
    y, weights, priors = inputs.y, inputs.weights, inputs.priors
    weight = total = impurity = 0.0
    if len(priors) == 0:
        for row in rows:
            weight += weights[row]
            total += y[row] * weights[row]
        return weight, total / weight, 0.0
    for k in range(len(priors)):
        totals[k] = 0
    for row in rows:
        totals[np.uint32(y[row])] += weights[row]
        weight += priors[np.uint32(y[row])] * weights[row]
    for k in range(len(priors)):
        impurity += weight * _impurity(priors[k] * totals[k] / weight, inputs.information)
    return weight, 0.0, impurity


@subroutine
def prediction(inputs: TreeInput, rows: IntArray, totals: FloatArray) -> tuple[float, float]:
    """Return the mean and its squared error, or the class with the least loss and that loss."""
    mean, risk = _add_up(inputs, rows, totals)[1], 0.0
    if len(inputs.priors) == 0:
        for row in rows:
            risk += (inputs.y[row] - mean) * (inputs.y[row] - mean) * inputs.weights[row]
        return mean, risk
    label, risk = 0, math.inf
    for k in range(len(inputs.priors)):
        wrong = 0.0
        for other in range(len(inputs.priors)):
            wrong += totals[other] * inputs.loss[other, k] * inputs.scales[other]
        if wrong < risk:
            label, risk = k, wrong
    return float(label), risk


@inlined
def _cost(
    sums: FloatArray, low: float, high: float, priors: FloatArray, information: bool
) -> float:
    """Score a split, less being better, from each side's `sums` and weight."""
    cost = 0.0
    if len(priors) == 0:
        cost -= sums[0, 0] * sums[0, 0] / low + sums[1, 0] * sums[1, 0] / high
    for k in range(len(priors)):
        cost += low * _impurity(priors[k] * sums[0, k] / low, information)
        cost += high * _impurity(priors[k] * sums[1, k] / high, information)
    return cost


@subroutine
def _is_flipped(sums: FloatArray, low: float, high: float, priors: FloatArray) -> bool:
    """Say whether the low side's mean outcome, or mean class number, is not the lower."""
    below, above = (sums[0, 0], sums[1, 0]) if len(priors) == 0 else (0.0, 0.0)
    for k in range(len(priors)):
        below += priors[k] * sums[0, k] / low * k
        above += priors[k] * sums[1, k] / high * k
    return not below < above


@subroutine
def _cut_for_numbers(
    inputs: TreeInput, x: FloatArray, rows: IntArray, sums: FloatArray
) -> tuple[float, float, bool]:
    """Return the improvement, threshold and flip of the best cut through sorted rows."""
    y, weights, first = inputs.y, inputs.weights, inputs.minbucket - 1
    high, mean, _ = _add_up(inputs, rows, sums[1])
    low = below = best = threshold = needed = 0.0
    flipped = False
    for i, row in enumerate(rows[: max(len(rows) - inputs.minbucket, 0)]):
        below += (y[row] - mean) * weights[row]
        low, high = low + weights[row], high - weights[row]
        # A bound that needs no division rules out nearly every cut.
        is_hopeless = (below * below * (low + high) < needed * low * high) & (high > 0)
        if not is_hopeless and i >= first and x[row] != x[rows[i + 1]]:
            gain = below * below / low + below * below / high
            if gain > best:
                best, threshold, flipped = gain, (x[row] + x[rows[i + 1]]) / 2, not below < -below
                needed = best * (1 - _ROUNDING)
    return best, threshold, flipped


@subroutine
def _cut_for_classes(
    inputs: TreeInput, x: FloatArray, rows: IntArray, sums: FloatArray
) -> tuple[float, float, bool]:
    """Return as `_cut_for_numbers` does."""
    y, weights, priors, first = inputs.y, inputs.weights, inputs.priors, inputs.minbucket - 1
    total, _, impurity = _add_up(inputs, rows, sums[1])
    low, high, best, threshold, best_low, best_high = 0.0, total, impurity, 0.0, 1.0, 1.0
    for i, row in enumerate(rows[: max(len(rows) - inputs.minbucket, 0)]):
        label = np.uint32(y[row])
        sums[0, label] += weights[row]
        sums[1, label] -= weights[row]
        low, high = low + priors[label] * weights[row], high - priors[label] * weights[row]
        # Gini's cost is the total less each side's squares over its weight, which bounds it.
        squares = 0.0
        for k in range(len(priors)):
            squares += priors[k] ** 2 * (sums[0, k] ** 2 * high + sums[1, k] ** 2 * low)
        is_hopeless = (squares < (total * (1 - _ROUNDING) - best) * low * high) & (high > 0)
        if (inputs.information or not is_hopeless) and i >= first and x[row] != x[rows[i + 1]]:
            cost = _cost(sums, low, high, priors, inputs.information)
            if cost < best:
                best, threshold = cost, (x[row] + x[rows[i + 1]]) / 2
                best_low, best_high = low, high
                for k in range(len(priors)):
                    sums[2, k], sums[3, k] = sums[0, k], sums[1, k]
    return impurity - best, threshold, _is_flipped(sums[2:], best_low, best_high, priors)


@subroutine
def _split_factor(
    inputs: TreeInput, column: int, rows: IntArray, room: Scratch
) -> tuple[float, float, bool]:
    """Fill `room.sides` with the best grouping of levels, and return as `_cut_for_numbers` does.

    With one outcome or two classes, the best is a cut through the levels ranked by outcome.
    With more, every grouping is tried, moving one level at a time in Gray code order.
    """
    x, y, weights, priors = inputs.columns[column], inputs.y, inputs.weights, inputs.priors
    sums, sides, trial, count = room.sums, room.sides, room.trial, inputs.levels[column]
    amounts, masses, sizes, ranked = room.amounts, room.masses, room.sizes, room.ranked
    high, mean, impurity = _add_up(inputs, rows, sums[1])
    for level in range(len(sides)):
        masses[level], sizes[level], trial[level] = 0, 0, 0
        for k in range(amounts.shape[1]):
            amounts[level, k] = 0
    for row in rows:
        level, k = int(x[row]), int(y[row]) if len(priors) else 0
        amounts[level, k] += weights[row] if len(priors) else (y[row] - mean) * weights[row]
        masses[level] += priors[k] * weights[row] if len(priors) else weights[row]
        sizes[level] += 1
    present, exhaustive = 0, len(priors) > 2
    for level in range(count):
        if sizes[level]:
            trial[level], i, rate = HIGH, present, amounts[level, 0] / masses[level]
            while not exhaustive and i and amounts[ranked[i - 1], 0] / masses[ranked[i - 1]] > rate:
                ranked[i] = ranked[i - 1]
                i -= 1
            ranked[i] = level
            present += 1
    low, size, best, flipped = 0.0, 0, impurity, False
    movable = present - int(sizes[count - 1] > 0)  # the last level stays put
    for step in range(1, 1 << movable if exhaustive else present):
        i = 0 if exhaustive else step - 1
        while exhaustive and not step >> i & 1:
            i += 1
        level = ranked[i]
        sign = int(trial[level])
        trial[level] = -sign
        for k in range(sums.shape[1]):
            sums[0, k] += sign * amounts[level, k]
            sums[1, k] -= sign * amounts[level, k]
        low += sign * masses[level]
        high -= sign * masses[level]
        size += sign * sizes[level]
        if min(size, len(rows) - size) >= inputs.minbucket:
            cost = _cost(sums, low, high, priors, inputs.information)
            if cost < best:
                best, flipped = cost, _is_flipped(sums, low, high, priors)
                for k in range(len(sides)):
                    sides[k] = trial[k]
    return impurity - best, math.nan, flipped


@subroutine
def list_usable(
    x: FloatArray, rows: IntArray, weights: FloatArray, too_light: float, listed: IntArray
) -> int:
    """List the rows that have a value of `x` and are not `too_light`, and count them."""
    count = 0
    for row in rows:
        listed[count] = row
        count += (weights[row] > too_light) & (not np.isnan(x[row]))
    return count


@subroutine
def choose_split(
    inputs: TreeInput,
    order: IntArray,
    nodes: Nodes,
    records: NodeRecords,
    rivals: Splits,
    room: Scratch,
    node: int,
    largest: float,
) -> tuple[bool, float]:
    """Record the node's best splits. Return whether it has one, and the largest improvement yet."""
    sums, sides = room.sums, room.sides
    for i in range(rivals.score.shape[1]):
        rivals.score[node, i] = 0
    for column in range(len(order)):
        x, rows = inputs.columns[column], order[column, records.start[node] : records.stop[node]]
        if inputs.has_gaps[column] or inputs.has_weightless_rows:
            rows = room.listed[: list_usable(x, rows, inputs.weights, 0.0, room.listed)]
        for k in range(sums.shape[1]):
            sums[0, k] = sums[1, k] = 0
        if len(rows) == 0 or (not inputs.levels[column] and x[rows[0]] == x[rows[-1]]):
            continue
        if inputs.levels[column]:
            gain, threshold, flipped = _split_factor(inputs, column, rows, room)
        elif len(inputs.priors):
            gain, threshold, flipped = _cut_for_classes(inputs, x, rows, sums)
        else:
            gain, threshold, flipped = _cut_for_numbers(inputs, x, rows, sums)
        gain = gain if len(inputs.priors) else gain / records.risk[node]
        largest = max(largest, gain)
        score = gain / inputs.costs[column]
        if not (gain > NOISE * largest and score > rivals.score[node, -1]):
            continue
        if score > rivals.score[node, 0]:
            records.flipped[node], nodes.column[node] = flipped, column
            nodes.threshold[node] = threshold
            for level in range(nodes.sides.shape[1]):
                nodes.sides[node, level] = sides[level]
        if not inputs.levels[column]:
            sides[0], sides[1] = LOW, HIGH
        for level in range(len(sides) if flipped else 0):
            sides[level] = -sides[level]
        keep_if_among_best(rivals, node, score, column, threshold, len(rows), sides)
    return rivals.score[node, 0] > 0, largest
