"""Which formulas give the same fitted values, whatever rows their `poly` and `scale` learn from.

Other rows turn each such column into a mixture of itself, those before it, and a constant. That
changes no fit, provided that the model can absorb the constant times the rest of the term.
"""

import itertools

import numpy as np
import pandas as pd

from pycaretfolds.formula.coding import Part, Term
from pycaretfolds.formula.design import Design
from pycaretfolds.formula.frame import floats_of
from pycaretfolds.formula.interpreter import Interpreter
from pycaretfolds.formula.values import Value

_CHANGES_OF_BASIS = ("poly", "stats::poly", "scale")
_ROUNDING = 1e-11


def rebased_names(design: Design, table: pd.DataFrame) -> set[str] | None:
    """Name the columns that other rows of `table` would change. None if the fit might change."""
    if not design.learns_from_rows:
        return set()
    terms, layout = design.encoder.terms, design.encoder.layout
    scope, states = Interpreter(table, design.encoder.memory), design.encoder.memory.states
    rebased = {
        at
        for at in terms.predictors
        if terms.variables[at].name in _CHANGES_OF_BASIS
        and (terms.variables[at].label, True) in states
    }
    if len(rebased) < len(states):
        return None
    by_variables = {_variables(term): term for term in layout}
    has_constant = design.intercept or any(
        (Part(at, False),) in layout for at in design.encoder.levels
    )

    def is_spanned(wanted: Term) -> bool:
        """Say whether the model's columns can make those of a term that is coded like this."""
        if not wanted:
            return has_constant
        if (present := by_variables.get(_variables(wanted))) is None:
            return False
        for ours, theirs in zip(wanted, present, strict=True):
            if theirs.contrasted and not ours.contrasted:  # the missing level needs the margin
                contrasted = tuple(theirs if part == ours else part for part in wanted)
                return is_spanned(contrasted) and is_spanned(_without(wanted, ours.position))
        return True

    names: set[str] = set()
    remaining = iter(design.names)
    for term, width in zip(layout, design.widths, strict=True):
        own = list(itertools.islice(remaining, width))
        for at in rebased.intersection(_variables(term)):
            if not is_spanned(_without(term, at)):
                return None
            if len(term) > 1 and _has_rounded_zeros(scope.variable(terms.variables[at])):
                return None
            names.update(own)
    return names


def _variables(term: Term) -> tuple[int, ...]:
    return tuple(part.position for part in term)


def _without(term: Term, position: int) -> Term:
    return tuple(part for part in term if part.position != position)


def _has_rounded_zeros(variable: Value) -> bool:
    """Times a dummy, such values can pass for a column, which under another centre is aliased."""
    sizes = np.abs(floats_of(variable))
    return bool(((sizes > 0) & (sizes < _ROUNDING * np.nanmax(sizes, 1, keepdims=True))).any())
