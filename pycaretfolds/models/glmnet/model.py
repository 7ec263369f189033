"""The "glmnet" method: caret's grid, and one path per alpha to serve every lambda."""

import weakref
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import number
from pycaretfolds.core.arrays import Array, FloatArray, IntArray
from pycaretfolds.core.errors import warn
from pycaretfolds.models.glmnet.options import Options
from pycaretfolds.models.glmnet.result import ElasticNetPath
from pycaretfolds.models.glmnet.solver import Solver, check_sample
from pycaretfolds.models.protocol import Candidate, Fit, Model, Parity, Sample
from pycaretfolds.rbase.stream import Stream

# Log odds this close differ by rounding error alone.
_TIED_SCORES = 1e-12

# Every alpha is fitted to one sample before the next sample comes, so one entry is enough.
_latest_solver: weakref.WeakKeyDictionary[Sample, tuple[Options, Solver]] = (
    weakref.WeakKeyDictionary()
)


def _solver_for(sample: Sample, options: Options) -> Solver:
    entry = _latest_solver.get(sample)
    if entry is None or entry[0] is not options:
        _latest_solver.clear()
        entry = _latest_solver[sample] = options, Solver(sample, options)
    return entry[1]


@dataclass(frozen=True)
class ElasticNet(Options, Model):
    """R's ``glmnet``: linear, logistic or multinomial regression with an elastic-net penalty.

    ``alpha`` runs from 0 (ridge) to 1 (lasso) and ``lambda`` is the penalty's strength. As in
    caret, each alpha gets glmnet's own path, and a lambda is interpolated along it: one beyond
    the path's end, 0 included, gets the fit at that end.

    The options are glmnet's: ``standardize``, ``intercept``, ``penalty_factor``,
    ``lower_limits``, ``upper_limits``, ``nlambda``, ``lambda_min_ratio``, ``thresh``, ``maxit``
    and ``family``, which must be the one the outcome implies. As in caret, the default grid
    ignores them and the weights. ``finalModel`` holds the whole path, with ``coef(s)``.

    Rounding error steers R in three cases, which can differ here: classes that tie exactly,
    duplicate columns at ``alpha=1``, and three or more separable classes at the smallest lambdas.
    """

    name = "glmnet"
    label = "glmnet"
    parameters = ("alpha", "lambda")
    parity = Parity.EXACT
    uses_weights = True
    shared_axis = "lambda"

    def grid(self, sample: Sample, length: int, random: bool, stream: Stream) -> pd.DataFrame:
        if random:
            alphas, shares = stream.uniforms(length), stream.uniforms(length)
            return pd.DataFrame({"alpha": alphas, "lambda": 2 ** (-10 + 13 * shares)})
        unweighted = Sample(sample.x, sample.y, sample.names, sample.classes)
        lambdas = Solver(unweighted, Options(nlambda=length + 2)).path(0.5).lambdas[1:-1]
        alphas = np.linspace(0.1, 1, length)
        return pd.DataFrame(
            {"alpha": np.tile(alphas, len(lambdas)), "lambda": np.repeat(lambdas, length)}
        )

    def prepared(self, sample: Sample, grid: pd.DataFrame, probabilities: bool) -> Model:
        self.check_options(sample)
        for alpha in grid["alpha"].tolist():
            number("alpha", alpha, 0, 1)
        for strength in grid["lambda"].tolist():
            number("lambda", strength, 0)
        check_sample(sample)
        return self

    def simplest_first(self, grid: pd.DataFrame) -> IntArray:
        return np.lexsort((grid["alpha"].to_numpy(float), -grid["lambda"].to_numpy(float)))

    def seed_numbers(self, grid: pd.DataFrame) -> IntArray:
        return pd.factorize(grid["alpha"].to_numpy(float))[0]

    def fit(
        self, sample: Sample, candidates: Sequence[Candidate], streams: Sequence[Stream]
    ) -> "ElasticNetFit":
        alpha = float(candidates[0]["alpha"])
        lambdas = [float(candidate["lambda"]) for candidate in candidates]
        path = _solver_for(sample, self).path(alpha, enough=min(lambdas))
        return ElasticNetFit(self, alpha, lambdas[0], path.at(lambdas), bool(sample.classes))


@dataclass(frozen=True, eq=False)
class ElasticNetFit(Fit):
    """The coefficients for each candidate, shaped as a `Path` holds them."""

    options: Options
    alpha: float
    first_lambda: float
    coefficients: FloatArray
    classifies: bool

    def _scores(self, x: FloatArray) -> FloatArray:
        """Return (candidates, classes, rows). The first of two classes always scores 0."""
        candidates, levels, width = self.coefficients.shape
        flat = self.coefficients.reshape(-1, width)
        scores: FloatArray = (flat[:, 1:] @ x.T + flat[:, :1]).reshape(candidates, levels, len(x))
        if self.classifies and levels == 1:
            return np.concatenate([np.zeros_like(scores), scores], axis=1)
        return scores

    def predict(self, x: Any, streams: Sequence[Stream]) -> Array:
        scores = self._scores(x)
        if not self.classifies:
            return scores[:, 0]
        leading = scores >= scores.max(axis=1, keepdims=True) - _TIED_SCORES
        if np.count_nonzero(leading) > leading[:, 0].size:
            warn(
                "glmnet: classes are tied, as when a large lambda leaves no predictor and the "
                "classes are balanced. The first is predicted; in R, rounding error picks one."
            )
        return np.asarray(leading.argmax(axis=1))

    def probabilities(self, x: Any) -> FloatArray:
        scores = self._scores(x)
        odds = np.exp(scores - scores.max(axis=1, keepdims=True))
        return np.moveaxis(odds / odds.sum(axis=1, keepdims=True), 1, 2)

    def importance(self, sample: Sample) -> pd.DataFrame:
        sizes = np.abs(self.coefficients[0, :, 1:]).T
        columns = sample.classes if sizes.shape[1] > 1 else ("Overall",)
        return pd.DataFrame(sizes, index=list(sample.names), columns=list(columns))

    def final_model(self, sample: Sample) -> ElasticNetPath:
        path = Solver(sample, self.options).path(self.alpha)
        return ElasticNetPath(path, self.alpha, self.first_lambda, sample.names, sample.classes)
