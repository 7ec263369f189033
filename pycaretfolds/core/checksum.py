"""A checksum of an array that is about as quick as reading it."""

import numpy as np

from pycaretfolds.core.arrays import Array
from pycaretfolds.core.compiled import Kernel


def checksum(matrix: Array) -> int:
    """Return a number that any one edit changes, as almost surely do several, or a reordering."""
    words = matrix.view(f"u{min(matrix.itemsize, 8)}")
    in_memory_order = words.T if abs(words.strides[0]) < abs(words.strides[1]) else words
    return int(_weighted_sum.compiled(in_memory_order))


@Kernel
def _weighted_sum(words: Array) -> np.uint64:
    total, weight = np.uint64(0), np.uint64(1)
    for row in range(words.shape[0]):
        for column in range(words.shape[1]):
            word = np.uint64(words[row, column])
            # Without the shift, two changes of sign would cancel out.
            total += (word ^ (word >> np.uint64(32))) * weight
            weight += np.uint64(2)  # an odd weight loses no bits
    return total
