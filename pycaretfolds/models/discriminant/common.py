"""What lda and qda share: priors, and classes from posterior probabilities."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from pycaretfolds.core.arrays import Array, FloatArray, IntArray
from pycaretfolds.models.compact import compacted
from pycaretfolds.models.magnitude import reject_huge
from pycaretfolds.models.priors import checked_prior
from pycaretfolds.models.protocol import Candidate, FiniteFit, Model, Parity, Sample
from pycaretfolds.models.softmax import softmax
from pycaretfolds.rbase.stream import Stream

_NEAR_TIE = 1e-5


@dataclass(frozen=True)
class Discriminant(Model):
    """A classifier that gives each class a normal distribution and a prior."""

    prior: Any = None

    tasks = ("classification",)
    parity = Parity.EXACT
    r_packages = ("MASS",)

    @abstractmethod
    def fitted(self, sample: Sample, signed: bool = True) -> "DiscriminantFit":
        """Fit these rows. No prediction needs the coefficients to be `signed` as R's are."""

    def fit(
        self, sample: Sample, candidates: Sequence[Candidate], streams: Sequence[Stream]
    ) -> "DiscriminantFit":
        return self.fitted(sample, signed=False)

    def fit_final(self, sample: Sample, candidate: Candidate, stream: Stream) -> "DiscriminantFit":
        return self.fitted(sample)

    def prepared(
        self, sample: Sample, grid: pd.DataFrame | None = None, probabilities: bool = False
    ) -> Self:
        reject_huge(sample.x)
        if self.prior is None:
            return self
        return replace(self, prior=checked_prior(self.prior, sample.classes, sums_to_one=True))

    def _priors(self, counts: IntArray) -> FloatArray:
        return counts / counts.sum() if self.prior is None else np.array(self.prior, float)


@dataclass(frozen=True, eq=False)
class DiscriminantFit(FiniteFit):
    """Each class's rows and prior, and the means of the classes that have rows."""

    counts: IntArray
    priors: FloatArray
    means: FloatArray

    draws_for_probabilities = True

    @abstractmethod
    def _log_densities(self, x: FloatArray) -> FloatArray:
        """Return them shaped (classes with rows, rows), up to a constant per row."""

    @abstractmethod
    def _left_out_log_densities(self, sample: Sample) -> FloatArray:
        """Return them for the training rows, each as if the fit had not seen it."""

    def predict(self, x: FloatArray, streams: Sequence[Stream]) -> Array:
        return self.predict_with_probabilities(x, streams)[0]

    def probabilities(self, x: FloatArray) -> FloatArray:
        reject_huge(x)
        return self._posterior(self._log_densities(x))[None]

    def left_out_probabilities(self, sample: Sample) -> FloatArray:
        """Return each training row's probabilities from the other rows, under the same priors."""
        return self._posterior(self._left_out_log_densities(sample))

    def _posterior(self, log_densities: FloatArray) -> FloatArray:
        seen = self.counts > 0
        scores = np.full((len(seen), log_densities.shape[1]), -np.inf)
        with np.errstate(divide="ignore"):  # a prior may be 0
            scores[seen] = log_densities + np.log(self.priors[seen, None])
        return softmax(scores.T)

    def predict_with_probabilities(
        self, x: FloatArray, streams: Sequence[Stream]
    ) -> tuple[Array, FloatArray]:
        posterior = self.probabilities(x)
        return self.winners(posterior[0], streams[0])[None], posterior

    def winners(self, posterior: FloatArray, stream: Stream) -> IntArray:
        """Return each row's most probable class."""
        seen = np.flatnonzero(self.counts)
        return seen[most_probable(posterior.T[seen], stream)]


def shortened(deviations: FloatArray, signed: bool) -> FloatArray:
    """Return few rows with the same cross-products.

    If `signed`, they lead to the signs of R's QR and SVD, which come from the first rows.
    """
    width = deviations.shape[1]
    if not signed or len(deviations) <= width:
        return compacted(deviations)[0]
    return np.vstack([deviations[:width], compacted(deviations[width:])[0]])


def most_probable(posterior: FloatArray, stream: Stream) -> IntArray:
    """R's `max.col` on the transpose of `posterior`, which is shaped (classes, rows).

    Going through the classes, each that nearly ties with the leader so far draws for the lead.
    """
    tolerance = _NEAR_TIE * posterior.max(axis=0)
    leading, sharing = posterior[0], np.ones(posterior.shape[1])
    takes_lead, rivals = np.zeros(posterior.shape, bool), np.zeros(posterior.shape)
    takes_lead[0] = True
    for i in range(1, len(posterior)):
        ahead = takes_lead[i] = posterior[i] > leading + tolerance
        level = ~ahead & (posterior[i] >= leading - tolerance)
        leading, sharing = (
            np.where(ahead, posterior[i], leading),
            np.where(ahead, 1, sharing + level),
        )
        rivals[i] = sharing * level
    rows, classes = np.nonzero(rivals.T)
    if len(rows):
        takes_lead[classes, rows] = rivals[classes, rows] * stream.uniforms(len(rows)) < 1
    winners: IntArray = len(posterior) - 1 - takes_lead[::-1].argmax(axis=0)
    return winners
