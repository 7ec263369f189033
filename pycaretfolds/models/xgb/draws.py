"""The rows and columns that R's xgboost 1.7 draws for a tree.

It hands R's uniforms, as 32-bit words, to the distributions of GNU's C++ library.
"""

import numpy as np

from pycaretfolds.core.arrays import Array, BoolArray, IntArray
from pycaretfolds.core.compiled import LeanKernel, subroutine
from pycaretfolds.rbase.stream import Stream
from pycaretfolds.rbase.twister import draw_uniform

_WORD_COUNT = 2**32
# Up to here, a word is enough to choose the partners of two positions.
_MOST_SHUFFLED_IN_PAIRS = 2**16 - 1


def column_count(width: int, share: float) -> int:
    return max(int(np.float32(share) * np.float32(width)), 1)


def draw_for_tree(
    stream: Stream, shape: tuple[int, int], row_share: float, column_share: float
) -> tuple[BoolArray, IntArray]:
    """Flag a tree's rows, and list its columns. xgboost holds both shares in single precision."""
    rows, columns = np.ones(shape[0], bool), np.arange(shape[1])
    of_rows, of_columns = np.float32(row_share), np.float32(column_share)
    _draw.sized(5 * sum(shape))(stream.state, float(of_rows), bool(of_columns < 1), rows, columns)
    return rows, columns[: column_count(len(columns), column_share)]


@LeanKernel
def _draw(
    state: Array, row_share: float, shuffles: bool, rows: BoolArray, columns: IntArray
) -> None:
    draw_uniform(state)  # it seeds a generator that is never used
    for row in range(len(rows) if row_share < 1 else 0):
        low = _word(state)
        rows[row] = (low + float(_word(state)) * _WORD_COUNT) * 2.0**-64 < row_share
    count, position = len(columns), 1
    while shuffles and position < count:
        if (count - position) % 2 or count > _MOST_SHUFFLED_IN_PAIRS:
            partner = _below(state, position + 1)
        else:
            both = _below(state, (position + 1) * (position + 2))
            first, partner = divmod(both, position + 2)
            columns[position], columns[first] = columns[first], columns[position]
            position += 1
        columns[position], columns[partner] = columns[partner], columns[position]
        position += 1


@subroutine
def _word(state: Array) -> int:
    return int(draw_uniform(state) * (_WORD_COUNT - 1))


@subroutine
def _below(state: Array, bound: int) -> int:
    """Draw one of `range(bound)`, by the method of Lemire (2019)."""
    while True:
        product = np.uint64(_word(state)) * np.uint64(bound)
        if np.int64(product & np.uint64(_WORD_COUNT - 1)) >= _WORD_COUNT % bound:
            return int(np.int64(product >> np.uint64(32)))
