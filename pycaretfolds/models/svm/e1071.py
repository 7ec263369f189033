"""An SVM as e1071 and LIBSVM fit it: their order of classes, folds and probabilities."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pycaretfolds.core.arrays import Array, BoolArray, FloatArray, IntArray
from pycaretfolds.core.errors import InputError
from pycaretfolds.models.protocol import Sample
from pycaretfolds.models.svm.fitted import SupportVectorFit
from pycaretfolds.models.svm.probabilities import coupled_roughly, fit_sigmoid
from pycaretfolds.models.svm.solver import Solver
from pycaretfolds.models.svm.svm_result import C_CLASSES, EPS_REGRESSION, Svm
from pycaretfolds.models.svm.trainer import Trainer, named_weights
from pycaretfolds.rbase.stream import Stream

_CALIBRATION_FOLDS = 5
_RIDGE = 1e-12
_LEAST_SHARE = 1e-7
_OUTLYING_SDS = 5


@dataclass(frozen=True, eq=False)
class LibsvmFit(SupportVectorFit):
    """Decisions are positive for a pair's first class. Votes decide, even with probabilities."""

    def _ballots(self, values: FloatArray) -> tuple[BoolArray, BoolArray]:
        return values > 0, values <= 0

    def _coupled(self, positive_shares: FloatArray) -> FloatArray:
        shares = positive_shares.clip(_LEAST_SHARE, 1 - _LEAST_SHARE)
        return coupled_roughly(shares, len(self.class_order))

    def final_model(self, sample: Sample) -> Svm:
        given = {"kernel": self.machines.function.kind, "cost": float(self.costs[0])}
        return Svm.of(self, sample, C_CLASSES if sample.classes else EPS_REGRESSION, given)


class LibsvmTrainer(Trainer[LibsvmFit]):
    """Pairs the classes in the order in which they first appear."""

    first_sign = 1.0

    @property
    def fit_type(self) -> type[LibsvmFit]:
        return LibsvmFit

    def _class_order(self, codes: IntArray) -> IntArray:
        return codes[np.sort(np.unique(codes, return_index=True)[1])]

    def _calibrate(
        self, solver: Solver, rows: IntArray, signed: FloatArray, cost: float, stream: Stream
    ) -> FloatArray:
        values = np.empty(len(rows))
        for kept, held in _random_blocks(len(rows), _CALIBRATION_FOLDS, stream):
            if len(signs := np.unique(np.sign(signed[kept]))) < 2:
                values[held] = signs.sum()
            else:
                kept = kept[np.argsort(signed[kept] < 0, kind="stable")]
                machine = solver.separate(rows[kept], signed[kept], cost)
                values[held] = solver.decisions(machine, rows[held])
        return fit_sigmoid(values, signed > 0, _RIDGE)

    def cross_validated(
        self, cost: float, count: int, probabilities: bool, stream: Stream, rows: IntArray
    ) -> list[tuple[IntArray, Array]]:
        """Return the rows of each random fold, and their predicted classes or scaled numbers."""
        found = []
        for kept, held in _random_blocks(len(rows), count, stream):
            fit = self.fit([cost], [stream] if probabilities else None, rows[kept])
            if probabilities and not self.data.classes:
                self.error_width(cost, stream, rows[kept])  # R draws for this, and drops it
            found.append((rows[held], self.scaled_answers(fit, rows[held])))
        return found

    def error_width(self, cost: float, stream: Stream, rows: IntArray) -> float:
        """Fit a Laplace distribution to a regression's held-out errors, less the wildest."""
        folds = self.cross_validated(cost, _CALIBRATION_FOLDS, False, stream, rows)
        errors = np.abs(np.concatenate([self.data.y[held] - found for held, found in folds]))
        return float(errors[errors <= _OUTLYING_SDS * math.sqrt(2) * errors.mean()].mean())


def _random_blocks(size: int, count: int, stream: Stream) -> list[tuple[IntArray, IntArray]]:
    """Shuffle the positions and cut them into blocks. Return the rest and the block, for each."""
    order = list(range(size))
    for at, jump in enumerate(
        (stream.uniforms(size) * np.arange(size, 0, -1)).astype(int).tolist()
    ):
        order[at], order[at + jump] = order[at + jump], order[at]
    shuffled, cuts = np.array(order), np.arange(count + 1) * size // count
    return [
        (np.delete(shuffled, slice(start, end)), shuffled[start:end])
        for start, end in itertools.pairwise(cuts)
    ]


def weights_by_class(class_weights: object, classes: Sequence[str], codes: Array) -> FloatArray:
    """Read `class_weights`: "inverse", or a dict in which a class that is left out weighs 1."""
    if class_weights is None:
        return np.ones(len(classes))
    if isinstance(class_weights, str) and class_weights == "inverse":
        if not classes:
            raise InputError("`class_weights` needs classes, but the outcome is numeric.")
        return np.asarray(1 / np.bincount(codes, minlength=len(classes)).clip(min=1))
    given = named_weights(class_weights, classes)
    return np.array([given.get(name, 1.0) for name in classes])
