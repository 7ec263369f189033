"""Least squares on every resample from one pass over the data.

A training set's cross-products are the whole table's less the held-out rows', and leave-one-out
follows from the leverages. Both lose digits when the problem is ill-conditioned, so each resample
gets an error bound, and is trusted only where the bound says that it equals a refit to 1e-9.
"""

import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from pycaretfolds.core.arrays import BoolArray, FloatArray
from pycaretfolds.core.tolerances import SHORTCUT
from pycaretfolds.models.linear.blocks import LinearRows
from pycaretfolds.models.linear.normal_equations import NormalEquations
from pycaretfolds.models.linear.products import (
    predict_sets,
    set_products,
    whole_products,
    window_products,
)
from pycaretfolds.models.protocol import Shortcut
from pycaretfolds.rbase.least_squares import (
    MOST_GROWTH,
    independent_columns,
    stacked_triangle,
)
from pycaretfolds.resampling.folds import Folds
from pycaretfolds.resampling.row_sets import (
    Complements,
    PackedRowSets,
    Ranges,
    RowSets,
    partition_bounds,
)
from pycaretfolds.stats.estimates import aliasing_message
from pycaretfolds.stats.observations import coefficient_names

_EXACTLY_ALIASED = 1e-11
_BATCH_CELLS = 2**24
_GOOD_SHARE = 0.8


@dataclass(frozen=True, eq=False)
class LinearShortcut(Shortcut):
    """Also each training set's R squared, and by resample any columns that are zero throughout."""

    train_rsquared: FloatArray
    absent: dict[int, list[str]]

    @classmethod
    def blank(cls, resamples: int, rows: int) -> "LinearShortcut":
        return cls(np.empty((1, rows)), np.empty(resamples, bool), {}, [], np.empty(resamples), {})


def linear_shortcut(rows: LinearRows, names: Sequence[str], folds: Folds) -> LinearShortcut | None:
    """Try the predictors as they are, then made orthogonal, and return the better attempt."""
    if not 1 < rows.width <= len(rows.y):
        return None
    with np.errstate(all="ignore"):
        plain = _solve(rows, names, folds, None)
        if (~plain.refit).mean() >= _GOOD_SHARE or (orthogonal := _orthogonalised(rows)) is None:
            return _refitting_gaps(plain, rows, names, folds, [])
        basis, lengths, kept = orthogonal
        second = _solve(replace(rows, basis=basis), names, folds, lengths)
    if second.refit.sum() >= plain.refit.sum():
        return _refitting_gaps(plain, rows, names, folds, [])
    terms = coefficient_names(names, rows.intercept)
    aliased = [term for term, is_kept in zip(terms, kept, strict=True) if not is_kept]
    if aliased:
        second.common_warnings.append(aliasing_message(aliased))
    return _refitting_gaps(second, rows, names, folds, aliased)


def _refitting_gaps(
    found: LinearShortcut,
    rows: LinearRows,
    names: Sequence[str],
    folds: Folds,
    aliased: Sequence[str],
) -> LinearShortcut:
    """Blank the held-out rows that are not usable, but refit where a model may predict one."""
    if rows.usable is None:
        return found
    tests = folds.test_sets.packed()
    entries = np.flatnonzero(~rows.usable[tests.rows])
    found.pred[:, entries] = np.nan
    spare = set(aliased).union(*found.absent.values())
    for name, column in zip(names, rows.columns, strict=True):
        if name not in spare:
            entries = entries[~np.isnan(column[tests.rows[entries]])]
    found.refit[np.searchsorted(tests.offsets, entries, side="right") - 1] = True
    return found


def _orthogonalised(rows: LinearRows) -> tuple[FloatArray, FloatArray, BoolArray] | None:
    """Return an orthonormal basis, the columns' lengths, and which columns were kept."""
    blocks = (rows.weighted_block(part)[:-1].T for part in rows.slices(len(rows.y)))
    shifted = stacked_triangle(blocks)
    whole = shifted + np.outer(shifted[:, 0], rows.displacements)
    shortest = whole if rows.origins is None else shifted
    kept = independent_columns(whole)
    # A column that is only nearly aliased may be kept in some training sets.
    if not len(kept) or not np.array_equal(kept, independent_columns(shortest, _EXACTLY_ALIASED)):
        return None
    triangle = np.linalg.qr(shifted[:, kept], mode="r")
    lengths = np.linalg.norm(whole, axis=0)
    inverse = np.linalg.inv(triangle)
    if not np.linalg.norm(inverse * lengths[kept, np.newaxis]) < MOST_GROWTH:
        return None
    basis = np.zeros((len(kept), rows.width - 1))
    basis[:, kept] = inverse.T
    return basis, lengths, basis.any(axis=0)


def _solve(
    rows: LinearRows, names: Sequence[str], folds: Folds, lengths: FloatArray | None
) -> LinearShortcut:
    tests = folds.test_sets.packed()
    trains_on_rest = isinstance(folds.train_sets, Complements)
    if trains_on_rest and len(tests) == len(tests.rows) and (tests.sizes() == 1).all():
        return _leave_one_out(rows, tests, lengths)
    result = LinearShortcut.blank(len(tests), len(tests.rows))
    whole = functools.cache(lambda: whole_products(rows))
    for part in _batches(tests if trains_on_rest else folds.train_sets, rows):
        held_out = tests.between(part.start, part.stop)
        if trains_on_rest:
            removed = set_products(rows, held_out)
            bounds = partition_bounds(held_out, len(rows.y))
            summed = whole() if bounds is None else removed[: bounds[1]].sum(axis=0)
            products, summed = np.subtract(summed, removed, out=removed), summed[np.newaxis]
        elif isinstance(folds.train_sets, Ranges):
            starts, stops = folds.train_sets.starts[part], folds.train_sets.stops[part]
            products = summed = window_products(rows, starts, stops)
        else:
            products = summed = set_products(rows, folds.train_sets.between(part.start, part.stop))
        if rows.basis is None:
            absent = _drop_absent(rows, products, summed, folds.train_sets, part.start)
            for position, columns in absent.items():
                dropped = [names[column] for column in columns]
                result.absent[position] = dropped
                result.warnings[position] = [aliasing_message(dropped)]
        solution = NormalEquations.of(rows, products, summed, lengths)
        result.refit[part] = ~solution.is_sound(solution.residual, solution.total)
        result.train_rsquared[part] = 1 - solution.residual / solution.total
        out = result.pred[0, tests.offsets[part.start] : tests.offsets[part.stop]]
        predict_sets(rows, held_out, solution.coefficients, out)
    return result


def _batches(sets: RowSets, rows: LinearRows) -> Iterator[slice]:
    """Group resamples so that their cross-products and row lists stay small."""
    listed = np.zeros(len(sets), np.intp) if isinstance(sets, Ranges) else sets.sizes()
    ends = np.cumsum(listed + rows.width**2)
    numbers = ends // max(_BATCH_CELLS, 2 * len(rows.y))
    starts = [0, *(np.flatnonzero(np.diff(numbers)) + 1).tolist()]
    return map(slice, starts, [*starts[1:], len(sets)])


def _drop_absent(
    rows: LinearRows, products: FloatArray, summed: FloatArray, trains: RowSets, first: int
) -> dict[int, list[int]]:
    """Give coefficient 0 to each column that is zero throughout a training set, and list them.

    That is a rare level's column. The products only suggest it, so the rows themselves decide.
    """
    variables = slice(int(rows.intercept), -1)
    sizes = np.diagonal(summed, axis1=1, axis2=2)[:, variables]
    spreads = np.diagonal(products, axis1=1, axis2=2)[:, variables]
    if rows.intercept:
        spreads = spreads - products[:, 0, variables] ** 2 / products[:, 0, :1]
    suspects, stand_ins = spreads <= SHORTCUT * sizes, np.broadcast_to(sizes + 1, spreads.shape)
    absent: dict[int, list[int]] = {}
    for at in np.flatnonzero(suspects.any(axis=1)).tolist():
        train = trains[first + at]
        train = train if rows.usable is None else train[rows.usable[train]]
        for column in np.flatnonzero(suspects[at]).tolist():
            if not rows.columns[column][train].any():
                variable = column + rows.intercept
                products[at, variable] = products[at, :, variable] = 0
                products[at, variable, variable] = stand_ins[at, column]
                absent.setdefault(first + at, []).append(column)
    return absent


def _leave_one_out(
    rows: LinearRows, tests: PackedRowSets, lengths: FloatArray | None
) -> LinearShortcut:
    products = whole_products(rows)[np.newaxis]
    whole = NormalEquations.of(rows, products, products, lengths)
    count = len(tests)
    result = LinearShortcut.blank(count, count)
    for part in rows.slices(count):
        left_out = tests.rows[part]
        block = rows.block(left_out)
        x, y = block[:-1], block[-1]
        weights = 1.0 if rows.weights is None else rows.weights[left_out]
        whitened = whole.whitener[0] @ x
        remainder = 1 - weights * np.einsum("ij,ij->j", whitened, whitened)
        errors = (y - whole.coefficients[0] @ x) / remainder
        residual = whole.residual - weights * errors**2 * remainder
        total = whole.total - weights * y**2
        if rows.intercept:
            mass, moment = products[0, 0, 0], products[0, 0, -1]
            rest = (moment - weights * x[0] * y) ** 2 / (mass - weights * x[0] ** 2)
            total += moment**2 / mass - rest
        result.pred[0, part] = y - errors + rows.shifts[-1]
        result.refit[part] = ~whole.is_sound(residual, total, remainder)
        result.train_rsquared[part] = 1 - residual / total
    return result
