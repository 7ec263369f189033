"""The tree that users see: what `rpart` returns, and the `finalModel` of "rpart" and "rpart2"."""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, overload

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import abbreviated, flag, number, public
from pycaretfolds.core.arrays import FloatArray, IntArray
from pycaretfolds.core.errors import InputError
from pycaretfolds.models.direct.fit import DirectFit, DirectResult
from pycaretfolds.models.direct.schema import Schema
from pycaretfolds.models.protocol import Sample
from pycaretfolds.models.rpart import printouts, tables
from pycaretfolds.models.rpart.fitted import GrownTree, pruned_table
from pycaretfolds.models.rpart.growth import Grower


@dataclass(frozen=True, eq=False, repr=False)
class RpartReport(DirectResult):
    """What ``printcp`` and ``summary`` give for a tree: R's printout, and the ``cptable`` in it."""

    cptable: pd.DataFrame
    text: str

    def verified_parts(self) -> Mapping[str, object]:
        return {"cptable": self.cptable}

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True, eq=False, repr=False)
class RpartTree(DirectFit):
    """A classification or regression tree. In its tables, node i has the children 2i and 2i + 1.

    Attributes
    ----------
    frame : DataFrame
        The rule that leads to each node (``split``), the column it splits on (``var``), its rows
        (``n``), weight (``wt``), risk (``dev``), prediction (``yval``) and ``complexity``.
    yprob : DataFrame
        Each node's class probabilities.
    cptable : DataFrame
        Each ``CP`` at which the tree shrinks, its ``nsplit`` and ``rel error``, and after
        cross-validation ``xerror`` and ``xstd``.
    splits : DataFrame
        Each node's primary, competing and surrogate splits. ``sides`` sends the numbers below and
        above ``cut``, or each level, to the left or the right.
    variable_importance : Series
        rpart's own measure, which credits the surrogates too.
    where : Series
        The node at which each training row ends.
    omitted : int
        The rows that were left out for their gaps.
    """

    predicts_gaps = True

    tree: GrownTree
    cptable: pd.DataFrame
    call: str
    omitted: int
    #: Each node's weight, and each class's prior over its frequency.
    node_weights: FloatArray
    class_scales: FloatArray
    #: The training rows' labels, and their nodes in `tree` before any pruning.
    labels: pd.Index
    ends: IntArray

    @classmethod
    def of(
        cls, grower: Grower, sample: Sample, call: str | None = None, **errors: FloatArray
    ) -> "RpartTree":
        """Describe the tree as it was grown, with the `errors` of any cross-validation."""
        growth, schema = grower.in_full, Schema.of(sample)
        tree, weights = growth.tree, grower.inputs.weights[growth.rows]
        spans = zip(tree.records.start, tree.records.stop, strict=True)
        assert sample.labels is not None
        return cls(
            schema,
            tree,
            tree.cp_table(**errors),
            call or schema.call("rpart"),
            schema.source.omitted + len(sample.y) - len(grower.kept),
            np.array([weights[start:stop].sum() for start, stop in spans]),
            grower.inputs.scales,
            sample.labels[grower.kept],
            growth.resting_nodes(),
        )

    @functools.cached_property
    def frame(self) -> pd.DataFrame:
        return tables.node_table(self.tree, self.schema, self.node_weights)

    @functools.cached_property
    def yprob(self) -> pd.DataFrame:
        (nodes, numbers), classes = self.tree.in_rs_order(), self.schema.classes
        return pd.DataFrame(
            self.tree.shares[nodes], numbers, list(classes.levels if classes else ())
        )

    @functools.cached_property
    def splits(self) -> pd.DataFrame:
        return tables.split_table(self.tree, self.schema)

    @functools.cached_property
    def variable_importance(self) -> "pd.Series[float]":
        return tables.variable_importance(self.tree, self.schema)

    @property
    def where(self) -> "pd.Series[int]":
        nodes, numbers = self.tree.in_rs_order()
        number_of = np.zeros(len(self.tree.sizes), np.int64)
        number_of[nodes] = numbers
        return pd.Series(number_of[self._training_nodes()], self.labels, name="node")

    def _training_nodes(self) -> IntArray:
        is_pruned = self.tree.nodes.child[self.tree.records.parent] == 0
        nodes: IntArray = self.tree.highest(is_pruned[None])[0, self.ends]
        return nodes

    def node_values(self) -> FloatArray:
        """Return R's `yval2`: the class's number, the totals, the probabilities and the node's."""
        count = len(self.class_scales)
        totals = self.tree.records.totals[:, :count]
        reached = (totals * self.class_scales).sum(axis=1) / self.node_weights[0]
        return np.column_stack(
            [self.tree.nodes.value + 1, totals, self.tree.shares[:, :count], reached]
        )

    @overload
    def predict(
        self, newdata: object = ..., type: None = ..., na_action: str = ...
    ) -> "pd.Series[float] | pd.DataFrame": ...
    @overload
    def predict(
        self, newdata: object = ..., type: Literal["vector", "class"] = ..., na_action: str = ...
    ) -> "pd.Series[Any]": ...
    @overload
    def predict(
        self, newdata: object = ..., type: Literal["prob", "matrix"] = ..., na_action: str = ...
    ) -> pd.DataFrame: ...
    @public
    def predict(
        self, newdata: object = None, type: str | None = None, na_action: str = "na.pass"
    ) -> Any:
        """Predict for ``newdata``, by default the training rows. Gaps follow the surrogates.

        Parameters
        ----------
        type : {"vector", "prob", "class", "matrix"}, optional
            As in R, a regression tree gives its values, and a classification tree by default its
            probabilities. Its "vector" is the class's number, from 1. Its "matrix" has that, the
            node's class totals and probabilities, and the share of the rows that reach the node.
        """
        classes = self.schema.classes
        default = "prob" if classes else "vector"
        kind = abbreviated("type", type or default, ("vector", "prob", "class", "matrix"))
        if kind in ("prob", "class") and not classes:
            raise InputError(
                f'type="{kind}" is for classes, but this is a regression tree. If the outcome '
                'holds classes, fit it with method="class".'
            )
        if newdata is None:
            rows, nodes = self.schema.label(self.labels), self._training_nodes()
        else:
            rows = self.schema.read(newdata, na_action, gaps=True)
            nodes = self.tree.resting_nodes(rows.x)
        values = self.tree.values(nodes)
        if not classes or kind == "vector":
            return rows.numbers(values + 1.0 if classes else values)
        if kind == "matrix":
            found = self.node_values()[nodes]
            return rows.table(found, range(found.shape[1]))
        return rows.table(self.tree.shares[nodes]) if kind == "prob" else rows.classes(values)

    def prune(self, cp: float) -> "RpartTree":
        """Drop the splits that save no more than ``cp``."""
        tree = self.tree.pruned(limit := number("cp", cp))
        if tree is self.tree:
            return self
        return replace(self, tree=tree, cptable=pruned_table(self.cptable, limit))

    @public
    def varImp(
        self, scale: bool = True, *, surrogates: bool = False, competes: bool = True
    ) -> pd.DataFrame:
        """Add up the improvements of each column's splits, and of those that competed."""
        credits = self.tree.credits(flag("competes", competes), flag("surrogates", surrogates))
        return pd.DataFrame({"Overall": credits}, list(self.schema.names))

    def predictors(self) -> list[str]:
        """Name the columns of its splits, and then those of their surrogates."""
        return [self.schema.names[column] for column in self.tree.columns_used()]

    @public
    def summary(self, cp: float = 0) -> RpartReport:
        """Describe each node and its splits, down to a complexity of ``cp``."""
        return RpartReport(self.cptable, printouts.summary_text(self, number("cp", cp)))

    def verified_parts(self) -> Mapping[str, object]:
        splits, importance = self.splits, self.variable_importance
        return {
            "cptable": self.cptable,
            "frame": self.frame[["var", "n", "wt", "dev", "complexity"]],
            "splits": splits[["var", "count", "improve", "adj"]],
            "variable_importance": importance.sort_index() if len(importance) else None,
            "where": self.where,
        }

    def verified_predictions(self) -> Sequence[Mapping[str, object]]:
        if not self.schema.classes:
            return [{}]
        # R has no probabilities if the last class has no rows.
        has_all = len(self.class_scales) == len(self.schema.classes.levels)
        return [{"type": kind} for kind in ("class", "vector", "matrix", *["prob"] * has_all)]

    def __str__(self) -> str:
        return printouts.tree_text(self)
