"""ranger's three ways with an unordered factor: ignore, order or partition its levels."""

from collections.abc import Mapping

import numpy as np

from pycaretfolds.core.arrays import BoolArray, FloatArray, IntArray
from pycaretfolds.core.errors import InputError
from pycaretfolds.models.protocol import Sample
from pycaretfolds.models.trees import kernel_array
from pycaretfolds.rbase import extended

_MOST_LEVELS = 53
# That makes eight million sets to try at every node.
_MOST_LEVELS_SEARCHED = 24


def ranks_of_levels(sample: Sample, class_values: FloatArray, rule: str) -> dict[int, IntArray]:
    """Renumber levels by their mean outcome, if that is the rule, and text by the labels met.

    Levels that these rows lack then come last.
    """
    if rule == "order" and sample.factors and len(sample.classes) > 2:
        raise InputError(
            'respect_unordered_factors="order" is not supported for more than two classes, where '
            'R\'s order rests on the sign of a principal component. Use "partition" or "ignore".'
        )
    ranks: dict[int, IntArray] = {}
    for column, levels in (sample.factors or {}).items():
        codes = np.array(sample.x[:, column])
        if rule == "order":
            y = class_values[sample.y] if sample.classes else sample.y
            means = [extended.mean(y[codes == code]) for code in range(len(levels))]
            ranks[column] = np.argsort(np.argsort(means, kind="stable"))
        elif _is_text(sample, column):
            met = np.isin(np.arange(len(levels)), codes)
            ranks[column] = np.where(met, np.cumsum(met) - 1, met.sum())
    return ranks


def _is_text(sample: Sample, column: int) -> bool:
    """R makes a factor of text anew in each fit, from the labels that its rows have."""
    return (sample.kinds or {}).get(sample.names[column]) == "text"


def recoded(x: FloatArray, level_ranks: Mapping[int, IntArray]) -> FloatArray:
    """Replace the codes in some columns by their ranks, and return the form that kernels take."""
    x = np.array(x, order="C") if level_ranks else kernel_array(x)
    for column, ranks in level_ranks.items():
        known = ~np.isnan(x[:, column])
        x[known, column] = ranks[x[known, column].astype(np.intp)]
    return x


def partitioned_columns(sample: Sample, rule: str, splitrule: str) -> BoolArray:
    """Flag the columns that are split into sets of levels, refusing those that cannot be."""
    flags = np.zeros(len(sample.names), bool)
    for column, levels in (sample.factors or {}).items() if rule == "partition" else ():
        name, met = sample.names[column], np.unique(sample.x[:, column])
        count = len(met if _is_text(sample, column) else levels)
        if splitrule == "maxstat":
            reason = "maxstat only makes cuts"
        elif np.isnan(met).any():
            reason = "it has missing values"
        elif count > _MOST_LEVELS:
            reason = f"it has {count} levels, and the limit is {_MOST_LEVELS}"
        elif splitrule != "extratrees" and len(met) > _MOST_LEVELS_SEARCHED:
            reason = f"more than {_MOST_LEVELS_SEARCHED} levels make too many sets to try"
        else:
            flags[column] = True
            continue
        raise InputError(
            f"ranger cannot split {name!r} into sets of levels, because {reason}. "
            'Set respect_unordered_factors to "order" or "ignore".'
        )
    return flags
