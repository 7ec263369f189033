"""What a fit remembers of its table: how to read new rows, and how to label its answers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import na_action_of, r_name
from pycaretfolds.core.arrays import Array, BoolArray, FloatArray, IntArray
from pycaretfolds.core.errors import InputError, warn
from pycaretfolds.core.missing import reject_missing
from pycaretfolds.core.unnamed import as_new_frame
from pycaretfolds.formula.syntax import quoted
from pycaretfolds.formula.wrapping import wrapped_call
from pycaretfolds.models.data.readers import ColumnReader, holds_own_columns, reader_of
from pycaretfolds.models.protocol import Reader, Sample, Source
from pycaretfolds.preprocess.columns import complete_rows
from pycaretfolds.rbase.factor import Factor, label_index
from pycaretfolds.rbase.formatting import as_character


@dataclass(frozen=True, eq=False)
class RowsToPredict:
    """`x` has the rows of `index` that are `answered`, or all of them if that is None."""

    x: FloatArray
    index: pd.Index
    outcome: Factor | None
    answered: BoolArray | None = None

    def numbers(self, values: Array) -> "pd.Series[float]":
        """Label one number for each row of `x`."""
        return pd.Series(self._padded(values, np.nan), self.index, name="pred")

    def classes(self, codes: IntArray) -> "pd.Series[Any]":
        """Label one class code for each row of `x`, or -1 for none."""
        assert self.outcome is not None
        return pd.Series(self.outcome.to_pandas(self._padded(codes, -1)), self.index, name="pred")

    def table(self, values: Array, columns: Sequence[object] | None = None) -> pd.DataFrame:
        """Label a matrix with a row for each of `x`. By default its columns are the classes."""
        if columns is None:
            assert self.outcome is not None
            columns = self.outcome.values
        return pd.DataFrame(self._padded(values, np.nan), self.index, label_index(columns))

    def _padded(self, values: Array, missing: float) -> Array:
        if self.answered is None:
            return values
        padded = np.full((len(self.index), *values.shape[1:]), missing)
        padded[self.answered] = values[: np.count_nonzero(self.answered)]
        return padded


@dataclass(frozen=True, eq=False)
class Schema:
    """The `names` of a model's columns, the levels of those that hold codes, and their `source`."""

    names: tuple[str, ...]
    factors: Mapping[int, tuple[str, ...]]
    ordered: Mapping[int, tuple[str, ...]]
    source: Source

    @classmethod
    def of(cls, sample: Sample) -> "Schema":
        """Describe the sample of a direct call, or of `train`'s final fit. No rows are kept."""
        assert sample.source is not None
        return cls(sample.names, sample.factors or {}, sample.ordered or {}, sample.source)

    @property
    def classes(self) -> Factor | None:
        """The outcome's levels, or None for numbers."""
        return self.source.classes

    def label(self, index: pd.Index | None) -> RowsToPredict:
        """Return the means to label answers for the training rows, given `Sample.labels`."""
        assert index is not None
        return RowsToPredict(np.zeros((0, len(self.names))), index, self.classes)

    def read(
        self, newdata: object, na_action: str = "na.pass", *, gaps: bool = False
    ) -> RowsToPredict:
        """Read new rows by column name.

        Under "na.pass" an incomplete row gets a missing answer, unless the model can take `gaps`.
        """
        if newdata is None:
            raise InputError("predict needs `newdata` for this model, which keeps no rows.")
        rule = na_action_of(na_action)
        table = as_new_frame(newdata, "newdata", self.source.stand_ins)
        x = np.ascontiguousarray(self._reader(table).read(table, keep_incomplete=True)[0])
        complete = complete_rows(x)
        if complete.all() or (gaps and rule == "na.pass"):
            return RowsToPredict(x, table.index, self.classes)
        if rule == "na.fail" or (rule == "na.omit" and not complete.any()):
            reject_missing(~complete, "newdata", 'Use na_action="na.pass" to keep those rows.')
        if rule == "na.omit":
            warn(f"{np.count_nonzero(~complete)} rows with missing predictors are left out.")
            return RowsToPredict(x[complete], table.index[complete], self.classes)
        # A row of zeros spares every model the case of no rows.
        some = x[complete] if complete.any() else np.zeros((1, x.shape[1]))
        return RowsToPredict(some, table.index, self.classes, complete)

    def _reader(self, table: pd.DataFrame) -> Reader:
        reader, has_codes = reader_of(self.source), bool(self.factors or self.ordered)
        if has_codes or not holds_own_columns(table, self.names, self.source):
            return reader
        return ColumnReader(self.names, {}, {})

    def call(self, function: str, **arguments: object) -> str:
        """Write the call as R prints it, leaving out the arguments that are None.

        An argument's own name stands in for that of the caller's variable.
        """
        written = {
            r_name(name).replace("_", "."): _written(name, value)
            for name, value in arguments.items()
            if value is not None
        }
        if self.source.by_formula:
            return wrapped_call(function, self.source.formula, {"data": "data", **written})
        others = "".join(f", {name} = {text}" for name, text in written.items())
        return f"{function}(x = x, y = y{others})"


def _written(name: str, value: object) -> str:
    if isinstance(value, str):
        return quoted(value, '"')
    return as_character(value) if isinstance(value, int | float) else r_name(name)
