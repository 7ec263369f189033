"""A grid of text as a DataFrame, once rows that are not data have been ruled out."""

import re
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pycaretfolds.core.errors import InputError, listing
from pycaretfolds.core.tables import as_floats, column_named
from pycaretfolds.files.columns import Typist
from pycaretfolds.files.layout import SAMPLED_ROWS, Grid, mostly_numbers, named_columns
from pycaretfolds.files.options import Options

_ROWS_WORTH_THREADS = 50_000
_FOOTER = re.compile(r"(?i)(grand |sub)?(totals?|sum|average|mean):?$|(source|notes?):")


def grid_to_frame(grid: Grid, sep: str | None, options: Options) -> pd.DataFrame:
    """Name and type the columns. `sep` is None for a workbook."""
    columns, row_names = named_columns(grid, options)
    for name in options.text:
        column_named(pd.DataFrame(columns=list(columns)), name, "text")
    typist = Typist(list(columns.values()), grid.place, sep, options)
    convertible = {name: cells for name, cells in columns.items() if name not in options.text}
    if len(grid.columns[0]) < _ROWS_WORTH_THREADS:
        plain = list(map(typist.plain, convertible.values()))
    else:
        with ThreadPoolExecutor(pa.cpu_count()) as pool:
            plain = list(pool.map(typist.plain, convertible.values()))
    tidy = {name: got for name, got in zip(convertible, plain, strict=True) if got is not None}
    if not tidy and options.header:
        _reject_second_header(convertible, grid, options)
        _reject_repeated_header(columns, grid)
    if options.nrows is None:
        _reject_labelled_footer(grid)
    typed = {
        name: tidy[name] if name in tidy else typist.typed(name, cells)
        for name, cells in columns.items()
    }
    frame = pd.DataFrame(typed, copy=False)
    if options.nrows is None:
        _reject_sums(frame, grid)
    if row_names is not None:
        frame.index = _index(pc.utf8_trim_whitespace(row_names))
    return frame


def _reject_second_header(
    columns: Mapping[str, pa.ChunkedArray], grid: Grid, options: Options
) -> None:
    """Refuse a row of units or of more names, which would otherwise join the label columns."""
    heads = [cells[:SAMPLED_ROWS].to_pylist() for cells in columns.values()]
    tops = [cells[0].strip() for cells in heads if mostly_numbers(cells[1:])]
    words = [cell for cell in tops if cell not in ("", "NA", *options.na)]
    if len(words) > 1 and not any(re.match(r"\W*\d", word) for word in words):
        raise InputError(
            f"Under the header, {grid.place(0)} has words ({listing(words, 4)}) where the other "
            "rows have numbers. Delete it if it holds units, add them to `na` if they mean "
            "missing, or if it is the real header set `skip` to the number of lines above it."
        )


def _reject_repeated_header(columns: Mapping[str, pa.ChunkedArray], grid: Grid) -> None:
    name, cells = next(iter(columns.items()))
    row = pc.index(cells, name).as_py()
    if row >= 0 and len(columns) > 1 and all(columns[key][row].as_py() == key for key in columns):
        raise InputError(f"The header is repeated on {grid.place(row)}. Delete that line.")


def _reject_labelled_footer(grid: Grid) -> None:
    cells = next(column for column in grid.columns if column[-1].as_py().strip())
    label = cells[-1].as_py()
    if _FOOTER.match(label.strip()) and pc.index(cells, label).as_py() == len(cells) - 1 > 1:
        raise _footer(grid, f"starts with {label[:60]!r}")


def _reject_sums(frame: pd.DataFrame, grid: Grid) -> None:
    """Refuse a last row that adds up the columns, too often or too exactly for chance."""
    sums = 0
    for _, column in frame.items():
        if column.dtype.kind in "if":
            values = as_floats(column)
            terms = np.count_nonzero(np.nan_to_num(values[:-1][:SAMPLED_ROWS]))
            with np.errstate(all="ignore"):
                if terms > 2 and abs(np.nansum(values[:-1]) / values[-1] - 1) < 1e-9:
                    sums += 2 if terms > 9 and abs(values[-1]) > np.nanmax(abs(values[:-1])) else 1
    if sums > 1:
        raise _footer(grid, "holds the sums of the rows above")


def _footer(grid: Grid, sign: str) -> InputError:
    count = len(grid.columns[0])
    return InputError(
        f"The last row, {grid.place(count - 1)}, {sign}, so it looks like totals or a note. "
        f"Set `nrows` to {count - 1} to leave it out, or to {count} to keep it."
    )


def _index(names: pa.ChunkedArray) -> Any:
    """Keep row names, unless they only count the rows, as R's and pandas's do by default."""
    if (first := names[0].as_py()) in ("0", "1"):
        counted = pa.array(np.arange(len(names)) + int(first)).cast(pa.string())
        if names.equals(pa.chunked_array([counted])):
            return pd.RangeIndex(len(names))
    return pd.Index(names.to_pandas())
