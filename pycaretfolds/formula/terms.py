"""R's term algebra: from `y ~ (a + b)^2 - 1` to variables, terms and an intercept."""

import functools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import pandas as pd

from pycaretfolds.core.arguments import argument_error
from pycaretfolds.core.errors import InputError
from pycaretfolds.core.tables import column_names
from pycaretfolds.formula.limits import MOST_STEPS, MOST_TERMS
from pycaretfolds.formula.parser import parse
from pycaretfolds.formula.syntax import DOT, Node, columns_used, name_node

#: A term is a set of positions in `Terms.variables`. A dict of them is an ordered set.
_Term = frozenset[int]
_Sum = dict[_Term, None]

_ALGEBRA = frozenset(("+", "-", "*", "/", ":", "^", "%in%"))


@dataclass(frozen=True, eq=False)
class Terms:
    """What R's `terms` finds.

    `variables` are in order of first appearance, a response first, and include any removed with
    `-`. `terms` and `offsets` hold positions in it. Terms of fewer variables come first.
    """

    formula: str
    response: Node | None
    variables: tuple[Node, ...]
    terms: tuple[tuple[int, ...], ...]
    offsets: tuple[int, ...]
    intercept: bool

    @functools.cached_property
    def predictors(self) -> tuple[int, ...]:
        """Positions of the variables that make columns."""
        return tuple(sorted({at for term in self.terms if not self.drops(term) for at in term}))

    @property
    def columns(self) -> list[str]:
        """The names that its variables mention, once each."""
        return columns_used(self.variables)

    @functools.cached_property
    def plain_names(self) -> tuple[str, ...] | None:
        """The response and the predictors, if each predictor is just a column and a term."""
        is_sum = self.terms == tuple((at,) for at in range(1, len(self.variables)))
        if self.response is None or not self.terms or not is_sum:
            return None
        are_names = all(node.kind == "name" for node in self.variables)
        return tuple(node.name for node in self.variables) if are_names else None

    def label_of(self, term: Iterable[int]) -> str:
        """Write a term as R does."""
        return ":".join(self.variables[at].label for at in term)

    def drops(self, term: tuple[int, ...]) -> bool:
        """Say whether this term is just the response, which gets no column."""
        return self.response is not None and term == (0,)


def terms_of_formula(formula: str, data: pd.DataFrame) -> Terms:
    """Expand a formula; `.` stands for the table's other columns."""
    if not isinstance(formula, str):
        raise argument_error("formula", 'text such as "y ~ x"', formula)
    return _terms(formula, None, tuple(column_names(data)))


def terms_without_table(formula: str) -> Terms:
    """Expand a formula that has no `.`."""
    return _terms(formula, None, ())


def terms_of_columns(response: str | None, data: pd.DataFrame) -> Terms:
    """Expand `response ~ .` without parsing any text."""
    return _terms(None, response, tuple(column_names(data)))


@functools.lru_cache(maxsize=32)
def _terms(text: str | None, response: str | None, columns: tuple[str, ...]) -> Terms:
    left, right = None if response is None else name_node(response), DOT
    if text is not None:
        left, right = parse(text)
    algebra = _Algebra(left, columns)
    found = algebra.expand(right, True)
    variables = tuple(algebra.variables)
    offsets = [
        at
        for at, node in enumerate(variables)
        if node.kind == "call" and node.name == "offset" and node is not left
    ]
    terms = [tuple(sorted(term)) for term in found if term.isdisjoint(offsets)]
    formula = f"{left.label} ~ {right.label}" if left else f"~{right.label}"
    ordered = tuple(sorted(terms, key=len))
    return Terms(formula, left, variables, ordered, tuple(offsets), algebra.intercept)


class _Algebra:
    def __init__(self, response: Node | None, columns: Sequence[str]) -> None:
        self.variables = [response] if response else []
        self.intercept = True
        self._positions = {response.label: 0} if response else {}
        on_the_left = set(response.columns() if response else ())
        self._others = [name for name in columns if name not in on_the_left]
        self._response = response
        self._steps = 0

    def expand(self, node: Node, adding: bool) -> _Sum:
        """Return a node's terms. `adding` is False under a minus, where 1 and 0 swap meanings."""
        if node.kind == "dot":
            return self._distinct(self._dot, node)
        if node.kind == "constant":
            self._set_intercept(node, adding)
            return {}
        if node.kind == "group" or (node.kind, node.name) == ("prefix", "+"):
            return self.expand(node.children[0], adding)
        if (node.kind, node.name) == ("prefix", "-"):
            self.expand(node.children[0], not adding)
            return {}
        if node.kind == "chain" and _ALGEBRA.issuperset(node.words):
            return self._chain(node, adding)
        if node.kind == "chain" and "%in%" in node.words:
            raise node.span.error("`formula` mixes %in% with arithmetic. Wrap it in I().")
        return {self._variable(node): None}

    @functools.cached_property
    def _dot(self) -> list[_Term]:
        if len(self._others) > MOST_TERMS:
            raise InputError(
                f"A model may have at most {MOST_TERMS:,} terms, but the data has "
                f"{len(self._others):,} predictors. Select fewer columns first."
            )
        for call in self._response.walk() if self._response else ():
            if call.kind == "call" and call.name in self._others:
                raise call.span.error(
                    f"R would silently leave column {call.name!r} out of `.`, as the response "
                    "calls a function of that name. Rename the column."
                )
        return [self._variable(name_node(name)) for name in self._others]

    def _variable(self, node: Node) -> _Term:
        position = self._positions.setdefault(node.label, len(self.variables))
        if position == len(self.variables):
            self.variables.append(node)
        return frozenset((position,))

    def _set_intercept(self, node: Node, adding: bool) -> None:
        if node.constant in (0, 1):
            self.intercept = bool(node.constant) == adding
        elif node.label != "NULL":
            is_text = isinstance(node.constant, str)
            advice = "Quote a name with backticks." if is_text else "Wrap arithmetic in I()."
            raise node.span.error(f"`formula` can have only 0 or 1 as a constant term. {advice}")

    def _chain(self, node: Node, adding: bool) -> _Sum:
        left = self.expand(node.children[0], adding)
        for operator, operand in zip(node.words, node.children[1:], strict=True):
            if operator == "^":
                return self._power(left, operand, node)
            right = self.expand(operand, adding != (operator == "-"))
            if operator == "-":
                for term in right:
                    left.pop(term, None)
            elif operator == "+":
                left |= right
                self._check_size(left, node)
            else:
                left = self._combined(operator, left, right, node)
        return left

    def _combined(self, operator: str, left: _Sum, right: _Sum, node: Node) -> _Sum:
        if (right and not left) or (left and not right and operator == ":"):
            raise node.span.error(
                f"`formula` has no term on one side of {operator}, so R would silently drop the "
                "other side too. Remove the empty side, or wrap arithmetic in I()."
            )
        if operator == ":":
            return self._product(left, right, node)
        if operator == "%in%":
            return self._product(left, [frozenset().union(*right)], node)
        if operator == "/":
            nested = self._product([frozenset().union(*left)], right, node)
            return self._distinct([*left, *nested], node)
        return self._distinct([*left, *right, *self._product(left, right, node)], node)

    def _power(self, base: _Sum, exponent: Node, node: Node) -> _Sum:
        power = exponent.constant
        if not isinstance(power, int | float) or not 2 <= power < 2**31:
            raise exponent.span.error(
                "`formula` needs a number of at least 2 after ^, which crosses terms. "
                "For a power of a variable, write I(x^0.5)."
            )
        result = base
        for _ in range(int(power) - 1):
            previous, result = result, self._product(base, result, node)
            if list(result) == list(previous):
                break
        return result

    def _product(self, left: Iterable[_Term], right: Iterable[_Term], node: Node) -> _Sum:
        result: _Sum = {}
        for first in left:
            result |= self._distinct([first | second for second in right], node)
            self._check_size(result, node)
        return result

    def _distinct(self, terms: Sequence[_Term], node: Node) -> _Sum:
        self._steps += sum(map(len, terms))
        result = dict.fromkeys(terms)
        self._check_size(result, node)
        return result

    def _check_size(self, terms: _Sum, node: Node) -> None:
        if len(terms) > MOST_TERMS:
            excess = f"to more than {MOST_TERMS:,} terms"
        elif self._steps > MOST_STEPS:
            excess = f"in more than {MOST_STEPS:,} steps"
        else:
            return
        raise node.span.error(
            f"`formula` expands {excess}, which is the limit. "
            "Lower the power, or list the interactions you need."
        )
