"""`lm`, `glm` and `kfoldLM` without their rows: the decomposition, and the sums over the rows."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NoReturn, Self, cast

import numpy as np
import pandas as pd

from pycaretfolds.core.errors import InputError, gathering_warnings
from pycaretfolds.rbase.least_squares import LeastSquares
from pycaretfolds.rbase.provenance import Provenance
from pycaretfolds.resampling.folds import Folds
from pycaretfolds.saved.left_out import LEFT_OUT, NOT_SAVED, LeftOut
from pycaretfolds.stats.dispatch import r_method
from pycaretfolds.stats.estimates import Estimate, GeneralizedEstimate, LinearEstimate
from pycaretfolds.stats.fitted import FittedModel, GeneralizedLinearModel, LinearModel
from pycaretfolds.stats.new_rows import RowCoder
from pycaretfolds.stats.observations import Observations
from pycaretfolds.stats.origin import ModelCall, Origin, TermColumns
from pycaretfolds.stats.summaries import GeneralizedSummary, LinearSummary
from pycaretfolds.training.kfold_lm.result import KFoldLM


@dataclass(frozen=True, eq=False, repr=False)
class LoadedSummary(LinearSummary):
    """Of the residuals it has only what is printed."""

    residual_text: str

    @classmethod
    def of(cls, summary: LinearSummary) -> Self:
        parts = {one.name: getattr(summary, one.name) for one in dataclasses.fields(summary)}
        return cls(**parts, residual_text=summary._residual_text())

    def _residual_text(self) -> str:
        return self.residual_text


@dataclass(frozen=True, eq=False)
class StoredLinearModel:
    """`from_formula` is False where `train` made the columns. `steps` are those of `step`."""

    formula: str
    from_formula: bool
    response: str
    terms: Sequence[TermColumns]
    coder: RowCoder
    solution: LeastSquares
    #: Those of statsmodels' own fit, which can differ from R's in the last digits.
    params: "pd.Series[float]"
    n_rows: int
    nobs: int
    is_weighted: bool
    dispersion: float
    deviance: float
    log_likelihood: float
    printout: str
    summary: LoadedSummary | GeneralizedSummary
    steps: pd.DataFrame | None

    @classmethod
    def of(cls, model: FittedModel) -> "StoredLinearModel":
        if isinstance(model, _LoadedModel):
            return model.stored
        estimate, origin = model.estimate, model.origin
        with gathering_warnings():
            summary = r_method("summary", model)()
        return cls(
            formula=model.formula,
            from_formula=origin.call.data is not None,
            response=origin.response,
            terms=origin.terms,
            coder=model.coder,
            solution=estimate.solution,
            params=model.params if estimate.rank else model.coefficients.dropna(),
            n_rows=len(estimate.rows.y),
            nobs=estimate.nobs,
            is_weighted=estimate.rows.weights is not None,
            dispersion=estimate.dispersion,
            deviance=estimate.deviance,
            log_likelihood=estimate.log_likelihood,
            printout=str(model),
            summary=LoadedSummary.of(summary) if isinstance(model, LinearModel) else summary,
            steps=model.anova,
        )

    def restored(self) -> FittedModel:
        coder, y = self.coder, cast(Any, LeftOut(self.n_rows))
        weights = LEFT_OUT if self.is_weighted else None
        rows = Observations(LEFT_OUT, coder.names, coder.intercept, y, weights)
        vars(rows)["prior_weights"] = LEFT_OUT
        if isinstance(self.summary, GeneralizedSummary):
            family, iterations = self.summary.family, self.summary.iter
            estimate = _GeneralizedSums(
                rows, self.solution, LEFT_OUT, family, LEFT_OUT, iterations, LEFT_OUT
            )
            return LoadedGeneralized.restored(self, estimate, "glm")
        return LoadedLinear.restored(self, _LinearSums(rows, self.solution, weights), "lm")


class _Sums:
    """Gives an estimate's sums over rows from the `stored` model."""

    stored: StoredLinearModel

    @property
    def nobs(self) -> int:
        return self.stored.nobs

    @property
    def dispersion(self) -> float:
        return self.stored.dispersion

    @property
    def deviance(self) -> float:
        return self.stored.deviance

    @property
    def log_likelihood(self) -> float:
        return self.stored.log_likelihood


class _LinearSums(_Sums, LinearEstimate):
    pass


class _GeneralizedSums(_Sums, GeneralizedEstimate):
    pass


class _NotSavedAttributeError(InputError, AttributeError):
    """`hasattr` must get an answer."""


class _LoadedModel(FittedModel):
    """R's generics take it as far as they need no rows. statsmodels' results all need them."""

    stored: StoredLinearModel

    @classmethod
    def restored(cls, stored: StoredLinearModel, estimate: Estimate, function: str) -> Self:
        vars(estimate)["stored"] = stored
        data = LEFT_OUT if stored.from_formula else None
        call = ModelCall(function, stored.formula, {"data": data})
        vars(call)["full_formula"] = stored.formula
        reader = stored.coder.reader
        model = cls(estimate, Origin(call, stored.response, stored.terms, reader, LEFT_OUT))
        model.stored, model.coder, model.params = stored, stored.coder, stored.params
        model._printout, model.anova = stored.printout, stored.steps
        return model

    def r_summary(self, dispersion: float | None = None) -> LinearSummary | GeneralizedSummary:
        """R's ``summary``, as it was when the model was saved."""
        if dispersion is not None:
            raise InputError(NOT_SAVED)
        return self.stored.summary

    def predict(self, exog: object = None, *args: Any, **kwargs: Any) -> "pd.Series[float]":
        """Return the means for new rows, as the model's own ``predict`` did."""
        if args or kwargs:
            raise InputError("A loaded model takes options through predict(model, newdata, ...).")
        if exog is None:
            raise InputError(NOT_SAVED)
        x, offset, labels = self.coder.code(exog)
        means = np.dot(x, self.params.to_numpy()) + (0 if offset is None else offset)
        if isinstance(self.estimate, GeneralizedEstimate):
            means = self.estimate.family.link.mean(means)
        return cast("pd.Series[float]", means if labels is None else pd.Series(means, labels))

    def __getattr__(self, name: str) -> NoReturn:
        raise _NotSavedAttributeError(
            f"A loaded model has no {name!r}: statsmodels' results need the training rows, which "
            "a model file leaves out. Use coef, summary, vcov, AIC or predict."
        )

    def __dir__(self) -> list[str]:
        return list(object.__dir__(self))


class LoadedLinear(_LoadedModel, LinearModel):
    """An ``lm`` from a model file."""


class LoadedGeneralized(_LoadedModel, GeneralizedLinearModel):
    """A ``glm`` from a model file."""


@dataclass(frozen=True, eq=False, repr=False)
class LoadedKFold(KFoldLM):
    """A ``kfoldLM`` from a model file."""

    incomplete_note: str

    def _incomplete_note(self) -> str:
        return self.incomplete_note


@dataclass(frozen=True, eq=False)
class StoredKFold:
    """The scores and the model of all rows, without each fold's model or predictions."""

    formula: str
    folds: Folds
    resample: pd.DataFrame
    results: pd.DataFrame
    pooled: pd.DataFrame
    n_incomplete: int
    provenance: Provenance
    incomplete_note: str
    final_model: LinearModel

    @classmethod
    def of(cls, fit: KFoldLM) -> Self:
        note = fit._incomplete_note() if fit.n_incomplete else ""
        scores = (fit.resample, fit.results, fit.pooled)
        return cls(
            fit.formula, fit.folds, *scores, fit.n_incomplete, fit.provenance, note, fit.finalModel
        )

    def restored(self) -> LoadedKFold:
        parts = {name: part for name, part in vars(self).items() if name != "final_model"}
        fit = LoadedKFold(**parts, models=LEFT_OUT, predictions=LEFT_OUT, fit_all_rows=LEFT_OUT)
        vars(fit)["finalModel"] = self.final_model
        return fit
