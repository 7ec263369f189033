"""How rsample groups rows before it samples within each group."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import number, whole_number
from pycaretfolds.core.arrays import IntArray
from pycaretfolds.core.errors import InputError, warn
from pycaretfolds.core.tables import as_floats, column_or_vector, kind_of
from pycaretfolds.rbase.bins import cut, quantile
from pycaretfolds.rbase.collation import text_order
from pycaretfolds.rbase.factor import Factor
from pycaretfolds.rbase.stream import Stream
from pycaretfolds.resampling.row_sets import PackedRowSets
from pycaretfolds.resampling.strata import classes_of

_MOST_VALUES_AS_CLASSES = 5
_LEAST_ROWS_PER_BIN = 20
_LEAST_SAFE_SHARE = 0.1


@dataclass(frozen=True, eq=False)
class PooledStrata:
    """`codes` give each row one of `count` strata, or -1 if it is missing or in a rare class.

    They are None where no strata were asked for.
    """

    n_rows: int
    codes: IntArray | None = None
    count: int = 1

    @classmethod
    def of(cls, strata: object, table: pd.DataFrame, breaks: int, pool: float) -> "PooledStrata":
        """Read rsample's three arguments. This draws nothing."""
        breaks, pool = whole_number("breaks", breaks), number("pool", pool, 0, 1)
        if strata is None:
            return cls(len(table))
        column = column_or_vector(strata, "strata", table, "data")
        groups = _common_classes(column, pool) if _holds_classes(column) else _bins(column, breaks)
        if groups is None:
            warn("There is too little data to stratify, so as in rsample the split is not.")
            return cls(len(table), np.zeros(len(table), np.int8))
        return cls(len(table), groups.codes, len(groups.levels))

    def drawn(self, stream: Stream) -> PackedRowSets:
        """Put each row that has no stratum in a random one, and return the rows of each."""
        if self.codes is None:
            return PackedRowSets.whole(self.n_rows)
        codes, strays = self.codes.copy(), np.flatnonzero(self.codes < 0)
        codes[strays] = stream.indices(self.count, len(strays), replace=True)
        return PackedRowSets.grouped(codes, self.count)


def _holds_classes(column: pd.Series) -> bool:
    kind = kind_of(column, "strata")
    if kind not in ("number", "time"):
        return True
    # The first rows usually settle it, which spares hashing them all.
    are_few = all(part.nunique() <= _MOST_VALUES_AS_CLASSES for part in (column.iloc[:100], column))
    if kind == "time" and not are_few:
        raise InputError("`strata` must hold numbers or classes, but it holds dates. Convert them.")
    return are_few


def _common_classes(column: pd.Series, pool: float) -> Factor | None:
    """Keep the classes with a share of at least `pool`, in the order of their labels as text."""
    classes = classes_of(column, "strata")
    shares = classes.counts() / len(column)
    common = (shares >= pool) & (shares > 0)
    if not common.any():
        return None
    if shares[common].min() < _LEAST_SAFE_SHARE:
        warn(
            f"A stratum has only {shares[common].min():.1%} of the rows, which may be too few to "
            "balance on. pool=0.1 would merge it into the others."
        )
    kept = np.flatnonzero(common)
    return classes.with_levels(kept[text_order([classes.levels[code] for code in kept])])


def _bins(column: pd.Series, breaks: int) -> Factor | None:
    count = min(breaks, len(column) // _LEAST_ROWS_PER_BIN)
    if count < 2:
        return None
    if count < breaks:
        warn(f"As in rsample, `strata` is cut into {count} bins, not {breaks}: each needs 20 rows.")
    values = as_floats(column)
    edges = quantile(values[~np.isnan(values)], np.arange(count + 1) / count)
    return cut(values, np.unique(edges[~np.isnan(edges)]), include_lowest=True)
