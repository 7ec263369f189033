"""Files, read by R itself."""

import re
from collections.abc import Callable, Iterable
from typing import Any

import pandas as pd

from pycaretfolds.core.arguments import public
from pycaretfolds.files.opening import FilePath, as_path
from r_compat.errors import RError
from r_compat.twins.settings import run

_R_ENCODINGS = {"utf-8-sig": "UTF-8-BOM", "utf-16-le": "UTF-16LE", "utf-16-be": "UTF-16BE"}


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
    """Read a file with R's ``read.csv``."""
    arguments: dict[str, Any] = {
        "header": header,
        "sep": sep,
        "dec": dec,
        "na.strings": _listed(na_strings),
        "stringsAsFactors": stringsAsFactors,
        "check.names": check_names,
        "strip.white": strip_white,
        "skip": skip,
        "nrows": -1 if nrows is None else nrows,
        "fileEncoding": fileEncoding,
    }
    if row_names is not None:  # to R, a NULL is not the same as no argument
        arguments["row.names"] = row_names
    table: pd.DataFrame = run("csv_table", file=_local(file), **arguments)
    return table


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
    """Read R data with ``readRDS`` or ``load``, and text with ``read.table(strip.white = TRUE)``.

    Only dates written as 2020-12-31 become dates. A file that R cannot read raises RError.
    """
    name = re.sub(r"\.(gz|bz2|xz|zst)$", "", str(path).lower())
    if name.endswith((".xlsx", ".xlsm", ".xls", ".ods", ".parquet", ".pq")):
        raise RError("R has no reader of its own for this format")
    shared = {"path": _local(path), "text": _listed(text)}
    if name.endswith((".rds", ".rdata", ".rda")):
        found: pd.DataFrame = run("saved_table", name=table, nrows=nrows, **shared)
    else:
        found = run(
            "text_table",
            sep={"tab": "\t", "\\t": "\t", " ": "", None: None}.get(sep, sep),
            decimal=decimal,
            encoding=_R_ENCODINGS.get(encoding, encoding),
            na=_listed(na).str.strip(),
            header=header,
            skip=skip or 0,
            nrows=nrows or -1,
            **shared,
        )
    return found


def _local(path: FilePath) -> str:
    """R gives other meanings to names such as "stdin", but none to a full path."""
    return str(as_path(path).absolute())


def _listed(words: str | Iterable[str]) -> pd.Series:
    return pd.Series([words] if isinstance(words, str) else list(words), dtype="string")
