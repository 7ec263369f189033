"""Growing a forest in blocks of trees, on threads, and judging it on its out-of-bag rows."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from pycaretfolds.core.arrays import Array, FloatArray, IntArray
from pycaretfolds.core.errors import InputError, quote_list
from pycaretfolds.core.threads import in_blocks, using_threads
from pycaretfolds.models.protocol import Sample
from pycaretfolds.models.ranger.bags import Bagging, bagging_of, draw_bags
from pycaretfolds.models.ranger.forest import Forest
from pycaretfolds.models.ranger.growth import grow
from pycaretfolds.models.ranger.levels import partitioned_columns, ranks_of_levels, recoded
from pycaretfolds.models.ranger.options import Options, Tuning, threads_of
from pycaretfolds.models.ranger.permutation import rises_in_loss
from pycaretfolds.models.ranger.trees import STEPS_PER_WALK, Trees
from pycaretfolds.models.ranger.votes import Votes
from pycaretfolds.models.ranger.workspace import (
    BEST_CUT,
    MAXSTAT,
    PROBABILITY,
    RANDOM_CUT,
    Outcome,
    Ranked,
    Rules,
    workspace,
)
from pycaretfolds.models.trees import kernel_array, row_weights

_RULES = {"variance": BEST_CUT, "gini": BEST_CUT, "extratrees": RANDOM_CUT, "maxstat": MAXSTAT}


@dataclass(frozen=True, eq=False)
class Record:
    """How a forest was grown, and what was asked about its rows. `inbag` is (trees, rows)."""

    tuning: Tuning
    random_splits: int
    importance_mode: str
    importance: FloatArray | None
    out_of_bag: Array | None
    inbag: IntArray | None


class _Block(NamedTuple):
    """Some trees, with a line for each in the other arrays."""

    trees: Trees
    importance: FloatArray
    out_of_bag_leaves: IntArray | None
    inbag: IntArray


def grow_forest(
    sample: Sample,
    tuning: Tuning,
    options: Options,
    seed: int,
    out_of_bag: bool,
    class_values: FloatArray | None = None,
) -> tuple[Forest, Record]:
    """Grow a forest from ranger's `seed`. Classes that are numbers have `class_values`."""
    if class_values is None:
        class_values = np.arange(1.0, len(sample.classes) + 1)
    outcome, codes = _outcome(sample, tuning, options)
    factor_rule = options.factor_rule(tuning.splitrule)
    level_ranks = ranks_of_levels(sample, class_values, factor_rule)
    x, fractions = recoded(sample.x, level_ranks), options.fractions(sample.classes)
    bagging = bagging_of(
        outcome.labels,
        fractions if len(fractions) == 1 else fractions[codes],
        None if sample.weights is None else row_weights(sample),
        bool(options.replace),
    )
    rules, permutes = _rules(sample, tuning, options), options.importance == "permutation"
    grower = _Grower(x, Ranked.of(list(x.T)), outcome, rules, bagging, seed, out_of_bag, permutes)

    tree_count, blocks, inbag = int(options.num_trees), [], []
    votes, sums = Votes.blank(tuning.kind, len(x), len(codes)), np.zeros((2, x.shape[1]))
    with using_threads(threads_of(options.num_threads)):
        for block in in_blocks(grower.grow, tree_count, tree_count * grower.steps_per_tree()):
            blocks.append(block.trees)
            inbag += [block.inbag] if options.keep_inbag else []
            if block.out_of_bag_leaves is not None:
                votes.add(block.trees, block.out_of_bag_leaves)
            if options.importance != "none":
                lines = np.stack([block.importance, block.importance**2], axis=1)
                sums = np.cumsum([sums, *lines], axis=0)[-1]  # tree by tree, wherever blocks end
    trees = Trees.joined(blocks)
    forest = Forest(tuning.kind, trees, codes, class_values, level_ranks, rules.partitioned)
    return forest, Record(
        tuning,
        rules.random_cuts,
        options.importance,
        _importance(sums / tree_count, options),
        forest.answers(votes, seed) if out_of_bag else None,
        np.concatenate(inbag) if inbag else None,
    )


@dataclass(frozen=True, eq=False)
class _Grower:
    """Grows any block of a forest's trees. Threads share it, and none writes to it."""

    x: FloatArray
    ranked: Ranked
    outcome: Outcome
    rules: Rules
    bagging: Bagging
    seed: int
    predicts_out_of_bag: bool
    permutes: bool

    def steps_per_tree(self) -> float:
        rules, (rows, width) = self.rules, self.x.shape
        tries = np.full(width, float(rules.random_cuts if rules.rule == RANDOM_CUT else 1))
        if rules.rule == BEST_CUT:
            tries[rules.partitioned] = 2.0 ** (np.diff(self.ranked.starts)[rules.partitioned] - 1)
        growing = 2 * rows * math.log2(rows + 1) * (rules.mtry * tries.mean() + 2)
        return float(growing + self.permutes * STEPS_PER_WALK * rows * width / 3 + 2000)

    def grow(self, block: range) -> _Block:
        bags, outcome = draw_bags(self.bagging, self.seed, block), self.outcome
        size, classes = bags.drawn.shape[1], len(outcome.class_weights)
        room = Trees.blank(len(block), size, classes if outcome.kind == PROBABILITY else 0)
        importance = np.zeros((len(block), self.x.shape[1]))
        scratch = workspace(self.ranked, outcome, self.rules, size)
        loop = grow.sized(len(block) * self.steps_per_tree())
        loop(self.ranked, outcome, self.rules, bags, *scratch, room, importance)
        trees, leaves = room.trimmed(), None
        if self.permutes:
            importance = rises_in_loss(trees, bags, self.x, outcome)
        if self.predicts_out_of_bag:
            leaves = trees.leaves(self.x, bags.left_out, bags.left_out_counts)
        return _Block(trees, importance, leaves, bags.counts)


def _outcome(sample: Sample, tuning: Tuning, options: Options) -> tuple[Outcome, IntArray]:
    """Also return the codes of the classes, in order of first appearance."""
    labels, codes, ranks = np.zeros(len(sample.y), np.intp), np.zeros(1, np.intp), np.arange(0)
    if sample.classes:
        labels, codes = pd.factorize(sample.y)
    elif tuning.splitrule == "maxstat":
        ranks = np.unique(sample.y, return_inverse=True)[1]
    weights, numbers = options.weights_of(sample.classes)[codes], kernel_array(sample.y)
    outcome = Outcome(
        tuning.kind, labels.astype(np.uint32), numbers, ranks.astype(np.uint32), weights
    )
    return outcome, codes


def _rules(sample: Sample, tuning: Tuning, options: Options) -> Rules:
    rule = _RULES[tuning.splitrule]
    if rule != BEST_CUT and (gaps := np.isnan(sample.x).any(axis=0)).any():
        raise InputError(
            f"ranger's split rule {tuning.splitrule!r} cannot use missing values, but there are "
            f"some in {quote_list(np.array(sample.names)[gaps])}. Impute them, drop those rows, "
            f"or use {'gini' if sample.classes else 'variance'!r}."
        )
    return Rules(
        rule,
        tuning.mtry,
        tuning.min_node_size,
        1 if rule == MAXSTAT else int(options.min_bucket or 1),
        int(options.max_depth or -1),
        int(options.num_random_splits),
        float(options.alpha),
        partitioned_columns(sample, options.factor_rule(tuning.splitrule), tuning.splitrule),
    )


def _importance(moments: FloatArray, options: Options) -> FloatArray | None:
    """`moments` has the mean over trees of each column's importance, and of its square."""
    means, mean_squares = moments
    if options.importance == "permutation" and options.scale_permutation_importance:
        with np.errstate(all="ignore"):  # trees that agree exactly give Inf, as in R
            errors = np.sqrt((mean_squares - means * means) / options.num_trees)
            means = np.where(means == 0, 0, means / errors)
    return None if options.importance == "none" else np.asarray(means)
