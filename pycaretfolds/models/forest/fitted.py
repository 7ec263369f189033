"""A grown forest: its votes, and what its trees say about the rows they did not see."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from pycaretfolds.core.arrays import FloatArray, IntArray
from pycaretfolds.models.forest.kernel import MODULUS, ForestInput, grow
from pycaretfolds.models.protocol import Sample
from pycaretfolds.models.trees import Nodes, kernel_array, level_counts


@dataclass(frozen=True, eq=False)
class GrownForest:
    """`purity` is each column's mean gain per tree. `seed` gives the bootstrap samples again."""

    nodes: Nodes
    roots: IntArray
    purity: FloatArray
    classes: int
    seed: int

    def means(self, x: FloatArray) -> FloatArray:
        """Return each row's share of the votes per class, or its mean prediction as one column."""
        sums = [self._added(values) for values in self.nodes.leaf_values(x, self.roots)]
        return np.concatenate(sums) / len(self.roots)

    def _added(self, values: FloatArray) -> FloatArray:
        if not self.classes:
            return values.sum(axis=0)[:, None]
        cells = values.astype(np.intp) + self.classes * np.arange(values.shape[1])
        votes = np.bincount(cells.ravel(), minlength=self.classes * values.shape[1])
        return votes.reshape(-1, self.classes).astype(float)

    def _out_of_bag(self, size: int) -> Iterator[tuple[IntArray, IntArray]]:
        """Yield each tree's root, shaped for `descend`, and the rows that it did not see."""
        for root, (counts, _) in zip(self.roots, _bootstraps(self.seed, size), strict=False):
            yield np.array([[root]]), np.flatnonzero(counts == 0)

    def out_of_bag_means(self, sample: Sample) -> FloatArray:
        """Return `means` over the trees that did not see each row: NaN where all did."""
        sums, trees = np.zeros((len(sample.y), self.classes or 1)), np.zeros((len(sample.y), 1))
        for root, rows in self._out_of_bag(len(sample.y)):
            sums[rows] += self._added(self.nodes.value[self.nodes.descend(sample.x[rows], root)])
            trees[rows] += 1
        return sums / np.where(trees, trees, np.nan)

    def permutation_importance(self, sample: Sample) -> FloatArray:
        """Return how much out-of-bag error rises when a column is shuffled, in standard errors.

        It has a row per column of `x`, and a column per class followed by one for all rows.
        """
        generator = np.random.RandomState([self.seed, 1])
        rises = np.zeros((len(self.roots), len(sample.names), self.classes + 1))
        for tree, (root, rows) in enumerate(self._out_of_bag(len(sample.y))):
            x, y = np.array(sample.x[rows], order="C"), sample.y[rows]
            groups = np.c_[y[:, None] == np.arange(self.classes), np.ones(len(y))]
            groups /= np.maximum(groups.sum(axis=0), 1)
            before = self._errors(x, y, root)
            for column in range(x.shape[1]):
                kept = x[:, column].copy()
                x[:, column] = generator.permutation(kept)
                rises[tree, column] = (self._errors(x, y, root) - before) @ groups
                x[:, column] = kept
        errors = rises.std(axis=0) / np.sqrt(len(rises))
        return rises.mean(axis=0) / np.where(errors, errors, 1)

    def _errors(self, x: FloatArray, y: FloatArray, root: IntArray) -> FloatArray:
        gaps = self.nodes.value[self.nodes.descend(x, root)[0]] - y
        return (gaps != 0).astype(float) if self.classes else gaps**2  # type: ignore[no-any-return]


def grow_forest(sample: Sample, trees: int, mtry: int, nodesize: int, seed: int) -> GrownForest:
    """Grow `trees` trees, trying `mtry` columns at each split."""
    columns, levels, classes = kernel_array(sample.x.T), level_counts(sample), len(sample.classes)
    ranks = np.empty(columns.shape, np.uint32)
    for column, values in enumerate(columns):
        ranks[column] = values if levels[column] else np.unique(values, return_inverse=True)[1]
    tops = np.maximum(ranks.max(axis=1), levels)
    inputs = ForestInput(
        columns, ranks, tops, levels, kernel_array(sample.y), classes, mtry, nodesize
    )
    size = len(sample.y)
    room, purity = Nodes.blank(2 * size, levels), np.zeros(len(columns))
    loop = grow.sized(20 * trees * size * mtry)
    grown = [
        room.first(loop(inputs, counts, state, room, purity))
        for _, (counts, state) in zip(range(trees), _bootstraps(seed, size), strict=False)
    ]
    sizes = [len(tree.child) for tree in grown]
    roots, nodes = np.cumsum(sizes) - sizes, Nodes(*map(np.concatenate, zip(*grown, strict=True)))
    nodes.child[:] += np.repeat(roots.astype(np.int32), sizes) * (nodes.child > 0)
    return GrownForest(nodes, roots, purity / trees, classes, seed)


def _bootstraps(seed: int, size: int) -> Iterator[tuple[FloatArray, int]]:
    """Yield how often each row is drawn, and a state for the tree's choice of columns."""
    generator = np.random.RandomState(seed)  # unlike Generator's, its numbers never change
    while True:
        uniforms = generator.random_sample(size + 1)
        counts = np.bincount((uniforms[1:] * size).astype(np.intp), minlength=size)
        yield counts.astype(float), 1 + int(uniforms[0] * (MODULUS - 1))
