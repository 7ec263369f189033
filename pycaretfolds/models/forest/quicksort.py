"""Singleton's quicksort (1969) with Peto's moving pivot, as R's `sort.int(method="quick")`.

Its order among equal keys sets the rounding of sums, which decides between equally good splits.
"""

from pycaretfolds.core.arrays import FloatArray, IntArray
from pycaretfolds.core.compiled import inlined, subroutine

#: The shorter part is sorted first, so no more parts than this ever wait.
MOST_WAITING = 64
_SHORT_RUN = 11


@inlined
def _swap(keys: FloatArray, order: IntArray, i: int, j: int) -> None:
    keys[i], keys[j] = keys[j], keys[i]
    order[i], order[j] = order[j], order[i]


@inlined
def _partition(
    keys: FloatArray, order: IntArray, first: int, middle: int, last: int
) -> tuple[int, int]:
    """Return where the lower part now ends and the upper part starts."""
    if keys[first] > keys[middle]:
        _swap(keys, order, first, middle)
    if keys[last] < keys[middle]:
        _swap(keys, order, middle, last)
        if keys[first] > keys[middle]:
            _swap(keys, order, first, middle)
    pivot, up, down = keys[middle], first, last
    while True:
        up, down = up + 1, down - 1
        while keys[down] > pivot:
            down -= 1
        while keys[up] < pivot:
            up += 1
        if up > down:
            return down, up
        _swap(keys, order, up, down)


@subroutine
def quicksort(keys: FloatArray, order: IntArray, waiting: IntArray) -> None:
    """Sort `keys`, and fill `order` with their former positions. `waiting` is room for parts."""
    for position in range(len(keys)):
        order[position] = position
    # The pivot is taken this many 128ths of the way along a part.
    first, last, count, pivot_share = 0, len(keys) - 1, 0, 48
    while True:
        size = last - first + 1
        if size > _SHORT_RUN or (first == 0 and size > 1):
            if size <= _SHORT_RUN or size == len(keys):
                pivot_share += 5 if pivot_share <= 75 else -28
            middle = first + (last - first) * pivot_share // 128
            lower_end, upper_start = _partition(keys, order, first, middle, last)
            if lower_end - first <= last - upper_start:
                waiting[count, 0], waiting[count, 1], last = upper_start, last, lower_end
            else:
                waiting[count, 0], waiting[count, 1], first = first, lower_end, upper_start
            count += 1
            continue
        for position in range(first + 1, last + 1):
            while position > first and keys[position - 1] > keys[position]:
                _swap(keys, order, position - 1, position)
                position -= 1
        if count == 0:
            return
        count -= 1
        first, last = waiting[count, 0], waiting[count, 1]
