"""What `ksvm` returns, which is also the `finalModel` of svmLinear, svmRadial and svmPoly."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, overload

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import abbreviated, public
from pycaretfolds.core.arrays import Array, FloatArray, IntArray
from pycaretfolds.core.errors import InputError, warn
from pycaretfolds.models.direct.schema import Schema
from pycaretfolds.models.protocol import Sample
from pycaretfolds.models.svm.direct import DirectSvm
from pycaretfolds.models.svm.fitted import SupportVectorFit
from pycaretfolds.models.svm.machines import Machine
from pycaretfolds.rbase.bins import rounded
from pycaretfolds.rbase.formatting import as_character
from pycaretfolds.rbase.printing import one_number

_TYPES = ("response", "probabilities", "votes", "decision")
_TITLES = {
    "linear": "Linear (vanilla)",
    "polynomial": "Polynomial",
    "sigmoid": "Hyperbolic Tangent",
    "radial": "Gaussian Radial Basis",
    "laplace": "Laplace",
}
#: By kind of kernel, the names in `kpar` and the field of `KernelFunction` that each stands for.
PARAMETERS: Mapping[str, Mapping[str, str]] = {
    "linear": {},
    "polynomial": {"degree": "degree", "scale": "scale", "offset": "offset"},
    "sigmoid": {"scale": "scale", "offset": "offset"},
    "radial": {"sigma": "scale"},
    "laplace": {"sigma": "scale"},
}


@dataclass(frozen=True, eq=False, repr=False)
class Ksvm(DirectSvm):
    """A support vector machine, with kernlab's slots as attributes.

    ``b``, ``obj``, ``alpha``, ``alphaindex``, ``xmatrix`` and ``coef()`` have one entry for each
    pair of classes, or a single one for a regression. Positions count from 0 among the rows used.
    As in R, a regression's ``fitted()`` and ``error`` are on the scale of the standardised outcome.
    """

    error: float | None
    cross: float | None

    @classmethod
    def of(
        cls,
        core: SupportVectorFit,
        sample: Sample,
        with_fitted: bool = True,
        cross: float | None = None,
    ) -> "Ksvm":
        schema = Schema.of(sample)
        if not with_fitted:
            return cls(schema, core, None, None, cross)
        rows, values = schema.label(sample.labels), core.decisions(sample.x)
        if sample.classes:
            codes = core.answers(values)[0]
            return cls(schema, core, rows.classes(codes), float(np.mean(codes != sample.y)), cross)
        error = np.mean((values[0, 0] - core.y_scaling(sample.y)) ** 2)
        return cls(schema, core, rows.numbers(values[0, 0]), float(error), cross)

    @property
    def type(self) -> str:
        return "eps-svr" if self.schema.classes is None else "C-svc"

    @property
    def lev(self) -> list[Any]:
        """The classes."""
        return [] if self.schema.classes is None else list(self.schema.classes.values)

    @property
    def C(self) -> float:
        return float(self.core.costs[0])

    @property
    def kpar(self) -> dict[str, float]:
        """The kernel's parameters."""
        function = self.core.machines.function
        return {name: getattr(function, own) for name, own in PARAMETERS[function.kind].items()}

    @property
    def nSV(self) -> int:
        """The number of support vectors."""
        return len(self.SVindex)

    @property
    def SVindex(self) -> IntArray:
        """The positions of the support vectors."""
        return self.core.machines.support

    @property
    def b(self) -> FloatArray:
        """The negated intercepts."""
        return np.array([machine.threshold for machine in self._machines])

    @property
    def obj(self) -> FloatArray:
        """The values of the objective function."""
        return np.array([machine.objective for machine in self._machines])

    @property
    def alphaindex(self) -> list[IntArray]:
        """The positions of each machine's support vectors."""
        return [np.sort(machine.rows) for machine in self._machines]

    @property
    def alpha(self) -> list[FloatArray]:
        """The support vectors' weights, which have signs only in a regression."""
        return self.coef() if self.schema.classes is None else [*map(np.abs, self.coef())]

    @property
    def xmatrix(self) -> list[pd.DataFrame]:
        """Each machine's support vectors, scaled."""
        vectors, names = self.core.machines.vectors, list(self.schema.names)
        return [
            pd.DataFrame(vectors[self.SVindex.searchsorted(rows)], rows, names)
            for rows in self.alphaindex
        ]

    @property
    def prob_model(self) -> pd.DataFrame | None:
        """Platt's A and B for each pair of classes."""
        sigmoids = self.core.sigmoids
        return None if sigmoids is None else pd.DataFrame(sigmoids[0], columns=["A", "B"])

    @property
    def _machines(self) -> tuple[Machine, ...]:
        return self.core.machines.members

    def fitted(self) -> "pd.Series[Any]":
        """Return the predictions for the training rows, standardised as the outcome was."""
        values = super().fitted()
        if np.any(self.core.y_scaling.spread != 1):
            warn(
                "As in R, these are standardised. For the outcome's units, predict with `newdata`."
            )
        return values

    def coef(self) -> list[FloatArray]:
        """Return the support vectors' weights with their signs."""
        return [machine.weights[np.argsort(machine.rows)] for machine in self._machines]

    @overload
    def predict(
        self, newdata: object = None, type: Literal["response"] = "response"
    ) -> "pd.Series[Any]": ...
    @overload
    def predict(
        self, newdata: object, type: Literal["probabilities", "votes", "decision"]
    ) -> pd.DataFrame: ...
    @public
    def predict(self, newdata: object = None, type: str = "response") -> Any:
        """Predict classes or numbers, or for classes a table with a row for each new one.

        ``type="probabilities"`` and ``"votes"`` have a column for each class. ``"decision"`` has
        one for each pair, and is positive for the second. The class is always the most voted.
        """
        kind = abbreviated("type", type, _TYPES)
        if newdata is None and kind == "response":
            return self.fitted()
        if kind == "probabilities" and self.core.sigmoids is None:
            raise InputError("This SVM has no class probabilities. Fit it with prob_model=True.")
        rows, values = self._decide(
            newdata, "na.omit" if self.schema.source.by_formula else "na.pass"
        )
        if self.schema.classes is None:
            return rows.numbers(self.core.answers(values)[0])
        if kind == "response":
            return rows.classes(self.core.answers(values)[0])
        if kind == "decision":
            return rows.table(values[0].T, range(values.shape[1]))
        table: Array = (
            self.core.votes(values)[:, 0].T if kind == "votes" else self.core.shares(values)[0]
        )
        return rows.table(table, self.lev[: table.shape[1]])

    def verified_parts(self) -> Mapping[str, object]:
        return {
            **{name: getattr(self, name) for name in ("b", "obj", "SVindex", "error", "cross")},
            "coefficients": np.concatenate(self.coef()),
            "kpar": np.array([*self.kpar.values()], float),
            "fitted": self.fitted_values,
        }

    def verified_predictions(self) -> Sequence[Mapping[str, object]]:
        if self.schema.classes is None:
            return [{}]
        lacks = "probabilities" if self.core.sigmoids is None else None
        return [{"type": kind} for kind in _TYPES if kind != lacks]

    def __str__(self) -> str:
        kind, cost = "C-svc  (classification)", f"cost C = {as_character(self.C)}"
        if self.schema.classes is None:
            kind = "eps-svr  (regression)"
            cost = f"epsilon = {as_character(float(self.core.epsilon))}  {cost}"
        lines = [
            'Support Vector Machine object of class "ksvm"\n',
            f"SV type: {kind}\n parameter : {cost}\n",
            f"{_TITLES[self.core.machines.function.kind]} kernel function.",
        ]
        if kpar := [f"{name} =  {as_character(value)}" for name, value in self.kpar.items()]:
            lines.append(f" Hyperparameter{'s' if len(kpar) > 1 else ''} : {'  '.join(kpar)}")
        lines += [
            f"\nNumber of Support Vectors : {self.nSV}\n",
            f"Objective Function Value : {' '.join(map(one_number, rounded(self.obj, 4)))}",
        ]
        if self.error is not None:
            lines.append(f"Training error : {as_character(float(rounded(self.error, 6)))}")
        if self.cross is not None:
            lines.append(f"Cross validation error : {one_number(float(rounded(self.cross, 6)))}")
        if self.core.sigmoids is not None:
            lines.append("Probability model included.")
        return "\n".join(lines)
