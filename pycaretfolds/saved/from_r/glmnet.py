"""A saved glmnet path."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from pycaretfolds.core.arrays import FloatArray
from pycaretfolds.core.errors import InputError
from pycaretfolds.models.glmnet.model import ElasticNetFit
from pycaretfolds.models.glmnet.options import PathOptions
from pycaretfolds.models.glmnet.result import ElasticNetPath
from pycaretfolds.models.glmnet.solver import Path
from pycaretfolds.models.protocol import Sample
from pycaretfolds.saved.from_r.converted import Converted
from pycaretfolds.saved.from_r.parts import Part, check_same, check_supported


def convert(model: Part, sample: Sample) -> Converted:
    """Convert the whole path, and read it at the lambda that `train` chose."""
    check_supported("kind of fit", model.classes[0], ("elnet", "lognet", "multnet"))
    check_same("classes", sample.classes, model["classnames"].values)
    if model["offset"].one:
        raise InputError("It has an offset, which new rows lack.")
    lambdas, width = model["lambda"].numbers(), len(sample.names)
    matrices = list(model["beta"]) or [model["beta"]]
    coefficients = np.empty((len(lambdas), len(matrices), 1 + width))
    coefficients[:, :, 0] = model["a0"].numbers(len(matrices), len(lambdas)).T
    for at, matrix in enumerate(matrices):
        coefficients[:, at, 1:] = _by_lambda(matrix, len(lambdas), width)
    explained, passes = model["dev.ratio"].numbers(len(lambdas)), int(model["npasses"].one)
    path = Path(lambdas, coefficients, explained, passes, model["nulldev"].one)
    given = {
        name.replace(".", "_"): _setting(part) for name, part in model["param"].items().items()
    }
    options = PathOptions(**{name: given[name] for name in given.keys() & vars(PathOptions())})
    alpha, chosen = float(model["tuneValue"]["alpha"].one), float(model["lambdaOpt"].one)
    whole = ElasticNetPath.of(sample, path, options, alpha, {"alpha": alpha})
    whole = replace(whole, nobs=int(model["nobs"].one), lambdaOpt=chosen)
    table = whole.coef(chosen)
    return Converted(
        ElasticNetFit(options, alpha, chosen, path.at([chosen]), bool(sample.classes)),
        final_model=whole,
        coefficients=table.iloc[:, 0] if isinstance(table, pd.DataFrame) else None,
    )


def _setting(part: Part) -> Any:
    return part.one if len(part.values) < 2 else part.numbers()


def _by_lambda(sparse: Part, count: int, width: int) -> FloatArray:
    """Expand a matrix that is stored column by column, with a row for each of its columns."""
    dense = np.zeros((count, width))
    columns = np.repeat(np.arange(count), np.diff(sparse.attribute("p").integers()))
    dense[columns, sparse.attribute("i").integers()] = sparse.attribute("x").numbers()
    return dense
