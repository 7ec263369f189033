"""A linear or generalized linear fit as arrays, and the quantities that follow from it."""

import functools
import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from pycaretfolds.core.arrays import BoolArray, FloatArray, IntArray
from pycaretfolds.core.errors import InputError, gathering_warnings, quote_list, warn
from pycaretfolds.rbase.least_squares import LeastSquares, least_squares
from pycaretfolds.stats import likelihoods
from pycaretfolds.stats.families import Family
from pycaretfolds.stats.observations import Observations, times_root
from pycaretfolds.stats.reweighting import StoppingRule, reweighted_least_squares


def aliasing_message(terms: Sequence[str]) -> str:
    """Say which columns a fit dropped."""
    return f"Dropped {quote_list(terms)}, which the other predictors already determine, as R does."


def warn_aliased(terms: Sequence[str]) -> None:
    """Warn if a fit dropped any columns."""
    if terms:
        warn(aliasing_message(terms))


@dataclass(frozen=True, eq=False)
class Estimate(ABC):
    """What `lm` and `glm` share. `solution` is least squares under `working_weights`."""

    rows: Observations
    solution: LeastSquares
    working_weights: FloatArray | None

    @abstractmethod
    def refitted(self, rows: Observations) -> Self:
        """Fit the same kind of model to other rows or columns."""

    @abstractmethod
    def residuals(self, type: str) -> FloatArray:
        """Return the "working", "response", "pearson" or "deviance" residuals."""

    @property
    @abstractmethod
    def fitted(self) -> FloatArray:
        """The fitted means."""

    @property
    @abstractmethod
    def deviance(self) -> float:
        """For `lm`, the weighted sum of squared residuals."""

    @property
    @abstractmethod
    def log_likelihood(self) -> float:
        """NaN for a quasi family."""

    @property
    def estimates_dispersion(self) -> bool:
        return True

    @property
    def rank(self) -> int:
        return len(self.solution.kept)

    @property
    def aliased_names(self) -> list[str]:
        """The columns that the fit dropped."""
        if self.rank == len(self.rows.names):
            return []
        return [self.rows.names[at] for at in np.flatnonzero(np.isnan(self.solution.coefficients))]

    @property
    def kept_names(self) -> list[str]:
        """The columns that have a coefficient."""
        return [self.rows.names[at] for at in self.solution.kept]

    def kept_part(self, columns: range) -> slice:
        """Find these columns of the model matrix among those that have a coefficient."""
        if self.rank == len(self.rows.names):
            return slice(columns.start, columns.stop)
        return slice(*np.searchsorted(self.solution.kept, [columns.start, columns.stop]).tolist())

    @property
    def kept_x(self) -> FloatArray:
        """The model matrix without the aliased columns."""
        x = self.rows.x
        return x if self.rank == x.shape[1] else x[:, self.solution.kept]

    @property
    def kept_coefficients(self) -> FloatArray:
        return self.solution.coefficients[self.solution.kept]

    @functools.cached_property
    def has_weight(self) -> BoolArray:
        """Flag the rows that count as observations."""
        return self.rows.prior_weights > 0

    @functools.cached_property
    def nobs(self) -> int:
        return int(np.count_nonzero(self.rows.counted_weights))

    @property
    def df_residual(self) -> int:
        return self.nobs - self.rank

    @property
    def n_parameters(self) -> int:
        """The coefficients, and the dispersion if it is estimated."""
        return self.rank + self.estimates_dispersion

    @functools.cached_property
    def linear_predictor(self) -> FloatArray:
        return self.rows.plus_offset(self.kept_x @ self.kept_coefficients)

    @functools.cached_property
    @np.errstate(all="ignore")
    def dispersion(self) -> float:
        """The residual variance, by Pearson's statistic for a glm."""
        if not self.estimates_dispersion:
            return 1.0
        weighted = times_root(self.residuals("working"), self.working_weights)[self.has_weight]
        return float(weighted @ weighted) / self.df_residual if self.df_residual else math.nan

    @functools.cached_property
    def covariance_root(self) -> FloatArray:
        """A matrix that, times its transpose, is `unscaled_covariance`."""
        return np.linalg.inv(self.solution.triangle)

    @property
    @np.errstate(all="ignore")
    def unscaled_covariance(self) -> FloatArray:
        """The kept coefficients' covariance over the dispersion."""
        return self.covariance_root @ self.covariance_root.T

    @property
    def unscaled_errors(self) -> FloatArray:
        """The kept coefficients' standard errors over the root of the dispersion."""
        errors: FloatArray = np.hypot.reduce(self.covariance_root, axis=1, initial=0.0)
        return errors

    @property
    def condition(self) -> float:
        """About the condition number of the kept columns, each scaled to length 1."""
        lengths = np.hypot.reduce(self.solution.triangle, axis=0, initial=0.0)
        return float(np.linalg.norm(self.unscaled_errors * lengths))

    @property
    def standard_errors(self) -> FloatArray:
        return self.unscaled_errors * math.sqrt(self.dispersion)

    def with_columns(self, columns: IntArray) -> Self:
        """Refit on these columns of the model matrix."""
        return self.refitted(self.rows.with_columns(columns))


@dataclass(frozen=True, eq=False)
class LinearEstimate(Estimate):
    """R's `lm.fit` and `lm.wfit`."""

    @classmethod
    def of(cls, rows: Observations) -> Self:
        _reject_weightless(rows)
        x, y = (times_root(values, rows.weights) for values in (rows.x, rows.y_less_offset))
        return cls(rows, least_squares(x, y), rows.weights)

    def refitted(self, rows: Observations) -> Self:
        return self.of(rows)

    def residuals(self, type: str) -> FloatArray:
        plain = self.rows.y - self.fitted
        if not self.df_residual:
            plain[self.has_weight] = 0  # what is left there is rounding
        return plain if type in ("working", "response") else times_root(plain, self.rows.weights)

    @property
    def fitted(self) -> FloatArray:
        return self.linear_predictor

    @functools.cached_property
    def deviance(self) -> float:
        weighted = self.residuals("deviance")
        return float(weighted @ weighted)

    @property
    @np.errstate(all="ignore")
    def log_likelihood(self) -> float:
        return likelihoods.normal(self.rows.prior_weights[self.has_weight], self.deviance)

    @property
    def explained_squares(self) -> float:
        """The sum of squares that the predictors explain, beyond any intercept and offset."""
        effects = self.solution.effects[int(self.rows.intercept) :]
        return float(effects @ effects)

    @property
    def r_squared(self) -> float:
        """R's `summary(lm)$r.squared`, but NaN where a constant response leaves only rounding."""
        if self.rank == self.rows.intercept:
            return 0.0
        y = self.rows.y_less_offset[self.has_weight]
        if (y == (y[0] if self.rows.intercept else 0)).all():
            return math.nan
        return self.explained_squares / (self.explained_squares + self.deviance)


@dataclass(frozen=True, eq=False)
class GeneralizedEstimate(Estimate):
    """R's `glm.fit`."""

    family: Family
    rule: StoppingRule
    iterations: int
    converged: bool

    @classmethod
    def of(
        cls,
        rows: Observations,
        family: Family,
        rule: StoppingRule,
        start: FloatArray | None = None,
        start_eta: FloatArray | None = None,
    ) -> Self:
        _reject_weightless(rows)
        last = reweighted_least_squares(rows, family, rule, start, start_eta)
        return cls(
            rows, last.solution, last.working_weights, family, rule, last.iterations, last.converged
        )

    def refitted(self, rows: Observations, start_eta: FloatArray | None = None) -> Self:
        return self.of(rows, self.family, self.rule, start_eta=start_eta)

    @np.errstate(all="ignore")
    def residuals(self, type: str) -> FloatArray:
        gaps, weights = self.rows.y - self.fitted, self.rows.prior_weights
        distribution = self.family.distribution
        if type == "working":
            gaps /= self.family.link.slope(self.linear_predictor)
        elif type == "pearson":
            gaps *= np.sqrt(weights / distribution.variance(self.fitted))
        elif type == "deviance":
            shares = weights * distribution.deviance(self.rows.y)(self.fitted)
            gaps = np.copysign(np.sqrt(np.maximum(shares, 0)), gaps) * (self.df_residual > 0)
        return gaps

    @property
    def estimates_dispersion(self) -> bool:
        return self.family.distribution.estimates_dispersion

    @functools.cached_property
    @np.errstate(all="ignore")
    def fitted(self) -> FloatArray:
        means: FloatArray = self.family.link.mean(self.linear_predictor)
        return means

    @functools.cached_property
    def deviance(self) -> float:
        return self._deviance_at(self.fitted)

    @np.errstate(all="ignore")
    def _deviance_at(self, means: FloatArray) -> float:
        each = self.family.distribution.deviance(self.rows.y)(means)
        return float(self.rows.prior_weights @ each)

    @functools.cached_property
    @np.errstate(all="ignore")
    def null_deviance(self) -> float:
        """The deviance with nothing but any intercept and offset."""
        rows = self.rows
        if not rows.intercept:
            return self._deviance_at(self.family.link.mean(rows.plus_offset(np.zeros(len(rows.y)))))
        if rows.offset is None:
            return self._deviance_at(np.full(len(rows.y), np.average(rows.y, None, rows.weights)))
        with gathering_warnings():  # the fit itself has given any that matter
            return self.refitted(rows.with_columns(np.arange(1)), self.linear_predictor).deviance

    @property
    def df_null(self) -> int:
        return self.nobs - self.rows.intercept

    @functools.cached_property
    @np.errstate(all="ignore")
    def log_likelihood(self) -> float:
        of_fit = self.family.distribution.log_likelihood
        return math.nan if of_fit is None else of_fit(self.rows, self.fitted, self.deviance)

    @property
    def aic(self) -> float:
        """R's, which counts an estimated dispersion."""
        return 2 * (self.n_parameters - self.log_likelihood)


def _reject_weightless(rows: Observations) -> None:
    if not len(rows.y) or (rows.weights is not None and not rows.weights.any()):
        raise InputError("There are no complete rows with weight to fit.")
