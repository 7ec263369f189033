"""A tree's nodes and splits as tables, numbered and ordered as in R."""

import numpy as np
import pandas as pd

from pycaretfolds.core.arrays import FloatArray, IntArray
from pycaretfolds.models.direct.schema import Schema
from pycaretfolds.models.rpart.fitted import GrownTree
from pycaretfolds.models.trees import HIGH, LOW
from pycaretfolds.rbase.collation import text_order

LEAF = "<leaf>"
_LETTERS = {LOW: "L", 0: "-", HIGH: "R"}


def node_table(tree: GrownTree, schema: Schema, weights: FloatArray) -> pd.DataFrame:
    """Return R's `frame`, and the rule that leads to each node."""
    nodes, numbers = tree.in_rs_order()
    values, names = tree.nodes.value[nodes], np.array(schema.names, object)
    classes = schema.classes
    return pd.DataFrame(
        {
            "split": [_rule(tree, schema, node) for node in nodes.tolist()],
            "var": np.where(tree.nodes.child[nodes], names[tree.nodes.column[nodes]], LEAF),
            "n": tree.sizes[nodes],
            "wt": weights[nodes],
            "dev": tree.records.risk[nodes],
            "yval": values if classes is None else np.take(classes.levels, values.astype(int)),
            "complexity": tree.complexity[nodes],
        },
        index=numbers,
    )


def _rule(tree: GrownTree, schema: Schema, node: int) -> str:
    if node == 0:
        return "root"
    sign, values = condition_of(tree, schema, node)
    return schema.names[int(tree.nodes.column[tree.records.parent[node]])] + sign + ",".join(values)


def condition_of(
    tree: GrownTree, schema: Schema, node: int, digits: int = 7
) -> tuple[str, list[str]]:
    """Return the sign, and the cut or the levels, of the rule that leads to a node."""
    parent = tree.records.parent[node]
    side = LOW if node == tree.nodes.child[parent] else HIGH
    column, threshold = int(tree.nodes.column[parent]), tree.nodes.threshold[parent]
    if levels := schema.factors.get(column):
        return "=", [levels[level] for level in np.flatnonzero(tree.nodes.sides[parent] == side)]
    if levels := schema.ordered.get(column):
        return "=", list(levels[: int(threshold)] if side == LOW else levels[int(threshold) :])
    return "< " if side == LOW else ">=", [f"{threshold:.{digits}g}"]


def split_table(tree: GrownTree, schema: Schema) -> pd.DataFrame:
    """List each node's split, then its competitors, then its surrogates."""
    rows = []
    for node, number in zip(*tree.in_rs_order(), strict=True):
        if not tree.nodes.child[node]:
            continue
        for kept in (tree.rivals, tree.surrogates):
            is_rival, majority = kept is tree.rivals, tree.records.majority[node]
            for rank in np.flatnonzero(kept.score[node]):
                column, score = int(kept.column[node, rank]), kept.score[node, rank]
                sides = kept.sides[node, rank] * (1 if is_rival else -tree.left_side(node))
                rows.append(
                    (
                        number,
                        schema.names[column],
                        "surrogate" if not is_rival else "competing" if rank else "primary",
                        int(kept.rows[node, rank]),
                        score,
                        0.0 if is_rival else (score - majority) / (1 - majority),
                        *_cut_and_sides(schema, column, kept.threshold[node, rank], sides),
                    )
                )
    return pd.DataFrame(
        rows, columns=["node", "var", "type", "count", "improve", "adj", "cut", "sides"]
    )


def _cut_and_sides(schema: Schema, column: int, cut: float, sides: IntArray) -> tuple[float, str]:
    if levels := schema.factors.get(column):
        return np.nan, "".join(_LETTERS[side] for side in sides[: len(levels)].tolist())
    below, above = _LETTERS[int(sides[0])], _LETTERS[-int(sides[0])]
    if levels := schema.ordered.get(column):
        return np.nan, below * int(cut) + above * (len(levels) - int(cut))
    return cut, below + above


def variable_importance(tree: GrownTree, schema: Schema) -> "pd.Series[float]":
    """Credit each split's improvement to its column, and a share of it to its surrogates'."""
    inner, surrogates = tree.inner_nodes(), tree.surrogates
    gains = tree.rivals.score[inner, 0] * (tree.records.risk[inner] if not schema.classes else 1)
    majority, is_kept = tree.records.majority[inner, None], surrogates.score[inner] > 0
    with np.errstate(all="ignore"):
        shares = gains[:, None] * ((surrogates.score[inner] - majority) / (1 - majority))
    columns = np.r_[tree.nodes.column[inner], surrogates.column[inner][is_kept]]
    totals = np.bincount(columns, np.r_[gains, shares[is_kept]], len(schema.names))
    used = [column for column in text_order(schema.names) if totals[column] > 0]
    found = pd.Series(totals[used], [schema.names[column] for column in used], dtype=float)
    return found.sort_values(ascending=False, kind="stable")
