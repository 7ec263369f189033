"""A saved formula as text, for our own parser and its allow-list."""

from pycaretfolds.core.errors import InputError
from pycaretfolds.files.r_objects import RValue
from pycaretfolds.formula.syntax import quoted, spelt_name
from pycaretfolds.saved.from_r.parts import Part

# R's operators, from the loosest to the tightest. "%%" stands for all of its form.
_ORDER = ("~", "| ||", "& &&", "!", "== != < > <= >=", "+ -", "* /", "%%", ":", "sign", "^", "::")
_RANKS = {operator: rank for rank, group in enumerate(_ORDER) for operator in group.split()}
_TIGHTEST = len(_ORDER)


def deparsed(expression: RValue, least_rank: int = 0) -> str:
    """Write an expression, in brackets if its operator is looser than `least_rank`."""
    if expression.type == "symbol":
        return spelt_name(expression.content)
    if expression.type != "language":
        return _constant(expression)
    rank = _rank(expression)
    if rank == _TIGHTEST:
        return _call(expression)
    if len(expression.content) == 2:
        operator, operand = expression.content
        return f"{operator.content}{deparsed(operand, rank)}"
    # A long formula nests once for each term, so a run of operators is a loop.
    pieces, groups_left = [], rank != _RANKS["^"]
    while True:
        operator, expression, right = expression.content
        gap = "" if operator.content == "::" else " "
        pieces.append(f"{gap}{operator.content}{gap}{deparsed(right, rank + groups_left)}")
        if not (groups_left and _rank(expression) == rank and len(expression.content) == 3):
            break
    text = deparsed(expression, rank + (not groups_left)) + "".join(reversed(pieces))
    return f"({text})" if rank < least_rank else text


def _rank(expression: RValue) -> int:
    if expression.type != "language" or expression.content[0].type != "symbol":
        return _TIGHTEST
    name, operands = expression.content[0].content, len(expression.content) - 1
    if operands == 1 and name in ("+", "-", "!", "~"):
        return _RANKS["sign" if name in "+-" else name]
    if operands != 2 or name == "sign":
        return _TIGHTEST
    return _RANKS.get("%%" if name in ("%in%", "%/%") else name, _TIGHTEST)


def _call(call: RValue) -> str:
    function, *arguments = call.content
    names = call.attribute("names")[1:] or [""] * len(arguments)
    written = ", ".join(
        (f"{spelt_name(name)} = " if name else "") + deparsed(argument)
        for name, argument in zip(names, arguments, strict=True)
    )
    is_bracket = function.type == "symbol" and function.content == "("
    return f"{'' if is_bracket else deparsed(function)}({written})"


def _constant(constant: RValue) -> str:
    if constant.type == "NULL":
        return "NULL"
    if constant.type not in ("logical", "integer", "double", "character") or constant.attributes:
        raise InputError(f"Its formula holds an R object of type {constant.type}, not plain code.")
    written = [_value(value) for value in Part(constant).values]
    return written[0] if len(written) == 1 else f"c({', '.join(written)})"


def _value(value: str | bool | float | None) -> str:
    if isinstance(value, str):
        return quoted(value, '"')
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int):
        return f"{value}L"
    return repr(value).replace("inf", "Inf").replace("nan", "NA").replace("None", "NA")
