"""`method="gbm"`: its options, its grid and its fit."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import argument_error, number, one_of
from pycaretfolds.core.arrays import Array, BoolArray, FloatArray, IntArray
from pycaretfolds.core.errors import InputError
from pycaretfolds.core.printable import Printable
from pycaretfolds.models.boosting.kernel import (
    BERNOULLI,
    GAUSSIAN,
    LARGEST_EXPONENT,
    MULTINOMIAL,
    BoostingInput,
    boost,
)
from pycaretfolds.models.boosting.levels import LevelCoding
from pycaretfolds.models.grids import check_counts, check_range, largest_first, uniform_between
from pycaretfolds.models.protocol import Candidate, CandidateError, Fit, Model, Parity, Sample
from pycaretfolds.models.softmax import softmax
from pycaretfolds.models.trees import (
    Nodes,
    kernel_array,
    level_counts,
    reject_many_levels,
    row_weights,
)
from pycaretfolds.rbase.stream import Stream

DISTRIBUTIONS = ("gaussian", "bernoulli", "multinomial")

_MOST_TREES = 1_000_000
_MOST_SPLITS = 49
_MOST_LEVELS = 1024
_DRAWS_AT_ONCE = 2**20  # Ctrl-C cannot stop a kernel, so it returns this often
_CERTAIN = 700.0  # stands in for infinite log odds, when the rows hold one class of two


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
    misaligns_weights = True
    ignored_options = ("keep_data",)

    bag_fraction: float = 0.5
    distribution: str | None = None

    def __post_init__(self) -> None:
        if number("bag_fraction", self.bag_fraction, 0, 1) == 0:
            raise argument_error("bag_fraction", "above 0", self.bag_fraction)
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
        check_range(grid, "n_trees", 1, _MOST_TREES)
        check_range(grid, "interaction_depth", 1, _MOST_SPLITS)
        check_range(grid, "shrinkage", 0)
        reject_many_levels(sample.names, level_counts(sample), _MOST_LEVELS, "gbm")
        self._distribution(sample)
        self._bag_size(len(sample.y), int(grid["n_minobsinnode"].min()))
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

    def _bag_size(self, rows: int, leaf_size: int) -> int:
        if rows * self.bag_fraction <= 2 * leaf_size + 1:
            raise InputError(
                f"gbm needs rows * bag_fraction above 2 * n_minobsinnode + 1, but {rows} rows "
                f"give {rows * self.bag_fraction:g} and n_minobsinnode is {leaf_size}. "
                "Lower n_minobsinnode in `tuneGrid`, or raise `bag_fraction`."
            )
        return int(rows * self.bag_fraction)

    def fit(
        self, sample: Sample, candidates: Sequence[Candidate], streams: Sequence[Stream]
    ) -> Fit:
        counts = np.array([int(candidate["n_trees"]) for candidate in candidates])
        coding = LevelCoding.learn(sample)
        inputs, modelled = self._inputs(coding.apply_to(sample), candidates[0])
        start, (width, rows) = _starting_score(inputs), inputs.targets.shape
        scores, influence = np.full((width, rows), start), np.zeros(len(sample.names))
        rounds, stride = int(counts.max()), inputs.tree_size
        nodes = Nodes.blank(rounds * width * stride, inputs.levels)
        loop = boost.sized(rounds * width * inputs.columns.size * (2 * inputs.splits + 1))
        state, plain_root = streams[0].state, False
        for done in range(0, rounds, block := _DRAWS_AT_ONCE // rows + 1):
            count, root = min(block, rounds - done), done * width * stride
            plain_root = loop(inputs, state, count, scores, nodes, root, influence, plain_root)
        if inputs.distribution == MULTINOMIAL and scores.max() > LARGEST_EXPONENT:
            raise CandidateError(
                f"gbm diverged within {rounds} trees, where R's odds overflow. Lower shrinkage or "
                "n_trees, or raise n_minobsinnode.",
                rounds,
            )
        roots = stride * np.arange(rounds * width)
        distribution, classes = DISTRIBUTIONS[inputs.distribution], len(sample.classes)
        named = pd.Series(influence, index=list(sample.names))
        return BoostedTrees(
            distribution, counts, named, start, nodes, roots, modelled, classes, coding
        )

    def _inputs(self, sample: Sample, candidate: Candidate) -> tuple[BoostingInput, IntArray]:
        """Also return the classes that have a score, or [0] for a numeric outcome."""
        distribution, modelled = self._distribution(sample), np.zeros(1, np.intp)
        if distribution == "multinomial":
            # R moves each class's first row to the top, which changes the rows that it draws.
            modelled, firsts = np.unique(sample.y, return_index=True)
            sample = sample.take(np.r_[firsts, np.delete(np.arange(len(sample.y)), firsts)])
        columns, weights = kernel_array(sample.x.T), row_weights(sample)
        leaf_size, splits = int(candidate["n_minobsinnode"]), int(candidate["interaction_depth"])
        inputs = BoostingInput(
            columns=columns,
            order=np.argsort(columns, kind="stable").astype(np.uint32),
            levels=level_counts(sample),
            targets=kernel_array(
                sample.y == modelled[:, None] if sample.classes else sample.y[None]
            ),
            weights=weights * len(weights) / math.fsum(weights),
            distribution=DISTRIBUTIONS.index(distribution),
            bag_size=self._bag_size(len(weights), leaf_size),
            splits=splits,
            tree_size=1 + splits * (3 if np.isnan(columns).any() else 2),
            leaf_size=leaf_size,
            shrinkage=float(candidate["shrinkage"]),
        )
        return inputs, modelled


def _starting_score(inputs: BoostingInput) -> float:
    total = np.cumsum(inputs.weights * inputs.targets[0])[-1]
    weight = np.cumsum(inputs.weights)[-1]
    if inputs.distribution == BERNOULLI:
        if not 0 < total < weight:
            return _CERTAIN if total else -_CERTAIN
        return math.log(total / (weight - total))
    return float(total / weight) if inputs.distribution == GAUSSIAN else 0.0


@dataclass(frozen=True, eq=False, repr=False)
class BoostedTrees(Fit, Printable):
    """The trees, read after each of `n_trees` rounds. `influence` adds up each column's gains."""

    distribution: str
    n_trees: IntArray
    influence: pd.Series
    initF: float
    nodes: Nodes
    roots: IntArray
    modelled: IntArray
    class_count: int
    coding: LevelCoding

    def can_predict(self, x: FloatArray) -> BoolArray:
        return np.ones(len(x), bool)

    def predict(self, x: FloatArray, streams: Sequence[Stream]) -> Array:
        if not self.class_count:
            return self._scores(x)[:, :, 0]
        return self.predict_with_probabilities(x, streams)[0]

    def probabilities(self, x: FloatArray) -> FloatArray:
        scores = self._scores(x)
        if self.distribution == "bernoulli":
            # As in caret, the second is 1 - first. Near 0, its rounding decides logLoss and ROC.
            with np.errstate(over="ignore"):
                first = 1 / (1 + np.exp(-scores))
            return np.concatenate([first, 1 - first], axis=2)
        full = np.full((*scores.shape[:2], self.class_count), -np.inf)
        full[:, :, self.modelled] = scores
        return softmax(full)

    def predict_with_probabilities(
        self, x: FloatArray, streams: Sequence[Stream]
    ) -> tuple[Array, FloatArray]:
        shares = self.probabilities(x)
        return shares.argmax(axis=2), shares

    def _scores(self, x: FloatArray) -> FloatArray:
        """Return scores shaped (candidates, rows, modelled classes)."""
        blocks = [
            values.reshape(-1, len(self.modelled), values.shape[1]).cumsum(axis=0)[self.n_trees - 1]
            for values in self.nodes.leaf_values(self.coding.apply(x), self.roots)
        ]
        return self.initF + np.concatenate(blocks, axis=2).transpose(0, 2, 1)

    def importance(self, sample: Sample) -> pd.DataFrame:
        return self.influence.to_frame("Overall")

    def __str__(self) -> str:
        return (
            f"A gradient boosted model with {self.distribution} loss function.\n"
            f"{self.n_trees.max()} iterations were performed.\n"
            f"There were {len(self.influence)} predictors of which "
            f"{np.count_nonzero(self.influence)} had non-zero influence."
        )
