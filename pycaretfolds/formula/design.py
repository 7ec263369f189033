"""A formula applied to a table: R's model matrix, and the means to make it for new rows."""

import functools
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from pycaretfolds.core.arrays import BoolArray, FloatArray, IntArray
from pycaretfolds.core.errors import warn
from pycaretfolds.formula import coding
from pycaretfolds.formula.calls import Memory, single
from pycaretfolds.formula.coding import Layout, VariableValue
from pycaretfolds.formula.frame import Frame, model_frame, reject_infinite_rows
from pycaretfolds.formula.interpreter import Interpreter
from pycaretfolds.formula.limits import leave_out
from pycaretfolds.formula.numeric_columns import plain_columns
from pycaretfolds.formula.terms import Terms, terms_of_columns, terms_of_formula
from pycaretfolds.formula.values import Numbers, Text, Value, missing_in, to_column
from pycaretfolds.rbase.factor import Factor, without_rows

#: From this many rows, a level for each is taken for an identifier rather than a small example.
_ROWS_TO_SUSPECT_AN_ID = 20
_CELLS_PER_BLOCK = 2**17


@dataclass(frozen=True, eq=False)
class Design:
    """The model matrix for all rows of a table, column by column, without the intercept.

    `columns` may be views of the caller's data: never write to them. `complete` flags the rows
    that R's `na.omit` keeps, and is None when it keeps all. `learns_from_rows` says whether any
    value depends on other rows, in which case a fit on some rows needs `relearned`. `widths`
    counts the columns of each term in `encoder.layout`. `outcome` is the value of the left side.
    """

    formula: str
    response_name: str | None
    outcome: Value | None
    names: tuple[str, ...]
    widths: tuple[int, ...]
    intercept: bool
    columns: tuple[FloatArray, ...]
    encoder: "Encoder"
    # Holding the table also makes pandas copy it before an edit could reach `columns`.
    _data: pd.DataFrame = field(repr=False)
    complete: BoolArray | None = None
    offset: FloatArray | None = None
    factors: Mapping[str, Factor] = field(default_factory=dict)
    learns_from_rows: bool = False

    @functools.cached_property
    def response(self) -> pd.Series | None:
        """The left side as one column, as the table has it where it can."""
        node = self.encoder.terms.response
        if node is None or self.outcome is None:
            return None
        if node.kind == "name":
            return self._data[node.name]
        return to_column(single(node, self.outcome)).set_axis(self._data.index).rename(node.label)

    def full_matrix(self, rows: IntArray | None = None) -> FloatArray:
        """Return these rows, or all, as a new column-major matrix, any intercept first."""
        first = int(self.intercept)
        result = np.empty((first + len(self.columns), len(self._data if rows is None else rows)))
        result[:first] = 1
        for position, column in enumerate(self.columns, first):
            result[position] = column if rows is None else column[rows]
        return result.T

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
        """Return all rows again, as `lm` on `rows` and `predict` on the rest would see them."""
        if not self.learns_from_rows:
            return self
        terms, rows = self.encoder.terms, np.asarray(rows)
        needed = {name: self._data[name].array for name in self.encoder.memory.kinds}
        data = pd.DataFrame(needed, copy=False)
        computed = [node for node in terms.variables if node.kind != "name"]
        learner = Interpreter(data.take(rows))
        for node in computed:
            learner.variable(node)
        memory = replace(self.encoder.memory, states=learner.memory.states)
        rest = np.bincount(rows, minlength=len(data)) == 0
        if rest.any() and not all(kept for _, kept in memory.states):
            checker = Interpreter(data.loc[rest], memory)
            for node in computed:
                checker.variable(node)
        encoder = replace(self.encoder, memory=memory)
        return encoder._replayed(self._data, with_response=self.outcome is not None, quiet=True)


@dataclass(frozen=True, eq=False)
class Encoder:
    """What is needed to make the same columns for new rows. It holds no data."""

    terms: Terms
    memory: Memory
    levels: Mapping[int, Factor]
    layout: Layout

    @classmethod
    def of(cls, terms: Terms, memory: Memory, values: Mapping[int, VariableValue]) -> "Encoder":
        """Remember the levels of these training values, and decide how to code them."""
        levels = {at: without_rows(x) for at, x in values.items() if isinstance(x, Factor)}
        return cls(terms, memory, levels, coding.layout_of(terms, levels))

    def encode(self, new: pd.DataFrame, *, keep_incomplete: bool = False) -> Design:
        """Return the design of new rows, with no response. Columns and levels match by name.

        An incomplete row may hold anything, unless with `keep_incomplete` it counts as complete.
        """
        if self.is_plain and self.terms.plain_names is not None:
            found = plain_columns(new, self.terms.plain_names[1:])
            if found is not None:
                return self._plain_design(new, None, found.values)
        return self._replayed(
            new, with_response=False, quiet=False, keep_incomplete=keep_incomplete
        )

    @functools.cached_property
    def is_plain(self) -> bool:
        """Whether each predictor is just a column that held plain numbers."""
        if self.terms.plain_names is None:
            return False
        kinds = map(self.memory.kinds.get, self.terms.plain_names[1:])
        return all(isinstance(kind, Numbers) and kind.meaning == "numbers" for kind in kinds)

    def _plain_design(
        self, data: pd.DataFrame, outcome: Value | None, columns: FloatArray
    ) -> Design:
        terms = self.terms
        return Design(
            formula=terms.formula,
            response_name=None if outcome is None else terms.variables[0].name,
            outcome=outcome,
            names=tuple([node.label for node in terms.variables[1:]]),
            widths=(1,) * len(columns),
            intercept=terms.intercept,
            columns=tuple(columns),
            encoder=self,
            _data=data,
        )

    def _replayed(
        self, data: pd.DataFrame, *, with_response: bool, quiet: bool, keep_incomplete: bool = False
    ) -> Design:
        scope = Interpreter(data, self.memory)
        frame = model_frame(self.terms, scope, with_response=with_response, quiet=quiet)
        if keep_incomplete:
            frame = replace(frame, complete=None)
        return self._design(data, frame, self.predictors(frame, frame.complete))

    def predictors(self, frame: Frame, rows: BoolArray | None) -> dict[int, VariableValue]:
        """Return a frame's predictors with the training levels. `rows` may have no others."""
        variables = self.terms.variables
        return {
            at: coding.as_trained(frame.values[at], self.levels.get(at), variables[at].label, rows)
            for at in self.terms.predictors
        }

    def _design(
        self, data: pd.DataFrame, frame: Frame, values: Mapping[int, VariableValue]
    ) -> Design:
        terms = self.terms
        frame.reject_infinite(terms)
        coding.check_layout(self.layout, values, terms, len(data))
        names, columns, widths = [], [], []
        for term in self.layout:
            names += coding.names_of(term, values, terms)
            columns += (made := coding.columns_of(term, values))
            widths.append(len(made))
            if len(term) > 1:  # a product can overflow
                reject_infinite_rows(made, coding.label_of(term, terms), frame.complete)
        offsets = [x.values for at in terms.offsets if isinstance(x := frame.values[at], Numbers)]
        left = terms.response if frame.outcome is not None else None
        response_name = None if left is None else left.name if left.kind == "name" else left.label
        return Design(
            formula=terms.formula,
            response_name=response_name,
            outcome=frame.outcome,
            names=tuple(names),
            widths=tuple(widths),
            intercept=terms.intercept,
            columns=tuple(columns),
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


def build_design(
    formula: str,
    data: pd.DataFrame,
    *,
    drop_unused_levels: bool = True,
    usable: BoolArray | None = None,
    keep_incomplete: bool = False,
) -> Design:
    """Apply a formula to a table that has been through `as_frame`.

    `drop_unused_levels` is `lm`'s way. Without it, as in `model.matrix` and caret's `train`, a
    level that no complete row has keeps its column of zeros. Rows that are not `usable` count as
    incomplete, though bases learn from them too, as under R's `subset`. With `keep_incomplete`, as
    under `na.pass`, every row counts as complete.
    """
    return design_of_terms(
        terms_of_formula(formula, data), data, drop_unused_levels, usable, keep_incomplete
    )


def design_of_columns(
    data: pd.DataFrame, response: str | None, *, drop_unused_levels: bool = True
) -> Design:
    """Return the design of `response ~ .`. No text is parsed, so any column name is safe."""
    return design_of_terms(terms_of_columns(response, data), data, drop_unused_levels)


@functools.lru_cache(maxsize=32)
def _plain_encoder(terms: Terms, are_integers: tuple[bool, ...]) -> Encoder:
    """Plain numbers teach an encoder nothing but their kinds, so every fold shares one."""
    pairs = zip(terms.variables, are_integers, strict=True)
    kinds: dict[str, Value] = {
        node.name: Numbers(np.zeros(0), integer=whole) for node, whole in pairs
    }
    return Encoder.of(terms, Memory(kinds), {})


def _design_of_plain_columns(terms: Terms, data: pd.DataFrame) -> Design | None:
    """Skip the interpreter for a few complete columns of numbers, whatever kind the outcome is."""
    if terms.plain_names is None:
        return None
    if found := plain_columns(data, terms.plain_names):
        outcome = Numbers(found.values[0], integer=found.are_integers[0])
        encoder = _plain_encoder(terms, found.are_integers)
        return encoder._plain_design(data, outcome, found.values[1:])
    if not (found := plain_columns(data, terms.plain_names[1:])):
        return None
    scope = Interpreter(data)
    classes = scope.variable(terms.variables[0])
    if not isinstance(classes, Factor | Text) or missing_in(classes).any():
        return None
    encoder = _plain_encoder(terms, (False, *found.are_integers))
    memory = Memory(encoder.memory.kinds | scope.memory.kinds)
    return replace(encoder, memory=memory)._plain_design(data, classes, found.values)


def design_of_terms(
    terms: Terms,
    data: pd.DataFrame,
    drop_unused_levels: bool,
    usable: BoolArray | None = None,
    keep_incomplete: bool = False,
) -> Design:
    """`build_design` for a formula that is already expanded."""
    if usable is None and (plain := _design_of_plain_columns(terms, data)):
        return plain
    if any(map(terms.drops, terms.terms)):
        warn(f"The response is also a term of {terms.formula}. That term is dropped, as in R.")
    scope = Interpreter(data)
    frame = model_frame(terms, scope, with_response=True, quiet=False)
    if keep_incomplete:
        frame = replace(frame, complete=None)
    if usable is not None:
        frame = replace(
            frame, complete=usable if frame.complete is None else usable & frame.complete
        )
    values = {
        at: coding.as_predictor(
            frame.values[at], terms.variables[at].label, frame.complete, drop_unused_levels
        )
        for at in terms.predictors
    }
    design = Encoder.of(terms, scope.memory, values)._design(data, frame, values)
    warn_of_identifiers(design.factors, len(data))
    return design


def warn_of_identifiers(factors: Mapping[str, Factor], rows: int) -> None:
    """Warn of each factor that has a level for every row."""
    for label, factor in factors.items():
        if len(factor.levels) == rows >= _ROWS_TO_SUSPECT_AN_ID:
            warn(
                f"{label} has a level for every row, so it cannot help to predict other rows: "
                f"{leave_out(label)}."
            )
