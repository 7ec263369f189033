"""The functions that make factors in a formula, and those that turn them back."""

import functools
from dataclasses import replace

import numpy as np
import pandas as pd

from pycaretfolds.core.arrays import FloatArray
from pycaretfolds.core.errors import quote_list
from pycaretfolds.core.tables import as_floats
from pycaretfolds.formula.calls import FormulaCall, Function, numeric, wrong_kind
from pycaretfolds.formula.durations import in_unit
from pycaretfolds.formula.limits import MOST_LEVELS
from pycaretfolds.formula.operators import booleans
from pycaretfolds.formula.values import (
    Numbers,
    Text,
    Value,
    missing_in,
    to_factor,
    to_labels,
    to_text,
)
from pycaretfolds.rbase.bins import cut
from pycaretfolds.rbase.factor import Factor, matched, recoded
from pycaretfolds.rbase.times import SECONDS_IN

_MOST_LABEL_DIGITS = 22


def _words(call: FormulaCall, name: str) -> list[str]:
    words = to_text(call.vector(name), call.node.label)
    if words.per_row or missing_in(words).any():
        raise call.error(f"needs constants for `{name}`, with none missing.")
    return words.values.tolist()


def _factor(call: FormulaCall, always_ordered: bool = False) -> Value:
    x = call.column()
    if call.has("levels"):
        levels = tuple(_words(call, "levels"))
        if len(set(levels)) < len(levels):
            raise call.error("needs distinct `levels`.")
        result = recoded(to_labels(x, call.node.label), Factor(np.zeros(0, int), levels, levels))
    else:
        result = to_factor(x, call.node.label).without_unused()
    if call.has("labels"):
        if not call.has("levels"):
            call.forgotten(lambda: result.levels)
        labels = _words(call, "labels")
        if len(labels) == 1 and len(result.levels) > 1:
            labels = [f"{labels[0]}{number + 1}" for number in range(len(result.levels))]
        result = _relabelled(call, result, labels)
    was_ordered = isinstance(x, Factor) and x.ordered
    return replace(result, ordered=always_ordered or call.flag("ordered", was_ordered))


def _relabelled(call: FormulaCall, factor: Factor, labels: list[str]) -> Factor:
    """Rename the levels. Those given the same label merge."""
    if len(labels) != len(factor.levels):
        raise call.error(f"has {len(labels)} `labels` for {len(factor.levels)} levels.")
    distinct = tuple(dict.fromkeys(labels))
    merged = replace(factor, levels=distinct, values=distinct)
    return recoded(replace(factor, levels=tuple(labels)), merged)


def _relevel(call: FormulaCall) -> Value:
    x = call.vector()
    if not isinstance(x, Factor) or x.ordered:
        raise call.error('needs an unordered factor, as in relevel(factor(x), ref = "b").')
    if isinstance(call.vector("ref"), Text):
        wanted = _words(call, "ref")
        first = x.levels.index(wanted[0]) if len(wanted) == 1 and wanted[0] in x.levels else -1
    else:
        first = call.whole("ref", 1) - 1
    if 0 <= first < len(x.levels):
        return x.with_levels([first, *(at for at in range(len(x.levels)) if at != first)])
    if call.scope.learning:
        raise call.error(f"needs one level as `ref`. The levels are {quote_list(x.levels)}.")
    return x  # new rows may lack the level; they are matched by label anyway


def _droplevels(call: FormulaCall) -> Value:
    x = call.vector()
    if not isinstance(x, Factor):
        raise wrong_kind(call.node, x, "a factor")
    return x.without_unused()


def _cut(call: FormulaCall) -> Value:
    x = numeric(call.node, call.column())
    breaks = np.sort(call.constants("breaks"))
    if len(breaks) == 1:
        breaks = call.forgotten(lambda: _even_breaks(call))
    if (breaks[1:] == breaks[:-1]).any():
        raise call.error("needs distinct `breaks`.")
    bins = cut(
        x.values,
        breaks,
        right=call.flag("right", True),
        include_lowest=call.flag("include.lowest"),
        digits=min(call.whole("dig.lab", 1, 3), _MOST_LABEL_DIGITS),
    )
    if call.has("labels"):
        if call.arguments["labels"].label in ("FALSE", "F"):
            return _codes(bins)
        bins = _relabelled(call, bins, _words(call, "labels"))
    return replace(bins, ordered=call.flag("ordered_result"))


def _even_breaks(call: FormulaCall) -> FloatArray:
    """Split the range evenly, then widen it by a thousandth so that both ends fall inside."""
    count, values = call.whole("breaks", 2), call.finite_columns()[0]
    if count > MOST_LEVELS or np.isnan(values).all():
        raise call.error(f"needs values to split, into at most {MOST_LEVELS:,} intervals.")
    low, high = np.nanmin(values), np.nanmax(values)
    margin = (high - low or abs(low) or 1) / 1000
    if low == high:
        return np.linspace(low - margin, high + margin, count + 1)
    return np.concatenate(
        [[low - margin], np.linspace(low, high, count + 1)[1:-1], [high + margin]]
    )


def _codes(factor: Factor) -> Numbers:
    return Numbers(np.where(factor.codes < 0, np.nan, factor.codes + 1.0))


def _in_given_unit(call: FormulaCall) -> Numbers:
    x, units = call.vector(), _words(call, "units")
    if not isinstance(x, Numbers) or x.unit is None:
        raise call.error("takes `units` only for a duration, and R would ignore them here.")
    if len(units) != 1 or units[0] not in SECONDS_IN:
        raise call.error(f"needs one of {quote_list(SECONDS_IN)} as `units`.")
    return in_unit(x, units[0])


def _as_numeric(call: FormulaCall) -> Numbers:
    x = _in_given_unit(call) if call.has("units") else call.vector()
    if isinstance(x, Numbers):
        return Numbers(x.values, per_row=x.per_row)
    if isinstance(x, Factor):
        argument = call.arguments["x"]
        known = call.scope.memory.kinds[argument.name] if argument.kind == "name" else None
        if isinstance(known, Factor):
            return _codes(matched(x, known, argument.label))
        call.forgotten(lambda: x.levels)
        return _codes(x)
    labels = to_labels(x, call.node.label)
    read = pd.to_numeric(pd.Series([*labels.levels, None], dtype=object), errors="coerce")
    return Numbers(as_floats(read)[labels.codes], per_row=x.per_row)


def _as_integer(call: FormulaCall) -> Value:
    x = _as_numeric(call)
    whole = np.where(np.abs(x.values) < 2**31, np.trunc(x.values), np.nan)
    return replace(x, values=whole, integer=True)


def _as_logical(call: FormulaCall) -> Value:
    x = call.numbers()
    return booleans(x.values != 0, np.isnan(x.values), x.per_row)


def _as_ordered(call: FormulaCall) -> Value:
    x = call.column()
    is_ordered = isinstance(x, Factor) and x.ordered
    return (
        x if is_ordered else replace(to_factor(x, call.node.label).without_unused(), ordered=True)
    )


FUNCTIONS = {
    "factor": Function(_factor, "x levels labels | ordered"),
    "ordered": Function(functools.partial(_factor, always_ordered=True), "x levels labels"),
    "as.factor": Function(lambda call: to_factor(call.column(), call.node.label)),
    "as.ordered": Function(_as_ordered),
    "relevel": Function(_relevel, "x ref", "stats"),
    "droplevels": Function(_droplevels),
    "cut": Function(_cut, "x breaks labels include.lowest right dig.lab ordered_result"),
    "as.numeric": Function(_as_numeric, "x units"),
    "as.double": Function(_as_numeric, "x units"),
    "as.integer": Function(_as_integer),
    "as.logical": Function(_as_logical),
    "as.character": Function(lambda call: to_text(call.vector(), call.node.label)),
}
