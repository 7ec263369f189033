"""Split a formula's text into R's tokens."""

import re
import sys
from collections.abc import Iterator
from typing import NamedTuple

from pycaretfolds.formula.syntax import CONSTANTS, ESCAPES, Span, is_name

_TOKEN = re.compile(
    r"""
      (?P<space>\s+|\#[^\n]*)
    | (?P<number>(?:0[xX][0-9a-fA-F]{1,16}|(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?)L?)
    | (?P<word>(?:[\w.]|[^\x00-\x7f\s])+)
    | (?P<name>`(?:[^`\\]|\\.)*+`)
    | (?P<string>"(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+')
    | (?P<symbol>%[^%\n]*%|\*\*|::|<-|->|&&|\|\||[<>=!]=|[-+*/^:~<>=!&|(),])
    """,
    re.VERBOSE | re.DOTALL,
)
_ESCAPE = re.compile(
    r"\\(?:([0-7]{1,3})|(x[0-9a-fA-F]{1,2}|[uU]\{[0-9a-fA-F]{1,8}\}"
    r"|u[0-9a-fA-F]{1,4}|U[0-9a-fA-F]{1,8})|(.))",
    re.DOTALL,
)
_ADVICE = {
    **dict.fromkeys("`\"'", "It is never closed."),
    **dict.fromkeys("$[@", "Name columns on their own, as in `y ~ x`."),
    "%": "The remainder is %%.",
}
_USE_BACKTICKS = "Put an unusual column name in backticks."


class Token(NamedTuple):
    """`kind` is number, constant, name, string, symbol or end. `text` has no quotes or escapes."""

    kind: str
    text: str
    span: Span


def tokens(formula: str) -> Iterator[Token]:
    """Yield the tokens, then one of kind "end"."""
    position = 0
    while position < len(formula):
        match = _TOKEN.match(formula, position)
        if match is None:
            character = formula[position]
            raise Span(formula, position, position + 1).error(
                f"`formula` cannot have {character!r} here. "
                + _ADVICE.get(character, _USE_BACKTICKS)
            )
        kind, text, span = str(match.lastgroup), match[0], Span(formula, *match.span())
        position = match.end()
        if kind in ("name", "string"):
            yield Token(kind, _unescaped(text[1:-1], span), span)
        elif kind == "word":
            if text not in CONSTANTS and not is_name(text):
                raise span.error(f"`formula` has a word that is no name in R. {_USE_BACKTICKS}")
            yield Token("constant" if text in CONSTANTS else "name", text, span)
        elif kind != "space":
            yield Token(kind, "^" if text == "**" else text, span)
    yield Token("end", "", Span(formula, position, position))


def _unescaped(text: str, span: Span) -> str:
    def character(match: re.Match[str]) -> str:
        octal, hexadecimal, letter = match.groups()
        if letter is None:
            code = int(octal, 8) if octal else int(hexadecimal.strip("xuU{}"), 16)
            if 0 < code <= sys.maxunicode:
                return chr(code)
        elif letter in ESCAPES or letter in "`\"' \n":
            return ESCAPES.get(letter, letter)
        raise span.error(f"`formula` has an unknown escape, {match[0]}. Write a backslash twice.")

    return _ESCAPE.sub(character, text)
