"""statsmodels' models and results, made to predict by column name and to count the offset.

The classes keep statsmodels' names, which its summaries print.
"""

import warnings
from typing import Any

import numpy as np
import pandas as pd
import patsy
from statsmodels.base.data import PandasData
from statsmodels.genmod import families, generalized_linear_model
from statsmodels.regression import linear_model
from statsmodels.tools.sm_exceptions import DomainWarning

from pycaretfolds.core.arrays import FloatArray
from pycaretfolds.core.errors import InputError
from pycaretfolds.stats.estimates import Estimate, GeneralizedEstimate, LinearEstimate
from pycaretfolds.stats.fitted import GeneralizedLinearModel, LinearModel
from pycaretfolds.stats.new_rows import NewRows, RowCoder
from pycaretfolds.stats.observations import INTERCEPT, Observations, times_root
from pycaretfolds.stats.origin import Origin


class LinearResults(LinearModel, linear_model.RegressionResultsWrapper):  # type: ignore[misc]
    __doc__ = LinearModel.__doc__


class GeneralizedResults(GeneralizedLinearModel, generalized_linear_model.GLMResultsWrapper):  # type: ignore[misc]
    __doc__ = GeneralizedLinearModel.__doc__


class _PredictsByName:
    """Results whose model has a `coder`. statsmodels' own refits, as for influence, have none."""

    model: Any
    params: FloatArray

    def predict(self, exog: Any = None, transform: bool = True, **options: Any) -> Any:
        new = self._new_rows(exog, options.pop("offset", None))
        values = self.model.predict(self.params, new.x, offset=new.offset, **options)
        return values if new.labels is None else pd.Series(values, new.labels)

    def _new_rows(self, exog: Any, offset: Any) -> NewRows | Any:
        if exog is None or self.model.coder is None:
            return NewRows(exog, offset, None)
        return self.model.coder.code(exog, offset)


class RegressionResults(_PredictsByName, linear_model.RegressionResults):  # type: ignore[misc]
    @property
    def fittedvalues(self) -> Any:
        return None if self.model.exog is None else self.model.predict(self.params)

    @property
    def effects(self) -> Any:
        """`anova_lm` would otherwise work them out without the weights."""
        return np.linalg.qr(self.model.wexog)[0].T @ self.model.wendog

    def get_prediction(
        self,
        exog: Any = None,
        transform: bool = True,
        weights: Any = None,
        row_labels: Any = None,
        offset: Any = None,
    ) -> Any:
        new = self._new_rows(exog, offset)
        if exog is None:
            new = new._replace(offset=self.model.formula_offset if offset is None else offset)
        labels = new.labels if row_labels is None else row_labels
        return super().get_prediction(
            new.x, False, weights, labels, pred_kwds={"offset": new.offset}
        )


class WLSResults(RegressionResults):
    def get_influence(self) -> Any:
        """statsmodels has influence only without weights, so the rows are weighted first."""
        model = self.model
        return OLS(model.wendog, model.wexog, hasconst=bool(model.k_constant)).fit().get_influence()


class OLSResults(RegressionResults, linear_model.OLSResults):  # type: ignore[misc]
    pass


class _LeastSquares:
    """`endog` is the response less the offset, so that R² and the F test are R's."""

    coder: RowCoder | None = None
    formula_offset: FloatArray | None = None
    results_class: type[RegressionResults]
    exog: FloatArray
    wexog: FloatArray
    wendog: FloatArray

    def fit(self, method: str = "pinv", **options: Any) -> Any:
        """Fit columns of unit length, as statsmodels' solver loses digits on any others."""
        scaled, lengths = _fit_at_unit_length(self.wexog, self.wendog, self.wexog)
        with np.errstate(all="ignore"):
            self.pinv_wexog = scaled.model.pinv_wexog / lengths[:, np.newaxis]
            self.normalized_cov_params = scaled.normalized_cov_params / np.outer(lengths, lengths)
        self.rank = scaled.model.rank
        self.wexog_singular_values = np.linalg.svd(self.wexog, compute_uv=False)
        results = self.results_class(
            self, scaled.params / lengths, self.normalized_cov_params, **options
        )
        return linear_model.RegressionResultsWrapper(results)

    def predict(self, params: FloatArray, exog: Any = None, offset: Any = None) -> Any:
        if exog is None:
            exog, offset = self.exog, self.formula_offset if offset is None else offset
        return np.dot(exog, params) + (0 if offset is None else offset)


class OLS(_LeastSquares, linear_model.OLS):  # type: ignore[misc]
    results_class = OLSResults


class WLS(_LeastSquares, linear_model.WLS):  # type: ignore[misc]
    results_class = WLSResults


def _fit_at_unit_length(x: FloatArray, y: FloatArray, like_x: FloatArray) -> tuple[Any, FloatArray]:
    """`like_x` has columns as long as those of `x`. The triangle of its QR is quick to measure."""
    lengths = np.hypot.reduce(like_x, axis=0)
    lengths[lengths == 0] = 1
    return linear_model.OLS(y, x / lengths, hasconst=False).fit(), lengths


def statsmodels_coefficients(estimate: LinearEstimate) -> FloatArray:
    """Return statsmodels' own coefficients for a linear model, NaN where aliased."""
    rows = estimate.rows
    x, y = (times_root(values, rows.weights) for values in (estimate.kept_x, rows.y_less_offset))
    scaled, lengths = _fit_at_unit_length(x, y, estimate.solution.triangle)
    coefficients = np.full(len(rows.names), np.nan)
    coefficients[estimate.solution.kept] = scaled.params / lengths
    return coefficients


class GLMResults(_PredictsByName, generalized_linear_model.GLMResults):  # type: ignore[misc]
    def get_prediction(
        self, exog: Any = None, *, offset: Any = None, row_labels: Any = None, **options: Any
    ) -> Any:
        new = self._new_rows(exog, offset)
        if exog is None and offset is None:
            new = new._replace(offset=getattr(self.model, "offset", None))
        labels = new.labels if row_labels is None else row_labels
        return super().get_prediction(new.x, offset=new.offset, row_labels=labels, **options)

    def remove_data(self) -> None:
        """In a subclass, statsmodels 0.14's own method would call itself for ever."""
        self.__class__ = generalized_linear_model.GLMResults
        try:
            self.remove_data()
        finally:
            self.__class__ = GLMResults


class GLM(generalized_linear_model.GLM):  # type: ignore[misc]
    coder: RowCoder | None = None

    def fit(self, *args: Any, **options: Any) -> Any:
        """statsmodels' own fit, as for robust errors, with results that predict by name."""
        fitted = super().fit(*args, **options)
        fitted._results.__class__ = GLMResults
        return fitted


def statsmodels_results(estimate: Estimate, origin: Origin, coder: RowCoder) -> Any:
    """Return the unwrapped results, on the rows with weight and the columns not aliased."""
    if not estimate.rank:
        raise InputError("statsmodels cannot hold a model that has no coefficient.")
    counted = estimate.has_weight
    labels = origin.fitted_labels[counted]
    x = pd.DataFrame(estimate.kept_x[counted], labels, estimate.kept_names, copy=False)

    def column(values: FloatArray) -> "pd.Series[float]":
        return pd.Series(values[counted], labels, float, origin.response)

    if isinstance(estimate, GeneralizedEstimate):
        results = _generalized(estimate, x, column(estimate.rows.y))
    else:
        results = _linear(estimate.rows, x, column(estimate.rows.y_less_offset), counted)
    model = results.model
    model.coder = coder
    model.data.__class__ = _DataWithTerms
    model.data.term_slices = _TermSlices(estimate, origin)
    return results


def _linear(rows: Observations, x: pd.DataFrame, y: "pd.Series[float]", counted: Any) -> Any:
    if rows.weights is None:
        model: Any = OLS(y, x, hasconst=rows.intercept)
    else:
        model = WLS(y, x, rows.weights[counted], hasconst=rows.intercept)
    model.formula_offset = None if rows.offset is None else rows.offset[counted]
    model._data_attr.append("formula_offset")
    return model.fit()._results


def _generalized(estimate: GeneralizedEstimate, x: pd.DataFrame, y: "pd.Series[float]") -> Any:
    """Wrap the estimate: statsmodels' own fit would start and stop elsewhere than R's."""
    rows, family, counted = estimate.rows, estimate.family, estimate.has_weight
    link = getattr(families.links, family.link.statsmodels)()
    twin = getattr(families, family.distribution.statsmodels)(link, check_link=False)
    endog: Any = y
    weights = rows.prior_weights[counted]
    if rows.trials is not None:
        trials = rows.trials[counted]
        endog = pd.DataFrame({"successes": y * trials, "failures": (1 - y) * trials})
        weights = weights / trials
    offset = None if rows.offset is None else rows.offset[counted]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DomainWarning)  # the fit has checked every mean
        model = GLM(endog, x, twin, offset, var_weights=weights, hasconst=rows.intercept)
    # statsmodels counts the rank with a tolerance of its own.
    model.df_model, model.df_resid = estimate.rank - rows.intercept, estimate.df_residual
    model.scaletype, model.scale = None, estimate.dispersion
    assert estimate.working_weights is not None
    model.weights = estimate.working_weights[counted]
    results = GLMResults(
        model,
        estimate.kept_coefficients,
        estimate.unscaled_covariance,
        estimate.dispersion,
        use_t=estimate.estimates_dispersion,
    )
    results.method, results.converged = "IRLS", estimate.converged
    results.fit_history = {"iteration": estimate.iterations}
    results._cache["null_deviance"] = estimate.null_deviance
    return results


class _DataWithTerms(PandasData):  # type: ignore[misc]
    """statsmodels 0.14 looks for the terms as `design_info`, and 0.15 as `model_spec`.

    They are properties, since on unpickling it would rebuild an attribute by running patsy.
    """

    term_slices: "_TermSlices"
    design_info = model_spec = property(lambda self: self.term_slices)


class _TermSlices:
    """Each term's columns, as `anova_lm` and `wald_test_terms` ask patsy's DesignInfo for them."""

    def __init__(self, estimate: Estimate, origin: Origin) -> None:
        self.column_names = estimate.kept_names
        self._slices: dict[tuple[str, ...], slice] = (
            {(): slice(0, 1)} if estimate.rows.intercept else {}
        )
        for term in origin.terms:
            own = estimate.kept_part(term.columns)
            if own.start < own.stop:
                self._slices[term.variables] = own
        self._by_name = {":".join(names) or INTERCEPT: at for names, at in self._slices.items()}

    @property
    def design_info(self) -> "_TermSlices":
        """statsmodels takes anything but patsy's own class for a matrix that has one of these."""
        return self

    @property
    def terms(self) -> list[Any]:
        return [patsy.Term(list(map(patsy.LookupFactor, names))) for names in self._slices]

    @property
    def term_names(self) -> list[str]:
        return list(self._by_name)

    def slice(self, term: Any) -> Any:
        if isinstance(term, str):
            return self._by_name[term]
        return self._slices[tuple(factor.name() for factor in term.factors)]
