"""A multinomial regression's coefficients, likelihood, standard errors and printouts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import abbreviated, flag, public, whole_number
from pycaretfolds.core.arrays import FloatArray
from pycaretfolds.core.errors import warn
from pycaretfolds.core.tolerances import SEPARATED
from pycaretfolds.models.direct.fit import DirectResult
from pycaretfolds.models.nnet.fitted import MultinomFit
from pycaretfolds.models.nnet.results import TrainedNetwork
from pycaretfolds.models.protocol import Sample
from pycaretfolds.models.trees import row_weights
from pycaretfolds.rbase.formatting import as_character, format_numbers
from pycaretfolds.rbase.least_squares import independent_columns
from pycaretfolds.rbase.printing import matrix, named_vector, one_number
from pycaretfolds.rbase.stream import Seed
from pycaretfolds.stats.criteria import LogLik

# R's generalised inverse leaves out directions with less information than this share of the most.
_LEAST_INFORMATION = 2.0**-26


@dataclass(frozen=True, eq=False, repr=False)
class Multinom(TrainedNetwork):
    """A model from ``multinom``, with R's ``AIC``, ``edf``, ``Hessian`` and ``fitted_values``."""

    fit: MultinomFit
    edf: int
    Hessian: FloatArray
    total_weight: float

    @classmethod
    def of(cls, fit: MultinomFit, sample: Sample) -> "Multinom":
        fields = cls.fields_of(fit, sample, fit.targets(sample.y))
        x, weights = sample.x, row_weights(sample)
        if fields["schema"].source.intercept:
            x = np.column_stack([np.ones(len(x)), x])
        contrasts = len(fit.seen) - 1
        return cls(
            **fields,
            edf=contrasts * len(independent_columns(x)),
            Hessian=_information(x, fields["answers"][:, -contrasts:], weights),
            total_weight=float(weights.sum()),
        )

    @public
    def predict(self, newdata: object = None, type: str = "class", *, seed: Seed = None) -> Any:
        """Return the classes, whose near ties are drawn, or with ``type="probs"`` probabilities.

        For two classes, those are a Series: the probability of the second.
        """
        as_classes = abbreviated("type", type, ("class", "probs")) == "class"
        return self._predicted(newdata, as_classes, seed)

    def coef(self) -> "pd.Series[float] | pd.DataFrame":
        """Return a row for each class but the first, or for two classes a Series."""
        return self._like_coefficients(self.fit.coefficients[:, -len(self._terms) :])

    @property
    def _terms(self) -> list[str]:
        return [*["(Intercept)"] * self.schema.source.intercept, *self.schema.names]

    def _like_coefficients(self, values: FloatArray) -> "pd.Series[float] | pd.DataFrame":
        table = pd.DataFrame(values.reshape(-1, len(self._terms)), self.outputs[1:], self._terms)
        return table.iloc[0].rename(None) if len(table) == 1 else table

    def deviance(self) -> float:
        """Return twice the loss, which in R too includes any penalty."""
        return 2 * self.value

    @property
    def AIC(self) -> float:
        return self.deviance() + 2 * self.edf

    def logLik(self) -> LogLik:
        return LogLik.of(-self.value, self.edf, self.total_weight)

    def vcov(self) -> pd.DataFrame:
        """Return the generalised inverse of ``Hessian``, which takes no account of ``decay``."""
        sizes, directions = np.linalg.eigh(self.Hessian)
        kept = sizes > _LEAST_INFORMATION * sizes[-1]
        if not kept.all():
            warn(
                "Some of these standard errors are too small, as in R, which leaves out what the "
                "data barely determine. Scale the predictors, and drop any that are redundant or "
                "that separate the classes."
            )
        names = self._terms
        if len(self.outputs) > 2:
            names = [f"{as_character(one)}:{name}" for one in self.outputs[1:] for name in names]
        return pd.DataFrame(directions[:, kept] / sizes[kept] @ directions[:, kept].T, names, names)

    def varImp(self, scale: bool = True) -> pd.DataFrame:
        """Add up the sizes of each term's coefficients. As in caret, ``scale`` has no effect."""
        return self.fit.summed_coefficients(self.schema.names)

    @public
    def summary(self, *, digits: int = 7, Wald_ratios: bool = False) -> "MultinomSummary":
        """Return the coefficients with their standard errors and, if asked, their ratios."""
        errors = self._like_coefficients(np.sqrt(np.diag(self.vcov())))
        ratios: Any = self.coef() / errors if flag("Wald_ratios", Wald_ratios) else None
        shown = whole_number("digits", digits, 1, 22)
        return MultinomSummary(
            self.coef(), errors, ratios, self.deviance(), self.AIC, self._call(), shown
        )

    def verified_parts(self) -> Mapping[str, object]:
        return {**super().verified_parts(), "edf": self.edf, "AIC": self.AIC}

    def verified_predictions(self) -> Sequence[Mapping[str, object]]:
        return [{}, {"type": "probs"}]

    def _call(self) -> str:
        return self.schema.call("multinom", decay=float(self.fit.network.decay[0]) or None)

    def __str__(self) -> str:
        return _printout(self._call(), _laid_out(self.coef(), 7), self.deviance(), self.AIC)


def _information(x: FloatArray, probabilities: FloatArray, weights: FloatArray) -> FloatArray:
    """Return Fisher's, given the probabilities of every class but the first."""
    count, width = probabilities.shape[1], x.shape[1]
    blocks = np.empty((count, width, count, width))
    for a in range(count):
        for b in range(a + 1):
            covariance = weights * probabilities[:, a] * ((a == b) - probabilities[:, b])
            blocks[a, :, b] = blocks[b, :, a] = (x.T * covariance) @ x
    return blocks.reshape(count * width, -1)


@dataclass(frozen=True, eq=False, repr=False)
class MultinomSummary(DirectResult):
    """R's summary of a ``multinom``. The tables are shaped as ``coef`` gives them."""

    coefficients: "pd.Series[float] | pd.DataFrame"
    standard_errors: "pd.Series[float] | pd.DataFrame"
    Wald_ratios: "pd.Series[float] | pd.DataFrame | None"
    deviance: float
    AIC: float
    call: str
    digits: int

    # The inverse keeps directions that the data determine to only half of a float's digits.
    tolerance = SEPARATED

    def coef(self) -> "pd.Series[float] | pd.DataFrame":
        return self.coefficients

    def verified_parts(self) -> Mapping[str, object]:
        return {"coefficients": self.coefficients, "standard_errors": self.standard_errors}

    def __str__(self) -> str:
        tables: list[Any] = [self.coefficients, self.standard_errors]
        tables += [] if self.Wald_ratios is None else [self.Wald_ratios]
        if isinstance(self.coefficients, pd.Series):
            columns = dict(zip(["Values", "Std. Err.", "Value/SE"], tables, strict=False))
            body = _laid_out(pd.DataFrame(columns), self.digits)
        else:
            titles = ["", "\n\nStd. Errors:\n", "\n\nValue/SE (Wald statistics):\n"]
            parts = zip(titles, tables, strict=False)
            body = "".join(title + _laid_out(table, self.digits) for title, table in parts)
        return _printout(self.call, body, self.deviance, self.AIC)


def _laid_out(table: "pd.Series[float] | pd.DataFrame", digits: int) -> str:
    names = list(map(as_character, table.index))
    if isinstance(table, pd.Series):
        return named_vector(names, format_numbers(table, digits))
    return matrix(names, [(str(name), format_numbers(one, digits)) for name, one in table.items()])


def _printout(call: str, body: str, deviance: float, criterion: float) -> str:
    return (
        f"Call:\n{call}\n\nCoefficients:\n{body}\n\n"
        f"Residual Deviance: {one_number(deviance)} \nAIC: {one_number(criterion)} "
    )
