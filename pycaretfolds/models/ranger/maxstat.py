"""Splits by maximally selected rank statistics (Wright, Dankowski and Ziegler, 2017)."""

import math

import numpy as np

from pycaretfolds.core.arrays import FloatArray, IntArray
from pycaretfolds.core.compiled import subroutine
from pycaretfolds.models.ranger.splits import NO_SPLIT, add_up, clear, midpoint
from pycaretfolds.models.ranger.workspace import Entries, Ranked, Tally

#: Each side of a cut has at least this share of the node.
LEAST_SHARE = 0.1
_MOST_SHARE = 1 - LEAST_SHARE
_LOG_ODDS_RATIO = math.log(_MOST_SHARE * _MOST_SHARE / ((1 - _MOST_SHARE) * LEAST_SHARE))


@subroutine
def most_significant_cut(
    ranked: Ranked,
    columns: IntArray,
    outcome_ranks: IntArray,
    entries: Entries,
    count: int,
    tally: Tally,
    alpha: float,
    p_values: FloatArray,
) -> tuple[float, int, float]:
    """Return the statistic or NO_SPLIT, the column and the cut. Amounts become midranks."""
    spread = _to_midranks(outcome_ranks, entries, count, tally)
    best, chosen, chosen_cut, least_p, tested = NO_SPLIT, 0, 0.0, np.inf, 0
    for column in columns:
        values = ranked.values[ranked.starts[column] : ranked.starts[column + 1]]
        found = add_up(ranked.ranks[column], len(values), entries, count, tally)
        statistic, position = _largest_statistic(tally, found, count, spread)
        if statistic != NO_SPLIT:
            p = min(_brownian_p(statistic), _bonferroni_p(statistic, tally, found, count))
            p_values[tested] = p
            tested += 1
            if p < least_p:
                low, high = values[tally.occupied[position]], values[tally.occupied[position + 1]]
                best, chosen, chosen_cut, least_p = statistic, int(column), midpoint(low, high), p
        clear(tally, found, 1)
    return best if _any_significant(p_values[:tested], alpha) else NO_SPLIT, chosen, chosen_cut


@subroutine
def _to_midranks(outcome_ranks: IntArray, entries: Entries, count: int, tally: Tally) -> float:
    """Return the midranks' sum of squared deviations."""
    found = add_up(outcome_ranks, len(outcome_ranks), entries, count, tally)
    below = spread = 0.0
    for rank in tally.occupied[:found]:
        tally.sums[rank, 0] = below + (tally.sums[rank, 1] + 1) / 2
        below += tally.sums[rank, 1]
    for i in range(count):
        entries.amounts[i] = tally.sums[outcome_ranks[entries.rows[i]], 0]
        deviation = entries.amounts[i] - (count + 1) / 2
        spread += deviation * deviation
    clear(tally, found, 1)
    return spread


@subroutine
def _largest_statistic(tally: Tally, found: int, count: int, spread: float) -> tuple[float, int]:
    """Return the largest standardised rank sum, and the position of the rank that it ends at."""
    first, last = int(count * LEAST_SHARE - 1), int(count * _MOST_SHARE - 1)
    best, chosen, rank_sum, left = NO_SPLIT, 0, 0.0, 0.0
    for i in range(found - 1):
        rank_sum += tally.sums[tally.occupied[i], 0]
        left += tally.sums[tally.occupied[i], 1]
        if first <= left - 1 <= last:
            expected = left / count * (count * (count + 1) / 2)
            variance = left * (count - left) / (count * (count - 1)) * spread
            statistic = abs(rank_sum - expected) / math.sqrt(variance)
            if statistic > best:
                best, chosen = statistic, i
    return best, chosen


@subroutine
def _brownian_p(b: float) -> float:
    """The approximation of Lausen and Schumacher (1992)."""
    if b < 1:
        return 1.0
    density = math.exp(-0.5 * b * b) / math.sqrt(2 * math.pi)
    return max(4 * density / b + density * (b - 1 / b) * _LOG_ODDS_RATIO, 0.0)


@subroutine
def _bonferroni_p(b: float, tally: Tally, found: int, count: int) -> float:
    """The approximation of Lausen, Sauerbrei and Schumacher (1994)."""
    height, total, left = 1 / math.pi * math.exp(-b * b / 2), 0.0, 0.0
    for i in range(found - 1):
        left += tally.sums[tally.occupied[i], 1]
        following = left + tally.sums[tally.occupied[i + 1], 1]
        t = math.sqrt(1 - left * (count - following) / ((count - left) * following))
        total += height * (t - (b * b / 4 - 1) * (t * t * t) / 6)
    return 2 * (1 - 0.5 * (1 + math.erf(b / math.sqrt(2.0)))) + total


@subroutine
def _any_significant(p_values: FloatArray, alpha: float) -> bool:
    """Apply the rule of Benjamini and Hochberg."""
    for p in p_values:
        rank = 0
        for other in p_values:
            rank += int(other <= p)
        if len(p_values) / rank * p <= alpha:
            return True
    return False
