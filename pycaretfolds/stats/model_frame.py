"""From a call's table and arguments to the rows that are fitted."""

from dataclasses import replace

import numpy as np

from pycaretfolds.core.arguments import na_action_of
from pycaretfolds.core.arrays import FloatArray
from pycaretfolds.core.errors import InputError
from pycaretfolds.core.missing import no_complete_row, reject_infinite, reject_missing
from pycaretfolds.formula.design import build_design
from pycaretfolds.stats import outcomes
from pycaretfolds.stats.families import Family
from pycaretfolds.stats.new_rows import FormulaReader
from pycaretfolds.stats.observations import Observations
from pycaretfolds.stats.origin import ModelCall, Origin, terms_of
from pycaretfolds.stats.per_row import Subset, numbers_per_row


def rows_of_call(call: ModelCall, family: Family | None) -> tuple[Observations, Origin]:
    """As in R, bases learn from the whole table, but levels from the rows that are fitted."""
    table, given = call.data, call.arguments
    assert table is not None
    na_action = na_action_of(given.get("na_action", "na.omit"))
    weights, offset = (
        numbers_per_row(given[name], name, table) if name in given else None
        for name in ("weights", "offset")
    )
    unusable = [np.isnan(values) for values in (weights, offset) if values is not None]
    subset = Subset.of(given.get("subset"), table)
    if subset.usable is not None:
        unusable.append(~subset.usable)
    design = build_design(
        call.formula, table, usable=~np.any(unusable, axis=0) if unusable else None
    )

    rows = subset.rows
    complete = None if design.complete is None else subset.take(design.complete)
    if complete is None or complete.all():
        complete = None
    elif not complete.any():
        raise no_complete_row(table, design.encoder.terms.columns)
    elif na_action in ("na.fail", "na.pass"):
        reject_missing(~complete, "data", 'Use na_action="na.omit" to drop those rows.')
    elif design.complete is not None:
        rows = subset.complete_rows(design.complete)
    if offset is not None:
        design = replace(design, offset=offset if design.offset is None else design.offset + offset)
    found = outcomes.observations(design, rows, weights, family)
    _check_weights_and_offset(found.weights, found.offset)

    offset_text = given.get("offset", False)
    origin = Origin(
        replace(call, formula=design.formula),
        str(design.response_name),
        terms_of(design),
        FormulaReader(
            design.encoder, offset_text if isinstance(offset_text, str) else "offset" in given
        ),
        subset.take(table.index),
        complete,
        pads=na_action == "na.exclude",
    )
    return found if family is None else outcomes.suited_to(family, found), origin


def _check_weights_and_offset(weights: FloatArray | None, offset: FloatArray | None) -> None:
    if offset is not None:
        reject_infinite(offset, "offset")
    if weights is not None:
        reject_infinite(weights, "weights")
        if weights.min() < 0:
            raise InputError(f"`weights` must be zero or more, but one is {weights.min():g}.")
