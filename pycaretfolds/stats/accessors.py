"""R's functions that take one part out of a fitted model."""

from typing import Literal, overload

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import abbreviated, flag, public
from pycaretfolds.stats.estimates import GeneralizedEstimate
from pycaretfolds.stats.fitted import FittedModel, as_fitted_model
from pycaretfolds.stats.prediction import parts_by_term
from pycaretfolds.stats.summaries import GeneralizedSummary, LinearSummary


def coef_of_model(model: FittedModel, complete: bool = True) -> "pd.Series[float]":
    """Return the coefficients, without the aliased ones unless `complete`."""
    return model.coefficients if flag("complete", complete) else model.coefficients.dropna()


def coef_of_summary(summary: LinearSummary | GeneralizedSummary) -> pd.DataFrame:
    """Return the table of estimates and tests."""
    return summary.coefficients


@public
def fitted(object: FittedModel) -> "pd.Series[float]":
    """Return a model's fitted means, its offset included, as R's ``fitted`` does."""
    return as_fitted_model(object).origin.series(object.estimate.fitted)


@overload
def residuals(object: FittedModel, type: Literal["partial"]) -> pd.DataFrame: ...  # type: ignore[overload-overlap]
@overload
def residuals(object: FittedModel, type: str | None = None) -> "pd.Series[float]": ...
@public
def residuals(object: FittedModel, type: str | None = None) -> "pd.Series[float] | pd.DataFrame":
    """Return a model's residuals, as R's ``residuals`` does.

    ``type`` is "deviance" (a glm's default), "pearson", "working" (a linear model's default),
    "response", or "partial" for a column per term.
    """
    model = as_fitted_model(object)
    estimate = model.estimate
    usual = "deviance" if isinstance(estimate, GeneralizedEstimate) else "working"
    types = ("deviance", "pearson", "working", "response", "partial")
    chosen = usual if type is None else abbreviated("type", type, types)
    if chosen != "partial":
        return model.origin.series(estimate.residuals(chosen))
    working = model.origin.per_row(estimate.residuals("working"))[0]
    return parts_by_term(model).add(working, axis=0)


@public
def vcov(object: FittedModel, complete: bool = True) -> pd.DataFrame:
    """Return the coefficients' covariance, as R's ``vcov`` does.

    An aliased coefficient has a row and a column of NaN, unless ``complete`` is False.
    """
    estimate = as_fitted_model(object).estimate
    covariance = estimate.unscaled_covariance * estimate.dispersion
    if not flag("complete", complete):
        return pd.DataFrame(covariance, estimate.kept_names, estimate.kept_names)
    names, kept = list(estimate.rows.names), estimate.solution.kept
    whole = np.full((len(names), len(names)), np.nan)
    whole[np.ix_(kept, kept)] = covariance
    return pd.DataFrame(whole, names, names)


@public
def deviance(object: FittedModel) -> float:
    """Return a glm's deviance, or a linear model's weighted sum of squared residuals."""
    return as_fitted_model(object).estimate.deviance


@public
def nobs(object: FittedModel) -> int:
    """Count the rows that a model was fitted to, without those of weight zero."""
    return as_fitted_model(object).estimate.nobs
