"""The model that `rfe` ends with, and how it reads new rows."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pycaretfolds.core.errors import warn
from pycaretfolds.core.missing import reject_missing
from pycaretfolds.core.unnamed import as_new_frame
from pycaretfolds.models.data.readers import ColumnReader, TermReader
from pycaretfolds.rbase.stream import Seed, drawing_from
from pycaretfolds.training.rfe.calling import on_stream


@dataclass(frozen=True, eq=False)
class SubsetFit:
    """`model` takes the `chosen` columns. With a formula, `terms` makes all that are in `names`."""

    model: Any
    pred: Callable[..., Any]
    chosen: tuple[str, ...]
    names: tuple[str, ...]
    terms: TermReader | None
    stand_ins: tuple[str, ...] | None

    def predict(self, newdata: object, seed: Seed) -> Any:
        table = as_new_frame(newdata, "newdata", self.stand_ins)
        if self.terms is not None:
            table = self._model_columns(table, self.terms)
        x = ColumnReader(self.chosen, {}, {}, raw=True).read(table)[0]
        with drawing_from(seed) as stream:
            found = on_stream(self.pred, stream)(self.model, x)
        if isinstance(found, pd.DataFrame):
            return found.set_axis(x.index)
        return pd.Series(getattr(found, "array", found), x.index, name="pred")

    def _model_columns(self, table: pd.DataFrame, terms: TermReader) -> pd.DataFrame:
        values, complete = terms.read(table)
        columns = pd.DataFrame(values, table.index, list(self.names), copy=False)
        if complete is None or complete.all():
            return columns
        if not complete.any():
            reject_missing(~complete, "newdata", "Impute them first.")
        count = np.count_nonzero(~complete)
        warn(f"{count} rows with missing predictors are left out, as in caret.")
        return columns[complete]
