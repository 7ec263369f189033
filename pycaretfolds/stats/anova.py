"""R's `anova`: a model's terms in sequence, or several models against each other."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import abbreviated, number, public
from pycaretfolds.core.arrays import FloatArray
from pycaretfolds.core.errors import InputError, warn
from pycaretfolds.core.indexes import index_of
from pycaretfolds.formula.wrapping import wrapped_formula
from pycaretfolds.stats import distributions
from pycaretfolds.stats.anova_table import AnovaTable, anova_table
from pycaretfolds.stats.estimates import Estimate, GeneralizedEstimate
from pycaretfolds.stats.fitted import (
    FittedModel,
    GeneralizedLinearModel,
    LinearModel,
    as_fitted_model,
)
from pycaretfolds.stats.summaries import dispersion_of

_PERFECT_FIT = 1e-10


@public
def anova(
    object: FittedModel,
    *others: FittedModel,
    test: str | bool | None = None,
    dispersion: float | None = None,
    scale: float = 0,
) -> AnovaTable:
    """Test a model's terms in the order written, or compare nested models, as R's ``anova`` does.

    Parameters
    ----------
    object, *others : lm or glm
        One model, or several that were fitted to the same rows.
    test : {"F", "Chisq", "LRT", "Cp", False}, optional
        By default "Chisq" where the dispersion is known, and otherwise "F". One linear model
        always gets F tests.
    dispersion, scale : float, optional
        A glm's dispersion, or a linear model's variance, in place of the largest model's.

    Examples
    --------
    >>> from pycaretfolds import lm
    >>> anova(lm("y ~ x", {"y": [1, 3, 2, 5], "x": [1, 2, 3, 4]}))["Sum Sq"].round(2).to_dict()
    {'x': 6.05, 'Residuals': 2.7}
    """
    models = [as_fitted_model(model) for model in (object, *others)]
    if test not in (None, False):
        test = abbreviated("test", test, ("F", "Chisq", "LRT", "Cp"))
    given = dispersion if number("scale", scale, 0) == 0 else scale
    if others:
        return _between_models(models, test, given)
    if isinstance(object, GeneralizedLinearModel):
        return _deviance_by_term(object, test, given)
    assert isinstance(object, LinearModel)
    return _squares_by_term(object)


@np.errstate(all="ignore")
def _squares_by_term(model: LinearModel) -> AnovaTable:
    estimate, origin = model.estimate, model.origin
    if estimate.deviance < _PERFECT_FIT * (estimate.rows.prior_weights @ estimate.fitted**2):
        warn("The fit is essentially perfect, so its F tests are unreliable.")
    parts = [
        (term.label, estimate.solution.effects[estimate.kept_part(term.columns)])
        for term in origin.terms
    ]
    parts = [(label, own) for label, own in parts if len(own)]
    df = np.array([*(len(own) for _, own in parts), estimate.df_residual], float)
    squares = np.array([*(own @ own for _, own in parts), estimate.deviance])
    statistics = np.append((squares / df)[:-1] / estimate.dispersion, np.nan)
    columns = {
        "Df": df,
        "Sum Sq": squares,
        "Mean Sq": squares / df,
        "F value": statistics,
        "Pr(>F)": distributions.f_tail(statistics, df, estimate.df_residual),
    }
    heading = f"Analysis of Variance Table\n\nResponse: {origin.response_label}\n"
    return anova_table(columns, index_of([*(label for label, _ in parts), "Residuals"]), heading)


def _deviance_by_term(model: GeneralizedLinearModel, test: object, given: object) -> AnovaTable:
    estimate, origin = model.estimate, model.origin
    fits = [estimate.with_columns(np.arange(term.columns.stop)) for term in origin.terms[:-1]]
    fits += [estimate] if origin.terms else []
    df = np.array([estimate.df_null, *(fit.df_residual for fit in fits)], float)
    deviances = np.array([estimate.null_deviance, *(fit.deviance for fit in fits)])
    gains = np.maximum(_drops(deviances), 0)
    columns = {"Df": _drops(df), "Deviance": gains, "Resid. Df": df, "Resid. Dev": deviances}
    columns |= _tests(estimate, test, given, df, deviances, gains)
    heading = (
        f"Analysis of Deviance Table\n\nModel: {estimate.family.name}, link: "
        f"{estimate.family.link_name}\n\nResponse: {origin.response}\n\n"
        "Terms added sequentially (first to last)\n\n\n"
    )
    return anova_table(columns, index_of(["NULL", *(term.label for term in origin.terms)]), heading)


def _between_models(models: Sequence[FittedModel], test: object, given: object) -> AnovaTable:
    _reject_incomparable(models)
    fits = [model.estimate for model in models]
    df = np.array([fit.df_residual for fit in fits], float)
    deviances = np.array([fit.deviance for fit in fits])
    if isinstance(fits[0], GeneralizedEstimate):
        kind, headers = "Deviance", ("Resid. Df", "Resid. Dev", "Df", "Deviance")
    else:
        kind, headers = "Variance", ("Res.Df", "RSS", "Df", "Sum of Sq")
    columns = dict(zip(headers, (df, deviances, _drops(df), _drops(deviances)), strict=True))
    columns |= _tests(fits[df.argmin()], test, given, df, deviances, _drops(deviances))
    numbers, width = range(1, len(models) + 1), len(str(len(models)))
    listed = (
        f"Model {number:>{width}}: {wrapped_formula(model.formula)}\n"
        for number, model in zip(numbers, models, strict=True)
    )
    return anova_table(columns, pd.Index(numbers), f"Analysis of {kind} Table\n\n{''.join(listed)}")


def _reject_incomparable(models: Sequence[FittedModel]) -> None:
    first = models[0]
    for position, model in enumerate(models[1:], 2):
        sizes = [len(one.estimate.rows.y) for one in (first, model)]
        if type(model.estimate) is not type(first.estimate):
            fault = "one is an lm and one a glm. Fit both with glm"
        elif model.origin.response != first.origin.response:
            fault = f"they model {first.origin.response} and {model.origin.response}"
        elif sizes[0] != sizes[1]:
            fault = f"they have {sizes[0]} and {sizes[1]} rows. Drop the incomplete rows first"
        elif not np.array_equal(np.sort(first.estimate.rows.y), np.sort(model.estimate.rows.y)):
            fault = "they were fitted to different rows. Drop the incomplete rows first"
        else:
            continue
        raise InputError(f"Models 1 and {position} cannot be compared: {fault}.")


def _drops(values: FloatArray) -> FloatArray:
    return np.append(np.nan, values[:-1] - values[1:])


@np.errstate(all="ignore")
def _tests(
    largest: Estimate,
    test: object,
    given: object,
    df_residual: FloatArray,
    deviances: FloatArray,
    gains: FloatArray,
) -> dict[str, FloatArray]:
    """Test each gain in deviance against the dispersion of the largest model."""
    scale, df_scale = dispersion_of(largest, given)[0], dispersion_of(largest, None)[1]
    is_glm = isinstance(largest, GeneralizedEstimate)
    if test is None:
        test = "Chisq" if is_glm and (given is not None or math.isinf(df_scale)) else "F"
    if test is False or (is_glm and test == "F" and not df_scale):
        return {}
    if test == "Cp":
        return {"Cp": deviances + 2 * scale * (len(largest.rows.y) - df_residual)}
    df = _drops(df_residual)
    statistics = gains / df / scale
    statistics[(df == 0) | (statistics < 0)] = np.nan
    if test != "F":
        return {"Pr(>Chi)": distributions.chi_squared_tail(statistics * abs(df), abs(df))}
    if math.isinf(df_scale):
        warn('An F test does not suit a family whose dispersion is known. Use test="Chisq".')
    return {"F": statistics, "Pr(>F)": distributions.f_tail(statistics, abs(df), df_scale)}
