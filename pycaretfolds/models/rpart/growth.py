"""From a sample to a tree, and to the cross-validated error of each of its sizes."""

import functools
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

import numpy as np

from pycaretfolds.core.arrays import BoolArray, FloatArray, IntArray
from pycaretfolds.core.errors import InputError, warn
from pycaretfolds.models.protocol import Sample
from pycaretfolds.models.rpart.control import Rules, loss_for, prior_for
from pycaretfolds.models.rpart.fitted import GrownTree
from pycaretfolds.models.rpart.kernel import add_losses, grow
from pycaretfolds.models.rpart.sorting import sorted_rows
from pycaretfolds.models.rpart.workspace import NodeRecords, Scratch, Splits, TreeInput
from pycaretfolds.models.trees import (
    Nodes,
    kernel_array,
    level_counts,
    reject_many_levels,
    row_weights,
)
from pycaretfolds.rbase import extended

Arrays = TypeVar("Arrays", NodeRecords, Splits)

# With three or more classes every grouping of the levels is tried, at every node.
_MOST_LEVELS_TO_GROUP = 24
# Each node weighs every class against every other.
_MOST_CLASSES = 5_000


class Growth(NamedTuple):
    """A tree, its rows as its nodes list them, and the largest improvement that it met."""

    tree: GrownTree
    rows: IntArray
    largest: float

    def resting_nodes(self) -> IntArray:
        """Return the node where each training row ended."""
        records, ends = self.tree.records, np.zeros(len(self.rows), np.int32)
        for node, (start, stop) in enumerate(zip(records.start, records.stop, strict=True)):
            ends[self.rows[start:stop]] = node  # children come after their parent
        return ends


@dataclass(frozen=True, eq=False)
class Grower:
    """The rows of a sample that have a predictor, which are those `kept`, sorted for growth."""

    inputs: TreeInput
    order: IntArray
    rules: Rules
    is_ordered: BoolArray
    class_weights: FloatArray
    kept: IntArray

    @classmethod
    def of(cls, sample: Sample, rules: Rules, cp: float) -> "Grower":
        """Prepare the tree that rpart grows at this cp."""
        if rules.minbucket == 0 and not sample.classes:
            raise InputError(
                "With minbucket=0, which minsplit=1 implies, R's regression trees stop growing "
                "where rounding error tells them to. Use minsplit=2 and minbucket=1."
            )
        kept = rows_with_a_predictor(sample)
        if len(kept) < len(sample.y):
            sample = sample.take(kept)
        columns, is_ordered = kernel_array(sample.x.T), np.zeros(len(sample.names), bool)
        if sample.ordered:
            # R's codes start at 1, and so sort after the gaps.
            is_ordered[list(sample.ordered)] = True
            columns = columns + is_ordered[:, None]
        weights, levels = row_weights(sample), level_counts(sample)
        scales, priors, loss, class_weights = _class_weights(sample, weights, rules)
        inputs = TreeInput(
            columns,
            levels,
            np.isnan(columns).any(axis=1),
            not weights.all(),
            kernel_array(sample.y),
            weights,
            scales,
            priors,
            loss,
            np.ones(len(levels)) if rules.cost is None else rules.cost,
            rules.information,
            rules.minsplit,
            max(rules.minbucket, 1),
            rules.maxdepth,
            rules.usesurrogate,
            float(cp),
        )
        return cls(inputs, sorted_rows(columns, levels), rules, is_ordered, class_weights, kept)

    @functools.cached_property
    def in_full(self) -> Growth:
        """The tree with all its surrogates."""
        return self.grow(all_surrogates=True)

    def grow(self, all_surrogates: bool) -> Growth:
        """Grow the tree on all rows."""
        inputs, order, arrays = (
            self.inputs,
            self.order.copy(),
            self._blank_tree(self.rules.maxcompete),
        )
        rows = np.arange(len(inputs.y), dtype=np.uint32)
        used, largest = self._loop()(inputs, rows, order, *arrays, all_surrogates, math.nan, 0.0)
        nodes, records, rivals, surrogates, _ = arrays
        records = _first(records, used)
        complexity = records.complexity
        while (is_above := complexity > complexity[records.parent]).any():
            complexity[is_above] = complexity[records.parent[is_above]]
        tree = GrownTree(
            nodes.first(used),
            records,
            _first(rivals, used),
            _first(surrogates, used),
            all_surrogates,
            inputs.usesurrogate,
            self.is_ordered,
            self.class_weights,
            inputs.cp,
        )
        return Growth(tree, order[0].copy(), largest)

    def _blank_tree(self, competitors: int) -> tuple[Nodes, NodeRecords, Splits, Splits, Scratch]:
        inputs, levels = self.inputs, self.inputs.levels
        room = min(2 * (len(inputs.y) // inputs.minbucket) + 1, 2 ** (inputs.maxdepth + 1))
        return (
            Nodes.blank(room, levels),
            NodeRecords.blank(room, len(self.class_weights)),
            Splits.blank(room, min(competitors + 1, len(levels)), levels),
            Splits.blank(room, min(self.rules.maxsurrogate, len(levels)), levels),
            Scratch.blank(inputs, room),
        )

    def _loop(self) -> Callable[..., tuple[int, float]]:
        groupings = np.exp2(self.inputs.levels).sum() if len(self.inputs.priors) > 2 else 0
        return grow.sized(20 * (self.order.size + groupings))

    def cross_validate(self, folds: IntArray) -> tuple[FloatArray, FloatArray]:
        """Return `xerror` and `xstd` for each row of the cp table, given each row's fold."""
        inputs, (tree, _, largest) = self.inputs, self.in_full
        steps, risk = tree.steps()[0], tree.records.risk[0]
        if not tree.nodes.child[0]:
            warn("The tree has no split, so it is not cross-validated: its xerror is 0, as in R.")
            return np.zeros(1), np.zeros(1)
        with np.errstate(invalid="ignore"):  # R stays at the last subtree for a negative cp
            limits = np.append(10 * steps[0], np.sqrt(steps[:-1] * steps[1:]))
        price, total, has_gaps = (
            inputs.cp * risk,
            np.cumsum(inputs.weights)[-1],
            inputs.has_gaps.any(),
        )
        sums, previous = np.zeros((2, len(limits))), total
        nodes, records, _, surrogates, _ = arrays = self._blank_tree(competitors=0)
        for fold in np.unique(folds):
            is_used = folds != fold
            rows, held_out = np.flatnonzero(is_used).astype(np.uint32), np.flatnonzero(~is_used)
            if not (weight := np.cumsum(inputs.weights * is_used)[-1]):
                raise InputError(
                    "rpart cannot cross-validate, as one fold holds all the rows that have any "
                    "weight. Use xval=0."
                )
            # Step by step, as its rounding settles ties.
            limits, price, previous = (
                limits * (weight / previous),
                price * (weight / previous),
                weight,
            )
            order = self.order.compress(is_used.take(self.order).ravel()).reshape(-1, len(rows))
            largest = self._loop()(inputs, rows, order, *arrays, bool(has_gaps), price, largest)[1]
            loop = add_losses.sized(10 * len(held_out) * len(limits))
            if not loop(inputs, held_out, nodes, records, surrogates, limits, sums):
                raise InputError(
                    f"With usesurrogate={inputs.usesurrogate}, some held-out rows stop short of a "
                    "leaf, and R's xerror counts other rows' errors for them. Use usesurrogate=2, "
                    "or xval=0."
                )
        with np.errstate(all="ignore"):
            return sums[0] / risk, np.sqrt(sums[1] - sums[0] ** 2 / total) / risk


def _first(arrays: Arrays, count: int) -> Arrays:
    parts: Any = (part[:count].copy() for part in arrays)
    return type(arrays)(*parts)


def rows_with_a_predictor(sample: Sample) -> IntArray:
    """List the rows that R keeps: all of them if they come with weights."""
    if sample.weights is not None or not np.isnan(sample.x[:, 0]).any():
        return np.arange(len(sample.y))
    if not len(kept := np.flatnonzero(~np.isnan(sample.x).all(axis=1))):
        raise InputError("rpart has nothing to fit: every predictor is missing in every row.")
    return kept


def check_levels(sample: Sample) -> None:
    """Refuse more classes, or levels to group, than can be searched."""
    if len(sample.classes) > _MOST_CLASSES:
        raise InputError(
            f"rpart takes at most {_MOST_CLASSES:,} classes, but the outcome has "
            f"{len(sample.classes):,}. If it holds numbers, convert it with .astype(float); "
            "otherwise merge classes."
        )
    if len(sample.classes) > 2:
        method = "With three or more classes, rpart"
        reject_many_levels(sample.names, level_counts(sample), _MOST_LEVELS_TO_GROUP, method)


def _class_weights(sample: Sample, weights: FloatArray, rules: Rules) -> tuple[FloatArray, ...]:
    """Return each class's prior, then its share of the expected loss, over its frequency.

    Also return the losses, and the weights for probabilities. By default the priors are the
    frequencies, so all classes weigh the same but for rounding, which breaks ties. R adds up the
    priors in extended precision.
    """
    if not sample.classes:
        return np.zeros(0), np.zeros(0), np.zeros((0, 0)), np.zeros(0)
    y, count = sample.y, sample.y.max() + 1
    if count == 1:
        raise InputError(f"rpart fails, as in R, on rows that are all {sample.classes[0]!r}.")
    if sample.weights is None:
        totals, total = np.bincount(y).astype(np.float64), float(len(y))
    else:
        totals = np.array([extended.total(weights[y == k]) for k in range(count)])
        total = float(extended.total(totals))
    priors = totals / total if rules.prior is None else prior_for(rules.prior, count)
    loss, shares = loss_for(rules.loss, count), np.bincount(y, weights) / np.cumsum(weights)[-1]
    losses, is_present = loss * priors[:, None], shares > 0
    with np.errstate(all="ignore"):
        altered = np.cumsum(losses, axis=1)[:, -1] / (np.cumsum(losses)[-1] * shares)
        scales = np.where(is_present, priors / shares, priors)
    capped = np.maximum(totals, 1)
    if np.ptp((totals / capped)[is_present]) > 1e-9:
        warn(
            "Some class's weights add up to less than 1, which distorts rpart's probabilities, as "
            "in R. Multiply all the weights by one large number."
        )
    class_weights = np.r_[priors / capped, np.zeros(len(sample.classes) - count)]
    return scales, np.where(np.isfinite(altered), altered, 1), loss, class_weights
