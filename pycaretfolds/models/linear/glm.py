"""caret's "glm", on the linear-model core."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import argument_error
from pycaretfolds.core.arrays import Array, BoolArray, FloatArray
from pycaretfolds.core.errors import InputError, gathering_warnings, quote_list
from pycaretfolds.models.linear.coefficients import has_needed_columns, linear_predictor
from pycaretfolds.models.linear.final_model import origin_of, statistic_sizes
from pycaretfolds.models.linear.lm import LinearRegression
from pycaretfolds.models.protocol import Candidate, Fit, Model, Parity, Sample, Shortcut
from pycaretfolds.rbase.stream import Stream
from pycaretfolds.resampling.folds import Folds
from pycaretfolds.stats.estimates import GeneralizedEstimate, warn_aliased
from pycaretfolds.stats.families import Family, as_family
from pycaretfolds.stats.fitted import GeneralizedLinearModel
from pycaretfolds.stats.observations import Observations
from pycaretfolds.stats.outcomes import check_outcome
from pycaretfolds.stats.reweighting import StoppingRule
from pycaretfolds.stats.weighted_steps import WIDEST_NARROW

_ROWS_FOR_THREADS = 100_000
_WITH_INTERCEPT = ({"intercept": True},)


@dataclass(frozen=True)
class GeneralizedLinear(Model):
    """R's ``glm``: gaussian for numbers, and for two classes a logistic model of the second.

    ``family``, ``epsilon``, ``maxit`` and ``control`` are as in ``glm``, and ``finalModel`` is
    what that returns.
    """

    name = "glm"
    label = "Generalized Linear Model"
    parity = Parity.EXACT
    can_separate = True
    uses_weights = True
    input_kind = "dummies"

    family: Any = None
    epsilon: float = StoppingRule.epsilon
    maxit: int = StoppingRule.maxit
    control: Mapping[str, float] | None = None
    _suits_threads: bool = False

    @property
    def fits_on_threads(self) -> bool:  # type: ignore[override]
        return self._suits_threads

    def prepared(self, sample: Sample, grid: pd.DataFrame, probabilities: bool) -> Model:
        self._stopping_rule()
        family = self._family(sample)
        if len(sample.classes) > 2:
            raise InputError(
                f"glm needs an outcome with two classes, but it has {len(sample.classes)}: "
                f'{quote_list(sample.classes)}. Try method="glmnet" or method="lda".'
            )
        if sample.classes and not family.is_binomial:
            raise argument_error(
                "family", '"binomial" for two classes', family.name, " Leave it out."
            )
        check_outcome(family, sample.y, sample.weights)
        # Short fits hold the GIL, and wide ones have BLAS's threads.
        is_narrow = len(sample.names) < WIDEST_NARROW
        return replace(self, _suits_threads=is_narrow and len(sample.y) >= _ROWS_FOR_THREADS)

    def fit(
        self, sample: Sample, candidates: Sequence[Candidate], streams: Sequence[Stream]
    ) -> "GeneralizedLinearFit":
        family, rule = self.family_to_fit(sample), self._stopping_rule()
        estimate = _estimate(sample, family, rule)
        warn_aliased(estimate.aliased_names)
        return GeneralizedLinearFit(
            estimate.solution.coefficients, family, rule, bool(sample.classes)
        )

    def shortcut(
        self, sample: Sample, candidates: Sequence[Candidate], folds: Folds
    ) -> Shortcut | None:
        if not self._is_least_squares(sample):
            return None
        return _unless_aliased(LinearRegression().shortcut(sample, _WITH_INTERCEPT, folds))

    def rescaled_shortcut(
        self, sample: Sample, candidates: Sequence[Candidate], folds: Folds, overshoot: float
    ) -> Shortcut | None:
        if not self._is_least_squares(sample):
            return None
        found = LinearRegression().rescaled_shortcut(sample, _WITH_INTERCEPT, folds, overshoot)
        return _unless_aliased(found)

    def _is_least_squares(self, sample: Sample) -> bool:
        """Then the first step is lm's fit, and the second confirms it."""
        return self._family(sample).is_least_squares and self._stopping_rule() == StoppingRule()

    def family_to_fit(self, sample: Sample) -> Family:
        """Return the family, unless these rows would mislead caret."""
        if sample.classes and len(sample.y) and sample.y.all():
            raise InputError(
                f"These training rows all have class {sample.classes[1]!r}, for which caret's glm "
                f"predicts {sample.classes[0]!r}. Use resamples that train on both classes."
            )
        return self._family(sample)

    def _family(self, sample: Sample) -> Family:
        default = "binomial" if sample.classes else "gaussian"
        return as_family(default if self.family is None else self.family)

    def _stopping_rule(self) -> StoppingRule:
        return StoppingRule.of(self.epsilon, self.maxit, self.control)


@dataclass(frozen=True, eq=False)
class GeneralizedLinearFit(Fit):
    """The coefficients, NaN where aliased."""

    coefficients: FloatArray
    family: Family
    rule: StoppingRule
    classifies: bool

    @np.errstate(all="ignore")
    def _means(self, x: FloatArray) -> FloatArray:
        means: FloatArray = self.family.link.mean(linear_predictor(x, self.coefficients, True))
        return means[None]

    def can_predict(self, x: FloatArray) -> BoolArray:
        return has_needed_columns(x, self.coefficients, True)

    def predict(self, x: Any, streams: Sequence[Stream]) -> Array:
        means = self._means(x)
        return (means >= 0.5).astype(np.intp) if self.classifies else means

    def probabilities(self, x: Any) -> FloatArray:
        second = self._means(x)
        return np.stack([1 - second, second], axis=-1)

    def importance(self, sample: Sample) -> pd.DataFrame:
        return statistic_sizes(self._whole_estimate(sample))

    def verified_coefficients(self, sample: Sample) -> pd.Series:
        return self.final_model(sample).params

    def final_model(self, sample: Sample) -> GeneralizedLinearModel:
        origin = origin_of(sample, "glm", True, {"family": self.family})
        return GeneralizedLinearModel.of(self._whole_estimate(sample), origin)

    def _whole_estimate(self, sample: Sample) -> GeneralizedEstimate:
        with gathering_warnings():  # the fit has given them
            return _estimate(sample, self.family, self.rule)


def _unless_aliased(found: Shortcut | None) -> Shortcut | None:
    """glm keeps some columns that lm would drop."""
    return None if found is None or found.common_warnings else found


def _estimate(sample: Sample, family: Family, rule: StoppingRule) -> GeneralizedEstimate:
    y = np.asarray(sample.y, np.float64)
    rows = Observations.of_matrix(sample.x, sample.names, True, y, sample.weights)
    return GeneralizedEstimate.of(rows, family, rule)
