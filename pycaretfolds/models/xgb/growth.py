"""The rounds of boosting, and their trees as plain arrays."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from pycaretfolds.core.arrays import Array, FloatArray, IntArray
from pycaretfolds.core.errors import InputError
from pycaretfolds.core.threads import STEPS_WORTH_THREADS, interruptible, stop_if_abandoned
from pycaretfolds.models.protocol import Sample
from pycaretfolds.models.trees import Nodes, row_weights
from pycaretfolds.models.xgb.booster import Booster, package
from pycaretfolds.models.xgb.draws import column_count, draw_for_tree
from pycaretfolds.models.xgb.objectives import Singles, derivatives, starting_margin
from pycaretfolds.rbase.formatting import as_character
from pycaretfolds.rbase.stream import Stream


class Boosted(NamedTuple):
    """Trees, round by round and class by class. `gains` has what each node's split saved."""

    nodes: Nodes
    roots: IntArray
    gains: Singles


def in_single_precision(x: FloatArray) -> Singles:
    """Round as xgboost does. A number too large for that becomes infinite."""
    with np.errstate(over="ignore"):
        return np.ascontiguousarray(x, np.float32)


class Trainer:
    """Boosts on one set of rows, whose columns xgboost sorts only once."""

    def __init__(self, sample: Sample, first_class_weight: float) -> None:
        x, self._classes = in_single_precision(sample.x), len(sample.classes)
        outputs = np.arange(self._classes if self._classes > 2 else 1)[:, None]
        # As in caret, two classes are modelled by the probability of the first.
        self._targets = in_single_precision(
            sample.y == outputs if self._classes else sample.y[None]
        )
        self._weights = in_single_precision(row_weights(sample))
        if np.isinf(x).any() or np.isinf(self._targets).any() or np.isinf(self._weights).any():
            raise InputError("xgbTree takes numbers up to 3e38. Rescale the larger ones.")
        if self._classes <= 2:
            self._weights[self._targets[0] == 1] *= np.float32(first_class_weight)
        self._shape = len(x), x.shape[1]
        self._matrix = package().DMatrix(x, nthread=1)

    def boost(
        self,
        rounds: int,
        row_share: float,
        column_share: float,
        settings: Mapping[str, float],
        stream: Stream,
    ) -> Boosted:
        """Grow `rounds` trees for each output. `settings` are xgboost's own parameters."""
        # R passes its numbers on as text, of 15 digits.
        parameters = {name: as_character(value) for name, value in settings.items()}
        booster = Booster(self._matrix, column_count(self._shape[1], column_share), parameters)
        is_large = self._shape[0] * self._shape[1] >= STEPS_WORTH_THREADS
        add_tree = interruptible(booster.add_tree) if is_large else booster.add_tree
        margins = np.full(self._targets.shape, starting_margin(self._classes))
        for _ in range(rounds):
            stop_if_abandoned()
            slopes, curvatures = derivatives(margins, self._targets, self._weights, self._classes)
            for margin, slope, curvature in zip(margins, slopes, curvatures, strict=True):
                rows, columns = draw_for_tree(stream, self._shape, row_share, column_share)
                margin += add_tree(rows, columns, slope, curvature)
            if not np.isfinite(margins).all():
                raise InputError("xgbTree diverged. Lower eta, or rescale the outcome.")
        return _as_arrays(booster.trees())


def _as_arrays(trees: Sequence[Mapping[str, Any]]) -> Boosted:
    def joined(name: str, dtype: type) -> Array:
        return np.array([value for tree in trees for value in tree[name]], dtype)

    sizes = [len(tree["left_children"]) for tree in trees]
    roots, left = np.cumsum(sizes) - sizes, joined("left_children", np.int32)
    # The right child always follows the left. A leaf keeps its value where a split has its cut.
    child = np.where(left < 0, 0, left + np.repeat(roots, sizes)).astype(np.int32)
    missing = np.where(left < 0, 0, child + 1 - joined("default_left", np.int32))
    column, numbers = joined("split_indices", np.int32), joined("split_conditions", np.float32)
    cuts, sides = numbers.astype(np.float64), np.zeros((len(child), 0), np.int8)
    nodes = Nodes(child, missing, column, cuts, sides, cuts)
    return Boosted(nodes, roots, joined("loss_changes", np.float32))
