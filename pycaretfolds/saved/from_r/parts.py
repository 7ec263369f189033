"""The parts of a saved R object, read as arrays, names and tables."""

import functools
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pycaretfolds.core.arrays import FloatArray, IntArray
from pycaretfolds.core.errors import InputError, quote_list
from pycaretfolds.files.options import Options
from pycaretfolds.files.r_objects import NULL, RValue
from pycaretfolds.files.r_streams import damaged
from pycaretfolds.files.r_tables import as_table
from pycaretfolds.rbase.factor import Factor

# Compiled code can refer to itself, so a walk through it need not end.
_MOST_PARTS_OF_A_FUNCTION = 100_000


@dataclass(frozen=True, eq=False)
class Part:
    """An R object. As in R, a part that it lacks is NULL, which is false and has no values."""

    value: RValue

    @functools.cached_property
    def _items(self) -> dict[str, RValue]:
        return self.value.items()

    def __getitem__(self, name: str) -> "Part":
        return Part(self._items.get(name, NULL))

    def __iter__(self) -> Iterator["Part"]:
        return map(Part, self.value.content if isinstance(self.value.content, list) else ())

    def __bool__(self) -> bool:
        return self.value.type != "NULL"

    def attribute(self, name: str) -> "Part":
        """Return an attribute, or an S4 object's slot."""
        found = self.value.attributes.get(name, NULL)
        return Part(NULL if found.type == "symbol" else found)  # a slot's NULL is a symbol

    def items(self) -> dict[str, "Part"]:
        return {name: Part(value) for name, value in self._items.items()}

    @property
    def classes(self) -> list[str]:
        return self.value.attribute("class")

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self.value.attribute("names"))

    @property
    def values(self) -> tuple[Any, ...]:
        """A vector's values, with None for NA, and labels for a factor."""
        content = self.value.content
        found = content.tolist() if isinstance(content, np.ndarray) else []
        if levels := self.value.attribute("levels"):
            return tuple(None if code is None else levels[code - 1] for code in found)
        return tuple(found)

    @property
    def one(self) -> Any:
        """A vector's first value, or None."""
        return next(iter(self.values), None)

    def numbers(self, *shape: int) -> FloatArray:
        """Return the values in this shape, or else in their own, with NaN for NA."""
        content = np.ma.filled(self.value.content.astype(float), np.nan) if self else np.zeros(0)
        content = np.where(np.isnan(content), np.nan, content)  # R's NA is a signalling NaN
        return content.reshape(shape or self.value.attribute("dim") or -1, order="F")

    def integers(self, *shape: int) -> IntArray:
        """Return `numbers` as integers, with 0 for NA."""
        return np.nan_to_num(self.numbers(*shape)).astype(np.intp)

    def labels(self, axis: int) -> tuple[str, ...]:
        """Return a matrix's row names for axis 0, or its column names for 1."""
        names = list(self.attribute("dimnames"))
        return names[axis].values if names else ()

    def table(self) -> pd.DataFrame:
        """Convert a data frame or a matrix. With no rows, only its type can mark text."""
        table = as_table(self.value, Options())
        if len(table):
            return table
        return table.astype({name: "string" for name in table if table[name].dtype == object})

    def words(self) -> list[str]:
        """List the names and constants in a function's body, whether or not R compiled it."""
        found, waiting = [], [self.value]
        for _ in range(_MOST_PARTS_OF_A_FUNCTION):
            if not waiting:
                break
            if isinstance(content := (part := waiting.pop()).content, list):
                waiting += reversed(content)
            elif part.type == "symbol":
                found.append(content)
            elif isinstance(content, np.ndarray) and len(content) == 1:
                found.append(str(content.tolist()[0]))
        return found


def checksum(*functions: Part) -> int:
    """Identify some functions by their words."""
    return zlib.crc32(" ".join(word for one in functions for word in one.words()).encode())


def factor_with(levels: Sequence[str], ordered: bool = False) -> Factor:
    """Return a factor that has these levels and no rows."""
    if None in levels:
        raise InputError("One of its factors has NA as a level, which is not supported.")
    return Factor(np.zeros(0, np.int32), tuple(levels), tuple(levels), ordered)


def bare(name: str) -> str:
    """Remove the backticks that R adds each time that a name goes through a formula."""
    return name.replace("`", "").replace("\\", "")


def check_same(what: str, ours: Sequence[str], in_r: Sequence[str]) -> None:
    """Refuse a model whose columns, levels or classes are not those that were worked out here."""
    if list(map(bare, ours)) != list(map(bare, in_r)):
        raise InputError(
            f"Its {what} should be {quote_list(ours) or 'none'}, but R's fit has "
            f"{quote_list(in_r) or 'none'}."
        )


def check_supported(what: str, found: object, supported: Sequence[str]) -> None:
    """Refuse a setting that we cannot honour."""
    if found not in supported:
        raise InputError(f"Its {what} is {found!r}, but only {quote_list(supported)} can be read.")


def check_below(values: Any, limit: Any) -> None:
    """Refuse positions out of range, as compiled loops would follow them unchecked."""
    if not np.all((values >= 0) & (values < limit)):
        raise damaged("the model refers to a node, column or class that it does not have")


def check_children(child: IntArray, sizes: IntArray) -> None:
    """Check trees of these sizes, end to end: a node's two children follow it, within its tree."""
    check_below(sizes - 1, len(child))
    own = np.arange(len(child)) - np.repeat(sizes.cumsum() - sizes, sizes)
    check_below((child - own - 1)[child != 0], (np.repeat(sizes, sizes) - own - 2)[child != 0])
