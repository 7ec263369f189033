"""An SVM as kernlab fits it: its order of classes, its probabilities, and its guess at sigma."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from pycaretfolds.core.arrays import Array, BoolArray, FloatArray, IntArray
from pycaretfolds.core.errors import InputError, quote_list
from pycaretfolds.models.protocol import Sample
from pycaretfolds.models.svm.fitted import SupportVectorFit
from pycaretfolds.models.svm.ksvm_result import Ksvm
from pycaretfolds.models.svm.probabilities import coupled, fit_sigmoid
from pycaretfolds.models.svm.solver import Solver
from pycaretfolds.models.svm.trainer import Trainer, named_weights
from pycaretfolds.rbase import extended
from pycaretfolds.rbase.bins import quantile
from pycaretfolds.rbase.collation import text_order
from pycaretfolds.rbase.stream import Stream

_MOST_CLASSES_COUPLED = 3
_CALIBRATION_FOLDS = 3
_RIDGE = 1e-3


@dataclass(frozen=True, eq=False)
class KernlabFit(SupportVectorFit):
    """Decisions are positive for a pair's second class. With probabilities, the likeliest wins."""

    @property
    def fails_on_gaps(self) -> bool:
        return self.class_count > 0

    def _ballots(self, values: FloatArray) -> tuple[BoolArray, BoolArray]:
        return values < 0, values > 0

    def predict(self, x: FloatArray, streams: Sequence[Stream]) -> Array:
        if self.sigmoids is None:
            return super().predict(x, streams)
        return self.predict_with_probabilities(x, streams)[0]

    def _coupled(self, positive_shares: FloatArray) -> FloatArray:
        return coupled(1 - positive_shares, len(self.class_order))

    def predict_with_probabilities(
        self, x: FloatArray, streams: Sequence[Stream]
    ) -> tuple[Array, FloatArray]:
        shares = self.probabilities(x)
        return self.likeliest(shares), shares

    def final_model(self, sample: Sample) -> Ksvm:
        return Ksvm.of(self, sample)


class KernlabTrainer(Trainer[KernlabFit]):
    """Pairs the classes in the order of their levels."""

    first_sign = -1.0

    @property
    def fit_type(self) -> type[KernlabFit]:
        return KernlabFit

    def fit_all(self, costs: Sequence[float], streams: Sequence[Stream] | None) -> KernlabFit:
        """Fit all the rows, unless R would then stop, or mislabel the classes."""
        classes = self.data.classes
        if classes:
            counts = np.bincount(self.data.y, minlength=len(classes))
            needed = counts if streams else counts[: max(np.count_nonzero(counts), 2)]
            if absent := [classes[code] for code in np.flatnonzero(needed == 0)]:
                raise InputError(
                    f"These training rows lack {quote_list(absent)}, so R's SVM would fail or "
                    "mislabel the other classes. Merge rare classes, and drop unused ones with "
                    ".cat.remove_unused_categories()."
                )
        return super().fit_all(costs, streams)

    def cross_validated(self, cost: float, count: int, stream: Stream) -> float:
        """Return the mean share of wrong classes in random folds, or the mean squared error."""
        y, trainer = self.data.y, replace(self, solver=self.solver.shrinking())
        folds = [
            (self.scaled_answers(trainer.fit([cost], None, kept), held), y[held])
            for kept, held in _dealt(stream.indices(len(y), len(y)), count)
        ]
        if self.data.classes:
            return float(np.mean([np.mean(found != truth) for found, truth in folds]))
        errors = np.concatenate([found - truth for found, truth in folds])
        return float(np.mean((errors * self.data.y_scaling.spread) ** 2))

    def _class_order(self, codes: IntArray) -> IntArray:
        return np.unique(codes)

    def _calibrate(
        self, solver: Solver, rows: IntArray, signed: FloatArray, cost: float, stream: Stream
    ) -> FloatArray:
        groups = np.flatnonzero(signed < 0), np.flatnonzero(signed > 0)
        if min(map(len, groups)) < 2:
            raise InputError(
                "Class probabilities need two rows of every class, but these rows have one."
            )
        shuffled = np.concatenate([own[stream.indices(len(own), len(own))] for own in groups])
        values = np.empty(len(rows))
        for kept, held in _dealt(shuffled, _CALIBRATION_FOLDS):
            kept = kept[np.argsort(signed[kept] > 0, kind="stable")]
            machine = solver.shrinking().separate(rows[kept], signed[kept], cost)
            values[held] = solver.decisions(machine, rows[held])
        return fit_sigmoid(values, signed > 0, _RIDGE)


def _dealt(shuffled: IntArray, count: int) -> list[tuple[IntArray, IntArray]]:
    """Deal rows into folds like cards. Return each fold's training rows, and its own."""
    folds = [shuffled[fold::count] for fold in range(count)]
    return [(np.concatenate(folds[:at] + folds[at + 1 :]), held) for at, held in enumerate(folds)]


def check_probabilities(classes: Sequence[str]) -> None:
    """Refuse the outcomes for which kernlab's probability model is wrong."""
    if not classes:
        raise InputError(
            "For a regression, kernlab's `prob_model` measures the size of the predictions and not "
            "of their errors. Leave it out, or use svm(probability=True)."
        )
    if len(classes) > _MOST_CLASSES_COUPLED:
        raise InputError(
            f"This SVM gives probabilities for at most {_MOST_CLASSES_COUPLED} classes, but there "
            f"are {len(classes)}. With more, kernlab mixes up the pairs of classes, so R's numbers "
            'are wrong. Do without them, or use e1071\'s SVM: svm(), or method="svmLinear2".'
        )


def weights_by_class(class_weights: object, classes: Sequence[str], refits: bool) -> FloatArray:
    """Check `class_weights` for a fit that `refits` folds, for probabilities or `cross`."""
    if class_weights is None:
        return np.ones(len(classes))
    given = named_weights(class_weights, classes)
    if missing := [name for name in classes if name not in given]:
        raise InputError(f"`class_weights` must name every class, but lacks {quote_list(missing)}.")
    weights = np.array([given[name] for name in classes])
    # kernlab applies the permutation that sorts the names the wrong way round.
    in_r = np.array([*given.values()])[[classes.index(name) for name in given]]
    if (in_r != weights).any():
        raise InputError(
            "With `class_weights` in this order, kernlab gives classes each other's weights. "
            f"List them in the order of the levels: {quote_list(classes)}."
        )
    if refits and text_order(classes) != [*range(len(classes))]:
        raise InputError(
            "With `class_weights`, kernlab's probabilities and `cross` mix up classes whose levels "
            "are not in alphabetical order. Sort the levels of the outcome."
        )
    return weights


def usual_sigma(x: FloatArray, stream: Stream) -> float:
    """Return the sigma that kernlab and caret choose by default."""
    return float(extended.mean(sigma_bounds(x, stream)))


def sigma_bounds(x: FloatArray, stream: Stream) -> FloatArray:
    """Return the sigmas that suit far and near pairs of rows (Caputo et al., 2002), as `sigest`."""
    ones, others = (stream.indices(len(x), len(x) // 2, replace=True) for _ in range(2))
    distances = extended.total(((x[ones] - x[others]) ** 2).T)
    if not distances.any():
        raise InputError(
            "The SVM cannot estimate sigma, as the rows it compared are all alike. Give sigma."
        )
    return 1 / quantile(distances[distances != 0], [0.9, 0.1])
