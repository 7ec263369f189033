"""A stepwise search among a sample's own columns."""

from collections.abc import Callable, Mapping, Sequence
from typing import Self

import numpy as np

from pycaretfolds.core.arrays import IntArray
from pycaretfolds.core.errors import InputError
from pycaretfolds.models.protocol import Sample
from pycaretfolds.stats.estimates import Estimate
from pycaretfolds.stats.observations import Observations
from pycaretfolds.stats.origin import TermColumns
from pycaretfolds.stats.single_terms import Criterion, Variables, Variant, with_each_among
from pycaretfolds.stats.term_search import Stage


class ColumnStage(Stage):
    """A fit to the terms in `labels`, out of those on offer. `columns` are theirs in the sample."""

    def __init__(
        self,
        sample: Sample,
        offered: Mapping[str, range],
        labels: Sequence[str],
        fit: Callable[[Observations], Estimate],
    ) -> None:
        self._sample, self._offered, self._fit = sample, offered, fit
        self.labels = tuple(labels)
        self.columns, self.terms = self._layout(labels)
        self.estimate = fit(self._complete_rows(self.columns))

    @property
    def formula(self) -> str:
        return f".outcome ~ {' + '.join(self.labels) or 1}"

    def with_each(self, terms: Sequence[Variables], criterion: Criterion) -> list[Variant]:
        columns, layout = self._layout([*self.labels, *map(":".join, terms)])
        rows = self._complete_rows(columns)
        return with_each_among(self.estimate, self.terms, terms, rows, layout, criterion)

    def changed(self, change: str) -> Self:
        label = change[2:]
        labels = [one for one in self.labels if one != label] + [label] * change.startswith("+")
        return type(self)(self._sample, self._offered, labels, self._fit)

    def _layout(self, labels: Sequence[str]) -> tuple[IntArray, list[TermColumns]]:
        columns: list[int] = []
        terms = []
        for label in labels:
            first = 1 + len(columns)
            columns += self._offered[label]
            terms.append(TermColumns((label,), range(first, 1 + len(columns))))
        return np.array(columns, np.intp), terms

    def _complete_rows(self, columns: IntArray) -> Observations:
        """As in R, a row counts unless it lacks one of these very columns."""
        sample = self._sample
        x, y, weights = sample.x[:, columns], np.asarray(sample.y, np.float64), sample.weights
        if np.isnan(x.sum()):
            complete = ~np.isnan(x).any(axis=1)
            x, y, weights = x[complete], y[complete], None if weights is None else weights[complete]
        if not len(y):
            raise InputError("Every row has a missing predictor. Drop those columns, or impute.")
        names = [sample.names[column] for column in columns.tolist()]
        return Observations.of_matrix(x, names, True, y, weights)
