"""What users see as glmnet's `finalModel`."""

import math
from typing import Any

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import number
from pycaretfolds.core.arrays import FloatArray, IntArray
from pycaretfolds.core.printable import Printable
from pycaretfolds.models.glmnet.solver import Path
from pycaretfolds.rbase.formatting import format_numbers, format_table


class ElasticNetPath(Printable):
    """The whole path for the chosen alpha, with the fields of R's glmnet object.

    Attributes
    ----------
    lambda_ : ndarray
        The path's lambdas, largest first (R's ``lambda``, which is a keyword in Python).
    df, dev_ratio : ndarray
        At each lambda, the number of predictors in use and the share of deviance explained.
    alpha, lambdaOpt : float
        The values that ``train`` chose.
    npasses : int
        Passes of coordinate descent over the whole path.
    """

    def __init__(
        self,
        path: Path,
        alpha: float,
        chosen_lambda: float,
        names: tuple[str, ...],
        classes: tuple[str, ...],
    ) -> None:
        self._path, self._terms, self._classes = path, ["(Intercept)", *names], list(classes)
        self.alpha, self.lambdaOpt = alpha, chosen_lambda
        self.lambda_: FloatArray = path.lambdas.copy()
        self.df: IntArray = np.count_nonzero(path.coefficients[..., 1:].any(axis=1), axis=1)
        self.dev_ratio: FloatArray = path.explained
        self.npasses = path.passes

    def coef(self, s: Any = None) -> pd.DataFrame | dict[str, pd.DataFrame]:
        """Return the coefficients, as R's ``coef(finalModel, s)``: a column for each lambda.

        ``s`` is one lambda, such as ``lambdaOpt``, or several. Left out, it is the whole path.
        With three or more classes the result is a dict of such tables, one for each class.
        """
        given = self._path.lambdas if s is None else np.ravel(np.asarray(s, object))
        lambdas = pd.Index([number("s", value, 0) for value in given], float, name="lambda")
        levels = self._path.at(lambdas.tolist()).transpose(1, 2, 0)
        tables = [pd.DataFrame(level, index=self._terms, columns=lambdas) for level in levels]
        return tables[0] if len(tables) == 1 else dict(zip(self._classes, tables, strict=True))

    def __str__(self) -> str:
        # R shows four digits of each lambda, but none beyond about the fifth of the largest.
        decimals = max(round(5 - math.log10(self.lambda_[0] or 1)), 0)
        lambdas = [round(float(f"{value:.4g}"), decimals) for value in self.lambda_]
        columns = {
            "Df": [str(count) for count in self.df],
            "%Dev": format_numbers(np.round(100 * self.dev_ratio, 2)),
            "Lambda": format_numbers(lambdas),
        }
        steps = [str(step + 1) for step in range(len(self.df))]
        return f"glmnet path for alpha = {self.alpha:.7g}\n\n{format_table(columns, steps)}"
