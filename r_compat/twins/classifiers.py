"""The twins of `lda`, `qda`, `knn` and `knn3`."""

from dataclasses import replace
from typing import Any

import pandas as pd

import pycaretfolds
from pycaretfolds.rbase.stream import Seed
from r_compat.twins.direct import RFit, RFunction, RResult, for_r
from r_compat.twins.inputs import Labels, table_of, vector_of
from r_compat.twins.settings import drawing_from, run
from r_compat.twins.signatures import overloaded, signed_like

_LDA = RFunction("MASS", "lda", "discriminant_parts", "discriminant_arguments", x_as_matrix=True)
_QDA = replace(_LDA, name="qda")
_KNN3 = RFunction("caret", "knn3", "neighbour_parts", "neighbour_arguments", x_as_matrix=True)


@signed_like(overloaded(pycaretfolds.lda))
def lda(**arguments: Any) -> RFit | RResult:
    """Run MASS's ``lda``."""
    return _discriminant(_LDA, **arguments)


@signed_like(overloaded(pycaretfolds.qda))
def qda(**arguments: Any) -> RFit | RResult:
    """Run MASS's ``qda``."""
    return _discriminant(_QDA, **arguments)


def _discriminant(function: RFunction, grouping: object, **arguments: Any) -> RFit | RResult:
    fit = function.run(y=grouping, **arguments)
    return RResult(fit.parts, None) if arguments["CV"] else fit


@signed_like(pycaretfolds.knn3)
def knn3(**arguments: Any) -> RFit:
    """Run caret's ``knn3``."""
    return _KNN3.run(**arguments)


@signed_like(overloaded(pycaretfolds.knn))
def knn(
    train: object, test: object, cl: object, seed: Seed, **options: Any
) -> "pd.Series[Any] | pd.DataFrame":
    """Run class's ``knn``."""
    rows, classes = table_of(test, "test"), vector_of(cl, "cl")
    with drawing_from(seed):
        found = run(
            "class_knn",
            train=table_of(train, "train"),
            test=rows,
            cl=classes,
            arguments=for_r(options),
        )
    pred: pd.Series[Any] = pd.Series(
        Labels.of(classes).vector(found["pred"]), rows.index, name="pred"
    )
    return pred if found["prob"] is None else pred.to_frame().assign(prob=found["prob"])
