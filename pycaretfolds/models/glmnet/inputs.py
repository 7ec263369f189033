"""The data and the lambdas of a direct call of glmnet."""

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import abbreviated, argument_error, number
from pycaretfolds.core.arrays import FloatArray
from pycaretfolds.core.errors import InputError, quote_list
from pycaretfolds.core.missing import reject_missing
from pycaretfolds.core.tables import as_column
from pycaretfolds.models.direct.data import ANY_KIND, read_data
from pycaretfolds.models.glmnet.options import FAMILIES, MOST_LAMBDAS
from pycaretfolds.models.protocol import Sample
from pycaretfolds.preprocess.columns import complete_rows

_OTHER_FAMILIES = ("poisson", "cox", "mgaussian")


def family_of(family: object) -> str:
    """Read `family`, which R lets one abbreviate."""
    if not isinstance(family, str):
        advice = " For a family object, R fits by another algorithm, which is not supported."
        raise argument_error("family", f"one of {quote_list(FAMILIES)}", family, advice)
    name = abbreviated("family", family, (*FAMILIES, *_OTHER_FAMILIES))
    if name in _OTHER_FAMILIES:
        raise InputError(
            f"glmnet's family {name!r} is not supported. Choose from {quote_list(FAMILIES)}."
        )
    return name


def read_sample(function: str, x: object, y: object, weights: object, family: str) -> Sample:
    """Read x and y. Under a family for classes, even numbers in `y` are labels."""
    if isinstance(x, str):
        raise InputError(
            f"{function} takes no formula, as in R. Make `x` with "
            "model_matrix(formula, data).iloc[:, 1:]."
        )
    if pd.api.types.is_list_like(weights):
        reject_missing(as_column(weights, "weights").isna().to_numpy(), "weights", "Use 0.")
    sample = read_data(
        function,
        x,
        y,
        weights=weights,
        na_action="na.pass",
        classes_from=("factor", "text") if family == "gaussian" else ANY_KIND,
        fits_gaps=True,
    )
    reject_missing(~complete_rows(sample.x), "x", "Drop those rows, or impute with preProcess.")
    count = len(sample.classes)
    if (family == "gaussian" and count) or (family == "binomial" and count > 2):
        suited = "binomial" if count == 2 else "multinomial"
        raise argument_error("family", f"{suited!r} for an outcome with {count} classes", family)
    if count == 1:
        raise InputError(f"`y` must have two or more classes, but has just {sample.classes[0]!r}.")
    return sample


def lambdas_of(name: str, given: object) -> FloatArray:
    """Read one lambda or several."""
    values = np.ravel(np.asarray(given, object))
    if not 0 < len(values) <= MOST_LAMBDAS:
        raise argument_error(name, f"from 1 to {MOST_LAMBDAS:,} lambdas", given)
    return np.array([number(name, value, 0) for value in values])
