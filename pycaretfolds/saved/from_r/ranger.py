"""A saved ranger forest."""

from collections.abc import Mapping, Sequence

import numpy as np

from pycaretfolds.core.arrays import Array, BoolArray, FloatArray, IntArray
from pycaretfolds.core.errors import InputError
from pycaretfolds.files.r_streams import damaged
from pycaretfolds.models.protocol import Sample
from pycaretfolds.models.ranger.fitting import Record
from pycaretfolds.models.ranger.forest import Forest
from pycaretfolds.models.ranger.model import FinalForest
from pycaretfolds.models.ranger.options import Tuning
from pycaretfolds.models.ranger.trees import GAPS_LEFT, GAPS_RIGHT, SET, Trees
from pycaretfolds.models.ranger.workspace import CLASSIFICATION, PROBABILITY, REGRESSION
from pycaretfolds.saved.from_r.converted import Converted
from pycaretfolds.saved.from_r.parts import Part, check_below, check_children, check_same

_KINDS = {
    "Regression": REGRESSION,
    "Classification": CLASSIFICATION,
    "Probability estimation": PROBABILITY,
}


def convert(model: Part, sample: Sample) -> Converted:
    """Convert the forest and its out-of-bag record."""
    saved, kind = model["forest"], _KINDS[model["treetype"].one]
    if saved["dependent.varID"]:
        raise InputError("It comes from a ranger before 0.12, which numbers columns differently.")
    check_same("columns", sample.names, saved["independent.variable.names"].values)
    codes, class_values = np.zeros(1, np.intp), np.zeros(0)
    if sample.classes:
        values, labels = saved["class.values"].integers(), saved["levels"].values
        codes = np.array([sample.classes.index(labels[value - 1]) for value in values])
        class_values = np.zeros(len(sample.classes))
        class_values[codes] = values
    levels = {**(sample.factors or {}), **(sample.ordered or {})}
    partitioned = saved["is.ordered"].numbers(len(sample.names)) == 0
    is_coded = np.isin(range(len(sample.names)), list(levels))
    trees = _trees(saved, kind, partitioned, is_coded)
    forest = Forest(kind, trees, codes, class_values, _ranks(saved, levels), partitioned)
    size, importance = int(model["min.node.size"].one), model["variable.importance"]
    record = Record(
        Tuning(kind, int(model["mtry"].one), model["splitrule"].one, size),
        int(model["num.random.splits"].one or 1),
        model["importance.mode"].one,
        importance.numbers(len(sample.names)) if importance else None,
        _out_of_bag(model["predictions"], kind, sample.classes) if len(sample.y) else None,
        None,
    )
    return Converted(FinalForest(forest, None, record))


def _ranks(saved: Part, levels: Mapping[int, tuple[str, ...]]) -> dict[int, IntArray]:
    """Renumber the levels that ranger put in an order of its own. Others come last."""
    ranks = {}
    for column, listed in enumerate(saved["covariate.levels"]):
        if column in levels and (own := listed.values) and own != levels[column]:
            rank_of = {level: rank for rank, level in enumerate(own)}
            ranks[column] = np.array([rank_of.get(level, len(own)) for level in levels[column]])
    return ranks


def _joined(vectors: Sequence[Part]) -> FloatArray:
    return np.concatenate([vector.value.content for vector in vectors], dtype=float)


def _trees(saved: Part, kind: int, partitioned: BoolArray, is_coded: BoolArray) -> Trees:
    links = [list(tree) for tree in saved["child.nodeIDs"]]
    sizes = np.array([len(tree[0].value.content) for tree in links])
    left, right = (_joined([tree[side] for tree in links]) for side in (0, 1))
    # Only a tree that met gaps lists where they go.
    for_gaps = _joined([tree[2 if tree[2:] and tree[2].values else 0] for tree in links])
    child, inner = left.astype(np.intp), left != 0
    column = np.where(inner, _joined(list(saved["split.varIDs"])), 0).astype(np.intp)
    if (right != left + 1)[inner].any():
        raise damaged("a node's children are not neighbours")
    check_children(child, sizes)
    check_below(column, len(partitioned))
    value, roots = _joined(list(saved["split.values"])), np.r_[0, sizes.cumsum()]
    value -= inner & (is_coded & ~partitioned)[column]  # R's codes count from 1
    splits = np.where(partitioned[column], SET, np.where(for_gaps == right, GAPS_RIGHT, GAPS_LEFT))
    classes = saved["class.values"].numbers()
    first_shares, shares = np.zeros(len(roots), np.int64), np.zeros((0, 0))
    if kind == CLASSIFICATION:
        value[~inner] = (value[~inner, None] == classes).argmax(axis=1)
    elif kind == PROBABILITY:
        first_shares = np.r_[0, np.cumsum(~inner)][roots]
        listed = [node for tree in saved["terminal.class.counts"] for node in tree]
        shares = _joined(listed).reshape(first_shares[-1], len(classes))
        value[~inner] = np.arange(len(shares)) - np.repeat(first_shares[:-1], np.diff(first_shares))
    child32, column32 = child.astype(np.uint32), column.astype(np.uint32)
    return Trees(roots, child32, column32, splits.astype(np.uint8), value, first_shares, shares)


def _out_of_bag(saved: Part, kind: int, classes: tuple[str, ...]) -> Array | None:
    if not saved.values:
        return None
    if kind == REGRESSION:
        return saved.numbers()
    if kind == CLASSIFICATION:
        return np.array([-1 if label is None else classes.index(label) for label in saved.values])
    table = np.zeros((len(saved.numbers()), len(classes)))
    table[:, [classes.index(label) for label in saved.labels(1)]] = saved.numbers()
    return table
