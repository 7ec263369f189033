"""From a model frame to columns: which factors get contrasts, and what the columns are called."""

import math
from collections import defaultdict
from collections.abc import Container, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from pycaretfolds.core.arrays import BoolArray, FloatArray
from pycaretfolds.core.errors import InputError, quote_list
from pycaretfolds.formula.contrasts import polynomial_contrasts
from pycaretfolds.formula.limits import (
    MOST_BYTES,
    MOST_COLUMNS,
    leave_out,
    reject_oversized,
    too_many_levels,
)
from pycaretfolds.formula.terms import Terms
from pycaretfolds.formula.values import Basis, Numbers, Text, Value, to_factor, to_labels
from pycaretfolds.rbase.factor import Factor, matched

#: Beyond this, R's polynomial contrasts are silently no longer polynomials.
MOST_ORDERED_LEVELS = 22

VariableValue = Numbers | Basis | Factor


class Part(NamedTuple):
    """One variable of a term. A factor gets a column for every level unless `contrasted`."""

    position: int
    contrasted: bool


Term = tuple[Part, ...]
Layout = tuple[Term, ...]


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


def suffixes_of(value: VariableValue, contrasted: bool) -> tuple[str, ...]:
    """Return what follows a variable's label in the name of each of its columns."""
    if not isinstance(value, Factor):
        return value.suffixes if isinstance(value, Basis) else ("",)
    if contrasted and value.ordered:
        degrees = range(1, len(value.levels))
        return tuple(f".{'LQC'[degree - 1]}" if degree < 4 else f"^{degree}" for degree in degrees)
    return value.levels[contrasted:]


def check_layout(
    layout: Layout, values: Mapping[int, VariableValue], terms: Terms, rows: int
) -> None:
    """Refuse factors that cannot be coded, and a matrix past the limits, before making it."""
    total = computed = widest = 0
    culprit: Term = ()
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
    label = label_of(culprit, terms)
    only = values[culprit[0].position]
    if len(culprit) == 1 and isinstance(only, Factor):
        cause = too_many_levels(label, len(only.levels))
    elif widest > 1:
        cause = f"The widest term is {label}. Remove it, or merge its factors' rare levels."
    else:
        cause = "Use fewer terms."
    reject_oversized(total, computed, rows, cause)


def _is_plain(value: VariableValue, terms: Terms, position: int) -> bool:
    return isinstance(value, Numbers) and terms.variables[position].kind == "name"


def _check_levels(factor: Factor, label: str, contrasted: bool) -> None:
    if len(factor.levels) < 2:
        found = f"only {quote_list(factor.levels)}" if factor.levels else "none"
        raise InputError(
            f"A factor must have at least two levels, but among the complete rows {label} has "
            f"{found}: {leave_out(label)}."
        )
    if contrasted and factor.ordered and len(factor.levels) > MOST_ORDERED_LEVELS:
        raise InputError(
            f"An ordered factor may have at most {MOST_ORDERED_LEVELS} levels, beyond which R's "
            f"polynomial contrasts break down, but {label} has {len(factor.levels):,}. "
            f"Use factor({label}, ordered = FALSE), which fits the same linear model."
        )


def names_of(term: Term, values: Mapping[int, VariableValue], terms: Terms) -> list[str]:
    """Name a term's columns as R does. The first variable varies fastest."""
    names = [""]
    for at, contrasted in term:
        label = (":" if at != term[0].position else "") + terms.variables[at].label
        ends = suffixes_of(values[at], contrasted)
        names = [name + label + end for end in ends for name in names]
    return names


def columns_of(term: Term, values: Mapping[int, VariableValue]) -> list[FloatArray]:
    """Make a term's columns. They are NaN where one of its variables is missing."""
    products = _coded(values[term[0].position], term[0].contrasted)
    for at, contrasted in term[1:]:
        following = _coded(values[at], contrasted)
        with np.errstate(all="ignore"):
            products = [product * column for column in following for product in products]
    return products


def write_columns(term: Term, values: Mapping[int, VariableValue], out: FloatArray) -> int:
    """Put a term's columns in the first rows of `out`, and count them. Indicators need no copy."""
    value, contrasted = values[term[0].position], term[0].contrasted
    if len(term) == 1 and isinstance(value, Factor) and not value.ordered:
        return len(_indicators(value, contrasted, out[: len(value.levels) - contrasted]))
    columns = columns_of(term, values)
    for row, column in enumerate(columns):
        out[row] = column
    return len(columns)


def label_of(term: Term, terms: Terms) -> str:
    """Write a term as R does."""
    return ":".join(terms.variables[at].label for at, _ in term)


def as_predictor(
    value: Value, label: str, rows: BoolArray | None, drop_unused_levels: bool
) -> VariableValue:
    """Make text and booleans factors, as R does. Text always has just the levels of `rows`."""
    if isinstance(value, Numbers) and value.meaning == "booleans":
        codes = np.where(np.isnan(value.values), -1, value.values).astype(np.int8)
        return Factor(codes, ("FALSE", "TRUE"), (False, True))
    if isinstance(value, Numbers | Basis):
        return value
    factor = to_factor(value, label)
    if not drop_unused_levels and not isinstance(value, Text):
        return factor
    if rows is not None and not rows.any():  # the caller says so, rather than blame this factor
        return factor
    counts = (factor if rows is None else replace(factor, codes=factor.codes[rows])).counts()
    return factor if counts.all() else factor.with_levels(np.flatnonzero(counts))


def as_trained(
    value: Value, levels: Factor | None, label: str, rows: BoolArray | None
) -> VariableValue:
    """Give a variable on new rows the `levels` it had in training, if it had any."""
    if levels is None:
        assert isinstance(value, Numbers | Basis)
        return value
    assert not isinstance(value, Basis)
    return matched(to_labels(value, label), levels, label, rows)


def _coded(value: VariableValue, contrasted: bool) -> list[FloatArray]:
    if not isinstance(value, Factor):
        return list(value.columns) if isinstance(value, Basis) else [value.values]
    count = len(value.levels)
    if contrasted and value.ordered:
        contrasts = polynomial_contrasts(count)
        return [np.append(contrast, math.nan)[value.codes] for contrast in contrasts]
    return list(_indicators(value, contrasted, np.empty((count - contrasted, len(value.codes)))))


def _indicators(factor: Factor, contrasted: bool, out: FloatArray) -> FloatArray:
    levels = np.arange(contrasted, len(factor.levels), dtype=factor.codes.dtype)
    np.equal(levels[:, None], factor.codes, out=out)
    out[:, np.flatnonzero(factor.codes < 0)] = math.nan
    return out
