"""What the caller said about a file, and the complaint when that is not enough."""

from collections.abc import Callable
from dataclasses import dataclass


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


class UnclearCell(Exception):
    """Its arguments are a cell's text, what is wrong with it, and the way out."""
