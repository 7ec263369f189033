"""What e1071's `svm` returns, which is also the `finalModel` of svmLinear2."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, overload

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import flag, public
from pycaretfolds.core.arrays import FloatArray, IntArray
from pycaretfolds.core.errors import InputError
from pycaretfolds.models.direct.fit import DirectResult
from pycaretfolds.models.direct.schema import RowsToPredict, Schema
from pycaretfolds.models.protocol import Sample
from pycaretfolds.models.svm.direct import DirectSvm
from pycaretfolds.models.svm.fitted import SupportVectorFit
from pycaretfolds.rbase.printing import one_number

TYPES = (
    *("C-classification", "nu-classification", "one-classification"),
    *("eps-regression", "nu-regression"),
)
C_CLASSES, NU_CLASSES, ONE_CLASS, EPS_REGRESSION, NU_REGRESSION = TYPES


@dataclass(frozen=True, eq=False, repr=False)
class SvmPrediction(DirectResult):
    """The predictions, and the tables that R attaches to them: None unless asked for."""

    pred: "pd.Series[Any]"
    decision_values: pd.DataFrame | None
    probabilities: pd.DataFrame | None

    def verified_parts(self) -> Mapping[str, object]:
        return {name: part for name, part in vars(self).items() if part is not None}

    def __str__(self) -> str:
        parts = (self.pred, self.decision_values, self.probabilities)
        return str(pd.concat([part for part in parts if part is not None], axis=1))


@dataclass(frozen=True, eq=False)
class FoldScores:
    """What `cross` found: percent correct or mean squared error, by fold and over all rows."""

    each: FloatArray
    total: float
    squared_correlation: float | None = None


@dataclass(frozen=True, eq=False, repr=False)
class Svm(DirectSvm):
    """A support vector machine, with e1071's components as attributes.

    Classes come in the order of their first appearance, ``labels``, and so do the support vectors
    in ``SV``, ``index`` and ``coefs``. Positions count from 0 among the rows used.
    """

    type: str
    nu: float
    call: str
    #: For each support vector, in the order of the rows, its class's place in `labels`.
    vector_classes: IntArray
    sigma: float | None
    folds: FoldScores | None
    decision_values: pd.DataFrame | None = None
    residual_values: "pd.Series[float] | None" = None

    @classmethod
    def of(
        cls,
        core: SupportVectorFit,
        sample: Sample,
        type: str,
        given: Mapping[str, object],
        nu: float = 0.5,
        with_fitted: bool = True,
        sigma: float | None = None,
        folds: FoldScores | None = None,
    ) -> "Svm":
        """Describe a fit. `given` has the arguments that its call shows."""
        schema, codes = Schema.of(sample), sample.y[core.machines.support]
        places = (
            (codes[:, None] == core.class_order).argmax(axis=1) if sample.classes else 0 * codes
        )
        call = schema.call("svm", **given)
        bare = cls(schema, core, None, type, nu, call, places.astype(int), sigma, folds)
        if not with_fitted:
            return bare
        rows, values = schema.label(sample.labels), core.decisions(sample.x)
        fitted = bare._answers(rows, values)
        residuals = sample.y - fitted if type in (EPS_REGRESSION, NU_REGRESSION) else None
        table = bare._decision_table(rows, values)
        return replace(bare, fitted_values=fitted, decision_values=table, residual_values=residuals)

    @property
    def kernel(self) -> str:
        return self.core.machines.function.kind

    @property
    def cost(self) -> float:
        return float(self.core.costs[0])

    @property
    def gamma(self) -> float:
        return self.core.machines.function.scale

    @property
    def degree(self) -> int:
        return self.core.machines.function.degree

    @property
    def coef0(self) -> float:
        return self.core.machines.function.offset

    @property
    def epsilon(self) -> float:
        return self.core.epsilon

    @property
    def levels(self) -> list[Any]:
        """The classes, in the order of the outcome's levels."""
        return [] if self.schema.classes is None else list(self.schema.classes.values)

    @property
    def labels(self) -> list[Any]:
        """The classes that were seen, in the order in which they first appear."""
        return [self.levels[code] for code in self.core.class_order]

    @property
    def tot_nSV(self) -> int:
        """The number of support vectors."""
        return len(self.vector_classes)

    @property
    def nSV(self) -> IntArray:
        """The number of support vectors of each class in ``labels``."""
        return np.bincount(self.vector_classes, minlength=len(self.labels))

    @property
    def index(self) -> IntArray:
        """The positions of the support vectors."""
        return self.core.machines.support[self._order]

    @property
    def SV(self) -> pd.DataFrame:
        """The support vectors, scaled."""
        vectors = self.core.machines.vectors[self._order]
        return pd.DataFrame(vectors, self.index, list(self.schema.names))

    @property
    def coefs(self) -> FloatArray:
        """Each support vector's signed weights, against each of the other classes in turn."""
        machines = self.core.machines
        table = np.zeros((self.tot_nSV, max(len(self.labels) - 1, 1)))
        pairs = itertools.combinations(range(table.shape[1] + 1), 2)
        for (first, second), machine in zip(pairs, machines.members, strict=True):
            at = machines.support.searchsorted(machine.rows)
            columns = np.where(self.vector_classes[at] == first, second - 1, first)
            table[at, columns] = machine.weights
        return table[self._order]

    @property
    def rho(self) -> FloatArray:
        """The negated intercept for each pair of classes."""
        return np.array([machine.threshold for machine in self.core.machines.members])

    @property
    def probA(self) -> FloatArray | None:
        return None if self.core.sigmoids is None else self.core.sigmoids[0, :, 0]

    @property
    def probB(self) -> FloatArray | None:
        return None if self.core.sigmoids is None else self.core.sigmoids[0, :, 1]

    @property
    def accuracies(self) -> FloatArray | None:
        """With ``cross``, each fold's percent correct."""
        return self.folds.each if self.folds and self.folds.squared_correlation is None else None

    @property
    def tot_accuracy(self) -> float | None:
        return self.folds.total if self.folds and self.accuracies is not None else None

    @property
    def MSE(self) -> FloatArray | None:
        """With ``cross``, each fold's mean squared error."""
        return self.folds.each if self.folds and self.accuracies is None else None

    @property
    def tot_MSE(self) -> float | None:
        return self.folds.total if self.folds and self.accuracies is None else None

    @property
    def scorrcoeff(self) -> float | None:
        return self.folds.squared_correlation if self.folds else None

    @property
    def _order(self) -> IntArray:
        return np.argsort(self.vector_classes, kind="stable")

    def residuals(self) -> "pd.Series[float]":
        return super().residuals() if self.residual_values is None else self.residual_values.copy()

    def coef(self) -> "pd.Series[float]":
        """Return a linear machine's intercept and coefficients, for the scaled columns."""
        if self.kernel != "linear" or len(self.rho) > 1:
            raise InputError("coef needs a linear kernel and at most two classes. See `coefs`.")
        values = [-self.rho[0], *self.core.machines.planes()[0]]
        return pd.Series(values, ["(Intercept)", *self.schema.names])

    @overload
    def predict(
        self,
        newdata: object = None,
        decision_values: Literal[False] = False,
        probability: Literal[False] = False,
        *,
        na_action: str = "na.omit",
    ) -> "pd.Series[Any]": ...
    @overload
    def predict(
        self,
        newdata: object = None,
        decision_values: bool = False,
        probability: bool = False,
        *,
        na_action: str = "na.omit",
    ) -> SvmPrediction: ...
    @public
    def predict(
        self,
        newdata: object = None,
        decision_values: bool = False,
        probability: bool = False,
        *,
        na_action: str = "na.omit",
    ) -> Any:
        """Predict classes or numbers. With either flag, return them beside the tables asked for.

        With ``probability=True`` the likeliest class wins, which need not be the most voted.
        """
        wants_tables = flag("decision_values", decision_values) | flag("probability", probability)
        if newdata is None and not wants_tables:
            return self.fitted()
        rows, values = self._decide(newdata, na_action)
        pred, shares = self._answers(rows, values), None
        if probability and self.labels:
            if self.core.sigmoids is None:
                raise InputError(
                    "This SVM has no class probabilities. Fit it with probability=True."
                )
            found = self.core.shares(values)[0]
            pred, shares = rows.classes(self.core.likeliest(found)), rows.table(found, self.labels)
        table = self._decision_table(rows, values) if decision_values else None
        return SvmPrediction(pred, table, shares) if wants_tables else pred

    def _answers(self, rows: RowsToPredict, values: FloatArray) -> "pd.Series[Any]":
        if self.labels:
            return rows.classes(self.core.answers(values)[0])
        found = rows.numbers(self.core.answers(values)[0])
        if self.type != ONE_CLASS:
            return found
        return (found > 0).astype("boolean").mask(found.isna()) if found.hasnans else found > 0

    def _decision_table(self, rows: RowsToPredict, values: FloatArray) -> pd.DataFrame:
        classes = self.schema.classes
        names = [classes.levels[code] for code in self.core.class_order] if classes else ["", ""]
        return rows.table(values[0].T, [*map("/".join, itertools.combinations(names, 2))])

    def verified_parts(self) -> Mapping[str, object]:
        names = ("index", "rho", "coefs", "probA", "probB", "sigma", "accuracies", "MSE")
        return {name: getattr(self, name) for name in names} | {"fitted": self.fitted_values}

    def verified_predictions(self) -> Sequence[Mapping[str, object]]:
        with_shares = [] if self.core.sigmoids is None else [{"probability": True}]
        return [{"decision_values": True}, *with_shares]

    def summary(self) -> "SvmSummary":
        """Return the printout with the classes, and any scores from ``cross``."""
        return SvmSummary(self)

    def __str__(self) -> str:
        shown = {
            "cost": self.type not in (NU_CLASSES, ONE_CLASS) and self.cost,
            "degree": self.kernel == "polynomial" and self.degree,
            "gamma": self.type not in (C_CLASSES, NU_REGRESSION) and self.gamma,
            "coef.0": self.kernel in ("polynomial", "sigmoid") and self.coef0,
            "nu": self.type not in (C_CLASSES, EPS_REGRESSION) and self.nu,
            "epsilon": self.type == EPS_REGRESSION and self.epsilon,
        }
        lines = [f"Call:\n{self.call}\n\nParameters:"]
        lines += [f"   SVM-Type:  {self.type}", f" SVM-Kernel:  {self.kernel}"]
        lines += [
            f"{name:>11}:  {one_number(value)}"
            for name, value in shown.items()
            if value is not False
        ]
        if self.type == EPS_REGRESSION and self.sigma is not None:
            lines.append(f"\nSigma:  {one_number(self.sigma)}")
        return "\n".join([*lines, f"\nNumber of Support Vectors:  {self.tot_nSV}"])


@dataclass(frozen=True, eq=False, repr=False)
class SvmSummary(DirectResult):
    """e1071's summary of a ``model``."""

    model: Svm

    def verified_parts(self) -> Mapping[str, object]:
        return {}

    def __str__(self) -> str:
        model, parts = self.model, [str(self.model)]
        if classes := model.schema.classes:
            parts += [f" ( {' '.join(map(str, model.nSV))} )"]
            parts += [f"Number of Classes:  {len(model.labels)}"]
            parts += [f"Levels:\n {' '.join(classes.levels)}"]
        elif model.type == ONE_CLASS:
            parts += ["Number of Classes: 1"]
        if folds := model.folds:
            each, total = " ".join(map(one_number, folds.each)), one_number(folds.total)
            parts += [f"{len(folds.each)}-fold cross-validation on training data:"]
            parts += [
                f"Total Accuracy: {total}\nSingle Accuracies:\n {each}"
                if folds.squared_correlation is None
                else f"Total Mean Squared Error: {total}\n"
                f"Squared Correlation Coefficient: {one_number(folds.squared_correlation)}\n"
                f"Mean Squared Errors:\n {each}"
            ]
        return "\n\n".join(parts)
