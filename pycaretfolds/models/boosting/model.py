"""`method="gbm"`: its options, its grid and its fit."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import argument_error, one_of, positive_number
from pycaretfolds.core.arrays import Array, BoolArray, FloatArray, IntArray
from pycaretfolds.models.boosting.result import GbmModel
from pycaretfolds.models.boosting.trees import (
    DISTRIBUTIONS,
    MOST_LEVELS,
    MOST_SPLITS,
    MOST_TREES,
    Settings,
    Trees,
    bag_size,
    chance,
    grow_trees,
)
from pycaretfolds.models.direct.schema import Schema
from pycaretfolds.models.grids import check_counts, check_range, largest_first, uniform_between
from pycaretfolds.models.protocol import Candidate, Fit, Model, Parity, Sample
from pycaretfolds.models.softmax import softmax
from pycaretfolds.models.trees import level_counts, reject_many_levels
from pycaretfolds.rbase.stream import Stream


@dataclass(frozen=True)
class GradientBoosting(Model):
    """Boosted trees of `interaction_depth` splits each, as R's `gbm`, on the rows that R draws.

    Each tree sees a share `bag_fraction` of the rows, which must be more than
    `2 * n_minobsinnode + 1` of them. `distribution` is "gaussian", "bernoulli" or "multinomial",
    and follows from the outcome. `train(x, y)`
    splits a factor into two groups of levels. Rows that lack a split's column get their own branch.
    """

    name = "gbm"
    label = "Stochastic Gradient Boosting"
    parameters = ("n_trees", "interaction_depth", "shrinkage", "n_minobsinnode")
    parity = Parity.EXACT
    r_packages = ("gbm",)
    uses_weights = True
    breaks_ties = True
    shared_axis = "n_trees"
    input_kind = "codes"
    fits_gaps = True
    fits_on_threads = True
    misaligns_weights = True
    ignored_options = ("keep_data",)

    bag_fraction: float = 0.5
    distribution: str | None = None

    def __post_init__(self) -> None:
        positive_number("bag_fraction", self.bag_fraction, high=1)
        if self.distribution is not None:
            one_of("distribution", self.distribution, DISTRIBUTIONS)

    def grid(self, sample: Sample, length: int, random: bool, stream: Stream) -> pd.DataFrame:
        if random:
            drawn = {
                "n_trees": uniform_between(1, 5000, length, stream).astype(np.intp),
                "interaction_depth": 1 + stream.indices(10, length, replace=True),
                "shrinkage": uniform_between(0.001, 0.6, length, stream),
                "n_minobsinnode": 5 + stream.indices(21, length, replace=True),
            }
            return pd.DataFrame(drawn)
        steps = np.arange(1, length + 1)
        sizes = {"n_trees": 50 * steps.repeat(length), "interaction_depth": np.tile(steps, length)}
        return pd.DataFrame(sizes).assign(shrinkage=0.1, n_minobsinnode=10)

    def prepared(self, sample: Sample, grid: pd.DataFrame, probabilities: bool) -> Model:
        for parameter in ("n_trees", "interaction_depth", "n_minobsinnode"):
            check_counts(grid, parameter)
        check_range(grid, "n_trees", 1, MOST_TREES)
        check_range(grid, "interaction_depth", 1, MOST_SPLITS)
        check_range(grid, "shrinkage", 0)
        reject_many_levels(sample.names, level_counts(sample), MOST_LEVELS, "gbm")
        self._distribution(sample)
        bag_size(len(sample.y), self.bag_fraction, int(grid["n_minobsinnode"].min()))
        return self

    def simplest_first(self, grid: pd.DataFrame) -> IntArray:
        return np.lexsort([grid[name] for name in ("shrinkage", "interaction_depth", "n_trees")])

    def scoring_order(self, grid: pd.DataFrame) -> IntArray:
        return largest_first(grid, "n_trees")

    def seed_numbers(self, grid: pd.DataFrame) -> IntArray:
        fits = grid.groupby(["shrinkage", "interaction_depth", "n_minobsinnode"])
        return fits.ngroup().to_numpy(np.intp)

    def _distribution(self, sample: Sample) -> str:
        suitable = {0: "gaussian", 2: "bernoulli"}.get(len(sample.classes), "multinomial")
        if self.distribution not in (None, suitable):
            outcome = f"{len(sample.classes)} classes" if sample.classes else "a numeric outcome"
            advice = " Leave it out, or change the outcome's type."
            raise argument_error(
                "distribution", f"{suitable!r} for {outcome}", self.distribution, advice
            )
        return suitable

    def fit(
        self, sample: Sample, candidates: Sequence[Candidate], streams: Sequence[Stream]
    ) -> Fit:
        counts, first = np.array([int(one["n_trees"]) for one in candidates]), candidates[0]
        settings = Settings(
            self._distribution(sample),
            int(counts.max()),
            int(first["interaction_depth"]),
            int(first["n_minobsinnode"]),
            float(first["shrinkage"]),
            self.bag_fraction,
        )
        return BoostedTrees(grow_trees(sample, settings, streams[0]), counts, len(sample.classes))


@dataclass(frozen=True, eq=False)
class BoostedTrees(Fit):
    """The trees, read after each of `n_trees` rounds."""

    trees: Trees
    n_trees: IntArray
    class_count: int

    def can_predict(self, x: FloatArray) -> BoolArray:
        return np.ones(len(x), bool)

    def predict(self, x: FloatArray, streams: Sequence[Stream]) -> Array:
        if not self.class_count:
            return self.trees.scores(x, self.n_trees)[:, :, 0]
        return self.predict_with_probabilities(x, streams)[0]

    def probabilities(self, x: FloatArray) -> FloatArray:
        scores = self.trees.scores(x, self.n_trees)
        if self.trees.distribution == "bernoulli":
            # As in caret, the second is 1 - first. Near 0, its rounding decides logLoss and ROC.
            first = chance(scores)
            return np.concatenate([first, 1 - first], axis=2)
        full = np.full((*scores.shape[:2], self.class_count), -np.inf)
        full[:, :, self.trees.modelled] = scores
        return softmax(full)

    def predict_with_probabilities(
        self, x: FloatArray, streams: Sequence[Stream]
    ) -> tuple[Array, FloatArray]:
        shares = self.probabilities(x)
        return shares.argmax(axis=2), shares

    def importance(self, sample: Sample) -> pd.DataFrame:
        return self.final_model(sample).varImp()

    def predictors(self, sample: Sample) -> Sequence[str]:
        influence = self.final_model(sample).influence()
        return list(influence.index[influence > 0])

    def final_model(self, sample: Sample) -> GbmModel:
        return GbmModel(Schema.of(sample), self.trees, sample, len(sample.y))
