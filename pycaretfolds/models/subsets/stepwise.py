"""The "lmStepAIC" and "glmStepAIC" methods: `stepAIC` afresh on each resample."""

import functools
from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import abbreviated, number, whole_number
from pycaretfolds.core.arrays import Array, BoolArray, FloatArray
from pycaretfolds.core.errors import InputError, each_warning_once, gathering_warnings, quote_list
from pycaretfolds.models.linear.final_model import formula_label, origin_of, term_columns
from pycaretfolds.models.linear.glm import GeneralizedLinear, GeneralizedLinearFit
from pycaretfolds.models.linear.lm import LinearFit
from pycaretfolds.models.protocol import Candidate, Fit, Model, Parity, Sample
from pycaretfolds.models.subsets.columns import ColumnStage, complete_rows_with, rows_for_search
from pycaretfolds.rbase.stream import Stream
from pycaretfolds.stats.estimates import Estimate, GeneralizedEstimate, LinearEstimate
from pycaretfolds.stats.fitted import FittedModel, GeneralizedLinearModel, LinearModel
from pycaretfolds.stats.observations import Observations
from pycaretfolds.stats.reweighting import StoppingRule
from pycaretfolds.stats.single_terms import Criterion
from pycaretfolds.stats.term_search import DIRECTIONS, Bounds, Step, path_table, search

#: Residual squares below this share of the outcome's are rounding error.
_PERFECT = 1e-24


@dataclass(frozen=True)
class _StepwiseModel(Model):
    scope: Any = None
    scale: float = 0
    direction: str | None = None
    steps: int = 1000
    k: float = 2

    parity = Parity.EXACT
    r_packages = ("MASS",)
    uses_weights = True
    fits_gaps = True
    selects_terms = True
    input_kind = "dummies"

    def __post_init__(self) -> None:
        number("k", self.k)
        number("scale", self.scale, 0)
        whole_number("steps", self.steps, 0)
        if self.direction is not None:
            abbreviated("direction", self.direction, DIRECTIONS)

    @abstractmethod
    def _unfitted(self, sample: Sample) -> LinearFit | GeneralizedLinearFit:
        """Return the kind of fit to search among, with no coefficients yet."""

    @property
    def _starts_empty(self) -> bool:
        return False

    @each_warning_once()
    def fit(
        self, sample: Sample, candidates: Sequence[Candidate], streams: Sequence[Stream]
    ) -> Fit:
        unfitted, offered = self._unfitted(sample), _offered(sample)
        labels = [] if self._starts_empty else list(offered)
        is_least_squares = isinstance(unfitted, LinearFit) or unfitted.family.is_least_squares
        rows_with = rows_for_search(sample, is_least_squares)
        start = ColumnStage(rows_with, offered, labels, _estimator(unfitted))
        if _is_perfect(start.estimate):
            raise InputError(
                f"All {len(sample.names)} predictors fit these {start.estimate.nobs} rows "
                'perfectly, so the AIC cannot guide a search. Use "leapForward" or "glmnet".'
            )
        criterion = Criterion(float(self.k), float(self.scale))
        found = search(start, self._bounds(start, list(offered)), criterion, int(self.steps), False)
        last = found.stage
        coefficients = np.full(1 + len(sample.names), np.nan)
        coefficients[np.append(0, 1 + last.columns)] = last.estimate.solution.coefficients
        factors = [t for t in last.terms if sample.names[offered[t.label][0]] in sample.factor_of]
        x = complete_rows_with(sample, last.columns).x if factors else np.zeros((0, 0))
        seen = {term.label: np.unique(x[:, term.columns], axis=0) for term in factors}
        chosen = replace(unfitted, coefficients=coefficients)
        kept = {label: tuple(offered[label]) for label in last.labels}
        return StepwiseFit(chosen, kept, seen, found.path, criterion)

    def _bounds(self, start: ColumnStage, labels: Sequence[str]) -> Bounds:
        if self._starts_empty and self.scope is None:
            return Bounds(None, [(label,) for label in labels])
        bounds = Bounds.of(start, self.scope, self.direction)
        if new := [term for term in map(":".join, bounds.upper or []) if term not in labels]:
            raise InputError(
                f"Inside train, `scope` may name only the model's columns, but it has "
                f"{quote_list(new)}. Put such terms in the formula, and the search will try them."
            )
        return bounds


@dataclass(frozen=True)
class LinearStepwise(_StepwiseModel):
    """``stepAIC`` from the ``lm`` of all the predictors. ``finalModel`` is the ``lm`` it ends at.

    ``scope``, ``scale``, ``direction``, ``steps`` and ``k`` are as in ``stepAIC``. As in caret,
    each dummy column of a formula is a term of its own, whereas ``train(x, y)`` keeps a factor
    whole. With ``direction="forward"`` there is nothing to add, so every predictor stays.
    """

    name = "lmStepAIC"
    label = "Linear Regression with Stepwise Selection"
    tasks = ("regression",)
    has_probabilities = False

    def _unfitted(self, sample: Sample) -> LinearFit:
        return LinearFit(np.zeros(0), True)


@dataclass(frozen=True)
class GeneralizedStepwise(_StepwiseModel):
    """As "lmStepAIC", for a ``glm`` of any ``family``.

    As in caret, ``direction="forward"`` starts from the intercept alone.
    """

    family: Any = None

    name = "glmStepAIC"
    label = "Generalized Linear Model with Stepwise Feature Selection"
    can_separate = True

    @property
    def _starts_empty(self) -> bool:
        return self.direction == "forward"

    def prepared(self, sample: Sample, grid: pd.DataFrame, probabilities: bool) -> Model:
        GeneralizedLinear(self.family).prepared(sample, grid, probabilities)
        return self

    def _unfitted(self, sample: Sample) -> GeneralizedLinearFit:
        family = GeneralizedLinear(self.family).family_to_fit(sample)
        return GeneralizedLinearFit(np.zeros(0), family, StoppingRule(), bool(sample.classes))


@dataclass(frozen=True, eq=False)
class StepwiseFit(Fit):
    """`chosen` has NaN for the columns left out, and `kept` gives the other terms' columns.

    `seen` holds, for each kept factor of `train(x, y)`, the coding of its levels in training.
    """

    caret_lists_predictors = False

    chosen: LinearFit | GeneralizedLinearFit
    kept: dict[str, tuple[int, ...]]
    seen: dict[str, FloatArray]
    path: tuple[Step, ...]
    criterion: Criterion

    def can_predict(self, x: FloatArray) -> BoolArray:
        return self.chosen.can_predict(x)

    def predict(self, x: FloatArray, streams: Sequence[Stream]) -> Array:
        for label, levels in self.seen.items():
            codings = x[:, self.kept[label]]
            codings = codings[~np.isnan(codings).any(axis=1)]
            if len(np.unique(np.vstack([levels, codings]), axis=0)) > len(levels):
                raise InputError(
                    f"The training rows lack a level of {label!r}, which the search kept. Merge "
                    "rare levels, or train with a formula."
                )
        return self.chosen.predict(x, streams)

    def probabilities(self, x: FloatArray) -> FloatArray:
        return self.chosen.probabilities(x)

    def predictors(self, sample: Sample) -> Sequence[str]:
        return [sample.names[column] for columns in self.kept.values() for column in columns]

    def verified_coefficients(self, sample: Sample) -> pd.Series:
        return self.final_model(sample).params

    def final_model(self, sample: Sample) -> FittedModel:
        with gathering_warnings():  # the fit has given them
            rows_with = functools.partial(complete_rows_with, sample)
            last = ColumnStage(
                rows_with, _offered(sample), list(self.kept), _estimator(self.chosen)
            )
        estimate, complete = last.estimate, ~np.isnan(sample.x[:, last.columns]).any(axis=1)
        sample = sample.take(np.flatnonzero(complete))
        model: FittedModel
        if isinstance(estimate, GeneralizedEstimate):
            origin = origin_of(sample, "glm", True, {"family": estimate.family}, last.columns)
            model = GeneralizedLinearModel.of(estimate, origin)
        else:
            assert isinstance(estimate, LinearEstimate)
            model = LinearModel.of(estimate, origin_of(sample, "lm", True, {}, last.columns))
        model.anova = path_table(self.path, estimate, self.criterion, signs_df=False)
        return model


def _offered(sample: Sample) -> dict[str, range]:
    """Give each term's columns, under its name in a formula."""
    terms = term_columns(sample.names, sample.factor_of, intercept=False)
    return {formula_label(term): term.columns for term in terms}


def _estimator(kind: LinearFit | GeneralizedLinearFit) -> Callable[[Observations], Estimate]:
    if isinstance(kind, LinearFit):
        return LinearEstimate.of
    return lambda rows: GeneralizedEstimate.of(rows, kind.family, kind.rule)


def _is_perfect(estimate: Estimate) -> bool:
    """Say whether the AIC rests on the log of a residual variance that is only rounding."""
    squares = float(estimate.rows.prior_weights @ estimate.rows.y**2)
    return estimate.estimates_dispersion and estimate.deviance <= _PERFECT * squares
