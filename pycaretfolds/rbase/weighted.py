"""R's `sample(prob=)`. Each draw turns on rounding, so every sum runs in R's order."""

import numpy as np

from pycaretfolds.core.arrays import Array, FloatArray, IntArray
from pycaretfolds.core.compiled import Kernel, subroutine
from pycaretfolds.core.errors import InputError
from pycaretfolds.rbase.stream import Stream
from pycaretfolds.rbase.twister import draw_uniform, draw_uniforms

# R builds an alias table when more items than this have over a tenth of the mean weight.
_MOST_ITEMS_SEARCHED = 200
# The uniforms for this many draws stay in the processor's cache.
_BLOCK = 512


def weighted_indices(
    stream: Stream, weights: FloatArray, size: int, replace: bool, name: str
) -> IntArray:
    """R's `sample.int(len(weights), size, replace, weights) - 1`, for finite weights from 0 up."""
    count, positive = len(weights), np.count_nonzero(weights)
    if positive < (1 if replace else max(size, 1)):
        raise InputError(
            f"`{name}` must give weight to at least {1 if replace else max(size, 1)} of the "
            f"{count} values to draw from, but it gives weight to {positive}."
        )
    with np.errstate(over="ignore"):
        shares = weights / weights.cumsum()[-1]
    out = np.empty(size, np.intp)
    if replace and np.count_nonzero(count * shares > 0.1) > _MOST_ITEMS_SEARCHED:
        rounding = stream.sample_kind == "Rounding"
        _fill_by_alias.sized(count + 4 * size)(stream.state, rounding, count * shares, out)
    else:
        fill = _fill_by_search.sized((count + size) * count.bit_length())
        fill(stream.state, replace, shares, out)
    if not shares.all() and not shares[out].all():
        raise InputError(
            f"`{name}` spans too wide a range: rounding would make R draw a value that has no "
            "share of the weight. Bring the weights closer together."
        )
    return out


@subroutine
def _sift(shares: FloatArray, items: IntArray, parent: int, end: int) -> None:
    """Sink one entry of a heap that has its smallest share on top."""
    share, item = shares[parent], items[parent]
    while 2 * parent + 1 < end:
        child = 2 * parent + 1
        if child + 1 < end and shares[child + 1] < shares[child]:
            child += 1
        if shares[child] >= share:
            break
        shares[parent], items[parent] = shares[child], items[child]
        parent = child
    shares[parent], items[parent] = share, item


@subroutine
def _sort_downwards(shares: FloatArray) -> IntArray:
    """Sort in place and return the order. Only a heapsort leaves equal shares as R has them."""
    count = len(shares)
    items = np.arange(count)
    for parent in range(count // 2 - 1, -1, -1):
        _sift(shares, items, parent, count)
    for end in range(count - 1, 0, -1):
        shares[0], shares[end] = shares[end], shares[0]
        items[0], items[end] = items[end], items[0]
        _sift(shares, items, 0, end)
    return items


@subroutine
def _take_with_replacement(state: Array, shares: FloatArray, out: IntArray) -> None:
    """Find the first place whose running total reaches each uniform, or else the last."""
    totals, uniforms = shares.copy(), np.empty(_BLOCK)
    for place in range(1, len(totals)):
        totals[place] += totals[place - 1]
    for start in range(0, len(out), _BLOCK):
        places, width = out[start : start + _BLOCK], len(totals)
        draw_uniforms(state, uniforms[: len(places)])
        for draw in range(len(places)):
            places[draw] = 0
        while width > 1:  # the searches go in step, so that none waits for its last look-up
            half = width // 2
            for draw in range(len(places)):
                total = totals[np.uint64(places[draw] + half - 1)]
                places[draw] += half * int(total < uniforms[draw])
            width -= half


@subroutine
def _scan(shares: FloatArray, taken: Array, target: float) -> int:
    """Find the first place not taken whose running total reaches `target`, or else the last."""
    total, last = 0.0, 0
    for place in range(len(shares)):
        if not taken[place]:
            total, last = total + shares[place], place
            if total >= target:
                break
    return last


@subroutine
def _take_without_replacement(state: Array, shares: FloatArray, out: IntArray) -> None:
    """Give `_scan`'s answers in logarithmic time, from a binary tree of sums.

    The tree rounds differently, so a target within rounding of a boundary is left to the scan.
    """
    count, leaves = len(shares), 1
    while leaves < count:
        leaves *= 2
    sums, taken = np.zeros(2 * leaves), np.zeros(count, np.bool_)
    for place in range(count):
        sums[leaves + place] = shares[place]
    for node in range(leaves - 1, 0, -1):
        sums[node] = sums[2 * node] + sums[2 * node + 1]
    remaining, relative_error = 1.0, (count + 64) * 2.0**-52
    for draw in range(len(out)):
        target = remaining * draw_uniform(state)
        node, before = 1, 0.0
        while node < leaves:
            node *= 2
            if before + sums[node] < target:
                before += sums[node]
                node += 1
        margin = abs(target) * relative_error
        is_clear = before + margin < target < before + sums[node] - margin
        place = node - leaves if is_clear else _scan(shares, taken, target)
        out[draw], taken[place] = place, True
        remaining -= shares[place]
        node = leaves + place
        sums[node] = 0.0
        while node > 1:
            node //= 2
            sums[node] = sums[2 * node] + sums[2 * node + 1]


@Kernel
def _fill_by_search(state: Array, replace: bool, shares: FloatArray, out: IntArray) -> None:
    ordered = shares.copy()
    items = _sort_downwards(ordered)
    if replace:
        _take_with_replacement(state, ordered, out)
    else:
        _take_without_replacement(state, ordered, out)
    for draw in range(len(out)):
        out[draw] = items[np.uint64(out[draw])]


@subroutine
def _top_up(heights: FloatArray) -> IntArray:
    """Build Walker's (1977) table: each column below 1 is filled from a donor, its alias.

    The short columns queue at the front of `queue`. Donors stand behind them, highest-numbered
    first, so one that falls short itself is already next in line. Return each column's alias
    beside its own number: looking one up spares a mispredicted branch.
    """
    count = len(heights)
    queue, choices = np.empty(count, np.intp), np.empty((count, 2), np.intp)
    front, back = 0, count
    for item in range(count):
        choices[item, 0] = choices[item, 1] = item
        if heights[item] < 1:
            queue[front] = item
            front += 1
        else:
            back -= 1
            queue[back] = item
    for turn in range(count - 1 if front else 0):
        if back == count:
            break
        short, donor = queue[turn], queue[back]
        choices[short, 0] = donor
        heights[donor] += heights[short] - 1
        back += int(heights[donor] < 1)
    return choices


@Kernel
def _fill_by_alias(state: Array, rounding: bool, heights: FloatArray, out: IntArray) -> None:
    """Draw a column, by rejection as `draw_indices` does, and then a height in it."""
    count, choices, uniforms = len(heights), _top_up(heights), np.empty(_BLOCK)
    bits = done = used = drawn = 0
    while (1 << bits) < count:
        bits += 1
    words = 0 if rounding else bits // 16 + 1
    while done < len(out):
        if drawn - used <= words:
            left = drawn - used
            for at in range(left):
                uniforms[at] = uniforms[used + at]
            # No more are drawn than are sure to be used.
            used, drawn = 0, min(_BLOCK, (words + 1) * (len(out) - done))
            draw_uniforms(state, uniforms[left:drawn])
        column = int(uniforms[np.uint64(used)] * 65536)
        if words == 2:
            column = (column << 16) | int(uniforms[np.uint64(used + 1)] * 65536)
        column, used = column & ((1 << bits) - 1), used + words
        if words and column >= count:
            continue
        height, used = uniforms[np.uint64(used)], used + 1
        if rounding:  # one uniform gives both
            column = int(height * count)
            height = height * count - column
        # R stores each height with its column's number added, which rounds it.
        is_own = height < (heights[np.uint64(column)] + column) - column
        out[np.uint64(done)], done = choices[np.uint64(column), np.uint64(is_own)], done + 1
