"""The passes over a linear model's rows: their cross-products, and their predictions."""

import numpy as np

from pycaretfolds.core.arrays import FloatArray, IntArray
from pycaretfolds.models.linear.blocks import Dummies, LinearRows
from pycaretfolds.resampling.row_sets import PackedRowSets, Ranges


def whole_products(rows: LinearRows) -> FloatArray:
    """Return the weighted cross-products of a block's variables, over all rows."""
    products = np.zeros((rows.width, rows.width))
    for part in rows.slices(len(rows.y)):
        block = rows.weighted_block(part)
        products += block @ block.T
    return products


def set_products(rows: LinearRows, sets: PackedRowSets) -> FloatArray:
    """Return the cross-products over each set."""
    if rows.dummies is not None and rows.basis is None:
        return _products_by_level(rows, rows.dummies, sets)
    products = np.zeros((len(sets), rows.width, rows.width))
    for entries, stretches in rows.stretches(sets):
        block = rows.weighted_block(sets.rows[entries])
        for resample, span in stretches:
            part = block[:, span]
            products[resample] += part @ part.T
    return products


def window_products(rows: LinearRows, starts: IntArray, stops: IntArray) -> FloatArray:
    """Sum over windows that move forward, reading a row about twice and subtracting nothing.

    The windows that reach back to one's end are running sums, backward and forward from there.
    """
    firsts = [0]
    while (following := int(starts.searchsorted(stops[firsts[-1]], "right"))) < len(starts):
        firsts.append(following)
    head_stops, tail_starts = np.roll(starts, -1), np.roll(stops, 1)
    head_stops[np.array([*firsts[1:], len(starts)]) - 1] = tail_starts[firsts] = stops[firsts]
    heads = set_products(rows, Ranges(starts, head_stops).packed())
    tails = set_products(rows, Ranges(tail_starts, stops).packed())
    for group in map(slice, firsts, [*firsts[1:], len(starts)]):
        tails[group] = tails[group].cumsum(axis=0) + heads[group][::-1].cumsum(axis=0)[::-1]
    return tails


def predict_sets(
    rows: LinearRows, sets: PackedRowSets, coefficients: FloatArray, out: FloatArray
) -> None:
    """Fill `out` with the predictions for each set, from its own row of `coefficients`."""
    if rows.dummies is not None and rows.basis is None:
        rest, others, own = rows.without(rows.dummies)
        predict_sets(rest, sets, coefficients[:, others[:-1]], out)
        effects = np.insert(coefficients[:, own], 0, 0.0, axis=1)
        out += effects[sets.owners(), rows.dummies.places[sets.rows]]
        return
    for entries, stretches in rows.stretches(sets):
        block, values = rows.block(sets.rows[entries]), np.empty(len(entries))
        for resample, span in stretches:
            np.matmul(coefficients[resample], block[:-1, span], out=values[span])
        out[entries] = values + rows.shifts[-1]


def _products_by_level(rows: LinearRows, dummies: Dummies, sets: PackedRowSets) -> FloatArray:
    """A dummy's product with another variable is that variable's sum over one level."""
    rest, others, own = rows.without(dummies)
    shape = (len(sets), dummies.count + 1)
    cells = sets.owners() * shape[1] + dummies.places[sets.rows]
    sums = np.zeros((rest.width + 1, shape[0] * shape[1]))
    for part in rest.slices(len(cells)):
        chosen = sets.rows[part]
        block = np.vstack([rest.block(chosen), np.ones(len(chosen))])
        if rows.weights is not None:
            block *= rows.weights[chosen]
        for total, values in zip(sums, block, strict=True):
            total += np.bincount(cells[part], values, len(total))
    by_level = sums.reshape(-1, *shape)[:, :, 1:].swapaxes(0, 1)
    products = np.zeros((len(sets), rows.width, rows.width))
    products[:, others[:, np.newaxis], others] = set_products(rest, sets)
    products[:, others[:, np.newaxis], own] = by_level[:, :-1]
    products[:, own[:, np.newaxis], others] = by_level[:, :-1].mT
    products[:, own, own] = by_level[:, -1]
    return products
