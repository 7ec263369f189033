"""caTools' `sample.split`."""

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import argument_error, number, public
from pycaretfolds.core.arrays import BoolArray, FloatArray, IntArray
from pycaretfolds.core.errors import warn
from pycaretfolds.core.tables import as_column, kind_of, paired_column, reject_other_order
from pycaretfolds.rbase.stream import Seed, Stream, drawing_from
from pycaretfolds.resampling.row_sets import PackedRowSets

# R's 1:n takes a number this close below a whole one for that one.
_COLON_FUZZ = 2.0**-23


@public
def sample_split(
    Y: object, SplitRatio: float = 2 / 3, group: object = None, *, seed: Seed = None
) -> BoolArray:
    """Flag the rows to train on, balanced on the values of ``Y``, as caTools does.

    Select with ``df[split]``, and the rest with ``df[~split]``.

    Parameters
    ----------
    Y : array-like
        Outcome. Each distinct value is a class, unless there are over half as many as rows.
    SplitRatio : float, default 2/3
        The share of rows to train on or, from 1 up, their number.
    group : array-like, optional
        Rows to keep together. caTools does not always manage that, and a warning says when.
    seed : int or Stream, optional
        Draw as R does after ``set.seed(seed)``; the shared stream is untouched.

    Examples
    --------
    >>> sample_split(list("aaabbb"), seed=1).tolist()
    [True, True, False, False, True, True]
    """
    outcome = as_column(Y, "Y")
    n_rows, ratio = len(outcome), number("SplitRatio", SplitRatio, 0)
    if ratio >= n_rows or (ratio > 1 and not ratio.is_integer()):
        rule = f"a share below 1, or a whole number of rows below {n_rows}"
        raise argument_error("SplitRatio", rule, SplitRatio)
    if ratio == 1:
        warn("As in caTools, SplitRatio=1 means one row, not all of them.")
    groups = None
    if group is not None:
        reject_other_order(group, "group", Y, "Y")
        groups = pd.factorize(paired_column(group, "group", outcome.array, "Y"))[0]
    classes, sizes = _classes_and_sizes(outcome, ratio)
    chosen = np.zeros(n_rows, bool)
    with drawing_from(seed) as stream:
        for rows, size in zip(classes, sizes.tolist(), strict=True):
            draws = stream.uniforms(len(rows))
            if groups is not None:
                draws = _group_means(draws, groups[rows])
            chosen[rows] = _smallest(draws, max(size, 1))
        if ratio >= 1:
            _flip_to_count(chosen, int(ratio), stream)
        if groups is not None:
            _warn_of_split_groups(chosen, groups)
    return chosen


def _classes_and_sizes(outcome: pd.Series, ratio: float) -> tuple[PackedRowSets, IntArray]:
    """Return the rows of each class, in order of appearance, and how many of them train."""
    kind_of(outcome, "Y")
    codes, distinct = pd.factorize(outcome)
    n_rows, missing = len(codes), np.count_nonzero(codes < 0)
    if not 1 < len(distinct) + bool(missing) <= n_rows / 2:
        size = int((ratio if ratio >= 1 else ratio * n_rows) + _COLON_FUZZ)
        return PackedRowSets.whole(n_rows), np.array([size])
    if missing:
        warn(f"`Y` has {missing} missing values, which caTools leaves out of the training share.")
    classes = PackedRowSets.grouped(codes + 1, len(distinct) + 1).between(1, len(distinct) + 1)
    share = ratio / n_rows if ratio >= 1 else ratio
    return classes, np.rint(classes.sizes() * share).astype(np.intp)


def _group_means(draws: FloatArray, groups: IntArray) -> FloatArray:
    """Give each row its group's mean draw. A row without a group keeps its own."""
    codes = pd.factorize(groups)[0]
    means = np.bincount(codes, draws) / np.bincount(codes)
    return np.where(groups < 0, draws, means[codes])


def _smallest(draws: FloatArray, size: int) -> BoolArray:
    """Flag the `size` smallest draws. Of equal ones, the earlier come first."""
    largest = np.partition(draws, size - 1)[size - 1]
    flags: BoolArray = draws < largest
    flags[np.flatnonzero(draws == largest)[: size - np.count_nonzero(flags)]] = True
    return flags


def _flip_to_count(chosen: BoolArray, count: int, stream: Stream) -> None:
    excess = int(np.count_nonzero(chosen)) - count
    candidates = np.flatnonzero(chosen if excess > 0 else ~chosen)
    chosen[candidates[stream.indices(len(candidates), abs(excess))]] = excess < 0


def _warn_of_split_groups(chosen: BoolArray, groups: IntArray) -> None:
    known = groups >= 0
    if count := len(np.intersect1d(groups[known & chosen], groups[known & ~chosen])):
        warn(
            f"As in caTools, {count} of the groups have rows on both sides of the split. "
            "groupKFold keeps every group whole."
        )
