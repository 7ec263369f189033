"""ranger's trees as flat arrays, and the walk down them.

A forest has millions of nodes, so these take 17 bytes each, a fraction of `models.trees.Nodes`.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pycaretfolds.core.arrays import FloatArray, IntArray
from pycaretfolds.core.compiled import LeanKernel, subroutine
from pycaretfolds.models.ranger.splits import in_set

# The kinds of split: a cut whose gaps go left, one whose gaps go right, and a set of levels.
GAPS_LEFT, GAPS_RIGHT, SET = range(3)
#: Stands for a leaf where a tree was not asked about a row.
NOT_ASKED = -1
#: The work of taking one row down one tree, as `Kernel.sized` counts it.
STEPS_PER_WALK = 30


class Trees(NamedTuple):
    """Tree `t` has the nodes from `roots[t]` up to `roots[t + 1]`, breadth first.

    A node's children are `child` and `child + 1`, counted from its root; a leaf has 0. Rows above
    the cut in `value`, or in the set of levels that its bits flag, go to the second. A leaf's
    `value` is a number, a class, or a row of `shares`, counted from the tree's `first_shares`.
    """

    roots: IntArray
    child: IntArray
    column: IntArray
    kind: IntArray
    value: FloatArray
    first_shares: IntArray
    shares: FloatArray

    @classmethod
    def blank(cls, count: int, most_leaves: int, share_count: int) -> "Trees":
        """Make room for `count` trees."""
        nodes = 2 * count * most_leaves
        roots, first_shares = np.zeros((2, count + 1), np.int64)
        child, column = np.empty((2, nodes), np.uint32)
        shares = np.empty((count * most_leaves, share_count))
        kind, value = np.empty(nodes, np.uint8), np.empty(nodes)
        return cls(roots, child, column, kind, value, first_shares, shares)

    def trimmed(self) -> "Trees":
        """Copy what is in use."""
        nodes, shares = self.roots[-1], self.shares[: self.first_shares[-1]].copy()
        child, column, kind = (part[:nodes].copy() for part in (self.child, self.column, self.kind))
        value = self.value[:nodes].copy()
        return Trees(self.roots, child, column, kind, value, self.first_shares, shares)

    @classmethod
    def joined(cls, blocks: Sequence["Trees"]) -> "Trees":
        """Put blocks of trees end to end."""

        def bounds(pieces: Sequence[IntArray]) -> IntArray:
            return np.cumsum(np.concatenate([[0], *map(np.diff, pieces)]))

        roots, *nodes, first_shares, shares = zip(*blocks, strict=True)
        child, column, kind, value = map(np.concatenate, nodes)
        return cls(
            bounds(roots), child, column, kind, value, bounds(first_shares), np.concatenate(shares)
        )

    def between(self, trees: range) -> "Trees":
        """Return some consecutive trees, sharing these arrays."""
        span = slice(trees.start, trees.stop + 1)
        return self._replace(roots=self.roots[span], first_shares=self.first_shares[span])

    @property
    def tree_count(self) -> int:
        return len(self.roots) - 1

    def leaves(self, x: FloatArray, rows: IntArray, counts: IntArray) -> IntArray:
        """Find where rows end, shaped (trees, rows of x) and counted from each root.

        Tree `t` is asked about the first `counts[t]` of `rows[t]`, or of `rows[0]` if that is all.
        """
        found = np.full((self.tree_count, len(x)), NOT_ASKED, np.int32)
        scratch = np.empty((2, len(x)), np.uint32)
        loop = _find_leaves.sized(STEPS_PER_WALK * int(counts.sum()))
        loop(self, x, rows, counts, scratch, found)
        return found


@LeanKernel
def _find_leaves(
    trees: Trees,
    x: FloatArray,
    rows: IntArray,
    counts: IntArray,
    scratch: IntArray,
    found: IntArray,
) -> None:
    at, walking = scratch[0], scratch[1]
    for tree in range(len(counts)):
        asked = rows[min(tree, len(rows) - 1), : counts[tree]]
        descend(trees, tree, x, asked, asked, x.shape[1], at, walking)
        for i in range(len(asked)):
            found[tree, asked[i]] = at[i]


@subroutine
def descend(
    trees: Trees,
    tree: int,
    x: FloatArray,
    rows: IntArray,
    donors: IntArray,
    borrowed: int,
    at: IntArray,
    walking: IntArray,
) -> None:
    """Fill `at` with each row's leaf, reading the column `borrowed` from the row's donor.

    All rows take one step at a time, so that the processor need not wait for any one of them.
    """
    root = trees.roots[tree]
    child, column, kind = trees.child[root:], trees.column[root:], trees.kind[root:]
    value = trees.value[root:]
    for i in range(len(rows)):
        at[i], walking[i] = 0, i
    count = len(rows) if child[0] else 0
    is_permuted = borrowed < x.shape[1]  # ranger then sends every gap right
    while count:
        remaining = 0
        for position in range(count):
            i = walking[position]
            node = at[i]
            cell = x[donors[i] if column[node] == borrowed else rows[i], column[node]]
            goes_right = cell > value[node]
            if kind[node] != GAPS_LEFT or is_permuted:
                is_gap = np.isnan(cell)
                if kind[node] == SET:
                    goes_right = not is_gap and in_set(cell, value[node])
                else:
                    goes_right |= is_gap
            at[i] = child[node] + goes_right
            walking[np.uint64(remaining)] = i
            remaining += int(child[at[i]] != 0)
        count = remaining
