"""A formula applied to a table: R's model matrix, and the means to make it for new rows."""

import functools
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import refusal
from pycaretfolds.core.arrays import BoolArray, FloatArray, IntArray
from pycaretfolds.core.errors import InputError, listing, warn
from pycaretfolds.formula import coding
from pycaretfolds.formula.coding import Layout, Predictor
from pycaretfolds.formula.frame import Frame, model_frame
from pycaretfolds.formula.interpreter import Interpreter, Memory
from pycaretfolds.formula.terms import Terms, terms_of_columns, terms_of_formula
from pycaretfolds.formula.values import (
    Basis,
    Numbers,
    Text,
    Value,
    recoded,
    to_factor,
    to_labels,
    without_rows,
)
from pycaretfolds.rbase.factor import Factor

#: From this many rows, a level for each is taken for an identifier rather than a small example.
_ROWS_TO_SUSPECT_AN_ID = 20
_CELLS_PER_BLOCK = 2**17


@dataclass(frozen=True, eq=False)
class Design:
    """The model matrix for all rows of a table, column by column, without the intercept.

    `columns` may be views of the caller's data: never write to them. `complete` flags the rows
    that R's `na.omit` keeps, and is None when it keeps all. `learns_from_rows` says whether any
    value depends on other rows, in which case a fit on some rows needs `relearned`.
    """

    formula: str
    response_name: str | None
    response: pd.Series | None
    names: tuple[str, ...]
    intercept: bool
    columns: tuple[FloatArray, ...]
    complete: BoolArray | None
    offset: FloatArray | None
    factors: Mapping[str, Factor]
    learns_from_rows: bool
    encoder: "Encoder"
    _data: pd.DataFrame = field(repr=False)

    def matrix(self, rows: IntArray | None = None) -> FloatArray:
        """Return these rows, or all, as a new row-major matrix with no intercept column."""
        count = len(self._data if rows is None else rows)
        result = np.empty((count, len(self.columns)))
        # Blocks that fit the cache make the transposition several times faster.
        step = max(_CELLS_PER_BLOCK // max(len(self.columns), 1), 256)
        for start in range(0, count if self.columns else 0, step):
            block = slice(start, start + step)
            chosen = block if rows is None else np.asarray(rows[block])
            result[block] = np.array([column[chosen] for column in self.columns]).T
        return result

    def relearned(self, rows: IntArray) -> "Design":
        """Return all rows again, as `lm` on `rows` and then `predict` on the rest would see them."""
        if not self.learns_from_rows:
            return self
        terms, rows = self.encoder.terms, np.asarray(rows)
        needed = {name: self._data[name].array for name in self.encoder.memory.kinds}
        data = pd.DataFrame(needed, copy=False)
        computed = [node for node in terms.variables if node.kind != "name"]
        with np.errstate(all="ignore"):
            learner = Interpreter(data.take(rows))
            for node in computed:
                learner.variable(node)
            rest = np.bincount(rows, minlength=len(data)) == 0
            if rest.any() and not all(kept for _, kept in learner.memory.states):
                checker = Interpreter(data.loc[rest], learner.memory)
                for node in computed:
                    checker.variable(node)
        encoder = replace(
            self.encoder, memory=replace(self.encoder.memory, states=learner.memory.states)
        )
        return encoder._replayed(self._data, with_response=self.response is not None, quiet=True)


@dataclass(frozen=True, eq=False)
class Encoder:
    """What is needed to make the same columns for new rows. It holds no data."""

    terms: Terms
    memory: Memory
    levels: Mapping[int, Factor]
    layout: Layout

    def encode(self, new: pd.DataFrame) -> Design:
        """Return the design of new rows, with no response. Columns and levels match by name."""
        return self._replayed(new, with_response=False, quiet=False)

    def _replayed(self, data: pd.DataFrame, *, with_response: bool, quiet: bool) -> Design:
        with np.errstate(all="ignore"):
            scope = Interpreter(data, self.memory)
            frame = model_frame(self.terms, scope, with_response=with_response, quiet=quiet)
            values = {at: self._matched(at, frame) for at in self.terms.predictors}
            return self._design(data, frame, values)

    def _matched(self, position: int, frame: Frame) -> Predictor:
        value, label = frame.values[position], self.terms.variables[position].label
        if position not in self.levels:
            assert isinstance(value, Numbers | Basis)
            return value
        assert not isinstance(value, Basis)
        found = to_labels(value, label)
        matched = recoded(found, self.levels[position])
        is_new = (matched.codes < 0) & (found.codes >= 0)
        if frame.complete is not None:
            is_new &= frame.complete
        if is_new.any():
            unseen = [found.levels[code] for code in np.unique(found.codes[is_new])]
            raise InputError(
                f"{label} has new levels, which the model has no columns for: {listing(unseen)}. "
                f"It knows {listing(matched.levels)}. Drop or relabel those rows."
            )
        return matched

    def _design(self, data: pd.DataFrame, frame: Frame, values: Mapping[int, Predictor]) -> Design:
        terms = self.terms
        coding.check_layout(self.layout, values, terms, len(data))
        offsets = [x.values for at in terms.offsets if isinstance(x := frame.values[at], Numbers)]
        return Design(
            formula=terms.formula,
            response_name=None if frame.response is None else str(frame.response.name),
            response=frame.response,
            names=coding.names_of(self.layout, values, terms),
            intercept=terms.intercept,
            columns=coding.columns_of(self.layout, values, terms, frame.complete),
            complete=frame.complete,
            offset=functools.reduce(np.add, offsets) if offsets else None,
            factors={
                terms.variables[at].label: value
                for at, value in values.items()
                if isinstance(value, Factor)
            },
            learns_from_rows=bool(self.memory.states),
            encoder=self,
            _data=data,
        )


def build_design(formula: str, data: pd.DataFrame, *, drop_unused_levels: bool = True) -> Design:
    """Apply a formula to a table that has been through `as_frame`.

    `drop_unused_levels` is `lm`'s way. Without it, as in `model.matrix` and caret's `train`, a
    level that no complete row has keeps its column of zeros.
    """
    if not isinstance(formula, str):
        raise refusal("formula", 'text such as "y ~ x"', formula)
    terms = terms_of_formula(formula, tuple(data.columns.tolist()))
    return _learnt(terms, data, drop_unused_levels)


def design_of_columns(
    data: pd.DataFrame, response: str | None, *, drop_unused_levels: bool = True
) -> Design:
    """Return the design of `response ~ .`. No text is parsed, so any column name is safe."""
    terms = terms_of_columns(response, tuple(data.columns.tolist()))
    return _learnt(terms, data, drop_unused_levels)


def _learnt(terms: Terms, data: pd.DataFrame, drop_unused_levels: bool) -> Design:
    if any(map(terms.drops, terms.terms)):
        warn(f"The response is also a term of {terms.formula}. That term is dropped, as in R.")
    with np.errstate(all="ignore"):
        scope = Interpreter(data)
        frame = model_frame(terms, scope, with_response=True, quiet=False)
        values = {
            at: _predictor(
                frame.values[at], terms.variables[at].label, frame.complete, drop_unused_levels
            )
            for at in terms.predictors
        }
        levels = {at: without_rows(x) for at, x in values.items() if isinstance(x, Factor)}
        encoder = Encoder(terms, scope.memory, levels, coding.layout_of(terms, levels))
        design = encoder._design(data, frame, values)
    for label, factor in design.factors.items():
        if len(factor.levels) == len(data) >= _ROWS_TO_SUSPECT_AN_ID:
            warn(
                f"{label} has a level for every row, so it cannot help to predict other rows. "
                f"Leave it out, as in `y ~ . - {label}`."
            )
    return design


def _predictor(
    value: Value, label: str, complete: BoolArray | None, drop_unused: bool
) -> Predictor:
    """Make text and booleans the factors that R's `model.matrix` makes them."""
    if isinstance(value, Numbers) and value.meaning == "booleans":
        codes = np.where(np.isnan(value.values), -1, value.values).astype(np.int8)
        return Factor(codes, ("FALSE", "TRUE"), (False, True))
    if isinstance(value, Numbers | Basis):
        return value
    factor = to_factor(value, label)
    if not drop_unused and not isinstance(value, Text):
        return factor
    counts = (
        factor if complete is None else replace(factor, codes=factor.codes[complete])
    ).counts()
    return factor if counts.all() else factor.with_levels(np.flatnonzero(counts))
