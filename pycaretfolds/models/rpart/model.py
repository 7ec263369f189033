"""`method="rpart"`: its options, its grid and its fit."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import argument_error, one_of, whole_number
from pycaretfolds.core.arrays import Array, BoolArray, FloatArray, IntArray
from pycaretfolds.core.errors import InputError
from pycaretfolds.models.grids import check_range
from pycaretfolds.models.protocol import Candidate, Fit, Model, Parity, Sample
from pycaretfolds.models.rpart.fitted import GrownTree, Rules, grow_tree
from pycaretfolds.models.rpart.summary import TreeSummary, summarise
from pycaretfolds.models.trees import level_counts, reject_many_levels
from pycaretfolds.rbase.stream import Stream

_LIMITS = ("minsplit", "minbucket", "maxdepth")
_SET_BY_CARET = ("cp", "xval")
_DEEPEST = 30
_COMPETITORS = 4
# With three or more classes every grouping of the levels is tried, at every node.
_MOST_LEVELS_TO_GROUP = 24
# Each node weighs every class against every other.
_MOST_CLASSES = 5_000


@dataclass(frozen=True)
class Tree(Model):
    """One classification or regression tree, pruned at `cp`, as R's `rpart`.

    R's `control = rpart.control(minsplit = 10)` is `control={"minsplit": 10}`, which may also hold
    `minbucket` and `maxdepth`. Given bare, the three are refused, as caret ignores them.
    `parms={"split": "information"}` replaces Gini's index; priors and losses are not supported.
    `train(x, y)` splits a factor into two groups of levels; with three or more classes it may have
    at most 24 levels. A row that lacks a split's column follows its surrogate splits, as in R.
    """

    name = "rpart"
    label = "CART"
    parameters = ("cp",)
    parity = Parity.EXACT
    r_packages = ("rpart",)
    uses_weights = True
    breaks_ties = True
    shared_axis = "cp"
    input_kind = "codes"
    fits_gaps = True
    ignored_options = ("model",)

    control: Mapping[str, Any] | None = None
    parms: Mapping[str, Any] | None = None
    minsplit: int | None = None
    minbucket: int | None = None
    maxdepth: int | None = None

    def __post_init__(self) -> None:
        if bare := {
            name: getattr(self, name) for name in _LIMITS if getattr(self, name) is not None
        }:
            raise InputError(
                f"caret silently ignores a bare `{next(iter(bare))}`. Remove it to get R's "
                f"numbers, or pass control={bare}, which applies in both."
            )
        self._rules()

    def _rules(self) -> Rules:
        given = _settings("control", self.control, _LIMITS + _SET_BY_CARET)
        split = _settings("parms", self.parms, ("split",)).get("split", "gini")
        bucket = whole_number("minbucket", given["minbucket"]) if "minbucket" in given else 0
        minsplit = whole_number("minsplit", given.get("minsplit", 3 * bucket or Rules.minsplit))
        return Rules(
            minsplit,
            bucket or max(round(minsplit / 3), 1),
            whole_number("maxdepth", given.get("maxdepth", _DEEPEST), 1, _DEEPEST),
            one_of('parms["split"]', split, ("gini", "information")) == "information",
        )

    def grid(self, sample: Sample, length: int, random: bool, stream: Stream) -> pd.DataFrame:
        _check_levels(sample)
        if np.ptp(sample.y) == 0:
            raise InputError("rpart has no default grid for a constant outcome. Check the data.")
        tree = grow_tree(replace(sample, weights=None), Rules(), 0.0)
        cps, rows = tree.cp_table()["CP"].to_numpy(), int(tree.sizes[0])
        # R also cross-validates that tree, for nothing but these draws.
        stream.indices(rows, rows)
        if random:
            return pd.DataFrame({"cp": pd.unique(cps[stream.indices(len(cps), length, True)])})
        if len(cps) < length:
            return pd.DataFrame({"cp": np.linspace(cps.min(), cps.max(), length)})
        return pd.DataFrame({"cp": cps[:length]})

    def prepared(self, sample: Sample, grid: pd.DataFrame, probabilities: bool) -> Model:
        check_range(grid, "cp", 0)
        _check_levels(sample)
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
        return self._pruned(sample, float(cps.min()), cps)

    def fit_final(self, sample: Sample, candidate: Candidate, stream: Stream) -> Fit:
        # caret's final tree is grown in full and then pruned, which can leave other splits.
        return self._pruned(sample, 0.0, np.array([candidate["cp"]], float))

    def _pruned(self, sample: Sample, grown_to: float, cps: FloatArray) -> Fit:
        tree = grow_tree(sample, self._rules(), grown_to).pruned(float(cps.min()))
        if len(tree.inputs.priors) == 1:
            raise InputError(f"rpart fails, as in R, on rows that are all {sample.classes[0]!r}.")
        return PrunedTrees(tree, tree.stand_ins(cps))


@dataclass(frozen=True, eq=False)
class PrunedTrees(Fit):
    """One tree, read at several cps."""

    tree: GrownTree
    stand_ins: IntArray

    def can_predict(self, x: FloatArray) -> BoolArray:
        return np.ones(len(x), bool)

    def predict(self, x: FloatArray, streams: Sequence[Stream]) -> Array:
        values = self.tree.nodes.value[self._answering(x)]
        return values.astype(np.intp) if self.tree.records.totals.size else values

    def probabilities(self, x: FloatArray) -> FloatArray:
        return self.tree.shares[self._answering(x)]

    def _answering(self, x: FloatArray) -> IntArray:
        return self.stand_ins[:, self.tree.resting_nodes(x)]

    def importance(self, sample: Sample) -> pd.DataFrame:
        """Credit each split's improvement to its column, and likewise its nearest competitors."""
        gains = self.tree.records.improvements[self.tree.nodes.child > 0]
        places = np.argsort(-gains, axis=1, kind="stable").argsort(axis=1)
        totals = (gains * (places <= _COMPETITORS)).sum(axis=0)
        return pd.DataFrame({"Overall": totals}, index=list(sample.names))

    def final_model(self, sample: Sample) -> TreeSummary:
        return summarise(self.tree, sample)


def _settings(name: str, given: object, known: tuple[str, ...]) -> dict[str, Any]:
    if given is None:
        return {}
    if not isinstance(given, Mapping):
        raise argument_error(name, f"a dict with keys such as {known[0]!r}", given)
    return {one_of(f"each key of {name}", key, known): value for key, value in given.items()}


def _check_levels(sample: Sample) -> None:
    if len(sample.classes) > _MOST_CLASSES:
        raise InputError(
            f"rpart takes at most {_MOST_CLASSES:,} classes, but the outcome has "
            f"{len(sample.classes):,}. If it holds numbers, convert it with .astype(float); "
            "otherwise merge classes."
        )
    if len(sample.classes) > 2:
        method = "With three or more classes, rpart"
        reject_many_levels(sample.names, level_counts(sample), _MOST_LEVELS_TO_GROUP, method)
