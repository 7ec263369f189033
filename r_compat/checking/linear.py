"""Comparing the results of `lm` and `glm`, and of their generics."""

from typing import Any

import numpy as np
import pandas as pd

from pycaretfolds.core.errors import gathering_warnings
from pycaretfolds.core.indexes import index_of
from pycaretfolds.core.tolerances import EXACT, SEPARATED
from pycaretfolds.stats.criteria import AIC, LogLik
from pycaretfolds.stats.dispatch import r_method
from pycaretfolds.stats.fitted import FittedModel, GeneralizedLinearModel
from pycaretfolds.stats.prediction import Prediction
from r_compat.checking.check import compare_labels, compare_values
from r_compat.checking.models import Findings, by_plain_name
from r_compat.twins.linear_models import RModel

AnyLinearModel = FittedModel | RModel

_SUMMARY_NUMBERS = (
    *("sigma", "r_squared", "adj_r_squared"),
    *("dispersion", "deviance", "null_deviance", "df_residual", "df_null", "aic", "iter"),
)


def compare_models(ours: AnyLinearModel, theirs: AnyLinearModel) -> Findings:
    tolerance = max(map(tolerance_of, (ours, theirs)))
    yield compare_labels("formula", [ours.formula], [theirs.formula])
    yield compare_values("coefficients", ours.coefficients, theirs.coefficients, tolerance)
    yield compare_values("fitted values", ours.fitted_values, theirs.fitted_values)
    yield from compare_summaries(_summary(ours), _summary(theirs), tolerance)
    yield compare_values("AIC", _aic(ours), _aic(theirs))
    if ours.anova is not None or theirs.anova is not None:
        yield compare_values("steps", ours.anova, theirs.anova)


def tolerance_of(model: object) -> float:
    """Where a logistic fit all but rules out a class for some row, R's own coefficients wander."""
    if not isinstance(model, GeneralizedLinearModel) or not model.estimate.family.is_binomial:
        return EXACT
    means = model.estimate.fitted
    return SEPARATED if np.minimum(means, 1 - means).min() < SEPARATED else EXACT


def _summary(model: AnyLinearModel) -> Any:
    with gathering_warnings():  # the caller did not ask for it
        return model.summarised if isinstance(model, RModel) else r_method("summary", model)()


def _aic(model: AnyLinearModel) -> float:
    return model.aic if isinstance(model, RModel) else AIC(model)


def compare_summaries(ours: Any, theirs: Any, tolerance: float = EXACT) -> Findings:
    tables = (by_plain_name(side.coefficients) for side in (ours, theirs))
    yield compare_values("estimates, errors and tests", next(tables), next(tables), tolerance)
    yield compare_values("statistics of the fit", _numbers(ours), _numbers(theirs))


def _numbers(summary: Any) -> pd.Series:
    found = {name: getattr(summary, name) for name in _SUMMARY_NUMBERS if hasattr(summary, name)}
    if (fstatistic := getattr(summary, "fstatistic", None)) is not None:
        found |= {f"F {name}": value for name, value in fstatistic.items()}
    return pd.Series(np.array(list(found.values()), float), index_of(found))


def compare_predictions(ours: Prediction[Any], theirs: Prediction[Any]) -> Findings:
    yield compare_values("predictions", ours.fit, theirs.fit)
    yield compare_values("standard errors", ours.se_fit, theirs.se_fit)
    yield compare_values("residual scale", ours.residual_scale, theirs.residual_scale)


def compare_likelihoods(ours: LogLik, theirs: LogLik) -> Findings:
    yield compare_values("log-likelihood", float(ours), float(theirs))
    yield compare_labels("parameters and rows", [ours.df, ours.nobs], [theirs.df, theirs.nobs])
