"""Fitted support vector machines: their scaling, their votes and their printout."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pycaretfolds.core.arrays import Array, BoolArray, FloatArray, IntArray
from pycaretfolds.core.errors import InputError
from pycaretfolds.core.printable import Printable
from pycaretfolds.models.protocol import Fit, finite_rows
from pycaretfolds.models.svm.machines import Machine, decisions
from pycaretfolds.models.svm.probabilities import coupled, second_shares
from pycaretfolds.rbase import extended
from pycaretfolds.rbase.stream import Stream


@dataclass(frozen=True, eq=False)
class Scaling:
    """Subtracts `centre` and divides by `spread`; by default it changes nothing."""

    centre: FloatArray | float = 0.0
    spread: FloatArray | float = 1.0

    @classmethod
    def of(cls, values: FloatArray) -> "Scaling":
        """Standardise each column, rounding as R's `scale` does."""
        centre = extended.column_mean(values)
        return cls(centre, np.sqrt(extended.total((values - centre) ** 2) / (len(values) - 1)))

    def __call__(self, values: FloatArray) -> FloatArray:
        return (values - self.centre) / self.spread


@dataclass(frozen=True, eq=False, repr=False)
class SupportVectorFit(Fit, Printable):
    """For each cost in `C`, one machine for a regression, or one per pair of classes.

    `x` holds the scaled training rows, `nSV` counts the support vectors, and `sigmoids`, if class
    probabilities were asked for, holds Platt's A and B for each cost and pair.
    """

    x: FloatArray
    x_scaling: Scaling
    y_scaling: Scaling
    sigma: float | None
    C: FloatArray
    epsilon: float
    class_count: int
    machines: list[Machine]
    sigmoids: FloatArray | None

    @property
    def nSV(self) -> int:
        """Count the training rows that the machines rest on."""
        return len(np.unique(np.concatenate([machine.rows for machine in self.machines])))

    @property
    def fails_on_gaps(self) -> bool:
        return self.class_count > 0

    def can_predict(self, x: FloatArray) -> BoolArray:
        return super().can_predict(x) if self.sigma is None else finite_rows(x)

    def _decisions(self, x: FloatArray) -> FloatArray:
        values = decisions(self.x_scaling(x), self.x, self.sigma, self.machines)
        return values.reshape(len(self.C), -1, len(x))

    def predict(self, x: FloatArray, streams: Sequence[Stream]) -> Array:
        if not self.class_count:
            return self._decisions(x)[:, 0] * self.y_scaling.spread + self.y_scaling.centre
        if self.sigmoids is not None:
            return self.predict_with_probabilities(x, streams)[0]
        return self._most_voted(self._decisions(x))

    def _most_voted(self, values: FloatArray) -> IntArray:
        """Give a tied vote to the first class, and no vote for a decision of exactly 0."""
        votes = np.zeros((self.class_count, len(self.C), values.shape[2]), np.intp)
        for pair, (first, second) in enumerate(np.transpose(np.triu_indices(self.class_count, 1))):
            votes[first] += values[:, pair] < 0
            votes[second] += values[:, pair] > 0
        return votes.argmax(axis=0)

    def probabilities(self, x: FloatArray) -> FloatArray:
        if self.sigmoids is None:
            raise InputError(
                "This SVM has no class probabilities. Train it with trainControl(classProbs=True)."
            )
        shares = second_shares(self._decisions(x), np.moveaxis(self.sigmoids, 2, 0)[..., None])
        return np.array([coupled(pairs, self.class_count) for pairs in shares])

    def predict_with_probabilities(
        self, x: FloatArray, streams: Sequence[Stream]
    ) -> tuple[Array, FloatArray]:
        shares = self.probabilities(x)
        return shares.argmax(axis=2), shares

    def __str__(self) -> str:
        kind, cost = "C-svc  (classification)", f"cost C = {self.C[0]:.15g}"
        if not self.class_count:
            kind, cost = "eps-svr  (regression)", f"epsilon = {self.epsilon:.15g}  {cost}"
        kernel = "Linear (vanilla) kernel function."
        if self.sigma is not None:
            kernel = "Gaussian Radial Basis kernel function.\n"
            kernel += f" Hyperparameter : sigma =  {self.sigma:.15g}"
        return (
            f"SV type: {kind}\n parameter : {cost}\n\n{kernel}\n\n"
            f"Number of Support Vectors : {self.nSV}"
        ) + ("\nProbability model included." if self.sigmoids is not None else "")
