"""The kernel that grows trees, breadth first."""

import numpy as np

from pycaretfolds.core.arrays import Array, FloatArray, IntArray
from pycaretfolds.core.compiled import LeanKernel, inlined, subroutine
from pycaretfolds.models.ranger.bags import Bags
from pycaretfolds.models.ranger.generator import copy_state, next_below, next_real, skip_words
from pycaretfolds.models.ranger.maxstat import most_significant_cut
from pycaretfolds.models.ranger.splits import (
    NO_SPLIT,
    add_up,
    best_cut,
    best_set,
    count_gaps_as_lowest,
    in_set,
    random_cut,
    random_set,
)
from pycaretfolds.models.ranger.trees import GAPS_LEFT, GAPS_RIGHT, SET, Trees
from pycaretfolds.models.ranger.workspace import (
    BEST_CUT,
    CLASSIFICATION,
    MAXSTAT,
    REGRESSION,
    Entries,
    Outcome,
    Ranked,
    Rules,
    Scratch,
    Tally,
)

# With fewer rows than this per distinct value, ranger scores gaps as the lowest value. It then
# sends them to the side that the node's last leading column chose for its own gaps.
_SMALL_NODE = 0.02


@LeanKernel
def grow(
    ranked: Ranked,
    outcome: Outcome,
    rules: Rules,
    bags: Bags,
    entries: Entries,
    tally: Tally,
    scratch: Scratch,
    trees: Trees,
    gains: FloatArray,
) -> None:
    """Grow a tree on each bag, adding to its row of `gains` the impurity that each column saves."""
    spans, classes = scratch.spans, len(outcome.class_weights)
    for tree in range(len(gains)):
        state, counts = bags.states[tree], bags.counts[tree]
        root, first_share = trees.roots[tree], trees.first_shares[tree]
        spans[0, 0] = 0
        spans[0, 1] = _list_rows(outcome.kind, bags.drawn[tree], counts, scratch.listed)
        node, node_count, depth, depth_end, share_count = 0, 1, 0, 1, 0
        while node < node_count:
            if node == depth_end:
                depth, depth_end = depth + 1, node_count
            first, stop, at = spans[node, 0], spans[node, 1], root + node
            listed = scratch.listed[first:stop]
            is_pure = _gather(outcome, listed, counts, entries)
            size = entries.totals[classes]
            is_final = size <= rules.node_size or depth == rules.depth
            gain, column, split, kind = np.nan, 0, 0.0, GAPS_LEFT
            may_split = not (is_final or is_pure) and size >= 2 * rules.bucket_size
            _draw_columns(state, rules.mtry, scratch.pool, may_split)
            if may_split:
                gain, column, split, kind = _best_split(
                    ranked, outcome, rules, entries, len(listed), tally, scratch, state
                )
            trees.child[at], trees.column[at], trees.kind[at] = 0, column, kind
            if not np.isnan(gain):
                trees.child[at], trees.value[at] = node_count, split
                gains[tree, column] += gain
                middle = first + _part(ranked, column, split, kind, entries, listed, scratch)
                spans[node_count, 0], spans[node_count, 1] = first, middle
                spans[node_count + 1, 0], spans[node_count + 1, 1] = middle, stop
                node_count += 2
            elif outcome.kind == REGRESSION:
                is_constant = is_pure and not is_final
                trees.value[at] = entries.amounts[0] if is_constant else entries.totals[0] / size
            elif outcome.kind == CLASSIFICATION:
                trees.value[at] = (
                    entries.labels[0] if is_pure else _majority(entries, state, scratch.spare_state)
                )
            else:
                for k in range(classes):
                    trees.shares[first_share + share_count, k] = entries.totals[k] / size
                trees.value[at] = share_count
                share_count += 1
            node += 1
        trees.roots[tree + 1] = root + node_count
        trees.first_shares[tree + 1] = first_share + share_count


@subroutine
def _list_rows(kind: int, drawn: IntArray, counts: IntArray, listed: IntArray) -> int:
    """List the root's rows. Classes are counted in any order, so each row is listed only once."""
    if kind == REGRESSION:
        for i in range(len(drawn)):
            listed[i] = drawn[i]
        return len(drawn)
    count = 0
    for row in range(len(counts)):
        listed[np.uint64(count)] = row
        count += int(counts[row] > 0)
    return count


@inlined
def _draw_columns(state: Array, mtry: int, pool: IntArray, are_used: bool) -> None:
    """Draw distinct columns into the head of `pool`. Every node does, even a leaf."""
    width = len(pool)
    if mtry < width // 10:
        done = 0
        while done < mtry:
            column, is_new = next_below(state, width), True
            for k in range(done):
                is_new &= pool[k] != column
            pool[done] = column
            done += int(is_new)
        return
    if not are_used:
        skip_words(state, mtry)
        return
    for k in range(width):
        pool[k] = k
    for k in range(mtry):
        other = np.uint64(min(int(k + next_real(state) * (width - k)), width - 1))
        pool[k], pool[other] = pool[other], pool[k]


@inlined
def _gather(outcome: Outcome, listed: IntArray, counts: IntArray, entries: Entries) -> bool:
    """Fill `entries` with a node's rows, and say whether they all have one outcome."""
    rows, labels, amounts, sizes, totals, _, _ = entries
    size, is_pure = 0.0, True
    if outcome.kind == REGRESSION:
        total, first = 0.0, outcome.numbers[listed[0]]
        for i in range(len(listed)):
            number = outcome.numbers[listed[i]]
            rows[i], labels[i], amounts[i], sizes[i] = listed[i], 0, number, 1.0
            total += number
            is_pure &= number == first
        totals[0], totals[1] = total, len(listed)
        return is_pure
    for k in range(len(totals)):
        totals[k] = 0.0
    for i in range(len(listed)):
        label, count = outcome.labels[listed[i]], float(counts[listed[i]])
        rows[i], labels[i], amounts[i], sizes[i] = listed[i], label, count, count
        totals[label] += count
        size += count
    totals[len(totals) - 1] = size
    return bool(totals[labels[0]] == size)


@inlined
def _best_split(
    ranked: Ranked,
    outcome: Outcome,
    rules: Rules,
    entries: Entries,
    count: int,
    tally: Tally,
    scratch: Scratch,
    state: Array,
) -> tuple[float, int, float, int]:
    """Return the gain, or NaN without a split, then the column, the split and its kind."""
    columns, keys, least = scratch.pool[: rules.mtry], scratch.keys, rules.bucket_size
    totals, weights = entries.totals, entries.class_weights
    classes = len(weights)
    if rules.rule == MAXSTAT:
        best, chosen, chosen_split = most_significant_cut(
            ranked, columns, outcome.ranks, entries, count, tally, rules.alpha, scratch.p_values
        )
        return np.nan if best == NO_SPLIT else best, chosen, chosen_split, GAPS_LEFT
    best, chosen, chosen_split, chosen_kind, leans_right = NO_SPLIT, 0, 0.0, GAPS_LEFT, False
    for column in columns:
        ranks = ranked.ranks[column]
        values = ranked.values[ranked.starts[column] : ranked.starts[column + 1]]
        kind = SET if rules.partitioned[column] else GAPS_LEFT
        if rules.rule == BEST_CUT and kind != SET:
            found = add_up(ranks, len(values), entries, count, tally)
            has_gaps = np.isnan(values[tally.occupied[found - 1]])
            is_small = totals[classes] / len(values) < _SMALL_NODE
            if has_gaps and is_small:
                found = count_gaps_as_lowest(ranks, entries, count, tally, found)
            # A constant lets the compiler unroll the loops over classes.
            if classes == 1:
                score, split, go_right = best_cut(values, entries, tally, found, least, 1)
            elif classes == 2:
                score, split, go_right = best_cut(values, entries, tally, found, least, 2)
            else:
                score, split, go_right = best_cut(values, entries, tally, found, least, classes)
            if score > best and not is_small:
                leans_right = go_right
            kind = GAPS_RIGHT if has_gaps and leans_right else GAPS_LEFT
        else:
            for i in range(count):
                keys[i] = values[ranks[entries.rows[i]]]
            if rules.rule == BEST_CUT:
                score, split = best_set(keys, entries, count, least)
            elif kind == SET:
                score, split = random_set(
                    keys, ranks, len(values), entries, count, least, state, rules.random_cuts
                )
            else:
                score, split = random_cut(keys, entries, count, least, state, rules.random_cuts)
        if score > best:
            best, chosen, chosen_split, chosen_kind = score, int(column), split, kind
    squares = 0.0
    for k in range(classes):
        squares += weights[k] * totals[k] * totals[k]
    gain = np.nan if best == NO_SPLIT else best - squares / totals[classes]
    return gain, chosen, chosen_split, chosen_kind


@inlined
def _part(
    ranked: Ranked,
    column: int,
    split: float,
    kind: int,
    entries: Entries,
    listed: IntArray,
    scratch: Scratch,
) -> int:
    """Put the left child's rows first in `listed`, and count them.

    Their order decides the rounding of later sums. In ranger, a row that goes right trades places
    with the last one not yet examined, which is examined next.
    """
    rows, goes_right = entries.rows, scratch.goes_right
    ranks, values = ranked.ranks[column], ranked.values[ranked.starts[column] :]
    for i in range(len(listed)):
        value = values[ranks[rows[i]]]
        if kind == GAPS_LEFT:
            goes_right[i] = -int(value > split)
        else:
            goes_right[i] = -int(in_set(value, split) if kind == SET else not value <= split)
    # `right` is all ones or all zeros, which chooses between two values without a branch.
    low, high, examined, right = 0, len(listed) - 1, 0, goes_right[0]
    for _ in range(len(listed)):
        if_left, if_right = goes_right[np.uint64(low + 1)], goes_right[np.uint64(high)]
        place = low + ((high - low) & right)
        listed[np.uint64(place)] = rows[np.uint64(examined)]
        examined, low, high = place + 1 + right, low + 1 + right, high + right
        right = if_left ^ ((if_left ^ if_right) & right)
    return low


@subroutine
def _majority(entries: Entries, state: Array, spare_state: Array) -> int:
    """Return the heaviest class. A tie is drawn without advancing the tree's generator."""
    weights, weighed = entries.class_weights, entries.side
    most, ties = 0.0, 0
    for k in range(len(weights)):
        weighed[k] = 0.0
        for _ in range(int(entries.totals[k])):  # a product would round otherwise
            weighed[k] += weights[k]
        ties = 1 if weighed[k] > most else ties + int(weighed[k] == most)
        most = max(most, weighed[k])
    skipped = 0
    if ties > 1:
        copy_state(state, spare_state)
        skipped = next_below(spare_state, ties)
    label = -1
    while skipped >= 0:
        label += 1
        skipped -= int(weighed[label] == most)
    return label
