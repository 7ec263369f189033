"""A formula's variables as they are, with codes for factors: what trees take instead of dummies."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pycaretfolds.core.arrays import BoolArray, FloatArray
from pycaretfolds.core.errors import InputError, quote_list
from pycaretfolds.formula.calls import Memory, single
from pycaretfolds.formula.coding import as_trained
from pycaretfolds.formula.frame import Frame, model_frame
from pycaretfolds.formula.interpreter import Interpreter
from pycaretfolds.formula.terms import Terms
from pycaretfolds.formula.values import Basis, Text, to_column, to_factor
from pycaretfolds.rbase.factor import Factor, without_rows


@dataclass(frozen=True, eq=False)
class VariableReader:
    """Makes a column for each term. `levels` are by position in `terms.variables`."""

    terms: Terms
    memory: Memory
    levels: Mapping[int, Factor]

    def read(
        self, table: pd.DataFrame, keep_incomplete: bool = False
    ) -> tuple[FloatArray, BoolArray | None]:
        scope = Interpreter(table, self.memory)
        frame = model_frame(self.terms, scope, with_response=False, quiet=False)
        x = np.array([column for _, column, _ in self.columns(frame)]).T
        return x, None if keep_incomplete else frame.complete

    def columns(self, frame: Frame) -> Iterator[tuple[str, FloatArray, Factor | None]]:
        """Yield each column's name, its values and any levels."""
        frame.reject_infinite(self.terms)
        for (at,) in self.terms.terms:
            if self.terms.drops((at,)):
                continue
            node = self.terms.variables[at]
            name = node.name if node.kind == "name" else node.label
            value = as_trained(frame.values[at], self.levels.get(at), name, None)
            if isinstance(value, Factor):
                yield name, np.where(value.codes < 0, np.nan, value.codes), self.levels[at]
            elif isinstance(value, Basis):
                for suffix, column in zip(value.suffixes, value.columns, strict=True):
                    yield name + suffix, column, None
            else:
                yield name, value.values, None


def learn_variables(
    function: str, terms: Terms, table: pd.DataFrame
) -> tuple[VariableReader, Frame, pd.Series]:
    """Return the reader, the table's variables and its response. Text has every row's levels."""
    if crossed := [terms.label_of(term) for term in terms.terms if len(term) > 1]:
        raise InputError(
            f"{function} takes no interactions, but the formula has {quote_list(crossed)}. "
            "List the variables with +, or write a product as I(a * b)."
        )
    scope = Interpreter(table)
    frame = model_frame(terms, scope, with_response=True, quiet=False)
    levels = {
        at: without_rows(to_factor(value, terms.variables[at].label))
        for at in terms.predictors
        if isinstance(value := frame.values[at], Text | Factor)
    }
    node = terms.variables[0]
    assert frame.outcome is not None
    response = table[node.name] if node.kind == "name" else to_column(single(node, frame.outcome))
    return VariableReader(terms, scope.memory, levels), frame, response
