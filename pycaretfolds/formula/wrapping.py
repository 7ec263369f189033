"""Formulas and calls on several lines, broken where R's `deparse` breaks them."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial

from pycaretfolds.formula.parser import UNSPACED, parse
from pycaretfolds.formula.syntax import Node, spelt_name

_CUTOFF = 60
_WIDE_INDENTS = 4


def wrapped_formula(formula: str) -> str:
    """Write a formula as R prints it."""
    writer = _Writer()
    writer.formula(formula)
    return "\n".join(writer.lines)


def wrapped_call(function: str, formula: str, arguments: Mapping[str, str]) -> str:
    """Write a call whose first argument is a formula. The others are expressions in R."""
    writer = _Writer()
    others = [(name, partial(writer.expression, text)) for name, text in arguments.items()]
    writer.call(function, [("formula", partial(writer.formula, formula)), *others])
    return "\n".join(writer.lines)


class _Writer:
    """A line that is past the cutoff ends after the next comma or spaced operator."""

    def __init__(self) -> None:
        self.lines = [""]
        self._depth = 0

    def add(self, text: str) -> None:
        self.lines[-1] += text

    def formula(self, formula: str) -> None:
        left, right = parse(formula)
        if left is None:
            self.add("~")
            self._node(right)
        else:
            self._node(left)
            self._operand("~", right)

    def expression(self, text: str) -> None:
        self._node(parse(f"~{text}")[1])

    def call(self, function: str, arguments: Iterable[tuple[str, Callable[[], None]]]) -> None:
        depth = self._depth
        self.add(f"{function}(")
        for position, (name, write) in enumerate(arguments):
            if position:
                self.add(", ")
                self._break_if_long(depth + 1)
            self.add(f"{spelt_name(name)} = " if name else "")
            write()
        self.add(")")
        self._depth = depth

    def _node(self, node: Node) -> None:
        if node.kind == "chain":
            self._node(node.children[0])
            for operator, operand in zip(node.words, node.children[1:], strict=True):
                self._operand(operator, operand)
        elif node.kind == "call":
            writers = (partial(self._node, child) for child in node.children)
            self.call(node.name, zip(node.words, writers, strict=True))
        elif node.kind in ("group", "prefix"):
            self.add(node.name or "(")
            self._node(node.children[0])
            self.add("" if node.name else ")")
        else:
            self.add(node.label)

    def _operand(self, operator: str, operand: Node) -> None:
        depth = self._depth
        self.add(operator if operator in UNSPACED else f" {operator} ")
        if operator not in (*UNSPACED, "%in%"):
            self._break_if_long(depth + 1)
        self._node(operand)
        self._depth = depth

    def _break_if_long(self, depth: int) -> None:
        if len(self.lines[-1]) > _CUTOFF:
            self._depth = depth
            self.lines.append("  " * (depth + min(depth, _WIDE_INDENTS)))
