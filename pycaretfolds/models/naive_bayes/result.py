"""What `naiveBayes` returns, and `train`'s finalModel for `naive_bayes` and `nb`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import abbreviated, number, positive_number, public
from pycaretfolds.core.errors import InputError
from pycaretfolds.models.direct.fit import DirectFit
from pycaretfolds.models.direct.schema import Schema
from pycaretfolds.models.naive_bayes.fitted import THRESHOLD, BayesFit
from pycaretfolds.models.naive_bayes.tables import levels_of
from pycaretfolds.models.protocol import Sample
from pycaretfolds.rbase.formatting import as_character, format_numbers
from pycaretfolds.rbase.printing import matrix_blocks, named_vector


@dataclass(frozen=True, eq=False, repr=False)
class NaiveBayesModel(DirectFit):
    """``apriori`` weighs the classes, and ``tables`` has a table for each predictor.

    That has a row for each class: its levels' shares, or a number's ``mean`` and ``sd``.
    """

    fit: BayesFit
    levels: Mapping[str, tuple[str, ...]]
    call: str

    predicts_gaps = True

    @classmethod
    def of(cls, fit: BayesFit, sample: Sample, **arguments: object) -> "NaiveBayesModel":
        schema = Schema.of(sample)
        levels = {sample.names[column]: found for column, found in levels_of(sample).items()}
        return cls(schema, fit, levels, schema.call(fit.function, **arguments))

    @property
    def apriori(self) -> "pd.Series[float]":
        assert self.schema.classes is not None
        return pd.Series(self.fit.priors, list(self.schema.classes.values))

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        packed, classes, tables = self.fit.tables, self.apriori.index, {}
        for name, at in zip(self.fit.names, packed.starts, strict=True):
            if levels := self.levels.get(name):
                table = pd.DataFrame(packed.shares[at : at + len(levels)].T, classes, list(levels))
                tables[name] = table.iloc[:, self.fit.seen.get(name, slice(None))]
            else:
                moments = {"mean": packed.means[at], "sd": packed.sds[at]}
                tables[name] = pd.DataFrame(moments, classes)
        return tables

    @public
    def predict(
        self, newdata: object, type: str = "class", threshold: float = THRESHOLD, eps: float = 0
    ) -> Any:
        """Return the classes, or with ``type="raw"`` or ``"prob"`` their probabilities.

        Missing values are passed over. A likelihood of ``eps`` or less counts as ``threshold``.
        """
        as_classes = abbreviated("type", type, ("class", "raw", "prob")) == "class"
        positive_number("threshold", threshold)
        fit = replace(self.fit, threshold=float(threshold), eps=number("eps", eps, 0))
        rows = self.schema.read(newdata, gaps=True)
        if as_classes:
            return rows.classes(fit.predict(rows.x, [])[0])
        if len(self.fit.tables.undefined_classes()):
            raise InputError(
                "A class has too few training rows for a distribution of each predictor, so R's "
                "probabilities are NaN. Drop unused levels of the outcome, or merge rare classes."
            )
        return rows.table(fit.probabilities(rows.x)[0])

    def verified_parts(self) -> Mapping[str, object]:
        tables = {f"table_{at + 1}": table for at, table in enumerate(self.tables.values())}
        return {"apriori": self.apriori, **tables}

    def verified_predictions(self) -> Sequence[Mapping[str, object]]:
        return [{}] if len(self.fit.tables.undefined_classes()) else [{}, {"type": "raw"}]

    def __str__(self) -> str:
        outcome = "Y" if self.schema.source.by_formula else "y"
        classes = list(map(as_character, self.apriori.index))
        priors = named_vector(classes, format_numbers(self.apriori / self.apriori.sum()))
        kernels = " (numbers have kernel densities)" if len(self.fit.tables.heights) else ""
        tables = [
            _laid_out(name, table, outcome, classes, bool(size))
            for (name, table), size in zip(self.tables.items(), self.fit.tables.sizes, strict=True)
        ]
        return (
            f"\nNaive Bayes Classifier for Discrete Predictors\n\nCall:\n{self.call}\n\n"
            f"A-priori probabilities:\n{outcome}\n{priors}\n\n"
            f"Conditional probabilities{kernels}:\n" + "\n\n".join(tables) + "\n"
        )


def _laid_out(
    name: str, table: pd.DataFrame, outcome: str, classes: list[str], has_levels: bool
) -> str:
    """Print a table as R prints a matrix whose rows and columns have titles."""
    if has_levels:
        cells = np.reshape(format_numbers(table.to_numpy().ravel()), table.shape)
        cells = np.where(table.isna(), "", cells)
        columns = list(zip(table.columns, cells.T.tolist(), strict=True))
    else:
        columns = [(f"[,{at + 1}]", format_numbers(table.iloc[:, at])) for at in range(2)]
    blocks = matrix_blocks([f"  {one}" for one in classes], columns)
    margin = " " * (2 + max(map(len, classes)))
    return "\n".join(f"{margin}{name}\n{outcome}{block[1:]}" for block in blocks)
