"""The "glmnet" method: caret's grid, and one path per alpha to serve every lambda."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import number
from pycaretfolds.core.arrays import Array, BoolArray, FloatArray, IntArray
from pycaretfolds.models.glmnet.options import PathOptions
from pycaretfolds.models.glmnet.result import ElasticNetPath, coefficient_sizes
from pycaretfolds.models.glmnet.scores import class_probabilities, leading_classes, linear_scores
from pycaretfolds.models.glmnet.solver import PathSolver, check_sample
from pycaretfolds.models.grids import largest_first
from pycaretfolds.models.protocol import (
    Candidate,
    Fit,
    Fitter,
    Model,
    Parity,
    Sample,
    SharedWorkModel,
)
from pycaretfolds.rbase.stream import Stream


@dataclass(frozen=True)
class ElasticNet(PathOptions, SharedWorkModel):
    """R's ``glmnet``: linear, logistic or multinomial regression with an elastic-net penalty.

    ``alpha`` runs from 0 (ridge) to 1 (lasso) and ``lambda`` is the penalty's strength. As in
    caret, each alpha gets glmnet's own path, and a lambda is interpolated along it: one beyond
    the path's end, 0 included, gets the fit at that end.

    The options are glmnet's: ``standardize``, ``intercept``, ``penalty_factor``,
    ``lower_limits``, ``upper_limits``, ``nlambda``, ``lambda_min_ratio``, ``thresh``, ``maxit``
    and ``family``, which must be the one the outcome implies. As in caret, the default grid
    ignores them and the weights. ``finalModel`` is what ``glmnet`` returns for the chosen alpha.

    A new row needs only the predictors whose coefficients are not zero. Where classes tie, R's pick
    is rounding error, so there is no prediction and no score. Rounding also steers R among
    duplicate columns at ``alpha=1``, and with three or more separable classes at the smallest
    lambdas, where the fit here can be another that is as good.
    """

    name = "glmnet"
    label = "glmnet"
    parameters = ("alpha", "lambda")
    parity = Parity.EXACT
    r_packages = ("glmnet",)
    uses_weights = True
    shared_axis = "lambda"
    ignored_options = ("trace_it",)

    _classifies: bool = field(default=False, repr=False)

    @property
    def fits_on_threads(self) -> bool:  # type: ignore[override]
        """For numbers the time goes on BLAS, which has threads of its own."""
        return self._classifies

    def grid(self, sample: Sample, length: int, random: bool, stream: Stream) -> pd.DataFrame:
        if random:
            alphas, shares = stream.uniforms(length), stream.uniforms(length)
            return pd.DataFrame({"alpha": alphas, "lambda": 2 ** (-10 + 13 * shares)})
        unweighted = Sample(sample.x, sample.y, sample.names, sample.classes)
        lambdas = PathSolver(unweighted, PathOptions(nlambda=length + 2)).path(0.5).lambdas[1:-1]
        alphas = np.linspace(0.1, 1, length)
        return pd.DataFrame(
            {"alpha": np.tile(alphas, len(lambdas)), "lambda": np.repeat(lambdas, length)}
        )

    def prepared(self, sample: Sample, grid: pd.DataFrame, probabilities: bool) -> Model:
        self.check_family(len(sample.classes))
        self.check_options()
        for alpha in grid["alpha"].tolist():
            number("alpha", alpha, 0, 1)
        for strength in grid["lambda"].tolist():
            number("lambda", strength, 0)
        check_sample(sample)
        return replace(self, _classifies=bool(sample.classes))

    def simplest_first(self, grid: pd.DataFrame) -> IntArray:
        return np.lexsort((grid["alpha"].to_numpy(float), -grid["lambda"].to_numpy(float)))

    def scoring_order(self, grid: pd.DataFrame) -> IntArray:
        return largest_first(grid, "lambda")

    def seed_numbers(self, grid: pd.DataFrame) -> IntArray:
        return pd.factorize(grid["alpha"].to_numpy(float))[0]

    def fitter(self, sample: Sample) -> Fitter:
        options = PathOptions.among(vars(self))
        solver = PathSolver(sample, options)

        def fit(candidates: Sequence[Candidate], streams: Sequence[Stream]) -> Fit:
            alpha = float(candidates[0]["alpha"])
            lambdas = [float(candidate["lambda"]) for candidate in candidates]
            coefficients = solver.path(alpha, enough=min(lambdas)).at(lambdas)
            return ElasticNetFit(options, alpha, lambdas[0], coefficients, bool(sample.classes))

        return fit


@dataclass(frozen=True, eq=False)
class ElasticNetFit(Fit):
    """The coefficients for each candidate, shaped as a `Path` holds them."""

    options: PathOptions
    alpha: float
    first_lambda: float
    coefficients: FloatArray
    classifies: bool

    def can_predict(self, x: FloatArray) -> BoolArray:
        return np.ones(len(x), bool)

    def predict(self, x: Any, streams: Sequence[Stream]) -> Array:
        scores = linear_scores(self.coefficients, x)
        return leading_classes(scores, self.options.intercept) if self.classifies else scores[:, 0]

    def probabilities(self, x: Any) -> FloatArray:
        return class_probabilities(linear_scores(self.coefficients, x)).swapaxes(1, 2)

    def importance(self, sample: Sample) -> pd.DataFrame:
        return coefficient_sizes(self.coefficients[0], sample.names, sample.classes)

    def predictors(self, sample: Sample) -> Sequence[str]:
        columns = np.nonzero(self.coefficients[0, :, 1:])[1]
        return [sample.names[column] for column in pd.unique(columns)]

    def verified_coefficients(self, sample: Sample) -> pd.Series | None:
        table = self.final_model(sample).coef(self.first_lambda)
        return table.iloc[:, 0] if isinstance(table, pd.DataFrame) else None

    def final_model(self, sample: Sample) -> ElasticNetPath:
        path = PathSolver(sample, self.options).path(self.alpha)
        whole = ElasticNetPath.of(sample, path, self.options, self.alpha, {"alpha": self.alpha})
        return replace(whole, lambdaOpt=self.first_lambda)
