"""`method="qda"`: one covariance per class."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import public
from pycaretfolds.core.arrays import FloatArray
from pycaretfolds.core.errors import InputError, quote_list
from pycaretfolds.models.compact import centred, column_norms
from pycaretfolds.models.discriminant.common import Discriminant, DiscriminantFit, shortened
from pycaretfolds.models.discriminant.result import ClassPrediction, DiscriminantResult
from pycaretfolds.models.protocol import Sample
from pycaretfolds.rbase.stream import Seed

_RANK_TOLERANCE = 1e-7  # that of R's qr
_LEAST_REST = 1e-10


@dataclass(frozen=True)
class QuadraticDiscriminant(Discriminant):
    """Normal classes, each with its own covariance, as `MASS::qda`.

    `prior` lists the classes' probabilities in level order; the default is their shares of the
    training rows. A fit fails unless every class has more rows than there are predictors, and no
    predictor is constant or collinear within it. Near ties are drawn from the stream.
    """

    name = "qda"
    label = "Quadratic Discriminant Analysis"

    def fitted(self, sample: Sample, signed: bool = True) -> "QdaFit":
        counts = np.bincount(sample.y, minlength=len(sample.classes))
        if counts.min() <= len(sample.names):
            raise InputError(
                f"qda needs more rows in each class than the {len(sample.names)} predictors, but "
                f"{sample.classes[counts.argmin()]!r} has {counts.min()}. Use fewer, or lda."
            )
        groups = [_mean_and_root(sample, code, signed) for code in range(len(counts))]
        means, roots = (np.array(part) for part in zip(*groups, strict=True))
        log_determinants = 2 * np.log(np.abs(roots.diagonal(axis1=1, axis2=2))).sum(axis=1)
        scaling = np.linalg.inv(roots)
        return QdaFit(counts, self._priors(counts), means, scaling, log_determinants)


def _mean_and_root(sample: Sample, code: int, signed: bool) -> tuple[FloatArray, FloatArray]:
    """Return a class's mean and the triangular root of its covariance."""
    deviations, mean = centred(sample.x.compress(sample.y == code, axis=0))
    root = shortened(deviations, signed)  # unless signed, it is a triangle already
    root = (np.linalg.qr(root, mode="r") if signed else root) / (len(deviations) - 1) ** 0.5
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

    def _distances(self, x: FloatArray) -> FloatArray:
        lengths = [
            column_norms(((x - mean) @ scaling).T)
            for mean, scaling in zip(self.means, self.scaling, strict=True)
        ]
        return np.square(lengths)

    def _log_densities(self, x: FloatArray) -> FloatArray:
        return -(self._distances(x) + self.log_determinants[:, None]) / 2

    def _left_out_log_densities(self, sample: Sample) -> FloatArray:
        # Leaving a row out changes only its own class, whose determinant shrinks to this `rest`.
        distances, own, counts = (
            self._distances(sample.x),
            (sample.y, range(len(sample.y))),
            self.counts[sample.y],
        )
        if counts.min() < 3:
            raise InputError("With CV=True, qda needs at least 3 rows in each class.")
        rest = np.maximum(1 - counts / (counts - 1) ** 2 * distances[own], _LEAST_REST)
        widening = (counts - 1) / (counts - 2)
        distances[own] *= (counts / (counts - 1)) ** 2 / widening / rest
        distances[own] += np.log(rest) + len(sample.names) * np.log(widening)
        return -(distances + self.log_determinants[:, None]) / 2

    def final_model(self, sample: Sample) -> "QDA":
        return QDA.of(self, sample, "qda")


@dataclass(frozen=True, eq=False, repr=False)
class QDA(DiscriminantResult[QdaFit]):
    """The result of ``qda``, and the ``finalModel`` of that method, under R's names."""

    @property
    def scaling(self) -> dict[object, pd.DataFrame]:
        """For each class, the map after which its covariance is the identity."""
        tables = [pd.DataFrame(scaling, list(self.schema.names)) for scaling in self.fit.scaling]
        return dict(zip(self.lev, tables, strict=True))

    @property
    def ldet(self) -> "pd.Series[float]":
        """The logarithm of the determinant of each class's covariance."""
        return pd.Series(self.fit.log_determinants, list(self.lev))

    @public
    def predict(
        self,
        newdata: object = None,
        prior: object = None,
        method: str = "plug-in",
        *,
        seed: Seed = None,
    ) -> ClassPrediction:
        """Return ``class_`` and ``posterior``, by default for the training rows."""
        fit, rows = self._with_prior(prior, method), self._rows(newdata)
        return ClassPrediction.of(fit, fit.probabilities(rows.x)[0], rows, seed)

    def verified_parts(self) -> Mapping[str, object]:
        scaling = self.fit.scaling.transpose(0, 2, 1).ravel()
        return {**super().verified_parts(), "scaling": scaling, "ldet": self.fit.log_determinants}
