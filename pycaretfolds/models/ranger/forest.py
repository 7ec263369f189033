"""A grown forest, and its answers for new rows."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from pycaretfolds.core.arguments import LARGEST_INTEGER
from pycaretfolds.core.arrays import Array, FloatArray, IntArray
from pycaretfolds.core.threads import in_blocks
from pycaretfolds.models.ranger.trees import STEPS_PER_WALK, Trees
from pycaretfolds.models.ranger.votes import Votes
from pycaretfolds.models.ranger.workspace import CLASSIFICATION, REGRESSION
from pycaretfolds.models.trees import kernel_array
from pycaretfolds.rbase.stream import Stream


def drawn_seed(stream: Stream) -> int:
    """Draw the seed that each of ranger's fits and predictions starts from."""
    return int(stream.uniforms(1)[0] * LARGEST_INTEGER)


def recoded(x: FloatArray, level_ranks: Mapping[int, IntArray]) -> FloatArray:
    """Replace the codes in some columns by their ranks, and return the form that kernels take."""
    x = np.array(x, order="C") if level_ranks else kernel_array(x)
    for column, ranks in level_ranks.items():
        known = ~np.isnan(x[:, column])
        x[known, column] = ranks[x[known, column].astype(np.intp)]
    return x


@dataclass(frozen=True, eq=False)
class Forest:
    """The trees number classes by first appearance: class `k` has the code `codes[k]`.

    `class_values` has the number that ranger knows each code by. `level_ranks` holds the order
    of the levels of any factor that was sorted by the outcome.
    """

    kind: int
    trees: Trees
    codes: IntArray
    class_values: FloatArray
    level_ranks: Mapping[int, IntArray]

    def leaves(self, x: FloatArray, tree_count: int) -> Iterator[tuple[Trees, IntArray]]:
        """Yield the first trees in blocks, with the leaf that each row reaches in each."""
        x, rows = recoded(x, self.level_ranks), np.arange(len(x), dtype=np.uint32)[None]

        def reached(block: range) -> tuple[Trees, IntArray]:
            trees = self.trees.between(block)
            return trees, trees.leaves(x, rows, np.full(len(block), len(x)))

        return in_blocks(reached, tree_count, STEPS_PER_WALK * tree_count * len(x))

    def predict(self, x: FloatArray, seed: int, tree_count: int | None = None) -> Array:
        """Return numbers, class codes, or probabilities shaped (rows, classes)."""
        votes = Votes.blank(self.kind, len(x), len(self.codes))
        for trees, leaves in self.leaves(x, tree_count or self.trees.tree_count):
            votes.add(trees, leaves)
        return self.answers(votes, seed)

    def answers(self, votes: Votes, seed: int) -> Array:
        """Read votes as `predict` does. A row that has none gets NaN or -1."""
        if self.kind == REGRESSION:
            return votes.means()[:, 0]
        if self.kind == CLASSIFICATION:
            winners = votes.winners(self.class_values[self.codes], seed)
            return np.where(winners < 0, -1, self.codes[winners])
        probabilities = np.zeros((len(votes.sums), len(self.class_values)))
        probabilities[:, self.codes] = votes.means()
        return probabilities

    def used_columns(self) -> IntArray:
        """List the columns that some node splits on."""
        return np.flatnonzero(np.bincount(self.trees.column[self.trees.child > 0]))
