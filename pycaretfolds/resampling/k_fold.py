"""k-fold splits: plain, repeated and by group."""

from typing import Literal, overload

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import flag, public, whole_number
from pycaretfolds.core.arrays import IntArray
from pycaretfolds.core.compiled import Kernel
from pycaretfolds.core.errors import InputError, warn
from pycaretfolds.core.missing import reject_missing
from pycaretfolds.core.tables import as_column, kind_of
from pycaretfolds.rbase.provenance import Provenance
from pycaretfolds.rbase.stream import Seed, Stream, drawing_from
from pycaretfolds.resampling.folds import Folds, numbered, repeat_count
from pycaretfolds.resampling.row_sets import PackedRowSets, offsets_of
from pycaretfolds.resampling.strata import Strata, classes_of, in_text_order, quantile_bins


@overload
def createFolds(
    y: object,
    k: int = 10,
    list: Literal[True] = True,
    returnTrain: bool = False,
    *,
    seed: Seed = None,
) -> Folds: ...
@overload
def createFolds(
    y: object, k: int, list: Literal[False], returnTrain: bool = False, *, seed: Seed = None
) -> IntArray: ...
@overload
def createFolds(
    y: object, k: int = 10, *, list: Literal[False], returnTrain: bool = False, seed: Seed = None
) -> IntArray: ...
@overload
def createFolds(
    y: object, k: int = 10, list: bool = True, returnTrain: bool = False, *, seed: Seed = None
) -> Folds | IntArray: ...
@public
def createFolds(
    y: object, k: int = 10, list: bool = True, returnTrain: bool = False, *, seed: Seed = None
) -> Folds | IntArray:
    """Split rows into ``k`` folds balanced on ``y``, as caret does.

    Positions start at 0: select with ``df.iloc[fold]``, and the rest with ``df.iloc[-fold]``.

    Parameters
    ----------
    y : array-like
        Outcome. Numbers, 0/1 included, are balanced by quantile group, and labels by class.
    k : int, default 10
        Number of folds. Small classes can leave some empty; those are dropped, with a warning.
    list : bool, default True
        If False, return each row's fold number (1 to ``k``) instead.
    returnTrain : bool, default False
        Return the rows each fold trains on, not those it holds out.
    seed : int or Stream, optional
        Draw as R does after ``set.seed(seed)``; the shared stream is untouched.

    Examples
    --------
    >>> createFolds(["a", "b"] * 6, k=3, seed=1)["Fold1"].tolist()  # R: 1 3 8 10
    [0, 2, 7, 9]
    """
    column, k = as_column(y, "y"), _fold_count(k)
    as_list, training_side = flag("list", list), flag("returnTrain", returnTrain)
    with drawing_from(seed) as stream:
        numbers = _fold_numbers(_strata(column, k, "y"), k, stream)
        held_out = _held_out_sets(numbers, k)
        _warn_if_short(len(held_out), k)
    if not as_list:
        return numbers.astype(np.intp) + 1
    names = numbered("Fold", len(held_out))
    folds = Folds.holding_out(names, held_out, len(column), Provenance(stream.sample_kind))
    return folds.showing("train") if training_side else folds


@public
def createMultiFolds(y: object, k: int = 10, times: int = 5, *, seed: Seed = None) -> Folds:
    """Repeat ``createFolds`` on one stream, and return each fold's **training** rows.

    Parameters
    ----------
    y : array-like
        Outcome. Numbers are balanced by quantile group, labels by class.
    k : int, default 10
        Number of folds.
    times : int, default 5
        Number of repeats.
    seed : int or Stream, optional
        Draw as R does after ``set.seed(seed)``; the shared stream is untouched.

    Examples
    --------
    >>> list(createMultiFolds(range(20), k=2, times=2, seed=1))
    ['Fold1.Rep1', 'Fold2.Rep1', 'Fold1.Rep2', 'Fold2.Rep2']
    """
    column = as_column(y, "y")
    times = repeat_count("times", times, len(column))
    with drawing_from(seed) as stream:
        return repeated_folds(column, k, numbered(".Rep", times), stream).showing("train")


def repeated_folds(
    y: pd.Series, k: int, suffixes: list[str], stream: Stream, name: str = "y"
) -> Folds:
    """Hold out `k` folds once per suffix, which ends their names."""
    k = _fold_count(k)
    strata = _strata(y, k, name)
    repeats = [_held_out_sets(_fold_numbers(strata, k, stream), k) for _ in suffixes]
    _warn_if_short(min(map(len, repeats)), k)
    names = [
        fold + suffix
        for suffix, sets in zip(suffixes, repeats, strict=True)
        for fold in numbered("Fold", len(sets))
    ]
    held_out = PackedRowSets.joined(repeats)
    return Folds.holding_out(names, held_out, len(y), Provenance(stream.sample_kind))


@public
def groupKFold(group: object, k: int | None = None, *, seed: Seed = None) -> Folds:
    """Split rows so that no group straddles a split, and return each fold's **training** rows.

    As in caret, each group draws its fold independently, so there are often fewer than ``k``
    (by default the number of groups). A warning says when.

    Parameters
    ----------
    group : array-like
        Each row's group.
    seed : int or Stream, optional
        Draw as R does after ``set.seed(seed)``; the shared stream is untouched.

    Examples
    --------
    >>> groupKFold(list("aabbccdd"), k=2, seed=1)["Fold1"].tolist()  # R: 3 4
    [2, 3]
    """
    column = as_column(group, "group")
    kind_of(column, "group")
    codes, distinct = pd.factorize(column)
    reject_missing(codes < 0, "group")
    count = len(distinct)
    if count == 1 and k is None:
        raise InputError("`group` has one value, and holding it out leaves none to train on.")
    k = _fold_count(count if k is None else k)
    if k > count:
        raise InputError(f"`k` must be at most the number of groups, {count}, but it is {k}.")
    with drawing_from(seed) as stream:
        held_out = _held_out_sets(stream.samples([k], [count], replace=True)[codes], k)
        _warn_if_short(len(held_out), k, "each group draws its fold on its own")
    names, provenance = numbered("Fold", len(held_out)), Provenance(stream.sample_kind)
    return Folds.holding_out(names, held_out, len(codes), provenance).showing("train")


def _fold_count(k: object) -> int:
    if k == 1:
        raise InputError("`k` must be at least 2, but it is 1, which leaves no rows to train on.")
    return whole_number("k", k, low=2)


def _strata(y: pd.Series, k: int, name: str) -> Strata:
    if kind_of(y, name) == "number":
        return in_text_order(quantile_bins(y, min(max(len(y) // k, 2), 5), name))
    classes = classes_of(y, name)
    reject_missing(classes.codes < 0, name, "Drop those rows, or give them a class of their own.")
    return in_text_order(classes)


def _fold_numbers(strata: Strata, k: int, stream: Stream) -> IntArray:
    """Give each row its fold, from 0.

    A stratum has a deck of whole rounds of the folds, then some spare folds. It draws the spare
    ones, then shuffles the deck unless that holds nothing else.
    """
    if k >= len(strata.codes):
        return np.arange(len(strata.codes))
    counts = strata.counts[strata.order]
    bounds, sizes = np.empty((2, 2 * len(counts)), np.intp)
    bounds[0::2], sizes[0::2] = k, counts % k
    bounds[1::2], sizes[1::2] = counts, counts * (counts >= k)
    picks = stream.samples(bounds, sizes)
    starts = np.empty_like(counts)
    starts[strata.order] = offsets_of(sizes)[:-1:2]
    numbers: IntArray = np.empty(len(strata.codes), "int8" if k < 128 else "int32")
    _deal.sized(len(numbers))(strata.codes, strata.counts, starts, picks, k, numbers)
    return numbers


@Kernel
def _deal(
    codes: IntArray, counts: IntArray, starts: IntArray, picks: IntArray, k: int, out: IntArray
) -> None:
    for stratum in range(len(counts)):
        count, start = counts[stratum], starts[stratum]
        spare = count % k
        if count >= k:
            deck = np.empty(count, np.int32)
            for card in range(count - spare):
                deck[card] = card if card < k else deck[card - k]
            for card in range(spare):
                deck[count - spare + card] = picks[start + card]
            starts[stratum] = start + spare
            for place in range(start + spare, start + spare + count):
                picks[place] = deck[np.uint64(picks[place])]
    for row in range(len(codes)):
        code = np.uint64(codes[row])
        out[row] = picks[np.uint64(starts[code])]
        starts[code] += 1


def _held_out_sets(numbers: IntArray, k: int) -> PackedRowSets:
    sets = PackedRowSets.grouped(numbers, min(k, len(numbers))).without_empty()
    if len(sets) == 1:
        raise InputError(
            "Every row fell in one fold, which leaves none to train on. "
            "Use more rows, a larger `k` or another seed."
        )
    return sets


def _warn_if_short(count: int, k: int, why: str = "there are too few rows per class") -> None:
    if count < k:
        warn(f"There are {count} folds, not the {k} asked for, as in caret: {why}.")
