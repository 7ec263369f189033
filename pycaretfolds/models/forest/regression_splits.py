"""Finding the split of a node in a regression tree.

R sorts a node's entries afresh for each column, and the rounding of its sums decides between
equal splits and how many numbers it draws. Here each column is first screened in an order that
is already known. Only where rounding could matter is it searched again in R's own order.
"""

import math
from typing import NamedTuple

import numpy as np

from pycaretfolds.core.arrays import Array, FloatArray, IntArray
from pycaretfolds.core.compiled import inlined, subroutine
from pycaretfolds.models.forest.draws import challenge, pick
from pycaretfolds.models.forest.grower import Grower, refill_pool
from pycaretfolds.models.forest.quicksort import quicksort
from pycaretfolds.models.forest.row_lists import (
    OWN,
    ROW,
    Span,
    is_constant,
    sorted_list,
)
from pycaretfolds.models.forest.trees import midpoint
from pycaretfolds.rbase.twister import skip_uniforms

# No order of summing m entries moves a gain by this times m² times the largest y².
_ROUNDING = 2.0**-46
_UNDERFLOW = 1e-290
# Taken from the score of a cut between equal values, which spares a branch.
_BARRED = np.array([0, math.inf])


class Numbers(NamedTuple):
    """A centred outcome, and room to split it.

    A node's entries are its rows with their repeats, in the order drawn. They run from
    `bounds[node, 0]` to `bounds[node, 1]` in the node's half of `entries`.
    """

    y: FloatArray
    rounding: float
    reciprocals: FloatArray
    entries: IntArray
    bounds: IntArray
    sorted_y: FloatArray
    row_counts: IntArray
    row_sums: FloatArray
    level_sums: FloatArray
    level_means: FloatArray
    level_counts: IntArray
    level_items: IntArray
    #: The column whose levels were last averaged for the node being split, or -1.
    averaged: IntArray
    idle_state: Array

    @classmethod
    def of(cls, y: FloatArray, grower: Grower) -> "Numbers":
        """Make room for the grower's trees."""
        size, levels = len(grower.bag.drawn), grower.predictors.levels.max()
        return cls(
            y,
            _ROUNDING * float((y * y).max()) + _UNDERFLOW,
            1 / np.arange(size + 1.0).clip(1),
            entries=np.zeros((2, size), np.int64),
            bounds=np.zeros((grower.most_nodes, 2), np.int64),
            sorted_y=np.zeros(size),
            row_counts=np.zeros(len(y), np.uint32),
            row_sums=np.zeros(len(y)),
            level_sums=np.zeros(levels),
            level_means=np.zeros(levels),
            level_counts=np.zeros(levels, np.uint32),
            level_items=np.zeros(levels, np.int64),
            averaged=np.zeros(1, np.int64),
            idle_state=grower.state.copy(),
        )


@inlined
def running_mean(y: FloatArray, entries: IntArray) -> float:
    """Return the mean as R rounds it, updated entry by entry."""
    mean = 0.0
    for k in range(len(entries)):
        mean = (k * mean + y[entries[k] & ROW]) / (k + 1)
    return mean


@subroutine
def _average_levels(numbers: Numbers, codes: FloatArray, levels: int, entries: IntArray) -> None:
    """Find each level's count, sum and mean. The means, 0 if absent, are a factor's keys."""
    sums, counts = numbers.level_sums, numbers.level_counts
    sums[:levels], counts[:levels] = 0, 0
    for row in entries:
        level = int(codes[row & ROW])
        sums[level] += numbers.y[row & ROW]
        counts[level] += 1
    for level in range(levels):
        numbers.level_means[level] = sums[level] / counts[level] if counts[level] else 0.0


@subroutine
def _rank_levels(numbers: Numbers, levels: int) -> int:
    """List the levels that are present by their means, as items, and count them."""
    means, items, present = numbers.level_means, numbers.level_items, 0
    for level in range(levels):
        if numbers.level_counts[level]:
            place = present
            while place and means[items[place - 1]] > means[level]:
                items[place], place = items[place - 1], place - 1
            items[place], present = level, present + 1
    rank = 0
    for place in range(1, present):
        rank += 1 if means[items[place]] > means[items[place - 1] & ROW] else 0
        items[place] |= rank << 32
    return present


@inlined
def _screen(
    items: IntArray,
    counts: IntArray,
    sums: FloatArray,
    total: float,
    size: int,
    reciprocals: FloatArray,
) -> tuple[float, int, int, float]:
    """Return the best gain, its place, the number of records, and the closest any came to one."""
    unsplit = total * total / size
    record, place, records, margin, left, lefts = unsplit, 0, 0, math.inf, 0.0, 0
    for i in range(len(items) - 1):
        left += sums[items[i] & ROW]
        lefts += int(counts[items[i] & ROW])
        right = total - left
        score = left * left * reciprocals[np.uint64(lefts)]
        score += right * right * reciprocals[np.uint64(size - lefts)]
        score -= _BARRED[np.uint64(items[i] >> 32 == items[i + 1] >> 32)]
        leads = int(score > record)
        margin = min(margin, abs(score - record))
        record, records, place = max(record, score), records + leads, max(place, i * leads)
    return record - unsplit, place, records, margin


@inlined
def key_of(grower: Grower, numbers: Numbers, column: int, row: int) -> float:
    """Return what a row is sorted by: its value or, after `prepare_keys`, its level's mean."""
    x: float = grower.predictors.columns[column, row & ROW]
    return numbers.level_means[np.uint32(x)] if grower.predictors.levels[column] else x


@inlined
def prepare_keys(grower: Grower, numbers: Numbers, column: int, entries: IntArray) -> None:
    levels = grower.predictors.levels[column]
    if levels and numbers.averaged[0] != column:
        numbers.averaged[0] = column
        _average_levels(numbers, grower.predictors.columns[column], levels, entries)


@subroutine
def _sort_as_r(grower: Grower, numbers: Numbers, column: int, entries: IntArray) -> None:
    """Fill the grower's `keys` and `order`, and `sorted_y`."""
    prepare_keys(grower, numbers, column, entries)
    for i in range(len(entries)):
        grower.keys[i] = key_of(grower, numbers, column, entries[i])
    quicksort(grower.keys[: len(entries)], grower.order, grower.waiting)
    for i in range(len(entries)):
        numbers.sorted_y[i] = numbers.y[entries[grower.order[i]] & ROW]


@inlined
def _copy_sorted(grower: Grower, numbers: Numbers, column: int, span: Span) -> bool:
    """Fill `keys` and `sorted_y` from a list. That fails if the order of tied rows could matter."""
    if grower.predictors.levels[column]:
        return False
    found = sorted_list(grower.lists, grower.predictors, span, column)
    items, filled = grower.lists.items[span.half, found, span.start : span.stop], 0
    for item in items:
        key, y = grower.predictors.columns[column, item & ROW], numbers.y[item & ROW]
        if filled and (key == grower.keys[filled - 1]) & (y != numbers.sorted_y[filled - 1]):
            return False
        for _ in range(numbers.row_counts[item & ROW]):
            grower.keys[filled], numbers.sorted_y[filled], filled = key, y, filled + 1
    return True


@subroutine
def _search_as_r(
    grower: Grower,
    numbers: Numbers,
    column: int,
    span: Span,
    entries: IntArray,
    total: float,
    cut: float,
    state: Array,
) -> tuple[float, float]:
    """Return a column's best gain and its cut. If no cut leads, the given `cut` is left over."""
    if not _copy_sorted(grower, numbers, column, span):
        _sort_as_r(grower, numbers, column, entries)
    size, keys = len(entries), grower.keys
    unsplit, left, right, record, rivals = total * total / size, 0.0, total, 0.0, 1
    for i in range(size - 1):
        left, right = left + numbers.sorted_y[i], right - numbers.sorted_y[i]
        if keys[i] < keys[i + 1]:
            gain = (left * left / (i + 1) + right * right / (size - i - 1)) - unsplit
            leads, rivals = challenge(state, gain, record, rivals, False)
            if leads:
                record, cut = gain, midpoint(keys[i], keys[i + 1])
    return record, cut


@inlined
def best_split(
    grower: Grower, numbers: Numbers, span: Span, entries: IntArray
) -> tuple[int, float, float, int]:
    """Return the column to split (or -1), its cut, its gain, and the last column picked."""
    predictors, lists, state, size = grower.predictors, grower.lists, grower.state, len(entries)
    rough_total, total, doubt = 0.0, math.nan, numbers.rounding * size * size
    for item in lists.items[span.half, OWN, span.start : span.stop]:
        rough_total += numbers.row_sums[item & ROW]
    leader, leading_cut, record, record_is_rough, rivals = -1, 0.0, 0.0, False, 1
    column, cut, numbers.averaged[0] = 0, 0.0, -1
    refill_pool(grower)
    for picked in range(grower.mtry):
        column = pick(state, grower.pool, len(grower.pool) - picked)
        levels = predictors.levels[column]
        if levels:
            prepare_keys(grower, numbers, column, entries)
            items, keys = numbers.level_items[: _rank_levels(numbers, levels)], numbers.level_means
            counts, sums = numbers.level_counts, numbers.level_sums
        else:
            found = sorted_list(lists, predictors, span, column)
            items = lists.items[span.half, found, span.start : span.stop]
            keys = predictors.columns[column]
            counts, sums = numbers.row_counts, numbers.row_sums
        if is_constant(items):
            continue
        gain, place, records, margin = _screen(
            items, counts, sums, rough_total, size, numbers.reciprocals
        )
        is_rough = min(margin, abs(gain - record)) > doubt
        if is_rough:
            skip_uniforms(state, records)
            cut = midpoint(keys[items[place] & ROW], keys[items[place + 1] & ROW])
        else:
            if math.isnan(total):
                total = size * running_mean(numbers.y, entries)
            gain, cut = _search_as_r(grower, numbers, column, span, entries, total, cut, state)
            if record_is_rough and abs(gain - record) <= doubt:
                idle = numbers.idle_state  # the leader's draws have been made
                record, _ = _search_as_r(grower, numbers, leader, span, entries, total, cut, idle)
                record_is_rough = False
        leads, rivals = challenge(state, gain, record, rivals, False)
        if leads:
            leader, leading_cut, record, record_is_rough = column, cut, gain, is_rough
    return leader, leading_cut, record, column


@subroutine
def first_sorted(grower: Grower, numbers: Numbers, column: int, entries: IntArray) -> int:
    """Return the position of the entry that a column sorts first, or 0 if it is constant."""
    _sort_as_r(grower, numbers, column, entries)
    return int(grower.order[0]) if grower.keys[0] < grower.keys[len(entries) - 1] else 0
