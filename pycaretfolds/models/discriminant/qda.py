"""`method="qda"`: one covariance per class."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pycaretfolds.core.arrays import FloatArray
from pycaretfolds.core.errors import InputError, quote_list
from pycaretfolds.models.compact import centred, column_norms, compacted
from pycaretfolds.models.discriminant.common import ClassSummary, Discriminant, DiscriminantFit
from pycaretfolds.models.protocol import Candidate, Fit, Sample
from pycaretfolds.rbase.stream import Stream

_RANK_TOLERANCE = 1e-7  # that of R's qr


@dataclass(frozen=True)
class QuadraticDiscriminant(Discriminant):
    """Normal classes, each with its own covariance, as `MASS::qda`.

    `prior` lists the classes' probabilities in level order; the default is their shares of the
    training rows. A fit fails unless every class has more rows than there are predictors, and no
    predictor is constant or collinear within it. Near ties are drawn from the stream.
    """

    name = "qda"
    label = "Quadratic Discriminant Analysis"

    def fit(
        self, sample: Sample, candidates: Sequence[Candidate], streams: Sequence[Stream]
    ) -> Fit:
        counts = np.bincount(sample.y, minlength=len(sample.classes))
        if counts.min() <= len(sample.names):
            raise InputError(
                f"qda needs more rows in each class than the {len(sample.names)} predictors, but "
                f"{sample.classes[counts.argmin()]!r} has {counts.min()}. Use fewer, or lda."
            )
        groups = [_mean_and_root(sample, code) for code in range(len(counts))]
        means, roots = (np.array(part) for part in zip(*groups, strict=True))
        log_determinants = 2 * np.log(np.abs(roots.diagonal(axis1=1, axis2=2))).sum(axis=1)
        scaling = np.linalg.inv(roots)
        return QdaFit(counts, self._priors(counts), means, scaling, log_determinants)


def _mean_and_root(sample: Sample, code: int) -> tuple[FloatArray, FloatArray]:
    """Return a class's mean and the triangular root of its covariance."""
    deviations, mean = centred(sample.x.compress(sample.y == code, axis=0))
    root = compacted(deviations)[0] / (len(deviations) - 1) ** 0.5
    redundant = np.abs(root.diagonal()) <= _RANK_TOLERANCE * column_norms(root)
    if redundant.any():
        raise InputError(
            f"qda needs predictors that vary freely in each class, but in {sample.classes[code]!r} "
            f"these are constant or collinear: {quote_list(np.array(sample.names)[redundant])}. "
            "Drop them, or use lda."
        )
    return mean, root


@dataclass(frozen=True, eq=False)
class QdaFit(DiscriminantFit):
    """Within class `i`, `(x - means[i]) @ scaling[i]` has the identity as its covariance."""

    scaling: FloatArray
    log_determinants: FloatArray

    def _log_densities(self, x: FloatArray) -> FloatArray:
        distances = [
            column_norms(((x - mean) @ scaling).T)
            for mean, scaling in zip(self.means, self.scaling, strict=True)
        ]
        densities: FloatArray = -(np.square(distances) + self.log_determinants[:, None]) / 2
        return densities

    def final_model(self, sample: Sample) -> "QdaSummary":
        tables = [pd.DataFrame(scaling, list(sample.names)) for scaling in self.scaling]
        return QdaSummary(
            **self._groups(sample),
            scaling=dict(zip(sample.classes, tables, strict=True)),
            ldet=pd.Series(self.log_determinants, list(sample.classes)),
        )


@dataclass(frozen=True, eq=False, repr=False)
class QdaSummary(ClassSummary):
    """A qda `finalModel`, under R's names. The sign of each column of `scaling` is arbitrary."""

    scaling: dict[str, pd.DataFrame]
    ldet: pd.Series
