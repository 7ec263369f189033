"""A forest's trees as flat arrays, and the walk down them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pycaretfolds.core.arrays import Array, FloatArray, IntArray
from pycaretfolds.core.compiled import LeanKernel, inlined, subroutine
from pycaretfolds.core.threads import in_blocks
from pycaretfolds.models.forest.draws import position_of_highest
from pycaretfolds.models.trees import kernel_array
from pycaretfolds.rbase.stream import Stream

_STEPS_PER_WALK = 10
# This many rows stay in the processor's cache while every tree is walked.
_ROWS_AT_ONCE = 4096


class Trees(NamedTuple):
    """Tree `t` has the nodes from `roots[t]` up to `roots[t + 1]`, breadth first.

    A node's children are `child` (left) and `child + 1`, counted from its root. A leaf has 0, and
    its `value` is its prediction. Otherwise numbers up to `value` go left; for a factor, `value`
    is a whole number whose bit `l` sends level `l` left.
    """

    roots: IntArray
    child: IntArray
    column: IntArray
    value: FloatArray

    @classmethod
    def blank(cls, count: int, most_nodes: int) -> "Trees":
        """Make room for `count` trees."""
        child, column = np.empty((2, count * most_nodes), np.uint32)
        return cls(np.zeros(count + 1, np.int64), child, column, np.empty(len(child)))

    @classmethod
    def joined(cls, batches: Sequence["Trees"]) -> "Trees":
        """Put batches that are `trimmed` end to end."""
        sizes = np.concatenate([[0], *(np.diff(batch.roots) for batch in batches)])
        _, *nodes = zip(*batches, strict=True)
        return cls(sizes.cumsum(), *map(np.concatenate, nodes))

    def trimmed(self) -> "Trees":
        """Copy the nodes in use."""
        return Trees(self.roots, *(part[: self.roots[-1]].copy() for part in self[1:]))  # type: ignore[arg-type]

    def totals(self, x: FloatArray, levels: IntArray, classes: int) -> FloatArray:
        """Return each row's votes per class, or with no `classes` the sum of its predictions."""
        totals = np.zeros((len(x), classes or 1))
        steps_per_row = _STEPS_PER_WALK * len(self.roots)

        def add(block: range) -> None:
            for start in block[::_ROWS_AT_ONCE]:
                rows = slice(start, min(start + _ROWS_AT_ONCE, block.stop))
                columns, count = kernel_array(x[rows].T), rows.stop - rows.start
                loop = _add_leaves.sized(steps_per_row * count)
                loop(self, columns, levels, Walk.of(count), bool(classes), totals[rows])

        for _ in in_blocks(add, len(x), steps_per_row * len(x)):
            pass
        return totals


class Walk(NamedTuple):
    """The `rows` to send down a tree, room for those still `moving`, and each row's `leaves`."""

    rows: IntArray
    moving: IntArray
    leaves: IntArray

    @classmethod
    def of(cls, count: int) -> "Walk":
        """Start with all rows."""
        return cls(*np.tile(np.arange(count, dtype=np.uint32), (3, 1)))


@subroutine
def find_leaves(
    trees: Trees, tree: int, columns: FloatArray, levels: IntArray, walk: Walk, count: int
) -> None:
    """Send the first `count` of the walk's rows down a tree. Leaves count from its root.

    All rows take one step before any takes the next, so none waits for a mispredicted branch.
    """
    root, moving, leaves = trees.roots[tree], walk.moving, walk.leaves
    child, column, value = trees.child[root:], trees.column[root:], trees.value[root:]
    for i in range(count):
        moving[i], leaves[walk.rows[i]] = walk.rows[i], 0
    while count and child[0]:
        still_moving = 0
        for i in range(count):
            row = moving[i]
            node = leaves[row]
            x = columns[column[node], row]
            if levels[column[node]]:
                step = 1 - (int(value[node]) >> int(x) & 1)
            else:
                step = int(x > value[node])
            node = np.uint32(child[node] + step)
            leaves[row], moving[np.uint64(still_moving)] = node, row
            still_moving += int(child[node] != 0)
        count = still_moving


@LeanKernel
def _add_leaves(
    trees: Trees, columns: FloatArray, levels: IntArray, walk: Walk, votes: bool, out: FloatArray
) -> None:
    for tree in range(len(trees.roots) - 1):
        find_leaves(trees, tree, columns, levels, walk, len(out))
        value = trees.value[trees.roots[tree] :]
        for row in range(len(out)):
            if votes:
                out[row, np.uint32(value[walk.leaves[row]])] += 1
            else:
                out[row, 0] += value[walk.leaves[row]]


def most_voted(shares: FloatArray, cutoff: FloatArray, stream: Stream) -> IntArray:
    """Return each row's class. R forgets the draws that break ties, so `stream` does not move."""
    winners = np.empty(len(shares), np.int32)
    _choose_winners.sized(2 * shares.size)(shares / cutoff, stream.state.copy(), winners)
    return winners


@LeanKernel
def _choose_winners(scores: FloatArray, state: Array, winners: IntArray) -> None:
    for row in range(len(scores)):
        winners[row] = position_of_highest(state, scores[row], False)


@inlined
def midpoint(below: float, above: float) -> float:
    """Return the cut between neighbouring values, which may round to either."""
    return (below + above) / 2
