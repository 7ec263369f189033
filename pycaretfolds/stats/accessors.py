"""R's functions that take one part out of a fitted model."""

from typing import Literal, Protocol, overload, runtime_checkable

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import abbreviated, flag, public
from pycaretfolds.core.arrays import FloatArray
from pycaretfolds.stats.estimates import GeneralizedEstimate
from pycaretfolds.stats.fitted import FittedModel, as_fitted_model
from pycaretfolds.stats.prediction import parts_by_term
from pycaretfolds.stats.summaries import GeneralizedSummary, LinearSummary


@runtime_checkable
class HasFittedValues(Protocol):
    """A model other than an lm or a glm, such as a network, with a column for each output."""

    def fitted(self) -> "pd.Series[float] | pd.DataFrame": ...
    def residuals(self) -> "pd.Series[float] | pd.DataFrame": ...


@runtime_checkable
class HasDeviance(Protocol):
    """A model other than an lm or a glm, such as a multinom, that was fitted by likelihood."""

    def coef(self) -> "pd.Series[float] | pd.DataFrame": ...
    def deviance(self) -> float: ...
    def vcov(self) -> pd.DataFrame: ...


@runtime_checkable
class HasDeviances(Protocol):
    """A path of fits, such as glmnet's."""

    def deviance(self) -> FloatArray: ...


def coef_of_model(model: FittedModel, complete: bool = True) -> "pd.Series[float]":
    """Return the coefficients, without the aliased ones unless `complete`."""
    return model.coefficients if flag("complete", complete) else model.coefficients.dropna()


def coef_of_summary(summary: LinearSummary | GeneralizedSummary) -> pd.DataFrame:
    """Return the table of estimates and tests."""
    return summary.coefficients


@overload
def fitted(object: FittedModel) -> "pd.Series[float]": ...
@overload
def fitted(object: HasFittedValues) -> "pd.Series[float] | pd.DataFrame": ...
@public
def fitted(object: FittedModel | HasFittedValues) -> "pd.Series[float] | pd.DataFrame":
    """Return a model's fitted means, its offset included, as R's ``fitted`` does.

    Parameters
    ----------
    object : lm, glm, nnet, multinom, ksvm or svm
        A fitted model, or a result of ``train``.
    """
    if isinstance(object, HasFittedValues):
        return object.fitted()
    return as_fitted_model(object).origin.series(object.estimate.fitted)


@overload
def residuals(object: FittedModel, type: Literal["partial"]) -> pd.DataFrame: ...  # type: ignore[overload-overlap]
@overload
def residuals(object: FittedModel, type: str | None = None) -> "pd.Series[float]": ...
@overload
def residuals(object: HasFittedValues) -> "pd.Series[float] | pd.DataFrame": ...
@public
def residuals(
    object: FittedModel | HasFittedValues, type: str | None = None
) -> "pd.Series[float] | pd.DataFrame":
    """Return a model's residuals, as R's ``residuals`` does.

    ``type`` is "deviance" (a glm's default), "pearson", "working" (a linear model's default),
    "response", or "partial" for a column per term.

    Parameters
    ----------
    object : lm, glm, nnet, multinom, ksvm or svm
        A fitted model, or a result of ``train``.
    """
    if isinstance(object, HasFittedValues):
        abbreviated("type", type or "response", ("response",))
        return object.residuals()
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
def vcov(object: FittedModel | HasDeviance, complete: bool = True) -> pd.DataFrame:
    """Return the coefficients' covariance, as R's ``vcov`` does.

    An aliased coefficient has a row and a column of NaN, unless ``complete`` is False.

    Parameters
    ----------
    object : lm, glm or multinom
        A fitted model.
    """
    if isinstance(object, HasDeviance):
        return object.vcov()
    estimate = as_fitted_model(object).estimate
    covariance = estimate.unscaled_covariance * estimate.dispersion
    if not flag("complete", complete):
        return pd.DataFrame(covariance, estimate.kept_names, estimate.kept_names)
    names, kept = list(estimate.rows.names), estimate.solution.kept
    whole = np.full((len(names), len(names)), np.nan)
    whole[np.ix_(kept, kept)] = covariance
    return pd.DataFrame(whole, names, names)


@overload
def deviance(object: FittedModel | HasDeviance) -> float: ...
@overload
def deviance(object: HasDeviances) -> FloatArray: ...
@public
def deviance(object: FittedModel | HasDeviance | HasDeviances) -> float | FloatArray:
    """Return a glm's deviance, or a linear model's weighted sum of squared residuals.

    A glmnet fit has one for each lambda.

    Parameters
    ----------
    object : lm, glm, multinom or glmnet
        A fitted model.
    """
    if not isinstance(object, FittedModel) and isinstance(object, HasDeviance | HasDeviances):
        return object.deviance()
    return as_fitted_model(object).estimate.deviance


@public
def nobs(object: FittedModel) -> int:
    """Count the rows that a model was fitted to, without those of weight zero.

    Parameters
    ----------
    object : lm or glm
        A fitted model, such as a linear ``finalModel``.
    """
    return as_fitted_model(object).estimate.nobs
