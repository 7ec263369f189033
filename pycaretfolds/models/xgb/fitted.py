"""A fitted `xgbTree`: plain arrays, which predict without the xgboost package."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pycaretfolds.core.arrays import Array, BoolArray, FloatArray, IntArray
from pycaretfolds.core.printable import Printable
from pycaretfolds.models.protocol import Fit, Sample
from pycaretfolds.models.trees import Nodes
from pycaretfolds.models.xgb.growth import in_single_precision
from pycaretfolds.models.xgb.objectives import Singles, logistic, softmax, starting_margin
from pycaretfolds.rbase import extended
from pycaretfolds.rbase.stream import Stream


@dataclass(frozen=True, eq=False, repr=False)
class ExtremeBoostedTrees(Fit, Printable):
    """The trees, read after each of `nrounds` rounds. `gains` has what each node's split saved."""

    objective: str
    nrounds: IntArray
    feature_names: tuple[str, ...]
    class_count: int
    nodes: Nodes
    roots: IntArray
    gains: Singles

    fails_on_gaps = True

    def can_predict(self, x: FloatArray) -> BoolArray:
        return ~np.isinf(in_single_precision(x)).any(axis=1)

    def predict(self, x: FloatArray, streams: Sequence[Stream]) -> Array:
        if self.class_count:
            return self.predict_with_probabilities(x, streams)[0]
        return np.asarray(self._margins(x)[0], np.float64)

    def probabilities(self, x: FloatArray) -> FloatArray:
        if self.class_count > 2:
            return np.moveaxis(softmax(self._margins(x)), 0, -1).astype(np.float64)
        first = logistic(self._margins(x)[0]).astype(np.float64)
        return np.stack([first, 1 - first], axis=-1)

    def predict_with_probabilities(
        self, x: FloatArray, streams: Sequence[Stream]
    ) -> tuple[Array, FloatArray]:
        shares = self.probabilities(x)
        return shares.argmax(axis=2), shares

    def _margins(self, x: FloatArray) -> Singles:
        """Add up the trees in their order. The result is shaped (outputs, candidates, rows)."""
        blocks, rounds = [], self.nrounds.max()
        for values in self.nodes.leaf_values(in_single_precision(x).astype(float), self.roots):
            steps = values.astype(np.float32).reshape(rounds, -1, values.shape[1])
            steps[0] += starting_margin(self.class_count)
            blocks.append(steps.cumsum(axis=0)[self.nrounds - 1])
        return np.concatenate(blocks, axis=2).swapaxes(0, 1)

    def _splits(self) -> Iterator[int]:
        """Visit the splits as xgboost does, which passes over those that it pruned."""
        children, waiting = self.nodes.child.tolist(), self.roots[::-1].tolist()
        while waiting:
            if child := children[node := waiting.pop()]:
                yield node
                waiting += [child, child + 1]

    def importance(self, sample: Sample) -> pd.DataFrame:
        splits, totals = list(self._splits()), np.zeros(len(self.feature_names), np.float32)
        np.add.at(totals, self.nodes.column[splits], self.gains[splits])
        shares = totals.astype(np.float64) / (extended.total(totals.astype(np.float64)) or 1)
        return pd.DataFrame({"Overall": shares}, list(self.feature_names))

    def predictors(self, sample: Sample) -> Sequence[str]:
        used = np.unique(self.nodes.column[list(self._splits())])
        return [self.feature_names[column] for column in used]

    def __str__(self) -> str:
        return (
            f"Extreme gradient boosting, with the objective {self.objective}\n"
            f"# of features: {len(self.feature_names)}\nniter: {self.nrounds.max()}"
        )
