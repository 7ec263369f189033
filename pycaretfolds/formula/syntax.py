"""A parsed formula's nodes, each labelled as R writes it back."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

from pycaretfolds.core.errors import InputError
from pycaretfolds.rbase.names import RESERVED, syntactic

ESCAPES = dict(zip("abfnrtv\\", "\a\b\f\n\r\t\v\\", strict=True))
CONSTANTS = {
    "TRUE": True,
    "FALSE": False,
    "NA": None,
    "NULL": None,
    "Inf": float("inf"),
    "NaN": float("nan"),
    "NA_real_": float("nan"),
    "NA_integer_": float("nan"),
    "NA_character_": None,
}

_ESCAPED = {character: "\\" + letter for letter, character in ESCAPES.items()}
_CONTEXT = 40


class Span(NamedTuple):
    """A stretch of a formula's text."""

    text: str
    start: int
    end: int

    def error(self, message: str) -> InputError:
        """Build an error that shows the formula with this stretch underlined."""
        if not self.text:
            return InputError(message)
        first, last = max(self.start - _CONTEXT, 0), min(self.end, self.start + 2 * _CONTEXT)
        before = ("..." if first else "") + self.text[first : self.start]
        after = self.text[self.start : last + _CONTEXT]
        after += "..." if last + _CONTEXT < len(self.text) else ""
        shown = re.sub(r"[\s\x00-\x1f\x7f]", " ", before + after)
        return InputError(
            f"{message}\n  {shown}\n  {' ' * len(before)}{'^' * max(last - self.start, 1)}"
        )


@dataclass(frozen=True, eq=False)
class Node:
    """An expression. Two with the same `label` are the same variable.

    `words` holds a chain's operators, one between each two `children`, or a call's argument
    names ("" where there is none). A whole run of `a + b - c` is one chain, so a long formula
    is not a deep one. `name` is a column, a function or a prefix operator.
    """

    kind: Literal["name", "dot", "constant", "group", "prefix", "chain", "call"]
    label: str
    span: Span
    name: str = ""
    children: tuple["Node", ...] = ()
    words: tuple[str, ...] = ()
    constant: float | bool | str | None = None
    depth: int = 0

    def walk(self) -> Iterator["Node"]:
        """Yield this node and all within it, in reading order."""
        yield self
        for child in self.children:
            yield from child.walk()

    def columns(self) -> list[str]:
        """List the names it mentions, as R's `all.vars` does."""
        return list(dict.fromkeys(node.name for node in self.walk() if node.kind == "name"))


NOWHERE = Span("", 0, 0)
DOT = Node("dot", ".", NOWHERE)


def name_node(name: str, span: Span = NOWHERE) -> Node:
    """Refer to a column, whatever characters its name has."""
    return Node("name", spelt_name(name), span, name)


def is_name(name: str) -> bool:
    """Say whether this can stand as a name without backticks."""
    return (
        name.replace(".", "_").isidentifier()
        and not re.match(r"_|\.[0-9]", name)
        and name not in RESERVED
    )


def spelt_name(name: str) -> str:
    """Write a name as R does, in backticks if it needs them."""
    is_plain = is_name(name) and (name.isascii() or syntactic(name) == name)
    return name if is_plain else quoted(name, "`")


def quoted(text: str, quote: str) -> str:
    """Write text between quotes, with R's escapes."""

    def escaped(match: re.Match[str]) -> str:
        character = match[0]
        if character == quote:
            return "\\" + quote
        return _ESCAPED.get(character) or f"\\{ord(character):03o}"

    return quote + re.sub(rf"[\x00-\x1f\x7f\\{quote}]", escaped, text) + quote


def columns_used(variables: Iterable[Node]) -> list[str]:
    """List the names that these variables mention, once each."""
    return list(dict.fromkeys(name for node in variables for name in node.columns()))
