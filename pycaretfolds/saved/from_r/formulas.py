"""A saved `terms` object: its variables, their kinds and levels, and the bases that they learnt."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pycaretfolds.core.errors import InputError, gathering_warnings
from pycaretfolds.formula.calls import Memory
from pycaretfolds.formula.coding import layout_of
from pycaretfolds.formula.design import Encoder
from pycaretfolds.formula.interpreter import Interpreter, function_of
from pycaretfolds.formula.polynomials import Recurrence
from pycaretfolds.formula.syntax import Node
from pycaretfolds.formula.terms import Terms, terms_without_table
from pycaretfolds.formula.values import Numbers, Text, Value
from pycaretfolds.models.direct.variables import VariableReader
from pycaretfolds.rbase.factor import Factor
from pycaretfolds.saved.from_r.deparsing import deparsed
from pycaretfolds.saved.from_r.parts import Part, bare, check_same, factor_with

_NUMBERS, _TEXT = Numbers(np.zeros(0)), Text(pd.Series([], dtype=object))
_BOOLEANS = Numbers(np.zeros(0), "booleans")
_LABELLED = ("factor", "ordered", "character")
_MAKING_FACTORS = ("factor", "as.factor", "ordered", "as.ordered", "relevel", "as.character")


@dataclass(frozen=True, eq=False)
class SavedFormula:
    """`classes` has R's word for the kind of each of `terms.variables`, and `levels` theirs."""

    terms: Terms
    memory: Memory
    classes: tuple[str, ...]
    levels: Mapping[int, Factor]

    @classmethod
    def of(cls, saved: Part, xlevels: Part, table: pd.DataFrame | None = None) -> "SavedFormula":
        """Read it. `table` has whichever columns R kept, with all their rows or with none."""
        terms = terms_without_table(deparsed(saved.value))
        calls = list(saved.attribute("predvars") or saved.attribute("variables"))[1:]
        classes = saved.attribute("dataClasses")
        known = {bare(name): part.values for name, part in xlevels.items().items()}
        in_r = list(saved.attribute("variables"))[1:]
        labels = [terms_without_table(f"~{deparsed(one.value)}").variables[0].label for one in in_r]
        check_same("variables", [node.label for node in terms.variables], labels)
        levels = {}
        for at, (name, kind) in enumerate(zip(classes.names, classes.values, strict=True)):
            if at in terms.predictors and kind in _LABELLED:
                if not isinstance(next(iter(known.get(bare(name), ())), 0), str | None):
                    raise InputError(
                        f"R did not save the levels of {name!r}. "
                        "Make it an unordered factor, or pass x and y."
                    )
                levels[at] = factor_with(known[bare(name)], kind == "ordered")
        formula = cls(terms, Memory(), classes.values, levels)
        formula._remember(calls, pd.DataFrame() if table is None else table)
        return formula

    def encoder(self, contrasts: Part) -> Encoder:
        """Return the means to make the model matrix."""
        levels = dict(self.levels)
        for at in self.terms.predictors:
            if self.classes[at] == "logical":
                levels[at] = Factor(np.zeros(0, np.int32), ("FALSE", "TRUE"), (False, True))
        variables = self.terms.variables
        check_contrasts(contrasts, [variables[at].label for at in levels if levels[at].ordered])
        return Encoder(self.terms, self.memory, levels, layout_of(self.terms, levels))

    def variable_reader(self) -> VariableReader:
        """Return the means to make the columns that trees take."""
        return VariableReader(self.terms, self.memory, self.levels)

    def _remember(self, calls: list[Part], table: pd.DataFrame) -> None:
        """Fill `memory` from the table as far as it goes, and then from what R noted."""
        scope, variables = Interpreter(table), self.terms.variables
        first = int(self.terms.response is not None)
        for node in variables[first:]:
            for part in node.walk():
                if part.kind == "call":
                    function_of(part)
                elif part.kind == "name" and part.name in table:
                    scope.variable(part)
            if len(table) and set(node.columns()) & set(table.columns):
                with gathering_warnings():  # R gave them when it trained
                    scope.variable(node)
        self.memory.kinds.update(scope.memory.kinds)
        self.memory.states.update(scope.memory.states)
        for at in sorted(range(first, len(variables)), key=lambda at: variables[at].kind != "name"):
            node = variables[at]
            if node.kind == "name" and node.name not in self.memory.kinds:
                self.memory.kinds[node.name] = self._kind_of_column(at)
            for name, kind in _likely_kinds(node, self.levels.get(at)).items():
                self.memory.kinds.setdefault(name, kind)
            if node.kind == "call" and (state := _state(node, calls[at])) is not None:
                self.memory.states[node.label, True] = state

    def _kind_of_column(self, at: int) -> Value:
        kind = self.classes[at]
        if kind in ("numeric", "nmatrix.1", "logical"):
            return _BOOLEANS if kind == "logical" else _NUMBERS
        if at not in self.terms.predictors or kind == "character":
            return _TEXT
        if at in self.levels:
            return self.levels[at]
        raise InputError(
            f"{self.terms.variables[at].label} was a matrix, a date or the like, and R did not "
            "save which. Convert it to plain columns before fitting."
        )


def check_contrasts(contrasts: Part, ordered: Sequence[str]) -> None:
    """Refuse any but R's default coding of these ordered factors, and of the others."""
    for name, coding in contrasts.items().items():
        if coding.one != ("contr.poly" if bare(name) in map(bare, ordered) else "contr.treatment"):
            raise InputError(f"{name!r} has other contrasts than R's default ones.")


def _likely_kinds(node: Node, levels: Factor | None) -> dict[str, Value]:
    """R does not note what the columns inside a call held. A wrong guess ends in an error."""
    if levels is not None and node.name in _MAKING_FACTORS:
        numbers = pd.to_numeric(pd.Series(levels.levels), errors="coerce")
        spelt_in_full = not any("e" in level for level in levels.levels)
        kind: Value = Numbers(np.zeros(0), integer=spelt_in_full)
        if numbers.isna().any():
            kind = _BOOLEANS if levels.levels == ("FALSE", "TRUE") else _TEXT
        if node.children[0].kind == "name" or node.children[0].name in _MAKING_FACTORS:
            return dict.fromkeys(node.children[0].columns()[:1], kind)
    kinds: dict[str, Value] = dict.fromkeys(node.columns(), _NUMBERS)
    for part in node.walk():
        if part.kind == "chain" and part.words[0] in ("==", "!=", "%in%"):
            left, right = part.children[:2]
            if left.kind == "name" and any(isinstance(one.constant, str) for one in right.walk()):
                kinds[left.name] = _TEXT
    return {name: kind for name, kind in kinds.items() if name not in ("pi", "T", "F")}


def _state(node: Node, call: Part) -> Any:
    """Return what a basis learnt, from the arguments that R added to its call."""
    name = node.name.rpartition("::")[2]
    if name == "poly" and (coefs := call["coefs"]):
        return tuple(map(_recurrence, [coefs] if coefs["alpha"] else coefs))
    if name in ("ns", "bs") and call["Boundary.knots"].values:
        low, high = np.sort(call["Boundary.knots"].numbers(2))
        return np.r_[low, np.sort(call["knots"].numbers(-1)), high]
    learnt = [call[part].value.type in ("double", "integer") for part in ("center", "scale")]
    if node.name == "scale" and any(learnt):  # R adds no number for a part that is FALSE
        return call["center"].one if learnt[0] else 0.0, call["scale"].one if learnt[1] else 1.0
    return None


def _recurrence(coefs: Part) -> Recurrence:
    shifts = coefs["alpha"].numbers()
    squares = coefs["norm2"].numbers(len(shifts) + 2)
    return Recurrence(float(shifts[0]), shifts - shifts[0], np.sqrt(squares[1:] / squares[:-1]))
