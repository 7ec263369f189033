"""The package's errors and its one warning, and the phrases their messages share."""

import contextlib
import contextvars
import difflib
import importlib
import sys
import warnings
from collections.abc import Iterable, Iterator
from types import ModuleType

_OUR_PACKAGES = ("pycaretfolds", "r_compat")

# warnings.catch_warnings is shared between threads, so it cannot tell one fit from another.
_gathered: contextvars.ContextVar[list[str] | None] = contextvars.ContextVar("w", default=None)


class InputError(ValueError):
    """An argument, table or file that cannot be used. The message names the cause."""


class MissingExtraError(ImportError):
    """An optional dependency is not installed. The message gives the command."""


class CaretWarning(UserWarning):
    """The result is R's, but probably not what was expected."""


def warn(message: str, category: type[Warning] = CaretWarning) -> None:
    """Warn, pointing at the caller's own line."""
    if (gathered := _gathered.get()) is not None:
        gathered.append(message)
        return
    level, frame = 1, sys._getframe()
    while frame.f_back and frame.f_globals.get("__name__", "").split(".")[0] in _OUR_PACKAGES:
        level, frame = level + 1, frame.f_back
    warnings.warn(message, category, stacklevel=level)


@contextlib.contextmanager
def gathering_warnings() -> Iterator[list[str]]:
    """Collect what `warn` is given in this block, instead of issuing it."""
    messages: list[str] = []
    token = _gathered.set(messages)
    try:
        yield messages
    finally:
        _gathered.reset(token)


@contextlib.contextmanager
def each_warning_once() -> Iterator[None]:
    """Hold back the warnings of many like fits, then give each just once."""
    with gathering_warnings() as messages:
        yield
    for message in dict.fromkeys(messages):
        warn(message)


def quote_list(items: Iterable[object], most: int = 8) -> str:
    """Quote the first few items and count the rest."""
    quoted = [repr(str(item)) for item in items]
    rest = f" and {len(quoted) - most} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + rest


def suggestion(word: object, known: Iterable[object]) -> str:
    """Return " Did you mean ...?" for the nearest known word, or nothing when none is near."""

    def plain(text: object) -> str:
        return str(text).lower().replace("_", "").replace(".", "")

    spellings = {plain(name): str(name) for name in known}
    # R would take the start of a name for the name.
    longer = [name for name in spellings if len(plain(word)) > 2 and name.startswith(plain(word))]
    nearest = longer if len(longer) == 1 else difflib.get_close_matches(plain(word), spellings, n=1)
    return f" Did you mean {spellings[nearest[0]]!r}?" if nearest else ""


def import_extra(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        package = module.split(".")[0]
        raise MissingExtraError(
            f"This needs {package}, from the {extra!r} extra. Install it: pip install {package}"
        ) from error
