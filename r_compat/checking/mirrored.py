"""Which public functions of pycaretfolds have a twin in R, and why the others have none."""

import inspect
from collections.abc import Callable
from typing import Any

import pycaretfolds
import r_compat
from pycaretfolds.core.errors import InputError
from pycaretfolds.stats.families import MAKERS
from r_compat.twins import tables

#: To export a function from r_compat under our name for it is to register it as that one's twin.
MIRRORED = [name for name in vars(r_compat)["__all__"] if name in dir(pycaretfolds)]
NOT_MIRRORED = {
    **dict.fromkeys(
        ("trainControl", "rfeControl", *(maker.__name__ for maker in MAKERS)),
        "both sides take its result as it is",
    ),
    "set_collation": "it sets the order of text for both sides",
    "get_collation": "it names the order of text for both sides",
    "get_stream": "it returns pycaretfolds' own stream",
    "modelLookup": "it lists pycaretfolds' own methods",
    "featurePlot": "it draws a picture",
    "diagnose": "R has no such function",
    "read_table": "it reads a file",
    "read_folds": "it reads a file",
    "readRDS": "it reads a file, and compare checks it against r_compat.read_train",
    "load_model": "it reads a file",
    "write_folds": "it writes a file",
    "save_model": "it writes a file",
}


def twin_of(function: object) -> Callable[..., Any]:
    """Return the twin of a public function, or of a `functools.wraps` wrapper around one."""
    name = getattr(function, "__name__", "")
    is_ours = inspect.isfunction(function) and function.__module__.startswith("pycaretfolds.")
    if is_ours and name in MIRRORED:
        twin: Callable[..., Any] = getattr(r_compat, name)
        return twin
    if is_ours and name == "read_table":  # R has no such function, but it can read the same file
        return tables.read_table
    if is_ours and name in NOT_MIRRORED:
        raise InputError(f"{name} has nothing to verify in R: {NOT_MIRRORED[name]}.")
    found = f"a {type(function).__name__}. For two results in hand, use compare"
    if inspect.isfunction(function):
        found = f"{function.__module__.partition('.')[0]}'s {name}"
    raise InputError(
        "`function` must be a function of pycaretfolds, with its arguments after it, as in "
        f"verify(pycaretfolds.createFolds, y, k=5), but it is {found}."
    )
