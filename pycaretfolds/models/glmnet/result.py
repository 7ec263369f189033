"""What `glmnet` returns, which is also the `finalModel` of that method."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import abbreviated, flag, public
from pycaretfolds.core.arrays import FloatArray, IntArray
from pycaretfolds.core.errors import InputError, quote_list
from pycaretfolds.models.direct.fit import DirectFit
from pycaretfolds.models.direct.schema import RowsToPredict, Schema
from pycaretfolds.models.glmnet.inputs import lambdas_of, read_sample
from pycaretfolds.models.glmnet.options import PathOptions
from pycaretfolds.models.glmnet.scores import class_probabilities, leading_classes, linear_scores
from pycaretfolds.models.glmnet.solver import Path, PathSolver
from pycaretfolds.models.protocol import Sample
from pycaretfolds.rbase import printing
from pycaretfolds.rbase.formatting import format_numbers
from pycaretfolds.stats.observations import coefficient_names

Coefficients = pd.DataFrame | dict[str, pd.DataFrame]
Positions = IntArray | list[IntArray] | dict[str, IntArray | list[IntArray]]
_TYPES = ("link", "response", "coefficients", "nonzero", "class")


@dataclass(frozen=True, eq=False, repr=False)
class ElasticNetPath(DirectFit):
    """The fits for one ``alpha`` along a path of lambdas, with the fields of R's glmnet object.

    ``lambdaOpt`` is the lambda that ``train`` chose, and None after a direct call.
    """

    path: Path
    options: PathOptions
    alpha: float
    nobs: int
    is_weighted: bool
    call: str
    lambdaOpt: float | None = None

    predicts_gaps = True

    @classmethod
    def of(
        cls,
        sample: Sample,
        path: Path,
        options: PathOptions,
        alpha: float,
        arguments: Mapping[str, object],
    ) -> Self:
        """`arguments` are those that the printout is to show."""
        schema, is_weighted = Schema.of(sample), sample.weights is not None
        call = call_text(schema, "glmnet", **arguments)
        return cls(schema, path, options, alpha, len(sample.y), is_weighted, call)

    @property
    def lambda_(self) -> FloatArray:
        """The path's lambdas, largest first."""
        return self.path.lambdas.copy()

    @property
    def df(self) -> IntArray:
        """The number of predictors in use at each lambda."""
        counts: IntArray = np.count_nonzero(self.path.coefficients[..., 1:].any(axis=1), axis=1)
        return counts

    @property
    def dev_ratio(self) -> FloatArray:
        """The share of the null deviance that each lambda explains."""
        return self.path.explained.copy()

    @property
    def nulldev(self) -> float:
        """The deviance without predictors."""
        return self.path.null_deviance

    @property
    def npasses(self) -> int:
        """The passes of coordinate descent over the whole path."""
        return self.path.passes

    @property
    def a0(self) -> FloatArray:
        """The intercept at each lambda. A multinomial fit has a row of them for each class."""
        intercepts = self.path.coefficients[..., 0].T.copy()
        return intercepts[0] if len(intercepts) == 1 else intercepts

    @property
    def beta(self) -> Coefficients:
        """As ``coef()``, without the intercept."""
        tables = self.coef()
        if isinstance(tables, dict):
            return {name: table.iloc[1:] for name, table in tables.items()}
        return tables.iloc[1:]

    def deviance(self) -> FloatArray:
        """Return the deviance at each lambda, as R's ``deviance(fit)``."""
        return (1 - self.path.explained) * self.nulldev

    @public
    def coef(
        self,
        s: object = None,
        exact: bool = False,
        *,
        x: object = None,
        y: object = None,
        weights: object = None,
    ) -> Coefficients:
        """Return the coefficients, as R's ``coef(fit, s)``: a column for each lambda.

        ``s`` is one lambda or several, and by default the whole path. A multinomial fit gives a
        dict of such tables, one for each class. The other arguments are those of ``predict``.
        """
        return self._tables(*self._at(s, exact, x, y, weights))

    @public
    def predict(
        self,
        newdata: object = None,
        s: object = None,
        type: str = "link",
        exact: bool = False,
        *,
        newx: object = None,
        x: object = None,
        y: object = None,
        weights: object = None,
    ) -> "pd.Series[Any] | Coefficients | Positions":
        """Predict at the lambdas ``s``, by default all of the path's.

        One number as ``s`` gives a Series, and so does a path of one lambda. Otherwise each lambda
        has a column. The links or probabilities of a multinomial fit have a column for each class,
        under each lambda if there are several.

        Parameters
        ----------
        newdata, newx : table or array
            Matched by name. A row may lack the predictors whose coefficients are zero.
        type : {"link", "response", "class", "coefficients", "nonzero"}
            "response" gives probabilities, for two classes those of the second. "nonzero" gives
            the positions, from 0, of the predictors in use.
        exact : bool, default False
            Refit at ``s`` rather than interpolate, given ``x``, ``y`` and any ``weights`` again.
        """
        type = abbreviated("type", type, _TYPES)
        lambdas, coefficients = self._at(s, exact, x, y, weights)
        is_single = len(lambdas) == 1 and not pd.api.types.is_list_like(s)
        if type == "coefficients":
            return self._tables(lambdas, coefficients)
        if type == "nonzero":
            used = [list(map(np.flatnonzero, one)) for one in coefficients[..., 1:].swapaxes(0, 1)]
            positions: Positions = self._by_class([one[0] if is_single else one for one in used])
            return positions
        if newdata is not None and newx is not None:
            raise InputError("Pass the new rows once: by position, or as `newx`.")
        rows = self.schema.read(newdata if newx is None else newx, gaps=True)
        answers = self._answers(rows, coefficients, type)
        return answers[0] if is_single else pd.concat(answers, axis=1, keys=lambdas)

    def _answers(
        self, rows: RowsToPredict, coefficients: FloatArray, type: str
    ) -> Sequence[pd.Series | pd.DataFrame]:
        """Return a labelled answer for each lambda."""
        scores, has_classes = linear_scores(coefficients, rows.x), self.schema.classes is not None
        if type == "class":
            if not has_classes:
                raise InputError(
                    'type="class" needs a fit with family="binomial" or "multinomial".'
                )
            return list(map(rows.classes, leading_classes(scores, self.options.intercept)))
        if type == "response" and has_classes:
            scores = class_probabilities(scores)[:, -scores.shape[1] :]
        return [rows.numbers(one[0]) if len(one) == 1 else rows.table(one.T) for one in scores]

    def _at(
        self, s: object, exact: object, x: object, y: object, weights: object
    ) -> tuple[pd.Index, FloatArray]:
        """Return the lambdas that `s` stands for, and the coefficients there."""
        path = self.path
        if s is None:
            return pd.Index(path.lambdas, name="lambda"), path.coefficients.copy()
        lambdas = lambdas_of("s", s)
        if flag("exact", exact) and not np.isin(lambdas, path.lambdas).all():
            path = self._refitted(np.union1d(lambdas, path.lambdas)[::-1], x, y, weights)
        return pd.Index(lambdas, name="lambda"), path.at(lambdas)

    def _refitted(self, lambdas: FloatArray, x: object, y: object, weights: object) -> Path:
        needed = {"x": x, "y": y} | ({"weights": weights} if self.is_weighted else {})
        if absent := [name for name, value in needed.items() if value is None]:
            raise InputError(f"`exact=True` fits again, so it needs {quote_list(absent)} again.")
        sample = read_sample("glmnet", x, y, weights, self.family)
        sample = replace(sample, x=self.schema.read(x).x, names=self.schema.names)
        return PathSolver(sample, self.options).path(self.alpha, given=lambdas)

    @property
    def family(self) -> str:
        """Its family's name."""
        if self.schema.classes is None:
            return "gaussian"
        return "binomial" if self.path.coefficients.shape[1] == 1 else "multinomial"

    def _tables(self, lambdas: pd.Index, coefficients: FloatArray) -> Coefficients:
        terms = list(coefficient_names(self.schema.names, True))
        tables = [pd.DataFrame(one, terms, lambdas) for one in coefficients.transpose(1, 2, 0)]
        found: Coefficients = self._by_class(tables)
        return found

    def _by_class(self, parts: Sequence[Any]) -> Any:
        classes = self.schema.classes
        if classes is None or len(parts) == 1:
            return parts[0]
        return dict(zip(classes.levels, parts, strict=True))

    def varImp(self, scale: bool = True, *, lambda_: object = None) -> pd.DataFrame:
        """Return the size of each coefficient at ``lambda_``, unscaled, as caret does.

        ``lambda_`` may be left out where ``train`` chose one, or the path has just one.
        """
        if lambda_ is None and self.lambdaOpt is not None:
            lambda_ = self.lambdaOpt
        lambdas, coefficients = self._at(lambda_, False, None, None, None)
        if len(lambdas) > 1:
            raise InputError("varImp needs one lambda for glmnet, as in varImp(fit, lambda_=0.1).")
        classes = self.schema.classes
        return coefficient_sizes(
            coefficients[0], self.schema.names, classes.values if classes else ()
        )

    @property
    def _verified_lambda(self) -> float:
        """One that lies between two of the path's, and leaves some predictors in."""
        return float(np.quantile(self.path.lambdas, 0.23))

    def verified_parts(self) -> Mapping[str, object]:
        return {
            "lambda_": self.lambda_,
            "df": self.df,
            "dev_ratio": self.dev_ratio,
            "nulldev": self.nulldev,
            "coefficients": np.vstack(list(self.path.coefficients.transpose(1, 2, 0))),
        }

    def verified_predictions(self) -> Sequence[Mapping[str, object]]:
        types = ["link"] if self.schema.classes is None else ["link", "response", "class"]
        return [{"s": float(f"{self._verified_lambda:.4g}"), "type": type} for type in types]

    def verified_importance(self) -> Mapping[str, object]:
        return {"lambda_": self._verified_lambda}

    def __str__(self) -> str:
        columns = {
            "Df": self.df.tolist(),
            "%Dev": np.round(100 * self.dev_ratio, 2).tolist(),
            "Lambda": [float(f"{value:.4g}") for value in self.lambda_],
        }
        steps = [str(step + 1) for step in range(len(self.lambda_))]
        return f"\nCall:  {self.call}\n\n{rounded_table(columns, steps, 5)}"


def call_text(schema: Schema, function: str, **arguments: object) -> str:
    """Write a call on x and y, as glmnet takes no formula even where `train` was given one."""
    return replace(schema, source=replace(schema.source, by_formula=False)).call(
        function, **arguments
    )


def rounded_table(columns: Mapping[str, Sequence[float]], rows: Sequence[str], digits: int) -> str:
    """Lay out numbers with no digit beyond about the `digits`-th of each column's largest."""
    cells = [
        (header, format_numbers(printing.zapsmall(values, digits), digits))
        for header, values in columns.items()
    ]
    return printing.matrix(rows, cells)


def coefficient_sizes(
    coefficients: FloatArray, names: Sequence[str], classes: Sequence[object]
) -> pd.DataFrame:
    """caret's importance, from the coefficients at one lambda."""
    sizes = np.abs(coefficients[:, 1:]).T
    return pd.DataFrame(sizes, list(names), list(classes) if sizes.shape[1] > 1 else ["Overall"])
