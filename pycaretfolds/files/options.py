"""What the caller said about a file, and the complaint when that is not enough."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from pycaretfolds.core.arguments import argument_error


@dataclass(frozen=True)
class Options:
    """The checked arguments of `read_table`, which describes them."""

    sep: str | None = None
    decimal: str | None = None
    encoding: str = "utf-8-sig"
    table: str | None = None
    text: tuple[str, ...] = ()
    na: tuple[str, ...] = ("NA",)
    dates: str | None = None
    header: bool = True
    skip: int | None = None
    nrows: int | None = None
    used: Callable[[str], bool] = lambda name: True

    @property
    def gaps(self) -> tuple[str, ...]:
        """The cells that mean missing among numbers and dates."""
        return ("", "NA", *self.na)


class UnclearCell(Exception):
    """Its arguments are a cell's text, what is wrong with it, and the way out."""


def is_separator(sep: object) -> bool:
    return isinstance(sep, str) and len(sep) == 1 and sep.isascii() and sep not in '"\r\n\0'


def words(name: str, given: object) -> tuple[str, ...]:
    """Check for a string or several."""
    found = tuple(given) if isinstance(given, Iterable) and not isinstance(given, str) else (given,)
    if not all(isinstance(word, str) for word in found):
        raise argument_error(name, "a string or a list of strings", given)
    return found
