"""Growing regression trees."""

from pycaretfolds.core.arrays import FloatArray
from pycaretfolds.core.compiled import LeanKernel, inlined, subroutine
from pycaretfolds.models.forest.draws import fill_bag
from pycaretfolds.models.forest.grower import Grower, mask_below
from pycaretfolds.models.forest.out_of_bag import Judge, judge_tree
from pycaretfolds.models.forest.regression_splits import (
    Numbers,
    best_split,
    first_sorted,
    key_of,
    prepare_keys,
    running_mean,
)
from pycaretfolds.models.forest.row_lists import (
    OWN,
    ROW,
    divide,
    divide_stably,
    fill_root,
    span_of,
)
from pycaretfolds.models.forest.trees import Trees


@inlined
def _split(
    grower: Grower, numbers: Numbers, node: int, child: int, column: int, cut: float, last: int
) -> float:
    """Hand a node's entries and rows to its children, and return the split as it is stored."""
    span, goes_left = span_of(grower.lists, node), grower.lists.goes_left
    start, stop = numbers.bounds[node, 0], numbers.bounds[node, 1]
    entries, out = (
        numbers.entries[span.half, start:stop],
        numbers.entries[1 - span.half, start:stop],
    )
    prepare_keys(grower, numbers, column, entries)
    levels, counts, left_rows, lefts = grower.predictors.levels[column], numbers.row_counts, 0, 0
    stored = mask_below(numbers.level_means[:levels], cut) if levels else cut
    for item in grower.lists.items[span.half, OWN, span.start : span.stop]:
        flag = int(key_of(grower, numbers, column, item) <= cut)
        goes_left[item & ROW] = flag
        left_rows, lefts = left_rows + flag, lefts + flag * int(counts[item & ROW])
    divide_stably(entries, goes_left, lefts, out)
    if lefts in (0, len(entries)):
        # R still splits: the last entry leaves, to be the right leaf or to make way for a stray.
        row = entries[-1]
        counts[row] -= 1
        numbers.row_sums[row] = counts[row] * numbers.y[row]
        if not counts[row]:
            left_rows += -1 if lefts else 1
            goes_left[row] = 0 if lefts else 1
        if not lefts:
            for i in range(1, len(entries)):
                out[i] = entries[i - 1]
            out[0] = grower.bag.drawn[start + first_sorted(grower, numbers, last, entries)]
        lefts = lefts - 1 if lefts else 1
    numbers.bounds[child, 0], numbers.bounds[child, 1] = start, start + lefts
    numbers.bounds[child + 1, 0], numbers.bounds[child + 1, 1] = start + lefts, stop
    is_last = max(lefts, len(entries) - lefts) <= grower.nodesize
    divide(grower.lists, span, OWN, left_rows, child, is_last)
    return stored


@subroutine
def _grow_tree(grower: Grower, numbers: Numbers, trees: Trees, root: int) -> int:
    """Grow a tree on the rows in the bag, and count its nodes."""
    bag, node, used = grower.bag, 0, 1
    fill_root(grower.lists, grower.predictors, bag.counts)
    for row in range(len(bag.counts)):
        numbers.row_counts[row] = bag.counts[row]
        numbers.row_sums[row] = bag.counts[row] * numbers.y[row]
    for i in range(len(bag.drawn)):
        numbers.entries[0, i] = bag.drawn[i]
    numbers.bounds[0, 0], numbers.bounds[0, 1] = 0, len(bag.drawn)
    while node < used:
        span, at = span_of(grower.lists, node), root + node
        entries = numbers.entries[span.half, numbers.bounds[node, 0] : numbers.bounds[node, 1]]
        column, cut, gain, last = -1, 0.0, 0.0, 0
        if used < grower.most_nodes and (node == 0 or len(entries) > grower.nodesize):
            column, cut, gain, last = best_split(grower, numbers, span, entries)
        if column < 0:
            trees.child[at], trees.column[at] = 0, 0
            trees.value[at] = running_mean(numbers.y, entries)
        else:
            trees.child[at], trees.column[at] = used, column
            trees.value[at] = _split(grower, numbers, node, used, column, cut, last)
            grower.gains[column] += gain
            used += 2
        node += 1
    return used


@LeanKernel
def grow_regression_trees(
    grower: Grower, numbers: Numbers, judge: Judge, trees: Trees, errors: FloatArray
) -> None:
    """Fill `trees`, and note the out-of-bag error after each."""
    for tree in range(len(errors)):
        fill_bag(grower.bag, grower.state)
        root = trees.roots[tree]
        trees.roots[tree + 1] = root + _grow_tree(grower, numbers, trees, root)
        judge_tree(judge, trees, tree, grower.bag.counts, grower.state, errors[tree])
