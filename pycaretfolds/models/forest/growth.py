"""Growing a forest. Its trees follow each other, as each draws where the last one stopped."""

import functools
import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from pycaretfolds.core.arrays import Array, BoolArray, FloatArray, IntArray
from pycaretfolds.core.errors import InputError
from pycaretfolds.core.threads import stop_if_abandoned
from pycaretfolds.metrics.classification import ratio
from pycaretfolds.models.forest import classification
from pycaretfolds.models.forest.classification import Classes, grow_classification_trees
from pycaretfolds.models.forest.grower import Grower
from pycaretfolds.models.forest.out_of_bag import Judge
from pycaretfolds.models.forest.proximity import proximities
from pycaretfolds.models.forest.quicksort import MOST_WAITING
from pycaretfolds.models.forest.regression import grow_regression_trees
from pycaretfolds.models.forest.regression_splits import Numbers
from pycaretfolds.models.forest.row_lists import Predictors, RowLists
from pycaretfolds.models.forest.settings import ForestSettings, class_cutoff, usable_mtry
from pycaretfolds.models.forest.trees import Trees
from pycaretfolds.models.protocol import Sample
from pycaretfolds.models.trees import kernel_array, level_counts
from pycaretfolds.rbase import extended
from pycaretfolds.rbase.stream import Stream

_STEPS_PER_ROW_AND_COLUMN = 10
# Ctrl-C is noticed between batches of trees.
_SECONDS_PER_BATCH = 0.05
_NODES_PER_BATCH = 2**20
_FAILURES = {
    classification.ONE_CLASS: (
        f"{classification.MOST_SAMPLES} samples in a row had only one class, as can happen in R. "
        "Raise `sampsize`, or give it a number for each class."
    ),
    classification.NO_SPLIT: (
        f"{classification.MOST_ROOTS:,} trees in a row found no split, and R would keep trying. "
        "Remove the constant predictors, raise `mtry`, or make `classwt` less extreme."
    ),
}


@dataclass(frozen=True, eq=False)
class Forest:
    """All that predicts. `levels` counts each factor's levels. Regression has an empty `cutoff`.

    Where a column `is_ordered`, the trees cut its codes as R has them, from 1. That matters, as
    R can use one column's cut on another.
    """

    trees: Trees
    levels: IntArray
    is_ordered: BoolArray
    cutoff: FloatArray
    mtry: int

    @property
    def ntree(self) -> int:
        return len(self.trees.roots) - 1

    def totals(self, x: FloatArray) -> FloatArray:
        """Return each row's votes per class, or the sum of its predictions as one column."""
        x = x + self.is_ordered if self.is_ordered.any() else x
        return self.trees.totals(x, self.levels, len(self.cutoff))

    def means(self, x: FloatArray) -> FloatArray:
        """Return each row's share of the votes per class, or its prediction as one column."""
        return self.totals(x) / self.ntree

    def columns_used(self) -> IntArray:
        """List the columns that some node splits."""
        return np.unique(self.trees.column[self.trees.child > 0])


@dataclass(frozen=True, eq=False)
class ForestRecord:
    """What growing a forest showed about its training rows and columns.

    `errors` has a row per tree, and `rises` one per column: each with a value for all rows, then
    one per class. The rises, from shuffling the column, are None unless they were asked for. Of
    each row, `times` counts the trees that left it out, whose `votes` make its `predicted` class
    or value: -1 or NaN if there is none.
    """

    errors: FloatArray
    times: IntArray
    votes: FloatArray | None
    predicted: Array
    purity: FloatArray
    rises: FloatArray | None
    rises_sd: FloatArray | None
    inbag: IntArray | None
    proximity: FloatArray | None

    def explained(self, y: FloatArray) -> FloatArray:
        """Return the share of a numeric outcome's variance that is explained after each tree."""
        shares: FloatArray = 1 - ratio(
            self.errors[:, 0], extended.variance(y) * (len(y) - 1) / len(y)
        )
        return shares


class Nursery:
    """Grows forests on one set of training rows, whose columns are sorted once for them all."""

    def __init__(self, sample: Sample, settings: ForestSettings) -> None:
        self._sample, self._settings = sample, settings
        if sample.classes:
            self._class_weights = settings.class_weights(sample)
            if (sample.x == sample.x[0]).all():
                raise InputError("No predictor varies in these training rows. R's rf would hang.")
        self._centre = 0.0 if sample.classes else float(extended.mean(sample.y))
        self._y = kernel_array(sample.y - self._centre)
        self._is_ordered = np.isin(np.arange(len(sample.names)), list(sample.ordered or ()))
        columns = np.add(sample.x.T, self._is_ordered[:, None], order="C")
        self._predictors = Predictors.of(columns, level_counts(sample))

    def forest(self, mtry: float, stream: Stream) -> Forest:
        """Grow a forest that is only to predict."""
        return self._grow(self._grower(mtry, stream), self._judge(keeps_score=False))[0]

    def judged_forest(self, mtry: float, stream: Stream) -> tuple[Forest, ForestRecord]:
        """Grow a forest, and judge it on the rows that each tree left out."""
        settings, grower, judge = self._settings, self._grower(mtry, stream), self._judge(True)
        keeps_inbag = settings.keep_inbag or settings.proximity
        inbag = np.zeros((int(settings.ntree), len(self._y)), np.int32) if keeps_inbag else None
        forest, errors = self._grow(grower, judge, inbag)
        rises = rises_sd = proximity = None
        if judge.shuffles:
            rises, squares = judge.rises / forest.ntree
            with np.errstate(invalid="ignore"):  # equal rises can round below 0, as in R
                rises_sd = np.sqrt((squares - rises * rises) / forest.ntree)
        if inbag is not None and settings.proximity:
            counted = (inbag == 0) | (not settings.oob_prox)
            proximity = proximities(forest.trees, self._predictors, counted)
        has_classes = bool(self._sample.classes)
        means = np.where(judge.times, judge.totals[:, 0] + self._centre, np.nan)
        return forest, ForestRecord(
            errors,
            judge.times,
            votes=judge.totals if has_classes else None,
            predicted=judge.winners if has_classes else means,
            purity=grower.gains / forest.ntree,
            rises=rises,
            rises_sd=rises_sd,
            inbag=inbag if settings.keep_inbag else None,
            proximity=proximity,
        )

    def _grow(
        self, grower: Grower, judge: Judge, inbag: IntArray | None = None
    ) -> tuple[Forest, FloatArray]:
        """Return the forest and its errors, and fill `inbag` with each tree's row counts."""
        ntree = int(self._settings.ntree)
        steps = _STEPS_PER_ROW_AND_COLUMN * len(self._y) * (grower.mtry + 2) * ntree
        grow_batch = self._batch_grower(grower, judge, steps)
        most = _NODES_PER_BATCH // grower.most_nodes + 1 if inbag is None else 1
        errors, batches, done, count = np.zeros((ntree, 1 + len(judge.cutoff))), [], 0, 1
        while done < ntree:
            stop_if_abandoned()
            trees, started = Trees.blank(count, grower.most_nodes), time.perf_counter()
            if failure := grow_batch(trees, errors[done : done + count]):
                raise InputError(_FAILURES[failure])
            seconds = max(time.perf_counter() - started, 1e-6)
            batches.append(trees := trees.trimmed())
            trees.value[trees.child == 0] += self._centre
            if inbag is not None:
                inbag[done] = grower.bag.counts
            done += count
            count = min(int(count * _SECONDS_PER_BATCH / seconds) + 1, most, ntree - done)
        trees = Trees.joined(batches)
        return Forest(trees, judge.levels, self._is_ordered, judge.cutoff, grower.mtry), errors

    def _judge(self, keeps_score: bool) -> Judge:
        settings, classes = self._settings, self._sample.classes
        shuffles = (1 if classes else int(settings.nPerm)) if settings.importance else 0
        columns, levels = self._predictors.columns, self._predictors.levels
        cutoff = class_cutoff(settings.cutoff, classes)
        return Judge.of(columns, levels, self._y, cutoff, keeps_score, shuffles)

    def _grower(self, asked_mtry: float, stream: Stream) -> Grower:
        settings, predictors = self._settings, self._predictors
        bag, width = settings.bag(self._sample), len(predictors.levels)
        mtry = usable_mtry(asked_mtry, width)
        most_nodes, most_keys = (
            settings.most_nodes(len(bag.drawn)),
            max(len(bag.drawn), *predictors.levels),
        )
        return Grower(
            predictors,
            mtry,
            int(settings.nodesize or (1 if self._sample.classes else 5)),
            most_nodes,
            stream.state,
            gains=np.zeros(width),
            bag=bag,
            lists=RowLists.of(predictors, mtry, most_nodes),
            pool=np.zeros(width, np.int64),
            keys=np.zeros(most_keys),
            order=np.zeros(most_keys, np.uint32),
            waiting=np.zeros((MOST_WAITING, 2), np.int64),
        )

    def _batch_grower(
        self, grower: Grower, judge: Judge, steps: int
    ) -> Callable[[Trees, FloatArray], int | None]:
        if self._sample.classes:
            classes = Classes.of(self._sample.y, self._class_weights, grower)
            return functools.partial(grow_classification_trees.sized(steps), grower, classes, judge)
        numbers = Numbers.of(self._y, grower)
        return functools.partial(grow_regression_trees.sized(steps), grower, numbers, judge)
