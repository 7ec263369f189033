"""Under --verify, the columns in use beside what R itself reads from the file."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

import pycaretfolds as pcf
import r_compat
from pycaretfolds.core.errors import quote_list
from pycaretfolds.files.opening import extension_of
from pycaretfolds.files.tables import R_EXTENSIONS
from pycaretfolds.formula.values import Numbers, Text, described, from_column, to_column
from pycaretfolds.rbase.factor import Factor
from pycaretfolds.rbase.times import unit_of


def read_beside_r(path: Path, options: dict[str, Any]) -> tuple[pd.DataFrame, list[Any]]:
    """Return what `read_table` reads, with checks of it against R and notes on what has none."""
    reading = r_compat.verify(pcf.read_table, path, **options)
    is_text = extension_of(path) not in R_EXTENSIONS
    return reading.ours, list(_findings(reading, options["used"], is_text))


def with_findings(report: Any, findings: list[Any]) -> Any:
    """Put the findings on the file before those of `report`."""
    checks = [item for item in findings if not isinstance(item, str)]
    notes = [item for item in findings if isinstance(item, str)]
    return replace(report, checks=(*checks, *report.checks), notes=(*notes, *report.notes))


def _findings(reading: Any, used: Callable[[str], bool], is_text: bool) -> Iterator[Any]:
    ours, theirs = reading.ours, reading.theirs
    if theirs is None:
        reason = reading.mismatches[0].first.theirs.removeprefix("an error: ")
        yield f"R was given our copy of the table, so its reading is not checked: {reason}."
        return
    theirs = theirs.loc[:, ~theirs.columns.duplicated()]
    names = [name for name in ours.columns if used(name)]
    pairs = {name: (_value(ours, name), _value(theirs, name)) for name in names if name in theirs}
    if is_text:  # R leaves as text what only we can read, such as 1 Feb 2024
        pairs = {
            name: (left, right)
            for name, (left, right) in pairs.items()
            if isinstance(left, Text) or not isinstance(right, Text)
        }
    if unchecked := [name for name in names if name not in pairs]:
        yield f"R does not read {quote_list(unchecked)} unaided, so it was given our copy of that."
    if pairs or not names:
        yield _check("rows in the file", len(ours), len(theirs))
    if pairs and len(ours) == len(theirs):
        sides = [{name: pair[side] for name, pair in pairs.items()} for side in (0, 1)]
        yield _check("types in the file", *map(_types, sides))
        yield _check("cells in the file", *map(_cells, sides))


def _value(table: pd.DataFrame, name: str) -> Any:
    """Return a column as a model sees it."""
    return from_column(table[name].reset_index(drop=True), name, unit_of(table, name))


def _types(values: dict[str, Any]) -> pd.Series:
    return pd.Series({name: _type_of(value) for name, value in values.items()})


def _type_of(value: Any) -> str:
    if isinstance(value, Factor):
        return f"{'an ordered' if value.ordered else 'a'} factor of {', '.join(value.levels)}"
    return value.unit if isinstance(value, Numbers) and value.unit else described(value)


def _cells(values: dict[str, Any]) -> pd.DataFrame:
    return pd.DataFrame({name: to_column(value) for name, value in values.items()})


def _check(quantity: str, ours: object, theirs: object) -> Any:
    return replace(r_compat.compare(ours, theirs).checks[0], quantity=quantity)
