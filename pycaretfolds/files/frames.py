"""A grid of text as a DataFrame, once rows that are not data have been ruled out."""

import re
from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pycaretfolds.core.errors import InputError, quote_list
from pycaretfolds.core.tables import column_named
from pycaretfolds.files.columns import ColumnTyper, decimal_mark
from pycaretfolds.files.layout import SAMPLED_ROWS, Grid, mostly_numbers, named_columns
from pycaretfolds.files.options import Options
from pycaretfolds.files.splitting import each_column

_FOOTER = re.compile(r"(?i)(grand |sub)?(totals?|sum|average|mean):?$|(source|notes?):")


def grid_to_frame(grid: Grid, sep: str | None, options: Options) -> pd.DataFrame:
    """Name and type the columns. `sep` is None for a workbook."""
    columns, row_names = named_columns(grid, options)
    for name in options.text:
        column_named(pd.DataFrame(columns=list(columns)), name, "text")
    mark = options.decimal or ("." if sep in (",", None) else decimal_mark(grid.columns))
    typer = ColumnTyper(grid.place, mark or ("." if sep == " " else None), sep is None, options)
    convertible = {name: cells for name, cells in columns.items() if name not in options.text}
    found = dict(zip(convertible, each_column(typer.values, [*convertible.values()]), strict=True))
    if options.header and not any(isinstance(values, np.ndarray) for values in found.values()):
        _reject_second_header(convertible.values(), grid, options)
        _reject_repeated_header(columns, grid)
    if options.nrows is None:
        _reject_labelled_footer(grid)
    typed = {name: typer.column(name, cells, found.get(name)) for name, cells in columns.items()}
    frame = pd.DataFrame(typed, copy=False)
    if row_names is not None:
        frame.index = as_index(pc.utf8_trim_whitespace(row_names), ("0", "1"))
    return frame


def _reject_second_header(columns: Iterable[pa.ChunkedArray], grid: Grid, options: Options) -> None:
    """Refuse a row of units or of more names, which would otherwise join the label columns."""
    heads = [cells[:SAMPLED_ROWS].to_pylist() for cells in columns]
    tops = [cells[0].strip() for cells in heads if mostly_numbers(cells[1:], options)]
    words = [cell for cell in tops if cell not in options.gaps]
    if len(words) > 1 and not any(re.match(r"\W*\d", word) for word in words):
        raise InputError(
            f"Under the header, {grid.place(0)} has words ({quote_list(words, 4)}) where the other "
            "rows have numbers. Delete it if it holds units, add them to `na` if they mean "
            "missing, or if it is the real header set `skip` to the number of lines above it."
        )


def _reject_repeated_header(columns: Mapping[str, pa.ChunkedArray], grid: Grid) -> None:
    name, cells = next(iter(columns.items()))
    row = pc.index(cells, name).as_py()
    if row >= 0 and len(columns) > 1 and all(columns[key][row].as_py() == key for key in columns):
        raise InputError(f"The header is repeated on {grid.place(row)}. Delete that line.")


def _reject_labelled_footer(grid: Grid) -> None:
    cells = next((column for column in grid.columns if column[-1].as_py().strip()), grid.columns[0])
    label, last = cells[-1].as_py(), len(cells) - 1
    if _FOOTER.match(label.strip()) and pc.index(cells, label).as_py() == last > 1:
        raise InputError(
            f"The last row, {grid.place(last)}, starts with {label[:60]!r}, so it looks like "
            f"totals or a note. Set `nrows` to {last} to leave it out, or to {last + 1} to keep it."
        )


def as_index(names: pa.ChunkedArray, starts: tuple[str, ...]) -> pd.Index:
    """Keep row names, unless they only count the rows from one of `starts`."""
    if len(names) and (first := names[0].as_py()) in starts:
        counted = pa.array(np.arange(len(names)) + int(first)).cast(pa.string())
        if names.equals(pa.chunked_array([counted])):
            return pd.RangeIndex(len(names))
    index: pd.Index = pd.Index(names.to_pandas())
    return index
