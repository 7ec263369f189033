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
from pycaretfolds.models.protocol import (
    Candidate,
    Fit,
    Model,
    Parity,
    Sample,
    Shortcut,
    finite_rows,
)
from pycaretfolds.rbase.stream import Stream
from pycaretfolds.resampling.folds import Folds
from pycaretfolds.stats.estimates import LinearEstimate, warn_aliased
from pycaretfolds.stats.fitted import LinearModel
from pycaretfolds.stats.observations import Observations

_ROWS_ABREAST = 64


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
        x, intercept = sample.x, candidates[0]["intercept"]
        usable = finite_rows(x) if np.isnan(np.einsum("ij->", x)) else None
        rows = LinearRows(list(x.T), sample.y, intercept, sample.weights, usable)
        return linear_shortcut(rows, sample.names, folds)

    def rescaled_shortcut(
        self, sample: Sample, candidates: Sequence[Candidate], folds: Folds, overshoot: float
    ) -> Shortcut | None:
        """The intercept absorbs any shift, but a shift can change which columns R drops."""
        if len(candidates) > 1 or not candidates[0]["intercept"]:
            return None
        low, high = _extremes(sample.x)
        if not (low < high).all():
            return None
        beyond = overshoot * (high - low)
        origins = np.array([np.minimum(low - beyond, 0), np.maximum(high + beyond, 0)])
        rows = LinearRows(list(sample.x.T), sample.y, True, sample.weights, origins=origins)
        if (found := linear_shortcut(rows, sample.names, folds)) is None:
            return None
        # The steps warn of a constant column, or remove it. So they may of an aliased one, if
        # only rows without weight make it vary.
        found.refit[list(found.absent)] = True
        if found.common_warnings and sample.weights is not None and not sample.weights.all():
            found.refit[:] = True
        return found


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


def _extremes(x: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Return each column's least and greatest value, or NaN if it has a gap."""
    count, width = x.shape
    if x.flags.c_contiguous and width and (folded := count - count % _ROWS_ABREAST):
        wide = x[:folded].reshape(-1, _ROWS_ABREAST * width)  # numpy is slow along short rows
        x = np.vstack([np.reshape([wide.min(axis=0), wide.max(axis=0)], (-1, width)), x[folded:]])
    return x.min(axis=0), x.max(axis=0)


def _estimate(sample: Sample, intercept: bool) -> LinearEstimate:
    rows = Observations.of_matrix(sample.x, sample.names, intercept, sample.y, sample.weights)
    return LinearEstimate.of(rows)
