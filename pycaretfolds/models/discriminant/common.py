"""What lda and qda share: priors, and classes from posterior probabilities."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import argument_error, number
from pycaretfolds.core.arrays import Array, FloatArray, IntArray
from pycaretfolds.core.errors import quote_list
from pycaretfolds.core.printable import Printable
from pycaretfolds.core.tables import as_column
from pycaretfolds.models.magnitude import reject_huge
from pycaretfolds.models.protocol import FiniteFit, Model, Parity, Sample
from pycaretfolds.models.softmax import softmax
from pycaretfolds.rbase.formatting import as_character
from pycaretfolds.rbase.stream import Stream

_NEAR_TIE = 1e-5


@dataclass(frozen=True)
class Discriminant(Model):
    """A classifier that gives each class a normal distribution and a prior."""

    prior: Any = None

    tasks = ("classification",)
    parity = Parity.EXACT
    r_packages = ("MASS",)

    def prepared(self, sample: Sample, grid: pd.DataFrame, probabilities: bool) -> Model:
        reject_huge(sample.x)
        if self.prior is None:
            return self
        return replace(self, prior=_checked_prior(self.prior, sample.classes))

    def _priors(self, counts: IntArray) -> FloatArray:
        return counts / counts.sum() if self.prior is None else np.array(self.prior, float)


def _checked_prior(prior: Any, classes: tuple[str, ...]) -> tuple[float, ...]:
    if isinstance(prior, Mapping):
        prior = pd.Series(dict(prior))
    column = as_column(prior, "prior")
    labels = tuple(map(as_character, column.index))
    is_named = not isinstance(column.index, pd.RangeIndex)
    if len(column) != len(classes) or (is_named and labels != classes):
        # R ignores names, so names in another order would be silently wrong there.
        rule = f"one probability for each class, in the order {quote_list(classes)}"
        raise argument_error("prior", rule, column.to_dict() if is_named else column.tolist())
    values = tuple(number("prior", value, 0, 1) for value in column.tolist())
    if round(sum(values), 5) != 1:
        raise argument_error("prior", "probabilities that sum to 1", list(values))
    return values


@dataclass(frozen=True, eq=False)
class DiscriminantFit(FiniteFit):
    """Each class's rows and prior, and the means of the classes that have rows."""

    counts: IntArray
    priors: FloatArray
    means: FloatArray

    @abstractmethod
    def _log_densities(self, x: FloatArray) -> FloatArray:
        """Return them shaped (classes with rows, rows), up to a constant per row."""

    def predict(self, x: FloatArray, streams: Sequence[Stream]) -> Array:
        return self.predict_with_probabilities(x, streams)[0]

    def probabilities(self, x: FloatArray) -> FloatArray:
        reject_huge(x)
        seen = self.counts > 0
        scores = np.full((len(seen), len(x)), -np.inf)
        with np.errstate(divide="ignore"):  # a prior may be 0
            scores[seen] = self._log_densities(x) + np.log(self.priors[seen, None])
        return softmax(scores.T)[None]

    def predict_with_probabilities(
        self, x: FloatArray, streams: Sequence[Stream]
    ) -> tuple[Array, FloatArray]:
        posterior, seen = self.probabilities(x), np.flatnonzero(self.counts)
        return seen[most_probable(posterior[0].T[seen], streams[0])][None], posterior

    def _groups(self, sample: Sample) -> dict[str, Any]:
        seen = self.counts > 0
        labels = np.array(sample.classes, object)[seen]
        return {
            "prior": pd.Series(self.priors[seen], labels),
            "counts": pd.Series(self.counts[seen], labels),
            "means": pd.DataFrame(self.means, labels, list(sample.names)),
        }


@dataclass(frozen=True, eq=False, repr=False)
class ClassSummary(Printable):
    """The `prior`, `counts` and `means` of each class."""

    prior: pd.Series
    counts: pd.Series
    means: pd.DataFrame

    def __str__(self) -> str:
        return (
            f"Prior probabilities of groups:\n{self.prior.to_frame().T.to_string(index=False)}\n\n"
            f"Group means:\n{self.means.to_string()}"
        )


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
