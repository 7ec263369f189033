"""Each column's rows in ascending order, with tied rows in the order that rpart has them.

That order sets the rounding of every sum, and rounding decides between equally good splits.
Hoare's quicksort with a median of three reproduces it, if equal values are never swapped.
"""

import numpy as np

from pycaretfolds.core.arrays import FloatArray, IntArray
from pycaretfolds.core.compiled import Kernel, subroutine

_SHORT_RUN = 11


def sorted_rows(columns: FloatArray, levels: IntArray) -> IntArray:
    """Order the rows by each of `columns`, shaped (columns, rows). Factors keep the given order.

    As in R, a gap sorts as 0.
    """
    if (gaps := np.isnan(columns)).any():
        columns = np.where(gaps, 0, columns)
    order = np.empty(columns.shape, np.uint32)
    order[:] = np.arange(columns.shape[1])
    ascending = np.sort(columns)
    tied = (ascending[:, 1:] == ascending[:, :-1]).any(axis=1)
    plain, tied = ~tied & (levels == 0), tied & (levels == 0)
    order[plain] = np.argsort(columns[plain])
    values, rows = columns[tied], order[tied]
    _quicksort.sized(8 * values.size)(values, rows)
    order[tied] = rows
    return order


@subroutine
def _swap(values: FloatArray, rows: IntArray, i: int, j: int) -> None:
    values[i], values[j] = values[j], values[i]
    rows[i], rows[j] = rows[j], rows[i]


@subroutine
def _partition(values: FloatArray, rows: IntArray, first: int, last: int) -> tuple[int, int]:
    """Return where the lower run now ends and the upper run starts."""
    a, b, c = values[first], values[(first + last) // 2], values[last]
    pivot = max(min(a, b), min(max(a, b), c))
    i, j = first, last
    while i < j:
        while values[i] < pivot:
            i += 1
        while values[j] > pivot:
            j -= 1
        if i < j:
            if values[i] != values[j]:
                _swap(values, rows, i, j)
            i, j = i + 1, j - 1
    while i > first and values[i] >= pivot:
        i -= 1
    while j < last and values[j] <= pivot:
        j += 1
    return i, j


@Kernel
def _quicksort(columns: FloatArray, order: IntArray) -> None:
    for column in range(len(columns)):
        values, rows = columns[column], order[column]
        runs = [(0, len(values) - 1)]
        while runs:
            first, last = runs.pop()
            if last - first >= _SHORT_RUN:
                lower_end, upper_start = _partition(values, rows, first, last)
                runs.append((first, lower_end))
                runs.append((upper_start, last))
                continue
            for i in range(first + 1, last + 1):
                while i > first and values[i - 1] > values[i]:
                    _swap(values, rows, i - 1, i)
                    i -= 1
