"""Files, read by R itself."""

import re
from collections.abc import Iterable
from typing import Any

import pandas as pd

import pycaretfolds
from pycaretfolds.files.opening import FilePath, as_path
from r_compat.errors import RError
from r_compat.twins.inputs import without_none
from r_compat.twins.settings import run
from r_compat.twins.signatures import signed_like

_R_ENCODINGS = {"utf-8-sig": "UTF-8-BOM", "utf-16-le": "UTF-16LE", "utf-16-be": "UTF-16BE"}


@signed_like(pycaretfolds.read_csv)
def read_csv(file: FilePath, na_strings: str | Iterable[str], **given: object) -> pd.DataFrame:
    """Read a file with R's ``read.csv``."""
    arguments = without_none({"file": _local(file), "na_strings": _listed(na_strings), **given})
    table: pd.DataFrame = run("csv_table", **arguments)
    return table


@signed_like(pycaretfolds.read_table)
def read_table(
    path: FilePath, text: str | Iterable[str], nrows: int | None, **given: Any
) -> pd.DataFrame:
    """Read R data with ``readRDS`` or ``load``, and text with ``read.table(strip.white = TRUE)``.

    Only dates written as 2020-12-31 become dates. A file that R cannot read raises RError.
    """
    name = re.sub(r"\.(gz|bz2|xz|zst)$", "", str(path).lower())
    if name.endswith((".xlsx", ".xlsm", ".xls", ".ods", ".parquet", ".pq")):
        raise RError("R has no reader of its own for this format")
    shared = {"path": _local(path), "text": _listed(text)}
    if name.endswith((".rds", ".rdata", ".rda")):
        found: pd.DataFrame = run("saved_table", name=given["table"], nrows=nrows, **shared)
    else:
        found = run(
            "text_table",
            sep={"tab": "\t", "\\t": "\t", " ": "", None: None}.get(given["sep"], given["sep"]),
            decimal=given["decimal"],
            encoding=_R_ENCODINGS.get(given["encoding"], given["encoding"]),
            na=_listed(given["na"]).str.strip(),
            header=given["header"],
            skip=given["skip"] or 0,
            nrows=nrows or -1,
            **shared,
        )
    return found


def _local(path: FilePath) -> str:
    """R gives other meanings to names such as "stdin", but none to a full path."""
    return str(as_path(path).absolute())


def _listed(words: str | Iterable[str]) -> pd.Series:
    return pd.Series([words] if isinstance(words, str) else list(words), dtype="string")
