"""A loaded model's columns, which are checked on their way to its compiled loops."""

import functools
from typing import Any

import numpy as np

from pycaretfolds.core.errors import InputError
from pycaretfolds.models.direct.schema import RowsToPredict, Schema


class GuardedSchema(Schema):
    """In an edited file, what reads new rows need not agree with what predicts from them."""

    @functools.cached_property
    def code_limits(self) -> dict[int, int]:
        """For each column whose codes index a table, the length of the shortest such table."""
        return {}

    def limit_codes(self, columns: Any, length: int) -> None:
        """Note that the codes in these columns index a table of this length."""
        for column in np.unique(columns).tolist():
            self.code_limits[column] = min(length, self.code_limits.get(column, length))

    def check(self, x: Any) -> None:
        """Refuse columns that the model's arrays were not made for."""
        values = np.asarray(x)
        if values.shape[1:] != (len(self.names),) or any(
            ((values[:, column] < 0) | (values[:, column] >= length)).any()
            for column, length in self.code_limits.items()
        ):
            raise InputError(
                "The loaded model does not fit the columns that it makes of `newdata`. Check that "
                "they have the types that they had in training, or else save the model again."
            )

    def read(
        self, newdata: object, na_action: str = "na.pass", *, gaps: bool = False
    ) -> RowsToPredict:
        rows = super().read(newdata, na_action, gaps=gaps)
        self.check(rows.x)
        return rows
