"""caret's list form of `method`, which gives each step its own columns."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from pycaretfolds.core.arguments import argument_error
from pycaretfolds.core.errors import InputError, quote_list, warn
from pycaretfolds.core.tables import column_named
from pycaretfolds.preprocess.pipeline import (
    FILTERS,
    FittedSteps,
    Steps,
    checked_options,
    checked_step,
    reject_beside_range,
)

ColumnsByStep = dict[str, tuple[str, ...]]


def listed_steps(
    method: Mapping[Any, Any],
    argument: str,
    frame: pd.DataFrame,
    numeric: tuple[str, ...],
    options: Mapping[str, Any],
) -> Steps:
    """Read the list form, given as `argument`, for a table with these `numeric` columns."""
    listed = _listed_columns(method, argument, frame, numeric)
    by_step = _columns_by_step(listed, numeric)
    return Steps(tuple(by_step), **checked_options(options), step_columns=by_step, listed=listed)


def _listed_columns(
    method: Mapping[Any, Any], argument: str, frame: pd.DataFrame, numeric: Sequence[str]
) -> ColumnsByStep:
    """Check the steps and their columns, and leave out the columns that are not numbers."""
    if not method:
        raise argument_error(
            argument, 'steps with their columns, such as {"range": ["age"]}', method
        )
    listed, is_numeric = {}, set(numeric).__contains__
    for step, given in method.items():
        checked_step(step, argument, "ignore", "remove")
        labels = given if pd.api.types.is_list_like(given) else [given]
        names = dict.fromkeys(map(str, labels))
        for name in names:
            if not is_numeric(name):
                column_named(frame, name, f"{argument}[{step!r}]")
        if step != "ignore" and (others := [name for name in names if not is_numeric(name)]):
            warn(f'"{step}" skips {quote_list(others)}, as caret acts on numeric columns only.')
        if usable := tuple(filter(is_numeric, names)):
            listed[step] = usable
    reject_beside_range(listed)
    if both := [n for n in listed.get("knnImpute", ()) if n in listed.get("medianImpute", ())]:
        raise InputError(
            f"`{argument}` gives {quote_list(both)} to both 'knnImpute' and 'medianImpute'. "
            "Choose one."
        )
    return listed


def _columns_by_step(listed: ColumnsByStep, numeric: tuple[str, ...]) -> ColumnsByStep:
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


def warn_of_unlisted(fitted: FittedSteps) -> None:
    """Warn where caret's steps reach columns that the list form did not give them."""
    listed, method = fitted.steps.listed, fitted.method
    if listed is None:
        return
    doomed = {name for step in (*FILTERS, "remove") for name in listed.get(step, ())}
    if removed := [name for name in method.get("remove", ()) if name not in doomed]:
        warn(
            f"As in caret, the filters look at every numeric column, and removed "
            f'{quote_list(removed)}. To keep a column, list it under "ignore".'
        )
    rescaling = ("center", "scale", "range")
    asked = {name for step in (*rescaling, "knnImpute", "pca") for name in listed.get(step, ())}
    rescaled = dict.fromkeys(name for step in rescaling for name in method.get(step, ()))
    if others := [name for name in rescaled if name not in asked]:
        warn(f'As in caret, "knnImpute" rescales every numeric column, {quote_list(others)} too.')
