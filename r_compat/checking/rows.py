"""Comparing rows, folds and random streams, none of which has a tolerance."""

import numpy as np

from pycaretfolds.core.arrays import IntArray
from pycaretfolds.rbase.stream import Stream
from pycaretfolds.resampling.folds import Folds, TimeSlices
from pycaretfolds.resampling.row_sets import Complements, RowSets
from pycaretfolds.resampling.rows import Rows
from r_compat.checking.check import (
    Check,
    Difference,
    compare_labels,
    compare_values,
    mismatch,
    plain,
)

# How far to look for one stream's position in the other, to say "3 draws ahead".
_DRAWS_SEARCHED = 2000
_SIDES = {"train": "training rows", "test": "held-out rows"}


def compare_rows(ours: Rows, theirs: Rows) -> list[Check]:
    if ours.n_rows != theirs.n_rows:
        return [mismatch("positions", "size of the table", ours.n_rows, theirs.n_rows)]
    return [compare_values("positions", np.asarray(ours), np.asarray(theirs))]


def compare_folds(ours: Folds, theirs: Folds) -> list[Check]:
    checks = [compare_labels("resample names", ours.names, theirs.names)]
    if ours.side != theirs.side:
        checks.append(mismatch("listed side", "", _SIDES[ours.side], _SIDES[theirs.side]))
    if ours.n_rows != theirs.n_rows:
        return [*checks, mismatch("rows per fold", "size of the table", ours.n_rows, theirs.n_rows)]
    if len(ours) != len(theirs):
        return [*checks, mismatch("rows per fold", "number of folds", len(ours), len(theirs))]
    return [
        *checks,
        _compare_sets("held-out rows per fold", ours, ours.test_sets, theirs.test_sets),
        _compare_sets("training rows per fold", ours, ours.train_sets, theirs.train_sets),
    ]


def compare_slices(ours: TimeSlices, theirs: TimeSlices) -> list[Check]:
    names = compare_labels("test slice names", ours.test.names, theirs.test.names)
    return [*compare_folds(ours.train, theirs.train), names]


def _compare_sets(quantity: str, folds: Folds, ours: RowSets, theirs: RowSets) -> Check:
    # Sets that leave out the same rows are the same, and leave-one-out's are never spelt out.
    left, right = ours, theirs
    if isinstance(ours, Complements) and isinstance(theirs, Complements):
        left, right = ours.others, theirs.others
    only_left, only_right, first = 0, 0, None
    for position, (mine, other) in enumerate(zip(left, right, strict=True)):
        if np.array_equal(mine, other):
            continue
        strays = len(np.setdiff1d(mine, other)), len(np.setdiff1d(other, mine))
        only_left, only_right = only_left + strays[0], only_right + strays[1]
        if first is None and (any(strays) or left is ours):
            first = _difference(folds.names[position], ours[position], theirs[position])
    compared = int(max(ours.sizes().sum(), theirs.sizes().sum()))
    return Check(quantity, compared, max(only_left, only_right, int(bool(first))), first=first)


def _difference(name: str, ours: IntArray, theirs: IntArray) -> Difference:
    if len(strays := np.setxor1d(ours, theirs)):
        row = strays[0]
        left, right = ("has it" if row in side else "lacks it" for side in (ours, theirs))
        return Difference(f"{plain(name)}, row {row} (R's {row + 1})", left, right)
    found = compare_values("", ours, theirs).first
    assert found is not None
    return Difference(f"{plain(name)}, same rows but {found.where}", found.ours, found.theirs)


def compare_streams(ours: Stream, theirs: Stream, quantity: str = "random stream") -> list[Check]:
    """Compare the whole state, which decides every later draw."""
    states = ours.to_r(), theirs.to_r()
    differing, first = int((states[0] != states[1]).sum()), None
    if ours.sample_kind != theirs.sample_kind:
        first = Difference("sample kind", ours.sample_kind, theirs.sample_kind)
    elif differing:
        left, right = (side.copy().uniforms(_DRAWS_SEARCHED).tolist() for side in (ours, theirs))
        first = Difference("next uniform", _next_draw(left, right), _next_draw(right, left))
    return [Check(quantity, len(states[0]), differing, first=first)]


def _next_draw(draws: list[float], others: list[float]) -> str:
    lead = others.index(draws[0]) if draws[0] in others else 0
    return f"{draws[0]!r}" + (f" ({lead} draw{'s' if lead > 1 else ''} ahead)" if lead else "")
