"""New rows as a model matrix: from a table by column name, or from a matrix that is one already."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np
import pandas as pd

from pycaretfolds.core.arrays import FloatArray, IntArray
from pycaretfolds.core.errors import InputError, quote_list, warn
from pycaretfolds.core.tables import as_frame
from pycaretfolds.core.unnamed import are_stand_ins, stand_in_names
from pycaretfolds.formula.design import Encoder
from pycaretfolds.formula.syntax import columns_used
from pycaretfolds.stats.estimates import Estimate
from pycaretfolds.stats.per_row import numbers_per_row

#: A row that breaks an aliasing relation by this share of its terms is outside the model's span.
_ESTIMABLE = 1e-6


class TableReader(Protocol):
    """Makes a model's columns from a table. It holds no rows."""

    @property
    def variables(self) -> Sequence[str]:
        """The columns that it reads."""

    def read(
        self, table: pd.DataFrame, names: Sequence[str]
    ) -> tuple[FloatArray, FloatArray | None]:
        """Return the model matrix, whose columns have these `names`, and the offset."""


@dataclass(frozen=True, eq=False)
class FormulaReader:
    """`offset` is the text of `offset=`, or True if that was a vector, which new rows lack."""

    encoder: Encoder
    offset: str | bool = False

    @property
    def variables(self) -> Sequence[str]:
        terms = self.encoder.terms
        used = (terms.variables[at] for at in (*terms.predictors, *terms.offsets))
        return [name for name in columns_used(used) if name in self.encoder.memory.kinds]

    def read(
        self, table: pd.DataFrame, names: Sequence[str]
    ) -> tuple[FloatArray, FloatArray | None]:
        if self.offset is True:
            raise InputError(
                "The model's offset was a vector, so new rows have none. Fit it with the offset in "
                'the formula, as in "y ~ x + offset(log(exposure))".'
            )
        design = self.encoder.encode(table)
        offset = design.offset
        if self.offset:
            extra = numbers_per_row(self.offset, "offset", table)
            offset = extra if offset is None else offset + extra
        return design.full_matrix(), offset


class NewRows(NamedTuple):
    """`x` has the columns that have a coefficient. `labels` is None for a bare array."""

    x: FloatArray
    offset: FloatArray | None
    labels: pd.Index | None


@dataclass(frozen=True, eq=False)
class RowCoder:
    """Turns whatever is given to `predict` into `NewRows`. It holds no rows.

    On the training rows, the aliased columns were the `kept` ones times `aliases`, and had the
    root mean squares `alias_sizes`. `stand_ins` are the names made up for a table that had none.
    """

    reader: TableReader
    names: tuple[str, ...]
    kept: IntArray
    intercept: bool
    has_offset: bool
    stand_ins: tuple[str, ...]
    aliases: FloatArray | None = None
    alias_sizes: FloatArray | None = None

    @classmethod
    def of(cls, estimate: Estimate, reader: TableReader, columns: Sequence[str]) -> "RowCoder":
        """`columns` are those of the training table."""
        rows, kept = estimate.rows, estimate.solution.kept
        aliases = sizes = None
        if estimate.rank < len(rows.names):
            counted = estimate.has_weight
            dropped, x = np.delete(rows.x[counted], kept, axis=1), estimate.kept_x[counted]
            basis, triangle = np.linalg.qr(x)
            aliases = np.linalg.solve(triangle, basis.T @ dropped)
            sizes = np.hypot.reduce(dropped, axis=0) / np.sqrt(len(dropped))
        stand_ins = tuple(columns) if are_stand_ins(columns) else ()
        has_offset = rows.offset is not None
        return cls(reader, rows.names, kept, rows.intercept, has_offset, stand_ins, aliases, sizes)

    def code(self, newdata: object, offset: object = None) -> NewRows:
        """Only a model matrix takes an `offset`; a table brings its own."""
        table = self._table(newdata)
        if table is not None and not self._is_model_matrix(table):
            if offset is not None:
                raise InputError("`offset` goes with a model matrix. A table's is in the formula.")
            x, found = self.reader.read(table, self.names)
            return NewRows(self._without_aliased(x), found, table.index)
        if table is None:
            x = self._bare_matrix(newdata)
            labels = newdata.index if isinstance(newdata, pd.DataFrame) else None
        else:
            x, labels = _floats(table[[self.names[at] for at in self.kept]]), table.index
        if offset is None and self.has_offset:
            raise InputError(
                "The model has an offset, which a model matrix lacks. Predict from a table with "
                "the formula's columns, or give the model's own predict an `offset`."
            )
        return NewRows(
            x, None if offset is None else np.broadcast_to(_floats(offset), len(x)), labels
        )

    def _table(self, newdata: Any) -> pd.DataFrame | None:
        """Return whatever has column names as a table. Single values are one row."""
        if isinstance(newdata, pd.Series) and newdata.name not in self.reader.variables:
            if not all(isinstance(label, str) for label in newdata.index):
                return None
            return pd.DataFrame([newdata.to_dict()], index=[newdata.name or 0])
        if isinstance(newdata, Mapping) and all(map(pd.api.types.is_scalar, newdata.values())):
            return as_frame({name: [value] for name, value in newdata.items()}, "newdata")
        table = as_frame(newdata, "newdata")
        if stand_in_names(newdata, table) is None:
            return table
        # Without names, it is a table only if the training table had none either and was as wide.
        if table.shape[1] != len(self.stand_ins):
            return None
        starts_with_ones = self.intercept and (table.iloc[:, 0] == 1).all()
        if starts_with_ones and table.shape[1] in (len(self.kept), len(self.names)):
            return None
        return table.set_axis(list(self.stand_ins), axis=1)

    def _has_variables(self, table: pd.DataFrame) -> bool:
        return all(name in table.columns for name in self.reader.variables)

    def _is_model_matrix(self, table: pd.DataFrame) -> bool:
        if not len(self.kept) or any(self.names[at] not in table.columns for at in self.kept):
            return False
        return self.intercept or not self._has_variables(table)

    def _bare_matrix(self, newdata: object) -> FloatArray:
        x = _floats(newdata)
        x = x.reshape(-1, 1) if x.ndim < 2 and len(self.kept) == 1 else np.atleast_2d(x)
        if x.ndim != 2 or x.shape[1] not in (len(self.kept), len(self.names)):
            raise InputError(
                f"An array without names must have a column for each of the {len(self.kept)} "
                f"coefficients, {quote_list(self.names[at] for at in self.kept)}, but its shape is "
                f"{x.shape}. Pass a table, whose columns are matched by name."
            )
        if self.intercept and not np.isin(x[:, 0], (0, 1)).all():
            warn(
                "An array without names is taken for the model matrix, but its first column is not "
                "the intercept's ones. Pass a table, whose columns are matched by name."
            )
        return x if x.shape[1] == len(self.kept) else self._without_aliased(x)

    def _without_aliased(self, x: FloatArray) -> FloatArray:
        if self.aliases is None or self.alias_sizes is None:
            return x
        kept, dropped = x[:, self.kept], np.delete(x, self.kept, axis=1)
        room = _ESTIMABLE * (np.abs(kept) @ np.abs(self.aliases) + self.alias_sizes)
        broken = np.abs(dropped - kept @ self.aliases) > room
        if broken.any():
            names = np.delete(np.array(self.names, object), self.kept)[broken.any(axis=0)]
            warn(
                f"In {np.count_nonzero(broken.any(axis=1))} of {len(x)} rows, {quote_list(names)} "
                "does not follow from the other predictors as it did in training. It has no "
                "coefficient, so those predictions are R's, but arbitrary."
            )
        return kept


def _floats(values: Any) -> FloatArray:
    try:
        if isinstance(values, pd.DataFrame | pd.Series):
            return values.to_numpy(np.float64, na_value=np.nan)
        return np.asarray(values, np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(
            f"A model matrix must hold numbers only ({error}). "
            "Pass a table, whose columns are matched by name."
        ) from None
