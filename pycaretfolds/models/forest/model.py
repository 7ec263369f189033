"""`method="rf"`: its options, its grid, its fit and the final forest's summary."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import LARGEST_INTEGER, flag, whole_number
from pycaretfolds.core.arrays import Array, FloatArray, IntArray
from pycaretfolds.core.errors import InputError, quote_list, warn
from pycaretfolds.core.printable import Printable
from pycaretfolds.models.forest.fitted import GrownForest, grow_forest
from pycaretfolds.models.grids import check_range
from pycaretfolds.models.protocol import Candidate, FiniteFit, Fit, Model, Parity, Sample
from pycaretfolds.models.trees import level_counts, reject_many_levels
from pycaretfolds.rbase.stream import Stream

_MOST_TREES = 100_000
_MOST_LEVELS = 53
_LOG_SPACED_FROM = 500
_FEW_VALUES = 5


@dataclass(frozen=True)
class RandomForest(Model):
    """`ntree` trees on bootstrap samples, trying `mtry` columns per split, as R's `randomForest`.

    The rules are R's but the random draws are not, so scores differ as they do between R's seeds.
    A node of at most `nodesize` rows is not split: by default 5, or 1 for classes.
    `importance=True` makes `varImp` measure the error added by shuffling a column, in place of
    the purity it gains. `train(x, y)` splits a factor of up to 53 levels into two groups.
    As in R, a fit fails if its rows lack a class.
    """

    name = "rf"
    label = "Random Forest"
    parameters = ("mtry",)
    parity = Parity.STATISTICAL
    r_packages = ("randomForest",)
    input_kind = "codes"
    ignored_options = ("do_trace", "keep_inbag")

    ntree: int = 500
    nodesize: int | None = None
    importance: bool = False

    def __post_init__(self) -> None:
        whole_number("ntree", self.ntree, 1, _MOST_TREES)
        flag("importance", self.importance)
        if self.nodesize is not None:
            whole_number("nodesize", self.nodesize)

    def grid(self, sample: Sample, length: int, random: bool, stream: Stream) -> pd.DataFrame:
        width = len(sample.names)
        if random:
            values: Array = 1 + stream.indices(width, length, replace=True)
        elif length == 1:
            values = np.array([math.isqrt(width) if sample.classes else max(width // 3, 1)])
        elif width < _LOG_SPACED_FROM:
            values = np.linspace(2, width, min(length, width))
        else:
            # math.pow rounds as R does, which decides whether the last is `width` or one less.
            values = np.array([math.pow(2, e) for e in np.linspace(1, math.log2(width), length)])
        return pd.DataFrame({"mtry": pd.unique(values.astype(np.intp))})

    def prepared(self, sample: Sample, grid: pd.DataFrame, probabilities: bool) -> Model:
        check_range(grid, "mtry", 0)
        reject_many_levels(sample.names, level_counts(sample), _MOST_LEVELS, "rf")
        if not sample.classes and len(np.unique(sample.y)) <= _FEW_VALUES:
            warn(
                f"The outcome has {_FEW_VALUES} or fewer distinct values, and rf treats them as "
                'numbers. To classify, convert it with .astype("category").'
            )
        return self

    def simplest_first(self, grid: pd.DataFrame) -> IntArray:
        return np.argsort(grid["mtry"].to_numpy(float), kind="stable")

    def fit(
        self, sample: Sample, candidates: Sequence[Candidate], streams: Sequence[Stream]
    ) -> Fit:
        if sample.classes and len(absent := np.setdiff1d(range(len(sample.classes)), sample.y)):
            names = quote_list(np.take(sample.classes, absent))
            raise InputError(f"rf needs every class, but these training rows lack {names}.")
        asked, width = candidates[0]["mtry"], len(sample.names)
        mtry = min(max(round(float(asked)), 1), width)
        if not 1 <= asked <= width:
            warn(f"mtry = {asked:g} is not from 1 to the {width} columns, so {mtry} is used.")
        nodesize = int(self.nodesize or (1 if sample.classes else 5))
        seed = int(streams[0].indices(LARGEST_INTEGER, 1)[0])
        forest = grow_forest(sample, int(self.ntree), mtry, nodesize, seed)
        return ForestFit(forest, mtry, self.importance)


@dataclass(frozen=True, eq=False)
class ForestFit(FiniteFit):
    """A forest's mean or majority."""

    forest: GrownForest
    mtry: int
    shuffles: bool

    fails_on_gaps = True

    def predict(self, x: FloatArray, streams: Sequence[Stream]) -> Array:
        if self.forest.classes:
            return self.predict_with_probabilities(x, streams)[0]
        return self.forest.means(x).T

    def probabilities(self, x: FloatArray) -> FloatArray:
        return self.forest.means(x)[None]

    def predict_with_probabilities(
        self, x: FloatArray, streams: Sequence[Stream]
    ) -> tuple[Array, FloatArray]:
        shares = self.probabilities(x)
        return self._winners(shares), shares

    def _winners(self, shares: FloatArray) -> IntArray:
        """Break ties by lot, but by one fixed for the forest, so that predictions repeat."""
        order = np.random.RandomState(self.forest.seed).permutation(self.forest.classes)
        return order[shares[..., order].argmax(axis=-1)]

    def importance(self, sample: Sample) -> pd.DataFrame:
        table = self._measures(sample)
        if not (self.shuffles and sample.classes):
            return table.iloc[:, :1].set_axis(["Overall"], axis=1)
        table = table.iloc[:, :-2]
        if len(sample.classes) == 2:
            return pd.DataFrame(dict.fromkeys(sample.classes, table.mean(axis=1)))
        return table

    def _measures(self, sample: Sample) -> pd.DataFrame:
        rise, purity = "%IncMSE", "IncNodePurity"
        if sample.classes:
            rise, purity = "MeanDecreaseAccuracy", "MeanDecreaseGini"
        if not self.shuffles:
            return pd.DataFrame({purity: self.forest.purity}, index=list(sample.names))
        values = np.c_[self.forest.permutation_importance(sample), self.forest.purity]
        return pd.DataFrame(values, list(sample.names), [*sample.classes, rise, purity])

    def final_model(self, sample: Sample) -> "ForestSummary":
        means = self.forest.out_of_bag_means(sample)
        judged = ~np.isnan(means[:, 0])
        means, y, classes = means[judged], sample.y[judged], list(sample.classes)
        confusion, explained = None, None
        if classes:
            counts = np.zeros((len(classes), len(classes)), np.intp)
            np.add.at(counts, (y, self._winners(means)), 1)
            confusion = pd.DataFrame(counts, classes, classes)
            confusion["class.error"] = 1 - counts.diagonal() / confusion.sum(axis=1)
            error = float(pd.Series(self._winners(means) != y).mean())
        else:
            error = float(pd.Series((means[:, 0] - y) ** 2).mean())
            explained = 1 - error / (float(sample.y.var()) or math.nan)
        trees, measures = len(self.forest.roots), self._measures(sample)
        return ForestSummary(trees, self.mtry, error, explained, confusion, measures)


@dataclass(frozen=True, eq=False, repr=False)
class ForestSummary(Printable):
    """A forest, judged on each row by the trees that did not see it.

    `error` is the mean squared error, with `rsq`, or the share misclassified, with `confusion`
    (true classes in rows). `importance` is the table of randomForest's function of that name.
    """

    ntree: int
    mtry: int
    error: float
    rsq: float | None
    confusion: pd.DataFrame | None
    importance: pd.DataFrame

    def __str__(self) -> str:
        kind = "regression" if self.confusion is None else "classification"
        head = (
            f"               Type of random forest: {kind}\n"
            f"                     Number of trees: {self.ntree}\n"
            f"No. of variables tried at each split: {self.mtry}\n\n"
        )
        if self.rsq is not None:
            return (
                f"{head}          Mean of squared residuals: {self.error:.7g}\n"
                f"                    % Var explained: {round(100 * self.rsq, 2):g}"
            )
        return (
            f"{head}        OOB estimate of  error rate: {round(100 * self.error, 2):g}%\n"
            f"Confusion matrix:\n{self.confusion}"
        )
