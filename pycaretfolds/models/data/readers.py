"""The means to make a model's columns from a table, in training and for new rows alike."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from pycaretfolds.core.arrays import Array, BoolArray, FloatArray
from pycaretfolds.core.errors import InputError, quote_list, suggestion
from pycaretfolds.core.missing import reject_infinite
from pycaretfolds.core.tables import as_floats, column_names, kind_of
from pycaretfolds.formula.design import Encoder, design_of_columns
from pycaretfolds.formula.numeric_columns import NumberArrays
from pycaretfolds.models.protocol import Reader, Sample, Source
from pycaretfolds.preprocess.columns import complete_rows
from pycaretfolds.rbase.factor import Factor, as_factor, matched, without_rows


@dataclass(frozen=True, eq=False)
class TermReader:
    """Makes a formula's columns."""

    encoder: Encoder

    def read(
        self, table: pd.DataFrame, keep_incomplete: bool = False
    ) -> tuple[Any, BoolArray | None]:
        design = self.encoder.encode(table, keep_incomplete=keep_incomplete)
        return design.matrix(), design.complete


@dataclass(frozen=True, eq=False)
class ColumnReader:
    """Takes columns by name: as they are if `raw`, or as numbers, with codes for `factors`.

    `times` turns dates into the numbers that a formula makes of them.
    """

    names: tuple[str, ...]
    factors: Mapping[str, Factor]
    times: Mapping[str, Encoder]
    raw: bool = False

    @classmethod
    def learn(cls, table: pd.DataFrame) -> "ColumnReader":
        factors = {name: without_rows(factor) for name, factor in factors_in(table).items()}
        times = {
            name: design_of_columns(table[[name]], None).encoder
            for name in labelled_columns(table)
            if name not in factors
        }
        return cls(tuple(column_names(table)), factors, times)

    def read(
        self, table: pd.DataFrame, keep_incomplete: bool = False
    ) -> tuple[Any, BoolArray | None]:
        present = set(column_names(table))
        if absent := [name for name in self.names if name not in present]:
            hint = suggestion(absent[0], table.columns.difference(list(self.names)))
            raise InputError(f"`newdata` lacks the predictor {quote_list(absent)}.{hint}")
        if self.raw:
            x: Any = table[list(self.names)]
            complete = x.notna().all(axis=1).to_numpy()
        else:
            arrays = NumberArrays(table)
            x = np.array([self._numbers(table, name, arrays.find(name)) for name in self.names]).T
            complete = complete_rows(x)
        return x, None if keep_incomplete or complete.all() else complete

    def _numbers(self, table: pd.DataFrame, name: str, array: Array | None) -> FloatArray:
        if array is not None and name not in self.times and name not in self.factors:
            values = np.asarray(array, np.float64)
            reject_infinite(values, name)
            return values
        column = table[name]
        if name in self.times:
            return self.times[name].encode(column.to_frame(name)).columns[0]
        if name not in self.factors:
            if kind_of(column, name) not in ("number", "logical"):
                raise InputError(f"Predictor {name!r} must hold numbers, as it did in training.")
            values = as_floats(column)
            reject_infinite(values, name)
            return values
        codes = matched(as_factor(column, name), self.factors[name], name).codes
        return np.where(codes < 0, np.nan, codes)

    def sample_of(self, table: pd.DataFrame, outcome: Sample) -> Sample:
        """Put these predictors beside an outcome."""
        levels = {self.names.index(name): factor.levels for name, factor in self.factors.items()}
        return replace(outcome, x=self.read(table)[0], names=self.names, factors=levels or None)


def labelled_columns(table: pd.DataFrame) -> list[str]:
    """Name the columns that hold neither numbers nor booleans."""
    arrays = NumberArrays(table)
    return [
        str(name)
        for at, name in enumerate(column_names(table))
        if arrays.find(name) is None
        and kind_of(table.iloc[:, at], str(name)) not in ("number", "logical")
    ]


def factors_in(table: pd.DataFrame) -> dict[str, Factor]:
    """Return the columns of text and the factors, as factors."""
    return {
        name: as_factor(table[name], name)
        for name in labelled_columns(table)
        if kind_of(table[name], name) != "time"
    }


def with_ordered_apart(sample: Sample, factors: Mapping[str, Factor]) -> Sample:
    """List the ordered factors in `ordered`, as R's trees cut them as they cut a number."""
    levels = sample.factors or {}
    ordered = {at: levels[at] for at in levels if factors[sample.names[at]].ordered}
    unordered = {at: levels[at] for at in levels if at not in ordered}
    return replace(sample, factors=unordered or None, ordered=ordered or None)


def reader_of(source: Source) -> Reader:
    """Return the reader of new rows, which a model of preprocessed columns lacks."""
    if source.reader is None:
        raise InputError(
            "finalModel was fitted to preprocessed columns, so it cannot take a table as it "
            "is. Use predict(fit, newdata) on the result of train, which preprocesses it."
        )
    return source.reader


def holds_own_columns(table: pd.DataFrame, names: Sequence[str], source: Source) -> bool:
    """Say whether to read a model's columns as they stand, as R's finalModel does.

    If the table also has the factors behind them, R reads those only for a model that made its
    own dummies.
    """
    present = set(column_names(table))
    if not present.issuperset(names) or set(names) <= set(source.variables):
        return False
    return not source.factor_of or not present.issuperset(source.variables)
