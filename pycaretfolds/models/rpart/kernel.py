"""Growing one CART tree (Breiman et al., 1984) by rpart's rules (Therneau and Atkinson, 1997).

The arithmetic is not simplified: written this way it rounds as R's does, so that the same split
wins among equally good ones.

Each column is searched on the rows that have it. A row that lacks the chosen column follows its
surrogates, the splits on other columns that best mimic the real one, and then the majority.
"""

import math
from typing import NamedTuple

import numpy as np

from pycaretfolds.core.arrays import BoolArray, FloatArray, IntArray
from pycaretfolds.core.compiled import Kernel, subroutine
from pycaretfolds.models.trees import HIGH, LOW, Nodes

# An improvement this small beside the largest yet seen is rounding error.
_NOISE = 1e-10
_MOST_SURROGATES = 5
_FEWEST_SURROGATE_ROWS = 2


class TreeInput(NamedTuple):
    """The rows and the rules. Regression has no `scales` and `priors`, the classes' weights."""

    columns: FloatArray
    levels: IntArray
    has_gaps: BoolArray
    y: FloatArray
    weights: FloatArray
    scales: FloatArray
    priors: FloatArray
    information: bool
    minsplit: int
    minbucket: int
    maxdepth: int
    cp: float


class NodeRecords(NamedTuple):
    """What is known of each node. Its rows are `order[:, start:stop]`.

    R's left child, the one with the lower outcome, is the high one if `flipped`. Rows that went
    to neither child come last.
    """

    parent: IntArray
    start: IntArray
    stop: IntArray
    flipped: BoolArray
    risk: FloatArray
    complexity: FloatArray
    totals: FloatArray
    improvements: FloatArray


class Surrogates(NamedTuple):
    """A row of surrogate splits per node, best first, until an `agreement` of 0.

    `sides` holds LOW, HIGH or 0 for each level, or for numbers below and above the threshold.
    """

    agreement: FloatArray
    column: IntArray
    threshold: FloatArray
    sides: IntArray

    @classmethod
    def blank(cls, count: int, levels: IntArray) -> "Surrogates":
        """Make room for `count` nodes."""
        shape = (count, _MOST_SURROGATES)
        sides = np.zeros((*shape, levels.max(initial=2)), np.int8)
        return cls(np.zeros(shape), np.zeros(shape, np.int64), np.zeros(shape), sides)


@subroutine
def _impurity(share: float, information: bool) -> float:
    if not information or share == 0:
        return share * (1 - share)
    # Fractional weights can round a share below zero. R then passes over the split.
    return -share * math.log(share) if share > 0 else math.nan


@subroutine
def _add_up(problem: TreeInput, rows: IntArray, totals: FloatArray) -> tuple[float, float, float]:
    """Fill the classes' `totals`. Return the weight, and a number's mean or classes' impurity."""
    y, weights, priors = problem.y, problem.weights, problem.priors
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
        impurity += weight * _impurity(priors[k] * totals[k] / weight, problem.information)
    return weight, 0.0, impurity


@subroutine
def _prediction(problem: TreeInput, rows: IntArray, totals: FloatArray) -> tuple[float, float]:
    """Return the mean and its squared error, or the commonest class and the weight of the rest."""
    mean, risk = _add_up(problem, rows, totals)[1], 0.0
    if len(problem.priors) == 0:
        for row in rows:
            risk += (problem.y[row] - mean) * (problem.y[row] - mean) * problem.weights[row]
        return mean, risk
    label, risk = 0, math.inf
    for k in range(len(problem.priors)):
        wrong = 0.0
        for other in range(len(problem.priors)):
            wrong += totals[other] * problem.scales[other] if other != k else 0.0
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
    problem: TreeInput, column: int, rows: IntArray, sums: FloatArray
) -> tuple[float, float, bool]:
    """Return the improvement, threshold and flip of the best cut through sorted rows."""
    x, y, weights, priors = problem.columns[column], problem.y, problem.weights, problem.priors
    high, mean, impurity = _add_up(problem, rows, sums[1])
    low, best, threshold, flipped = 0.0, impurity, 0.0, False
    for i in range(len(rows) - problem.minbucket):
        row = rows[i]
        k, amount, weight = 0, (y[row] - mean) * weights[row], weights[row]
        if len(priors):
            k, amount, weight = int(y[row]), weight, priors[int(y[row])] * weight
        sums[0, k] += amount
        sums[1, k] -= amount
        low += weight
        high -= weight
        if i + 1 >= problem.minbucket and x[row] != x[rows[i + 1]]:
            cost = _cost(sums, low, high, priors, problem.information)
            if cost < best:
                best, threshold = cost, (x[row] + x[rows[i + 1]]) / 2
                flipped = _is_flipped(sums, low, high, priors)
    return impurity - best, threshold, flipped


@subroutine
def _split_factor(
    problem: TreeInput, column: int, rows: IntArray, sums: FloatArray, sides: IntArray
) -> tuple[float, float, bool]:
    """Fill `sides` with the best grouping of levels, and return as `_split_number` does.

    With one outcome or two classes, the best is a cut through the levels ranked by outcome.
    With more, every grouping is tried, moving one level at a time in Gray code order.
    """
    x, y, weights, priors = problem.columns[column], problem.y, problem.weights, problem.priors
    high, mean, impurity = _add_up(problem, rows, sums[1])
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
    movable = present - int(sizes[problem.levels[column] - 1] > 0)  # the last level stays put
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
        if min(size, len(rows) - size) >= problem.minbucket:
            cost = _cost(sums, low, high, priors, problem.information)
            if cost < best:
                best, flipped = cost, _is_flipped(sums, low, high, priors)
                for k in range(len(sides)):
                    sides[k] = trial[k]
    return impurity - best, math.nan, flipped


@subroutine
def _without_gaps(x: FloatArray, rows: IntArray, room: IntArray) -> IntArray:
    """List in `room` the rows that have a value of `x`."""
    count = 0
    for row in rows:
        room[count] = row
        count += not np.isnan(x[row])
    return room[:count]


@subroutine
def _choose_split(
    problem: TreeInput,
    order: IntArray,
    nodes: Nodes,
    records: NodeRecords,
    node: int,
    largest: float,
) -> tuple[bool, float]:
    """Record the node's best split. Return whether it has one, and the largest improvement yet."""
    sums = np.zeros((2, max(len(problem.priors), 1)))
    sides = np.zeros(nodes.sides.shape[1], np.int8)
    weighty = np.zeros(records.stop[node] - records.start[node], np.uint32)
    best = 0.0
    for column in range(len(order)):
        count = 0
        for row in order[column, records.start[node] : records.stop[node]]:
            weighty[count] = row
            count += problem.weights[row] > 0
        for k in range(sums.shape[1]):
            sums[0, k] = sums[1, k] = 0
        rows = weighty[:count]
        if problem.has_gaps[column]:
            rows = _without_gaps(problem.columns[column], rows, weighty)
        if len(rows) == 0:
            gain, threshold, flipped = 0.0, 0.0, False
        elif problem.levels[column]:
            gain, threshold, flipped = _split_factor(problem, column, rows, sums, sides)
        else:
            gain, threshold, flipped = _split_number(problem, column, rows, sums)
        gain = gain if len(problem.priors) else gain / records.risk[node]
        largest = max(largest, gain)
        records.improvements[node, column] = gain if gain > _NOISE * largest else 0.0
        if records.improvements[node, column] > best:
            best, records.flipped[node] = gain, flipped
            nodes.column[node], nodes.threshold[node] = column, threshold
            for level in range(len(sides)):
                nodes.sides[node, level] = sides[level]
    return best > 0, largest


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
    x: FloatArray, weights: FloatArray, rows: IntArray, went: IntArray, sides: IntArray, right: int
) -> tuple[float, float]:
    """Send each level where most of it `went`, and return as `_mimic_by_cut` does."""
    lows, highs = np.zeros(len(sides)), np.zeros(len(sides))
    for row in rows:
        lows[int(x[row])] += weights[row] * (went[row] == LOW)
        highs[int(x[row])] += weights[row] * (went[row] == HIGH)
    low = high = agreed = 0.0
    for level in range(len(sides)):
        low, high = low + lows[level], high + highs[level]
        agreed += max(lows[level], highs[level])
    usual = _heavier(low, high) or right
    for level in range(len(sides)):
        is_seen = lows[level] + highs[level] > 0
        sides[level] = (_heavier(lows[level], highs[level]) or usual) if is_seen else 0
    placed = misplaced = 0
    for row in rows:
        if went[row] != 0 and weights[row] > 0:
            placed += int(sides[int(x[row])] == went[row])
            misplaced += int(sides[int(x[row])] != went[row])
    # R passes over a factor that mimics the split all but perfectly.
    return agreed if min(placed, misplaced) >= _FEWEST_SURROGATE_ROWS else 0.0, math.nan


@subroutine
def _heavier(low: float, high: float) -> int:
    return LOW if low > high else HIGH if high > low else 0


@subroutine
def _keep_if_among_best(
    kept: Surrogates, slot: int, agreement: float, column: int, threshold: float, sides: IntArray
) -> None:
    """Insert a surrogate after those that are as good."""
    for i in range(_MOST_SURROGATES - 1, -1, -1):
        if kept.agreement[slot, i] >= agreement:
            return
        if i + 1 < _MOST_SURROGATES:
            kept.agreement[slot, i + 1] = kept.agreement[slot, i]
            kept.column[slot, i + 1] = kept.column[slot, i]
            kept.threshold[slot, i + 1] = kept.threshold[slot, i]
            for level in range(len(sides)):
                kept.sides[slot, i + 1, level] = kept.sides[slot, i, level]
        kept.agreement[slot, i], kept.column[slot, i] = agreement, column
        kept.threshold[slot, i] = threshold
        for level in range(len(sides)):
            kept.sides[slot, i, level] = sides[level]


@subroutine
def _find_surrogates(
    problem: TreeInput,
    order: IntArray,
    primary: int,
    right: int,
    went: IntArray,
    kept: Surrogates,
    slot: int,
) -> int:
    """Fill a `slot` with the splits that beat the majority rule. Return the majority's side."""
    weights, low, high = problem.weights, 0.0, 0.0
    for row in order[primary]:
        low += weights[row] * (went[row] == LOW)
        high += weights[row] * (went[row] == HIGH)
    majority = max(low, high) / (low + high)
    for i in range(_MOST_SURROGATES):
        kept.agreement[slot, i] = 0
    sides, room = np.zeros(kept.sides.shape[2], np.int8), np.zeros(order.shape[1], np.uint32)
    for column in range(len(order)):
        if column == primary:
            continue
        x = problem.columns[column]
        rows = _without_gaps(x, order[column], room)
        if problem.levels[column]:
            agreed, threshold = _mimic_by_level(x, weights, rows, went, sides, right)
        else:
            agreed, threshold = _mimic_by_cut(x, weights, rows, went, sides)
        agreement = agreed / (low + high)
        if agreement - majority > _NOISE * (1 - majority):
            _keep_if_among_best(kept, slot, agreement, column, threshold, sides)
    return _heavier(low, high)


@subroutine
def _side_by_surrogates(kept: Surrogates, slot: int, values: FloatArray) -> int:
    """Return the side from the best surrogate that can place a row's `values`, or 0."""
    for i in range(_MOST_SURROGATES):
        value, threshold = values[kept.column[slot, i]], kept.threshold[slot, i]
        if kept.agreement[slot, i] > 0 and not np.isnan(value):
            side = kept.sides[
                slot, i, int(value) if np.isnan(threshold) else int(value >= threshold)
            ]
            if side:
                return int(side)
    return 0


@subroutine
def _side(value: float, threshold: float, sides: IntArray) -> int:
    """Return the side to which a node's own split sends a value, or 0 if it cannot say."""
    if np.isnan(value):
        return 0
    return int(sides[int(value)]) if np.isnan(threshold) else HIGH if value >= threshold else LOW


@subroutine
def _to_front(order: IntArray, start: int, stop: int, went: IntArray, side: int) -> None:
    """Move one side's rows to the front in every column's order, which both parts keep."""
    spare = np.empty(stop - start, np.uint32)
    for column in range(len(order)):
        rows, fronts, backs = order[column, start:stop], 0, 0
        for row in rows:
            rows[fronts] = spare[backs] = row
            fronts += went[row] == side
            backs += went[row] != side
        for i in range(backs):
            rows[fronts + i] = spare[i]


@subroutine
def _divide(
    problem: TreeInput,
    order: IntArray,
    nodes: Nodes,
    records: NodeRecords,
    node: int,
    went: IntArray,
    kept: Surrogates,
    for_new_rows: bool,
) -> tuple[int, int]:
    """Arrange a node's rows as low, high and neither, and count the first two.

    Its surrogates are found if its own rows need them, or are `kept` in any case `for_new_rows`.
    """
    start, stop = records.start[node], records.stop[node]
    column, threshold, sides = nodes.column[node], nodes.threshold[node], nodes.sides[node]
    x, size, slot = problem.columns[column], stop - start, node if for_new_rows else 0
    lows = highs = 0
    for row in order[0, start:stop]:
        went[row] = _side(x[row], threshold, sides)
        lows, highs = lows + int(went[row] == LOW), highs + int(went[row] == HIGH)
    if lows == 0 or highs == 0:  # the threshold fell on one of two adjacent doubles
        return 0, 0
    if for_new_rows or lows + highs < size:
        right = LOW if records.flipped[node] else HIGH
        majority = _find_surrogates(problem, order[:, start:stop], column, right, went, kept, slot)
        # A level whose rows have no weight is not missing, so R leaves those rows behind.
        for row in order[0, start:stop]:
            if np.isnan(x[row]):
                went[row] = _side_by_surrogates(kept, slot, problem.columns[:, row]) or majority
                lows, highs = lows + int(went[row] == LOW), highs + int(went[row] == HIGH)
    _to_front(order, start, stop, went, LOW)
    if lows + highs < size:
        _to_front(order, start + lows, stop, went, HIGH)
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


@Kernel
def grow(
    problem: TreeInput, order: IntArray, nodes: Nodes, records: NodeRecords, kept: Surrogates
) -> int:
    """Grow depth first, dropping each branch that saves too little. Return the nodes in use.

    Until a node is settled, its complexity is a ceiling on what its branch could save.
    """
    size = order.shape[1]
    went, all_rows = np.zeros(size, np.int8), np.arange(size).astype(np.uint32)
    risks, splits = np.zeros(len(nodes.child)), np.zeros(len(nodes.child), np.int64)
    risk, complexity = records.risk, records.complexity
    records.stop[0], complexity[0] = size, math.inf
    node, used, depth, largest, price = 0, 1, 0, 0.0, 0.0
    while True:
        start, stop = records.start[node], records.stop[node]
        rows = order[0, start:stop] if node else all_rows
        nodes.value[node], risk[node] = _prediction(problem, rows, records.totals[node])
        price = problem.cp * risk[0]
        ceiling, found, lows, highs = min(risk[node], complexity[node]), False, 0, 0
        if stop - start >= problem.minsplit and ceiling > price and depth < problem.maxdepth:
            found, largest = _choose_split(problem, order, nodes, records, node, largest)
        if found:
            lows, highs = _divide(problem, order, nodes, records, node, went, kept, False)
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
            return used


@Kernel
def walk(
    problem: TreeInput,
    order: IntArray,
    nodes: Nodes,
    records: NodeRecords,
    kept: Surrogates,
    x: FloatArray,
) -> IntArray:
    """Return the node where each new row ends: a leaf, unless even the majority is undecided.

    `order` is as it was before growth. Each node that a row visits is divided again, which finds
    its surrogates.
    """
    went, is_divided = np.zeros(order.shape[1], np.int8), np.zeros(len(nodes.child), np.bool_)
    ends = np.zeros(len(x), np.int32)
    for row in range(len(x)):
        node = 0
        while nodes.child[node]:
            low = int(nodes.child[node])
            if not is_divided[node]:
                _divide(problem, order, nodes, records, node, went, kept, True)
                is_divided[node] = True
            lows = records.stop[low] - records.start[low]
            highs = records.stop[low + 1] - records.start[low + 1]
            side = (
                _side(x[row, nodes.column[node]], nodes.threshold[node], nodes.sides[node])
                or _side_by_surrogates(kept, node, x[row])
                or _heavier(lows, highs)
            )
            if side == 0:
                break
            node = low + int(side == HIGH)
        ends[row] = node
    return ends
