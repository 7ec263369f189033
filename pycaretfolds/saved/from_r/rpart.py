"""A saved rpart tree, on its own or inside `train`."""

from typing import Any

import numpy as np

from pycaretfolds.core.arrays import BoolArray, FloatArray, IntArray
from pycaretfolds.files.r_streams import damaged
from pycaretfolds.models.direct.schema import Schema
from pycaretfolds.models.protocol import Sample
from pycaretfolds.models.rpart.fitted import GrownTree
from pycaretfolds.models.rpart.model import PrunedTrees
from pycaretfolds.models.rpart.result import RpartTree
from pycaretfolds.models.rpart.tables import LEAF
from pycaretfolds.models.rpart.workspace import NodeRecords, Splits
from pycaretfolds.models.trees import HIGH, LOW, Nodes, level_counts
from pycaretfolds.saved.from_r.converted import Converted
from pycaretfolds.saved.from_r.formulas import SavedFormula
from pycaretfolds.saved.from_r.parts import Part, bare, check_same, check_supported
from pycaretfolds.saved.from_r.samples import row_labels, sample_of_formula

_NO_GROWER: Any = None  # R's tree has all its surrogates, so none is ever sought


def convert(model: Part, sample: Sample) -> Converted:
    """Convert `train`'s final tree."""
    result = _result(model, sample)
    return Converted(PrunedTrees.single(result.tree, _NO_GROWER), final_model=result)


def plain(model: Part) -> RpartTree:
    """Convert the result of `rpart`."""
    formula = SavedFormula.of(model["terms"], model.attribute("xlevels"))
    classes = model.attribute("ylevels").values if model["method"].one == "class" else ()
    return _result(model, sample_of_formula(formula, model["ordered"].names, classes, model))


def _result(model: Part, sample: Sample) -> RpartTree:
    check_supported("kind of tree", model["method"].one, ("anova", "class"))
    check_same("columns", sample.names, model["ordered"].names)
    check_same("classes", sample.classes, model.attribute("ylevels").values)
    for column, levels in {**(sample.factors or {}), **(sample.ordered or {})}.items():
        check_same("levels", levels, model.attribute("xlevels")[sample.names[column]].values)
    frame = model["frame"]
    tree, rows = _tree(model, sample)
    cptable, schema = model["cptable"].table().reset_index(drop=True), Schema.of(sample)
    weights, where = frame["wt"].numbers()[rows], model["where"]
    seen = (frame["yval2"].numbers().shape[-1] - 2) // 2 if sample.classes else 0
    labels = sample.labels
    if labels is None or len(labels) != len(where.values):
        labels = row_labels(where.names, len(where.values))
    return RpartTree(
        schema,
        tree,
        cptable.astype({"nsplit": int}),
        schema.call("rpart"),
        len(model["na.action"].values),
        weights,
        tree.class_weights[:seen] * weights[0],
        labels,
        np.argsort(rows)[where.integers() - 1],
    )


def _layout(frame: Part, is_inner: BoolArray, flipped: BoolArray) -> IntArray:
    """Return each node's row in R's frame, its low child and its parent, breadth first."""
    numbers = frame.attribute("row.names").values
    if numbers[0] is None:  # R's short form of 1:n
        numbers = tuple(range(1, len(is_inner) + 1))
    row_of = {int(number): row for row, number in enumerate(numbers)}
    nodes = [[row_of.pop(1), 0, 0]]
    for at, node in enumerate(nodes):
        if is_inner[row := node[0]]:
            left, node[1] = 2 * int(numbers[row]), len(nodes)
            sides = (1, 0) if flipped[row] else (0, 1)
            nodes += [[row_of.pop(left + side), 0, at] for side in sides]
    return np.array(nodes).T


def _tree(model: Part, sample: Sample) -> tuple[GrownTree, IntArray]:
    """Return the tree, and each node's row in R's frame."""
    frame = model["frame"]
    is_inner = np.array(frame["var"].values) != LEAF
    rivals, surrogates, adjusted = _splits(model, sample, is_inner)
    # R's left child is the high one where the numbers below the cut go right.
    flipped = ~np.isnan(rivals.threshold[:, 0]) & (rivals.sides[:, 0, 0] == HIGH)
    surrogates.sides[flipped] *= -1
    rows, child, parent = _layout(frame, is_inner, flipped)
    count = len(rows)
    rivals, surrogates = (Splits(*(part[rows] for part in own)) for own in (rivals, surrogates))
    nodes = Nodes(
        child.astype(np.int32),
        np.zeros(count, np.int32),
        rivals.column[:, 0].copy(),
        rivals.threshold[:, 0].copy(),
        rivals.sides[:, 0].copy(),
        frame["yval"].numbers()[rows] - bool(sample.classes),
    )
    totals, class_weights = _class_totals(frame, len(sample.classes))
    risk, agreement = frame["dev"].numbers()[rows], surrogates.score[:, 0]
    with np.errstate(all="ignore"):
        majority = (agreement - adjusted[rows]) / (1 - adjusted[rows])
    records = NodeRecords.blank(count, 0)._replace(
        parent=parent,
        stop=frame["n"].integers()[rows],
        flipped=flipped[rows],
        risk=risk,
        complexity=frame["complexity"].numbers()[rows] * (risk[0] or 1),
        totals=totals[rows],
        majority=np.where(np.isfinite(majority), majority, 0),
    )
    tree = GrownTree(
        nodes,
        records,
        rivals,
        surrogates,
        all_surrogates=True,
        usesurrogate=int(model["control"]["usesurrogate"].one),
        is_ordered=np.isin(np.arange(len(sample.names)), list(sample.ordered or ())),
        class_weights=class_weights,
        cp=float(model["cptable"].numbers()[-1, 0]),
    )
    return tree, rows


def _class_totals(frame: Part, classes: int) -> tuple[FloatArray, FloatArray]:
    """Return each node's totals, and the weights that turn the root's into its probabilities."""
    totals, weights = np.zeros((len(frame["n"].values), classes)), np.zeros(classes)
    if classes:
        counts, shares = np.hsplit(frame["yval2"].numbers()[:, 1:-1], 2)
        totals[:, : counts.shape[1]] = counts
        weights[: counts.shape[1]] = shares[0] / np.where(counts[0] > 0, counts[0], 1)
    return totals, weights


def _splits(model: Part, sample: Sample, is_inner: BoolArray) -> tuple[Splits, Splits, FloatArray]:
    """Return the rivals and surrogates of each row of R's frame, with LOW for R's left.

    The third result is the adjusted agreement of each row's first surrogate.
    """
    frame, levels = model["frame"], level_counts(sample)
    counts = (frame["ncompete"].integers() + 1) * is_inner, frame["nsurrogate"].integers()
    rivals, surrogates = (
        Splits.blank(len(is_inner), int(n.max(initial=1)), levels) for n in counts
    )
    column_of = {bare(name): column for column, name in enumerate(sample.names)}
    listed = zip(model["splits"].labels(0), model["splits"].numbers(-1, 5), strict=True)
    directions, adjusted = model["csplit"].integers() - 2, np.zeros(len(is_inner))
    for row in np.flatnonzero(is_inner):
        for kept, count in zip((rivals, surrogates), counts, strict=True):
            for rank in range(count[row]):
                name, (seen, kind, score, cut, adjustment) = next(listed)
                at, column = (row, rank), column_of[bare(name)]
                sides = np.array([LOW, HIGH]) * -int(kind)
                if kind > 1:
                    sides, cut = directions[int(cut) - 1, : int(kind)], np.nan
                    if not levels[column]:  # an ordered factor is cut like a number
                        sides, cut = sides[[0, -1]], np.count_nonzero(sides == sides[0]) + 0.5
                if np.isnan(cut) != bool(levels[column]):
                    raise damaged(f"a split does not suit the column {name!r}")
                kept.score[at], kept.column[at], kept.threshold[at] = score, column, cut
                kept.rows[at], kept.sides[at][: len(sides)] = seen, sides
                if kept is surrogates and not rank:
                    adjusted[row] = adjustment
    return rivals, surrogates, adjusted
