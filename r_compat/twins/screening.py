"""caret's `findLinearCombos`, `filterVarImp` and `BoxCoxTrans`, run in R."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

import pycaretfolds
from pycaretfolds.core.arguments import public
from pycaretfolds.preprocess.box_cox import BoxCoxTransformation
from pycaretfolds.preprocess.linear_combos import LinearCombos
from pycaretfolds.resampling.rows import Rows
from r_compat.objects import RObject
from r_compat.twins.inputs import matrix_table, per_row, table_of, vector_of, without_none
from r_compat.twins.settings import run
from r_compat.twins.signatures import signed_like


@signed_like(pycaretfolds.findLinearCombos)
def findLinearCombos(x: Any) -> LinearCombos:
    """Run caret's ``findLinearCombos``. Positions start at 0."""
    table = table_of(x, "x")
    found = run("linear_combos", x=table)
    remove, *combos = (
        Rows(numbers - 1, table.shape[1], axis=1) for numbers in (found["remove"], *found["combos"])
    )
    return LinearCombos(combos, remove)


@signed_like(pycaretfolds.filterVarImp)
def filterVarImp(x: object, y: object, nonpara: bool) -> pd.DataFrame:
    """Run caret's ``filterVarImp``. Text goes to R as factors."""
    table = table_of(x, "x")
    outcome = per_row(y if isinstance(y, pd.Series) else vector_of(y, "y").array, "y", table)
    found = run("filter_scores", x=table, y=outcome, nonpara=nonpara)
    return matrix_table(found, table.columns).astype(float)


@dataclass(frozen=True, eq=False, repr=False)
class RBoxCoxTransformation(BoxCoxTransformation):
    """One that predicts and prints in R."""

    _object: RObject
    _printout: str

    @public
    def predict(self, newdata: Any) -> "pd.Series[float]":
        """Run caret's ``predict``."""
        vector = vector_of(newdata, "newdata")
        found = run("box_cox_predicted", fit=self._object, newdata=vector)
        return pd.Series(found, vector.index, float, vector.name)

    def __str__(self) -> str:
        return self._printout


@signed_like(pycaretfolds.BoxCoxTrans)
def BoxCoxTrans(y: Any, x: Any, lambda_: Any, **given: Any) -> BoxCoxTransformation:
    """Run caret's ``BoxCoxTrans``."""
    options = without_none(
        {**given, "x": None if x is None else vector_of(x, "x"), "lambda": lambda_}
    )
    found = run("box_cox", y=vector_of(y, "y"), **options)
    power, fudge, n, ratio, skewness = found["numbers"].tolist()
    in_r = found["object"], found["printout"][0]
    return RBoxCoxTransformation(power, fudge, int(n), found["summary"], ratio, skewness, *in_r)
