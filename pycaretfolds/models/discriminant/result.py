"""What the results of `lda` and `qda` share, and their predictions."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Generic, Self, TypeVar

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import argument_error
from pycaretfolds.core.arrays import FloatArray
from pycaretfolds.models.direct.fit import DirectFit, DirectResult
from pycaretfolds.models.direct.schema import RowsToPredict, Schema
from pycaretfolds.models.discriminant.common import DiscriminantFit
from pycaretfolds.models.priors import checked_prior
from pycaretfolds.models.protocol import Sample
from pycaretfolds.rbase import extended, printing
from pycaretfolds.rbase.formatting import as_character, format_numbers
from pycaretfolds.rbase.stream import Seed, drawing_from

F = TypeVar("F", bound=DiscriminantFit)


@dataclass(frozen=True, eq=False, repr=False)
class ClassPrediction(DirectResult):
    """Each row's ``class_`` and ``posterior``. For ``lda``'s predictions, ``x`` has its scores."""

    class_: "pd.Series[Any]"
    posterior: pd.DataFrame
    x: pd.DataFrame = field(default_factory=pd.DataFrame)

    @classmethod
    def of(
        cls, fit: DiscriminantFit, posterior: FloatArray, rows: RowsToPredict, seed: Seed
    ) -> Self:
        """Choose the classes. As in R, one with no training rows has no column."""
        with drawing_from(seed) as stream:
            classes = rows.classes(fit.winners(posterior, stream))
        table, seen = rows.table(posterior), fit.counts > 0
        return cls(classes, table if seen.all() else table.loc[:, seen])

    def verified_parts(self) -> Mapping[str, object]:
        scores = {} if self.x.empty else {"x": self.x}
        return {"class": self.class_, "posterior": self.posterior, **scores}

    def __str__(self) -> str:
        return str(pd.concat([self.class_.rename("class"), self.posterior, self.x], axis=1))


@dataclass(frozen=True, eq=False, repr=False)
class DiscriminantResult(DirectFit, Generic[F]):
    """A `fit`, and the `training` rows, which `predict` takes by default."""

    fit: F
    call: str
    training: RowsToPredict

    @classmethod
    def of(cls, fit: F, sample: Sample, function: str, **arguments: object) -> Self:
        """Label a fit. `arguments` are those that its printout shows."""
        schema = Schema.of(sample)
        training = replace(schema.label(sample.labels), x=sample.x)
        # A mean of rounded data often lies halfway between two printouts, so take R's last bit.
        means = [extended.mean(sample.x[sample.y == code]) for code in np.flatnonzero(fit.counts)]
        fit = replace(fit, means=np.array(means))
        return cls(schema, fit, schema.call(function, **arguments), training)

    @property
    def lev(self) -> tuple[Any, ...]:
        """All the classes, with rows or not."""
        assert self.schema.classes is not None
        return tuple(self.schema.classes.values)

    @property
    def N(self) -> int:
        """The number of training rows."""
        return int(self.fit.counts.sum())

    @property
    def counts(self) -> "pd.Series[int]":
        """The rows of each class that has any."""
        return pd.Series(self.fit.counts, list(self.lev))[self.fit.counts > 0]

    @property
    def prior(self) -> "pd.Series[float]":
        """Those classes' prior probabilities."""
        return pd.Series(self.fit.priors[self.fit.counts > 0], self.counts.index)

    @property
    def means(self) -> pd.DataFrame:
        """Their means."""
        return pd.DataFrame(self.fit.means, self.counts.index, list(self.schema.names))

    def _rows(self, newdata: object) -> RowsToPredict:
        return self.training if newdata is None else self.schema.read(newdata)

    def _with_prior(self, prior: object, method: str) -> F:
        if method != "plug-in":
            raise argument_error("method", '"plug-in"', method, " R's others are not supported.")
        if prior is None:
            return self.fit
        priors, classes = np.zeros(len(self.lev)), tuple(map(as_character, self.counts.index))
        priors[self.fit.counts > 0] = checked_prior(prior, classes, sums_to_one=True)
        return replace(self.fit, priors=priors)

    def verified_parts(self) -> Mapping[str, object]:
        names = self.counts.index.map(as_character)
        parts: dict[str, Any] = {"prior": self.prior, "counts": self.counts, "means": self.means}
        return {name: part.set_axis(names) for name, part in parts.items()}

    def __str__(self) -> str:
        return (
            f"Call:\n{self.call}\n\nPrior probabilities of groups:\n{number_vector(self.prior)}\n\n"
            f"Group means:\n{number_matrix(self.means)}"
        )


def number_vector(values: "pd.Series[float]") -> str:
    """Print named numbers as R does."""
    return printing.named_vector(list(map(as_character, values.index)), format_numbers(values))


def number_matrix(table: pd.DataFrame) -> str:
    """Print a matrix of numbers as R does."""
    columns = [(as_character(name), format_numbers(column)) for name, column in table.items()]
    return printing.matrix(list(map(as_character, table.index)), columns)
