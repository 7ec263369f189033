"""How caret groups an outcome before it samples within each group."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from pycaretfolds.core.arrays import IntArray
from pycaretfolds.core.errors import warn
from pycaretfolds.core.missing import reject_missing
from pycaretfolds.core.tables import as_floats, kind_of
from pycaretfolds.rbase.bins import cut, quantile
from pycaretfolds.rbase.collation import text_order
from pycaretfolds.rbase.factor import Factor, as_factor, labels_as_found
from pycaretfolds.resampling.row_sets import count_codes


@dataclass(frozen=True, eq=False)
class Strata:
    """Each row's stratum, each stratum's size, and the order in which strata draw."""

    codes: IntArray
    counts: IntArray
    order: IntArray


def quantile_bins(y: pd.Series, break_count: int, name: str) -> Factor:
    """Bin numbers at `break_count` evenly spaced quantiles."""
    values = as_floats(y)
    reject_missing(
        np.isnan(values), name, f'Drop those rows first: data.dropna(subset=["{y.name or name}"]).'
    )
    breaks = sorted(
        {edge for edge in quantile(values, np.linspace(0, 1, break_count)).tolist() if edge == edge}
    )
    if len(breaks) == 1:
        return Factor(np.zeros(len(values), np.int8), ("constant",), ("constant",))
    if len(breaks) == 2 and ((values == breaks[0]) | (values == breaks[1])).all():
        warn(
            f"`{name}` holds two numbers, which caret puts in one bin, so the split is not "
            'balanced on them. If they are classes (a factor in R), use .astype("category").'
        )
    return cut(values, np.array(breaks), include_lowest=True)


def classes_of(y: pd.Series, name: str) -> Factor:
    """Code labels, leaving text in order of appearance for the caller to sort."""
    return labels_as_found(y, name) if kind_of(y, name) == "text" else as_factor(y, name)


def in_text_order(groups: Factor) -> Strata:
    """Let complete groups draw in the order of their labels as text, whatever their level order."""
    counts = count_codes(groups.codes, len(groups.levels))
    return Strata(groups.codes, counts, np.array(text_order(groups.levels), np.intp))
