"""A node's prediction and its best split. Each column is searched on the rows that have it.

The arithmetic is not simplified: written this way it rounds as R's does, so that the same split
wins among equally good ones.
"""

import math

import numpy as np

from pycaretfolds.core.arrays import FloatArray, IntArray
from pycaretfolds.core.compiled import subroutine
from pycaretfolds.models.rpart.workspace import NodeRecords, Splits, TreeInput, keep_if_among_best
from pycaretfolds.models.trees import HIGH, LOW, Nodes

# An improvement this small beside the largest yet seen is rounding error.
NOISE = 1e-10


@subroutine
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
        totals[int(y[row])] += weights[row]
        weight += priors[int(y[row])] * weights[row]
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


@subroutine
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
def _split_number(
    inputs: TreeInput, column: int, rows: IntArray, sums: FloatArray
) -> tuple[float, float, bool]:
    """Return the improvement, threshold and flip of the best cut through sorted rows."""
    x, y, weights, priors = inputs.columns[column], inputs.y, inputs.weights, inputs.priors
    high, mean, impurity = _add_up(inputs, rows, sums[1])
    low, best, threshold, flipped = 0.0, impurity, 0.0, False
    for i in range(len(rows) - inputs.minbucket):
        row = rows[i]
        k, amount, weight = 0, (y[row] - mean) * weights[row], weights[row]
        if len(priors):
            k, amount, weight = int(y[row]), weight, priors[int(y[row])] * weight
        sums[0, k] += amount
        sums[1, k] -= amount
        low += weight
        high -= weight
        if i + 1 >= inputs.minbucket and x[row] != x[rows[i + 1]]:
            cost = _cost(sums, low, high, priors, inputs.information)
            if cost < best:
                best, threshold = cost, (x[row] + x[rows[i + 1]]) / 2
                flipped = _is_flipped(sums, low, high, priors)
    return impurity - best, threshold, flipped


@subroutine
def _split_factor(
    inputs: TreeInput, column: int, rows: IntArray, sums: FloatArray, sides: IntArray
) -> tuple[float, float, bool]:
    """Fill `sides` with the best grouping of levels, and return as `_split_number` does.

    With one outcome or two classes, the best is a cut through the levels ranked by outcome.
    With more, every grouping is tried, moving one level at a time in Gray code order.
    """
    x, y, weights, priors = inputs.columns[column], inputs.y, inputs.weights, inputs.priors
    high, mean, impurity = _add_up(inputs, rows, sums[1])
    amounts, masses = np.zeros((len(sides), sums.shape[1])), np.zeros(len(sides))
    sizes, trial = np.zeros(len(sides), np.int64), np.zeros(len(sides), np.int8)
    for row in rows:
        level, k = int(x[row]), int(y[row]) if len(priors) else 0
        amounts[level, k] += weights[row] if len(priors) else (y[row] - mean) * weights[row]
        masses[level] += priors[k] * weights[row] if len(priors) else weights[row]
        sizes[level] += 1
    ranked, present, exhaustive = np.zeros(len(sides), np.int64), 0, len(priors) > 2
    for level in range(len(sides)):
        if sizes[level]:
            trial[level], i, rate = HIGH, present, amounts[level, 0] / masses[level]
            while not exhaustive and i and amounts[ranked[i - 1], 0] / masses[ranked[i - 1]] > rate:
                ranked[i] = ranked[i - 1]
                i -= 1
            ranked[i] = level
            present += 1
    low, size, best, flipped = 0.0, 0, impurity, False
    movable = present - int(sizes[inputs.levels[column] - 1] > 0)  # the last level stays put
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
def without_gaps(x: FloatArray, rows: IntArray, room: IntArray) -> IntArray:
    """List in `room` the rows that have a value of `x`."""
    count = 0
    for row in rows:
        room[count] = row
        count += not np.isnan(x[row])
    return room[:count]


@subroutine
def choose_split(
    inputs: TreeInput,
    order: IntArray,
    nodes: Nodes,
    records: NodeRecords,
    rivals: Splits,
    node: int,
    largest: float,
) -> tuple[bool, float]:
    """Record the node's best splits. Return whether it has one, and the largest improvement yet."""
    sums = np.zeros((2, max(len(inputs.priors), 1)))
    sides = np.zeros(rivals.sides.shape[2], np.int8)
    weighty = np.zeros(records.stop[node] - records.start[node], np.uint32)
    for i in range(rivals.score.shape[1]):
        rivals.score[node, i] = 0
    for column in range(len(order)):
        count = 0
        for row in order[column, records.start[node] : records.stop[node]]:
            weighty[count] = row
            count += inputs.weights[row] > 0
        for k in range(sums.shape[1]):
            sums[0, k] = sums[1, k] = 0
        rows = weighty[:count]
        if inputs.has_gaps[column]:
            rows = without_gaps(inputs.columns[column], rows, weighty)
        if len(rows) == 0:
            gain, threshold, flipped = 0.0, 0.0, False
        elif inputs.levels[column]:
            gain, threshold, flipped = _split_factor(inputs, column, rows, sums, sides)
        else:
            gain, threshold, flipped = _split_number(inputs, column, rows, sums)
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
