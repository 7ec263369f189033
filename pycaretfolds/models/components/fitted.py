"""Predictions, importance and the final model from fitted components."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NoReturn

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import public, whole_number
from pycaretfolds.core.arrays import Array, FloatArray, IntArray
from pycaretfolds.core.errors import InputError
from pycaretfolds.core.printable import Printable
from pycaretfolds.models.compact import column_norms
from pycaretfolds.models.components.extraction import Components
from pycaretfolds.models.protocol import Fit, Sample
from pycaretfolds.models.softmax import softmax
from pycaretfolds.rbase.stream import Stream


@dataclass(frozen=True, eq=False)
class ComponentFit(Fit):
    """Components for `counts` (0 for a failure), and the squared error that each removes."""

    method: str
    counts: IntArray
    x_means: FloatArray
    y_means: FloatArray
    scale: FloatArray
    components: Components
    gains: FloatArray
    x_norm: float

    probabilities_survive_gaps = True

    @property
    def fails_on_gaps(self) -> bool:
        return len(self.y_means) > 1

    def _steps(self) -> FloatArray:
        """What each component adds to the coefficients: (components, predictors, outcomes)."""
        return self.components.projection[:, :, None] * self.components.y_loadings[:, None, :]

    def _responses(self, x: FloatArray) -> FloatArray:
        slopes = self._steps().cumsum(axis=0)[self.counts - 1] / self.scale[:, None]
        slopes[self.counts == 0] = np.nan
        by_outcome = np.tensordot(slopes, x - self.x_means, (1, 1)) + self.y_means[:, None]
        return by_outcome.swapaxes(1, 2)

    def predict(self, x: FloatArray, streams: Sequence[Stream]) -> Array:
        responses = self._responses(x)
        if len(self.y_means) == 1:
            return responses[:, :, 0]
        return np.where(self.counts[:, None] > 0, responses.argmax(axis=2), -1)

    def probabilities(self, x: FloatArray) -> FloatArray:
        return softmax(self._responses(x))

    def importance(self, sample: Sample) -> pd.DataFrame | None:
        if self.method != "pls":
            return None
        with np.errstate(invalid="ignore"):  # a class with no rows has nothing to explain
            shares = self.gains / self.gains.sum(axis=0)
        scores = (np.abs(self._steps()) * shares[:, None, :]).sum(axis=0)
        columns = list(sample.classes) if len(sample.classes) > 2 else ["Overall"]
        return pd.DataFrame(scores[:, : len(columns)], list(sample.names), columns)

    def final_model(self, sample: Sample) -> "ComponentSummary":
        found, names = self.components, list(sample.names)
        labels = [f"Comp {number + 1}" for number in range(len(found.sizes))]
        outcomes = list(sample.classes) or [".outcome"]
        slopes = self._steps().sum(axis=0) / self.scale[:, None]
        explained = (column_norms(found.loadings.T) * found.sizes / self.x_norm) ** 2
        return ComponentSummary(
            method=self.method,
            coefficients=pd.DataFrame(slopes, names, outcomes),
            intercept=pd.Series(self.y_means - self.x_means @ slopes, outcomes),
            loadings=pd.DataFrame(found.loadings.T, names, labels),
            projection=pd.DataFrame(found.projection.T, names, labels),
            Yloadings=pd.DataFrame(found.y_loadings.T, outcomes, labels),
            explvar=pd.Series(100 * explained, labels),
        )


@dataclass(frozen=True, eq=False, repr=False)
class ComponentSummary(Printable):
    """A pls or pcr `finalModel`, under R's names. The sign of each component is arbitrary.

    `x @ coefficients + intercept` predicts, in the units of `x` even with `scale=True`.
    `explvar` is the percentage of the predictors' variance that each component explains.
    """

    method: str
    coefficients: pd.DataFrame
    intercept: pd.Series
    loadings: pd.DataFrame
    projection: pd.DataFrame
    Yloadings: pd.DataFrame
    explvar: pd.Series

    @public
    def coef(self, ncomp: int | None = None) -> pd.DataFrame:
        """Return the slopes from ``ncomp`` components, by default all.

        As in R, under ``scale=True`` they are per standard deviation.
        """
        count = len(self.explvar)
        used = count if ncomp is None else whole_number("ncomp", ncomp, 1, count)
        return self.projection.iloc[:, :used] @ self.Yloadings.iloc[:, :used].T

    def fitted(self) -> NoReturn:
        """Refuse: unlike R's, it keeps no rows."""
        raise InputError(
            f"{self.method}'s finalModel keeps no fitted values. Use predict(fit) on the result "
            "of train."
        )

    residuals = fitted

    def __str__(self) -> str:
        explained = self.explvar.to_frame("% of X variance").T.to_string(float_format="%.2f")
        return f"{self.method} with ncomp = {len(self.explvar)}\n\n{explained}"
