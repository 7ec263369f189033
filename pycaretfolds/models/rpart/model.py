"""`method="rpart"` and `"rpart2"`: their options, their grids and their fit."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from pycaretfolds.core.arrays import Array, BoolArray, FloatArray, IntArray
from pycaretfolds.core.errors import InputError
from pycaretfolds.models.grids import check_counts, check_range
from pycaretfolds.models.protocol import Candidate, Fit, Model, Parity, Sample
from pycaretfolds.models.rpart.control import DEEPEST, Rules, rules_of, settings_of
from pycaretfolds.models.rpart.fitted import GrownTree
from pycaretfolds.models.rpart.growth import Grower, check_levels
from pycaretfolds.models.rpart.result import RpartTree
from pycaretfolds.rbase.stream import Stream


@dataclass(frozen=True)
class CartModel(Model):
    """What the methods that grow rpart's trees share."""

    parity = Parity.EXACT
    r_packages: ClassVar[tuple[str, ...]] = ("rpart",)
    breaks_ties = True
    input_kind = "codes"
    fits_gaps = True

    control: Mapping[str, Any] | None = None
    minsplit: int | None = None
    minbucket: int | None = None
    maxdepth: int | None = None

    def __post_init__(self) -> None:
        limits = {"minsplit": self.minsplit, "minbucket": self.minbucket, "maxdepth": self.maxdepth}
        if bare := {name: value for name, value in limits.items() if value is not None}:
            raise InputError(
                f"caret silently ignores a bare `{next(iter(bare))}`. Remove it to get R's "
                f"numbers, or pass control={bare}, which applies in both."
            )
        self._rules()

    def _rules(self) -> Rules:
        return rules_of(settings_of(self.control))


@dataclass(frozen=True)
class Tree(CartModel):
    """One classification or regression tree, pruned at `cp`, as R's `rpart`.

    `control` and `parms` are those of `rpart`, but caret sets `cp` and `xval`. Given bare,
    `minsplit`, `minbucket` and `maxdepth` are refused, as caret ignores them.
    `train(x, y)` splits a factor into two groups of levels; with three or more classes it may have
    at most 24 levels. A row that lacks a split's column follows its surrogate splits, as in R.
    """

    name = "rpart"
    label = "CART"
    parameters = ("cp",)
    uses_weights = True
    fits_on_threads = True
    shared_axis = "cp"
    ignored_options = ("model",)

    parms: Mapping[str, Any] | None = None

    def _rules(self) -> Rules:
        return rules_of(settings_of(self.control), self.parms)

    def grid(self, sample: Sample, length: int, random: bool, stream: Stream) -> pd.DataFrame:
        cps = self._full_table(sample, stream)["CP"].to_numpy()
        if random:
            return pd.DataFrame({"cp": pd.unique(cps[stream.indices(len(cps), length, True)])})
        if len(cps) < length:
            return pd.DataFrame({"cp": np.linspace(cps.min(), cps.max(), length)})
        return pd.DataFrame({"cp": cps[:length]})

    def _full_table(self, sample: Sample, stream: Stream) -> pd.DataFrame:
        """Return the cp table that caret takes its default candidates from."""
        check_levels(sample)
        if np.ptp(sample.y) == 0:
            raise InputError(
                f"{self.name} has no default grid for a constant outcome. Check the data."
            )
        grower = Grower.of(replace(sample, weights=None), Rules(maxcompete=0), 0.0)
        # R also cross-validates that tree, for nothing but these draws.
        stream.indices(len(grower.kept), len(grower.kept))
        return grower.grow(all_surrogates=False).tree.cp_table()

    def prepared(self, sample: Sample, grid: pd.DataFrame, probabilities: bool) -> Model:
        check_range(grid, "cp", 0)
        check_levels(sample)
        return self

    def simplest_first(self, grid: pd.DataFrame) -> IntArray:
        return np.argsort(-grid["cp"].to_numpy(float), kind="stable")

    def scoring_order(self, grid: pd.DataFrame) -> IntArray:
        return np.argsort(grid["cp"].to_numpy(), stable=True)

    def seed_numbers(self, grid: pd.DataFrame) -> IntArray:
        return np.zeros(len(grid), np.intp)

    def fit(
        self, sample: Sample, candidates: Sequence[Candidate], streams: Sequence[Stream]
    ) -> Fit:
        cps = np.array([candidate["cp"] for candidate in candidates], float)
        grower = Grower.of(sample, replace(self._rules(), maxcompete=0), cps.min())
        tree = grower.grow(all_surrogates=bool(grower.inputs.has_gaps.any())).tree
        return PrunedTrees(tree, tree.stand_ins(cps), grower)

    def fit_final(self, sample: Sample, candidate: Candidate, stream: Stream) -> Fit:
        # caret's final tree is grown in full and then pruned, which can leave other splits.
        grower = Grower.of(sample, self._rules(), 0.0)
        return PrunedTrees.single(grower.grow(False).tree.pruned(float(candidate["cp"])), grower)


@dataclass(frozen=True)
class TreeByDepth(Tree):
    """One tree of at most `maxdepth` levels, as caret's "rpart2". Its options are rpart's.

    As in caret, each resample grows only the deepest tree of the grid. For a smaller `maxdepth`,
    that tree is pruned to about that many splits, whereas the final tree has that many levels.
    """

    name = "rpart2"
    parameters = ("maxdepth",)
    shared_axis = "maxdepth"

    def grid(self, sample: Sample, length: int, random: bool, stream: Stream) -> pd.DataFrame:
        splits = self._full_table(sample, stream)["nsplit"].to_numpy()
        if not len(depths := splits[(splits > 0) & (splits <= DEEPEST)]):
            raise InputError(
                "rpart2 has no default grid, as a tree of these rows has no split. Give a "
                '`tuneGrid`, and for a small table control={"minsplit": 5}.'
            )
        if not random:
            return pd.DataFrame({"maxdepth": depths[:length]})
        # R's sample takes a single number for all those up to it.
        depths = np.arange(depths[0]) + 1 if len(depths) == 1 else depths
        return pd.DataFrame(
            {"maxdepth": pd.unique(depths[stream.indices(len(depths), length, True)])}
        )

    def prepared(self, sample: Sample, grid: pd.DataFrame, probabilities: bool) -> Model:
        check_counts(grid, "maxdepth")
        check_range(grid, "maxdepth", 1, DEEPEST)
        check_levels(sample)
        return self

    def simplest_first(self, grid: pd.DataFrame) -> IntArray:
        return np.argsort(grid["maxdepth"].to_numpy(), stable=True)

    def scoring_order(self, grid: pd.DataFrame) -> IntArray:
        return self.simplest_first(grid)[::-1]

    def fit(
        self, sample: Sample, candidates: Sequence[Candidate], streams: Sequence[Stream]
    ) -> Fit:
        depths = np.array([int(candidate["maxdepth"]) for candidate in candidates])
        grower = self._grower(sample, replace(self._rules(), maxcompete=0), int(depths.max()))
        tree = grower.grow(all_surrogates=bool(grower.inputs.has_gaps.any())).tree
        steps, splits, _ = tree.steps()
        if len(splits) == 1 and len(depths) > 1:
            raise InputError("rpart2 fails, as in caret, where the tree has no split to prune.")
        cps = _cps_at(depths, splits, steps * (1 / (tree.records.risk[0] or 1)))
        cps[depths == depths.max()] = -np.inf
        return PrunedTrees(tree, tree.stand_ins(cps), grower)

    def fit_final(self, sample: Sample, candidate: Candidate, stream: Stream) -> Fit:
        grower = self._grower(sample, self._rules(), int(candidate["maxdepth"]))
        return PrunedTrees.single(grower.grow(all_surrogates=False).tree, grower)

    def _grower(self, sample: Sample, rules: Rules, depth: int) -> Grower:
        return Grower.of(sample, replace(rules, maxdepth=depth), settings_of(self.control)["cp"])


def _cps_at(wanted: IntArray, splits: IntArray, cps: FloatArray) -> FloatArray:
    """Interpolate the cp for each number of splits. Past the last, nothing is to be pruned."""
    before = splits.searchsorted(wanted, "right") - 1
    after = np.minimum(before + 1, len(splits) - 1)
    share = (wanted - splits[before]) / np.maximum(splits[after] - splits[before], 1)
    return np.asarray(cps[before] + (cps[after] - cps[before]) * share)


@dataclass(frozen=True, eq=False)
class PrunedTrees(Fit):
    """One tree, read at several cps. If new rows have gaps, `grower` finds all its surrogates."""

    tree: GrownTree
    stand_ins: IntArray
    grower: Grower

    @classmethod
    def single(cls, tree: GrownTree, grower: Grower) -> "PrunedTrees":
        return cls(tree, np.arange(len(tree.sizes))[None], grower)

    def in_full(self) -> GrownTree:
        return (
            self.tree if self.tree.all_surrogates else self.grower.in_full.tree.pruned(self.tree.cp)
        )

    def can_predict(self, x: FloatArray) -> BoolArray:
        return np.ones(len(x), bool)

    def predict(self, x: FloatArray, streams: Sequence[Stream]) -> Array:
        return self.tree.values(self._answering(x))

    def probabilities(self, x: FloatArray) -> FloatArray:
        return self.tree.shares[self._answering(x)]

    def _answering(self, x: FloatArray) -> IntArray:
        tree = self.in_full() if np.isnan(x).any() else self.tree
        return self.stand_ins[:, tree.resting_nodes(x)]

    def importance(self, sample: Sample) -> pd.DataFrame:
        return pd.DataFrame({"Overall": self.tree.credits()}, index=list(sample.names))

    def predictors(self, sample: Sample) -> Sequence[str]:
        return [sample.names[column] for column in self.in_full().columns_used()]

    def final_model(self, sample: Sample) -> RpartTree:
        return RpartTree.of(self.grower, sample).prune(self.tree.cp)
