"""The "glm" method: its options, its checks and its fit."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import number, refusal, reject_unknown, whole_number
from pycaretfolds.core.arrays import Array, FloatArray
from pycaretfolds.core.errors import InputError, listing, warn
from pycaretfolds.models.glm.families import Family, as_family
from pycaretfolds.models.glm.reweighting import Solution, reweighted_least_squares
from pycaretfolds.models.glm.summary import standard_errors, statsmodels_result
from pycaretfolds.models.linear_shortcut import warn_aliased
from pycaretfolds.models.protocol import Candidate, Fit, Model, Parity, Sample
from pycaretfolds.rbase.stream import Stream

MOST_ITERATIONS = 100_000


@dataclass(frozen=True)
class GeneralizedLinear(Model):
    """R's ``glm``: gaussian for numbers, and for two classes a logistic model of the second.

    ``family`` is one of R's names ("binomial", "poisson", "Gamma", "gaussian",
    "inverse.gaussian", "quasibinomial", "quasipoisson") or, for another link, a statsmodels
    family such as ``sm.families.Binomial(sm.families.links.Probit())``. ``epsilon`` and
    ``maxit`` set the stopping rule, directly or as ``control={"maxit": 50}``. ``finalModel`` is
    a statsmodels GLM result without the aliased columns, whose coefficients R shows as NA.
    """

    name = "glm"
    label = "Generalized Linear Model"
    parity = Parity.EXACT
    uses_weights = True
    takes = "dummies"

    family: Any = None
    epsilon: float = 1e-8
    maxit: int = 25
    control: Mapping[str, float] | None = None

    def prepared(self, sample: Sample, grid: pd.DataFrame, probabilities: bool) -> Model:
        self._stopping_rule()
        _check_outcome(sample, self._family(sample))
        return self

    def fit(
        self, sample: Sample, candidates: Sequence[Candidate], streams: Sequence[Stream]
    ) -> "GeneralizedLinearFit":
        rows = len(sample.y)
        weights = np.ones(rows) if sample.weights is None else sample.weights
        if not weights.any():
            raise InputError("glm has no complete rows with weight to fit.")
        if sample.classes and sample.y.all():
            raise InputError(
                f"These training rows all have class {sample.classes[1]!r}, for which caret's glm "
                f"predicts {sample.classes[0]!r}. Use resamples that train on both classes."
            )
        family = self._family(sample)
        design = np.empty((rows, len(sample.names) + 1), order="F")
        design[:, 0], design[:, 1:] = 1, sample.x
        solution = reweighted_least_squares(
            design, sample.y.astype(float), weights, family, *self._stopping_rule()
        )
        warn_aliased(
            [sample.names[at] for at in np.flatnonzero(np.isnan(solution.coefficients[1:]))]
        )
        return GeneralizedLinearFit(family, solution, bool(sample.classes))

    def _family(self, sample: Sample) -> Family:
        default = "binomial" if sample.classes else "gaussian"
        return as_family(default if self.family is None else self.family)

    def _stopping_rule(self) -> tuple[float, int]:
        rule = {"epsilon": self.epsilon, "maxit": self.maxit}
        if self.control is not None:
            if not isinstance(self.control, Mapping):
                raise refusal("control", 'a dict such as {"maxit": 50}', self.control)
            reject_unknown("glm.control", self.control, rule)
            rule.update(self.control)
        epsilon = number("epsilon", rule["epsilon"])
        if epsilon <= 0:
            raise refusal("epsilon", "above 0", epsilon)
        return epsilon, whole_number("maxit", rule["maxit"], high=MOST_ITERATIONS)


def _check_outcome(sample: Sample, family: Family) -> None:
    distribution = family.distribution
    if len(sample.classes) > 2:
        raise InputError(
            f"glm needs an outcome with two classes, but it has {len(sample.classes)}: "
            f'{listing(sample.classes)}. Try method="glmnet" or method="lda".'
        )
    if sample.classes and distribution.statsmodels != "Binomial":
        raise refusal("family", '"binomial" for two classes', family.name, " Leave it out.")
    outside = ~distribution.allows_outcome(sample.y)
    if outside.any():
        raise InputError(
            f"The {family.name} family needs an outcome of {distribution.outcomes}, but position "
            f"{outside.argmax()} holds {sample.y[outside.argmax()]:g}. Choose another `family`."
        )
    if family.name == "binomial":
        successes = sample.y * (1 if sample.weights is None else sample.weights)
        if (np.abs(successes - np.round(successes)) > 1e-3).any():
            warn('non-integer #successes in a binomial glm! family="quasibinomial" allows them.')


@dataclass(frozen=True, eq=False)
class GeneralizedLinearFit(Fit):
    """A fitted glm. Aliased columns take no part in predictions, as in R."""

    family: Family
    solution: Solution
    classifies: bool

    @np.errstate(all="ignore")
    def _means(self, x: FloatArray) -> FloatArray:
        coefficients = np.nan_to_num(self.solution.coefficients)
        means: FloatArray = self.family.link.mean(coefficients[0] + x @ coefficients[1:])
        return means[None]

    def predict(self, x: Any, streams: Sequence[Stream]) -> Array:
        means = self._means(x)
        return (means >= 0.5).astype(np.intp) if self.classifies else means

    def probabilities(self, x: Any) -> FloatArray:
        second = self._means(x)
        return np.stack([1 - second, second], axis=-1)

    def importance(self, sample: Sample) -> pd.DataFrame:
        errors = standard_errors(sample, self.family, self.solution)
        statistics = self.solution.coefficients[~np.isnan(self.solution.coefficients)] / errors
        return pd.DataFrame({"Overall": statistics.abs().iloc[1:]})

    def final_model(self, sample: Sample) -> Any:
        return statsmodels_result(sample, self.family, self.solution)
