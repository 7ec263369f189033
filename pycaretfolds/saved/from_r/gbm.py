"""Saved boosted trees."""

import numpy as np

from pycaretfolds.core.arrays import FloatArray, IntArray
from pycaretfolds.files.r_streams import damaged
from pycaretfolds.models.boosting.levels import LevelCoding
from pycaretfolds.models.boosting.model import BoostedTrees
from pycaretfolds.models.boosting.trees import DISTRIBUTIONS, Trees
from pycaretfolds.models.protocol import Sample
from pycaretfolds.models.trees import Nodes, level_counts
from pycaretfolds.saved.from_r.converted import Converted
from pycaretfolds.saved.from_r.parts import Part, check_below, check_supported


def convert(model: Part, sample: Sample) -> Converted:
    """Convert the trees. Each gets room for as many nodes as the largest has."""
    distribution = model["distribution"]["name"].one
    check_supported("distribution", distribution, DISTRIBUTIONS)
    modelled = np.zeros(1, np.intp)
    if distribution == "multinomial":
        modelled = np.array([sample.classes.index(label) for label in model["classes"].values])
    trees = [[part.numbers() for part in tree] for tree in model["trees"]]
    stride, levels = max(len(tree[0]) for tree in trees), level_counts(sample)
    nodes, gains = Nodes.blank(stride * len(trees), levels), np.zeros(stride * len(trees))
    if ((levels > 0) != (model["var.type"].numbers(len(levels)) > 0)).any():
        raise damaged("its factors are not those that its trees split")
    roots, level_sides = stride * np.arange(len(trees)), list(model["c.splits"])
    for root, tree in zip(roots.tolist(), trees, strict=True):
        _fill(nodes, gains, root, tree, levels, level_sides)
    start, rounds = model["initF"].one, model["tuneValue"]["n.trees"].integers(1)
    check_below(rounds - 1, len(trees) // len(modelled))
    boosted = Trees(distribution, start, nodes, gains, roots, modelled, _coding(model, sample))
    return Converted(BoostedTrees(boosted, rounds, len(sample.classes)))


def _fill(
    nodes: Nodes,
    gains: FloatArray,
    root: int,
    tree: list[FloatArray],
    levels: IntArray,
    level_sides: list[Part],
) -> None:
    """Renumber one tree, so that each split's low, high and missing children are neighbours."""
    variables, cuts, *children, saved = tree[:6]
    inner = np.flatnonzero(variables >= 0)
    below = np.array(children, np.intp)[:, inner].T
    if sorted(below.ravel()) != [*range(1, len(cuts))] or (below <= inner[:, None]).any():
        raise damaged("a tree's nodes do not form a tree")
    place = root + np.argsort(np.r_[0, below.ravel()])
    at, column = place[inner], variables[inner].astype(np.intp)
    check_below(column, len(levels))
    nodes.value[place] = np.where(variables < 0, cuts, 0)
    nodes.child[at], nodes.missing[at] = place[below[:, 0]], place[below[:, 2]]
    nodes.column[at], nodes.threshold[at], gains[at] = column, cuts[inner], saved[inner]
    if np.isnan(cuts[inner]).any():
        raise damaged("a split has no cut")
    for node in at[levels[column] > 0]:
        sides = level_sides[int(nodes.threshold[node])].integers()
        nodes.sides[node, : len(sides)], nodes.threshold[node] = sides, np.nan


def _coding(model: Part, sample: Sample) -> LevelCoding:
    """gbm numbers only the levels that its rows had."""
    in_r, seen = list(model["var.levels"]), {}
    for column, levels in {**(sample.factors or {}), **(sample.ordered or {})}.items():
        if in_r[column].values != levels:
            seen[column] = np.array([levels.index(level) for level in in_r[column].values], float)
    return LevelCoding(seen)
