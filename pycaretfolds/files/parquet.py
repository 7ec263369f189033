"""Parquet files as the DataFrames that were saved."""

from typing import Any

import pandas as pd
import pyarrow as pa

from pycaretfolds.core.errors import InputError
from pycaretfolds.files.dates import DATE_TYPES
from pycaretfolds.files.layout import distinct_names
from pycaretfolds.files.opening import parsing
from pycaretfolds.files.options import Options

_MOST_CELLS = 10**9


def read_parquet(data: bytes, options: Options) -> pd.DataFrame:
    """Return the table. A dictionary column is a factor, as it is in R's arrow."""
    import pyarrow.parquet

    with parsing("Parquet"):
        # Spark's timestamps would wrap around outside the years 1677 to 2262 as nanoseconds.
        file = pyarrow.parquet.ParquetFile(pa.py_buffer(data), coerce_int96_timestamp_unit="us")
        if file.metadata.num_rows * file.metadata.num_columns > _MOST_CELLS:
            raise InputError(f"It has more than the limit of {_MOST_CELLS:,} cells. Save fewer.")
        table = file.read()
        table = table.rename_columns(
            distinct_names(table.column_names, options)
        ).replace_schema_metadata(table.schema.metadata)
        frame: pd.DataFrame = table.to_pandas(types_mapper=DATE_TYPES.get)
        # A named pandas index is data, such as an identifier or a date.
        if set(frame.index.names).isdisjoint([None, *frame]):
            frame = frame.reset_index()
        frame.columns = frame.columns.map(str)
        from_polars = (file.metadata.created_by or "").startswith("Polars")
        for name, column in _restored(table, from_polars).items():
            if name in frame:
                frame[name] = column
    return frame


def _restored(table: pa.Table, from_polars: bool) -> dict[str, Any]:
    """Return the columns that pyarrow converts to another type than the saved one."""
    factors = {
        column["field_name"]: column["metadata"]["ordered"]
        for column in (table.schema.pandas_metadata or {}).get("columns", ())
        if column["pandas_type"] == "categorical"
    }
    restored: dict[str, Any] = {}
    for field, cells in zip(table.schema, table.columns, strict=True):
        if pa.types.is_dictionary(field.type):
            if from_polars:  # as in memory: an Enum is an unordered factor, a Categorical is text
                labels = cells.to_pandas().array
                is_enum = "ENUM" in str(field.metadata)
                restored[field.name] = labels.as_unordered() if is_enum else labels.astype(object)
        elif field.name in factors and pa.types.is_primitive(field.type):
            labels = cells.dictionary_encode().to_pandas().array
            levels = labels.categories.sort_values()  # the file keeps their order only for text
            restored[field.name] = labels.set_categories(levels, factors[field.name])
        elif pa.types.is_integer(field.type) and cells.null_count:  # floats would merge large ones
            nullable = str(field.type).capitalize().replace("Uint", "UInt")
            restored[field.name] = pd.api.types.pandas_dtype(nullable).__from_arrow__(cells)  # type: ignore[union-attr]
    return restored
