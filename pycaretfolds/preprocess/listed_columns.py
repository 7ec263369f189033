"""caret's list form of `method`, which gives each step its own columns."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from pycaretfolds.core.arguments import one_of, refusal
from pycaretfolds.core.errors import InputError, listing, warn
from pycaretfolds.core.tables import column_named
from pycaretfolds.preprocess.pipeline import FILTERS, LABELS, reject_beside_range

Listed = dict[str, tuple[str, ...]]


def listed_columns(
    method: Mapping[Any, Any], frame: pd.DataFrame, numeric: Sequence[str]
) -> Listed:
    """Check the steps and their columns, and leave out the columns that are not numbers."""
    if not method:
        raise refusal("method", 'steps with their columns, such as {"range": ["age"]}', method)
    listed, is_numeric = {}, set(numeric).__contains__
    for step, given in method.items():
        one_of("method", step, (*LABELS, *FILTERS, "ignore", "remove"))
        labels = given if pd.api.types.is_list_like(given) else [given]
        names = dict.fromkeys(map(str, labels))
        for name in names:
            if not is_numeric(name):
                column_named(frame, name, f"method[{step!r}]")
        if step != "ignore" and (others := [name for name in names if not is_numeric(name)]):
            warn(f'"{step}" skips {listing(others)}, as caret acts on numeric columns only.')
        if usable := tuple(filter(is_numeric, names)):
            listed[step] = usable
    reject_beside_range(listed)
    if both := [n for n in listed.get("knnImpute", ()) if n in listed.get("medianImpute", ())]:
        raise InputError(
            f"`method` gives {listing(both)} to both 'knnImpute' and 'medianImpute'. Choose one."
        )
    return listed


def columns_by_step(listed: Listed, numeric: tuple[str, ...]) -> Listed:
    """Return the columns that caret gives each step, which may be more than are listed."""
    ignored = set(listed.get("ignore", ()))
    filtered = tuple(name for name in numeric if name not in ignored)
    columns = {step: filtered if step in FILTERS else names for step, names in listed.items()}
    columns.pop("ignore", None)
    for step in ("range",) if "range" in listed else ("center", "scale"):
        if "knnImpute" in listed:
            columns[step] = numeric
        elif "pca" in listed:
            columns[step] = tuple(dict.fromkeys(listed.get(step, ()) + listed["pca"]))
    return columns


def warn_of_unlisted(listed: Listed, method: Mapping[str, Sequence[str]]) -> None:
    """Warn where caret's steps reach columns that they were not given."""
    doomed = {name for step in (*FILTERS, "remove") for name in listed.get(step, ())}
    if removed := [name for name in method.get("remove", ()) if name not in doomed]:
        warn(
            f"As in caret, the filters look at every numeric column, and removed "
            f'{listing(removed)}. To keep a column, list it under "ignore".'
        )
    rescaling = ("center", "scale", "range")
    asked = {name for step in (*rescaling, "knnImpute", "pca") for name in listed.get(step, ())}
    rescaled = dict.fromkeys(name for step in rescaling for name in method.get(step, ()))
    if others := [name for name in rescaled if name not in asked]:
        warn(f'As in caret, "knnImpute" rescales every numeric column, {listing(others)} too.')
