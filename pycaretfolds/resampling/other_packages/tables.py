"""A caller's table, and arguments that name one of its columns or stand beside it."""

import pandas as pd

from pycaretfolds.core.errors import InputError
from pycaretfolds.core.tables import as_frame, column_named, paired_column


def table_to_split(data: object, name: str) -> pd.DataFrame:
    """Return a table whose rows can be handed back: a DataFrame keeps its own column labels."""
    if type(data).__name__.endswith("GroupBy"):
        raise InputError(
            f"`{name}` must be a table, but it is grouped. Pass the table itself. dplyr's "
            'samplers take its groups as group_by="column".'
        )
    table = as_frame(data, name)
    return data if isinstance(data, pd.DataFrame) else table


def column_or_vector(value: object, name: str, table: pd.DataFrame, table_name: str) -> pd.Series:
    """Read an argument that is a column's label, or one value per row."""
    if pd.api.types.is_scalar(value):
        return column_named(table, value, name)
    return paired_column(value, name, table, table_name)
