"""A node's best split on one column: by a cut or by a set of levels, searched or drawn.

Each search returns its score, or NO_SPLIT, and the cut or the set. Equal scores abound, so the
order of every sum decides which tree is grown.
"""

import numpy as np

from pycaretfolds.core.arrays import Array, FloatArray, IntArray
from pycaretfolds.core.compiled import inlined, subroutine
from pycaretfolds.models.ranger.generator import Word, next_below, next_real
from pycaretfolds.models.ranger.workspace import Entries, Tally

NO_SPLIT = -1.0

_RANKS_WORTH_A_SCAN = 8

# Multiplying by a de Bruijn sequence gives each single bit its own top six bits.
_DE_BRUIJN = 0x03F79D71B4CB0A89
_POSITION_OF_BIT = np.argsort([(_DE_BRUIJN << bit) % 2**64 >> 58 for bit in range(64)]).astype(Word)


@subroutine
def _lowest_bit(word: Word) -> Word:
    position: Word = _POSITION_OF_BIT[((word & (Word(0) - word)) * Word(_DE_BRUIJN)) >> Word(58)]
    return position


@inlined
def add_up(ranks: IntArray, rank_count: int, entries: Entries, count: int, tally: Tally) -> int:
    """Total the entries by rank, and count the ranks in use. The caller must `clear` them."""
    rows, labels, amounts, sizes = entries.rows, entries.labels, entries.amounts, entries.sizes
    sums, size_column = tally.sums, Word(tally.sums.shape[1] - 1)
    for i in range(count):  # on its own, so that the sums below need not wait for these
        tally.ranks[i] = ranks[rows[i]]
    for i in range(count):
        rank, label = tally.ranks[i], labels[i]
        total, size = sums[rank, label] + amounts[i], sums[rank, size_column] + sizes[i]
        sums[rank, label], sums[rank, size_column] = total, size
    if rank_count > _RANKS_WORTH_A_SCAN * count:
        return _list_ranks(tally, count)
    found = 0
    for rank in range(rank_count):
        tally.occupied[Word(found)] = rank
        found += int(sums[rank, size_column] > 0)
    return found


@inlined
def _list_ranks(tally: Tally, count: int) -> int:
    """List a few ranks of many in order, by setting their bits and reading those back."""
    _, ranks, occupied, bits, summary = tally
    one, six, last_six = Word(1), Word(6), Word(63)
    for i in range(count):
        rank = Word(ranks[i])
        bits[rank >> six] |= one << (rank & last_six)
        summary[rank >> Word(12)] |= one << ((rank >> six) & last_six)
    found = 0
    for top in range(len(summary)):
        words, summary[top] = summary[top], 0
        while words:
            position = (Word(top) << six) + _lowest_bit(words)
            word, bits[position] = bits[position], 0
            words &= words - one
            while word:
                occupied[Word(found)] = (position << six) + _lowest_bit(word)
                word &= word - one
                found += 1
    return found


@subroutine
def count_gaps_as_lowest(
    ranks: IntArray, entries: Entries, count: int, tally: Tally, found: int
) -> int:
    """Move the tally of the last rank in use to the first, and count the ranks that remain."""
    sums, lowest, gap = tally.sums, tally.occupied[0], tally.occupied[found - 1]
    for column in range(sums.shape[1]):
        sums[lowest, column] = sums[gap, column] = 0.0
    for i in range(count):  # afresh, since the order of the sum matters
        if ranks[entries.rows[i]] == lowest or ranks[entries.rows[i]] == gap:
            sums[lowest, entries.labels[i]] += entries.amounts[i]
            sums[lowest, sums.shape[1] - 1] += entries.sizes[i]
    return max(found - 1, 1)


@inlined
def clear(tally: Tally, found: int, classes: int) -> None:
    for i in range(found):
        for column in range(classes + 1):
            tally.sums[tally.occupied[i], column] = 0.0


@subroutine
def midpoint(low: float, high: float) -> float:
    middle = (low + high) / 2
    return middle if low <= middle < high else low


@inlined
def best_cut(
    values: FloatArray, entries: Entries, tally: Tally, found: int, least: int, classes: int
) -> tuple[float, float, bool]:
    """Try every cut of a tallied column. Also say whether its gaps do better on the right."""
    sums, occupied = tally.sums, tally.occupied
    totals, left, weights = entries.totals, entries.side, entries.class_weights
    last, of_classes = occupied[found - 1], classes > 1
    has_gaps = np.isnan(values[last])
    size = totals[classes] - (sums[last, classes] if has_gaps else 0.0)
    for k in range(classes):
        left[k] = 0.0
    best, chosen, left_size, gaps_go_right = NO_SPLIT, 0, 0.0, False
    for i in range(found - 1 - int(has_gaps)):
        rank, left_squares, right_squares, go_right = occupied[i], 0.0, 0.0, False
        left_size += sums[rank, Word(classes)]
        right_size = size - left_size
        if of_classes and left_size < least:
            continue  # ranger never adds these rows to the left side's classes
        for k in range(classes):
            left[k] += sums[rank, k]
            right = totals[k] - left[k]
            left_squares += weights[k] * left[k] * left[k]
            right_squares += weights[k] * right * right
        score = left_squares / left_size + right_squares / right_size
        if has_gaps:
            score, go_right = _score_with_gaps(
                entries, sums[last], left_size, right_size, of_classes
            )
        score = score if min(left_size, right_size) >= least else NO_SPLIT
        if score > best:
            chosen, gaps_go_right = i, go_right
        best = max(best, score)
    clear(tally, found, classes)
    if best == NO_SPLIT:
        return NO_SPLIT, 0.0, False
    return best, midpoint(values[occupied[chosen]], values[occupied[chosen + 1]]), gaps_go_right


@subroutine
def _score_with_gaps(
    entries: Entries, gaps: FloatArray, left_size: float, right_size: float, of_classes: bool
) -> tuple[float, bool]:
    """Put the gaps on each side in turn. Return the better score, and whether it is the right's."""
    weights = entries.class_weights
    left_alone = right_alone = left_joined = right_joined = 0.0
    for k in range(len(weights)):
        left = entries.side[k]
        # For a numeric outcome, ranger leaves the gaps' total in that of the right side.
        right = entries.totals[k] - left - (gaps[k] if of_classes else 0.0)
        left_alone += weights[k] * left * left
        right_alone += weights[k] * right * right
        left_joined += weights[k] * (left + gaps[k]) * (left + gaps[k])
        right_joined += weights[k] * (right + gaps[k]) * (right + gaps[k])
    on_left = left_joined / (left_size + gaps[len(weights)]) + right_alone / right_size
    on_right = left_alone / left_size + right_joined / (right_size + gaps[len(weights)])
    return max(on_left, on_right), on_right > on_left


@subroutine
def in_set(code: float, levels: float) -> bool:
    """Say whether a set of levels, held as the bits of a whole number, has this code."""
    return (int(levels) >> int(code)) & 1 == 1


@inlined
def _score(
    keys: FloatArray, entries: Entries, count: int, split: float, is_set: bool, least: int
) -> float:
    """Score one given split."""
    totals, right, weights = entries.totals, entries.side, entries.class_weights
    classes, right_size = len(weights), 0.0
    both = second = 0.0  # up to two classes are totalled here, which is quicker than in `right`
    for k in range(classes if classes > 2 else 0):
        right[k] = 0.0
    for i in range(count):
        goes_right = int(in_set(keys[i], split) if is_set else keys[i] > split)
        amount = goes_right * entries.amounts[i]
        right_size += goes_right * entries.sizes[i]
        if classes > 2:
            right[entries.labels[i]] += amount
        else:
            both, second = both + amount, second + amount * entries.labels[i]
    if classes <= 2:
        right[0], right[1] = both - second, second
    left_size, left_squares, right_squares = totals[classes] - right_size, 0.0, 0.0
    if min(left_size, right_size) < least:
        return NO_SPLIT
    for k in range(classes):
        left = totals[k] - right[k]
        left_squares += weights[k] * left * left
        right_squares += weights[k] * right[k] * right[k]
    return float(left_squares / left_size + right_squares / right_size)


@inlined
def random_cut(
    keys: FloatArray, entries: Entries, count: int, least: int, state: Array, tries: int
) -> tuple[float, float]:
    """Draw cuts within the range of `keys`. Of equally good ones, the lowest wins."""
    low = high = keys[0]
    for i in range(count):
        low, high = min(low, keys[i]), max(high, keys[i])
    best, chosen = NO_SPLIT, 0.0
    for _ in range(tries if low < high else 0):
        cut = next_real(state) * (high - low) + low
        score = _score(keys, entries, count, cut, False, least)
        if score > best or (score == best and cut < chosen):
            best, chosen = score, cut
    return best, chosen


@subroutine
def _subset(members: int, number: int) -> int:
    """Keep the j-th lowest bit of `members` where `number` has bit j."""
    subset = 0
    while number:
        lowest = members & -members
        subset |= lowest * (number & 1)
        members, number = members ^ lowest, number >> 1
    return subset


@subroutine
def best_set(keys: FloatArray, entries: Entries, count: int, least: int) -> tuple[float, float]:
    """Try every way to part the node's levels in two."""
    present = found = 0
    for i in range(count):
        found += 1 - (present >> int(keys[i]) & 1)
        present |= 1 << int(keys[i])
    best, chosen = NO_SPLIT, 0.0
    for number in range(1, 1 << (found - 1)):
        levels = float(_subset(present, number))
        score = _score(keys, entries, count, levels, True, least)
        if score > best:
            best, chosen = score, levels
    return best, chosen


@subroutine
def random_set(
    keys: FloatArray,
    ranks: IntArray,
    level_count: int,
    entries: Entries,
    count: int,
    least: int,
    state: Array,
    tries: int,
) -> tuple[float, float]:
    """Draw sets of the node's levels, each joined by a set of the other levels.

    ranger builds a set from the levels' ranks but applies it to their codes. The two differ when
    the training rows lack a level.
    """
    present = found = 0
    for i in range(count):
        rank = int(ranks[entries.rows[i]])
        found += 1 - (present >> rank & 1)
        present |= 1 << rank
    absent, best, chosen = ((1 << level_count) - 1) ^ present, NO_SPLIT, 0.0
    for _ in range(tries):
        levels = _subset(present, 1 + next_below(state, (1 << found) - 2)) if found > 1 else 0
        if level_count - found > 1:
            levels |= _subset(absent, next_below(state, 1 << (level_count - found)))
        score = _score(keys, entries, count, float(levels), True, least)
        if score > best:
            best, chosen = score, float(levels)
    return best, chosen
