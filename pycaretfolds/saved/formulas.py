"""A formula as a file has it: the text of its variables, and what the training rows taught."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from pycaretfolds.formula.calls import Memory
from pycaretfolds.formula.coding import Part
from pycaretfolds.formula.design import Encoder
from pycaretfolds.formula.parser import parse
from pycaretfolds.formula.syntax import Node, name_node
from pycaretfolds.formula.terms import Terms
from pycaretfolds.formula.values import Meaning, Numbers, Text
from pycaretfolds.rbase.factor import Factor


@dataclass(frozen=True)
class StoredTerms:
    """Each of `variables` is a column's name, or text to parse if it is among the `computed`."""

    formula: str
    has_response: bool
    variables: list[str]
    computed: list[int]
    terms: list[list[int]]
    offsets: list[int]
    intercept: bool

    @classmethod
    def of(cls, terms: Terms) -> Self:
        return cls(
            terms.formula,
            terms.response is not None,
            [_text(node) for node in terms.variables],
            [at for at, node in enumerate(terms.variables) if node.kind != "name"],
            list(map(list, terms.terms)),
            list(terms.offsets),
            terms.intercept,
        )

    def restored(self) -> Terms:
        computed = set(self.computed)
        nodes = tuple(
            parse(f"~{text}")[1] if at in computed else name_node(text)
            for at, text in enumerate(self.variables)
        )
        response, terms = nodes[0] if self.has_response else None, tuple(map(tuple, self.terms))
        return Terms(self.formula, response, nodes, terms, tuple(self.offsets), self.intercept)


def _text(node: Node) -> str:
    """Return it as it was typed, since its label rounds numbers to 15 digits."""
    if node.kind == "name":
        return node.name
    return node.span.text[node.span.start : node.span.end] or node.label


@dataclass(frozen=True)
class StoredEncoder:
    """`levels` are by position among the variables. `coding` lists each term's variables, and
    whether a factor gets contrasts there or a column for every level.
    """

    terms: Terms
    learnt: Memory
    levels: Mapping[int, Factor]
    coding: list[list[tuple[int, bool]]]

    @classmethod
    def of(cls, encoder: Encoder) -> Self:
        coding = [[(part.position, part.contrasted) for part in term] for term in encoder.layout]
        return cls(encoder.terms, encoder.memory, encoder.levels, coding)

    def restored(self) -> Encoder:
        layout = tuple(tuple(Part(*part) for part in term) for term in self.coding)
        return Encoder(self.terms, self.learnt, self.levels, layout)


@dataclass(frozen=True)
class StoredNumbers:
    """The kind of a column that R holds as numbers."""

    meaning: Meaning
    integer: bool
    unit: str | None

    @classmethod
    def of(cls, kind: Numbers) -> Self:
        return cls(kind.meaning, kind.integer, kind.unit)

    def restored(self) -> Numbers:
        return Numbers(np.zeros(0), self.meaning, integer=self.integer, unit=self.unit)


@dataclass(frozen=True)
class StoredText:
    """The kind of a column of text."""

    @classmethod
    def of(cls, kind: Text) -> Self:
        return cls()

    def restored(self) -> Text:
        return Text(pd.Series([], dtype=object))
