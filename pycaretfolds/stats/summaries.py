"""R's `summary` of an lm and of a glm."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import positive_number, public
from pycaretfolds.core.errors import warn
from pycaretfolds.core.indexes import index_of
from pycaretfolds.core.printable import Printable
from pycaretfolds.rbase import printing
from pycaretfolds.rbase.bins import quantile
from pycaretfolds.rbase.formatting import format_numbers, format_p_values
from pycaretfolds.rbase.printing import one_number, padded_numbers, significant
from pycaretfolds.stats import distributions
from pycaretfolds.stats.estimates import Estimate
from pycaretfolds.stats.families import Family
from pycaretfolds.stats.fitted import GeneralizedLinearModel, LinearModel
from pycaretfolds.stats.printouts import DIGITS, coefficient_table, deleted_rows

_QUARTILES = ("Min", "1Q", "Median", "3Q", "Max")
_MOST_LISTED = 5
_PERFECT_FIT = 1e-30


@dataclass(frozen=True, eq=False, repr=False)
class LinearSummary(Printable):
    """R's ``summary`` of an ``lm``.

    Attributes
    ----------
    coefficients : DataFrame
        Estimate, standard error, t value and p-value of each coefficient that is not ``aliased``.
    residuals : Series
        Each times the root of its weight.
    fstatistic : Series or None
        ``value``, ``numdf`` and ``dendf``; None when there is no predictor.
    df : tuple
        The rank, the residual degrees of freedom, and the count of all coefficients.
    """

    call: str
    coefficients: pd.DataFrame
    aliased: "pd.Series[bool]"
    residuals: "pd.Series[float]"
    sigma: float
    df: tuple[int, int, int]
    r_squared: float
    adj_r_squared: float
    fstatistic: "pd.Series[float] | None"
    cov_unscaled: pd.DataFrame
    n_incomplete: int
    has_unequal_weights: bool

    def __str__(self) -> str:
        lines = [
            f"\nCall:\n{self.call}\n",
            "Weighted Residuals:" if self.has_unequal_weights else "Residuals:",
            self._residual_text(),
            "",
            coefficient_table(self.coefficients, self.aliased),
            "",
            f"Residual standard error: {significant(self.sigma, DIGITS)} on {self.df[1]} "
            "degrees of freedom",
            *deleted_rows(self.n_incomplete),
        ]
        if self.fstatistic is not None:
            value, numdf, dendf = self.fstatistic.tolist()
            p_value = float(distributions.f_tail(value, numdf, dendf))
            lines += [
                f"Multiple R-squared:  {_short(self.r_squared)},\t"
                f"Adjusted R-squared:  {_short(self.adj_r_squared)} ",
                f"F-statistic: {_short(value)} on {one_number(numdf)} and {one_number(dendf)} DF,  "
                f"p-value: {format_p_values([p_value], DIGITS)[0]}",
            ]
        return "\n".join([*lines, ""])

    def _residual_text(self) -> str:
        rank, df_residual, _ = self.df
        if not df_residual:
            return f"ALL {rank} residuals are 0: no residual degrees of freedom!"
        if df_residual <= _MOST_LISTED:
            names, values = list(map(str, self.residuals.index)), self.residuals.tolist()
        else:
            quartiles = quantile(np.asarray(self.residuals, np.float64), np.linspace(0, 1, 5))
            names, values = list(_QUARTILES), printing.zapsmall(quartiles.tolist(), DIGITS + 1)
        return printing.named_vector(names, format_numbers(values, DIGITS))


def _short(value: float) -> str:
    return (f"{value:.{DIGITS}g}" if math.isfinite(value) else one_number(value)).rjust(DIGITS + 1)


@dataclass(frozen=True, eq=False, repr=False)
class GeneralizedSummary(Printable):
    """R's ``summary`` of a ``glm``.

    Attributes
    ----------
    coefficients : DataFrame
        Estimate, standard error, z or t value and p-value of each one that is not ``aliased``.
    aic : float
        As ``AIC(model)``.
    """

    call: str
    family: Family
    coefficients: pd.DataFrame
    aliased: "pd.Series[bool]"
    deviance_resid: "pd.Series[float]"
    dispersion: float
    deviance: float
    null_deviance: float
    df_residual: int
    df_null: int
    aic: float
    iter: int
    cov_unscaled: pd.DataFrame
    n_incomplete: int

    @property
    def cov_scaled(self) -> pd.DataFrame:
        """The coefficients' covariance."""
        return self.cov_unscaled * self.dispersion

    def __str__(self) -> str:
        deviances = padded_numbers([self.null_deviance, self.deviance], DIGITS + 1)
        degrees = [str(df).rjust(len(str(self.df_null))) for df in (self.df_null, self.df_residual)]
        lines = [
            f"\nCall:\n{self.call}\n",
            coefficient_table(self.coefficients, self.aliased),
            f"\n(Dispersion parameter for {self.family.name} family taken to be "
            f"{one_number(self.dispersion)})\n",
            f"    Null deviance: {deviances[0]}  on {degrees[0]}  degrees of freedom",
            f"Residual deviance: {deviances[1]}  on {degrees[1]}  degrees of freedom",
            *deleted_rows(self.n_incomplete),
            f"AIC: {format_numbers([self.aic], DIGITS + 1)[0]}\n",
            f"Number of Fisher Scoring iterations: {self.iter}\n",
        ]
        return "\n".join(lines)


@public
def summary_lm(model: LinearModel) -> LinearSummary:
    """Summarise a linear model."""
    estimate, origin = model.estimate, model.origin
    rows, rank, df_residual = estimate.rows, estimate.rank, estimate.df_residual
    explained = estimate.kept_x @ estimate.kept_coefficients
    if rank and estimate.dispersion < _PERFECT_FIT * np.mean(explained**2):
        warn("The fit is essentially perfect, so its errors and p-values are rounding noise.")
    fstatistic, adjusted = None, 0.0
    if (numdf := rank - rows.intercept) > 0:
        with np.errstate(all="ignore"):
            value = np.divide(estimate.explained_squares / numdf, estimate.dispersion)
        fstatistic = pd.Series(
            np.array([value, numdf, df_residual]), index_of(["value", "numdf", "dendf"])
        )
        unexplained = (1 - estimate.r_squared) * (estimate.nobs - rows.intercept)
        adjusted = 1 - unexplained / df_residual if df_residual else math.nan
    return LinearSummary(
        call=str(origin.call),
        coefficients=_tests(estimate, estimate.dispersion, df_residual),
        aliased=model.coefficients.isna(),
        residuals=pd.Series(estimate.residuals("deviance"), origin.fitted_labels),
        sigma=math.sqrt(estimate.dispersion),
        df=(rank, df_residual, len(rows.names)),
        r_squared=estimate.r_squared,
        adj_r_squared=adjusted,
        fstatistic=fstatistic,
        cov_unscaled=_unscaled_covariance(estimate),
        n_incomplete=origin.n_incomplete,
        has_unequal_weights=bool(np.ptp(rows.prior_weights)),
    )


@public
def summary_glm(
    model: GeneralizedLinearModel, dispersion: float | None = None
) -> GeneralizedSummary:
    """Summarise a glm. A `dispersion` that is given counts as known."""
    estimate, origin = model.estimate, model.origin
    scale, df = dispersion_of(estimate, dispersion)
    return GeneralizedSummary(
        call=str(origin.call),
        family=estimate.family,
        coefficients=_tests(estimate, scale, df),
        aliased=model.coefficients.isna(),
        deviance_resid=origin.series(estimate.residuals("deviance")),
        dispersion=scale,
        deviance=estimate.deviance,
        null_deviance=estimate.null_deviance,
        df_residual=estimate.df_residual,
        df_null=estimate.df_null,
        aic=estimate.aic,
        iter=estimate.iterations,
        cov_unscaled=_unscaled_covariance(estimate),
        n_incomplete=origin.n_incomplete,
    )


def dispersion_of(estimate: Estimate, given: object) -> tuple[float, float]:
    """Return the dispersion, and its degrees of freedom: infinite where it is known."""
    if given is None:
        return (
            estimate.dispersion,
            estimate.df_residual if estimate.estimates_dispersion else math.inf,
        )
    return positive_number("dispersion", given), math.inf


@np.errstate(all="ignore")
def _tests(estimate: Estimate, dispersion: float, df: float) -> pd.DataFrame:
    errors = estimate.unscaled_errors * math.sqrt(dispersion)
    statistics = estimate.kept_coefficients / errors
    letter = "z" if math.isinf(df) else "t"
    columns = [
        estimate.kept_coefficients,
        errors,
        statistics,
        distributions.t_two_sided(statistics, df),
    ]
    headers = ["Estimate", "Std. Error", f"{letter} value", f"Pr(>|{letter}|)"]
    return pd.DataFrame(np.column_stack(columns), index_of(estimate.kept_names), index_of(headers))


def _unscaled_covariance(estimate: Estimate) -> pd.DataFrame:
    names = estimate.kept_names
    return pd.DataFrame(estimate.unscaled_covariance, index_of(names), index_of(names))
