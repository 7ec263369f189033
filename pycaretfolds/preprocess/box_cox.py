"""`BoxCoxTrans`: the Box-Cox transformation of one vector."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import argument_error, flag, number, public, whole_number
from pycaretfolds.core.arrays import FloatArray
from pycaretfolds.core.errors import InputError
from pycaretfolds.core.missing import reject_infinite, reject_missing
from pycaretfolds.core.printable import Printable
from pycaretfolds.core.tables import as_column, as_floats, kind_of, paired_column
from pycaretfolds.formula.design import design_of_columns
from pycaretfolds.preprocess.power import BOX_COX_GRID, BoxCox, has_distinct
from pycaretfolds.rbase.formatting import format_numbers
from pycaretfolds.rbase.least_squares import independent_columns
from pycaretfolds.rbase.printing import named_vector, significant, zapsmall
from pycaretfolds.rbase.vector_summary import STATISTICS, vector_summary


@dataclass(frozen=True, eq=False, repr=False)
class BoxCoxTransformation(Printable):
    """The estimated ``lambda_``, NaN if there is none, and facts about the ``n`` values."""

    lambda_: float
    fudge: float
    n: int
    summary: pd.Series
    #: The largest value over the smallest.
    ratio: float
    skewness: float

    @public
    def predict(self, newdata: Any) -> "pd.Series[float]":
        """Transform a vector. Within ``fudge``, a lambda counts as 0 (the logarithm) or as 1."""
        column = as_column(newdata, "newdata")
        step = BoxCox(("newdata",), np.array([self.lambda_]), self.fudge)
        with np.errstate(all="ignore"):
            values = step.apply(_numbers(column, "newdata")[:, np.newaxis])
        return pd.Series(values[:, 0], column.index, name=column.name)

    def __str__(self) -> str:
        six, missing = self.summary.iloc[:6].tolist(), self.summary.iloc[6:]
        cells = [*format_numbers(zapsmall(six, 8), 4), *(f"{count:.0f}" for count in missing)]
        parts = [
            "Box-Cox Transformation",
            f"{self.n} data points used to estimate Lambda",
            f"Input data summary:\n{named_vector(self.summary.index.tolist(), cells)}",
        ]
        if np.isnan(self.lambda_):
            return "\n\n".join(
                [*parts, "Lambda could not be estimated; no transformation is applied"]
            )
        parts += [
            f"Largest/Smallest: {significant(self.ratio, 3)}\n"
            f"Sample Skewness: {significant(self.skewness, 3)}",
            f"Estimated Lambda: {significant(self.lambda_, 3)}",
        ]
        if abs(self.lambda_) < self.fudge:
            parts[-1] += "\nWith fudge factor, Lambda = 0 will be used for transformations"
        if 1 - self.fudge < self.lambda_ < 1 + self.fudge:
            parts[-1] += "\nWith fudge factor, no transformation is applied"
        return "\n\n".join(parts)


@public
def BoxCoxTrans(
    y: Any,
    x: Any = None,
    fudge: float = 0.2,
    numUnique: int = 3,
    na_rm: bool = False,
    *,
    lambda_: Sequence[float] | FloatArray | None = None,
) -> BoxCoxTransformation:
    """Estimate the power that makes ``y`` most nearly normal, as caret does.

    With a value of 0 or less there is no estimate, and ``predict`` changes nothing.

    Parameters
    ----------
    y : array-like
        Numbers.
    x : array-like, optional
        A predictor. The residuals of ``y ~ x`` are then made normal instead.
    fudge : float, default 0.2
        A lambda this near to 0 gives the logarithm, and one this near to 1 no change.
    numUnique : int, default 3
        With fewer distinct values there is no estimate.
    na_rm : bool, default False
        Leave out missing values, which are otherwise refused.
    lambda_ : array-like, optional
        The powers to try; by default -2 to 2 in steps of 0.1.

    Examples
    --------
    >>> found = BoxCoxTrans([1, 2, 4, 8, 16])
    >>> found.lambda_, found.predict([1, 10]).round(3).tolist()
    (0.0, [0.0, 2.303])
    """
    fudge, distinct = number("fudge", fudge, 0), whole_number("numUnique", numUnique)
    column = as_column(y, "y")
    values = _numbers(column, "y")
    predictor = None if x is None else paired_column(x, "x", y, "y")
    missing = np.isnan(values) if predictor is None else np.isnan(values) | predictor.isna().values
    if flag("na_rm", na_rm) and missing.any():
        if missing.all():
            raise InputError("`y` must have values, but all are missing, there or in `x`.")
        values, predictor = values[~missing], None if predictor is None else predictor[~missing]
    elif not (values <= 0).any():
        reject_missing(missing, "y" if np.isnan(values).any() else "x", "Use na_rm=True.")
    reject_infinite(values, "y")
    powers = np.array([np.nan])
    with np.errstate(all="ignore"):
        if x is None and lambda_ is None:
            powers = BoxCox.fit(values[:, np.newaxis], ("y",), distinct, fudge).lambdas
        elif values.min() > 0 and has_distinct(values, distinct):
            powers[0] = _likeliest(values, predictor, _grid(lambda_))
        step, ratio = BoxCox(("y",), powers, fudge), float(values.max() / values.min())
        skewness = _skewness(values)
    summary = pd.Series(vector_summary(values), STATISTICS)
    summary = summary if summary.iloc[-1] else summary.iloc[:-1]
    return BoxCoxTransformation(
        float(step.lambdas[0]), fudge, len(values), summary, ratio, skewness
    )


def _numbers(column: pd.Series, name: str) -> FloatArray:
    if kind_of(column, name) != "number":
        raise argument_error(name, "a vector of numbers", column.tolist())
    return as_floats(column)


def _grid(given: Any) -> list[float]:
    if given is None:
        return BOX_COX_GRID
    return [number("lambda_", power) for power in as_column(given, "lambda_").tolist()]


def _likeliest(values: FloatArray, predictor: pd.Series | None, grid: list[float]) -> float:
    """At a geometric mean of 1, the likeliest power leaves the smallest residuals."""
    design = np.ones((len(values), 1))
    if predictor is not None and predictor.nunique() > 1:
        design = np.hstack([design, design_of_columns(predictor.to_frame("x"), None).matrix()])
    basis = np.linalg.qr(design[:, independent_columns(design)])[0]
    logs = np.log(values)
    logs -= logs.mean()

    def squared_residuals(power: float) -> float:
        powered = np.expm1(logs * power) / power if power else logs
        residuals = powered - basis @ (powered @ basis)
        return float(np.nan_to_num(residuals @ residuals, nan=np.inf))

    return min(grid, key=squared_residuals)


def _skewness(values: FloatArray) -> float:
    """The third central moment over the cube of the sd, as e1071 has it by default."""
    gaps = values - values.mean()
    squares = gaps * gaps
    return float((squares * gaps).mean() / (squares.sum() / (len(values) - 1)) ** 1.5)
