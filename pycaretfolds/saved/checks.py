"""Compiled loops check no bounds, so every array that one of them reads is checked on loading.

What numpy indexes needs no check here: at worst it raises an error.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from pycaretfolds.models.ranger.workspace import CLASSIFICATION, REGRESSION
from pycaretfolds.rbase.density import POINTS
from pycaretfolds.saved.schema import GuardedSchema


def require(holds: Any, otherwise: str) -> None:
    """Raise what `load_model` reports as damage."""
    if not np.all(holds):
        raise ValueError(otherwise)


def _shaped(shape: tuple[int, ...], kinds: str, *arrays: Any) -> None:
    require(
        [array.shape == shape and array.dtype.kind in kinds for array in arrays],
        "an array has the wrong shape or type",
    )


def _within(positions: Any, length: Any) -> None:
    require((positions >= 0) & (positions < length), "a position lies outside its array")


def _links(child: Any, starts: Any, stops: Any) -> None:
    """A node's two children, counted from `starts`, come after it and have no other parent."""
    inner = child != 0
    first = (child.astype(np.int64) + starts)[inner]
    stop = np.broadcast_to(stops, child.shape)[inner]
    require((first > np.flatnonzero(inner)) & (first < stop - 1), "a tree's nodes are mislinked")
    require(np.bincount(np.r_[first, first + 1]) <= 1, "a tree's node has two parents")


def _nodes(nodes: Any, schema: GuardedSchema) -> Any:
    """Return the columns whose codes index `sides`."""
    count = len(nodes.child)
    require(count, "a tree has no nodes")
    _shaped((count,), "iu", nodes.child, nodes.missing, nodes.column)
    _shaped((count,), "f", nodes.threshold, nodes.value)
    _shaped((count, nodes.sides.shape[1]), "i", nodes.sides)
    _links(nodes.child, 0, count)
    inner, missing = nodes.child != 0, nodes.missing
    is_onward = (missing > np.arange(count)) & (missing < count)
    require(((missing == 0) | is_onward)[inner], "a tree's nodes are mislinked")
    _within(nodes.column[inner], len(schema.names))
    return np.unique(nodes.column[inner & np.isnan(nodes.threshold)])


def _rpart(tree: Any, schema: GuardedSchema) -> None:
    nodes, records, surrogates = tree.nodes, tree.records, tree.surrogates
    schema.limit_codes(_nodes(nodes, schema), nodes.sides.shape[1])
    count = len(nodes.child)
    _shaped((count,), "i", records.parent, records.start, records.stop)
    _within(records.parent, np.maximum(np.arange(count), 1))
    _shaped((len(schema.names),), "b", tree.is_ordered)
    shape, levels = (count, surrogates.score.shape[1]), max(surrogates.sides.shape[2], 2)
    _shaped(shape, "f", surrogates.score, surrogates.threshold)
    _shaped(shape, "i", surrogates.column)
    _shaped((*shape, levels), "i", surrogates.sides)
    _within(surrogates.column, len(schema.names))
    by_level = (surrogates.score > 0) & np.isnan(surrogates.threshold)
    schema.limit_codes(surrogates.column[by_level], levels)
    require(not tree.is_ordered[list(schema.code_limits)].any(), "a factor is both kinds")


def _boosted(trees: Any, schema: GuardedSchema, recoded: Any = ()) -> None:
    factors, levels = _nodes(trees.nodes, schema), trees.nodes.sides.shape[1]
    _shaped((len(trees.roots),), "iu", trees.roots)
    _within(trees.roots, len(trees.nodes.child))
    for column in factors.tolist():
        if column in recoded:
            require(len(recoded[column]) <= levels, "a factor has too many levels")
            require(np.diff(recoded[column]) > 0, "a factor's levels are out of order")
        else:
            schema.limit_codes(column, levels)


def _forest_leaves(trees: Any, schema: GuardedSchema) -> Any:
    """Return the tree of each leaf."""
    count, roots = len(trees.child), trees.roots
    _shaped((count,), "iu", trees.child, trees.column)
    _shaped((count,), "f", trees.value)
    _shaped((len(roots),), "i", roots)
    _within(roots, count + 1)
    sizes = np.diff(roots)
    require([roots[0] == 0, roots[-1] == count, (sizes > 0).all()], "its trees overlap")
    tree = np.repeat(np.arange(len(sizes)), sizes)
    _links(trees.child, roots[tree], roots[tree + 1])
    _within(trees.column[trees.child != 0], len(schema.names))
    return tree[trees.child == 0]


def _random_forest(forest: Any, schema: GuardedSchema) -> None:
    trees = forest.trees
    _forest_leaves(trees, schema)
    _shaped((len(schema.names),), "iub", forest.levels, forest.is_ordered)
    if len(forest.cutoff):
        _within(trees.value[trees.child == 0], len(forest.cutoff))


def _ranger(forest: Any, schema: GuardedSchema) -> None:
    trees, classes = forest.trees, len(forest.codes)
    tree, values = _forest_leaves(trees, schema), trees.value[trees.child == 0]
    _shaped(trees.child.shape, "iu", trees.kind)
    _shaped(trees.roots.shape, "i", trees.first_shares)
    require(classes, "a forest has no outcome")
    if forest.kind == CLASSIFICATION:
        _within(values, classes)
    elif forest.kind != REGRESSION:
        _shaped((len(trees.shares), classes), "f", trees.shares)
        _within(trees.first_shares[:-1], len(trees.shares))
        _within(values, len(trees.shares) - trees.first_shares[tree])


def _machines(machines: Any, schema: GuardedSchema) -> None:
    support = machines.support
    _shaped((len(support), len(schema.names)), "f", machines.vectors)
    for machine in machines.members:
        _shaped((len(machine.rows),), "f", machine.weights)
        _within(support.searchsorted(machine.rows), len(support))


def _neighbours(fit: Any, schema: GuardedSchema) -> None:
    _shaped((len(fit.y), len(schema.names)), "f", fit.x)
    _shaped((len(fit.x),), "iuf", fit.y)
    _shaped((1,), "iu", fit.k)
    require([len(fit.y), fit.k[0] > 0, np.isfinite(fit.x).all()], "it has no usable neighbours")
    if fit.classes:
        _within(fit.y, len(fit.classes))


def _bayes_tables(tables: Any, schema: GuardedSchema) -> None:
    _shaped((len(schema.names),), "i", tables.sizes, tables.starts)
    (levels, classes), is_factor = tables.shares.shape, tables.sizes != 0
    _within(tables.sizes, levels + 1)
    _within(tables.starts[is_factor], levels + 1 - tables.sizes[is_factor])
    for column in np.flatnonzero(is_factor):
        schema.limit_codes(column, tables.sizes[column])
    if count := len(tables.heights):
        _shaped((count, classes, POINTS), "f", tables.heights)
        _shaped((count, classes, 2), "f", tables.ends)
        require(~np.isinf(np.diff(tables.ends)), "a density has no end")
    else:
        _shaped((count := len(tables.means), classes), "f", tables.means, tables.sds)
    _within(tables.starts[~is_factor], count)


def _network(network: Any, schema: GuardedSchema) -> None:
    layout = network.layout
    require(
        [layout.inputs >= 0, layout.hidden >= 0, layout.outputs > 0, layout.skip in (0, 1)],
        "a network has impossible layers",
    )
    _shaped((layout.weight_count,), "f", network.weights)


def _scaling(scaling: Any) -> None:
    require([np.ndim(scaling.centre) < 2, np.ndim(scaling.spread) < 2], "a scale is a matrix")


def _donors(step: Any) -> None:
    require([step.donors.ndim == 2, step.k > 0, np.isfinite(step.donors).all()], "it has no donors")


#: By kind, the checks that need the columns of the model, and those that do not.
AGAINST_SCHEMA: dict[str, Callable[[Any, GuardedSchema], None]] = {
    "rpart tree": _rpart,
    "gbm trees": lambda trees, schema: _boosted(trees, schema, trees.coding.seen),
    "xgbTree fit": _boosted,
    "rf forest": _random_forest,
    "ranger forest": _ranger,
    "svm machines": _machines,
    "knn fit": _neighbours,
    "bayes tables": _bayes_tables,
    "network": _network,
}
ALONE: dict[str, Callable[[Any], None]] = {"svm scaling": _scaling, "knnImpute step": _donors}
