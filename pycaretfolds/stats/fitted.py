"""What `lm` and `glm` return."""

import functools
from typing import Any

import pandas as pd

from pycaretfolds.core.errors import InputError
from pycaretfolds.core.indexes import index_of
from pycaretfolds.core.printable import Printable
from pycaretfolds.core.tables import column_names
from pycaretfolds.stats import printouts
from pycaretfolds.stats.estimates import Estimate, GeneralizedEstimate, LinearEstimate
from pycaretfolds.stats.new_rows import RowCoder
from pycaretfolds.stats.origin import Origin


class FittedModel(Printable):
    """A model that R's generics take, and that is statsmodels results too.

    R's generics need only `estimate`, the decomposition that finds the aliased columns. So
    statsmodels' fit waits until one of its attributes is used, and a loop of fits stays quick.
    """

    # statsmodels' own, listed for type checkers. They leave out aliased columns and rows without
    # weight.
    params: "pd.Series[float]"
    bse: "pd.Series[float]"
    tvalues: "pd.Series[float]"
    pvalues: "pd.Series[float]"
    fittedvalues: "pd.Series[float]"
    aic: float
    llf: float
    nobs: float
    df_resid: float
    scale: float

    #: For a result of ``step``, the steps that led to it.
    anova: pd.DataFrame | None = None

    def __init__(self, estimate: Estimate, origin: Origin) -> None:
        self._parts: tuple[Any, Origin] | None = estimate, origin

    @property
    def estimate(self) -> Estimate:
        """The fit as arrays."""
        found: Estimate = self._whole()[0]
        return found

    @property
    def origin(self) -> Origin:
        """The call, the terms and the rows' labels."""
        return self._whole()[1]

    def _whole(self) -> tuple[Any, Origin]:
        if self._parts is None:
            raise InputError("This needs the training rows, which remove_data() has removed.")
        return self._parts

    @functools.cached_property
    def coder(self) -> RowCoder:
        """What turns new rows into the model matrix."""
        table, reader = self.origin.call.data, self.origin.reader
        return RowCoder.of(
            self.estimate, reader, reader.variables if table is None else column_names(table)
        )

    @property
    def formula(self) -> str:
        """The formula, with its dot written out."""
        return self.origin.call.full_formula

    @property
    def coefficients(self) -> "pd.Series[float]":
        """As ``coef``: NaN where aliased."""
        estimate = self.estimate
        return pd.Series(
            estimate.solution.coefficients, index_of(estimate.rows.names), float, copy=True
        )

    @property
    def fitted_values(self) -> "pd.Series[float]":
        """The fitted means of the complete rows."""
        return pd.Series(self.estimate.fitted, self.origin.fitted_labels, copy=True)

    @property
    def residuals(self) -> "pd.Series[float]":
        """The residuals of the complete rows. A glm's are the working ones, as in R."""
        return pd.Series(self.estimate.residuals("working"), self.origin.fitted_labels)

    @property
    def rank(self) -> int:
        """The number of coefficients that are not aliased."""
        return self.estimate.rank

    @property
    def df_residual(self) -> int:
        """The rows with weight, less the rank."""
        return self.estimate.df_residual

    @functools.cached_property
    def _results(self) -> Any:
        from pycaretfolds.stats.statsmodels_fits import statsmodels_results

        return statsmodels_results(self.estimate, self.origin, self.coder)

    def predict(self, exog: object = None, *args: Any, **kwargs: Any) -> "pd.Series[float]":
        """statsmodels' ``predict``, from a table by column name, or from a model matrix.

        A glm gives means here, whereas ``predict(model)`` gives R's default, the link. A bare
        array, or no argument, gives an array.
        """
        found: pd.Series[float] = self._results.predict(exog, *args, **kwargs)
        return found

    def remove_data(self) -> None:
        """Drop the training rows, as statsmodels does. The model's own methods still predict."""
        self._printout  # noqa: B018 - it is worked out while the rows are there
        self._results.remove_data()
        self._parts = None

    @functools.cached_property
    def _printout(self) -> str:
        return printouts.model_text(self.estimate, self.origin)

    def __str__(self) -> str:
        return self._printout

    # statsmodels' wrapper would look at `_results`, and so fit, on every access.
    __getattribute__ = object.__getattribute__

    def __getattr__(self, name: str) -> Any:
        if name.startswith(("__", "_ipython", "_repr")) or hasattr(type(self), name):
            raise AttributeError(name)
        from statsmodels.base.wrapper import ResultsWrapper

        if not self.coder.kept.size:
            raise AttributeError(f"statsmodels has no {name!r} for a model without coefficients.")
        return ResultsWrapper.__getattribute__(self, name)

    def __dir__(self) -> list[str]:
        return sorted(
            {*object.__dir__(self), *(dir(self._results) if self.coder.kept.size else ())}
        )


class LinearModel(FittedModel):
    """A fitted ``lm``: R's generics take it, and it is statsmodels' OLS or WLS results.

    ``.aic`` and ``.bic`` follow statsmodels, which does not count the variance as a parameter.
    ``AIC(model)`` and ``BIC(model)`` are R's.
    """

    resid: "pd.Series[float]"
    rsquared: float
    rsquared_adj: float
    fvalue: float
    bic: float

    @staticmethod
    def of(estimate: LinearEstimate, origin: Origin) -> "LinearModel":
        from pycaretfolds.stats.statsmodels_fits import LinearResults

        return LinearResults(estimate, origin)

    @property
    def estimate(self) -> LinearEstimate:
        found: LinearEstimate = self._whole()[0]
        return found


class GeneralizedLinearModel(FittedModel):
    """A fitted ``glm``: R's generics take it, and it is statsmodels' GLM results.

    ``.aic`` follows statsmodels, which does not count an estimated dispersion as a parameter.
    ``AIC(model)`` is R's.
    """

    deviance: float
    null_deviance: float
    converged: bool

    @staticmethod
    def of(estimate: GeneralizedEstimate, origin: Origin) -> "GeneralizedLinearModel":
        from pycaretfolds.stats.statsmodels_fits import GeneralizedResults

        return GeneralizedResults(estimate, origin)

    @property
    def estimate(self) -> GeneralizedEstimate:
        found: GeneralizedEstimate = self._whole()[0]
        return found

    @property
    def linear_predictors(self) -> "pd.Series[float]":
        """The link of each complete row's fitted mean."""
        return pd.Series(self.estimate.linear_predictor, self.origin.fitted_labels, copy=True)


def as_fitted_model(model: object, name: str = "object") -> FittedModel:
    """Check for a result of `lm` or `glm`."""
    if isinstance(model, FittedModel):
        return model
    advice = " Pass its .finalModel." if hasattr(type(model), "finalModel") else ""
    raise InputError(
        f"`{name}` must be a model from lm or glm, but it is a {type(model).__name__}.{advice}"
    )
