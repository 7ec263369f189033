"""The rows that each tree is grown on, and those that it leaves out of the bag."""

import math
from typing import NamedTuple

import numpy as np

from pycaretfolds.core.arrays import Array, FloatArray, IntArray
from pycaretfolds.core.compiled import LeanKernel, subroutine
from pycaretfolds.core.errors import InputError
from pycaretfolds.models.ranger.generator import (
    WORDS,
    copy_state,
    next_below,
    next_real,
    shuffle,
    start,
)

# Without replacement, ranger draws until it meets a new row. Rarer ones would keep it for hours.
_LEAST_REACHABLE_SHARE = 1e-9


class Bagging(NamedTuple):
    """Group `g` is `members[bounds[g]:bounds[g + 1]]`, and gives `takes[g]` rows to each bag.

    With case weights there is one group, and `running_shares` adds them up. Otherwise it is empty.
    """

    members: IntArray
    bounds: IntArray
    takes: IntArray
    running_shares: FloatArray
    replace: bool


class Bags(NamedTuple):
    """One line per tree. `left_out` is in use up to `left_out_counts`."""

    states: Array
    drawn: IntArray
    counts: IntArray
    left_out: IntArray
    left_out_counts: IntArray


def bagging_of(
    groups: IntArray, fractions: FloatArray, weights: FloatArray | None, replace: bool
) -> Bagging:
    """Plan to draw a fraction of all rows or, given several, each from its own group of rows."""
    rows, shares = len(groups), np.empty(0)
    if len(fractions) == 1:
        groups, takes = np.zeros(rows, np.int64), np.array([math.floor(rows * fractions[0])])
    else:
        takes = np.floor(rows * fractions + 0.5).astype(np.int64)
    if not takes.any():
        raise InputError(f"`sample_fraction` leaves none of the {rows} rows. Raise it.")
    sizes = np.bincount(groups)
    if not replace and (rows * fractions > sizes).any():
        short = (rows * fractions - sizes).argmax()
        raise InputError(
            f"`sample_fraction` asks for {rows * fractions[short]:g} rows of a class that has "
            f"{sizes[short]}. Each fraction is one of all {rows} rows. Lower it, or use "
            "replace=True."
        )
    if weights is not None and np.ptp(weights):
        if len(fractions) > 1:
            raise InputError("ranger takes case weights or a fraction for each class, not both.")
        shares = weights / np.cumsum(weights)[-1]
        reachable = np.count_nonzero(shares > _LEAST_REACHABLE_SHARE)
        if not replace and reachable < rows * fractions[0]:
            raise InputError(
                f"Each tree needs {rows * fractions[0]:g} distinct rows, but only {reachable} have "
                "a weight worth drawing. Lower `sample_fraction`, or use replace=True."
            )
        shares = np.r_[np.cumsum(shares)[:-1], 1.0]
    members = np.argsort(groups, kind="stable").astype(np.uint32)
    return Bagging(members, np.r_[0, np.cumsum(sizes)], takes, shares, replace)


def draw_bags(bagging: Bagging, seed: int, trees: range) -> Bags:
    """Draw these trees' rows, leaving each tree's generator ready to grow it."""
    rows, count = len(bagging.members), len(trees)
    bags = Bags(
        np.empty((count, WORDS + 1), np.uint64),
        np.empty((count, bagging.takes.sum()), np.uint32),
        np.zeros((count, rows), np.uint32),
        np.empty((count, rows), np.uint32),
        np.empty(count, np.int64),
    )
    seeds = (np.array(trees, np.int64) + 1) * seed % 2**32
    _fill.sized(count * 10 * (rows + WORDS))(bagging, seeds, bags, np.empty(WORDS + 1, np.uint64))
    return bags


@LeanKernel
def _fill(bagging: Bagging, seeds: IntArray, bags: Bags, spare_state: Array) -> None:
    for tree in range(len(seeds)):
        state, drawn, counts = bags.states[tree], bags.drawn[tree], bags.counts[tree]
        left_out, count = bags.left_out[tree], 0
        start(state, seeds[tree])
        if bagging.replace or len(bagging.running_shares):
            _draw_one_by_one(bagging, state, drawn, counts)
            for row in range(len(counts)):
                left_out[np.uint64(count)] = row
                count += int(counts[row] == 0)
        else:
            count = _draw_by_shuffling(bagging, state, spare_state, drawn, counts, left_out)
        bags.left_out_counts[tree] = count


@subroutine
def _draw_one_by_one(bagging: Bagging, state: Array, drawn: IntArray, counts: IntArray) -> None:
    members, bounds, takes, running_shares, replace = bagging
    done = 0
    for group in range(len(takes)):
        first, size, stop = bounds[group], bounds[group + 1] - bounds[group], done + takes[group]
        while done < stop:
            if len(running_shares):
                row = members[_first_at_least(running_shares, next_real(state))]
            else:
                row = members[np.uint64(first + next_below(state, size))]
            if replace or not counts[row]:
                drawn[np.uint64(done)] = row
                counts[row] += 1
                done += 1


@subroutine
def _first_at_least(ascending: FloatArray, value: float) -> int:
    first, count = 0, len(ascending)
    while count > 1:
        half = count >> 1
        first += half * int(ascending[np.uint64(first + half - 1)] < value)
        count -= half
    return first


@subroutine
def _draw_by_shuffling(
    bagging: Bagging,
    state: Array,
    spare_state: Array,
    drawn: IntArray,
    counts: IntArray,
    left_out: IntArray,
) -> int:
    """Take the head of each shuffled group, and return how many rows the tails hold."""
    members, bounds, takes = bagging.members, bagging.bounds, bagging.takes
    done = count = 0
    for group in range(len(takes)):
        pool = left_out[count : count + bounds[group + 1] - bounds[group]]
        for i in range(len(pool)):
            pool[i] = members[bounds[group] + i]
        copy_state(state, spare_state)  # ranger's shuffles do not advance the generator
        shuffle(spare_state, pool)
        for i in range(len(pool)):
            if i < takes[group]:
                drawn[done], counts[pool[i]] = pool[i], 1
                done += 1
            else:
                left_out[count] = pool[i]
                count += 1
    return count
