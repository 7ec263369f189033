"""Growing one tree of a random forest (Breiman, 2001) on a bootstrap sample given as counts.

Squared error and Gini's index are one criterion here: a split should raise the sum, over both
sides, of the squared totals divided by the count. A numeric outcome has one total, and classes
have one each.
"""

import math
from typing import NamedTuple

import numpy as np

from pycaretfolds.core.arrays import FloatArray, IntArray
from pycaretfolds.core.compiled import Kernel, subroutine
from pycaretfolds.models.trees import HIGH, LOW, Nodes

# Park and Miller's generator, which is ample for picking columns.
MODULUS = 2**31 - 1
_MULTIPLIER = 48271

_ROW = 2**32 - 1
_FEW_ITEMS = 24
_DIGIT_BITS = 8


class ForestInput(NamedTuple):
    """`ranks` numbers each column's values in order, up to `tops`. Regression has 0 `classes`."""

    columns: FloatArray
    ranks: IntArray
    tops: IntArray
    levels: IntArray
    y: FloatArray
    classes: int
    mtry: int
    nodesize: int


class _Tree(NamedTuple):
    """What each row adds to which total, the shuffled columns, and room to work in."""

    counts: FloatArray
    labels: IntArray
    amounts: FloatArray
    choices: IntArray
    items: IntArray
    spare: IntArray
    tallies: IntArray
    places: IntArray
    lows: FloatArray


@subroutine
def _sort(items: IntArray, spare: IntArray, tallies: IntArray, top: int) -> None:
    """Sort `items`, each a key up to `top` in the high 32 bits and a row in the low."""
    count = len(items)
    if count <= _FEW_ITEMS:
        # Counting the smaller items has no branch to mispredict, and vectorises.
        for i in range(count):
            place, item = 0, items[i]
            for j in range(count):
                place += 1 if items[j] < item else 0
            spare[np.uint64(place)] = item
        for i in range(count):
            items[i] = spare[i]
        return
    bits = 1
    while top >> bits:
        bits += 1
    passes = (bits - 1) // _DIGIT_BITS + 1
    width = (bits - 1) // passes + 1
    mask = (1 << width) - 1
    for step in range(passes):
        shift, total = 32 + step * width, 0
        for digit in range(mask + 1):
            tallies[digit] = 0
        for i in range(count):
            tallies[np.uint64(items[i] >> shift & mask)] += 1
        for digit in range(mask + 1):
            tallies[digit], total = total, total + tallies[digit]
        for i in range(count):
            slot = np.uint64(items[i] >> shift & mask)
            spare[np.uint64(tallies[slot])] = items[i]
            tallies[slot] += 1
        for i in range(count):
            items[i] = spare[i]


@subroutine
def _rank_levels(
    inputs: ForestInput, column: int, rows: IntArray, counts: FloatArray, k: int, places: IntArray
) -> None:
    """Rank a factor's levels by mean outcome, or share of class `k`: 0 if absent, as in R."""
    size = inputs.levels[column]
    means, sizes = np.zeros(size), np.zeros(size)
    for row in rows:
        level = int(inputs.columns[column, row])
        outcome = 1.0 * (inputs.y[row] == k) if inputs.classes else inputs.y[row]
        sizes[level] += counts[row]
        means[level] += outcome * counts[row]
    for level in range(size):
        means[level] /= max(sizes[level], 1.0)
    for level in range(size):
        places[level] = 0
        for other in range(size):
            tied = means[other] == means[level] and other < level
            places[level] += 1 if means[other] < means[level] or tied else 0


@subroutine
def _best_cut(
    items: IntArray, tree: _Tree, totals: FloatArray, weight: float, best: float
) -> tuple[float, int]:
    """Return the best score among cuts through sorted `items`, and its place if it beats `best`."""
    counts, labels, amounts, lows = tree.counts, tree.labels, tree.amounts, tree.lows
    low, low_squares, high_squares, cut = 0.0, 0.0, 0.0, -1
    for k in range(len(totals)):
        lows[k] = 0
        high_squares += totals[k] * totals[k]
    for i in range(len(items) - 1):
        row = np.uint64(items[i] & _ROW)
        amount, label = amounts[row], labels[row]
        low_squares += amount * (2 * lows[label] + amount)
        high_squares -= amount * (2 * (totals[label] - lows[label]) - amount)
        lows[label] += amount
        low += counts[row]
        high = weight - low
        score = (low_squares * high + high_squares * low) / (low * high)
        if (score > best) & (items[i] >> 32 != items[i + 1] >> 32):
            best, cut = score, i
    return best, cut


@subroutine
def _divide(x: FloatArray, rows: IntArray, threshold: float, sides: IntArray) -> int:
    """Move the low rows to the front, and count them."""
    lows = 0
    for i in range(len(rows)):
        is_low = sides[int(x[rows[i]])] == LOW if np.isnan(threshold) else x[rows[i]] < threshold
        rows[i], rows[lows] = rows[lows], rows[i]
        lows += 1 if is_low else 0
    return lows


@subroutine
def _split(
    inputs: ForestInput,
    tree: _Tree,
    rows: IntArray,
    totals: FloatArray,
    weight: float,
    nodes: Nodes,
    node: int,
) -> float:
    """Note the best split on the first `mtry` of the tree's choices. Return its score, or -1."""
    items, places, best = tree.items[: len(rows)], tree.places, -1.0
    for column in tree.choices[: inputs.mtry]:
        levels = inputs.levels[column]
        for k in range(inputs.classes if levels and inputs.classes > 2 else 1):
            if levels:
                _rank_levels(inputs, column, rows, tree.counts, k, places)
            for i in range(len(rows)):
                key = np.int64(inputs.ranks[column, rows[i]])
                items[i] = (places[key] if levels else key) << 32 | np.int64(rows[i])
            _sort(items, tree.spare, tree.tallies, inputs.tops[column])
            best, cut = _best_cut(items, tree, totals, weight, best)
            if cut < 0:
                continue
            below = inputs.columns[column, items[cut] & _ROW]
            above = inputs.columns[column, items[cut + 1] & _ROW]
            # R sends the midpoint itself low.
            threshold = min(np.nextafter(below / 2 + above / 2, math.inf), above)
            nodes.column[node], nodes.threshold[node] = column, math.nan if levels else threshold
            for level in range(levels):
                nodes.sides[node, level] = LOW if places[level] <= items[cut] >> 32 else HIGH
    return best


@Kernel
def grow(
    inputs: ForestInput, counts: FloatArray, state: int, nodes: Nodes, purity: FloatArray
) -> int:
    """Fill `nodes`, add each split's gain to its column's `purity`, and return the nodes used."""
    y, size, width = inputs.y, len(counts), max(inputs.classes, 1)
    labels, amounts, choices = np.zeros(size, np.uint32), np.zeros(size), np.arange(len(purity))
    items, spare = np.zeros(size, np.int64), np.zeros(size, np.int64)
    tallies, places = np.zeros(1 << _DIGIT_BITS, np.int64), np.zeros(nodes.sides.shape[1], np.int64)
    tree = _Tree(counts, labels, amounts, choices, items, spare, tallies, places, np.zeros(width))
    drawn, totals, distinct = np.zeros(size, np.uint32), np.zeros(width), 0
    for row in range(size):
        drawn[distinct], labels[row] = row, int(y[row]) if inputs.classes else 0
        distinct += 1 if counts[row] else 0
    starts, stops = np.zeros(2 * distinct, np.int64), np.zeros(2 * distinct, np.int64)
    stops[0], node, used = distinct, -1, 1
    while node + 1 < used:
        node += 1
        rows = drawn[starts[node] : stops[node]]
        # Outcomes are measured from the node's first, which keeps their squares small.
        origin, weight, mixed = y[rows[0]], 0.0, False
        for k in range(width):
            totals[k] = 0
        for row in rows:
            amounts[row] = counts[row] * (1.0 if inputs.classes else y[row] - origin)
            totals[labels[row]] += amounts[row]
            weight += counts[row]
            mixed |= y[row] != origin
        state = state * _MULTIPLIER % MODULUS
        label, squares = state % width, 0.0
        for k in range(width):
            squares += totals[k] * totals[k]
            label = k if totals[k] > totals[label] else label
        nodes.child[node] = 0
        nodes.value[node] = label if inputs.classes else origin + totals[0] / weight
        # R counts a repeated row once when classifying, and always tries the root.
        if not mixed or (node and (len(rows) if inputs.classes else weight) <= inputs.nodesize):
            continue
        for i in range(inputs.mtry):
            state = state * _MULTIPLIER % MODULUS
            pick = i + state * (len(choices) - i) // MODULUS
            choices[i], choices[pick] = choices[pick], choices[i]
        score = _split(inputs, tree, rows, totals, weight, nodes, node)
        if score < 0:
            continue
        column = nodes.column[node]
        purity[column] += max(score - squares / weight, 0.0)
        lows = _divide(inputs.columns[column], rows, nodes.threshold[node], nodes.sides[node])
        starts[used], stops[used + 1] = starts[node], stops[node]
        stops[used] = starts[used + 1] = starts[node] + lows
        nodes.child[node], used = used, used + 2
    return used
