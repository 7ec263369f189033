"""`method="lda"`: Fisher's discriminants (Venables and Ripley, 2002, section 12.1)."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import number, public, whole_number
from pycaretfolds.core.arrays import FloatArray
from pycaretfolds.core.errors import InputError, quote_list, warn
from pycaretfolds.models.compact import centred, column_norms
from pycaretfolds.models.discriminant.common import Discriminant, DiscriminantFit, shortened
from pycaretfolds.models.discriminant.result import (
    ClassPrediction,
    DiscriminantResult,
    number_matrix,
    number_vector,
)
from pycaretfolds.models.protocol import Sample
from pycaretfolds.rbase.bins import rounded
from pycaretfolds.rbase.stream import Seed

_LEAST_REST = 1e-9


@dataclass(frozen=True)
class LinearDiscriminant(Discriminant):
    """Normal classes with one covariance, as `MASS::lda`.

    `prior` lists the classes' probabilities in level order; the default is their shares of the
    training rows. A fit fails if a predictor's standard deviation within classes is under `tol`.
    Collinear directions are dropped with a warning. Near ties are drawn from the stream.
    """

    tol: float = 1e-4

    name = "lda"
    label = "Linear Discriminant Analysis"

    def __post_init__(self) -> None:
        number("tol", self.tol, 1e-12)

    def fitted(self, sample: Sample, signed: bool = True) -> "LdaFit":
        counts = np.bincount(sample.y, minlength=len(sample.classes))
        seen = np.flatnonzero(counts)
        if len(seen) < 2:
            raise InputError("The training rows hold only one class.")
        if len(seen) < len(counts):
            empty = quote_list(np.array(sample.classes)[counts == 0])
            warn(f"lda has no training rows of {empty}, which it cannot predict.")
        groups = [centred(sample.x.compress(sample.y == code, axis=0)) for code in seen]
        means = np.array([mean for _, mean in groups])
        if signed:  # the rows must stay in order
            deviations = sample.x - means.take(seen.searchsorted(sample.y), axis=0)
        else:
            deviations = np.vstack([rows for rows, _ in groups])
        within = shortened(deviations, signed)
        sphering = self._sphering(within, len(sample.y), len(seen), sample.names)

        priors = self._priors(counts)
        centre = priors[seen] @ means
        weights = np.sqrt(len(sample.y) * priors[seen, None] / (len(seen) - 1))
        _, ratios, axes = np.linalg.svd(weights * (means - centre) @ sphering, full_matrices=False)
        kept = ratios > self.tol * ratios[0]
        if not kept.any():
            raise InputError("The classes' means are identical.")
        return LdaFit(counts, priors, means, sphering, sphering @ axes[kept].T, ratios[kept])

    def _sphering(
        self, within: FloatArray, rows: int, groups: int, names: Sequence[str]
    ) -> FloatArray:
        """Return the map after which the covariance within classes is the identity."""
        spread = column_norms(within) / (rows - 1) ** 0.5
        if (flat := spread < self.tol).any():
            raise InputError(
                f"lda needs predictors that vary within classes, but these vary by less than "
                f"tol={self.tol:g}: {quote_list(np.array(names)[flat])}. Drop or rescale them."
            )
        _, sizes, axes = np.linalg.svd(
            within / spread / (rows - groups) ** 0.5, full_matrices=False
        )
        kept = sizes > self.tol
        if not kept.any():
            raise InputError(f"No direction varies by more than tol={self.tol:g}. Lower it.")
        if kept.sum() < len(names):
            warn("The predictors are collinear, so lda leaves out their redundant directions.")
        sphering: FloatArray = axes[kept].T / sizes[kept] / spread[:, None]
        return sphering


@dataclass(frozen=True, eq=False)
class LdaFit(DiscriminantFit):
    """After `sphering` the covariance within classes is the identity.

    `scaling` goes on to the directions in which the classes' means differ, by these `ratios`.
    """

    sphering: FloatArray
    scaling: FloatArray
    ratios: FloatArray

    def discriminants(self, x: FloatArray) -> FloatArray:
        """Return the rows' coordinates, about the mean that the priors imply."""
        scores: FloatArray = (x - self.priors[self.counts > 0] @ self.means) @ self.scaling
        return scores

    def _log_densities(self, x: FloatArray) -> FloatArray:
        means = self.discriminants(self.means)
        products: FloatArray = means @ self.discriminants(x).T
        return products - column_norms(means.T)[:, None] ** 2 / 2

    def _left_out_log_densities(self, sample: Sample) -> FloatArray:
        # Leaving a row out moves its class's mean, and takes one rank-one term off the covariance.
        own, counts = np.flatnonzero(self.counts).searchsorted(sample.y), self.counts[sample.y]
        freedom = len(own) - len(self.means)
        residuals = (sample.x - self.means[own]) @ self.sphering
        rest = freedom * (1 - 1 / counts) - (residuals**2).sum(axis=1)
        if rest.min() < _LEAST_REST * freedom:
            raise InputError(
                "With CV=True, some row leaves its class empty, or a predictor constant within "
                "classes. Merge rare classes and levels."
            )
        distances = []
        for group, mean in enumerate(self.means):
            gaps = (sample.x - mean) @ self.sphering
            gaps *= np.where(own == group, counts / (counts - 1), 1)[:, None]
            distances.append((gaps**2).sum(axis=1) + (gaps * residuals).sum(axis=1) ** 2 / rest)
        densities: FloatArray = np.array(distances) * -(freedom - 1) / freedom / 2
        return densities

    def final_model(self, sample: Sample) -> "LDA":
        return LDA.of(self, sample, "lda")


@dataclass(frozen=True, eq=False, repr=False)
class LDA(DiscriminantResult[LdaFit]):
    """The result of ``lda``, and the ``finalModel`` of that method, under R's names."""

    @property
    def scaling(self) -> pd.DataFrame:
        """The coefficients of the linear discriminants."""
        return pd.DataFrame(self.fit.scaling, list(self.schema.names), self.svd.index)

    @property
    def svd(self) -> "pd.Series[float]":
        """Each discriminant's ratio of the standard deviations between and within classes."""
        return pd.Series(self.fit.ratios, self._names())

    def _names(self) -> list[str]:
        return [f"LD{i + 1}" for i in range(len(self.fit.ratios))]

    def coef(self) -> pd.DataFrame:
        """Return ``scaling``."""
        return self.scaling

    @public
    def predict(
        self,
        newdata: object = None,
        prior: object = None,
        dimen: int | None = None,
        method: str = "plug-in",
        *,
        seed: Seed = None,
    ) -> ClassPrediction:
        """Return ``class_``, ``posterior`` and the first ``dimen`` discriminants as ``x``.

        By default the rows are the training rows. Near ties are drawn from the stream.
        """
        kept = slice(None if dimen is None else whole_number("dimen", dimen))
        fit = replace(self._with_prior(prior, method), scaling=self.fit.scaling[:, kept])
        rows = self._rows(newdata)
        found = ClassPrediction.of(fit, fit.probabilities(rows.x)[0], rows, seed)
        return replace(found, x=rows.table(fit.discriminants(rows.x), self._names()[kept]))

    def verified_parts(self) -> Mapping[str, object]:
        return {**super().verified_parts(), "scaling": self.scaling, "svd": self.fit.ratios}

    def __str__(self) -> str:
        parts = [super().__str__()]
        parts.append(f"Coefficients of linear discriminants:\n{number_matrix(self.scaling)}")
        if len(squares := self.svd**2) > 1:
            shares = pd.Series(rounded(squares / squares.sum(), 4), squares.index)
            parts.append(f"Proportion of trace:\n{number_vector(shares)}")
        return "\n\n".join(parts)
