"""Parquet files as DataFrames."""

import pandas as pd
import pyarrow as pa

from pycaretfolds.core.errors import InputError
from pycaretfolds.files.layout import distinct_names
from pycaretfolds.files.opening import parsing
from pycaretfolds.files.options import Options

_MOST_CELLS = 10**9


def read_parquet(data: bytes, options: Options) -> pd.DataFrame:
    """Return the table. A dictionary column is a factor, as it is in R's arrow."""
    import pyarrow.parquet

    with parsing("Parquet"):
        file = pyarrow.parquet.ParquetFile(pa.py_buffer(data))
        if file.metadata.num_rows * file.metadata.num_columns > _MOST_CELLS:
            raise InputError(f"It has more than the limit of {_MOST_CELLS:,} cells. Save fewer.")
        table = file.read()
        table = table.rename_columns(
            distinct_names(table.column_names, options)
        ).replace_schema_metadata(table.schema.metadata)
        frame: pd.DataFrame = table.to_pandas(
            date_as_object=False, coerce_temporal_nanoseconds=False
        )
    # A named pandas index is data, such as an identifier or a date.
    return frame.reset_index() if set(frame.index.names).isdisjoint([None, *frame]) else frame
