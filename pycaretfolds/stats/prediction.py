"""R's `predict` for an lm and for a glm."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import (
    abbreviated,
    confidence_level,
    flag,
    na_action_of,
    number,
    one_of,
    public,
)
from pycaretfolds.core.arrays import FloatArray
from pycaretfolds.core.errors import InputError, warn
from pycaretfolds.core.indexes import index_of
from pycaretfolds.core.missing import reject_missing
from pycaretfolds.core.tables import as_frame
from pycaretfolds.stats import distributions
from pycaretfolds.stats.fitted import FittedModel, GeneralizedLinearModel, LinearModel
from pycaretfolds.stats.per_row import numbers_per_row
from pycaretfolds.stats.summaries import dispersion_of

T = TypeVar("T", "pd.Series[float]", pd.DataFrame)


@dataclass(frozen=True, eq=False)
class Prediction(Generic[T]):
    """What ``predict(..., se_fit=True)`` returns.

    ``fit`` is what ``predict`` would give without it, and ``se_fit`` the standard errors of the
    predicted means. ``residual_scale`` is the root of the dispersion, on ``df`` degrees of freedom.
    """

    fit: T
    se_fit: "pd.Series[float] | pd.DataFrame"
    df: float
    residual_scale: float


class _Rows:
    """The rows to predict, and how results for them are labelled."""

    def __init__(self, model: FittedModel, newdata: object, na_action: object) -> None:
        self.model, self.estimate = model, model.estimate
        self.is_new = newdata is not None
        action = na_action_of(na_action)
        if newdata is None:
            x, offset, labels = self.estimate.kept_x, self.estimate.rows.offset, None
        else:
            x, offset, labels = model.coder.code(newdata)
            labels = pd.RangeIndex(len(x)) if labels is None else labels
        self.x, self._labels = x, labels
        self.linear_predictor = x @ self.estimate.kept_coefficients
        if offset is not None:
            self.linear_predictor += offset
        self._shown: slice | np.ndarray = slice(None)
        if self.is_new and action == "na.fail":
            reject_missing(np.isnan(self.linear_predictor), "newdata")
        elif self.is_new and action != "na.pass":
            self._shown = ~np.isnan(self.linear_predictor)

    def _labelled(self, values: FloatArray) -> tuple[FloatArray, pd.Index]:
        if self._labels is None:
            return self.model.origin.per_row(values)
        if isinstance(self._shown, slice):
            return values, self._labels
        return values[self._shown], self._labels[self._shown]

    def series(self, values: FloatArray) -> "pd.Series[float]":
        return pd.Series(*self._labelled(values), copy=False)

    def table(self, columns: dict[str, FloatArray]) -> pd.DataFrame:
        values = np.array(list(columns.values())).reshape(len(columns), len(self.x)).T
        return pd.DataFrame(*self._labelled(values), index_of(columns))

    def errors(self, scale: float) -> FloatArray:
        """Return the standard errors of the linear predictor."""
        return _lengths(self.x @ self.estimate.covariance_root) * scale

    def by_term(self, wanted: object, scale: float) -> tuple[pd.DataFrame, pd.DataFrame]:
        """Return each term's part of the linear predictor, about its mean, and the errors."""
        estimate = self.estimate
        terms = {term.label: term.columns for term in self.model.origin.terms}
        if wanted is not None:
            listed = wanted if isinstance(wanted, list | tuple) else [wanted]
            labels = [one_of("terms", label, terms) for label in listed]
            terms = {label: terms[label] for label in labels}
        means = estimate.kept_x.mean(axis=0) * estimate.rows.intercept
        centred, parts, errors = self.x - means, {}, {}
        for label, columns in terms.items():
            own = estimate.kept_part(columns)
            parts[label] = centred[:, own] @ estimate.kept_coefficients[own]
            errors[label] = _lengths(centred[:, own] @ estimate.covariance_root[own]) * scale
        table = self.table(parts)
        table.attrs["constant"] = float(means @ estimate.kept_coefficients)
        return table, self.table(errors)


def parts_by_term(model: FittedModel) -> pd.DataFrame:
    """Return each term's part of the linear predictor on the training rows."""
    return _Rows(model, None, "na.pass").by_term(None, 1)[0]


def _lengths(rows: FloatArray) -> FloatArray:
    return np.asarray(np.sqrt(np.einsum("ij,ij->i", rows, rows)))


@public
def predict_lm(
    model: LinearModel,
    newdata: object = None,
    se_fit: bool = False,
    scale: float | None = None,
    df: float = math.inf,
    interval: str = "none",
    level: float = 0.95,
    type: str = "response",
    terms: str | Sequence[str] | None = None,
    na_action: str = "na.pass",
    *,
    weights: object = None,
    verbose: bool = False,
) -> object:
    """Predict from a linear model. The generic `predict` describes the arguments."""
    se_fit, level = flag("se_fit", se_fit), confidence_level(level)
    interval = abbreviated("interval", interval, ("none", "confidence", "prediction"))
    by_term = abbreviated("type", type, ("response", "terms")) == "terms"
    rows = _Rows(model, newdata, na_action)
    if not (se_fit or by_term or interval != "none"):
        return rows.series(rows.linear_predictor)

    if scale is None:
        scale, df = math.sqrt(model.estimate.dispersion), model.estimate.df_residual
    else:
        scale, df = number("scale", scale, 0), df if df == math.inf else number("df", df, 0)
    if by_term:
        if interval != "none":
            raise InputError('`interval` is not supported with type="terms". Use se_fit=True.')
        table, errors_by_term = rows.by_term(terms, scale)
        return Prediction(table, errors_by_term, df, scale) if se_fit else table
    fit, errors = rows.linear_predictor, rows.errors(scale)
    if interval == "none":
        return Prediction(rows.series(fit), rows.series(errors), df, scale)
    spread = errors
    if interval == "prediction":
        with np.errstate(divide="ignore"):
            spread = np.sqrt(errors**2 + scale**2 / _prediction_weights(rows, newdata, weights))
    reach = distributions.t_quantile((1 + level) / 2, df) * spread
    table = rows.table({"fit": fit, "lwr": fit - reach, "upr": fit + reach})
    return Prediction(table, rows.series(errors), df, scale) if se_fit else table


def _prediction_weights(rows: _Rows, newdata: object, weights: object) -> FloatArray | float:
    """A future value's variance is the residual variance over its weight."""
    fitted_with = rows.estimate.rows.weights
    if weights is None:
        if fitted_with is not None and rows.is_new:
            warn("The fit is weighted, but as in R each new row has weight 1. Pass `weights`.")
        return 1.0 if fitted_with is None or rows.is_new else fitted_with
    if isinstance(weights, int | float):
        return number("weights", weights, 0)
    is_table = isinstance(weights, str) or isinstance(newdata, pd.DataFrame)
    table = as_frame(newdata, "newdata") if is_table else pd.DataFrame(index=range(len(rows.x)))
    values = numbers_per_row(weights if is_table else np.asarray(weights), "weights", table)
    if (values < 0).any():
        raise InputError(f"`weights` must be zero or more, but one is {np.nanmin(values):g}.")
    return values


@public
def predict_glm(
    model: GeneralizedLinearModel,
    newdata: object = None,
    type: str = "link",
    se_fit: bool = False,
    dispersion: float | None = None,
    terms: str | Sequence[str] | None = None,
    na_action: str = "na.pass",
    *,
    interval: str | None = None,
) -> object:
    """Predict from a glm. The generic `predict` describes the arguments."""
    if interval not in (None, "none"):
        raise InputError(
            "R silently ignores `interval` for a glm. Use se_fit=True on the link, or "
            "model.get_prediction(newdata).summary_frame()."
        )
    se_fit, type = flag("se_fit", se_fit), abbreviated("type", type, ("link", "response", "terms"))
    rows, link = _Rows(model, newdata, na_action), model.estimate.family.link
    eta = rows.linear_predictor
    with np.errstate(all="ignore"):
        fit = link.mean(eta) if type == "response" else eta
        if not se_fit and type != "terms":
            return rows.series(fit)
        variance, df = dispersion_of(model.estimate, dispersion)
        scale = math.sqrt(variance)
        if type == "terms":
            table, errors_by_term = rows.by_term(terms, scale)
            return Prediction(table, errors_by_term, df, scale) if se_fit else table
        errors = rows.errors(scale) * (np.abs(link.slope(eta)) if type == "response" else 1)
    return Prediction(rows.series(fit), rows.series(errors), df, scale)
