"""The package's one error and one warning, and the phrases their messages share."""

import difflib
import importlib
import sys
import warnings
from collections.abc import Iterable
from types import ModuleType

_OUR_PACKAGES = ("pycaretfolds", "r_compat")


class InputError(ValueError):
    """An argument, table or file that cannot be used. The message names the cause."""


class CaretWarning(UserWarning):
    """The result is R's, but probably not what was expected."""


def warn(message: str, category: type[Warning] = CaretWarning) -> None:
    """Warn, pointing at the caller's own line."""
    level, frame = 1, sys._getframe()
    while frame.f_back and frame.f_globals.get("__name__", "").split(".")[0] in _OUR_PACKAGES:
        level, frame = level + 1, frame.f_back
    warnings.warn(message, category, stacklevel=level)


def listing(items: Iterable[object], most: int = 8) -> str:
    """Quote the first few items and count the rest."""
    quoted = [repr(str(item)) for item in items]
    rest = f" and {len(quoted) - most} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + rest


def suggestion(word: object, known: Iterable[object]) -> str:
    """Return " Did you mean ...?" for the nearest known word, or nothing when none is near."""

    def plain(text: object) -> str:
        return str(text).lower().replace("_", "").replace(".", "")

    spellings = {plain(name): str(name) for name in known}
    nearest = difflib.get_close_matches(plain(word), spellings, n=1)
    return f" Did you mean {spellings[nearest[0]]!r}?" if nearest else ""


def import_extra(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        package = module.split(".")[0]
        raise ImportError(
            f"This needs {package}, from the {extra!r} extra. Install it: pip install {package}"
        ) from error
