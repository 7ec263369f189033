"""Parse a formula by R's grammar and operator precedence."""

import functools
from dataclasses import replace

from pycaretfolds.core.errors import InputError
from pycaretfolds.formula.limits import MOST_CHARACTERS, MOST_DEPTH
from pycaretfolds.formula.syntax import CONSTANTS, Node, Span, name_node, quoted, spelt_name
from pycaretfolds.formula.tokens import Token, tokens
from pycaretfolds.rbase.formatting import as_character

_OR, _AND, _NOT, _COMPARISON, _SUM, _PRODUCT, _SPECIAL, _COLON, _SIGN, _POWER = range(1, 11)
_INFIX = {
    "|": _OR,
    "&": _AND,
    **dict.fromkeys(("<", ">", "<=", ">=", "==", "!="), _COMPARISON),
    **dict.fromkeys("+-", _SUM),
    **dict.fromkeys("*/", _PRODUCT),
    **dict.fromkeys(("%%", "%/%", "%in%"), _SPECIAL),
    ":": _COLON,
    "^": _POWER,
}
_PREFIX = {"!": _NOT, "+": _SIGN, "-": _SIGN}
UNSPACED = ("/", "^", ":", "%%", "%/%")
_ADVICE = {
    "&&": "Use &, which works row by row.",
    "||": "Use |, which works row by row.",
    "<-": "To compare with a negative number, add a space: x < -1.",
    "=": "To compare, use ==.",
    "~": "A formula has one ~.",
}


@functools.lru_cache(maxsize=32)
def parse(formula: str) -> tuple[Node | None, Node]:
    """Return the two sides of a formula; the left is None if it starts with `~`."""
    if len(formula) > MOST_CHARACTERS:
        raise InputError(
            f"`formula` may have at most {MOST_CHARACTERS:,} characters, but it has "
            f"{len(formula):,}. Select the columns first and write `y ~ .`."
        )
    return _Parser(formula).sides()


def columns_mentioned(formula: str) -> set[str]:
    """Return the columns that a formula names, with "." if it brings in the rest."""
    pending, names = [node for node in parse(formula) if node is not None], set()
    while pending:
        node = pending.pop()
        if node.kind in ("name", "dot"):
            names.add(node.name or ".")
        pending += node.children
    return names


class _Parser:
    def __init__(self, formula: str) -> None:
        self._formula = formula
        self._tokens = list(tokens(formula))
        self._position = 0

    def sides(self) -> tuple[Node | None, Node]:
        if not any(token[:2] == ("symbol", "~") for token in self._tokens):
            whole = Span(self._formula, 0, len(self._formula))
            raise whole.error('`formula` must have a ~, as in "y ~ x", but it has none.')
        left = None if self._symbol() == "~" else self._expression(_OR, 0)
        self._expect("~")
        right = self._expression(_OR, 0)
        if self._next().kind != "end":
            raise self._unexpected("an operator")
        return left, right

    def _next(self, ahead: int = 0) -> Token:
        return self._tokens[min(self._position + ahead, len(self._tokens) - 1)]

    def _symbol(self, ahead: int = 0) -> str:
        token = self._next(ahead)
        return token.text if token.kind == "symbol" else ""

    def _take(self) -> Token:
        self._position += 1
        return self._tokens[self._position - 1]

    def _expect(self, symbol: str) -> None:
        if self._symbol() != symbol:
            raise self._unexpected(f"an operator or {symbol}")
        self._take()

    def _unexpected(self, wanted: str) -> InputError:
        token = self._next()
        found = "it ends" if token.kind == "end" else f"it has {token.text[:40]!r}"
        advice = _ADVICE.get(self._symbol(), "")
        if token.kind in ("name", "number"):
            advice = "Put a name with spaces or a leading digit in backticks."
        elif self._symbol().startswith("%"):
            advice = "Of R's %operators%, only %%, %/% and %in% are supported."
        return token.span.error(f"`formula` needs {wanted} here, but {found}. {advice}".strip())

    def _since(self, start: Span) -> Span:
        return Span(self._formula, start.start, self._tokens[self._position - 1].span.end)

    def _check_depth(self, depth: int) -> None:
        if depth > MOST_DEPTH:
            raise self._next().span.error(
                f"`formula` may nest at most {MOST_DEPTH} deep, but it nests deeper. "
                "Compute the inner part as a column first."
            )

    def _parent(self, node: Node, *children: Node) -> Node:
        depth = 1 + max((child.depth for child in children), default=0)
        self._check_depth(depth)
        return replace(node, span=self._since(node.span), children=children, depth=depth)

    def _expression(self, weakest: int, depth: int) -> Node:
        """Parse as far as operators bind at least as tightly as `weakest`."""
        self._check_depth(depth)
        node = self._operand(depth)
        while (strength := _INFIX.get(self._symbol(), 0)) >= weakest:
            operators: list[str] = []
            operands, label = [node], [node.label]
            while _INFIX.get(self._symbol()) == strength:
                if operators and strength == _COMPARISON:
                    raise self._next().span.error(
                        "`formula` cannot chain comparisons. Join them with &: a < x & x < b."
                    )
                operator = self._take().text
                # Only ^ groups from the right.
                operand = self._expression(min(strength + 1, _POWER), depth + 1)
                operators.append(operator)
                operands.append(operand)
                label += [operator if operator in UNSPACED else f" {operator} ", operand.label]
            chain = Node("chain", "".join(label), node.span, words=tuple(operators))
            node = self._parent(chain, *operands)
        return node

    def _operand(self, depth: int) -> Node:
        symbol = self._symbol()
        if self._next().kind == "end" or symbol not in ("", "(", *_PREFIX):
            raise self._unexpected("a name or a value")
        kind, text, span = self._take()
        if symbol == "(":
            inner = self._expression(_OR, depth + 1)
            self._expect(")")
            return self._parent(Node("group", f"({inner.label})", span), inner)
        if symbol:
            inner = self._expression(_PREFIX[symbol], depth + 1)
            return self._parent(Node("prefix", symbol + inner.label, span, symbol), inner)
        if kind == "number":
            return _number(text, span)
        if kind == "string":
            return Node("constant", quoted(text, '"'), span, constant=text)
        if kind == "constant":
            return Node("constant", text, span, constant=CONSTANTS[text])
        if self._symbol() == "::" and self._next(1).kind == "name":
            self._take()
            return self._call(f"{text}::{self._take().text}", span, depth)
        if self._symbol() == "(":
            return self._call(text, span, depth)
        return Node("dot", ".", span) if text == "." else name_node(text, span)

    def _call(self, function: str, span: Span, depth: int) -> Node:
        self._expect("(")
        names: list[str] = []
        arguments: list[Node] = []
        while self._symbol() != ")":
            if arguments:
                if self._symbol() != ",":
                    raise self._unexpected("a comma or )")
                self._take()
            is_named = self._next().kind in ("name", "string") and self._symbol(1) == "="
            names.append(self._take().text if is_named else "")
            self._position += is_named
            arguments.append(self._expression(_OR, depth + 1))
        self._take()
        written = ", ".join(
            f"{spelt_name(name)} = {argument.label}" if name else argument.label
            for name, argument in zip(names, arguments, strict=True)
        )
        call = Node("call", f"{function}({written})", span, function, words=tuple(names))
        return self._parent(call, *arguments)


def _number(text: str, span: Span) -> Node:
    digits = text.removesuffix("L")
    value = float.fromhex(digits) if digits[:2] in ("0x", "0X") else float(digits)
    is_integer = digits != text and value.is_integer() and value < 2**31
    constant = int(value) if is_integer else value
    return Node("constant", as_character(constant), span, constant=constant)
