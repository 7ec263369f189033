"""How each R package turns the tables of naive Bayes into classes and probabilities."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from pycaretfolds.core.arrays import Array, BoolArray, FloatArray, IntArray
from pycaretfolds.core.errors import InputError, warn
from pycaretfolds.models.naive_bayes.tables import (
    Rules,
    Tables,
    first_best,
    log_posteriors,
)
from pycaretfolds.models.protocol import (
    CandidateError,
    Fit,
    Sample,
)
from pycaretfolds.models.softmax import softmax
from pycaretfolds.rbase.stream import Stream

THRESHOLD = 0.001
_AS_CATEGORY = 'Convert that column with .astype("category").'


@dataclass(frozen=True, eq=False)
class BayesFit(Fit):
    """The classes' `priors`, and the `tables` of the columns called `names`, used as in e1071.

    R knows text and booleans only by the values that it has seen, whose codes are in `seen`.
    """

    priors: FloatArray
    tables: Tables
    names: tuple[str, ...]
    seen: Mapping[str, IntArray]
    threshold: float = THRESHOLD
    eps: float = 0.0

    function: ClassVar[str] = "naiveBayes"
    #: Whether it reads a kernel estimate at the nearest grid point, and adds as R's `sum` does.
    _reads_nearest: ClassVar[bool] = False
    _sums_precisely: ClassVar[bool] = True

    def _scores(self, x: FloatArray) -> FloatArray:
        """Return the log of prior times likelihood, shaped (rows, classes)."""
        rules = Rules(self.threshold, self.eps, self._reads_nearest, self._sums_precisely)
        return log_posteriors(self.priors, self.tables, x, rules)

    def _codes_in(self, x: FloatArray, name: str) -> FloatArray:
        codes = x[:, self.names.index(name)]
        return np.unique(codes[~np.isnan(codes)])

    def _reject_unseen(self, x: FloatArray) -> None:
        for name, known in self.seen.items():
            if not np.isin(self._codes_in(x, name), known).all():
                raise InputError(
                    f"{name!r} has a value that no training row had, so naive Bayes cannot "
                    f"predict, as in R. {_AS_CATEGORY}"
                )

    def _posteriors(self, scores: FloatArray) -> FloatArray:
        return softmax(scores)

    def can_predict(self, x: FloatArray) -> BoolArray:
        return np.ones(len(x), bool)

    def predict(self, x: FloatArray, streams: Sequence[Stream]) -> Array:
        return first_best(self._scores(x))[None]

    def probabilities(self, x: FloatArray) -> FloatArray:
        return self._posteriors(self._scores(x))[None]

    def predict_with_probabilities(
        self, x: FloatArray, streams: Sequence[Stream]
    ) -> tuple[Array, FloatArray]:
        scores = self._scores(x)
        return first_best(scores)[None], self._posteriors(scores)[None]

    def final_model(self, sample: Sample) -> Any:
        from pycaretfolds.models.naive_bayes.result import NaiveBayesModel

        return NaiveBayesModel.of(self, sample)


@dataclass(frozen=True, eq=False)
class NaiveBayesFit(BayesFit):
    """The naivebayes package's."""

    function = "naive_bayes"
    _sums_precisely = False

    def _scores(self, x: FloatArray) -> FloatArray:
        self._reject_unseen(x)
        scores = super()._scores(x)
        # R passes over a class with no density only when it is asked about a single row.
        if len(x) > 1 and np.isnan(scores).any():
            raise InputError(
                "A class has too few training rows for naive_bayes to have a distribution of each "
                "predictor in it, so it cannot predict, as in R. Drop or merge rare classes."
            )
        return scores


@dataclass(frozen=True, eq=False)
class KlarFit(BayesFit):
    """klaR's, which does not guard its exponentials.

    R numbers the values of each column in `renumbered` afresh among the rows that it predicts.
    """

    renumbered: tuple[str, ...] = ()

    function = "NaiveBayes"
    _reads_nearest = True

    def _scores(self, x: FloatArray) -> FloatArray:
        for name in self.renumbered:
            codes = self._codes_in(x, name)
            if not np.array_equal(codes, self.seen[name][: len(codes)]):
                raise CandidateError(
                    f"The held-out and training rows have different values of {name!r}, so R's nb "
                    f"silently takes one text for another. {_AS_CATEGORY}"
                )
        self._reject_unseen(x)
        return super()._scores(x)

    def _posteriors(self, scores: FloatArray) -> FloatArray:
        with np.errstate(all="ignore"):
            joint = np.exp(scores)
            posteriors: FloatArray = joint / joint.sum(axis=1, keepdims=True)
        if np.isnan(posteriors).any():
            warn(
                "Some rows get no probabilities from nb, as in R: their likelihoods are too small "
                'or too large for a float. method="naive_bayes" has no such limit.'
            )
        return posteriors
