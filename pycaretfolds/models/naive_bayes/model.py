"""`method="naive_bayes"` and `method="nb"`: one classifier, with each R package's conventions."""

import functools
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar, cast

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import flag_or_bit
from pycaretfolds.core.arrays import FloatArray, IntArray
from pycaretfolds.core.errors import InputError
from pycaretfolds.models.grids import check_range
from pycaretfolds.models.naive_bayes.fitted import KlarFit, NaiveBayesFit
from pycaretfolds.models.naive_bayes.tables import (
    Summary,
    Tables,
    kind_of_column,
    levels_of,
    smoothed,
)
from pycaretfolds.models.priors import checked_prior
from pycaretfolds.models.protocol import (
    Candidate,
    Fit,
    Fitter,
    Model,
    Parity,
    Sample,
    SharedWorkModel,
)
from pycaretfolds.rbase import extended
from pycaretfolds.rbase.stream import Stream


@dataclass(frozen=True)
class _Bayes(SharedWorkModel):
    prior: Any = None

    label = "Naive Bayes"
    tasks = ("classification",)
    parity = Parity.EXACT
    input_kind = "codes"
    fits_gaps = True
    breaks_ties = True  # where a kernel estimate has no data, it is rounding error
    #: The name of the count that is added to each level of a factor.
    _smoothing: ClassVar[str]

    def grid(self, sample: Sample, length: int, random: bool, stream: Stream) -> pd.DataFrame:
        return pd.DataFrame({self._smoothing: 0, "usekernel": [True, False], "adjust": 1})

    def prepared(self, sample: Sample, grid: pd.DataFrame, probabilities: bool) -> Model:
        levels_of(sample)
        check_range(grid, self._smoothing, 0)
        check_range(grid, "adjust", 0)
        for value in grid["usekernel"].tolist():
            flag_or_bit('tuneGrid["usekernel"]', value)
        if self.prior is None:
            return self
        return replace(self, prior=checked_prior(self.prior, sample.classes, sums_to_one=False))

    def simplest_first(self, grid: pd.DataFrame) -> IntArray:
        return np.argsort(grid[self._smoothing].to_numpy(float), kind="stable")

    def fitter(self, sample: Sample) -> Fitter:
        summary = Summary.of(sample)
        estimates = functools.cache(summary.estimates)
        counts = np.bincount(sample.y, minlength=len(sample.classes))
        weights = np.array(counts if self.prior is None else self.prior, float)
        priors = weights / extended.total(weights)
        seen = {
            sample.names[column]: np.flatnonzero(table.any(axis=1))
            for column, table in summary.counts.items()
            if kind_of_column(sample, column) != "factor"
        }

        def fit(candidates: Sequence[Candidate], streams: Sequence[Stream]) -> Fit:
            (one,) = candidates
            shares = {
                at: smoothed(table, one[self._smoothing], len(seen.get(sample.names[at], table)))
                for at, table in summary.counts.items()
            }
            curves = estimates(float(one["adjust"])) if one["usekernel"] else None
            return self._fit(summary, priors, summary.tables(shares, curves), seen)

        return fit

    @abstractmethod
    def _fit(
        self, summary: Summary, priors: FloatArray, tables: Tables, seen: Mapping[str, IntArray]
    ) -> Fit: ...


@dataclass(frozen=True)
class NaiveBayes(_Bayes):
    """Predictors that are independent within classes, as the naivebayes package has them.

    A number is normal, or with `usekernel` has a kernel density `adjust` times the usual width.
    In `train(x, y)`, factors, text and booleans are categories, whose counts gain `laplace`.
    Missing values are passed over. `prior` weighs the classes, in level order.
    """

    name = "naive_bayes"
    parameters = ("laplace", "usekernel", "adjust")
    r_packages = ("naivebayes",)
    _smoothing = "laplace"

    def _fit(
        self, summary: Summary, priors: FloatArray, tables: Tables, seen: Mapping[str, IntArray]
    ) -> Fit:
        return NaiveBayesFit(priors, tables, summary.sample.names, seen)


@dataclass(frozen=True)
class KlarNaiveBayes(_Bayes):
    """Naive Bayes as klaR has it: like `naive_bayes`, with `fL` for `laplace`.

    As in R, a fit with normal curves fails if a numeric column is constant within a class.
    """

    name = "nb"
    parameters = ("fL", "usekernel", "adjust")
    r_packages = ("klaR",)
    _smoothing = "fL"

    def fit_final(self, sample: Sample, candidate: Candidate, stream: Stream) -> Fit:
        # New rows keep the meaning of their text, whichever rows come with them.
        return replace(cast(KlarFit, self.fit(sample, [candidate], [stream])), renumbered=())

    def _fit(
        self, summary: Summary, priors: FloatArray, tables: Tables, seen: Mapping[str, IntArray]
    ) -> Fit:
        summary.require_spreads()
        if any(np.isnan(group).any() for group in summary.groups):
            raise InputError(
                'nb cannot fit numbers with gaps, as in R. Use na_action="na.omit", '
                'preProcess="medianImpute" or method="naive_bayes".'
            )
        if not len(tables.heights) and (is_flat := summary.sds == 0).any():
            raise InputError(
                f"nb fits no normal curve to a constant, as in R, but that describes "
                f"{summary.describe_first(is_flat)}. Use usekernel=True, or give factors to "
                "train(x, y), which makes no dummy columns of them."
            )
        sample = summary.sample
        texts = [at for at in summary.counts if kind_of_column(sample, at) == "text"]
        return KlarFit(
            priors, tables, sample.names, seen, renumbered=tuple(sample.names[at] for at in texts)
        )
