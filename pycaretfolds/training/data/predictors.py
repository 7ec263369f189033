"""Predictors in the form a model takes, and the means to read new rows the same way."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from pycaretfolds.core.arrays import IntArray
from pycaretfolds.core.errors import InputError, quote_list
from pycaretfolds.core.missing import no_complete_row
from pycaretfolds.core.tables import kind_of
from pycaretfolds.formula.coding import suffixes_of
from pycaretfolds.formula.design import design_of_columns
from pycaretfolds.formula.syntax import columns_used, name_node
from pycaretfolds.models.data.readers import (
    ColumnReader,
    TermReader,
    factors_in,
    labelled_columns,
    with_ordered_apart,
)
from pycaretfolds.models.protocol import Model, Sample
from pycaretfolds.preprocess.columns import complete_rows
from pycaretfolds.preprocess.pipeline import Steps
from pycaretfolds.rbase.factor import Factor
from pycaretfolds.training.data.rows import KEEPING_GAPS, TrainingData


@dataclass(frozen=True, eq=False)
class Encoded:
    """The training rows. `variables` are the table's columns behind `sample`."""

    sample: Sample
    reader: TermReader | ColumnReader
    variables: Sequence[str]
    #: Columns for the factors, booleans and dates of `train(x, y)`, which preprocessing skips.
    passed: IntArray
    #: The factors for which it matters if a held-out row has a level that the fit has not seen.
    watched_factors: Mapping[str, Factor] = field(default_factory=dict)
    has_gaps: bool = False


def encode_predictors(
    data: TrainingData, model: Model, steps: Steps | None, grid: pd.DataFrame | None
) -> Encoded:
    """Build the training sample that `model` takes."""
    classes = () if data.outcome is None else data.outcome.levels
    outcome = Sample(None, data.y, (), classes, data.weights if model.uses_weights else None)
    if data.design is None:
        encoded = _from_columns(data.table, outcome, model, steps)
    else:
        if steps is not None and "YeoJohnson" in steps.methods:
            raise InputError(
                'caret silently skips "YeoJohnson" when it is given a formula. Remove the step to '
                "get R's numbers, or use train(x, y), where caret applies it and so do we."
            )
        if not data.design.intercept and not model.omits_intercept(grid):
            raise InputError(
                "caret's train silently ignores `0 +` and `- 1`, and fits an intercept anyway. "
                'For lm without one, add tuneGrid={"intercept": False}; otherwise remove the term.'
            )
        encoded = _from_formula(data, outcome, model)
    sample = encoded.sample
    if model.input_kind == "frame":
        x = pd.DataFrame(sample.x, columns=sample.names, copy=False)
        return replace(encoded, sample=replace(sample, x=x))
    gaps = np.isnan(sample.x.sum(axis=0))
    advice = 'fill in numbers with preProcess="medianImpute"'
    if steps is not None and (imputed := for_columns_of(sample, steps).imputed(sample.names)):
        is_left = [name not in imputed for name in sample.names]
        gaps = gaps & (is_left | np.isin(np.arange(len(gaps)), encoded.passed))
        advice = "train with a formula, whose dummy columns can be imputed"
    if gaps.any() and model.input_kind != "dummies" and not model.fits_gaps:
        raise InputError(
            f"{model.name} cannot use missing values, but there are some in "
            f'{quote_list(np.array(sample.names)[gaps])}. Use na_action="na.omit", choose rpart or '
            f"gbm, or {advice}."
        )
    if gaps.any() and not model.fits_gaps and not complete_rows(sample.x[:, gaps]).any():
        raise no_complete_row(data.table, encoded.variables, KEEPING_GAPS)
    return replace(encoded, has_gaps=bool(gaps.any()))


def for_columns_of(sample: Sample, steps: Steps) -> Steps:
    """Spell each step's own columns as `sample` does, which may have put them in backticks."""
    if steps.step_columns is None or steps.listed is None:
        return steps
    present = set(sample.names)

    def spelt(by_step: Mapping[str, tuple[str, ...]]) -> dict[str, tuple[str, ...]]:
        return {
            step: tuple(name if name in present else name_node(name).label for name in names)
            for step, names in by_step.items()
        }

    return replace(steps, step_columns=spelt(steps.step_columns), listed=spelt(steps.listed))


def _from_formula(data: TrainingData, outcome: Sample, model: Model) -> Encoded:
    design, rows = data.design, data.kept
    assert design is not None
    factors = {
        name: factor if rows is None else replace(factor, codes=factor.codes[rows])
        for name, factor in design.factors.items()
        if model.input_kind == "dummies"
    }
    sample = replace(outcome, x=design.matrix(rows), names=design.names)
    used = columns_used(design.encoder.terms.variables[1:])
    return Encoded(sample, TermReader(design.encoder), used, np.arange(0), factors)


def _as_if_imputed(table: pd.DataFrame, steps: Steps | None) -> pd.DataFrame:
    """Fill the gaps that preprocessing will, to tell which rows reach the model."""
    if steps is None or not (imputed := steps.imputed(tuple(table.columns))):
        return table
    filled = table.copy(deep=False)
    for name in imputed:
        if kind_of(table[name], name) == "number":
            filled[name] = 0.0
    return filled


def _with_dummies(
    table: pd.DataFrame, outcome: Sample, model: Model, steps: Steps | None
) -> Encoded:
    """Make the columns that the R function does, with the levels of the rows that reach it."""
    names, filled = tuple(table.columns), _as_if_imputed(table, steps)
    design = design_of_columns(filled, None, drop_unused_levels=not model.keeps_unused_levels)
    if filled is not table:
        design = design.encoder.encode(table)
    kinds = {name_node(name).label: kind_of(table[name], name) for name in names}
    passed = np.flatnonzero([kinds.get(name) != "number" for name in design.names])
    factor_of = {
        label + suffix: label
        for label, factor in design.factors.items()
        for suffix in suffixes_of(factor, contrasted=True)
    }
    sample = replace(
        outcome, x=design.matrix(), names=design.names, factor_of=factor_of, kinds=kinds
    )
    watched = factors_in(table)
    if model.keeps_unused_levels:  # then only text, and only on complete rows, can be new to a fit
        is_complete = filled.notna().all(axis=1).to_numpy()
        watched = {
            name: replace(factor, codes=np.where(is_complete, factor.codes, -1))
            for name, factor in watched.items()
            if kind_of(table[name], name) == "text"
        }
    return Encoded(sample, TermReader(design.encoder), names, passed, watched)


def _from_columns(
    table: pd.DataFrame, outcome: Sample, model: Model, steps: Steps | None
) -> Encoded:
    names: tuple[str, ...] = tuple(table.columns)
    if model.input_kind == "frame" and steps is None:
        sample = replace(outcome, x=table, names=names)
        return Encoded(sample, ColumnReader(names, {}, {}, raw=True), names, np.arange(0))
    labelled = labelled_columns(table)
    if labelled and model.input_kind == "dummies":
        return _with_dummies(table, outcome, model, steps)
    if labelled and model.input_kind != "codes":
        raise InputError(
            f"{model.name} needs numbers in `x`, but {quote_list(labelled)} does not hold "
            'them. Train with a formula, as in train("y ~ .", data), which makes dummy columns.'
        )
    reader = ColumnReader.learn(table)
    # caret's preprocessing passes over booleans too.
    numeric_kinds = ("number", "logical") if model.input_kind == "frame" else ("number",)
    kinds = {name: kind_of(table[name], name) for name in names}
    passed = np.flatnonzero([kinds[name] not in numeric_kinds for name in names])
    sample = with_ordered_apart(reader.sample_of(table, outcome), reader.factors)
    return Encoded(replace(sample, kinds=kinds), reader, names, passed)
