"""Growing one CART tree (Breiman et al., 1984) by rpart's rules (Therneau and Atkinson, 1997)."""

import math

import numpy as np

from pycaretfolds.core.arrays import FloatArray, IntArray
from pycaretfolds.core.compiled import LeanKernel, subroutine
from pycaretfolds.models.rpart.splits import choose_split, prediction
from pycaretfolds.models.rpart.surrogates import find_surrogates, side_by_surrogates
from pycaretfolds.models.rpart.workspace import NodeRecords, Scratch, Splits, TreeInput
from pycaretfolds.models.trees import HIGH, LOW, Nodes


@subroutine
def _side(value: float, threshold: float, sides: IntArray) -> int:
    """Return the side to which a node's own split sends a value, or 0 if it cannot say."""
    if np.isnan(value):
        return 0
    return int(sides[int(value)]) if np.isnan(threshold) else HIGH if value >= threshold else LOW


@subroutine
def _to_front(order: IntArray, start: int, stop: int, room: Scratch, side: int) -> None:
    """Move one side's rows to the front in every column's order, which both parts keep."""
    went, spare = room.went, room.listed
    for column in range(len(order)):
        rows, fronts, backs = order[column, start:stop], np.uint64(0), np.uint64(0)
        for row in rows:
            rows[fronts] = spare[backs] = row
            fronts += np.uint64(went[row] == side)
            backs += np.uint64(went[row] != side)
        behind = rows[fronts:]
        for i in range(len(behind)):
            behind[i] = spare[i]


@subroutine
def _divide(
    inputs: TreeInput,
    order: IntArray,
    nodes: Nodes,
    records: NodeRecords,
    node: int,
    room: Scratch,
    kept: Splits,
    all_surrogates: bool,
) -> tuple[int, int]:
    """Arrange a node's rows as low, high and neither, and count the first two.

    Unless `all_surrogates` are wanted, they are sought only if its rows or a level need them.
    """
    start, stop = records.start[node], records.stop[node]
    column, threshold, sides = nodes.column[node], nodes.threshold[node], nodes.sides[node]
    x, size, went = inputs.columns[column], stop - start, room.went
    lows = highs = 0
    for row in order[0, start:stop]:
        went[row] = _side(x[row], threshold, sides)
        lows, highs = lows + int(went[row] == LOW), highs + int(went[row] == HIGH)
    if lows == 0 or highs == 0:  # the threshold fell on one of two adjacent doubles
        return 0, 0
    is_needed = all_surrogates or lows + highs < size
    for level in range(inputs.levels[column]):
        is_needed = is_needed or sides[level] == 0
    records.heavier[node] = 0
    for i in range(kept.score.shape[1]):
        kept.score[node, i] = 0
    if is_needed and kept.score.shape[1]:
        find_surrogates(inputs, order, column, room, records, kept, node)
        # A level whose rows have no weight is not missing, so R leaves those rows behind.
        for row in order[0, start : stop if inputs.usesurrogate else start]:
            if np.isnan(x[row]):
                side, rank = side_by_surrogates(kept, node, inputs.columns[:, row])
                kept.rows[node, rank] += side != 0
                went[row] = side or records.heavier[node] * (inputs.usesurrogate == 2)
                lows, highs = lows + int(went[row] == LOW), highs + int(went[row] == HIGH)
    _to_front(order, start, stop, room, LOW)
    if lows + highs < size:
        _to_front(order, start + lows, stop, room, HIGH)
    return lows, highs


@subroutine
def _settle(
    records: NodeRecords, risks: FloatArray, splits: IntArray, node: int, left: int
) -> None:
    """Set the risk a branch saves per split, discounting children that would be pruned first."""
    right = left + 1 if left % 2 else left - 1
    risk, complexity = records.risk, records.complexity
    for child in (left, right) if complexity[right] > complexity[left] else (right, left):
        saved = (risk[node] - (risks[left] + risks[right])) / (splits[left] + splits[right] + 1)
        if saved <= complexity[child]:
            break
        risks[child], splits[child] = risk[child], 0
    risks[node], splits[node] = risks[left] + risks[right], splits[left] + splits[right] + 1
    complexity[node] = (risk[node] - risks[node]) / splits[node]


@LeanKernel
def grow(
    inputs: TreeInput,
    all_rows: IntArray,
    order: IntArray,
    nodes: Nodes,
    records: NodeRecords,
    rivals: Splits,
    surrogates: Splits,
    room: Scratch,
    all_surrogates: bool,
    price: float,
    largest: float,
) -> tuple[int, float]:
    """Grow depth first, dropping each branch that saves no more than `price` per split.

    A `price` of NaN stands for cp times the root's risk. Return the nodes in use, and the `largest`
    improvement yet. Until a node is settled, its complexity is a ceiling on what it could save.
    """
    size, risks, splits = len(all_rows), room.risks, room.splits
    risk, complexity = records.risk, records.complexity
    records.stop[0], complexity[0] = size, math.inf
    node, used, depth = 0, 1, 0
    while True:
        start, stop = records.start[node], records.stop[node]
        rows = order[0, start:stop] if node else all_rows
        nodes.value[node], risk[node] = prediction(inputs, rows, records.totals[node])
        price = inputs.cp * risk[0] if np.isnan(price) else price
        ceiling, found, lows, highs = min(risk[node], complexity[node]), False, 0, 0
        if stop - start >= inputs.minsplit and ceiling > price and depth < inputs.maxdepth:
            found, largest = choose_split(
                inputs, order, nodes, records, rivals, room, node, largest
            )
        if found:
            lows, highs = _divide(
                inputs, order, nodes, records, node, room, surrogates, all_surrogates
            )
        if lows:
            nodes.child[node] = used
            records.parent[used] = records.parent[used + 1] = node
            records.start[used], records.stop[used] = start, start + lows
            records.start[used + 1], records.stop[used + 1] = start + lows, start + lows + highs
            node, used, depth = used + int(records.flipped[node]), used + 2, depth + 1
            complexity[node] = ceiling - price
            continue
        nodes.child[node], complexity[node], risks[node], splits[node] = 0, price, risk[node], 0
        while node:
            parent = records.parent[node]
            low = int(nodes.child[parent])
            left = low + int(records.flipped[parent])
            if node == left:
                saved = (risk[parent] - risks[left]) / (splits[left] + 1)
                node = 2 * low + 1 - left
                ceiling = min(max(saved, risk[parent] - risk[left]), complexity[parent])
                complexity[node] = ceiling - price
                break
            _settle(records, risks, splits, parent, left)
            node, depth = parent, depth - 1
            if complexity[node] <= price:
                nodes.child[node], risks[node], splits[node], used = 0, risk[node], 0, low
        if node == 0:
            return used, largest


@subroutine
def _next_node(
    nodes: Nodes, surrogates: Splits, node: int, values: FloatArray, last_resort: int
) -> int:
    """Return the child that a row's `values` lead to, or 0 if nothing gives them a side."""
    side = (
        _side(values[nodes.column[node]], nodes.threshold[node], nodes.sides[node])
        or side_by_surrogates(surrogates, node, values)[0]
        or last_resort
    )
    return int(nodes.child[node]) + int(side == HIGH) if side else 0


@LeanKernel
def walk(
    nodes: Nodes, surrogates: Splits, last_resort: IntArray, x: FloatArray, at: IntArray
) -> None:
    """Move each row on from its node in `at`, as far as it can go."""
    for row in range(len(x)):
        while nodes.child[at[row]]:
            onward = _next_node(nodes, surrogates, at[row], x[row], last_resort[at[row]])
            if onward == 0:
                break
            at[row] = onward


@LeanKernel
def add_losses(
    inputs: TreeInput,
    rows: IntArray,
    nodes: Nodes,
    records: NodeRecords,
    surrogates: Splits,
    limits: FloatArray,
    sums: FloatArray,
) -> bool:
    """Add the rows' weighted losses, and their squares, with the tree pruned at falling `limits`.

    Say whether every row went as far as it should. Unlike new rows, these follow the majority by
    weight, or else go right.
    """
    for row in rows:
        node, y, values = 0, inputs.y[row], inputs.columns[:, row]
        for step in range(len(limits)):
            while nodes.child[node] and records.complexity[node] > limits[step]:
                value = values[nodes.column[node]]
                is_placed = _side(value, nodes.threshold[node], nodes.sides[node]) != 0
                usual = records.heavier[node] or (LOW if records.flipped[node] else HIGH)
                node = _next_node(
                    nodes, surrogates, node, values, usual * (inputs.usesurrogate == 2)
                )
                if node == 0 or not (is_placed or inputs.usesurrogate):
                    return False
            loss = (y - nodes.value[node]) * (y - nodes.value[node])
            if len(inputs.priors):
                loss = inputs.scales[int(y)] * inputs.loss[int(nodes.value[node]), int(y)]
            sums[0, step] += loss * inputs.weights[row]
            sums[1, step] += loss * loss * inputs.weights[row]
    return True
