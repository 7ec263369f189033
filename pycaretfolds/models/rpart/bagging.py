"""`method="treebag"`: rpart's trees on bootstrap samples (Breiman, 1996), as ipred grows them."""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, overload

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import abbreviated, public, whole_number
from pycaretfolds.core.arrays import Array, BoolArray, FloatArray, IntArray
from pycaretfolds.core.errors import InputError
from pycaretfolds.core.threads import in_threads
from pycaretfolds.metrics.classification import agreement, class_margins
from pycaretfolds.metrics.regression import regression_scores
from pycaretfolds.models.direct.fit import DirectFit
from pycaretfolds.models.direct.schema import Schema
from pycaretfolds.models.protocol import Candidate, Fit, Model, Sample
from pycaretfolds.models.rpart.control import Rules, rules_of, settings_of
from pycaretfolds.models.rpart.fitted import GrownTree
from pycaretfolds.models.rpart.growth import Grower, check_levels, rows_with_a_predictor
from pycaretfolds.models.rpart.model import CartModel
from pycaretfolds.rbase.stream import Seed, Stream, drawing_from

_FOR_CLASSES = {"minsplit": 2, "cp": 0, "xval": 0}
_MOST_TREES = 100_000
_SCORES = ["RMSE", "Rsquared", "Accuracy", "Kappa"]


@dataclass(frozen=True)
class BaggedTrees(CartModel):
    """`nbagg` trees, each on a bootstrap sample, as ipred's `bagging`.

    By default class trees are grown in full, and regression trees have rpart's defaults. A
    `control` replaces all of that with rpart's defaults and its own settings, as in R.
    Probabilities are shares of the trees' votes, and a tied vote is settled at random.
    """

    name = "treebag"
    label = "Bagged CART"
    r_packages = ("ipred", "e1071")
    has_out_of_bag = True
    ignored_options = ("keepX",)

    nbagg: int = 25

    def prepared(self, sample: Sample, grid: pd.DataFrame, probabilities: bool) -> Model:
        whole_number("nbagg", self.nbagg, high=_MOST_TREES)
        check_levels(sample)
        return self

    def fit(
        self, sample: Sample, candidates: Sequence[Candidate], streams: Sequence[Stream]
    ) -> Fit:
        return self._bag(sample, streams[0], with_rivals=False)

    def fit_final(self, sample: Sample, candidate: Candidate, stream: Stream) -> Fit:
        return self._bag(sample, stream, with_rivals=True)

    def _bag(self, sample: Sample, stream: Stream, with_rivals: bool) -> "Bag":
        default = _FOR_CLASSES if sample.classes else {"xval": 0}
        settings = settings_of(default if self.control is None else self.control)
        rules = rules_of(settings if with_rivals else settings | {"maxcompete": 0})
        kept, count = rows_with_a_predictor(sample), int(self.nbagg)
        # R first grows a tree on all rows. It cross-validates each tree, for nothing but the draws.
        size, folds = (
            len(kept),
            0 if np.ndim(settings["xval"]) or not settings["xval"] else len(kept),
        )
        stream.indices(size, folds)
        drawn = np.empty((count, size), np.int32)
        for rows in drawn:
            rows[:] = kept[stream.indices(size, size, replace=True)] if count > 1 else kept
            stream.indices(size, folds)
        bags = Bags(replace(sample, labels=None, source=None), drawn, rules, settings["cp"])
        return Bag(bags.grow(all_surrogates=bool(np.isnan(sample.x).any())), bags)

    def out_of_bag_scores(
        self, sample: Sample, candidate: Candidate, stream: Stream
    ) -> Mapping[str, float]:
        """caret scores each tree on its own, and gives the mean and sd of those scores."""
        if len(rows_with_a_predictor(sample)) < len(sample.y):
            raise InputError(
                "caret's out-of-bag scores for treebag take the wrong rows when some row lacks "
                "every predictor. Drop such rows first."
            )
        bag = self._bag(sample, stream, with_rivals=False)
        left_out = [
            np.flatnonzero(np.bincount(rows, minlength=len(rows)) == 0) for rows in bag.bags.drawn
        ]
        pairs = zip(bag.trees, left_out, strict=True)
        pred = np.concatenate([tree.predict(sample.x[rows]) for tree, rows in pairs])[None]
        obs, offsets = sample.y[np.concatenate(left_out)], np.cumsum([0, *map(len, left_out)])
        if sample.classes:
            scores = agreement(class_margins(pred, obs, offsets, len(sample.classes)))
        else:
            scores = regression_scores(pred, obs, offsets)
        table = pd.DataFrame({name: values[0] for name, values in scores.items()}).filter(_SCORES)
        summaries = pd.concat([table.mean(), table.std().add_suffix("SD")])
        return {str(name): value for name, value in summaries.items()}


@dataclass(frozen=True, eq=False)
class Bags:
    """The training rows, those `drawn` for each tree, and how the trees are grown."""

    sample: Sample
    drawn: IntArray
    rules: Rules
    cp: float

    def grow(self, all_surrogates: bool) -> tuple[GrownTree, ...]:
        def tree_of(rows: IntArray) -> GrownTree:
            return Grower.of(self.sample.take(rows), self.rules, self.cp).grow(all_surrogates).tree

        steps = self.drawn.size * len(self.sample.names)
        return tuple(in_threads(tree_of, list(self.drawn), steps))


@dataclass(frozen=True, eq=False)
class Bag(Fit):
    """The trees. If new rows have gaps, `bags` grows them again with all their surrogates."""

    trees: tuple[GrownTree, ...]
    bags: Bags

    @functools.cached_property
    def in_full(self) -> tuple[GrownTree, ...]:
        return self.trees if self.trees[0].all_surrogates else self.bags.grow(all_surrogates=True)

    def can_predict(self, x: FloatArray) -> BoolArray:
        # R drops a row that lacks every predictor, and the later rows' answers then shift.
        return np.asarray(~np.isnan(x).all(axis=1))

    @property
    def fails_on_gaps(self) -> bool:
        return True

    def predict(self, x: FloatArray, streams: Sequence[Stream]) -> Array:
        if self.bags.sample.classes:
            return self.predict_with_probabilities(x, streams)[0]
        return _averages(self._trees_for(x), x)[None]

    def probabilities(self, x: FloatArray) -> FloatArray:
        return _averages(self._trees_for(x), x)[None]

    def predict_with_probabilities(
        self, x: FloatArray, streams: Sequence[Stream]
    ) -> tuple[Array, FloatArray]:
        shares = self.probabilities(x)
        return _winners(shares[0], streams[0])[None], shares

    def _trees_for(self, x: FloatArray) -> Sequence[GrownTree]:
        return self.in_full if np.isnan(x).any() else self.trees

    def importance(self, sample: Sample) -> pd.DataFrame:
        return _importance(self.trees, sample.names)

    def predictors(self, sample: Sample) -> Sequence[str]:
        used = (column for tree in self.in_full for column in tree.columns_used())
        return [sample.names[column] for column in dict.fromkeys(used)]

    def final_model(self, sample: Sample) -> "BaggedModel":
        return BaggedModel(Schema.of(sample), self.in_full)


def _importance(trees: Sequence[GrownTree], names: Sequence[str]) -> pd.DataFrame:
    return pd.DataFrame(
        {"Overall": np.mean([tree.credits() for tree in trees], axis=0)}, list(names)
    )


def _averages(trees: Sequence[GrownTree], x: FloatArray) -> FloatArray:
    """Return each row's mean prediction, or each class's share of its votes."""
    classes = len(trees[0].class_weights)
    totals, rows = np.zeros((len(x), classes) if classes else len(x)), np.arange(len(x))
    for tree in trees:
        if classes:
            totals[rows, tree.predict(x)] += 1
        else:
            totals += tree.predict(x)
    return totals / len(trees)


def _winners(shares: FloatArray, stream: Stream) -> IntArray:
    """Return the class with most votes. Each tie takes one draw among the tied."""
    is_best = shares == shares.max(axis=1, keepdims=True)
    counts, places = is_best.sum(axis=1), np.zeros(len(shares), np.intp)
    tied = np.flatnonzero(counts > 1)
    places[tied] = stream.samples(counts[tied], np.ones(len(tied)))
    return np.asarray((is_best.cumsum(axis=1) > places[:, None]).argmax(axis=1))


@dataclass(frozen=True, eq=False, repr=False)
class BaggedModel(DirectFit):
    """The ``finalModel`` of "treebag"."""

    predicts_gaps = True

    trees: tuple[GrownTree, ...]

    @overload
    def predict(
        self, newdata: object, type: Literal["class"] = ..., *, seed: Seed = ...
    ) -> "pd.Series[Any]": ...
    @overload
    def predict(
        self, newdata: object, type: Literal["prob"], *, seed: Seed = ...
    ) -> pd.DataFrame: ...
    @public
    def predict(self, newdata: object, type: str = "class", *, seed: Seed = None) -> Any:
        """Return the mean prediction, or the majority's class, or with "prob" the votes' shares."""
        wants_shares = abbreviated("type", type, ("class", "prob")) == "prob"
        rows = self.schema.read(newdata, gaps=True)
        averages = _averages(self.trees, rows.x)
        if not self.schema.classes:
            return rows.numbers(averages)
        with drawing_from(seed) as stream:
            return (
                rows.table(averages) if wants_shares else rows.classes(_winners(averages, stream))
            )

    def varImp(self, scale: bool = True) -> pd.DataFrame:
        """Average the trees' importances."""
        return _importance(self.trees, self.schema.names)

    def verified_parts(self) -> Mapping[str, object]:
        return {"nbagg": len(self.trees)}

    def __str__(self) -> str:
        kind = "classification" if self.schema.classes else "regression"
        if len(self.trees) == 1:
            return f"\n{kind.capitalize()} tree"
        return f"\nBagging {kind} trees with {len(self.trees)} bootstrap replications"
