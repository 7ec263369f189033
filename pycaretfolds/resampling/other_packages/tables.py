"""A caller's table, whose rows are to be handed back."""

import pandas as pd

from pycaretfolds.core.errors import InputError
from pycaretfolds.core.tables import as_frame


def table_to_split(data: object, name: str) -> pd.DataFrame:
    """Return a table whose rows can be handed back: a DataFrame keeps its own column labels."""
    if type(data).__name__.endswith("GroupBy"):
        raise InputError(
            f"`{name}` must be a table, but it is grouped. Pass the table itself. dplyr's "
            'samplers take its groups as group_by="column".'
        )
    table = as_frame(data, name)
    return data if isinstance(data, pd.DataFrame) else table
