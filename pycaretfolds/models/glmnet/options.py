"""The arguments of R's `glmnet` that shape a path, checked."""

from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import argument_error, flag, number, one_of, whole_number
from pycaretfolds.core.arrays import FloatArray
from pycaretfolds.core.errors import InputError

MOST_LAMBDAS = 10_000
FAMILIES = ("gaussian", "binomial", "multinomial")


@dataclass(frozen=True)
class PathOptions:
    """Named and defaulted as in R."""

    family: str | None = None
    nlambda: int = 100
    lambda_min_ratio: float | None = None
    standardize: bool = True
    intercept: bool = True
    thresh: float = 1e-7
    maxit: int = 100_000
    penalty_factor: Any = None
    lower_limits: Any = -np.inf
    upper_limits: Any = np.inf

    @staticmethod
    def among(values: Mapping[str, Any]) -> "PathOptions":
        """Pick these options out of others, as copies that the caller cannot change."""
        return PathOptions(**{one.name: deepcopy(values[one.name]) for one in fields(PathOptions)})

    def check_options(self) -> None:
        """Refuse an option that is malformed."""
        whole_number("nlambda", self.nlambda, 3, MOST_LAMBDAS)
        whole_number("maxit", self.maxit)
        flag("standardize", self.standardize)
        flag("intercept", self.intercept)
        for name in ("thresh", "lambda_min_ratio"):
            value = getattr(self, name)
            if (value is not None or name == "thresh") and not 0 < number(name, value) < 1:
                raise argument_error(name, "above 0 and below 1", value)
        if self.penalty_factor is not None:
            factors = _numbers("penalty_factor", self.penalty_factor, 0, np.inf)
            if not np.isfinite(factors[factors > 0]).any():
                raise argument_error(
                    "penalty_factor", "above 0 and finite somewhere", self.penalty_factor
                )
        _numbers("lower_limits", self.lower_limits, -np.inf, 0)
        _numbers("upper_limits", self.upper_limits, 0, np.inf)

    def check_family(self, classes: int) -> None:
        """Refuse, for `train`, a family other than the one that the outcome implies."""
        suited = "gaussian" if classes == 0 else "binomial" if classes == 2 else "multinomial"
        if self.family is None:
            return
        if self.family == "poisson":
            raise InputError(
                'glmnet does not take family="poisson": for all but the largest lambda, caret '
                'scores it by comparing log rates with the counts. Use method="glm" for counts.'
            )
        if one_of("family", self.family, FAMILIES) != suited:
            outcome = f"{classes} classes" if classes else "a numeric outcome"
            advice = " Leave it out." if classes else " To classify, make the outcome a factor."
            raise argument_error("family", f"{suited!r} for {outcome}", self.family, advice)

    def per_predictor(self, name: str, names: Sequence[str], default: float = 1.0) -> FloatArray:
        """Return an option that holds one value for all predictors, or one for each."""
        given, count = getattr(self, name), len(names)
        if isinstance(given, pd.Series) and set(given.index) == set(names):
            given = given[list(names)]
        values = np.ravel(np.asarray(default if given is None else given, float))
        if len(values) not in (1, count):
            raise InputError(
                f"`{name}` must have one value per predictor, counting dummy columns, "
                f"but it has {len(values)} for {count}."
            )
        return np.full(count, values)


def _numbers(name: str, given: Any, low: float, high: float) -> FloatArray:
    rule = f"a number or a list of numbers from {low:g} to {high:g}"
    try:
        values = np.atleast_1d(np.asarray(given, float))
    except (TypeError, ValueError) as error:
        raise argument_error(name, rule, given) from error
    if values.ndim > 1 or not ((low <= values) & (values <= high)).all():
        raise argument_error(name, rule, given)
    return values
