"""A grown forest, and its answers for new rows."""

import contextlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from pycaretfolds.core.arguments import LARGEST_INTEGER, whole_number
from pycaretfolds.core.arrays import Array, BoolArray, FloatArray, IntArray
from pycaretfolds.core.errors import InputError
from pycaretfolds.core.threads import in_blocks
from pycaretfolds.models.ranger.levels import recoded
from pycaretfolds.models.ranger.trees import STEPS_PER_WALK, Trees
from pycaretfolds.models.ranger.votes import Votes
from pycaretfolds.models.ranger.workspace import CLASSIFICATION, PROBABILITY, REGRESSION
from pycaretfolds.rbase.stream import Seed, Stream, drawing_from


def drawn_seed(stream: Stream) -> int:
    """Draw the seed that each of ranger's fits and predictions starts from."""
    return int(stream.uniforms(1)[0] * LARGEST_INTEGER)


@contextlib.contextmanager
def seeding(seed: Seed) -> Iterator[int]:
    """Lend ranger's seed: a number as it is, or else a draw that counts if the block succeeds."""
    if seed is None or isinstance(seed, Stream):
        with drawing_from(seed) as stream:
            yield drawn_seed(stream)
    else:
        yield whole_number("seed", seed, 1, 2**32 - 1)  # R's 0 is a seed from the system


@dataclass(frozen=True, eq=False)
class Forest:
    """The trees number classes by first appearance: class `k` has the code `codes[k]`.

    `class_values` has the number that ranger knows each code by. `level_ranks` renumbers the
    levels of some factors, and `partitioned` flags those that are split into sets of levels.
    """

    kind: int
    trees: Trees
    codes: IntArray
    class_values: FloatArray
    level_ranks: Mapping[int, IntArray]
    partitioned: BoolArray

    def _leaves(self, x: FloatArray, tree_count: int) -> Iterator[tuple[Trees, IntArray]]:
        """Yield the first trees in blocks, with the leaf that each row reaches in each."""
        x, rows = recoded(x, self.level_ranks), np.arange(len(x), dtype=np.uint32)[None]

        def reached(block: range) -> tuple[Trees, IntArray]:
            trees = self.trees.between(block)
            return trees, trees.leaves(x, rows, np.full(len(block), len(x)))

        return in_blocks(reached, tree_count, STEPS_PER_WALK * tree_count * len(x))

    def predict(self, x: FloatArray, seed: int, tree_count: int | None = None) -> Array:
        """Return numbers, class codes, or probabilities shaped (rows, classes)."""
        votes = Votes.blank(self.kind, len(x), len(self.codes))
        for trees, leaves in self._leaves(x, tree_count or self.trees.tree_count):
            votes.add(trees, leaves)
        return self.answers(votes, seed)

    def by_tree(self, x: FloatArray, tree_count: int, as_leaves: bool) -> Array:
        """Return a column for each tree: its leaves, or else its numbers or `class_values`."""
        if self.kind == PROBABILITY and not as_leaves:
            raise InputError("`predict_all` is not supported for a probability forest.")
        leaves = np.concatenate([leaves for _, leaves in self._leaves(x, tree_count)]).T
        if as_leaves:
            return leaves
        values = self.trees.value[self.trees.roots[:tree_count] + leaves]
        if self.kind == REGRESSION:
            return values
        return self.class_values[self.codes[values.astype(np.intp)]]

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
