"""Stochastic gradient boosting of small trees (Friedman, 2001 and 2002).

Sums run in the order that makes them round as R's do, since rounding picks among equally good
splits and every later tree depends on the pick.
"""

import math
from typing import NamedTuple

import numpy as np

from pycaretfolds.core.arrays import BoolArray, FloatArray, IntArray
from pycaretfolds.core.compiled import Kernel, subroutine
from pycaretfolds.models.trees import HIGH, LOW, Nodes

GAUSSIAN, BERNOULLI, MULTINOMIAL = range(3)

_LARGEST_EXPONENT = 700.0
_ROUNDING = 1e-9

# The columns of a tree's working table, which has a row per node.
_SUM, _WEIGHT, _GAIN, _LOW_SUM, _LOW_WEIGHT, _HIGH_SUM, _HIGH_WEIGHT, _SIZE, _LOW_SIZE = range(9)


class Problem(NamedTuple):
    """`targets` has a row per score. `order` sorts each of `columns`, keeping ties as they come."""

    columns: FloatArray
    order: IntArray
    levels: IntArray
    targets: FloatArray
    weights: FloatArray
    distribution: int
    bag_size: int
    splits: int
    leaf_size: int
    shrinkage: float


@subroutine
def _fill_residuals(problem: Problem, scores: FloatArray, residuals: FloatArray) -> None:
    for row in range(scores.shape[1]):
        fitted = scores[0, row]
        if problem.distribution == BERNOULLI:
            fitted = 1 / (1 + math.exp(min(-fitted, _LARGEST_EXPONENT)))
        if problem.distribution != MULTINOMIAL:
            residuals[0, row] = problem.targets[0, row] - fitted
            continue
        total = 0.0
        for k in range(len(scores)):
            odds = math.exp(min(scores[k, row], _LARGEST_EXPONENT))
            residuals[k, row] = problem.weights[row] * odds
            total += residuals[k, row]
        for k in range(len(scores)):
            share = residuals[k, row] / total if total > 0 else 0.0
            residuals[k, row] = problem.targets[k, row] - share


@subroutine
def _best_cut(
    items: IntArray,
    keys: FloatArray,
    amounts: FloatArray,
    weights: FloatArray,
    first: int,
    last: int,
    entry: FloatArray,
) -> int:
    """Try cuts after sorted `items[first:last]`. If one beats `entry`, note it and return it."""
    low_sum, low, high_sum, high = 0.0, 0.0, entry[_SUM], entry[_WEIGHT]
    best, found = entry[_GAIN], -1
    for i in range(last):
        item = items[i]
        low_sum, high_sum = low_sum + amounts[item], high_sum - amounts[item]
        low, high = low + weights[item], high - weights[item]
        # A bound on the gain that needs no division rules out nearly every cut.
        one, other = low_sum * high, high_sum * low
        contrast = abs(one - other) + _ROUNDING * (abs(one) + abs(other))
        promising = contrast * contrast > best * entry[_WEIGHT] * low * high
        if promising and i >= first and keys[item] != keys[items[i + 1]]:
            gap = low_sum / low - high_sum / high
            gain = low * high * gap * gap / (low + high)
            if gain > best:
                best, found = gain, i
                entry[_GAIN], entry[_LOW_SUM], entry[_LOW_WEIGHT] = gain, low_sum, low
                entry[_HIGH_SUM], entry[_HIGH_WEIGHT] = high_sum, high
    return found


@subroutine
def _cut_levels(
    problem: Problem, column: int, rows: IntArray, amounts: FloatArray, entry: FloatArray
) -> IntArray:
    """Cut a factor's levels, ranked by mean residual. Return the low ones if it beats `entry`."""
    count = problem.levels[column]
    sums, weights, sizes = np.zeros(count), np.zeros(count), np.zeros(count)
    for row in rows:
        level = int(problem.columns[column, row])
        sums[level] += amounts[row]
        weights[level] += problem.weights[row]
        sizes[level] += 1
    ranked, ranks, present = np.zeros(count, np.uint32), np.zeros(count), 0
    for level in range(count):
        ranks[level] = level  # distinct, so that a cut may part levels with equal means
        if weights[level] > 0:
            i, mean = present, sums[level] / weights[level]
            while i and sums[ranked[i - 1]] / weights[ranked[i - 1]] > mean:
                ranked[i] = ranked[i - 1]
                i -= 1
            ranked[i] = level
            present += 1
    first, last, below = 0, 0, 0.0
    for i in range(present - 1):
        below += sizes[ranked[i]]
        first += int(below < problem.leaf_size)
        last += int(len(rows) - below >= problem.leaf_size)
    return ranked[: _best_cut(ranked, ranks, sums, weights, first, last, entry) + 1]


@subroutine
def _search(
    problem: Problem,
    members: BoolArray,
    amounts: FloatArray,
    entry: FloatArray,
    nodes: Nodes,
    node: int,
) -> None:
    """Note the best split of the node whose bagged rows are `members`."""
    rows = np.empty(len(members), np.uint32)
    for column in range(len(problem.columns)):
        x, count = problem.columns[column], 0
        for row in problem.order[column]:
            rows[np.uint64(count)] = row
            count += 1 if members[row] else 0
        # Between adjacent doubles a threshold falls on one of them. Its rows then change side,
        # but R goes on with the sums and the size that the search found.
        first, last = problem.leaf_size - 1, min(int(entry[_SIZE]) - problem.leaf_size, count - 1)
        if first >= last:
            return
        if problem.levels[column]:
            lows = _cut_levels(problem, column, rows[:count], amounts, entry)
            if len(lows):
                nodes.column[node], nodes.threshold[node] = column, math.nan
                for level in range(nodes.sides.shape[1]):
                    nodes.sides[node, level] = HIGH
                for level in lows:
                    nodes.sides[node, level] = LOW
                entry[_LOW_SIZE] = 0
                for row in rows[:count]:
                    entry[_LOW_SIZE] += nodes.sides[node, int(x[row])] == LOW
            continue
        i = _best_cut(rows, x, amounts, problem.weights, first, last, entry)
        if i >= 0:
            nodes.column[node], nodes.threshold[node] = column, 0.5 * (x[rows[i]] + x[rows[i + 1]])
            entry[_LOW_SIZE] = i + 1


@subroutine
def _grow(
    problem: Problem,
    bag: BoolArray,
    amounts: FloatArray,
    table: FloatArray,
    nodes: Nodes,
    root: int,
) -> IntArray:
    """Split the most rewarding leaf until the splits run out. Return each row's leaf."""
    at, members = np.zeros(len(bag), np.uint32), np.zeros(len(bag), np.bool_)
    for row in range(len(bag)):
        table[0, _SUM] += amounts[row] * bag[row]
        table[0, _WEIGHT] += problem.weights[row] * bag[row]
    table[0, _SIZE] = problem.bag_size
    leaves = np.zeros(problem.splits + 1, np.int64)
    for done in range(problem.splits):
        low = 2 * done + 1
        for node in range(max(low - 2, 0), low):
            for row in range(len(bag)):
                members[row] = bag[row] & (at[row] == node)
            _search(problem, members, amounts, table[node], nodes, root + node)
        place = 0
        for i in range(done + 1):
            if table[leaves[i], _GAIN] > table[leaves[place], _GAIN]:
                place = i
        node = leaves[place]
        if table[node, _GAIN] == 0:
            break
        nodes.child[root + node], leaves[place], leaves[done + 1] = root + low, low, low + 1
        for side in range(2):
            table[low + side, _SUM] = table[node, _LOW_SUM + 2 * side]
            table[low + side, _WEIGHT] = table[node, _LOW_WEIGHT + 2 * side]
        table[low, _SIZE] = table[node, _LOW_SIZE]
        table[low + 1, _SIZE] = table[node, _SIZE] - table[node, _LOW_SIZE]
        x, threshold = problem.columns[nodes.column[root + node]], nodes.threshold[root + node]
        for row in range(len(bag)):
            high = x[row] >= threshold
            if np.isnan(threshold):
                high = nodes.sides[root + node, int(x[row])] == HIGH
            at[row] = low + int(high) if at[row] == node else at[row]
    return at


@subroutine
def _set_values(
    problem: Problem,
    bag: BoolArray,
    targets: FloatArray,
    residuals: FloatArray,
    at: IntArray,
    table: FloatArray,
    nodes: Nodes,
    root: int,
) -> None:
    """Give each leaf a shrunken Newton step, and each other node the mean of its children."""
    slopes, curvatures = np.zeros(len(table)), np.zeros(len(table))
    for row in range(len(bag) if problem.distribution != GAUSSIAN else 0):
        weight, target, residual = problem.weights[row] * bag[row], targets[row], residuals[row]
        slopes[at[row]] += weight * residual
        if problem.distribution == BERNOULLI:
            curvatures[at[row]] += weight * (target - residual) * (1 - target + residual)
        else:
            curvatures[at[row]] += weight * abs(residual) * (1 - abs(residual))
    for node in range(len(table) - 1, -1, -1):
        slope, curvature, low = slopes[node], curvatures[node], nodes.child[root + node]
        if problem.distribution == GAUSSIAN:
            slope, curvature = table[node, _SUM], table[node, _WEIGHT]
        if low:
            below, above = table[node, _LOW_WEIGHT], table[node, _HIGH_WEIGHT]
            total = below * nodes.value[low] + above * nodes.value[low + 1]
            nodes.value[root + node] = total / (below + above)
        elif curvature > 0:
            nodes.value[root + node] = problem.shrinkage * (slope / curvature)


@Kernel
def boost(
    problem: Problem,
    uniforms: FloatArray,
    scores: FloatArray,
    nodes: Nodes,
    root: int,
    influence: FloatArray,
) -> None:
    """Add a round of trees, one per score, for each row of `uniforms`, from node `root` on."""
    size, weights = uniforms.shape[1], problem.weights
    bag, residuals, amounts = np.zeros(size, np.bool_), np.zeros(scores.shape), np.zeros(size)
    for step in range(len(uniforms)):
        wanted = problem.bag_size
        for row in range(size):  # selection sampling (Knuth's Algorithm S)
            bag[row] = uniforms[step, row] * (size - row) < wanted
            wanted -= int(bag[row])
        _fill_residuals(problem, scores, residuals)
        for k in range(len(scores)):
            for row in range(size):
                amounts[row] = weights[row] * residuals[k, row]
            table = np.zeros((2 * problem.splits + 1, _LOW_SIZE + 1))
            at = _grow(problem, bag, amounts, table, nodes, root)
            _set_values(problem, bag, problem.targets[k], residuals[k], at, table, nodes, root)
            for node in range(len(table)):
                if nodes.child[root + node]:
                    influence[nodes.column[root + node]] += table[node, _GAIN]
            for row in range(size):
                scores[k, row] += nodes.value[root + at[row]]
            root += len(table)
