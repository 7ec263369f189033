"""Stochastic gradient boosting of small trees (Friedman, 2001 and 2002).

Sums run in the order that makes them round as R's do, since rounding picks among equally good
splits and every later tree depends on the pick.

Rows that lack a split's column form a third child. If they are too few for a leaf they stay at the
split, whose value is the mean of its children.
"""

import math
import sys
from typing import NamedTuple

import numpy as np

from pycaretfolds.core.arrays import Array, BoolArray, FloatArray, IntArray
from pycaretfolds.core.compiled import Kernel, subroutine
from pycaretfolds.models.trees import HIGH, LOW, Nodes
from pycaretfolds.rbase.twister import draw_uniforms

GAUSSIAN, BERNOULLI, MULTINOMIAL = range(3)

LARGEST_EXPONENT = 709.0
_EXP_OVERFLOWS_PAST = math.log(sys.float_info.max)
_ROUNDING = 1e-9
_LEAST_CURVATURE = 1e-8

# The columns of a tree's working table, which has a row per node: its totals, those of each child
# under the best split so far, and that split's gain.
_SUM, _WEIGHT, _SIZE = range(3)
_LOW, _HIGH, _MISSING, _GAIN = 3, 6, 9, 12


class BoostingInput(NamedTuple):
    """`targets` has a row per score, and a tree has room for `tree_size` nodes.

    `order` sorts each of `columns`, with gaps last, keeping ties as they come.
    """

    columns: FloatArray
    order: IntArray
    levels: IntArray
    targets: FloatArray
    weights: FloatArray
    distribution: int
    bag_size: int
    splits: int
    tree_size: int
    leaf_size: int
    shrinkage: float


@subroutine
def _fill_residuals(inputs: BoostingInput, scores: FloatArray, residuals: FloatArray) -> None:
    for row in range(scores.shape[1]):
        fitted = scores[0, row]
        if inputs.distribution == BERNOULLI:
            # Exactly 0, as in R: the least curvature would make a huge step.
            fitted = 0.0 if -fitted > _EXP_OVERFLOWS_PAST else 1 / (1 + math.exp(-fitted))
        if inputs.distribution != MULTINOMIAL:
            residuals[0, row] = inputs.targets[0, row] - fitted
            continue
        total = 0.0
        for k in range(len(scores)):
            odds = math.exp(min(scores[k, row], LARGEST_EXPONENT))
            residuals[k, row] = inputs.weights[row] * odds
            total += residuals[k, row]
        for k in range(len(scores)):
            share = residuals[k, row] / total if total > 0 else 0.0
            residuals[k, row] = inputs.targets[k, row] - share


@subroutine
def _gain(
    low_sum: float, low: float, high_sum: float, high: float, missing_sum: float, missing: float
) -> float:
    """Return the squared error that a split saves, from each child's sum and weight."""
    gap = low_sum / low - high_sum / high
    gain = low * high * gap * gap
    if missing > 0:
        gap = low_sum / low - missing_sum / missing
        gain += low * missing * gap * gap
        gap = high_sum / high - missing_sum / missing
        gain += high * missing * gap * gap
    return gain / (low + high + missing)


@subroutine
def _best_cut(
    items: IntArray,
    keys: FloatArray,
    amounts: FloatArray,
    weights: FloatArray,
    first: int,
    last: int,
    totals: tuple[float, float, float, float],
    entry: FloatArray,
) -> int:
    """Try cuts after sorted `items[first:last]`. If one beats `entry`, note it and return it.

    `totals` are the sum and weight of the rows that have the column, then of those that lack it.
    """
    high_sum, high, missing_sum, missing = totals
    low_sum, low, present, head_start = 0.0, 0.0, high, 0.0
    if missing > 0:  # setting those rows apart gains the same at every cut
        one, other = high_sum / high, missing_sum / missing
        gap = abs(one - other) + _ROUNDING * (abs(one) + abs(other))
        head_start = high * missing * gap * gap / (high + missing)
    best, found = entry[_GAIN], -1
    needed = max(best - head_start, 0.0) * present
    for i in range(last):
        item = items[i]
        low_sum, high_sum = low_sum + amounts[item], high_sum - amounts[item]
        low, high = low + weights[item], high - weights[item]
        # A bound on the gain that needs no division rules out nearly every cut.
        one, other = low_sum * high, high_sum * low
        contrast = abs(one - other) + _ROUNDING * (abs(one) + abs(other))
        promising = contrast * contrast >= needed * low * high
        if promising and i >= first and keys[item] != keys[items[i + 1]]:
            gain = _gain(low_sum, low, high_sum, high, missing_sum, missing)
            if gain > best:
                best, found, needed = gain, i, max(gain - head_start, 0.0) * present
                entry[_GAIN], entry[_LOW + _SUM], entry[_LOW + _WEIGHT] = gain, low_sum, low
                entry[_HIGH + _SUM], entry[_HIGH + _WEIGHT] = high_sum, high
                entry[_MISSING + _SUM], entry[_MISSING + _WEIGHT] = missing_sum, missing
    return found


@subroutine
def _ranking(means: FloatArray) -> IntArray:
    """Order levels by Shell's sort with Knuth's strides, which leaves ties as R has them."""
    ranked, stride = np.arange(len(means)).astype(np.uint32), 1
    while stride <= len(means) // 9:
        stride = 3 * stride + 1
    while stride:
        for i in range(stride, len(means)):
            while i >= stride and means[ranked[i - stride]] > means[ranked[i]]:
                ranked[i - stride], ranked[i] = ranked[i], ranked[i - stride]
                i -= stride
        stride //= 3
    return ranked


@subroutine
def _cut_levels(
    inputs: BoostingInput,
    column: int,
    rows: IntArray,
    amounts: FloatArray,
    totals: tuple[float, float, float, float],
    entry: FloatArray,
) -> IntArray:
    """Cut a factor's levels, ranked by mean residual. Return the low ones if it beats `entry`."""
    count = inputs.levels[column]
    sums, weights, sizes = np.zeros(count), np.zeros(count), np.zeros(count)
    for row in rows:
        level = int(inputs.columns[column, row])
        sums[level] += amounts[row]
        weights[level] += inputs.weights[row]
        sizes[level] += 1
    means, ranks, present = np.zeros(count), np.zeros(count), 0
    for level in range(count):
        ranks[level] = level  # distinct, so that a cut may part levels with equal means
        means[level] = sums[level] / weights[level] if weights[level] > 0 else math.inf
        present += int(weights[level] > 0)
    ranked = _ranking(means)
    first, last, below = 0, 0, 0.0
    for i in range(present - 1):
        below += sizes[ranked[i]]
        first += int(below < inputs.leaf_size)
        last += int(len(rows) - below >= inputs.leaf_size)
    return ranked[: _best_cut(ranked, ranks, sums, weights, first, last, totals, entry) + 1]


@subroutine
def _search(
    inputs: BoostingInput,
    members: BoolArray,
    amounts: FloatArray,
    entry: FloatArray,
    nodes: Nodes,
    node: int,
) -> None:
    """Note the best split of the node whose bagged rows are `members`."""
    if entry[_SIZE] < 2 * inputs.leaf_size:
        return
    rows = np.empty(len(members), np.uint32)
    for column in range(len(inputs.columns)):
        x, count = inputs.columns[column], 0
        for row in inputs.order[column]:
            rows[np.uint64(count)] = row
            count += 1 if members[row] else 0
        present = count
        while present and np.isnan(x[rows[present - 1]]):
            present -= 1
        total, weight, missing_sum, missing = entry[_SUM], entry[_WEIGHT], 0.0, 0.0
        for row in rows[present:count]:
            total, missing_sum = total - amounts[row], missing_sum + amounts[row]
            weight, missing = weight - inputs.weights[row], missing + inputs.weights[row]
        totals = total, weight, missing_sum, missing
        # Between adjacent doubles a threshold falls on one of them. Its rows then change side,
        # but R goes on with the sums and the size that the search found.
        size, low_size = int(entry[_SIZE]) - (count - present), 0
        first, last = inputs.leaf_size - 1, min(size - inputs.leaf_size, present - 1)
        if first >= last:
            continue
        if inputs.levels[column]:
            lows = _cut_levels(inputs, column, rows[:present], amounts, totals, entry)
            if len(lows):
                nodes.threshold[node] = math.nan
                for level in range(nodes.sides.shape[1]):
                    nodes.sides[node, level] = HIGH
                for level in lows:
                    nodes.sides[node, level] = LOW
                for row in rows[:present]:
                    low_size += int(nodes.sides[node, int(x[row])] == LOW)
        else:
            low_size = 1 + _best_cut(rows, x, amounts, inputs.weights, first, last, totals, entry)
            if low_size:
                nodes.threshold[node] = 0.5 * (x[rows[low_size - 1]] + x[rows[low_size]])
        if low_size:
            nodes.column[node], entry[_MISSING + _SIZE] = column, count - present
            entry[_LOW + _SIZE], entry[_HIGH + _SIZE] = low_size, size - low_size


@subroutine
def _grow(
    inputs: BoostingInput,
    bag: BoolArray,
    amounts: FloatArray,
    table: FloatArray,
    nodes: Nodes,
    root: int,
) -> IntArray:
    """Split the most rewarding leaf until the splits run out. Return each row's node."""
    at, members = np.zeros(len(bag), np.uint32), np.zeros(len(bag), np.bool_)
    for row in range(len(bag)):
        table[0, _SUM] += amounts[row] * bag[row]
        table[0, _WEIGHT] += inputs.weights[row] * bag[row]
    table[0, _SIZE] = inputs.bag_size
    leaves, leaf_count = np.zeros(len(table), np.int64), 1
    searched, used = 0, 1
    for _ in range(inputs.splits):
        for node in range(searched, used):
            for row in range(len(bag)):
                members[row] = bag[row] & (at[row] == node)
            _search(inputs, members, amounts, table[node], nodes, root + node)
        place = 0
        for i in range(leaf_count):
            if table[leaves[i], _GAIN] > table[leaves[place], _GAIN]:
                place = i
        node = leaves[place]
        if table[node, _GAIN] == 0:
            break
        children = 3 if table[node, _MISSING + _SIZE] >= inputs.leaf_size else 2
        low = searched = used
        used, missing = used + children, low + 2 if children == 3 else node
        nodes.child[root + node], leaves[place] = root + low, low
        nodes.missing[root + node] = root + missing if children == 3 else 0
        for i in range(children):
            for total in (_SUM, _WEIGHT, _SIZE):
                table[low + i, total] = table[node, (_LOW, _HIGH, _MISSING)[i] + total]
            if i:
                leaves[leaf_count], leaf_count = low + i, leaf_count + 1
        x, threshold = inputs.columns[nodes.column[root + node]], nodes.threshold[root + node]
        if np.isnan(threshold):
            for row in range(len(bag)):
                if at[row] == node and np.isnan(x[row]):
                    at[row] = missing
                elif at[row] == node:
                    at[row] = low + int(nodes.sides[root + node, int(x[row])] == HIGH)
            continue
        for row in range(len(bag)):  # without branches, so that it is vectorised
            onward = missing if np.isnan(x[row]) else low + int(x[row] >= threshold)
            at[row] = onward if at[row] == node else at[row]
    return at


@subroutine
def _set_values(
    inputs: BoostingInput,
    bag: BoolArray,
    targets: FloatArray,
    residuals: FloatArray,
    at: IntArray,
    table: FloatArray,
    nodes: Nodes,
    root: int,
    plain_root: bool,
) -> None:
    """Give each leaf a shrunken Newton step, and each other node the mean of its children.

    A tree with no split takes the mean residual instead, if `plain_root`.
    """
    slopes, curvatures = np.zeros(len(table)), np.zeros(len(table))
    for row in range(len(bag) if inputs.distribution != GAUSSIAN else 0):
        weight, target, residual = inputs.weights[row] * bag[row], targets[row], residuals[row]
        slopes[at[row]] += weight * residual
        if inputs.distribution == BERNOULLI:
            curvatures[at[row]] += weight * (target - residual) * (1 - target + residual)
        else:
            curvatures[at[row]] += weight * abs(residual) * (1 - abs(residual))
    for node in range(len(table) - 1, -1, -1):
        slope, curvature, low = slopes[node], curvatures[node], nodes.child[root + node]
        if inputs.distribution == GAUSSIAN or (node == 0 and plain_root):
            slope, curvature = table[node, _SUM], table[node, _WEIGHT]
        elif inputs.distribution == MULTINOMIAL and curvature <= 0:
            curvature = _LEAST_CURVATURE
        if low:
            total = weight = 0.0
            for child in range(low, low + (3 if nodes.missing[root + node] else 2)):
                total += table[child - root, _WEIGHT] * nodes.value[child]
                weight += table[child - root, _WEIGHT]
            nodes.value[root + node] = total / weight
        elif curvature > 0:
            nodes.value[root + node] = slope / curvature
    for node in range(len(table)):
        nodes.value[root + node] *= inputs.shrinkage


@subroutine
def _gaps_reach_a_leaf(nodes: Nodes, node: int) -> bool:
    """Say whether a row that lacks every column ends in a leaf, and not at a split."""
    while nodes.missing[node]:
        node = nodes.missing[node]
    return bool(nodes.child[node] == 0)


@Kernel
def boost(
    inputs: BoostingInput,
    state: Array,
    rounds: int,
    scores: FloatArray,
    nodes: Nodes,
    root: int,
    gains: FloatArray,
    plain_root: bool,
) -> bool:
    """Add `rounds` of trees, one per score, from node `root` on, drawing from a stream's `state`.

    R gives a multinomial tree with no split its Newton step only if the last tree with a split had
    a leaf for rows that lack every column. `plain_root` says it had none, and is returned updated.
    """
    size, weights, uniforms = scores.shape[1], inputs.weights, np.empty(scores.shape[1])
    bag, residuals, amounts = np.zeros(size, np.bool_), np.zeros(scores.shape), np.zeros(size)
    for _ in range(rounds):
        draw_uniforms(state, uniforms)
        wanted = inputs.bag_size
        for row in range(size):  # selection sampling (Knuth's Algorithm S)
            bag[row] = uniforms[row] * (size - row) < wanted
            wanted -= int(bag[row])
        _fill_residuals(inputs, scores, residuals)
        for k in range(len(scores)):
            for row in range(size):
                amounts[row] = weights[row] * residuals[k, row]
            table = np.zeros((inputs.tree_size, _GAIN + 1))
            at = _grow(inputs, bag, amounts, table, nodes, root)
            _set_values(
                inputs, bag, inputs.targets[k], residuals[k], at, table, nodes, root, plain_root
            )
            if inputs.distribution == MULTINOMIAL and nodes.child[root]:
                plain_root = not _gaps_reach_a_leaf(nodes, root)
            for node in range(len(table)):
                if nodes.child[root + node]:
                    gains[root + node] = table[node, _GAIN]
            for row in range(size):
                scores[k, row] += nodes.value[root + at[row]]
            root += len(table)
    return plain_root
