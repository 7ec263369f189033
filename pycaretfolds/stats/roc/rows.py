"""From `roc`'s three kinds of input to classes and scores."""

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import argument_error
from pycaretfolds.core.arrays import FloatArray
from pycaretfolds.core.errors import InputError, quote_list, warn
from pycaretfolds.core.missing import reject_infinite
from pycaretfolds.core.tables import (
    as_column,
    as_floats,
    as_frame,
    kind_of,
    reject_other_length,
    reject_other_order,
)
from pycaretfolds.formula.calls import single
from pycaretfolds.formula.interpreter import Interpreter
from pycaretfolds.formula.syntax import Node
from pycaretfolds.formula.terms import terms_of_formula
from pycaretfolds.formula.values import to_column
from pycaretfolds.rbase.factor import Factor, as_factor
from pycaretfolds.rbase.formatting import as_character
from pycaretfolds.stats.roc.results import CASE, CONTROL, MISSING, RocRows

_OTHER_CLASS = 2


def rows_of_vectors(response: object, predictor: object, levels: object) -> RocRows:
    """Read a response and a predictor, which are named as their Series are."""
    outcome, scores = as_column(response, "response"), as_column(predictor, "predictor")
    reject_other_length(scores, "predictor", len(outcome), "response")
    reject_other_order(predictor, "predictor", response, "response")
    names = str(outcome.name or "response"), str(scores.name or "predictor")
    return _rows(outcome, _scores(scores, "predictor"), levels, names, None)


def rows_of_formula(formula: str, data: object, levels: object) -> list[RocRows]:
    """Read the response against each term in turn."""
    table = as_frame(data, "data")
    terms, scope = terms_of_formula(formula, table), Interpreter(table)
    if terms.response is None or not terms.terms or any(len(term) > 1 for term in terms.terms):
        rule = 'a response and predictors, as in "y ~ a + b", with no interaction'
        raise argument_error("formula", rule, formula)

    def column(node: Node) -> pd.Series:
        value = scope.variable(node)
        return table[node.name] if node.kind == "name" else to_column(single(node, value))

    def name(node: Node) -> str:
        return node.name if node.kind == "name" else node.label

    outcome, left = column(terms.response), name(terms.response)
    return [
        _rows(outcome, _scores(column(node), name(node)), levels, (left, name(node)), table.index)
        for node in (terms.variables[at] for (at,) in terms.terms)
    ]


def rows_of_groups(controls: object, cases: object) -> RocRows:
    """Read the scores of each group."""
    groups = [
        _numbers(as_column(values, name), name)
        for name, values in (("controls", controls), ("cases", cases))
    ]
    classes = np.repeat(np.array([CONTROL, CASE], np.int8), [len(group) for group in groups])
    return RocRows(classes, np.concatenate(groups), ("0", "1"), None)


def _rows(
    outcome: pd.Series,
    scores: FloatArray,
    levels: object,
    names: tuple[str, str],
    labels: pd.Index | None,
) -> RocRows:
    """Leave out the rows of any third class."""
    found = as_factor(outcome, "response")
    control, case = _first_levels(found) if levels is None else _given_levels(levels, found)
    kinds = np.full(len(found.levels) + 1, _OTHER_CLASS, np.int8)
    kinds[[found.levels.index(control), found.levels.index(case), -1]] = CONTROL, CASE, MISSING
    classes = kinds.take(found.codes)
    kept = slice(None) if len(found.levels) == 2 else classes != _OTHER_CLASS
    labels = None if labels is None else labels[kept]
    return RocRows(classes[kept], scores[kept].copy(), (control, case), names, labels)


def _first_levels(found: Factor) -> tuple[str, str]:
    if len(found.levels) < 2:
        raise InputError(f"`response` must have two classes, but it has {len(found.levels)}.")
    if len(found.levels) > 2:
        warn(
            f"`response` has {len(found.levels)} classes, so as in pROC only the first two are "
            f"used: {quote_list(found.levels[:2])}. Choose with `levels`, and check that the "
            "observed classes come first and the scores second."
        )
    return found.levels[0], found.levels[1]


def _given_levels(levels: object, found: Factor) -> tuple[str, str]:
    spelt = [as_character(level) for level in as_column(levels, "levels")]
    if len(spelt) != 2 or len(set(spelt).intersection(found.levels)) != 2:
        rule = f"the controls' class and the cases', from {quote_list(found.levels)}"
        raise argument_error("levels", rule, levels)
    return spelt[0], spelt[1]


def _scores(column: pd.Series, name: str) -> FloatArray:
    """An ordered factor gives its labels if they are numbers, and otherwise their ranks."""
    if kind_of(column, name) != "factor" or not (grades := as_factor(column, name)).ordered:
        return _numbers(column, name)
    values = pd.to_numeric(np.array(grades.levels, object), errors="coerce").astype(float)
    if np.isnan(values[grades.counts() > 0]).any():
        warn(f"`{name}` is ordered, so as in pROC the thresholds count its levels from 1.")
        values = np.arange(1.0, len(values) + 1)
    return _numbers(pd.Series(np.append(values, np.nan)[grades.codes]), name)


def _numbers(column: pd.Series, name: str) -> FloatArray:
    if kind_of(column, name) not in ("number", "logical"):
        raise InputError(
            f"`{name}` must be numeric scores, but it is not. Pass one class's probabilities, as "
            'in predict(fit, new, type="prob")["yes"], rather than the predicted classes.'
        )
    values = as_floats(column)
    reject_infinite(values, name)
    return values
