"""A grown tree, with the complexity at which each of its splits is pruned."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from pycaretfolds.core.arrays import BoolArray, FloatArray, IntArray
from pycaretfolds.core.errors import InputError
from pycaretfolds.models.protocol import Sample
from pycaretfolds.models.rpart.kernel import grow, walk
from pycaretfolds.models.rpart.sorting import sorted_rows
from pycaretfolds.models.rpart.surrogates import Surrogates
from pycaretfolds.models.rpart.workspace import NodeRecords, TreeInput
from pycaretfolds.models.trees import Nodes, kernel_array, level_counts, row_weights
from pycaretfolds.rbase import extended

# R sends an ordered level that lies on a cut below it, but a number above.
_ORDERED_NUDGE = 0.25


@dataclass(frozen=True)
class Rules:
    """rpart's limits on growth, with its defaults, and whether entropy replaces Gini's index."""

    minsplit: int = 20
    minbucket: int = 7
    maxdepth: int = 30
    information: bool = False


@dataclass(frozen=True, eq=False)
class GrownTree:
    """`complexity` is in units of cp. `inputs` and its sorted `order` yield the surrogates."""

    nodes: Nodes
    records: NodeRecords
    inputs: TreeInput
    order: IntArray
    is_ordered: BoolArray
    complexity: FloatArray
    cp: float

    @property
    def sizes(self) -> IntArray:
        """Count each node's rows."""
        return self.records.stop - self.records.start

    @property
    def shares(self) -> FloatArray:
        """Return each node's class proportions."""
        totals = self.records.totals
        return totals / totals.sum(axis=1, keepdims=True)

    def resting_nodes(self, x: FloatArray) -> IntArray:
        """Return the node where each row ends. A level that a split never met counts as missing."""
        if self.is_ordered.any():
            x = x + self.is_ordered * (1 - _ORDERED_NUDGE)
        nodes, inputs = self.nodes, self.inputs
        ends: IntArray = nodes.descend(x, np.zeros((1, 1), np.int32))[0]
        if len(held_up := np.flatnonzero(nodes.child[ends])):
            kept = Surrogates.blank(len(nodes.child), inputs.levels)
            loop = walk.sized(20 * (inputs.columns.size + len(held_up)))
            rows = kernel_array(x[held_up])
            ends[held_up] = loop(inputs, self.order.copy(), nodes, self.records, kept, rows)
        return ends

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
        above = np.where(pruned, parent, np.arange(len(parent)))
        while not np.array_equal(higher := np.take_along_axis(above, above, 1), above):
            above = higher
        return above

    def cp_table(self) -> pd.DataFrame:
        """Return rpart's `cptable`: each cp at which the tree shrinks, its splits and its risk."""
        inner, risk = np.flatnonzero(self.nodes.child), self.records.risk
        inner = inner[np.argsort(-self.complexity[inner], kind="stable")]
        low = self.nodes.child[inner]
        saved = np.r_[0, np.cumsum(risk[inner] - risk[low] - risk[low + 1])]
        steps = np.r_[self.complexity[inner], self.cp]
        splits = np.flatnonzero(np.r_[True, steps[1:] != steps[:-1]])
        error = 1 - saved[splits] / (risk[0] or 1)
        return pd.DataFrame({"CP": steps[splits], "nsplit": splits, "rel error": error})


def grow_tree(sample: Sample, rules: Rules, cp: float) -> GrownTree:
    """Grow the tree that rpart does at this cp."""
    inputs, is_ordered = _inputs(sample, rules, cp)
    columns, levels = inputs.columns, inputs.levels
    order, room = sorted_rows(columns, levels), 2 * len(inputs.y)
    nodes = Nodes.blank(room, levels)
    records = NodeRecords(
        parent=np.zeros(room, np.int64),
        start=np.zeros(room, np.int64),
        stop=np.zeros(room, np.int64),
        flipped=np.zeros(room, np.bool_),
        risk=np.zeros(room),
        complexity=np.zeros(room),
        totals=np.zeros((room, len(sample.classes))),
        improvements=np.zeros((room, len(columns))),
    )
    groupings = np.exp2(levels).sum() if len(inputs.priors) > 2 else 0
    loop = grow.sized(20 * (columns.size + groupings))
    used = loop(inputs, order.copy(), nodes, records, Surrogates.blank(1, levels))
    records = NodeRecords(*(part[:used].copy() for part in records))  # type: ignore[arg-type]
    complexity = records.complexity
    while not np.array_equal(
        capped := np.minimum(complexity, complexity[records.parent]), complexity
    ):
        complexity = capped
    scaled = complexity * (1 / (records.risk[0] or 1))
    return GrownTree(nodes.first(used), records, inputs, order, is_ordered, scaled, cp)


def _inputs(sample: Sample, rules: Rules, cp: float) -> tuple[TreeInput, BoolArray]:
    """Also flag the columns that are ordered factors."""
    columns, is_ordered = kernel_array(sample.x.T), np.zeros(len(sample.names), bool)
    if sample.ordered:
        # R's codes start at 1, and so sort after the gaps.
        is_ordered[list(sample.ordered)] = True
        columns = columns + is_ordered[:, None]
    gaps = np.isnan(columns)
    has_gaps = gaps.any(axis=1)
    # R drops the rows that lack every predictor, unless they come with weights.
    if has_gaps.all() and sample.weights is None and (is_empty := gaps.all(axis=0)).any():
        if is_empty.all():
            raise InputError("rpart has nothing to fit: every predictor is missing in every row.")
        return _inputs(sample.take(np.flatnonzero(~is_empty)), rules, cp)
    y, weights = kernel_array(sample.y), row_weights(sample)
    scales, priors = _class_weights(sample.y, weights) if sample.classes else np.zeros((2, 0))
    limits = rules.information, rules.minsplit, rules.minbucket, rules.maxdepth
    levels = level_counts(sample)
    return TreeInput(columns, levels, has_gaps, y, weights, scales, priors, *limits, cp), is_ordered


def _class_weights(y: IntArray, weights: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Return each class's prior, then its share of the expected loss, over its frequency.

    The priors are the frequencies, so all classes weigh the same but for rounding, which breaks
    ties. R adds up the priors in extended precision.
    """
    count = y.max() + 1
    totals = np.array([extended.total(weights[y == k]) for k in range(count)])
    priors = totals / extended.total(totals)
    shares = np.bincount(y, weights) / np.cumsum(weights)[-1]
    losses = np.where(np.eye(count), 0, priors[:, None])
    with np.errstate(invalid="ignore"):
        altered = np.cumsum(losses, axis=1)[:, -1] / (np.cumsum(losses)[-1] * shares)
        return np.nan_to_num(priors / shares), np.nan_to_num(altered, nan=1)
