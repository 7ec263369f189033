"""The order of text, which decides factor levels and which class gets which random numbers."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from pycaretfolds.core.arguments import argument_error, public
from pycaretfolds.core.errors import MissingExtraError
from pycaretfolds.rbase.unicode_tables import LatinOrder

Collation = str | Callable[[str], Any]

INSTALL_ICU = (
    "That needs PyICU. Install it: conda install -c conda-forge pyicu, or pip install PyICU, which "
    "builds against the system's ICU (Homebrew's icu4c, Debian's libicu-dev)."
)

_current: Collation = "ICU"


@dataclass(frozen=True)
class _Restorer:
    previous: Collation

    def __enter__(self) -> None:
        return None

    def __exit__(self, *exception: object) -> None:
        set_collation(self.previous)


@public
def set_collation(collation: Collation = "ICU") -> _Restorer:
    """Choose the text order of the R session to match. As a ``with`` block, it is temporary.

    Parameters
    ----------
    collation : str or callable
        "ICU" (R on Linux in an English or C.UTF-8 locale), an ICU locale such as "sv_SE", "C"
        (code points), or a sort key such as ``locale.strxfrm``. Locales, and "ICU" on text outside
        the Latin script, need PyICU, which is installed too wherever it has wheels.

    Examples
    --------
    >>> with set_collation("C"):
    ...     get_collation()
    'C'
    """
    global _current
    _sort_key(collation)
    restorer, _current = _Restorer(_current), collation
    return restorer


def get_collation() -> str:
    """Name the text order in force, as results record it."""
    if callable(_current):
        return f"key {getattr(_current, '__name__', type(_current).__name__)}"
    return _current


def text_order(labels: Sequence[str]) -> list[int]:
    """R's `order(labels)`, from 0. Labels that tie keep their order."""
    keys = list(map(_sort_key(_current), labels))
    return sorted(range(len(keys)), key=keys.__getitem__)


def has_icu() -> bool:
    """Say whether PyICU loads. It has no wheels for some platforms."""
    try:
        import icu
    except ImportError:
        return False
    return hasattr(icu, "Collator")  # an unrelated package has the same name


def _sort_key(collation: Collation) -> Callable[[str], Any]:
    if callable(collation):
        return collation
    return str if collation == "C" else _icu_key(str(collation))


@functools.cache
def _icu_key(name: str) -> Callable[[str], Any]:
    if not has_icu():
        if name != "ICU":
            raise MissingExtraError(f"The collation {name!r} is one of ICU's. {INSTALL_ICU}")
        return functools.partial(_latin_key, LatinOrder())
    import icu

    locale = icu.Locale("root" if name == "ICU" else name.partition(".")[0])
    # ICU would quietly use the root order for a misspelt locale.
    if name != "ICU" and locale.getLanguage() not in icu.Locale.getISOLanguages():
        raise argument_error(
            "collation", '"ICU", "C", a locale such as "sv_SE", or a sort key', name
        )
    key: Callable[[str], Any] = icu.Collator.createInstance(locale).getSortKey
    return key


def _latin_key(order: LatinOrder, label: str) -> str:
    key = order.key(label)
    if key is None:
        character = next(character for character in label if order.key(character) is None)
        raise MissingExtraError(
            f"The label {label!r} cannot be put in R's order, since {character!r} is outside the "
            f"Latin script and its punctuation. {INSTALL_ICU}"
        )
    return key
