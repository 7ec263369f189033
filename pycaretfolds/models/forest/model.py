"""`method="rf"`: its grid, its fits and its out-of-bag scores."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pycaretfolds.core.arrays import Array, FloatArray, IntArray
from pycaretfolds.core.errors import InputError
from pycaretfolds.metrics.classification import agreement, class_margins
from pycaretfolds.models.forest.growth import Forest, ForestRecord, Nursery
from pycaretfolds.models.forest.result import RandomForestFit, forest_result
from pycaretfolds.models.forest.settings import ForestSettings, default_mtry
from pycaretfolds.models.forest.trees import most_voted
from pycaretfolds.models.grids import check_range
from pycaretfolds.models.protocol import Candidate, FiniteFit, Fitter, Model, Parity, Sample
from pycaretfolds.rbase.stream import Stream

_LOG_SPACED_FROM = 500


@dataclass(frozen=True)
class RandomForest(ForestSettings, Model):
    """`ntree` trees on bootstrap samples, trying `mtry` columns per split, as R's `randomForest`.

    `importance=True` makes `varImp` measure the error added by shuffling a column, in place of
    the purity it gains. `train(x, y)` splits a factor of up to 53 levels into two groups.
    As in R, a fit fails if its rows lack a class.
    """

    name = "rf"
    label = "Random Forest"
    parameters = ("mtry",)
    parity = Parity.EXACT
    r_packages = ("randomForest",)
    input_kind = "codes"
    ignored_options = ("do_trace", "keep_forest")
    cuts_text = True
    has_out_of_bag = True
    fits_on_threads = True
    breaks_ties = True

    def grid(self, sample: Sample, length: int, random: bool, stream: Stream) -> pd.DataFrame:
        width = len(sample.names)
        if random:
            values: Array = 1 + stream.indices(width, length, replace=True)
        elif length == 1:
            values = np.array([default_mtry(sample)])
        elif width < _LOG_SPACED_FROM:
            values = np.linspace(2, width, min(length, width))
        else:
            # math.pow rounds as R does, which decides whether the last is `width` or one less.
            values = np.array([math.pow(2, e) for e in np.linspace(1, math.log2(width), length)])
        return pd.DataFrame({"mtry": pd.unique(values.astype(np.intp))})

    def prepared(self, sample: Sample, grid: pd.DataFrame, probabilities: bool) -> Model:
        check_range(grid, "mtry", 0)
        self.check(sample)
        return self

    def simplest_first(self, grid: pd.DataFrame) -> IntArray:
        return np.argsort(grid["mtry"].to_numpy(float), kind="stable")

    def fitter(self, sample: Sample) -> Fitter:
        if self.strata is not None and self.is_stratified:
            raise InputError(
                "caret does not resample `strata`, so R gives each row the stratum of another. "
                'Leave it out to stratify by class, or use trainControl("oob").'
            )
        nursery = Nursery(sample, self)
        return lambda candidates, streams: ForestFit(
            nursery.forest(candidates[0]["mtry"], streams[0])
        )

    def fit(
        self, sample: Sample, candidates: Sequence[Candidate], streams: Sequence[Stream]
    ) -> "JudgedFit":
        return JudgedFit(*Nursery(sample, self).judged_forest(candidates[0]["mtry"], streams[0]))

    def out_of_bag_scores(
        self, sample: Sample, candidate: Candidate, stream: Stream
    ) -> Mapping[str, float]:
        record = self.fit(sample, [candidate], [stream]).record
        error = record.errors[-1, 0]
        if not sample.classes:
            return {"RMSE": math.sqrt(error), "Rsquared": record.explained(sample.y)[-1]}
        everything = np.array([0, len(sample.y)])
        margins = class_margins(record.predicted[None], sample.y, everything, len(sample.classes))
        return {"Accuracy": 1 - error, "Kappa": agreement(margins)["Kappa"].item()}


@dataclass(frozen=True, eq=False)
class ForestFit(FiniteFit):
    """A forest's mean or majority."""

    forest: Forest

    fails_on_gaps = True

    def predict(self, x: FloatArray, streams: Sequence[Stream]) -> Array:
        if len(self.forest.cutoff):
            return self.predict_with_probabilities(x, streams)[0]
        return self.forest.means(x).T

    def probabilities(self, x: FloatArray) -> FloatArray:
        return self.forest.means(x)[None]

    def predict_with_probabilities(
        self, x: FloatArray, streams: Sequence[Stream]
    ) -> tuple[Array, FloatArray]:
        shares = self.forest.means(x)
        return most_voted(shares, self.forest.cutoff, streams[0])[None], shares[None]

    def predictors(self, sample: Sample) -> Sequence[str]:
        return [sample.names[column] for column in self.forest.columns_used()]


@dataclass(frozen=True, eq=False)
class JudgedFit(ForestFit):
    """A forest, with what its trees say about the rows they did not see."""

    record: ForestRecord

    def importance(self, sample: Sample) -> pd.DataFrame:
        return self.final_model(sample).varImp()

    def final_model(self, sample: Sample) -> RandomForestFit:
        shown = {"ntree": self.forest.ntree, "mtry": self.forest.mtry}
        return forest_result(self.forest, self.record, sample, shown)
