"""R's `logLik`, `AIC` and `BIC`."""

import math
from collections.abc import Callable, Sequence
from typing import Protocol, Self, overload, runtime_checkable

import pandas as pd

from pycaretfolds.core.arguments import number, public
from pycaretfolds.core.errors import warn
from pycaretfolds.rbase.formatting import format_numbers
from pycaretfolds.stats.estimates import GeneralizedEstimate
from pycaretfolds.stats.fitted import FittedModel, as_fitted_model


class LogLik(float):
    """A log-likelihood: a float that knows its parameters, ``df``, and its rows, ``nobs``."""

    df: int
    nobs: float

    @classmethod
    def of(cls, value: float, df: int, nobs: float) -> Self:
        found = cls(value)
        found.df, found.nobs = df, nobs
        return found

    def __repr__(self) -> str:
        return f"'log Lik.' {format_numbers([self])[0]} (df={self.df})"


@runtime_checkable
class HasLikelihood(Protocol):
    """A model other than an lm or a glm, such as a multinom, that knows its own."""

    def logLik(self) -> LogLik: ...


ModelWithLikelihood = FittedModel | HasLikelihood


@public
def logLik(object: ModelWithLikelihood) -> LogLik:
    """Return a model's log-likelihood, as R's ``logLik`` does. A quasi family's is NaN.

    Parameters
    ----------
    object : lm, glm or multinom
        A fitted model.

    Examples
    --------
    >>> from pycaretfolds import lm
    >>> logLik(lm("y ~ x", {"y": [1, 3, 2, 5], "x": [1, 2, 3, 4]}))
    'log Lik.' -4.889669 (df=3)
    """
    if isinstance(object, HasLikelihood):
        return object.logLik()
    estimate = as_fitted_model(object).estimate
    # R counts a glm's rows of weight zero here, though not a linear model's.
    rows = len(estimate.rows.y) if isinstance(estimate, GeneralizedEstimate) else estimate.nobs
    return LogLik.of(estimate.log_likelihood, estimate.n_parameters, rows)


@overload
def AIC(object: ModelWithLikelihood, *, k: float = 2) -> float: ...
@overload
def AIC(
    object: ModelWithLikelihood,
    other: ModelWithLikelihood,
    /,
    *others: ModelWithLikelihood,
    k: float = 2,
) -> pd.DataFrame: ...
@public
def AIC(
    object: ModelWithLikelihood, *others: ModelWithLikelihood, k: float = 2
) -> float | pd.DataFrame:
    """Return Akaike's criterion as R does, with the penalty ``k`` for each parameter.

    It counts an estimated variance as a parameter, which statsmodels' ``.aic`` does not. Several
    models give a table with a row for each, from 1.

    Parameters
    ----------
    object, *others : lm, glm or multinom
        One fitted model or several.

    Examples
    --------
    >>> from pycaretfolds import lm
    >>> round(AIC(lm("y ~ x", {"y": [1, 3, 2, 5], "x": [1, 2, 3, 4]})), 4)
    15.7793
    """
    penalty = number("k", k)
    return _criterion("AIC", [object, *others], lambda rows: penalty)


@overload
def BIC(object: ModelWithLikelihood) -> float: ...
@overload
def BIC(
    object: ModelWithLikelihood, other: ModelWithLikelihood, /, *others: ModelWithLikelihood
) -> pd.DataFrame: ...
@public
def BIC(object: ModelWithLikelihood, *others: ModelWithLikelihood) -> float | pd.DataFrame:
    """Return Schwarz's criterion as R does: ``AIC`` with the log of the row count as ``k``.

    Parameters
    ----------
    object, *others : lm, glm or multinom
        One fitted model or several.
    """
    return _criterion("BIC", [object, *others], math.log)


def _criterion(
    name: str, models: Sequence[ModelWithLikelihood], penalty: Callable[[float], float]
) -> float | pd.DataFrame:
    found = [logLik(model) for model in models]
    values = [penalty(one.nobs) * one.df - 2 * one for one in found]
    if len(found) == 1:
        return values[0]
    if len({one.nobs for one in found}) > 1:
        warn(f"The models have different numbers of rows, so their {name}s cannot be compared.")
    return pd.DataFrame({"df": [one.df for one in found], name: values}, range(1, len(found) + 1))
