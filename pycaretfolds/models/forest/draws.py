"""randomForest's random choices: the rows of a tree, the columns of a node, and among ties."""

from typing import NamedTuple

import numpy as np

from pycaretfolds.core.arrays import Array, IntArray
from pycaretfolds.core.compiled import inlined, subroutine
from pycaretfolds.rbase.twister import draw_uniform, skip_uniforms


class Bag(NamedTuple):
    """A tree's sample: `sizes[s]` rows from each stratum, `members[bounds[s]:bounds[s + 1]]`.

    `drawn` lists it in the order of the draws, and `counts` says how often each row is in it.
    """

    members: IntArray
    bounds: IntArray
    sizes: IntArray
    replace: bool
    pool: IntArray
    drawn: IntArray
    counts: IntArray

    @classmethod
    def of(cls, strata: IntArray, sizes: IntArray, replace: bool) -> "Bag":
        """Make room for samples from rows in these strata."""
        members = np.argsort(strata, stable=True).astype(np.uint32)
        bounds = np.r_[0, np.bincount(strata, minlength=len(sizes)).cumsum()]
        drawn, counts = np.zeros(sizes.sum(), np.uint32), np.zeros(len(strata), np.uint32)
        return cls(members, bounds, sizes, replace, members.copy(), drawn, counts)


@inlined
def pick(state: Array, pool: IntArray, remaining: int) -> int:
    """Draw one of the first `remaining` items, and move the last of them into its place."""
    position = np.uint32(remaining * draw_uniform(state))
    item: int = pool[position]
    pool[position] = pool[remaining - 1]
    return item


@subroutine
def fill_bag(bag: Bag, state: Array) -> None:
    """Draw a new sample."""
    counts, filled = bag.counts, 0
    for row in range(len(counts)):
        counts[row], bag.pool[row] = 0, bag.members[row]
    for stratum in range(len(bag.sizes)):
        pool = bag.pool[bag.bounds[stratum] : bag.bounds[stratum + 1]]
        for taken in range(bag.sizes[stratum]):
            if bag.replace:
                row = pool[np.uint32(len(pool) * draw_uniform(state))]
            else:
                row = pick(state, pool, len(pool) - taken)
            bag.drawn[filled] = row
            counts[row] += 1
            filled += 1


@inlined
def challenge(
    state: Array, score: float, record: float, rivals: int, single_precision: bool
) -> tuple[bool, int]:
    """Say whether a score takes the lead from the record, and return the new count of `rivals`.

    The count starts at 1. R treats a new record as a tie with itself, which costs an idle draw.
    """
    if score > record:
        skip_uniforms(state, 1)
        return True, 2
    if score == record:
        chance = 1.0 / (rivals + 1)
        if single_precision:
            chance = np.float64(np.float32(chance))
        return draw_uniform(state) < chance, rivals + 1
    return False, rivals


@inlined
def position_of_highest(state: Array, scores: Array, single_precision: bool) -> int:
    """Let scores of 0 or more challenge each other in turn, and return the winner."""
    winner, record, rivals = 0, 0.0, 1
    for position in range(len(scores)):
        leads, rivals = challenge(state, scores[position], record, rivals, single_precision)
        if leads:
            winner, record = position, scores[position]
    return winner
