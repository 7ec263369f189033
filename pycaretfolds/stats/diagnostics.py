"""Leverage, influence and scaled residuals, as R's; and car's `vif`.

Rows of weight zero are left out, as in R.
"""

import functools
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import abbreviated, public
from pycaretfolds.core.arrays import FloatArray
from pycaretfolds.core.errors import InputError, quote_list, warn
from pycaretfolds.stats.estimates import Estimate, GeneralizedEstimate
from pycaretfolds.stats.fitted import FittedModel, as_fitted_model
from pycaretfolds.stats.observations import times_root

#: A leverage this near 1 is 1, and what would be divided by the rest is undefined.
_ROUNDING = 1e-13
#: Below both of these, one pass leaves a leverage, and 1 less it, right to about 1e-13.
_WELL_CONDITIONED, _MODERATE_LEVERAGE = 1e3, 0.5


@dataclass(frozen=True, eq=False)
class Influence:
    """The diagnostics of the rows with weight, as arrays."""

    estimate: Estimate

    @functools.cached_property
    def leverages(self) -> FloatArray:
        estimate = self.estimate
        weighted = times_root(estimate.kept_x, estimate.working_weights)
        weighted = weighted if estimate.has_weight.all() else weighted[estimate.has_weight]
        basis = estimate.covariance_root.T @ weighted.T
        found: FloatArray = np.einsum("ij,ij->j", basis, basis)
        if estimate.condition < _WELL_CONDITIONED and found.max() < _MODERATE_LEVERAGE:
            return found
        # A second pass restores the digits that the first has lost.
        basis = np.linalg.inv(np.linalg.cholesky(basis @ basis.T)) @ basis
        found = np.einsum("ij,ij->j", basis, basis)
        return np.where(found > 1 - _ROUNDING, 1.0, found)

    @property
    def _remainders(self) -> FloatArray:
        return np.where(self.leverages < 1, 1 - self.leverages, np.nan)

    def residuals(self, type: str) -> FloatArray:
        return self.estimate.residuals(type)[self.estimate.has_weight]

    @np.errstate(all="ignore")
    def standardized(self, type: str) -> FloatArray:
        """Scale "deviance" or "pearson" residuals to unit variance."""
        return self.residuals(type) / np.sqrt(self.estimate.dispersion * self._remainders)

    def predictive(self) -> FloatArray:
        """The errors of leave-one-out predictions."""
        return self.residuals("deviance") / self._remainders

    @np.errstate(all="ignore")
    def studentized(self) -> FloatArray:
        """Scale each residual by the spread of the fit without its row."""
        estimate, plain = self.estimate, self.residuals("deviance")
        pull = self.leverages * self.residuals("pearson") ** 2 / self._remainders
        deleted = np.sign(plain) * np.sqrt(plain**2 + pull)
        if estimate.estimates_dispersion:
            squares = plain @ plain - plain**2 / self._remainders
            deleted /= np.sqrt(squares / (estimate.df_residual - 1))
        return np.where(np.isinf(deleted), np.nan, deleted)

    @np.errstate(all="ignore")
    def cooks_distances(self) -> FloatArray:
        odds = self.leverages / self._remainders
        return self.standardized("pearson") ** 2 * odds / self.estimate.rank


def _influence(model: object) -> Influence:
    return Influence(as_fitted_model(model, "model").estimate)


def _labelled(model: FittedModel, values: FloatArray, filler: float = np.nan) -> "pd.Series[float]":
    return model.origin.series(values, model.estimate.has_weight, filler)


@public
def hatvalues(model: FittedModel) -> "pd.Series[float]":
    """Return each row's leverage, as R's ``hatvalues`` does. Rows of weight zero are left out.

    Parameters
    ----------
    model : lm or glm
        A fitted model, such as a linear ``finalModel``.

    Examples
    --------
    >>> from pycaretfolds import lm
    >>> hatvalues(lm("y ~ x", {"y": [1, 3, 2, 5], "x": [1, 2, 3, 4]})).round(2).tolist()
    [0.7, 0.3, 0.3, 0.7]
    """
    return _labelled(model, _influence(model).leverages, filler=0)


@public
def cooks_distance(model: FittedModel) -> "pd.Series[float]":
    """Return how far each row moves the fit, as R's ``cooks.distance`` does.

    Parameters
    ----------
    model : lm or glm
        A fitted model, such as a linear ``finalModel``.
    """
    return _labelled(model, _influence(model).cooks_distances())


@public
def rstandard(model: FittedModel, *, type: str | None = None) -> "pd.Series[float]":
    """Return residuals scaled to unit variance, as R's ``rstandard`` does.

    ``type`` is "deviance" or "pearson" for a glm. For an lm it is "sd.1", or "predictive" for the
    errors of leave-one-out predictions. The first is the default.

    Parameters
    ----------
    model : lm or glm
        A fitted model, such as a linear ``finalModel``.
    """
    influence = _influence(model)
    is_glm = isinstance(influence.estimate, GeneralizedEstimate)
    types = ("deviance", "pearson") if is_glm else ("sd.1", "predictive")
    chosen = types[0] if type is None else abbreviated("type", type, types)
    if chosen == "predictive":
        return _labelled(model, influence.predictive())
    return _labelled(model, influence.standardized(chosen if is_glm else "deviance"))


@public
def rstudent(model: FittedModel) -> "pd.Series[float]":
    """Return residuals scaled by a fit without their own row, as R's ``rstudent`` does.

    Parameters
    ----------
    model : lm or glm
        A fitted model, such as a linear ``finalModel``.
    """
    return _labelled(model, _influence(model).studentized())


@public
def vif(mod: FittedModel) -> "pd.Series[float] | pd.DataFrame":
    """Return each term's variance inflation factor, as car's ``vif`` does.

    If any term has several columns, the result is a table of Fox and Monette's generalized
    factors: ``GVIF``, ``Df`` and ``GVIF^(1/(2*Df))``.

    Parameters
    ----------
    mod : lm or glm
        A fitted model, such as a linear ``finalModel``.

    Examples
    --------
    >>> from pycaretfolds import lm
    >>> table = {"y": [1, 3, 2, 5, 4], "x": [1, 2, 3, 4, 5], "z": [1, 0, 0, 1, 1]}
    >>> vif(lm("y ~ x + z", table)).round(3).to_dict()
    {'x': 1.091, 'z': 1.091}
    """
    estimate, terms = as_fitted_model(mod, "mod").estimate, mod.origin.terms
    if estimate.aliased_names:
        raise InputError(
            f"vif needs a model without aliased columns, but {quote_list(estimate.aliased_names)} "
            "follows from the others. Remove that term."
        )
    if len(terms) < 2:
        raise InputError(f"vif needs a model of two or more terms, but it has {len(terms)}.")
    first = int(estimate.rows.intercept)
    if not first:
        warn("The model has no intercept, so its variance inflation factors may not be sensible.")
    root = estimate.covariance_root / estimate.unscaled_errors[:, np.newaxis]
    correlations = (root @ root.T)[first:, first:]
    inverse = np.linalg.inv(correlations)
    blocks = [slice(term.columns.start - first, term.columns.stop - first) for term in terms]
    factors = np.array(
        [np.linalg.det(correlations[own, own] @ inverse[own, own]) for own in blocks]
    )
    labels, df = [term.label for term in terms], np.array([len(term.columns) for term in terms])
    if (df == 1).all():
        return pd.Series(factors, labels)
    return pd.DataFrame(
        {"GVIF": factors, "Df": df, "GVIF^(1/(2*Df))": factors ** (0.5 / df)}, labels
    )
