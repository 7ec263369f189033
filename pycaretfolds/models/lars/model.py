"""The "ridge", "lasso" and "enet" methods: caret's grids, and one path for every fraction."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import flag
from pycaretfolds.core.arrays import FloatArray, IntArray
from pycaretfolds.core.errors import warn
from pycaretfolds.models.grids import check_range, uniform_between
from pycaretfolds.models.lars.aliasing import CAUSE
from pycaretfolds.models.lars.fitted import LeastAngleFit
from pycaretfolds.models.lars.path import KnotFinder
from pycaretfolds.models.magnitude import reject_huge
from pycaretfolds.models.protocol import (
    Candidate,
    CandidateError,
    Fit,
    Fitter,
    Model,
    Parity,
    Sample,
    SharedWorkModel,
)
from pycaretfolds.rbase.stream import Stream


@dataclass(frozen=True)
class _LeastAngleModel(SharedWorkModel):
    tasks = ("regression",)
    parity = Parity.EXACT
    r_packages = ("elasticnet",)
    has_probabilities = False

    def prepared(self, sample: Sample, grid: pd.DataFrame, probabilities: bool) -> Model:
        if "lambda" in grid:
            check_range(grid, "lambda", 0)
        if "fraction" in grid:
            check_range(grid, "fraction", 0, 1)
        reject_huge(sample.x)
        reject_huge(sample.y)
        return self

    def fitter(self, sample: Sample) -> Fitter:
        finder = self._finder(sample)

        def fit(candidates: Sequence[Candidate], streams: Sequence[Stream]) -> Fit:
            ridge = float(candidates[0].get("lambda", 0))
            fractions = tuple(float(candidate.get("fraction", 1)) for candidate in candidates)
            knots = finder.knots(ridge)
            if knots.aliasing is not None:
                if knots.aliasing.spoils(np.array(fractions)).all():
                    raise CandidateError(CAUSE)
                warn(
                    "Only the end of the path is scored, and only for rows like the training "
                    f"rows. {CAUSE}"
                )
            return LeastAngleFit(knots, ridge, fractions)

        return fit

    def _finder(self, sample: Sample) -> KnotFinder:
        return KnotFinder(sample, normalize=True, intercept=True)


@dataclass(frozen=True)
class Ridge(_LeastAngleModel):
    """Ridge regression as R's elasticnet has it: the end of ``enet``'s path.

    ``lambda`` applies to predictors of unit length, and the slopes are then multiplied by
    1 + ``lambda``. For the textbook's ridge, use "glmnet" with ``alpha=0``.
    """

    name = "ridge"
    label = "Ridge Regression"
    parameters = ("lambda",)

    def grid(self, sample: Sample, length: int, random: bool, stream: Stream) -> pd.DataFrame:
        return pd.DataFrame({"lambda": _lambdas(length, random, stream)})

    def simplest_first(self, grid: pd.DataFrame) -> IntArray:
        return np.argsort(-grid["lambda"].to_numpy(float), stable=True)


@dataclass(frozen=True)
class Lasso(_LeastAngleModel):
    """The lasso, by least-angle regression.

    ``fraction`` is the slopes' L1 norm over that of least squares. Predictors are centred unless
    ``intercept=False``, and scaled to unit length unless ``normalize=False``.
    """

    normalize: bool = True
    intercept: bool = True

    name = "lasso"
    label = "The lasso"
    parameters = ("fraction",)
    shared_axis = "fraction"

    def __post_init__(self) -> None:
        flag("normalize", self.normalize)
        flag("intercept", self.intercept)

    def grid(self, sample: Sample, length: int, random: bool, stream: Stream) -> pd.DataFrame:
        fractions = stream.uniforms(length) if random else np.linspace(0.1, 0.9, length)
        return pd.DataFrame({"fraction": fractions})

    def simplest_first(self, grid: pd.DataFrame) -> IntArray:
        return np.argsort(grid["fraction"].to_numpy(float), stable=True)

    def scoring_order(self, grid: pd.DataFrame) -> IntArray:
        return self.simplest_first(grid)[::-1]

    def seed_numbers(self, grid: pd.DataFrame) -> IntArray:
        return np.zeros(len(grid), np.intp)

    def _finder(self, sample: Sample) -> KnotFinder:
        return KnotFinder(sample, self.normalize, self.intercept)


@dataclass(frozen=True)
class LeastAngleNet(_LeastAngleModel):
    """Zou and Hastie's elastic net: "lasso"'s ``fraction``, on top of "ridge"'s ``lambda``."""

    name = "enet"
    label = "Elasticnet"
    parameters = ("fraction", "lambda")
    shared_axis = "fraction"

    def grid(self, sample: Sample, length: int, random: bool, stream: Stream) -> pd.DataFrame:
        lambdas = _lambdas(length, random, stream)
        if random:
            return pd.DataFrame({"fraction": stream.uniforms(length), "lambda": lambdas})
        fractions = np.linspace(0.05, 1, length)
        return pd.DataFrame(
            {"fraction": np.repeat(fractions, length), "lambda": np.tile(lambdas, length)}
        )

    def simplest_first(self, grid: pd.DataFrame) -> IntArray:
        return np.lexsort((-grid["lambda"].to_numpy(float), grid["fraction"].to_numpy(float)))

    def scoring_order(self, grid: pd.DataFrame) -> IntArray:
        return np.argsort(-grid["fraction"].to_numpy(float), stable=True)

    def seed_numbers(self, grid: pd.DataFrame) -> IntArray:
        return np.unique(-grid["lambda"].to_numpy(float), return_inverse=True)[1]


def _lambdas(length: int, random: bool, stream: Stream) -> FloatArray:
    if random:
        return np.array([10.0**power for power in uniform_between(-5, 1, length, stream).tolist()])
    return np.array([0.0, *(10.0**power for power in np.linspace(-1, -4, length - 1).tolist())])
