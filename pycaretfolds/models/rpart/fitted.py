"""A grown tree, with the complexity at which each of its splits is pruned."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from pycaretfolds.core.arrays import Array, BoolArray, FloatArray, IntArray
from pycaretfolds.models.rpart.kernel import walk
from pycaretfolds.models.rpart.workspace import NodeRecords, Splits
from pycaretfolds.models.trees import HIGH, LOW, Nodes, kernel_array

# R sends an ordered level that lies on a cut below it, but a number above.
_ORDERED_NUDGE = 0.25


@dataclass(frozen=True, eq=False)
class GrownTree:
    """It holds no rows. `complexity` is in units of cp, and that of `records` in units of risk.

    `class_weights` turn a node's class totals into its probabilities, but for their sum. Unless it
    has `all_surrogates`, it has only those that its training rows and unseen levels call for.
    """

    nodes: Nodes
    records: NodeRecords
    rivals: Splits
    surrogates: Splits
    all_surrogates: bool
    usesurrogate: int
    is_ordered: BoolArray
    class_weights: FloatArray
    cp: float

    @property
    def complexity(self) -> FloatArray:
        return self.records.complexity * (1 / (self.records.risk[0] or 1))

    @property
    def sizes(self) -> IntArray:
        """Count each node's rows."""
        return self.records.stop - self.records.start

    @property
    def shares(self) -> FloatArray:
        """Return each node's class probabilities."""
        weighted = self.records.totals * self.class_weights
        return weighted / weighted.sum(axis=1, keepdims=True)

    def resting_nodes(self, x: FloatArray) -> IntArray:
        """Return the node where each row ends. A level that a split never met counts as missing."""
        if self.is_ordered.any():
            x = x + self.is_ordered * (1 - _ORDERED_NUDGE)
        ends: IntArray = self.nodes.descend(x, np.zeros((1, 1), np.int32))[0]
        if self.usesurrogate and len(held_up := np.flatnonzero(self.nodes.child[ends])):
            low, sizes, at = self.nodes.child, np.r_[self.sizes, 0], ends[held_up]
            larger = np.sign(sizes[low + 1] - sizes[low]) * (self.usesurrogate == 2)
            loop = walk.sized(50 * len(at))
            loop(self.nodes, self.surrogates, larger, kernel_array(x[held_up]), at)
            ends[held_up] = at
        return ends

    def values(self, nodes: IntArray) -> Array:
        """Return these nodes' predictions: numbers, or class codes."""
        found = self.nodes.value[nodes]
        return found.astype(np.intp) if len(self.class_weights) else found

    def predict(self, x: FloatArray) -> Array:
        """Return each row's number or class code."""
        return self.values(self.resting_nodes(x))

    def pruned(self, cp: float) -> "GrownTree":
        """Drop the splits that save no more than `cp`."""
        weak = (self.nodes.child > 0) & (self.complexity <= cp)
        if cp <= self.cp or not weak.any():
            return self
        return replace(self, nodes=self.nodes._replace(child=self.nodes.child * ~weak), cp=cp)

    def stand_ins(self, cps: FloatArray) -> IntArray:
        """Give, for each cp and node, the node that answers for it once the tree is pruned."""
        parent = self.records.parent
        pruned = (self.complexity[parent] <= cps[:, None]) & (cps[:, None] > self.cp)
        return self.highest(pruned)

    def highest(self, pruned: BoolArray) -> IntArray:
        """Give each node's nearest ancestor, or itself, that a row of `pruned` does not flag."""
        parent = self.records.parent
        above = np.where(pruned, parent, np.arange(len(parent)))
        while not np.array_equal(higher := np.take_along_axis(above, above, 1), above):
            above = higher
        return above

    def steps(self) -> tuple[FloatArray, IntArray, FloatArray]:
        """Return each complexity at which the tree shrinks, and its splits and risk there."""
        inner, risk = np.flatnonzero(self.nodes.child), self.records.risk
        complexity = self.records.complexity
        inner = inner[np.argsort(-complexity[inner], kind="stable")]
        low = self.nodes.child[inner]
        saved = risk[inner] - risk[low] - risk[low + 1]
        least = risk[self.nodes.child == 0].sum()
        risks = np.append(saved, least)[::-1].cumsum()[::-1]
        steps = np.append(complexity[inner], self.cp * risk[0] if len(inner) else complexity[0])
        splits = np.append(True, steps[1:] != steps[:-1]).nonzero()[0]
        return steps[splits], splits, risks[splits]

    def cp_table(self, **more: FloatArray) -> pd.DataFrame:
        """Return rpart's `cptable` for a tree that has not been pruned, with any `more` columns."""
        (steps, splits, risks), risk = self.steps(), self.records.risk[0] or 1
        columns = {"CP": steps * (1 / risk), "nsplit": splits, "rel error": risks / risk}
        return pd.DataFrame(columns | more, copy=False)

    def in_rs_order(self) -> tuple[IntArray, IntArray]:
        """List the nodes, each before its left branch and then its right, and R's numbers."""
        found, waiting = [], [(0, 1)]
        child, flipped = self.nodes.child.tolist(), self.records.flipped.tolist()
        while waiting:
            found.append(waiting.pop())
            node, number = found[-1]
            if low := child[node]:
                left = low + flipped[node]
                waiting += [(2 * low + 1 - left, 2 * number + 1), (left, 2 * number)]
        nodes, numbers = np.array(found, np.int64).T
        return nodes, numbers

    def inner_nodes(self) -> IntArray:
        """List the nodes that split, in R's order."""
        nodes = self.in_rs_order()[0]
        return nodes[self.nodes.child[nodes] > 0]

    def left_side(self, node: int) -> int:
        """Return the side that R draws on the left."""
        return HIGH if self.records.flipped[node] else LOW

    def credits(self, competes: bool = True, surrogates: bool = False) -> FloatArray:
        """Return caret's importance: the sum of the scores of each column's splits."""
        inner, count = np.flatnonzero(self.nodes.child), len(self.is_ordered)
        listed = [
            (self.rivals, None if competes else 1),
            (self.surrogates, None if surrogates else 0),
        ]
        return np.sum(
            [
                np.bincount(
                    kept.column[inner, :most].ravel(), kept.score[inner, :most].ravel(), count
                )
                for kept, most in listed
            ],
            axis=0,
            dtype=np.float64,
        )

    def columns_used(self) -> list[int]:
        """List the columns of the splits, and then of their surrogates, each once."""
        inner = self.inner_nodes()
        standing_in = self.surrogates.column[inner][self.surrogates.score[inner] > 0]
        if len(standing_in) == 1:  # caret loses the name of a tree's only surrogate
            standing_in = standing_in[:0]
        return list(dict.fromkeys([*self.nodes.column[inner].tolist(), *standing_in.tolist()]))


def pruned_table(table: pd.DataFrame, cp: float) -> pd.DataFrame:
    """Cut a `cptable` off at the first row that `cp` reaches, as R's `prune` does."""
    kept = table.iloc[: np.count_nonzero(table["CP"] > cp) + 1].copy()
    kept.loc[kept.index[-1], "CP"] = cp
    return kept
