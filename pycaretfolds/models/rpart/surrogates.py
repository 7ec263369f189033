"""Placing a row whose factor level did not reach a split in training.

rpart treats the level as missing. The row follows the splits on other columns that best mimic the
real one, and failing those, the majority.
"""

import numpy as np

from pycaretfolds.core.arrays import Array, BoolArray, FloatArray, IntArray
from pycaretfolds.models.protocol import Sample
from pycaretfolds.models.rpart.grown import GrownTree
from pycaretfolds.models.trees import HIGH, LOW, level_counts, row_weights

_MOST_SURROGATES = 5
_FEWEST_ROWS = 2
_NOISE = 1e-10


def resting_nodes(tree: GrownTree, sample: Sample | None, x: FloatArray) -> IntArray:
    """Return the node where each row ends: a leaf, unless even the majority is undecided."""
    at = tree.nodes.descend(x, np.zeros((1, 1), np.int32))[0]
    child, node = tree.nodes.child, -1
    # Children come after their parents, so one pass in order meets every held-up row.
    while sample and len(waiting := at[(child[at] > 0) & (at > node)]):
        node = waiting.min()
        rows = np.flatnonzero(at == node)
        sides = _sides(tree, sample, node, x[rows])
        rows, onward = rows[sides != 0], child[node] + (sides[sides != 0] == HIGH)
        at[rows] = tree.nodes.descend(x[rows], onward[None])[0]
    return at  # type: ignore[no-any-return]


def _sides(tree: GrownTree, sample: Sample, node: int, x: FloatArray) -> Array:
    low, ledger = tree.nodes.child[node], tree.ledger
    rows = tree.rows[ledger.start[node] : ledger.stop[node]]
    # Each row's weight, negative if the real split sends it low.
    pulls = row_weights(sample)[rows] * np.repeat([LOW, HIGH], tree.sizes[low : low + 2])
    left = HIGH if ledger.flipped[node] else LOW
    mimics = []
    for column, levels in enumerate(level_counts(sample)):
        if column != tree.nodes.column[node]:
            seen, new = sample.x[rows, column], x[:, column]
            mimics.append(
                _by_level(seen, pulls, new, levels, left) if levels else _by_cut(seen, pulls, new)
            )
    sides = np.zeros(len(x), np.int8)
    for margin, placed in sorted(mimics, key=lambda mimic: -mimic[0])[:_MOST_SURROGATES]:
        if margin - abs(pulls.sum()) > _NOISE * np.abs(pulls).sum():
            sides = np.where(sides, sides, placed)
    return np.where(sides, sides, np.sign(tree.sizes[low + 1] - tree.sizes[low]))


def _by_cut(seen: FloatArray, pulls: FloatArray, new: FloatArray) -> tuple[float, Array]:
    """Return the best cut's margin (weight placed rightly less wrongly) and its sides for `new`."""
    order = np.argsort(seen)
    seen, below = seen[order], np.cumsum(pulls[order])
    allowed: BoolArray = seen[:-1] != seen[1:]
    allowed[: _FEWEST_ROWS - 1] = allowed[len(seen) - _FEWEST_ROWS :] = False
    margins = np.where(allowed, below[-1] - 2 * below[:-1], 0)
    best = np.abs(margins).argmax()
    sides = np.where(new < (seen[best] + seen[best + 1]) / 2, LOW, HIGH)
    return abs(margins[best]), sides * np.sign(margins[best])


def _by_level(
    seen: FloatArray, pulls: FloatArray, new: FloatArray, levels: int, left: int
) -> tuple[float, Array]:
    """Send each level where most of its rows went, and return as `_by_cut` does."""
    codes = seen.astype(np.intp)
    net, usual = np.bincount(codes, pulls, levels), np.sign(pulls.sum()) or -left
    sides = np.where(net, np.sign(net), usual) * (np.bincount(codes, np.abs(pulls), levels) > 0)
    # R passes over a factor that mimics the split all but perfectly.
    misplaced = np.count_nonzero(sides[codes] * pulls < 0)
    return np.abs(net).sum() * (misplaced >= _FEWEST_ROWS), sides[new.astype(np.intp)]
