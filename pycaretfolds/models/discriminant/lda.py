"""`method="lda"`: Fisher's discriminants (Venables and Ripley, 2002, section 12.1)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import number
from pycaretfolds.core.arrays import FloatArray
from pycaretfolds.core.errors import InputError, quote_list, warn
from pycaretfolds.models.compact import centred, column_norms, compacted
from pycaretfolds.models.discriminant.common import ClassSummary, Discriminant, DiscriminantFit
from pycaretfolds.models.protocol import Candidate, Fit, Sample
from pycaretfolds.rbase.stream import Stream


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

    def fit(
        self, sample: Sample, candidates: Sequence[Candidate], streams: Sequence[Stream]
    ) -> Fit:
        counts = np.bincount(sample.y, minlength=len(sample.classes))
        seen = np.flatnonzero(counts)
        if len(seen) < 2:
            raise InputError("The training rows hold only one class.")
        if len(seen) < len(counts):
            empty = quote_list(np.array(sample.classes)[counts == 0])
            warn(f"lda has no training rows of {empty}, which it cannot predict.")
        groups = [centred(sample.x.compress(sample.y == code, axis=0)) for code in seen]
        means = np.array([mean for _, mean in groups])
        sphering = self._sphering(np.vstack([rows for rows, _ in groups]), len(seen), sample.names)

        priors = self._priors(counts)
        centre = priors[seen] @ means
        weights = np.sqrt(len(sample.y) * priors[seen, None] / (len(seen) - 1))
        _, ratios, axes = np.linalg.svd(weights * (means - centre) @ sphering, full_matrices=False)
        kept = ratios > self.tol * ratios[0]
        if not kept.any():
            raise InputError("The classes' means are identical.")
        return LdaFit(counts, priors, means, centre, sphering @ axes[kept].T, ratios[kept])

    def _sphering(self, deviations: FloatArray, groups: int, names: Sequence[str]) -> FloatArray:
        """Return the map after which the covariance within classes is the identity."""
        rows, within = len(deviations), compacted(deviations)[0]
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
    """`(x - centre) @ scaling` are the discriminants."""

    centre: FloatArray
    scaling: FloatArray
    ratios: FloatArray

    def _log_densities(self, x: FloatArray) -> FloatArray:
        means = (self.means - self.centre) @ self.scaling
        products: FloatArray = means @ ((x - self.centre) @ self.scaling).T
        return products - column_norms(means.T)[:, None] ** 2 / 2

    def final_model(self, sample: Sample) -> "LdaSummary":
        labels = [f"LD{position + 1}" for position in range(len(self.ratios))]
        return LdaSummary(
            **self._groups(sample),
            scaling=pd.DataFrame(self.scaling, list(sample.names), labels),
            svd=pd.Series(self.ratios, labels),
        )


@dataclass(frozen=True, eq=False, repr=False)
class LdaSummary(ClassSummary):
    """An lda `finalModel`, under R's names. The sign of each column of `scaling` is arbitrary."""

    scaling: pd.DataFrame
    svd: pd.Series

    def __str__(self) -> str:
        parts = [super().__str__(), f"Coefficients of linear discriminants:\n{self.scaling}"]
        if len(self.svd) > 1:
            shares = (self.svd**2 / (self.svd**2).sum()).round(4).to_frame().T
            parts.append(f"Proportion of trace:\n{shares.to_string(index=False)}")
        return "\n\n".join(parts)
