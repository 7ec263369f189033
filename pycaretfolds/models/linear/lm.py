"""caret's "lm", on the linear-model core."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import flag
from pycaretfolds.core.arrays import BoolArray, FloatArray
from pycaretfolds.models.linear.blocks import LinearRows
from pycaretfolds.models.linear.coefficients import has_needed_columns, linear_predictor
from pycaretfolds.models.linear.final_model import origin_of, statistic_sizes
from pycaretfolds.models.linear.shortcut import linear_shortcut
from pycaretfolds.models.protocol import Candidate, Fit, Model, Parity, Sample, Shortcut
from pycaretfolds.rbase.stream import Stream
from pycaretfolds.resampling.folds import Folds
from pycaretfolds.stats.estimates import LinearEstimate, warn_aliased
from pycaretfolds.stats.fitted import LinearModel
from pycaretfolds.stats.observations import Observations


@dataclass(frozen=True)
class LinearRegression(Model):
    """Least squares. `finalModel` is what `lm` returns."""

    name = "lm"
    label = "Linear Regression"
    parameters = ("intercept",)
    tasks = ("regression",)
    parity = Parity.EXACT
    has_probabilities = False
    uses_weights = True
    input_kind = "dummies"

    def grid(self, sample: Sample, length: int, random: bool, stream: Stream) -> pd.DataFrame:
        return pd.DataFrame({"intercept": [True]})

    def prepared(self, sample: Sample, grid: pd.DataFrame, probabilities: bool) -> Model:
        for value in grid["intercept"].tolist():
            flag("intercept", value)
        return self

    def fit(
        self, sample: Sample, candidates: Sequence[Candidate], streams: Sequence[Stream]
    ) -> Fit:
        intercept = bool(candidates[0]["intercept"])
        estimate = _estimate(sample, intercept)
        warn_aliased(estimate.aliased_names)
        return LinearFit(estimate.solution.coefficients, intercept)

    def omits_intercept(self, grid: pd.DataFrame | None) -> bool:
        return grid is not None and "intercept" in grid and not grid["intercept"].any()

    def shortcut(
        self, sample: Sample, candidates: Sequence[Candidate], folds: Folds
    ) -> Shortcut | None:
        if len(candidates) > 1:
            return None
        rows = LinearRows(list(sample.x.T), sample.y, candidates[0]["intercept"], sample.weights)
        return linear_shortcut(rows, sample.names, folds)


@dataclass(frozen=True, eq=False)
class LinearFit(Fit):
    """The coefficients, NaN where aliased."""

    coefficients: FloatArray
    intercept: bool

    def can_predict(self, x: FloatArray) -> BoolArray:
        return has_needed_columns(x, self.coefficients, self.intercept)

    def predict(self, x: Any, streams: Sequence[Stream]) -> FloatArray:
        return linear_predictor(x, self.coefficients, self.intercept)[np.newaxis]

    def verified_coefficients(self, sample: Sample) -> pd.Series:
        return self.final_model(sample).params

    def final_model(self, sample: Sample) -> LinearModel:
        origin = origin_of(sample, "lm", self.intercept, {})
        return LinearModel.of(_estimate(sample, self.intercept), origin)

    def importance(self, sample: Sample) -> pd.DataFrame:
        return statistic_sizes(_estimate(sample, self.intercept))


def _estimate(sample: Sample, intercept: bool) -> LinearEstimate:
    rows = Observations.of_matrix(sample.x, sample.names, intercept, sample.y, sample.weights)
    return LinearEstimate.of(rows)
