"""The data of a direct call: a formula and a table, or x and y, as the `Sample` a model fits."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, get_args

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import na_action_of
from pycaretfolds.core.arrays import BoolArray, FloatArray, IntArray
from pycaretfolds.core.errors import InputError, quote_list, warn
from pycaretfolds.core.missing import no_complete_row, reject_missing
from pycaretfolds.core.tables import Kind, as_frame, kind_of, paired_column
from pycaretfolds.core.unnamed import stand_in_names
from pycaretfolds.formula.coding import label_of
from pycaretfolds.formula.design import design_of_terms, warn_of_identifiers
from pycaretfolds.formula.syntax import columns_used, spelt_name
from pycaretfolds.formula.terms import Terms, terms_of_formula
from pycaretfolds.models.data.arguments import check_sides, data_arguments
from pycaretfolds.models.data.outcomes import EmptyClasses, class_outcome, numeric_outcome
from pycaretfolds.models.data.per_row import case_weights
from pycaretfolds.models.data.readers import (
    ColumnReader,
    TermReader,
    labelled_columns,
    with_ordered_apart,
)
from pycaretfolds.models.direct.variables import learn_variables
from pycaretfolds.models.protocol import Reader, Sample, Source
from pycaretfolds.preprocess.columns import complete_rows
from pycaretfolds.preprocess.rough_fix import na_roughfix, roughly_filled
from pycaretfolds.rbase.factor import Factor, without_rows
from pycaretfolds.stats.per_row import Subset, numbers_per_row

FactorCoding = Literal["dummies", "dummies without intercept", "codes"]

ANY_KIND: tuple[Kind, ...] = get_args(Kind)


@dataclass(frozen=True, eq=False)
class _Columns:
    """The predictors and the response for every row. `complete` is None if all rows are."""

    x: FloatArray
    names: tuple[str, ...]
    response: pd.Series
    reader: Reader
    complete: BoolArray | None
    factors: Mapping[str, Factor] = field(default_factory=dict)
    factor_of: Mapping[str, str] = field(default_factory=dict)


def read_data(
    function: str,
    x: object = None,
    y: object = None,
    *,
    formula: object = None,
    data: object = None,
    weights: object = None,
    subset: object = None,
    na_action: str = "na.omit",
    factors: FactorCoding = "dummies",
    classes_from: Collection[Kind] = ("factor", "text"),
    empty_classes: EmptyClasses = "keep",
    fits_gaps: bool = False,
    needs_predictor: bool = True,
) -> Sample:
    """Return the rows that `function` is to fit, with their `labels` and their `source`.

    An outcome of a kind in `classes_from` holds classes. Only a function that `fits_gaps` is given
    missing predictors, under "na.pass", or under "na.rpart", which drops just the rows that lack
    the outcome or every predictor. One that keeps factors whole also takes "na.roughfix".
    """
    rule = _rule_for_gaps(na_action, fits_gaps, factors)
    first, second = data_arguments(function, x, y, formula, data)
    table = as_frame(second, "data") if isinstance(first, str) else as_frame(x, "x")
    chosen = Subset.of(subset, table)
    weight = None if weights is None else numbers_per_row(weights, "weights", table)
    usable = _both(chosen.usable, None if weight is None else ~np.isnan(weight))
    if isinstance(first, str):
        terms = terms_of_formula(first, table)
        check_sides(terms, needs_predictor or not terms.intercept)
        columns, source = _of_formula(function, terms, table, factors, usable)
    else:
        columns, source = _of_table(function, table, paired_column(y, "y", table, "x"), factors)
        source = replace(source, stand_ins=stand_in_names(x, table))

    if rule == "na.rpart":  # to R, a weight is one more predictor
        has_predictor = ~np.isnan(columns.x).all(axis=1) | (weight is not None)
        columns = replace(columns, complete=columns.response.notna().to_numpy() & has_predictor)
    elif rule == "na.roughfix" or (rule == "na.pass" and fits_gaps):
        columns = replace(columns, complete=None)
    rows = _kept_rows(_both(columns.complete, usable), len(table), chosen, rule)
    if not len(rows):
        raise no_complete_row(table, (source.response, *source.variables))
    # Taking rows costs pandas more than a small fit, and a large table its size again.
    taken: Any = slice(None) if chosen.rows is None and len(rows) == len(table) else rows
    response = columns.response if isinstance(taken, slice) else columns.response.iloc[rows]
    matrix, classes = np.ascontiguousarray(columns.x[taken]), None
    if rule == "na.roughfix":
        matrix, response = _roughly_filled(matrix, response, columns, source.response)
    if (kind := kind_of(response, source.response)) in classes_from:
        classes = class_outcome(response, source.response, empty_classes)
    elif kind not in ("number", "logical"):
        raise InputError(
            f"{function} needs numbers for this outcome, but `{source.response}` does not hold "
            "them. Convert it first."
        )
    levels = {columns.names.index(name): one.levels for name, one in columns.factors.items()}
    sample = Sample(
        matrix,
        numeric_outcome(response, source.response)
        if classes is None
        else classes.codes.astype(np.intp),
        columns.names,
        () if classes is None else classes.levels,
        case_weights(weight, table, rows),
        levels,
        labels=table.index[taken],
        source=replace(
            source,
            classes=classes and without_rows(classes),
            omitted=len(chosen.take(table.index)) - len(rows),
        ),
    )
    return with_ordered_apart(sample, columns.factors)


def _rule_for_gaps(na_action: object, fits_gaps: bool, factors: FactorCoding) -> str:
    if fits_gaps and na_action == "na.rpart":
        return "na.rpart"
    if factors == "codes" and na_action in ("na.roughfix", "na_roughfix", na_roughfix):
        return "na.roughfix"
    return na_action_of(na_action).replace("exclude", "omit")


def _roughly_filled(
    x: FloatArray, response: pd.Series, columns: _Columns, outcome: str
) -> tuple[FloatArray, pd.Series]:
    if count := response.isna().sum():
        warn(f'As in R, "na.roughfix" makes up the {count} missing values of `{outcome}` too.')
    filled = x.copy()
    for at, name in enumerate(columns.names):
        kind = "category" if name in columns.factors else "float64"
        filled[:, at] = roughly_filled(pd.Series(x[:, at], dtype=kind), name)
    return filled, roughly_filled(response, outcome)


def _both(first: BoolArray | None, second: BoolArray | None) -> BoolArray | None:
    return second if first is None else first if second is None else first & second


def _kept_rows(complete: BoolArray | None, count: int, chosen: Subset, rule: str) -> IntArray:
    if complete is None:
        return np.arange(count)
    if rule in ("na.fail", "na.pass"):
        reject_missing(
            ~chosen.take(complete), "data", 'Use na_action="na.omit" to drop those rows.'
        )
    return chosen.complete_rows(complete)


def _of_formula(
    function: str, terms: Terms, table: pd.DataFrame, coding: FactorCoding, usable: BoolArray | None
) -> tuple[_Columns, Source]:
    if terms.offsets:
        raise InputError(f"{function} takes no offset() here. Remove it from the formula.")
    if coding == "codes":
        columns = _variables(function, terms, table)
    elif coding == "dummies":
        columns = _dummies(terms, table, usable)
    else:
        columns = _dummies(replace(terms, intercept=False), table, usable)
    left, used = terms.variables[0], [terms.variables[at] for at in terms.predictors]
    return columns, Source(
        terms.formula,
        left.name if left.kind == "name" else left.label,
        tuple(name for name in columns_used(used) if name in table.columns),
        columns.reader,
        columns.factor_of,
        intercept=terms.intercept,
    )


def _variables(function: str, terms: Terms, table: pd.DataFrame) -> _Columns:
    reader, frame, response = learn_variables(function, terms, table)
    names, values, levels = zip(*reader.columns(frame), strict=True)
    factors = {name: factor for name, factor in zip(names, levels, strict=True) if factor}
    warn_of_identifiers(factors, len(table))
    return _Columns(np.array(values).T, names, response, reader, frame.complete, factors)


def _dummies(terms: Terms, table: pd.DataFrame, usable: BoolArray | None) -> _Columns:
    design = design_of_terms(terms, table, False, usable)
    encoder, names = design.encoder, iter(design.names)
    factor_of: dict[str, str] = {}
    for term, width in zip(encoder.layout, design.widths, strict=True):
        own = [next(names) for _ in range(width)]
        if any(part.position in encoder.levels for part in term):
            factor_of |= dict.fromkeys(own, label_of(term, terms))
    assert design.response is not None
    reader = TermReader(encoder)
    return _Columns(
        design.matrix(), design.names, design.response, reader, design.complete, {}, factor_of
    )


def _of_table(
    function: str, table: pd.DataFrame, response: pd.Series, coding: FactorCoding
) -> tuple[_Columns, Source]:
    reader = ColumnReader.learn(table)
    if coding != "codes" and (reader.factors or reader.times):
        labelled = labelled_columns(table)
        raise InputError(
            f"{function} needs numbers in `x`, but {quote_list(labelled)} does not hold them. "
            "Make dummy columns first, with a formula or with model_matrix."
        )
    x = reader.read(table)[0]
    complete = complete_rows(x) & ~np.asarray(response.array.isna())
    name = "y" if response.name is None else str(response.name)
    source = Source(f"{spelt_name(name)} ~ .", name, reader.names, reader, {}, by_formula=False)
    return _Columns(x, reader.names, response, reader, complete, reader.factors), source
