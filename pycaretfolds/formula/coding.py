"""From a model frame to columns: which factors get contrasts, and what the columns are called."""

import math
from collections import defaultdict
from collections.abc import Container, Mapping
from typing import NamedTuple

import numpy as np

from pycaretfolds.core.arrays import BoolArray, FloatArray
from pycaretfolds.core.errors import InputError, listing
from pycaretfolds.formula.frame import reject_infinite_rows
from pycaretfolds.formula.limits import MOST_BYTES, MOST_COLUMNS, reject_oversized, too_many_levels
from pycaretfolds.formula.polynomials import Recurrence
from pycaretfolds.formula.terms import Terms
from pycaretfolds.formula.values import Basis, Numbers
from pycaretfolds.rbase.factor import Factor

#: Beyond this, R's polynomial contrasts are mostly rounding error.
MOST_ORDERED_LEVELS = 22

Predictor = Numbers | Basis | Factor


class Part(NamedTuple):
    """One variable of a term. A factor gets a column for every level unless `contrasted`."""

    position: int
    contrasted: bool


Layout = tuple[tuple[Part, ...], ...]


def layout_of(terms: Terms, factors: Container[int]) -> Layout:
    """Decide how each factor in each term is coded.

    It gets contrasts when the rest of its term is empty or lies within an earlier term. With no
    intercept, the first factor gets every level instead.
    """
    layout = []
    holders: dict[int, int] = defaultdict(int)  # bit i is set if term i has the variable
    needs_constant = not terms.intercept
    for number, term in enumerate(terms.terms):
        parts = []
        for at in () if terms.drops(term) else term:
            earlier = -1 if at in factors else 0
            for other in term if earlier else ():
                earlier &= holders[other] if other != at else -1
            if needs_constant and at in factors:
                earlier = needs_constant = False
            parts.append(Part(at, bool(earlier)))
        if parts:
            layout.append(tuple(parts))
        for at in term:
            holders[at] |= 1 << number
    return tuple(layout)


def suffixes_of(value: Predictor, contrasted: bool) -> tuple[str, ...]:
    """Return what follows a variable's label in the name of each of its columns."""
    if not isinstance(value, Factor):
        return value.suffixes if isinstance(value, Basis) else ("",)
    if contrasted and value.ordered:
        degrees = range(1, len(value.levels))
        return tuple(f".{'LQC'[degree - 1]}" if degree < 4 else f"^{degree}" for degree in degrees)
    return value.levels[contrasted:]


def check_layout(layout: Layout, values: Mapping[int, Predictor], terms: Terms, rows: int) -> None:
    """Refuse factors that cannot be coded, and a matrix past the limits, before making it."""
    total = computed = widest = 0
    culprit: tuple[Part, ...] = ()
    for term in layout:
        width = 1
        for at, contrasted in term:
            value = values[at]
            if isinstance(value, Factor):
                _check_levels(value, terms.variables[at].label, contrasted)
            width *= len(suffixes_of(value, contrasted))
        total += width
        if len(term) > 1 or not _is_plain(values[term[0].position], terms, term[0].position):
            computed += width
        if width > widest:
            widest, culprit = width, term
    if total <= MOST_COLUMNS and 8 * computed * rows <= MOST_BYTES:
        return
    label = ":".join(terms.variables[at].label for at, _ in culprit)
    only = values[culprit[0].position]
    if len(culprit) == 1 and isinstance(only, Factor):
        cause = too_many_levels(label, len(only.levels))
    elif widest > 1:
        cause = f"The widest term is {label}. Remove it, or merge its factors' rare levels."
    else:
        cause = "Use fewer terms."
    reject_oversized(total, computed, rows, cause)


def _is_plain(value: Predictor, terms: Terms, position: int) -> bool:
    return isinstance(value, Numbers) and terms.variables[position].kind == "name"


def _check_levels(factor: Factor, label: str, contrasted: bool) -> None:
    if len(factor.levels) < 2:
        found = f"only {listing(factor.levels)}" if factor.levels else "none"
        raise InputError(
            f"A factor must have at least two levels, but among the complete rows {label} has "
            f"{found}. Leave it out, as in `y ~ . - {label}`."
        )
    if contrasted and factor.ordered and len(factor.levels) > MOST_ORDERED_LEVELS:
        raise InputError(
            f"An ordered factor may have at most {MOST_ORDERED_LEVELS} levels, beyond which R's "
            f"polynomial contrasts are rounding error, but {label} has {len(factor.levels):,}. "
            f"Use factor({label}, ordered = FALSE), which fits the same linear model."
        )


def crossed_names(choices: list[list[str]]) -> list[str]:
    """Name an interaction's columns from those of its variables. The first varies fastest."""
    names = choices[0]
    for following in choices[1:]:
        names = [f"{name}:{addition}" for addition in following for name in names]
    return names


def names_of(layout: Layout, values: Mapping[int, Predictor], terms: Terms) -> tuple[str, ...]:
    """Name the columns as R does."""
    names = []
    for term in layout:
        names += crossed_names(
            [
                [terms.variables[at].label + end for end in suffixes_of(values[at], contrasted)]
                for at, contrasted in term
            ]
        )
    return tuple(names)


def columns_of(
    layout: Layout, values: Mapping[int, Predictor], terms: Terms, complete: BoolArray | None
) -> tuple[FloatArray, ...]:
    """Make the columns. Each is NaN where one of its own variables is missing."""
    columns = []
    for term in layout:
        products = _coded(values[term[0].position], term[0].contrasted)
        for at, contrasted in term[1:]:
            following = _coded(values[at], contrasted)
            products = [product * column for column in following for product in products]
            label = ":".join(terms.variables[part.position].label for part in term)
            reject_infinite_rows(products, label, complete)
        columns += products
    return tuple(columns)


def _coded(value: Predictor, contrasted: bool) -> list[FloatArray]:
    if not isinstance(value, Factor):
        return list(value.columns) if isinstance(value, Basis) else [value.values]
    count = len(value.levels)
    if contrasted and value.ordered:
        scores = np.arange(count, dtype=np.float64)
        contrasts = Recurrence.over(scores, count - 1).at(scores)
        return [np.append(contrast, math.nan)[value.codes] for contrast in contrasts]
    levels = np.arange(contrasted, count, dtype=value.codes.dtype)
    indicators = np.empty((len(levels), len(value.codes)))
    np.equal(levels[:, None], value.codes, out=indicators)
    indicators[:, np.flatnonzero(value.codes < 0)] = math.nan
    return list(indicators)
