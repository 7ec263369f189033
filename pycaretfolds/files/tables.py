"""The one way in for a table in a file."""

from collections.abc import Callable, Iterable

import pandas as pd

from pycaretfolds.core.arguments import argument_error, flag, one_of, public, whole_number
from pycaretfolds.core.errors import InputError
from pycaretfolds.core.snapshots import merged
from pycaretfolds.core.tables import as_frame, column_named
from pycaretfolds.files.dates import ORDERS
from pycaretfolds.files.delimited import split_text
from pycaretfolds.files.frames import grid_to_frame
from pycaretfolds.files.opening import FilePath, as_path, extension_of, reading
from pycaretfolds.files.options import Options, is_separator, words
from pycaretfolds.files.parquet import read_parquet
from pycaretfolds.files.r_tables import read_r_table
from pycaretfolds.files.workbooks import split_workbook
from pycaretfolds.rbase.formatting import as_character

R_EXTENSIONS = (".rds", ".rdata", ".rda")

_FORMATS = {
    **dict.fromkeys(R_EXTENSIONS, "R data"),
    **dict.fromkeys((".xlsx", ".xlsm", ".xls", ".ods"), "a workbook"),
    **dict.fromkeys((".parquet", ".pq"), "Parquet"),
}
_IDLE_OPTIONS = {
    "text": ("table",),
    "a workbook": ("sep", "encoding"),
    "R data": ("sep", "decimal", "encoding", "na", "dates", "header", "skip"),
    "Parquet": ("sep", "decimal", "encoding", "na", "dates", "header", "skip", "table"),
}


@public
def read_table(
    path: FilePath,
    *,
    sep: str | None = None,
    decimal: str | None = None,
    encoding: str = "utf-8-sig",
    table: str | None = None,
    text: str | Iterable[str] = (),
    na: str | Iterable[str] = ("NA",),
    dates: str | None = None,
    header: bool = True,
    skip: int | None = None,
    nrows: int | None = None,
    used: Callable[[str], bool] | None = None,
) -> pd.DataFrame:
    """Read CSV, TSV, .rds, .RData, .xlsx or Parquet, with R's numbers and missing values.

    Where a file could mean two things, the error names the cell and the option that settles it.
    To port a call of R's ``read.csv``, use ``read_csv``.

    Parameters
    ----------
    path : str or path
        The extension gives the format; an unknown one is text. The file may be compressed.
    sep : str, optional
        The character between cells. By default, the one that cuts the rows evenly.
    decimal : {".", ","}, optional
        The decimal mark. Once it is given, the other mark may stand between thousands.
    encoding : str, default "utf-8-sig"
        The encoding of a text file. The default is UTF-8, with or without a BOM.
    table : str, optional
        The sheet or R object to read, where there are several.
    text : str or list of str
        Columns to keep as labels.
    na : str or list of str, default "NA"
        Cells that mean missing. Among numbers and dates, "NA" and empty cells always do.
    dates : {"dmy", "mdy", "ymd"}, optional
        The order within dates such as 01/02/2024.
    header : bool, default True
        If False, the first row is data, and the columns are V1, V2 and so on.
    skip : int, optional
        Lines above the header. By default, a title is passed over.
    nrows : int, optional
        Rows to read, for example to leave out totals.
    used : callable, optional
        Says of a column's name whether it matters. Other columns draw no complaint, and stay
        text if they are unclear.

    Examples
    --------
    >>> boston = read_table("examples/data/BostonHousing.csv")
    >>> boston.shape, boston["medv"].head(3).tolist()
    ((506, 14), [24.0, 21.6, 34.7])
    """
    if used is not None and not callable(used):
        raise argument_error("used", "a function of a column's name", used)
    sep = "\t" if sep in ("\\t", "tab") else sep  # a tab is hard to type in a shell
    if sep is not None and not is_separator(sep):
        raise argument_error("sep", 'one character, such as "," or ";", or "tab"', sep)
    options = Options(
        sep=sep,
        decimal=None if decimal is None else one_of("decimal", decimal, (".", ",")),
        encoding=encoding,
        table=table,
        text=words("text", text),
        na=tuple(word.strip() for word in words("na", na)),
        dates=None if dates is None else one_of("dates", dates, ORDERS),
        header=flag("header", header),
        skip=None if skip is None else whole_number("skip", skip, low=0),
        nrows=None if nrows is None else whole_number("nrows", nrows),
        used=used or Options.used,
    )
    path = as_path(path)
    with reading(path) as data:
        return merged(_parsed(data, extension_of(path), options))


def _parsed(data: bytes, extension: str, options: Options) -> pd.DataFrame:
    """Read a file's unpacked bytes in the format that its extension names."""
    kind = _FORMATS.get(extension, "text")
    for name in _IDLE_OPTIONS[kind]:
        if getattr(options, name) != getattr(Options(), name):
            raise InputError(f"It is {kind}, so `{name}` does not apply. Leave it out.")
    if kind == "text":
        return grid_to_frame(*split_text(data, extension, options), options)
    if kind == "a workbook":
        return grid_to_frame(split_workbook(data, options), None, options)
    typed = read_r_table(data, options) if kind == "R data" else read_parquet(data, options)
    if typed.empty:
        raise InputError("Its table has no rows or no columns. Check the step that wrote it.")
    frame = as_frame(typed.iloc[: options.nrows], "path")
    labels = {
        name: column_named(frame, name, "text").astype(object).map(as_character, "ignore")
        for name in options.text
    }
    return frame.assign(**labels)
