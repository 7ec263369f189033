"""A stepwise search among a sample's own columns."""

import functools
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

#: From some of a sample's columns, the rows that a model of them is fitted to.
RowsWith = Callable[[IntArray], Observations]


class ColumnStage(Stage):
    """A fit to the terms in `labels`, out of those on offer. `columns` are theirs in the sample."""

    def __init__(
        self,
        rows_with: RowsWith,
        offered: Mapping[str, range],
        labels: Sequence[str],
        fit: Callable[[Observations], Estimate],
    ) -> None:
        self._rows_with, self._offered, self._fit = rows_with, offered, fit
        self.labels = tuple(labels)
        self.columns, self.terms = self._layout(labels)
        self.estimate = fit(rows_with(self.columns))

    @property
    def formula(self) -> str:
        return f".outcome ~ {' + '.join(self.labels) or 1}"

    def with_each(self, terms: Sequence[Variables], criterion: Criterion) -> list[Variant]:
        columns, layout = self._layout([*self.labels, *map(":".join, terms)])
        rows = self._rows_with(columns)
        return with_each_among(self.estimate, self.terms, terms, rows, layout, criterion)

    def changed(self, change: str) -> Self:
        label = change[2:]
        labels = [one for one in self.labels if one != label] + [label] * change.startswith("+")
        return type(self)(self._rows_with, self._offered, labels, self._fit)

    def _layout(self, labels: Sequence[str]) -> tuple[IntArray, list[TermColumns]]:
        columns: list[int] = []
        terms = []
        for label in labels:
            first = 1 + len(columns)
            columns += self._offered[label]
            terms.append(TermColumns((label,), range(first, 1 + len(columns))))
        return np.array(columns, np.intp), terms


def complete_rows_with(sample: Sample, columns: IntArray) -> Observations:
    """As in R, a row counts unless it lacks one of these very columns."""
    x, y, weights = sample.x.take(columns, axis=1), np.asarray(sample.y, np.float64), sample.weights
    if np.isnan(x.sum()):
        complete = ~np.isnan(x).any(axis=1)
        x, y, weights = x[complete], y[complete], None if weights is None else weights[complete]
    if not len(y):
        raise InputError("Every row has a missing predictor. Drop those columns, or impute.")
    names = [sample.names[column] for column in columns.tolist()]
    return Observations.of_matrix(x, names, True, y, weights)


def rows_for_search(sample: Sample, is_least_squares: bool) -> RowsWith:
    """Least squares on rows without gaps needs only one pass over them, however many steps."""
    if not is_least_squares or np.isnan(sample.x.sum()):
        return functools.partial(complete_rows_with, sample)
    few = complete_rows_with(sample, np.arange(len(sample.names))).condensed()
    return lambda columns: few.with_columns(np.append(0, 1 + columns))
