"""What the fits of kernlab and e1071 share: scaling, decisions, and votes of pairs of classes."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pycaretfolds.core.arrays import Array, BoolArray, FloatArray, IntArray
from pycaretfolds.core.errors import InputError
from pycaretfolds.models.protocol import Fit, finite_rows
from pycaretfolds.models.svm.machines import Machines
from pycaretfolds.models.svm.probabilities import positive_shares
from pycaretfolds.models.svm.scaling import Scaling
from pycaretfolds.rbase.stream import Stream


@dataclass(frozen=True, eq=False)
class SupportVectorFit(Fit):
    """For each of the `costs`, one machine for a regression, or one for each pair of classes.

    `class_order` lists those of the `class_count` codes that were seen, in the order of the pairs.
    `sigmoids`, if probabilities were asked for, holds Platt's A and B for each cost and pair.
    """

    machines: Machines
    x_scaling: Scaling
    y_scaling: Scaling
    costs: FloatArray
    epsilon: float
    class_count: int
    class_order: IntArray
    sigmoids: FloatArray | None

    def can_predict(self, x: FloatArray) -> BoolArray:
        is_linear = self.machines.function.kind == "linear"
        return super().can_predict(x) if is_linear else finite_rows(x)

    def decisions(self, x: FloatArray) -> FloatArray:
        """Return the machines' values, shaped (costs, pairs, rows)."""
        pairs = len(self.machines.members) // len(self.costs)
        return self.machines.decisions(self.x_scaling(x)).reshape(len(self.costs), pairs, len(x))

    def predict(self, x: FloatArray, streams: Sequence[Stream]) -> Array:
        return self.answers(self.decisions(x))

    @abstractmethod
    def _ballots(self, values: FloatArray) -> tuple[BoolArray, BoolArray]:
        """Flag the decisions that are votes for a pair's first class, and for its second."""

    def votes(self, values: FloatArray) -> IntArray:
        """Count the votes of these `decisions`, shaped (classes, costs, rows)."""
        count, (for_first, for_second) = len(self.class_order), self._ballots(values)
        votes = np.zeros((count, len(values), values.shape[2]), np.intp)
        for pair, (first, second) in enumerate(zip(*np.triu_indices(count, 1), strict=True)):
            votes[first] += for_first[:, pair]
            votes[second] += for_second[:, pair]
        return votes

    def answers(self, values: FloatArray) -> Array:
        """Turn `decisions` into numbers, or into the first of the classes with the most votes."""
        if not self.class_count:
            return self.y_scaling.undone(values[:, 0])
        winners = self.class_order[self.votes(values).argmax(axis=0)]
        return np.where(np.isnan(values).any(axis=1), -1, winners)

    @abstractmethod
    def _coupled(self, positive_shares: FloatArray) -> FloatArray:
        """Turn the share of each pair's positive class, shaped (pairs, rows), into all classes'."""

    def shares(self, values: FloatArray) -> FloatArray:
        """Turn `decisions` into probabilities, shaped (costs, rows, classes in `class_order`)."""
        if self.sigmoids is None:
            raise InputError(
                "This SVM has no class probabilities. Train it with trainControl(classProbs=True)."
            )
        with np.errstate(invalid="ignore"):  # a row with no decisions has no shares
            pairs = positive_shares(values, np.moveaxis(self.sigmoids, 2, 0)[..., None])
            return np.array([self._coupled(own) for own in pairs])

    def likeliest(self, shares: FloatArray) -> IntArray:
        """Return the code of the first class with the largest of these `shares`."""
        return np.where(np.isnan(shares[..., 0]), -1, self.class_order[shares.argmax(axis=-1)])

    def probabilities(self, x: FloatArray) -> FloatArray:
        table = np.zeros((len(self.costs), len(x), self.class_count))
        table[..., self.class_order] = self.shares(self.decisions(x))
        return table
