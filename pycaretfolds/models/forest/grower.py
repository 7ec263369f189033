"""What growing a tree takes, whatever its outcome."""

from typing import NamedTuple

import numpy as np

from pycaretfolds.core.arrays import Array, FloatArray, IntArray
from pycaretfolds.core.compiled import inlined
from pycaretfolds.models.forest.draws import Bag
from pycaretfolds.models.forest.row_lists import Predictors, RowLists


class Grower(NamedTuple):
    """The data, the rules, R's stream as `state`, and each column's summed `gains`.

    `pool` holds the columns that a node has yet to pick from. `keys`, `order` and `waiting` are
    room for `quicksort`.
    """

    predictors: Predictors
    mtry: int
    nodesize: int
    most_nodes: int
    state: Array
    gains: FloatArray
    bag: Bag
    lists: RowLists
    pool: IntArray
    keys: FloatArray
    order: IntArray
    waiting: IntArray


@inlined
def refill_pool(grower: Grower) -> None:
    """Offer every column again, in order."""
    for column in range(len(grower.pool)):
        grower.pool[column] = column


@inlined
def mask_below(keys: FloatArray, cut: float) -> float:
    """Return the split that sends left the levels whose key is below `cut`."""
    mask = 0
    for level in range(len(keys)):
        mask |= int(keys[level] < cut) << level
    return np.float64(mask)
