"""Growing gbm's trees on a sample, and reading them after any number of rounds."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from pycaretfolds.core.arrays import FloatArray, IntArray
from pycaretfolds.core.errors import InputError
from pycaretfolds.core.threads import in_blocks
from pycaretfolds.models.boosting.kernel import (
    BERNOULLI,
    GAUSSIAN,
    LARGEST_EXPONENT,
    MULTINOMIAL,
    BoostingInput,
    boost,
)
from pycaretfolds.models.boosting.levels import LevelCoding
from pycaretfolds.models.protocol import CandidateError, Sample
from pycaretfolds.models.trees import Nodes, kernel_array, level_counts, row_weights
from pycaretfolds.rbase.stream import Stream

DISTRIBUTIONS = ("gaussian", "bernoulli", "multinomial")
MOST_TREES = 1_000_000
MOST_SPLITS = 49
MOST_LEVELS = 1024

_DRAWS_AT_ONCE = 2**20  # Ctrl-C cannot stop a kernel, so it returns this often
_CERTAIN = 700.0  # stands in for infinite log odds, when the rows hold one class of two


@dataclass(frozen=True)
class Settings:
    """gbm's arguments of the same names."""

    distribution: str
    n_trees: int
    interaction_depth: int
    n_minobsinnode: int
    shrinkage: float
    bag_fraction: float


@dataclass(frozen=True, eq=False)
class Trees:
    """A tree for each round and each of the `modelled` classes, or for [0] if there is one score.

    Each starts at one of `roots`. `gains` has the squared error that each node's split saves.
    """

    distribution: str
    initF: float
    nodes: Nodes
    gains: FloatArray
    roots: IntArray
    modelled: IntArray
    coding: LevelCoding

    @property
    def rounds(self) -> int:
        return len(self.roots) // len(self.modelled)

    def paths(self, x: FloatArray, rounds: int) -> Iterator[FloatArray]:
        """Yield the scores after each round, shaped (rounds, scores, rows), in blocks of rows."""
        roots = self.roots[: rounds * len(self.modelled)]
        for values in self.nodes.leaf_values(self.coding.apply(x), roots):
            yield values.reshape(rounds, len(self.modelled), -1).cumsum(axis=0)

    def scores(self, x: FloatArray, rounds: IntArray) -> FloatArray:
        """Return the scores after each of `rounds`, shaped (rounds, rows, scores)."""
        blocks = [path[rounds - 1] for path in self.paths(x, int(rounds.max()))]
        return self.initF + np.concatenate(blocks, axis=2).transpose(0, 2, 1)

    def influence(self, rounds: int, columns: int) -> FloatArray:
        """Add up each column's gains."""
        used = slice(len(self.gains) // self.rounds * rounds)
        return np.bincount(self.nodes.column[used], self.gains[used], columns).astype(np.float64)

    def deviances(self, sample: Sample) -> FloatArray:
        """Return gbm's mean deviance on these rows after each round."""
        targets, weights = _targets(sample, self.modelled), row_weights(sample)
        totals, start = np.zeros(self.rounds), 0
        for path in self.paths(sample.x, self.rounds):
            rows = slice(start, start := start + path.shape[2])
            totals += (self._losses(self.initF + path, targets[:, rows]) * weights[rows]).sum(
                axis=1
            )
        return np.asarray(totals / weights.sum())

    def _losses(self, scores: FloatArray, targets: FloatArray) -> FloatArray:
        if self.distribution == "gaussian":
            return np.asarray(np.square(targets[0] - scores[:, 0]))
        if self.distribution == "bernoulli":
            against = scores[:, 0] * (1 - 2 * targets[0])
            return np.asarray(2 * (np.maximum(against, 0) + np.log1p(np.exp(-np.abs(against)))))
        # R measures the probabilities that each round starts from.
        before = np.concatenate([np.zeros_like(scores[:1]), scores[:-1]])
        return np.asarray(np.logaddexp.reduce(before, axis=1) - (before * targets).sum(axis=1))


def bag_size(rows: int, bag_fraction: float, leaf_size: int) -> int:
    """Count the rows that each tree sees, which must be enough for a split."""
    if rows * bag_fraction <= 2 * leaf_size + 1:
        raise InputError(
            f"gbm needs rows * bag_fraction above 2 * n_minobsinnode + 1, but {rows} rows "
            f"give {rows * bag_fraction:g} and n_minobsinnode is {leaf_size}. "
            "Lower n_minobsinnode, or raise `bag_fraction`."
        )
    return int(rows * bag_fraction)


def in_fitting_order(sample: Sample, distribution: str) -> Sample:
    """For a multinomial, R moves each class's first row to the top, which changes its draws."""
    if distribution != "multinomial":
        return sample
    firsts = np.unique(sample.y, return_index=True)[1]
    return sample.take(np.r_[firsts, np.delete(np.arange(len(sample.y)), firsts)])


def grow_trees(
    sample: Sample, settings: Settings, stream: Stream, used: int | None = None
) -> Trees:
    """Boost on the first `used` rows, by default all. The levels and classes are all the rows'."""
    coding = LevelCoding.learn(sample)
    sample = in_fitting_order(coding.apply_to(sample), settings.distribution)
    is_multinomial = settings.distribution == "multinomial"
    modelled = np.unique(sample.y) if is_multinomial else np.zeros(1, np.intp)
    weights = row_weights(sample)
    sample = replace(sample, weights=weights * len(weights) / math.fsum(weights))
    inputs = _inputs(sample if used is None else sample.take(np.arange(used)), settings, modelled)
    start, (width, rows) = _starting_score(inputs), inputs.targets.shape
    scores, rounds, stride = np.full((width, rows), start), settings.n_trees, inputs.tree_size
    nodes = Nodes.blank(rounds * width * stride, inputs.levels)
    gains, plain_root = np.zeros(len(nodes.child)), False
    loop = boost.sized(rounds * width * inputs.columns.size * (2 * inputs.splits + 1))
    for done in range(0, rounds, block := _DRAWS_AT_ONCE // rows + 1):
        count, root = min(block, rounds - done), done * width * stride
        plain_root = loop(inputs, stream.state, count, scores, nodes, root, gains, plain_root)
    if inputs.distribution == MULTINOMIAL and scores.max() > LARGEST_EXPONENT:
        raise CandidateError(
            f"gbm diverged within {rounds} trees, where R's odds overflow. Lower shrinkage or "
            "n_trees, or raise n_minobsinnode.",
            rounds,
        )
    roots = stride * np.arange(rounds * width)
    return Trees(settings.distribution, start, nodes, gains, roots, modelled, coding)


def _targets(sample: Sample, modelled: IntArray) -> FloatArray:
    return kernel_array(sample.y == modelled[:, None] if sample.classes else sample.y[None])


def _inputs(sample: Sample, settings: Settings, modelled: IntArray) -> BoostingInput:
    columns, splits = kernel_array(sample.x.T), settings.interaction_depth
    return BoostingInput(
        columns=columns,
        order=_sorted_rows(columns),
        levels=level_counts(sample),
        targets=_targets(sample, modelled),
        weights=row_weights(sample),
        distribution=DISTRIBUTIONS.index(settings.distribution),
        bag_size=bag_size(len(sample.y), settings.bag_fraction, settings.n_minobsinnode),
        splits=splits,
        tree_size=1 + splits * (3 if np.isnan(columns).any() else 2),
        leaf_size=settings.n_minobsinnode,
        shrinkage=settings.shrinkage,
    )


def _sorted_rows(columns: FloatArray) -> IntArray:
    def sort(block: range) -> IntArray:
        return np.argsort(columns[block.start : block.stop], kind="stable").astype(np.uint32)

    return np.vstack(list(in_blocks(sort, len(columns), 20 * columns.size)))


def _starting_score(inputs: BoostingInput) -> float:
    total = np.cumsum(inputs.weights * inputs.targets[0])[-1]
    weight = np.cumsum(inputs.weights)[-1]
    if inputs.distribution == BERNOULLI:
        if not 0 < total < weight:
            return _CERTAIN if total else -_CERTAIN
        return math.log(total / (weight - total))
    return float(total / weight) if inputs.distribution == GAUSSIAN else 0.0


def chance(scores: FloatArray) -> FloatArray:
    """Turn log odds into probabilities."""
    with np.errstate(over="ignore"):
        return np.asarray(1 / (1 + np.exp(-scores)))
