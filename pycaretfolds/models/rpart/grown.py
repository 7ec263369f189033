"""A grown tree, with the complexity at which each of its splits is pruned."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from pycaretfolds.core.arrays import FloatArray, IntArray
from pycaretfolds.models.protocol import Sample
from pycaretfolds.models.rpart.growth import Ledger, Problem, grow
from pycaretfolds.models.rpart.sorting import sorted_rows
from pycaretfolds.models.trees import Nodes, kernel_array, level_counts, row_weights


@dataclass(frozen=True)
class Rules:
    """rpart's limits on growth, with its defaults, and whether entropy replaces Gini's index."""

    minsplit: int = 20
    minbucket: int = 7
    maxdepth: int = 30
    information: bool = False


@dataclass(frozen=True, eq=False)
class GrownTree:
    """`complexity` is in units of cp. Node i holds `rows[ledger.start[i]:ledger.stop[i]]`."""

    nodes: Nodes
    ledger: Ledger
    rows: IntArray
    complexity: FloatArray
    cp: float

    @property
    def sizes(self) -> IntArray:
        """Count each node's rows."""
        return self.ledger.stop - self.ledger.start

    @property
    def shares(self) -> FloatArray:
        """Return each node's class proportions."""
        totals = self.ledger.totals
        return totals / totals.sum(axis=1, keepdims=True)

    def pruned(self, cp: float) -> "GrownTree":
        """Drop the splits that save no more than `cp`."""
        weak = (self.nodes.child > 0) & (self.complexity <= cp)
        if cp <= self.cp or not weak.any():
            return self
        return replace(self, nodes=self.nodes._replace(child=self.nodes.child * ~weak), cp=cp)

    def stand_ins(self, cps: FloatArray) -> IntArray:
        """Give, for each cp and node, the node that answers for it once the tree is pruned."""
        parent = self.ledger.parent
        pruned = (self.complexity[parent] <= cps[:, None]) & (cps[:, None] > self.cp)
        above = np.where(pruned, parent, np.arange(len(parent)))
        while not np.array_equal(higher := np.take_along_axis(above, above, 1), above):
            above = higher
        return above

    def cp_table(self) -> pd.DataFrame:
        """Return rpart's `cptable`: each cp at which the tree shrinks, its splits and its risk."""
        inner, risk = np.flatnonzero(self.nodes.child), self.ledger.risk
        inner = inner[np.argsort(-self.complexity[inner], kind="stable")]
        low = self.nodes.child[inner]
        saved = np.r_[0, np.cumsum(risk[inner] - risk[low] - risk[low + 1])]
        steps = np.r_[self.complexity[inner], self.cp]
        splits = np.flatnonzero(np.r_[True, steps[1:] != steps[:-1]])
        error = 1 - saved[splits] / (risk[0] or 1)
        return pd.DataFrame({"CP": steps[splits], "nsplit": splits, "rel error": error})


def grow_tree(sample: Sample, rules: Rules, cp: float) -> GrownTree:
    """Grow the tree that rpart does at this cp."""
    columns, levels, weights = kernel_array(sample.x.T), level_counts(sample), row_weights(sample)
    scales, priors = _class_weights(sample.y, weights) if sample.classes else np.zeros((2, 0))
    limits = rules.information, rules.minsplit, rules.minbucket, rules.maxdepth
    problem = Problem(columns, levels, kernel_array(sample.y), weights, scales, priors, *limits, cp)
    order, room = sorted_rows(columns, levels), 2 * len(weights)
    nodes = Nodes.blank(room, levels)
    ledger = Ledger(
        parent=np.zeros(room, np.int64),
        start=np.zeros(room, np.int64),
        stop=np.zeros(room, np.int64),
        flipped=np.zeros(room, np.bool_),
        risk=np.zeros(room),
        complexity=np.zeros(room),
        totals=np.zeros((room, len(sample.classes))),
        improvements=np.zeros((room, len(columns))),
    )
    groupings = np.exp2(levels).sum() if len(priors) > 2 else 0
    used = grow.sized(20 * (columns.size + groupings))(problem, order, nodes, ledger)
    ledger = Ledger(*(part[:used].copy() for part in ledger))  # type: ignore[arg-type]
    complexity = ledger.complexity
    while not np.array_equal(
        capped := np.minimum(complexity, complexity[ledger.parent]), complexity
    ):
        complexity = capped
    scaled = complexity * (1 / (ledger.risk[0] or 1))
    return GrownTree(nodes.first(used), ledger, order[0].copy(), scaled, cp)


def _class_weights(y: IntArray, weights: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Return each class's prior, then its share of the expected loss, over its frequency.

    The priors are the frequencies, so all classes weigh the same but for rounding, which breaks
    ties. R adds up the priors in extended precision.
    """
    count = y.max() + 1
    extended = weights.astype(np.longdouble)
    totals = np.array([np.cumsum(extended * (y == k))[-1] for k in range(count)], float)
    priors = totals / float(np.cumsum(totals, dtype=np.longdouble)[-1])
    shares = np.bincount(y, weights) / np.cumsum(weights)[-1]
    losses = np.where(np.eye(count), 0, priors[:, None])
    with np.errstate(invalid="ignore"):
        altered = np.cumsum(losses, axis=1)[:, -1] / (np.cumsum(losses)[-1] * shares)
        return np.nan_to_num(priors / shares), np.nan_to_num(altered, nan=1)
