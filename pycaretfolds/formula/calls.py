"""A call in a formula: R's argument matching, and checked access to the arguments."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Protocol, TypeVar

import numpy as np

from pycaretfolds.core.arrays import FloatArray
from pycaretfolds.core.errors import InputError, quote_list, suggestion
from pycaretfolds.formula.syntax import Node
from pycaretfolds.formula.values import Basis, Numbers, Text, Value, described, is_per_row
from pycaretfolds.rbase.factor import Factor

T = TypeVar("T")

#: Spellings under which R's `predict` fails to recognise a transform.
_NOT_RECOGNISED = ("base::scale", "polym", "stats::polym")


@dataclass(frozen=True, eq=False)
class Memory:
    """What training rows taught: each column's kind, as a value with no rows, and calls' states.

    A state is keyed by its call's label and by whether R's `predict` would keep it.
    """

    kinds: dict[str, Value] = field(default_factory=dict)
    states: dict[tuple[str, bool], Any] = field(default_factory=dict)


class Scope(Protocol):
    """What a function may ask of the interpreter."""

    learning: bool
    memory: Memory

    def evaluate(self, node: Node) -> Value: ...

    def learnt(self, node: Node, learn: Callable[[], T], kept: bool) -> T: ...

    def check_room(self, columns: int, node: Node) -> None: ...


@dataclass(frozen=True)
class Function:
    """An allowed function.

    `parameters` are R's, in R's order, separated by spaces. Those after "..." must be named, as
    must those after "|", which stands for parameters of R's that are not supported. With
    `names_dots`, every argument is one of the dots, whatever name it has.
    """

    apply: Callable[["FormulaCall"], Value]
    parameters: str = "x"
    package: str = "base"
    names_dots: bool = False


def wrong_kind(node: Node, value: Value, wanted: str) -> InputError:
    """Build the error for an operand or argument of the wrong kind."""
    advice = "Convert the column first."
    if isinstance(value, Basis):
        advice = "Use it as a term of its own."
    elif described(value) in ("dates", "date-times"):
        advice = "Wrap it in as.numeric()."
    return node.span.error(f"`formula` needs {wanted} here, not {described(value)}. {advice}")


def numeric(node: Node, value: Value, *, times: bool = False) -> Numbers:
    """Check for numbers or booleans; with `times`, dates and date-times count too."""
    if isinstance(value, Numbers) and (times or value.meaning not in ("dates", "date-times")):
        return value
    raise wrong_kind(node, value, "numbers")


def single(node: Node, value: Value) -> Numbers | Text | Factor:
    """Check for a value of one column."""
    if isinstance(value, Basis):
        raise wrong_kind(node, value, "one column")
    return value


def aligned(node: Node, *values: Numbers | Text | Factor) -> bool:
    """Check that values combine element by element, and say whether the result is per row."""
    per_row = any(map(is_per_row, values))
    lengths = {len(value.values) for value in values if not is_per_row(value)} - {1}
    if len(lengths) + per_row > 1:
        raise node.span.error(
            "`formula` combines vectors of different lengths, which R would silently recycle. "
            "To test for one of several values, use %in%."
        )
    return per_row


class FormulaCall:
    """One call's arguments, each evaluated only when it is asked for."""

    def __init__(self, node: Node, function: Function, scope: Scope, outermost: bool) -> None:
        self.node, self.scope, self._outermost = node, scope, outermost
        self.arguments: dict[str, Node] = {}
        self.dots: list[Node] = []
        if function.names_dots:
            self.dots = list(node.children)
        else:
            self._match(function.parameters.split())

    def _match(self, parameters: list[str]) -> None:
        leading = list(itertools.takewhile(lambda name: name not in ("...", "|"), parameters))
        parameters = [name for name in parameters if name != "|"]
        given = list(zip(self.node.words, self.node.children, strict=True))
        for word, argument in given:
            if not word:
                continue
            starts = [word] if word in parameters else [p for p in leading if p.startswith(word)]
            if len(starts) != 1:
                hint = suggestion(word, parameters) or f" It takes {quote_list(parameters)}."
                raise self.error(f"has no supported argument {word!r}.{hint}")
            if self.arguments.setdefault(starts[0], argument) is not argument:
                raise self.error(f"is given `{starts[0]}` twice.")
        unnamed = [argument for word, argument in given if not word]
        vacant = [name for name in leading if name not in self.arguments]
        self.arguments.update(zip(vacant, unnamed, strict=False))
        self.dots = unnamed[len(vacant) :]
        if self.dots and "..." not in parameters:
            raise self.error(f"has too many arguments. It takes {quote_list(parameters)}.")

    def error(self, complaint: str) -> InputError:
        """Build an error that points at this call."""
        return self.node.span.error(f"In `formula`, {self.node.name}() {complaint}")

    def has(self, name: str) -> bool:
        """Say whether an argument was given, other than as NULL."""
        return name in self.arguments and self.arguments[name].label != "NULL"

    def value(self, name: str = "x") -> Value:
        """Evaluate a required argument."""
        if not self.has(name):
            raise self.error(f"needs its argument `{name}`.")
        return self.scope.evaluate(self.arguments[name])

    def vector(self, name: str = "x") -> Numbers | Text | Factor:
        """Evaluate an argument of one column, of any kind."""
        value = self.value(name)
        return single(self.arguments[name], value)

    def column(self) -> Numbers | Text | Factor:
        """Evaluate `x`, which must have a value for each row."""
        x = self.vector()
        if not is_per_row(x):
            raise self.error("needs a column, but it is given a constant.")
        return x

    def numbers(self, name: str = "x", *, times: bool = False) -> Numbers:
        """Evaluate a numeric argument."""
        value = self.value(name)
        return numeric(self.arguments[name], value, times=times)

    def finite_columns(self) -> list[FloatArray]:
        """Evaluate `x` and the dots to numbers for each row, none of them infinite."""
        found = self.all_numbers(times=True)
        if not all(value.per_row for value in found):
            raise self.error("needs a column, but it is given a constant.")
        if any(np.isinf(value.values).any() for value in found):
            raise self.error("cannot take infinite values. Drop those rows or replace the values.")
        return [value.values for value in found]

    def all_numbers(self, *, times: bool = False) -> list[Numbers]:
        """Evaluate `x`, if given, and the dots. There must be at least one."""
        nodes = [self.arguments["x"], *self.dots] if self.has("x") else self.dots
        if not nodes:
            raise self.error("needs at least one value.")
        self.scope.check_room(len(nodes), self.node)
        return [numeric(node, self.scope.evaluate(node), times=times) for node in nodes]

    def constants(self, name: str) -> FloatArray:
        """Evaluate an argument to numbers that are the same for all rows."""
        value = self.numbers(name, times=True)
        if value.per_row or np.isnan(value.values).any():
            raise self.error(f"needs constants for `{name}`, with none missing.")
        return value.values

    def number(self, name: str, default: float | None = None) -> float:
        """Evaluate an argument to one finite number."""
        if default is not None and not self.has(name):
            return default
        values = self.constants(name)
        if len(values) != 1 or np.isinf(values[0]):
            raise self.error(f"needs one finite number for `{name}`.")
        return float(values[0])

    def whole(self, name: str, least: int, default: int | None = None) -> int:
        """Evaluate an argument to a whole number."""
        value = self.number(name, default)
        if value < least or value % 1:
            raise self.error(f"needs a whole `{name}` of at least {least}, but it is {value:g}.")
        return int(value)

    def flag(self, name: str, default: bool = False) -> bool:
        """Evaluate an argument to TRUE or FALSE."""
        return bool(self.number(name, float(default)))

    def kept(self, learn: Callable[[], T]) -> T:
        """Learn something that R's `predict` keeps, provided the call is a variable on its own."""
        is_kept = self._outermost and self.node.name not in _NOT_RECOGNISED
        return self.scope.learnt(self.node, learn, is_kept)

    def forgotten(self, learn: Callable[[], T]) -> T:
        """Learn something that R's `predict` works out afresh from the new rows."""
        return self.scope.learnt(self.node, learn, False)
