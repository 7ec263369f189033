"""Which columns of a table a model reads, whatever its kind."""

from collections.abc import Iterator
from typing import Any

from pycaretfolds.formula.design import Encoder
from pycaretfolds.formula.parser import columns_mentioned
from pycaretfolds.formula.syntax import columns_used
from pycaretfolds.formula.values import Text
from pycaretfolds.models.data.readers import ColumnReader
from pycaretfolds.models.direct.variables import VariableReader
from pycaretfolds.rbase.factor import Factor
from pycaretfolds.stats.new_rows import FormulaReader
from pycaretfolds.training.kfold_lm.result import KFoldLM
from pycaretfolds.training.rfe.result import RFE

#: The attributes that lead from a model to what reads its table.
_WAY_TO_READER = ("predictor", "schema", "source", "coder", "reader", "encoder")

#: For a column of text labels, the levels that are known; for any other column, None.
Inputs = dict[str, tuple[str, ...] | None]


def inputs_of(model: Any) -> Inputs:
    """Name the predictors' columns, and say which hold labels."""
    if isinstance(model, KFoldLM):
        return inputs_of(model.finalModel)
    if isinstance(model, RFE):
        fit: Any = model.predictor
        if fit.terms is not None:
            return inputs_of(fit.terms)
        return dict.fromkeys(fit.chosen) | inputs_of(fit.model)
    if isinstance(model, ColumnReader):
        return {name: _labels(model.factors.get(name)) for name in model.names}
    if isinstance(model, FormulaReader) and isinstance(model.offset, str):
        return dict.fromkeys(columns_mentioned(f"~{model.offset}")) | inputs_of(model.encoder)
    if isinstance(model, Encoder | VariableReader):
        return dict(_of_formula(model))
    onward = next((name for name in _WAY_TO_READER if hasattr(model, name)), None)
    return {} if onward is None else inputs_of(getattr(model, onward))


def _of_formula(reader: Encoder | VariableReader) -> Iterator[tuple[str, tuple[str, ...] | None]]:
    terms, kinds = reader.terms, reader.memory.kinds
    factors = {terms.variables[at].name: factor for at, factor in reader.levels.items()}
    for name in columns_used(terms.variables[at] for at in (*terms.predictors, *terms.offsets)):
        if isinstance(kinds.get(name), Text):
            yield name, factors[name].levels if name in factors else ()
        elif name in kinds:
            yield name, _labels(kinds[name])


def _labels(kind: object) -> tuple[str, ...] | None:
    """Levels that were numbers or booleans are to be read as such, however they are spelt."""
    if isinstance(kind, Factor) and all(isinstance(value, str) for value in kind.values):
        return kind.levels
    return None
