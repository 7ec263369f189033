"""What `cv_glmnet` returns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import abbreviated
from pycaretfolds.core.arrays import FloatArray, IntArray
from pycaretfolds.models.direct.fit import DirectFit
from pycaretfolds.models.glmnet.result import Coefficients, ElasticNetPath, Positions, rounded_table

_CHOICES = ("lambda.1se", "lambda.min")


@dataclass(frozen=True, eq=False, repr=False)
class CrossValidatedPath(DirectFit):
    """A glmnet path and its held-out error, with the fields of R's cv.glmnet object.

    Attributes
    ----------
    glmnet_fit : ElasticNetPath
        The path on all rows.
    cvm, cvsd : ndarray
        At each of ``lambda_``, the mean of the measure called ``name``, and its standard error.
    foldid : ndarray
        Each row's fold, from 1.
    fit_preval : ndarray or None
        With ``keep=True``, each row's held-out link at each lambda: (rows, lambdas), or for a
        multinomial fit (rows, classes, lambdas).
    """

    glmnet_fit: ElasticNetPath
    cvm: FloatArray
    cvsd: FloatArray
    name: str
    foldid: IntArray
    fit_preval: FloatArray | None
    call: str

    predicts_gaps = True

    @property
    def lambda_(self) -> FloatArray:
        """The lambdas, largest first."""
        return self.glmnet_fit.lambda_

    @property
    def cvup(self) -> FloatArray:
        return self.cvm + self.cvsd

    @property
    def cvlo(self) -> FloatArray:
        return self.cvm - self.cvsd

    @property
    def nzero(self) -> IntArray:
        """The count of nonzero slopes at each lambda; if multinomial, the median class's."""
        counts = np.count_nonzero(self.glmnet_fit.path.coefficients[..., 1:], axis=2)
        medians: IntArray = np.ceil(np.median(counts, axis=1)).astype(np.intp)
        return medians

    @property
    def index(self) -> "pd.Series[int]":
        """The positions of ``lambda_min`` and ``lambda_1se``, from 0. The printout has R's."""
        return pd.Series(self._chosen, ["min", "1se"])

    @property
    def _chosen(self) -> list[int]:
        losses = -self.cvm if self.name == "AUC" else self.cvm
        best = int(losses.argmin())
        return [best, int(np.argmax(losses <= losses[best] + self.cvsd[best]))]

    @property
    def lambda_min(self) -> float:
        """The largest lambda with the best ``cvm``."""
        return float(self.lambda_[self._chosen[0]])

    @property
    def lambda_1se(self) -> float:
        """The largest lambda whose ``cvm`` is within one standard error of the best."""
        return float(self.lambda_[self._chosen[1]])

    def _lambda(self, s: object) -> object:
        if s is None or isinstance(s, str):
            choice = abbreviated("s", (s or _CHOICES[0]).replace("_", "."), _CHOICES)
            return self.lambda_min if choice == "lambda.min" else self.lambda_1se
        return s

    def coef(self, s: object = "lambda.1se", **options: Any) -> Coefficients:
        """Return the coefficients at ``s``: "lambda.1se", "lambda.min", or any numbers."""
        return self.glmnet_fit.coef(self._lambda(s), **options)

    def predict(
        self, newdata: object = None, s: object = "lambda.1se", **options: Any
    ) -> "pd.Series[Any] | Coefficients | Positions":
        """Predict at ``s``, as for ``coef``. The options are those of ``glmnet_fit.predict``."""
        return self.glmnet_fit.predict(newdata, self._lambda(s), **options)

    def varImp(self, scale: bool = True, *, lambda_: object = "lambda.1se") -> pd.DataFrame:
        """Return the size of each coefficient at ``lambda_``, which is as ``s`` for ``coef``."""
        return self.glmnet_fit.varImp(lambda_=self._lambda(lambda_))

    def verified_parts(self) -> Mapping[str, object]:
        names = ("cvm", "cvsd", "nzero", "name", "lambda_min", "lambda_1se", "foldid")
        parts = {
            **self.glmnet_fit.verified_parts(),
            **{name: getattr(self, name) for name in names},
        }
        if self.fit_preval is not None:
            parts["fit_preval"] = self.fit_preval.reshape(len(self.foldid), -1, order="F")
        return parts

    def verified_predictions(self) -> Sequence[Mapping[str, object]]:
        uses = self.glmnet_fit.verified_predictions()
        return [{}, *({**options, "s": "lambda.min"} for options in uses)]

    def __str__(self) -> str:
        chosen = self._chosen
        columns = {
            "Lambda": self.lambda_[chosen].tolist(),
            "Index": [position + 1 for position in chosen],
            "Measure": self.cvm[chosen].tolist(),
            "SE": self.cvsd[chosen].tolist(),
            "Nonzero": self.nzero[chosen].tolist(),
        }
        table = rounded_table(columns, ["min", "1se"], 4)
        return f"\nCall:  {self.call}\n\nMeasure: {self.name}\n\n{table}"
