"""Each node's distinct rows, in the order of each column, with as little sorting as possible.

An item is one integer: the rank of a row's value in the high 32 bits, and the row in the low.
"""

from typing import NamedTuple

import numpy as np

from pycaretfolds.core.arrays import FloatArray, IntArray
from pycaretfolds.core.compiled import LeanKernel, inlined, subroutine
from pycaretfolds.models.forest.quicksort import MOST_WAITING, quicksort

ROW = 2**32 - 1
#: The list of a node's own order, and the one for a column that is sorted when it is needed.
OWN, ON_DEMAND = 0, 1

# Sorting a node's rows costs about as much as dividing this many sorted lists between its children.
_LISTS_PER_SORT = 6
_FEW_ITEMS = 24
_DIGIT_BITS = 8


class Predictors(NamedTuple):
    """The training columns, shaped (columns, rows), and each one's count of `levels` or 0.

    `items` has all rows in each column's order, where row `r` is at `places[column, r]`.
    """

    columns: FloatArray
    levels: IntArray
    items: IntArray
    places: IntArray

    @classmethod
    def of(cls, columns: FloatArray, levels: IntArray) -> "Predictors":
        """Sort each column once."""
        made = cls(columns, levels, np.empty(columns.shape, np.int64), np.empty_like(columns, "u4"))
        keys, order = np.empty(columns.shape[1]), np.empty(columns.shape[1], np.uint32)
        waiting = np.empty((MOST_WAITING, 2), np.int64)
        _sort_columns.sized(20 * columns.size)(made, keys, order, waiting)
        return made


@LeanKernel
def _sort_columns(
    predictors: Predictors, keys: FloatArray, order: IntArray, waiting: IntArray
) -> None:
    for column in range(len(predictors.columns)):
        for row in range(len(keys)):
            keys[row] = predictors.columns[column, row]
        quicksort(keys, order, waiting)
        rank = 0
        for place in range(len(keys)):
            rank += 1 if place and keys[place] > keys[place - 1] else 0
            predictors.items[column, place] = rank << 32 | np.int64(order[place])
            predictors.places[column, order[place]] = place


class Span(NamedTuple):
    """Where a node's rows are: from `start` to `stop` of each list in one `half` of the items."""

    half: int
    start: int
    stop: int


class RowLists(NamedTuple):
    """`items` is shaped (halves, lists, rows). Children get their rows in the parent's other half.

    Each column's order is in list `list_of[column]`. `goes_left` flags the rows for `divide`.
    """

    items: IntArray
    list_of: IntArray
    spans: IntArray
    goes_left: IntArray
    spare: IntArray
    tallies: IntArray

    @classmethod
    def of(cls, predictors: Predictors, mtry: int, most_nodes: int) -> "RowLists":
        """Keep a list for every numeric column, unless a node tries only a few of them."""
        rows, is_kept = predictors.columns.shape[1], predictors.levels == 0
        is_kept &= is_kept.sum() <= _LISTS_PER_SORT * mtry
        return cls(
            np.zeros((2, 2 + is_kept.sum(), rows), np.int64),
            ON_DEMAND + is_kept * is_kept.cumsum(),
            np.zeros((most_nodes, len(Span._fields)), np.int64),
            np.zeros(rows, np.int8),
            np.zeros(rows, np.int64),
            np.zeros(1 << _DIGIT_BITS, np.int64),
        )


@inlined
def span_of(lists: RowLists, node: int) -> Span:
    return Span(lists.spans[node, 0], lists.spans[node, 1], lists.spans[node, 2])


@inlined
def _set_span(lists: RowLists, node: int, half: int, start: int, stop: int) -> None:
    lists.spans[node, 0], lists.spans[node, 1], lists.spans[node, 2] = half, start, stop


@subroutine
def fill_root(lists: RowLists, predictors: Predictors, counts: IntArray) -> None:
    """List the rows that were drawn. The root's own order is ascending."""
    own, size = lists.items[0, OWN], 0
    for row in range(len(counts)):
        own[size] = row
        size += 1 if counts[row] else 0
    _set_span(lists, 0, 0, 0, size)
    for column in range(len(lists.list_of)):
        if lists.list_of[column] != ON_DEMAND:
            kept, size = lists.items[0, lists.list_of[column]], 0
            for item in predictors.items[column]:
                kept[np.uint64(size)] = item
                size += 1 if counts[item & ROW] else 0


@inlined
def is_constant(items: IntArray) -> bool:
    """Say whether sorted items all have one value."""
    return bool(items[0] >> 32 == items[-1] >> 32)


@inlined
def sorted_list(lists: RowLists, predictors: Predictors, span: Span, column: int) -> int:
    """Return the list that has a node's rows in a column's order."""
    found: int = lists.list_of[column]
    if found == ON_DEMAND:
        own = lists.items[span.half, OWN, span.start : span.stop]
        items = lists.items[span.half, ON_DEMAND, span.start : span.stop]
        places, in_order = predictors.places[column], predictors.items[column]
        for i in range(len(own)):
            items[i] = places[own[i] & ROW]
        _sort_places(items, lists.spare, lists.tallies, len(places))
        for i in range(len(own)):
            items[i] = in_order[np.uint64(lists.spare[i])]
    return found


@subroutine
def _sort_places(places: IntArray, out: IntArray, tallies: IntArray, bound: int) -> None:
    """Write distinct numbers below `bound` to `out` in ascending order. `places` is used up."""
    count = len(places)
    if count <= _FEW_ITEMS:
        # Counting the smaller ones has no branch to mispredict, and vectorises.
        for i in range(count):
            smaller, place = 0, places[i]
            for j in range(count):
                smaller += 1 if places[j] < place else 0
            out[np.uint64(smaller)] = place
        return
    bits = 1
    while bound >> bits:
        bits += 1
    passes = (bits - 1) // _DIGIT_BITS + 1
    width = (bits - 1) // passes + 1
    mask = (1 << width) - 1
    for step in range(passes):
        shift, total = step * width, 0
        for digit in range(mask + 1):
            tallies[digit] = 0
        for i in range(count):
            tallies[np.uint64(places[i] >> shift & mask)] += 1
        for digit in range(mask + 1):
            tallies[digit], total = total, total + tallies[digit]
        for i in range(count):
            slot = np.uint64(places[i] >> shift & mask)
            out[np.uint64(tallies[slot])] = places[i]
            tallies[slot] += 1
        for i in range(count):
            places[i] = out[i]


@inlined
def divide(
    lists: RowLists, span: Span, own_from: int, lefts: int, child: int, are_leaves: bool
) -> None:
    """Hand `lefts` rows to `child` and the rest to the next, in the order of list `own_from`."""
    half, start, stop = span
    _set_span(lists, child, 1 - half, start, start + lefts)
    _set_span(lists, child + 1, 1 - half, start + lefts, stop)
    if are_leaves:
        return
    for kept in range(ON_DEMAND, lists.items.shape[1]):
        source, target = (own_from, OWN) if kept == ON_DEMAND else (kept, kept)
        items, out = (
            lists.items[half, source, start:stop],
            lists.items[1 - half, target, start:stop],
        )
        if target != OWN and is_constant(items):  # no more of it is ever read than its ends
            out[0] = out[lefts - 1] = out[min(lefts, len(out) - 1)] = out[-1] = items[0]
        else:
            divide_stably(items, lists.goes_left, lefts, out)


@inlined
def divide_stably(items: IntArray, goes_left: IntArray, lefts: int, out: IntArray) -> None:
    """Write the items of the `lefts` flagged rows to `out`, followed by the others."""
    left, right = 0, lefts
    for i in range(len(items)):
        flag = int(goes_left[items[i] & ROW])
        # Arithmetic, since a branch here would be mispredicted half of the time.
        out[np.uint64(right ^ ((left ^ right) & -flag))] = items[i]
        left, right = left + flag, right + 1 - flag
