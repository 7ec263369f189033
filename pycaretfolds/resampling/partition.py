"""Stratified splits into training and test rows."""

import math
from typing import Literal, overload

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import flag, number, public
from pycaretfolds.core.errors import InputError, quote_list, warn
from pycaretfolds.core.tables import as_column, kind_of
from pycaretfolds.rbase.collation import text_order
from pycaretfolds.rbase.factor import as_factor
from pycaretfolds.rbase.provenance import Provenance
from pycaretfolds.rbase.stream import Seed, drawing_from
from pycaretfolds.resampling.folds import Folds, numbered, repeat_count
from pycaretfolds.resampling.row_sets import PackedRowSets, offsets_of
from pycaretfolds.resampling.rows import Rows, as_rows
from pycaretfolds.resampling.strata import quantile_bins

_MOST_GROUPS = 10**6


@overload
def createDataPartition(
    y: object,
    times: int = 1,
    p: float = 0.5,
    list: Literal[True] = True,
    groups: float | None = None,
    *,
    seed: Seed = None,
) -> Folds: ...
@overload
def createDataPartition(
    y: object,
    times: int = 1,
    p: float = 0.5,
    *,
    list: Literal[False],
    groups: float | None = None,
    seed: Seed = None,
) -> Rows: ...
@overload
def createDataPartition(
    y: object,
    times: int,
    p: float,
    list: Literal[False],
    groups: float | None = None,
    *,
    seed: Seed = None,
) -> Rows: ...
@overload
def createDataPartition(
    y: object,
    times: int = 1,
    p: float = 0.5,
    list: bool = True,
    groups: float | None = None,
    *,
    seed: Seed = None,
) -> Folds | Rows: ...
@public
def createDataPartition(
    y: object,
    times: int = 1,
    p: float = 0.5,
    list: bool = True,
    groups: float | None = None,
    *,
    seed: Seed = None,
) -> Folds | Rows:
    """Pick a share ``p`` of the rows to train on, balanced on ``y``, as caret does.

    Each stratum's share is rounded up, so 100 rows at ``p=0.7`` can give 72.

    Parameters
    ----------
    y : array-like
        Outcome. Numbers, 0/1 included, are balanced by quantile group, and labels by class.
    times : int, default 1
        Number of partitions.
    p : float, default 0.5
        Share of rows to train on.
    list : bool, default True
        If False, return ``Rows``, with one column per partition when there are several.
    groups : int, optional
        Number of quantile breaks for a numeric ``y``; by default 5, or the row count if less.
    seed : int or Stream, optional
        Draw as R does after ``set.seed(seed)``; the shared stream is untouched.

    Examples
    --------
    >>> rows = createDataPartition(list("babababa"), list=False, seed=1)  # R: 1 2 3 6
    >>> rows.tolist(), (-rows).tolist()
    ([0, 1, 2, 5], [3, 4, 6, 7])
    """
    column, as_list = as_column(y, "y"), flag("list", list)
    times = repeat_count("times", times, len(column))
    p, n_rows = number("p", p, 0, 1), len(column)
    if n_rows < 2:
        raise InputError("`y` must have at least 2 values to be split, but it has 1.")
    breaks = min(5, n_rows) if groups is None else number("groups", groups, 0, _MOST_GROUPS)
    strata = _strata(column, max(math.ceil(breaks), 2), p)
    counts = strata.sizes()
    draws = np.where(counts > 1, np.ceil(counts * p), 0).astype(np.intp)
    size = draws.sum() + np.count_nonzero(counts == 1)
    if size == 0:
        raise InputError("`p` must be above 0, but it is 0, which leaves no rows to train on.")
    if size == n_rows:
        warn("No rows are left to test on: caret rounds each stratum's share up. Lower `p`.")
    lone_rows = strata.rows[strata.offsets[:-1][counts == 1]]
    starts = np.repeat(strata.offsets[:-1], draws)
    partitions = []
    with drawing_from(seed) as stream:
        for _ in range(times):
            chosen = np.zeros(n_rows, bool)
            chosen[lone_rows] = True
            chosen[strata.rows[starts + stream.samples(counts, draws)]] = True
            partitions.append(np.flatnonzero(chosen))
    sets = PackedRowSets(np.concatenate(partitions), offsets_of(np.full(times, size)))
    return equal_resamples(sets, n_rows, as_list, Provenance(stream.sample_kind))


def equal_resamples(
    sets: PackedRowSets, n_rows: int, as_list: bool, provenance: Provenance
) -> Folds | Rows:
    """Return training sets of one size in the form that caret's `list` argument asks for."""
    if as_list:
        return Folds.training_on(numbered("Resample", len(sets)), sets, n_rows, provenance)
    return as_rows(sets.rows if len(sets) == 1 else sets.rows.reshape(len(sets), -1).T, n_rows)


def _strata(y: pd.Series, break_count: int, p: float) -> PackedRowSets:
    kind = kind_of(y, "y")
    if kind == "time":
        raise InputError(
            "`y` must hold numbers or classes, but it holds dates or durations. "
            "Use createTimeSlices to split by time, or convert them."
        )
    if kind == "number":
        bins = quantile_bins(y, break_count, "y")
        return PackedRowSets.grouped(bins.codes, len(bins.levels))
    classes = as_factor(y, "y")
    counts, levels = classes.counts(), np.array(classes.levels, object)
    untested = (counts > 0) & ((counts == 1) | (np.ceil(counts * p) == counts))
    if untested.any():
        warn(f"Small classes get no test rows, as in caret: {quote_list(levels[untested])}.")
    if (counts == 0).any():
        warn(
            f"`y` has unused levels ({quote_list(levels[counts == 0])}), so caret ignores its "
            "level order and sorts the classes as text."
        )
        classes = classes.with_levels(text_order(classes.levels))
    codes, missing = classes.codes, len(y) - counts.sum()
    if missing:
        warn(f"`y` has {missing} missing values, which caret samples as a class of their own.")
        codes = np.where(codes < 0, np.int32(len(levels)), codes)
    return PackedRowSets.grouped(codes, len(levels) + 1)
