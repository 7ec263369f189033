"""R's read.csv."""

from collections.abc import Iterable
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pycaretfolds.core.arguments import argument_error, flag, one_of, public, whole_number
from pycaretfolds.core.errors import InputError, quote_list, suggestion
from pycaretfolds.core.snapshots import merged
from pycaretfolds.files.csv_rows import Dialect, split_as_r
from pycaretfolds.files.csv_types import converted
from pycaretfolds.files.frames import as_index
from pycaretfolds.files.opening import FilePath, as_path, reading
from pycaretfolds.files.options import is_separator, words
from pycaretfolds.files.splitting import as_text, each_column
from pycaretfolds.rbase.factor import as_factor
from pycaretfolds.rbase.formatting import as_character
from pycaretfolds.rbase.names import make_names

_R_ENCODINGS = {"": "utf-8", "utf-8-bom": "utf-8", "ucs-2le": "utf-16-le", "ucs-2be": "utf-16-be"}


@public
def read_csv(
    file: FilePath,
    header: bool = True,
    sep: str = ",",
    dec: str = ".",
    na_strings: str | Iterable[str] = "NA",
    stringsAsFactors: bool = False,
    check_names: bool = True,
    strip_white: bool = False,
    row_names: int | str | Iterable[object] | None = None,
    skip: int = 0,
    nrows: int | None = None,
    fileEncoding: str = "utf-8",
) -> pd.DataFrame:
    """Read a text file as R's ``read.csv`` does: the same values, types and column names.

    Nothing is guessed. Padding is kept, dates stay text, short rows are filled, and one stray cell
    makes a column text. Where R would swallow, wrap or shift cells, the error names the line.
    ``read_table`` is the reader that tidies up.

    Parameters
    ----------
    file : str or path
        The file, which may be compressed.
    header : bool, default True
        If False, the first row is data, and the columns are V1, V2 and so on.
    sep : str, default ","
        The character between cells, or "" for any run of spaces and tabs.
    dec : {".", ","}, default "."
        The decimal mark.
    na_strings : str or list of str, default "NA"
        Cells that mean missing. Among numbers and logicals, blank cells do too.
    stringsAsFactors : bool, default False
        Make each text column a Categorical, with its levels in R's order.
    check_names : bool, default True
        Mend names as R's ``make.names`` does: "a b" becomes "a.b", and an empty one "X".
    strip_white : bool, default False
        Drop the spaces around cells, outside quotes.
    row_names : int, str or list, optional
        The column that becomes the index, by name or by R's number, so 1 is the first; or the
        names themselves. By default it is the first column if the header has no name for it.
    skip : int, default 0
        Lines to pass over first.
    nrows : int, optional
        The most rows to read.
    fileEncoding : str, default "utf-8"
        The file's encoding, such as "latin1".

    Examples
    --------
    >>> pima = read_csv("examples/data/PimaIndiansDiabetes.csv", stringsAsFactors=True)
    >>> pima.shape, pima["diabetes"].cat.categories.tolist()
    ((768, 9), ['neg', 'pos'])
    """
    if sep != "" and not is_separator(sep):
        raise argument_error("sep", 'one character, or "" for spaces and tabs', sep)
    dialect = Dialect(sep, flag("strip_white", strip_white))
    na, mark = words("na_strings", na_strings), one_of("dec", dec, (".", ","))
    as_factors, mend = flag("stringsAsFactors", stringsAsFactors), flag("check_names", check_names)
    has_header, first_line = flag("header", header), whole_number("skip", skip, low=0) + 1
    most_rows = None if nrows in (None, -1) else whole_number("nrows", nrows)
    encoding = _R_ENCODINGS.get(str(fileEncoding).lower(), fileEncoding)
    with reading(as_path(file, "file")) as data:
        text = as_text(data, encoding, "fileEncoding").from_line(first_line)
        written, cells = split_as_r(text, dialect, has_header, most_rows)
        names = list(written or (f"V{at + 1}" for at in range(len(cells))))
        names = make_names(names) if mend else names
        unnamed = []
        if len(cells) > len(names):
            _reject_trailing_separators(cells[-1])
            names, unnamed = ["row.names", *names], [_unnamed_column(cells.pop(0), na)]
            row_names = 1 if row_names is None else row_names
        columns = unnamed + each_column(lambda column: converted(column, na, mark), cells)
        table = pd.DataFrame(dict(enumerate(columns)), copy=False)
        for at, column in table.items() if as_factors else ():
            if at not in range(len(unnamed)) and column.dtype.kind in "OU":
                table[at] = as_factor(column, "file").to_pandas()
        table.columns = pd.Index(names)
        return merged(table if row_names is None else _with_row_names(table, row_names))


def _unnamed_column(cells: pa.ChunkedArray, na: tuple[str, ...]) -> pd.Series:
    """R leaves the column that has no name over it as text."""
    column: pd.Series = cells.to_pandas()
    return column.mask(column.isin(na))


def _reject_trailing_separators(last: pa.ChunkedArray) -> None:
    if pc.all(pc.equal(last, "")).as_py():
        raise InputError(
            "Its rows end in a separator that the header lacks, so R would take the first column "
            "for row names and put each name over the wrong column. Add that separator to the "
            "header, or use read_table."
        )


def _with_row_names(table: pd.DataFrame, given: Any) -> pd.DataFrame:
    if pd.api.types.is_list_like(given):
        labels = pd.Series(list(given), dtype=object)
        if len(labels) != len(table):
            raise InputError(f"`row_names` has {len(labels)} names for {len(table)} rows.")
    else:
        at = _position(given, list(table.columns))
        labels = table.iloc[:, at]
        table = table.iloc[:, [other for other in range(table.shape[1]) if other != at]]
    if labels.isna().any() or labels.duplicated().any():
        bad = labels[labels.isna() | labels.duplicated()].unique()
        raise InputError(
            f"Row names must be distinct and not missing, unlike {quote_list(bad)}. They come from "
            "`row_names`, or from the first column if the header is one name short."
        )
    spelt = pa.chunked_array([list(map(as_character, labels.tolist()))], pa.string())
    return table.set_axis(as_index(spelt, ("1",)))


def _position(column: object, names: list[str]) -> int:
    if not isinstance(column, str):
        return whole_number("row_names", column, 1, len(names)) - 1
    if column not in names:
        raise argument_error("row_names", "the name of a column", column, suggestion(column, names))
    return names.index(column)
