"""A table of sums of squares or deviances that prints as R's does."""

from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from pycaretfolds.core.indexes import index_of
from pycaretfolds.core.printable import Printable
from pycaretfolds.rbase import printing
from pycaretfolds.rbase.formatting import format_numbers
from pycaretfolds.stats.printouts import rounded_statistics, where_known

_DIGITS = 5
_STATISTICS = ("F", "F value", "Cp")


class AnovaTable(pd.DataFrame):
    """A DataFrame that prints as R's ``anova`` does. Any table made from it is a plain one."""

    _metadata: ClassVar = ["heading"]
    heading: str = ""

    def __repr__(self) -> str:
        return self.heading + table_text(self)

    def _repr_html_(self) -> str:
        return Printable._repr_html_(self)  # type: ignore[arg-type]


def anova_table(columns: Mapping[str, Any], rows: pd.Index, heading: str) -> AnovaTable:
    """Build a table under a heading that ends with a line break."""
    table = AnovaTable(np.column_stack(list(columns.values())), rows, index_of(columns))
    table.heading = heading
    return table


def table_text(table: pd.DataFrame) -> str:
    """Lay out the numbers, with blanks for missing ones and with stars for any p-values."""
    names, blank = list(map(str, table.index)), [""] * len(table)
    columns = {str(header): column.to_numpy(float) for header, column in table.items()}
    p_values = [(header, columns.pop(header)) for header in list(columns)[-1:] if "Pr(" in header]
    cells = [
        (header, where_known(_cells(header, values), np.isnan(values), blank))
        for header, values in columns.items()
    ]
    if not p_values:
        return printing.matrix(names, cells)
    ((header, values),) = p_values
    return printing.with_p_values(names, cells, header, values.tolist(), _DIGITS - 1, blank)


def _cells(header: str, values: Any) -> list[str]:
    if header in _STATISTICS:
        return rounded_statistics(values, _DIGITS)
    if header.endswith("Df"):
        return format_numbers(values, _DIGITS)
    return format_numbers(printing.zapsmall(values.tolist(), _DIGITS), _DIGITS)
