"""Formulas made from formulas: the dot written out, and R's `update.formula`."""

from collections.abc import Iterator, Sequence

from pycaretfolds.core.arguments import argument_error
from pycaretfolds.formula.parser import parse
from pycaretfolds.formula.syntax import Node, spelt_name
from pycaretfolds.formula.terms import Terms, terms_without_table


def without_dot(formula: str, columns: Sequence[str]) -> str:
    """Write `.` out as the columns that it stands for, as R's `formula(model)` shows it."""
    left, right = parse(formula)
    on_the_left = set(left.columns() if left else ())
    others = [spelt_name(name) for name in columns if name not in on_the_left]
    written = _dots_replaced(right, " + ".join(others) or "1", is_compound=len(others) > 1)
    return _joined(_label(left), written)


def updated(formula: str, change: object) -> str:
    """Apply a change such as ". ~ . - x" to a formula that has no dot, and list the terms left."""
    if not isinstance(change, str):
        raise argument_error("formula", 'text such as ". ~ . - x"', change)
    (old_left, old_right), (left, right) = parse(formula), parse(change)
    response = _label(old_left)
    if left is not None:
        is_compound = old_left is not None and old_left.kind == "chain"
        response = _dots_replaced(left, response or ".", is_compound)
    terms = terms_without_table(_joined(response, _dots_replaced(right, old_right.label, True)))
    return _joined(_label(terms.response), _listed(terms))


def _listed(terms: Terms) -> str:
    labels = [*map(terms.label_of, terms.terms), *(terms.label_of([at]) for at in terms.offsets)]
    return (" + ".join(labels) or "1") + ("" if terms.intercept else " - 1")


def _label(node: Node | None) -> str | None:
    return None if node is None else node.label


def _joined(left: str | None, right: str) -> str:
    return f"~{right}" if left is None else f"{left} ~ {right}"


def _dots_replaced(node: Node, text: str, is_compound: bool) -> str:
    source, pieces, done = node.span.text, [], node.span.start
    for dot, is_operand in _dots(node, False):
        pieces += [
            source[done : dot.span.start],
            f"({text})" if is_compound and is_operand else text,
        ]
        done = dot.span.end
    return "".join([*pieces, source[done : node.span.end]])


def _dots(node: Node, is_operand: bool) -> Iterator[tuple[Node, bool]]:
    """Find each dot, and say whether a sum in its place would need brackets."""
    if node.kind == "dot":
        yield node, is_operand
    for position, child in enumerate(node.children):
        starts_a_sum = node.kind == "chain" and position == 0 and node.words[0] == "+"
        yield from _dots(child, node.kind in ("chain", "prefix") and not starts_a_sum)
