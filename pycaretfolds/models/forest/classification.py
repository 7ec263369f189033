"""Growing classification trees, by Gini's index.

A split scores, on each side, the sum of the squared class totals divided by their sum. Class
weights are seldom exactly 1, so every sum is made in R's order.
"""

from typing import NamedTuple

import numpy as np

from pycaretfolds.core.arrays import FloatArray, IntArray
from pycaretfolds.core.compiled import LeanKernel, inlined, subroutine
from pycaretfolds.models.forest.draws import challenge, fill_bag, pick, position_of_highest
from pycaretfolds.models.forest.grower import Grower, mask_below, refill_pool
from pycaretfolds.models.forest.out_of_bag import Judge, judge_tree
from pycaretfolds.models.forest.quicksort import quicksort
from pycaretfolds.models.forest.row_lists import (
    OWN,
    ROW,
    Span,
    divide,
    fill_root,
    is_constant,
    sorted_list,
    span_of,
)
from pycaretfolds.models.forest.trees import Trees, midpoint
from pycaretfolds.rbase.twister import draw_uniform

#: How a batch of trees ends.
GROWN, ONE_CLASS, NO_SPLIT = 0, 1, 2
MOST_SAMPLES = 31
#: R discards a tree that is only a root, and would try for ever.
MOST_ROOTS = 10_000

_LEAST_WEIGHT = 1e-5
_LEAST_WEIGHT_IN_MASK = 1e-8
_MOST_LEVELS_ENUMERATED = 10
_RANDOM_MASKS = 512
_NO_SCORE = -1.0
_NEARLY = 1 - 1e-12


class Classes(NamedTuple):
    """The rows' classes, each class's weight, and room to split them.

    `totals` has the weight of each class in each node, and `table` that in each level. With two
    classes that both weigh 1, `sums_are_exact`. `second_weights` are those of the second class.
    """

    codes: IntArray
    class_weights: FloatArray
    sums_are_exact: bool
    row_weights: FloatArray
    second_weights: FloatArray
    totals: FloatArray
    left: FloatArray
    right: FloatArray
    table: FloatArray
    level_weights: FloatArray
    shares: FloatArray

    @classmethod
    def of(cls, codes: IntArray, class_weights: FloatArray, grower: Grower) -> "Classes":
        """Make room for the grower's trees."""
        count, levels = len(class_weights), grower.predictors.levels.max()
        return cls(
            codes.astype(np.uint32),
            class_weights,
            class_weights.tolist() == [1, 1],
            row_weights=np.zeros(len(codes)),
            second_weights=np.zeros(len(codes)),
            totals=np.zeros((grower.most_nodes, count)),
            left=np.zeros(count),
            right=np.zeros(count),
            table=np.zeros((levels, count)),
            level_weights=np.zeros(levels),
            shares=np.zeros(levels),
        )


@inlined
def _sums(totals: FloatArray) -> tuple[float, float]:
    """Return the sum of class totals, and that of their squares."""
    weight, squares = 0.0, 0.0
    for k in range(len(totals)):
        weight, squares = weight + totals[k], squares + totals[k] * totals[k]
    return weight, squares


@inlined
def _is_mixed(totals: FloatArray) -> bool:
    present = 0
    for k in range(len(totals)):
        present += 1 if totals[k] > 0 else 0
    return present > 1


@inlined
def _best_cut(
    grower: Grower, classes: Classes, items: IntArray, totals: FloatArray, record: float
) -> tuple[float, int]:
    """Return the node's record after the cuts through sorted `items`, and any leader's place."""
    left, right, place, rivals = classes.left, classes.right, -1, 1
    left_weight, left_squares = 0.0, 0.0
    right_weight, right_squares = _sums(totals)
    for k in range(len(totals)):
        left[k], right[k] = 0, totals[k]
    for i in range(len(items) - 1):
        weight, k = classes.row_weights[items[i] & ROW], classes.codes[items[i] & ROW]
        on_left, on_right = left[k], right[k]
        left[k], right[k] = on_left + weight, on_right - weight
        left_squares += weight * (2 * on_left + weight)
        right_squares += weight * (weight - 2 * on_right)
        left_weight, right_weight = left_weight + weight, right_weight - weight
        # Few cuts come near the record, and the others need no division.
        scaled = left_squares * right_weight + right_squares * left_weight
        if scaled < _NEARLY * record * left_weight * right_weight:
            continue
        if items[i] >> 32 != items[i + 1] >> 32 and min(left_weight, right_weight) > _LEAST_WEIGHT:
            score = left_squares / left_weight + right_squares / right_weight
            leads, rivals = challenge(grower.state, score, record, rivals, True)
            if leads:
                record, place = score, i
    return record, place


@inlined
def _best_cut_of_counts(
    grower: Grower, classes: Classes, items: IntArray, totals: FloatArray, record: float
) -> tuple[float, int]:
    """Like `_best_cut`, but twice as fast, as two running counts say all about a cut."""
    weight, squares = _sums(totals)
    seconds, unsplit, lefts, left_seconds, place, rivals = (
        totals[1],
        squares / weight,
        0.0,
        0.0,
        -1,
        1,
    )
    # A cut's score is `unsplit` plus 2 * imbalance² / (weight * lefts * rights).
    bar = (_NEARLY * record - unsplit) * weight / 2
    for i in range(len(items) - 1):
        lefts += classes.row_weights[items[i] & ROW]
        left_seconds += classes.second_weights[items[i] & ROW]
        imbalance, rights = left_seconds * weight - lefts * seconds, weight - lefts
        if imbalance * imbalance < bar * lefts * rights:
            continue
        if items[i] >> 32 != items[i + 1] >> 32:
            score = _purity(lefts, left_seconds) + _purity(rights, seconds - left_seconds)
            leads, rivals = challenge(grower.state, score, record, rivals, True)
            if leads:
                record, place, bar = score, i, (_NEARLY * score - unsplit) * weight / 2
    return record, place


@inlined
def _purity(count: float, seconds: float) -> float:
    return ((count - seconds) * (count - seconds) + seconds * seconds) / count


@inlined
def _mask_score(classes: Classes, totals: FloatArray, weight: float, mask: int) -> float:
    """Score the split that sends the levels in `mask` left."""
    left, right, level = classes.left, classes.right, 0
    left[:] = 0
    while mask >> level:
        is_left = mask >> level & 1
        for k in range(len(totals)):
            left[k] += is_left * classes.table[level, k]
        level += 1
    for k in range(len(totals)):
        right[k] = totals[k] - left[k]
    left_weight, left_squares = _sums(left)
    if left_weight <= _LEAST_WEIGHT_IN_MASK or weight - left_weight <= _LEAST_WEIGHT:
        return _NO_SCORE
    return left_squares / left_weight + _sums(right)[1] / (weight - left_weight)


@inlined
def _best_by_shares(
    grower: Grower, classes: Classes, levels: int, totals: FloatArray, record: float
) -> tuple[float, float]:
    """Try the cuts through levels that are sorted by the first of two classes' share."""
    table, weights, shares = classes.table, classes.level_weights, classes.shares[:levels]
    left, right, keys, mask = classes.left, classes.right, grower.keys[:levels], 0.0
    for level in range(levels):
        shares[level] = table[level, 0] / weights[level] if weights[level] else 0.0
        keys[level] = shares[level]
    quicksort(keys, grower.order, grower.waiting)
    left_weight, right_weight = 0.0, _sums(totals)[0]
    for k in range(len(totals)):
        left[k], right[k] = 0, totals[k]
    for i in range(levels - 1):
        moved = grower.order[i]
        left_weight, right_weight = left_weight + weights[moved], right_weight - weights[moved]
        for k in range(len(totals)):
            left[k], right[k] = left[k] + table[moved, k], right[k] - table[moved, k]
        if keys[i] < keys[i + 1] and min(left_weight, right_weight) > _LEAST_WEIGHT:
            score = _sums(left)[1] / left_weight + _sums(right)[1] / right_weight
            if score > record:
                record, mask = score, mask_below(shares, midpoint(keys[i], keys[i + 1]))
    return record, mask


@subroutine
def _best_mask(
    grower: Grower, classes: Classes, column: int, own: IntArray, totals: FloatArray, record: float
) -> tuple[float, float]:
    """Return the node's record after a factor's splits, and the mask that last beat it."""
    levels, codes = grower.predictors.levels[column], grower.predictors.columns[column]
    table, present = classes.table, 0
    for level in range(levels):
        table[level, :] = 0
    for item in own:
        level = int(codes[item & ROW])
        table[level, classes.codes[item & ROW]] += classes.row_weights[item & ROW]
    for level in range(levels):
        classes.level_weights[level] = _sums(table[level])[0]
        present |= int(classes.level_weights[level] > 0) << level
    if not present & (present - 1):
        return record, 0.0
    is_enumerated = levels <= _MOST_LEVELS_ENUMERATED
    if not is_enumerated and len(totals) == 2:
        return _best_by_shares(grower, classes, levels, totals, record)
    weight, mask, best = _sums(totals)[0], 0, 0
    # The last level always goes right. A mask with absent levels only repeats an earlier score.
    free = present & ((1 << (levels - 1)) - 1)
    for _ in range(_RANDOM_MASKS):
        if is_enumerated:
            mask = (mask - free) & free
            if not mask:
                break
        else:
            mask = 0
            for level in range(levels):
                mask |= int(draw_uniform(grower.state) > 0.5) << level
        score = _mask_score(classes, totals, weight, mask & present)
        if score > record:
            record, best = score, mask
    return record, np.float64(best)


@inlined
def _best_split(
    grower: Grower, classes: Classes, span: Span, totals: FloatArray
) -> tuple[int, float, int, float]:
    """Return the column to split (or -1), its cut or mask, the cut's place, and its score."""
    predictors, lists = grower.predictors, grower.lists
    leader, split, leading_place, record = -1, 0.0, 0, _NO_SCORE
    refill_pool(grower)
    for picked in range(grower.mtry):
        column = pick(grower.state, grower.pool, len(grower.pool) - picked)
        if predictors.levels[column]:
            own = lists.items[span.half, OWN, span.start : span.stop]
            score, mask = _best_mask(grower, classes, column, own, totals, record)
            if score > record:
                leader, split, record = column, mask, score
            continue
        found = sorted_list(lists, predictors, span, column)
        items = lists.items[span.half, found, span.start : span.stop]
        if is_constant(items):
            continue
        if classes.sums_are_exact:
            record, place = _best_cut_of_counts(grower, classes, items, totals, record)
        else:
            record, place = _best_cut(grower, classes, items, totals, record)
        if place >= 0:
            x, leader, leading_place = predictors.columns[column], column, place
            split = midpoint(x[items[place] & ROW], x[items[place + 1] & ROW])
    return leader, split, leading_place, record


@inlined
def _is_leaf(grower: Grower, totals: FloatArray, rows: int) -> bool:
    return rows <= grower.nodesize or not _is_mixed(totals)


@inlined
def _split(
    grower: Grower, classes: Classes, span: Span, child: int, column: int, split: float, place: int
) -> None:
    """Hand a node's rows to its children, and total their classes."""
    predictors, lists, totals, lefts = grower.predictors, grower.lists, classes.totals, 0
    is_factor = predictors.levels[column] > 0
    found = OWN if is_factor else sorted_list(lists, predictors, span, column)
    items = lists.items[span.half, found, span.start : span.stop]
    totals[child, :], totals[child + 1, :] = 0, 0
    for i in range(len(items)):
        row = items[i] & ROW
        flag = (
            int(split) >> int(predictors.columns[column, row]) & 1 if is_factor else int(i <= place)
        )
        totals[np.uint64(child + 1 - flag), classes.codes[row]] += classes.row_weights[row]
        lists.goes_left[row], lefts = flag, lefts + flag
    are_leaves = _is_leaf(grower, totals[child], lefts)
    are_leaves &= _is_leaf(grower, totals[child + 1], len(items) - lefts)
    divide(lists, span, found, lefts, child, are_leaves)


@subroutine
def _draw_rows(grower: Grower, classes: Classes) -> bool:
    """Fill the bag and weigh its rows. Say whether R would use the sample."""
    for _ in range(MOST_SAMPLES):
        fill_bag(grower.bag, grower.state)
        classes.row_weights[:], classes.totals[0, :] = 0, 0
        for row in grower.bag.drawn:
            weight = classes.class_weights[classes.codes[row]]
            classes.row_weights[row] += weight
            classes.second_weights[row] = classes.row_weights[row] * (classes.codes[row] == 1)
            classes.totals[0, classes.codes[row]] += weight
        if len(grower.bag.sizes) > 1 or _is_mixed(classes.totals[0]):
            return True
    return False


@subroutine
def _grow_tree(grower: Grower, classes: Classes, trees: Trees, root: int) -> int:
    """Grow a tree on the rows in the bag, and count its nodes."""
    node, used = 0, 1
    fill_root(grower.lists, grower.predictors, grower.bag.counts)
    while node < used:
        span, totals, at = span_of(grower.lists, node), classes.totals[node], root + node
        trees.child[at], trees.column[at] = 0, 0
        is_searched = node == 0 or not _is_leaf(grower, totals, span.stop - span.start)
        if is_searched and used < grower.most_nodes:
            column, split, place, score = _best_split(grower, classes, span, totals)
            if column >= 0:
                trees.child[at], trees.column[at], trees.value[at] = used, column, split
                _split(grower, classes, span, used, column, split, place)
                weight, squares = _sums(totals)
                grower.gains[column] += max(score - squares / weight, 0.0)
                used += 2
        node += 1
    for node in range(used):
        if not trees.child[root + node]:
            trees.value[root + node] = position_of_highest(grower.state, classes.totals[node], True)
    return used


@LeanKernel
def grow_classification_trees(
    grower: Grower, classes: Classes, judge: Judge, trees: Trees, errors: FloatArray
) -> int:
    """Fill `trees`, and note the out-of-bag errors after each. Return GROWN, or what went wrong."""
    for tree in range(len(errors)):
        root, size, attempts = trees.roots[tree], 1, 0
        while size == 1:
            if attempts == MOST_ROOTS:
                return NO_SPLIT
            if not _draw_rows(grower, classes):
                return ONE_CLASS
            size, attempts = _grow_tree(grower, classes, trees, root), attempts + 1
        trees.roots[tree + 1] = root + size
        judge_tree(judge, trees, tree, grower.bag.counts, grower.state, errors[tree])
    return GROWN
