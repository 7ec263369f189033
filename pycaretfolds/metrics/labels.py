"""Predictions and observations as callers give them, paired up as numbers or as classes."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import argument_error
from pycaretfolds.core.arrays import FloatArray
from pycaretfolds.core.errors import InputError, quote_list, suggestion
from pycaretfolds.core.indexes import index_of
from pycaretfolds.core.tables import (
    as_column,
    as_floats,
    kind_of,
    reject_other_length,
    reject_other_order,
)
from pycaretfolds.rbase.collation import text_order
from pycaretfolds.rbase.factor import Factor, as_factor, labels_as_found, recoded
from pycaretfolds.rbase.formatting import as_character

Names = tuple[str, str]


def paired(pred: Any, obs: Any, names: Names) -> tuple[pd.Series, pd.Series]:
    """Return two vectors of one length. They pair by position, as in R."""
    reject_probability_table(pred, names[0])
    predicted, observed = as_column(pred, names[0]), as_column(obs, names[1])
    reject_other_length(predicted, names[0], len(observed), names[1])
    reject_other_order(pred, names[0], obs, names[1])
    return predicted, observed


def are_float_arrays(pred: Any, obs: Any) -> bool:
    """Spot two vectors that need no conversion, which would cost more than scoring them."""
    plain = type(pred) is type(obs) is np.ndarray and pred.dtype == obs.dtype == np.float64
    return bool(plain and pred.shape == obs.shape == (obs.size,) != (0,))


def named_numbers(scores: Mapping[str, Any]) -> pd.Series:
    """Return single numbers as a Series, R's named vector."""
    values = np.array(list(scores.values()), np.float64).ravel()
    return pd.Series(values, index_of(scores), copy=False)


def as_numbers(column: pd.Series, name: str) -> FloatArray:
    """Return a numeric or boolean vector as floats."""
    kind = kind_of(column, name)
    if kind not in ("number", "logical"):
        raise InputError(
            f"`{name}` must hold numbers, but it holds {kind} values. "
            "To score classes, give classes on both sides to postResample or confusionMatrix."
        )
    return as_floats(column)


def as_classes(pred: pd.Series, obs: pd.Series, names: Names) -> tuple[Factor, Factor]:
    """Code both vectors by one set of levels.

    A Categorical's levels are declared, so the observations' rule, or else the predictions'.
    A plain vector only shows the classes that happen to occur in it, so it takes the other's too.
    """
    predicted, observed = _classes(pred, names[0]), _classes(obs, names[1])
    if predicted.levels == observed.levels:
        return predicted, observed
    if _unrelated(predicted, observed):
        raise InputError(
            f"`{names[0]}` and `{names[1]}` must use the same labels, but one has "
            f"{quote_list(predicted.levels)} and the other {quote_list(observed.levels)}. "
            "Recode one."
        )
    if kind_of(obs, names[1]) == "factor":
        return on_levels_of(predicted, observed, names), observed
    if kind_of(pred, names[0]) == "factor":
        return predicted, on_levels_of(observed, predicted, names[::-1])
    both = _union(predicted, observed)
    return on_levels_of(predicted, both, names), on_levels_of(observed, both, names)


def _classes(column: pd.Series, name: str) -> Factor:
    reject_fractions(column, name)
    return as_factor(column, name)


def reject_fractions(column: pd.Series, name: str) -> None:
    """Refuse numbers that cannot be classes, saying if they look like probabilities."""
    if column.dtype.kind in "iu" or kind_of(column, name) != "number":
        return
    values = as_floats(column)
    fractional = (np.floor(values) < values) | np.isinf(values)
    if not fractional.any():
        return
    kind, advice = "numbers", "For a numeric outcome, give postResample numbers on both sides."
    if np.nanmin(values) >= 0 and np.nanmax(values) <= 1:
        kind = "probabilities"
        advice = 'Turn probabilities into classes first, as with np.where(p > 0.5, "yes", "no").'
    raise InputError(
        f"`{name}` must hold classes, but it holds {kind}, such as "
        f"{values[fractional.argmax()]:.4g}. {advice}"
    )


def reject_probability_table(values: Any, name: str) -> None:
    """Refuse a column of probabilities for each class where classes are wanted."""
    if getattr(values, "ndim", 1) != 2 or values.shape[1] < 2:
        return
    table = np.asarray(values)
    if table.dtype.kind == "f" and np.allclose(np.nan_to_num(table.sum(axis=1), nan=1), 1):
        raise InputError(
            f"`{name}` must hold one prediction per row, but it is a table of class probabilities. "
            'Predict the classes instead: predict(newdata), without type="prob".'
        )


def _unrelated(first: Factor, second: Factor) -> bool:
    """Spot two codings, such as 0 and 1 against "no" and "yes". A lone class may just be wrong."""
    if not (first.levels and second.levels and set(first.levels).isdisjoint(second.levels)):
        return False
    types = {(isinstance(f.values[0], str), isinstance(f.values[0], bool)) for f in (first, second)}
    return len(types) > 1 or min(len(first.levels), len(second.levels)) > 1


def _union(first: Factor, second: Factor) -> Factor:
    values = dict(zip(first.levels + second.levels, first.values + second.values, strict=True))
    levels = list(values)
    if any(isinstance(value, str) for value in values.values()):
        levels = [levels[position] for position in text_order(levels)]
    else:
        levels.sort(key=values.__getitem__)
    return Factor(np.empty(0, np.intp), tuple(levels), tuple(map(values.get, levels)))


def on_levels_of(factor: Factor, target: Factor, names: Names) -> Factor:
    """Code `factor` by the levels of `target`, which must cover its values."""
    if factor.levels == target.levels:
        return factor
    known = set(target.levels)
    strangers = [level for level in factor.without_unused().levels if level not in known]
    if strangers:
        raise InputError(
            f"`{names[0]}` must hold only levels of `{names[1]}` ({quote_list(target.levels)}), "
            f"but it also holds {quote_list(strangers)}. Give both the same categories."
        )
    return Factor(recoded(factor, target).codes.astype(np.intp), target.levels, target.values)


def as_levels(levels: Any, name: str) -> Factor:
    """Return a list of distinct labels as a factor with the levels in that order."""
    named = labels_as_found(as_column(levels, name), name)
    if len(named.levels) < len(named.codes):
        raise InputError(f"`{name}` must name each class once, but it is {quote_list(levels)}.")
    return named


def position_of(label: Any, classes: Factor, name: str) -> int:
    """Find the class that argument `name` means, by its value or by R's spelling of it."""
    if np.ndim(label) == 0:
        if as_character(label) in classes.levels:
            return classes.levels.index(as_character(label))
        if not pd.isna(label) and label in classes.values:
            return classes.values.index(label)
    rule = f"one of the classes {quote_list(classes.levels)}"
    raise argument_error(name, rule, label, suggestion(label, classes.levels))
