"""Linear regression with R's treatment of aliased columns."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import flag
from pycaretfolds.core.arrays import FloatArray, IntArray
from pycaretfolds.core.errors import InputError
from pycaretfolds.models.linear_rows import LinearRows
from pycaretfolds.models.linear_shortcut import linear_shortcut, warn_aliased
from pycaretfolds.models.protocol import Candidate, Fit, Model, Parity, Sample, Shortcut
from pycaretfolds.rbase.least_squares import independent_columns, solve_least_squares
from pycaretfolds.rbase.stream import Stream
from pycaretfolds.resampling.folds import Folds


@dataclass(frozen=True)
class LinearRegression(Model):
    """Least squares, as R's `lm`. `finalModel` is a statsmodels result with R's term names."""

    name = "lm"
    label = "Linear Regression"
    parameters = ("intercept",)
    tasks = ("regression",)
    parity = Parity.EXACT
    has_probabilities = False
    uses_weights = True
    takes = "dummies"

    def grid(self, sample: Sample, length: int, random: bool, stream: Stream) -> pd.DataFrame:
        return pd.DataFrame({"intercept": [True]})

    def prepared(self, sample: Sample, grid: pd.DataFrame, probabilities: bool) -> Model:
        for value in grid["intercept"].tolist():
            flag("intercept", value)
        return self

    def fit(
        self, sample: Sample, candidates: Sequence[Candidate], streams: Sequence[Stream]
    ) -> Fit:
        problem = LinearProblem.of(sample, candidates[0]["intercept"])
        coefficients = solve_least_squares(problem.weighted(problem.x), problem.weighted(problem.y))
        return problem.fit_with(coefficients)

    def shortcut(
        self, sample: Sample, candidates: Sequence[Candidate], folds: Folds
    ) -> Shortcut | None:
        if len(candidates) > 1:
            return None
        rows = LinearRows(list(sample.x.T), sample.y, candidates[0]["intercept"], sample.weights)
        return linear_shortcut(rows, sample.names, folds)


@dataclass(frozen=True, eq=False)
class LinearFit(Fit):
    """Coefficients by R's term names, NaN where aliased."""

    terms: tuple[str, ...]
    values: FloatArray
    intercept: bool

    def predict(self, x: Any, streams: Sequence[Stream]) -> FloatArray:
        values = np.where(np.isnan(self.values), 0, self.values)
        predictions: FloatArray = x @ values[1:] + values[0] if self.intercept else x @ values
        return predictions[np.newaxis]

    def final_model(self, sample: Sample) -> Any:
        return LinearProblem.of(sample, self.intercept).statsmodels_results()

    def importance(self, sample: Sample) -> pd.DataFrame:
        overall = self.final_model(sample).tvalues.abs().iloc[int(self.intercept) :]
        return pd.DataFrame({"Overall": overall})


@dataclass(frozen=True, eq=False)
class LinearProblem:
    """A model matrix, its intercept included, on the rows that carry weight."""

    x: FloatArray
    y: FloatArray
    weights: FloatArray | None
    terms: tuple[str, ...]
    intercept: bool
    rows: IntArray

    @classmethod
    def of(cls, sample: Sample, intercept: bool) -> "LinearProblem":
        rows = np.arange(len(sample.y))
        if sample.weights is not None and not sample.weights.all():
            rows = np.flatnonzero(sample.weights)
            sample = sample.take(rows)
        if not len(rows):
            raise InputError("There are no complete rows with weight to fit.")
        x = np.column_stack([np.ones(len(rows)), sample.x]) if intercept else sample.x
        terms = ("(Intercept)",) * intercept + sample.names
        return cls(x, sample.y, sample.weights, terms, intercept, rows)

    def weighted(self, values: FloatArray) -> FloatArray:
        return values if self.weights is None else (values.T * np.sqrt(self.weights)).T

    def fit_with(self, coefficients: FloatArray) -> LinearFit:
        warn_aliased([self.terms[position] for position in np.flatnonzero(np.isnan(coefficients))])
        return LinearFit(self.terms, coefficients, self.intercept)

    def statsmodels_fit(self) -> tuple[LinearFit, float]:
        """Fit with statsmodels, and return the fit and R's `summary()$r.squared`."""
        coefficients = np.full(len(self.terms), np.nan)
        if not self.x.any():
            return self.fit_with(coefficients), 0.0
        kept, lengths, results = self._scaled_results()
        coefficients[kept] = results.params / lengths
        with np.errstate(all="ignore"):  # a constant response has no R²
            explained = float(results.rsquared) if len(kept) > self.intercept else 0.0
        return self.fit_with(coefficients), explained if np.isfinite(explained) else np.nan

    def statsmodels_results(
        self, labels: pd.Index | None = None, response: str | None = "y"
    ) -> Any:
        """Return statsmodels' results in the data's own units, without the aliased columns."""
        kept, lengths, scaled = self._scaled_results()
        index = self.rows if labels is None else labels[self.rows]
        table = pd.DataFrame(self.x[:, kept], index, [self.terms[position] for position in kept])
        model = self._model(pd.Series(self.y, index, name=response), table)
        # model.fit() would decompose the badly scaled matrix, so its findings are set here.
        model.pinv_wexog = scaled.model.pinv_wexog / lengths[:, np.newaxis]
        model.normalized_cov_params = scaled.normalized_cov_params / np.outer(lengths, lengths)
        model.rank = len(kept)
        model.wexog_singular_values = np.linalg.svd(model.wexog, compute_uv=False)
        results = type(scaled._results)(model, scaled.params / lengths, model.normalized_cov_params)
        return type(scaled)(results)

    def _scaled_results(self) -> tuple[IntArray, FloatArray, Any]:
        """statsmodels' pinv is R's fit only without aliased columns, and at unit length."""
        weighted = self.weighted(self.x)
        kept = independent_columns(weighted)
        if not len(kept):
            raise InputError("There is no intercept and every predictor is zero: nothing to fit.")
        largest = np.abs(weighted).max(axis=0)[kept]  # keeps the squares in range
        lengths = largest * np.linalg.norm(weighted[:, kept] / largest, axis=0)
        return kept, lengths, self._model(self.y, self.x[:, kept] / lengths).fit()

    def _model(self, y: Any, x: Any) -> Any:
        from statsmodels.regression.linear_model import OLS, WLS

        if self.weights is None:
            return OLS(y, x, hasconst=self.intercept)
        return WLS(y, x, self.weights, hasconst=self.intercept)
