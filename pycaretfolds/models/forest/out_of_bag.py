"""What each tree says about the rows it did not see: errors, and permutation importance."""

from typing import NamedTuple

import numpy as np

from pycaretfolds.core.arrays import Array, FloatArray, IntArray
from pycaretfolds.core.compiled import inlined, subroutine
from pycaretfolds.models.forest.draws import position_of_highest
from pycaretfolds.models.forest.trees import Trees, Walk, find_leaves
from pycaretfolds.rbase.twister import draw_uniform, skip_uniforms


class Judge(NamedTuple):
    """The training rows, and what is known of each from the trees so far that left it out.

    Unless it `keeps_score`, only as much is done as decides the random stream. `shuffles` is 0, or
    how often a tree's columns are shuffled. `totals` holds a row's votes, or its mean prediction.
    `rises` sums the errors that shuffling adds, and their squares: overall, then for each class.
    """

    columns: FloatArray
    levels: IntArray
    y: FloatArray
    cutoff: FloatArray
    keeps_score: bool
    shuffles: int
    times: IntArray
    totals: FloatArray
    winners: IntArray
    rises: FloatArray
    # Room to work in:
    walk: Walk
    unshuffled: FloatArray
    is_used: IntArray
    scores: FloatArray
    sums: FloatArray

    @classmethod
    def of(
        cls,
        columns: FloatArray,
        levels: IntArray,
        y: FloatArray,
        cutoff: FloatArray,
        keeps_score: bool,
        shuffles: int,
    ) -> "Judge":
        """Start with no tree. Regression has an empty `cutoff`."""
        (width, rows), classes = columns.shape, len(cutoff)
        return cls(
            columns.copy() if keeps_score and shuffles else columns,  # other fits share them
            *(levels, y, cutoff, keeps_score, shuffles),
            times=np.zeros(rows, np.int64),
            totals=np.zeros((rows, classes or 1)),
            winners=np.full(rows, -1, np.int32),
            rises=np.zeros((2, width, 1 + classes)),
            walk=Walk.of(rows),
            unshuffled=np.zeros(rows),
            is_used=np.zeros(width, np.uint8),
            scores=np.zeros(classes),
            sums=np.zeros((3, 1 + classes)),
        )


@subroutine
def judge_tree(
    judge: Judge, trees: Trees, tree: int, counts: IntArray, state: Array, errors: FloatArray
) -> None:
    """Add a tree that was grown on `counts` of each row, and note the forest's `errors` so far."""
    rows, count = judge.walk.rows, 0
    for row in range(len(counts)):
        rows[count] = row
        count += 0 if counts[row] else 1
    if judge.keeps_score or len(judge.cutoff):
        find_leaves(trees, tree, judge.columns, judge.levels, judge.walk, count)
        value = trees.value[trees.roots[tree] :]
        if len(judge.cutoff):
            _add_votes(judge, value, count, state, errors)
        else:
            _add_predictions(judge, value, count, errors)
    if judge.shuffles:
        _shuffle_columns(judge, trees, tree, count, state)


@inlined
def _add_predictions(judge: Judge, value: FloatArray, count: int, errors: FloatArray) -> None:
    times, means = judge.times, judge.totals
    for row in judge.walk.rows[:count]:
        total = times[row] * means[row, 0] + value[judge.walk.leaves[row]]
        times[row] += 1
        means[row, 0] = total / times[row]
    squares, judged = np.float64(0), 0
    for row in range(len(times)):
        if times[row]:
            miss = judge.y[row] - means[row, 0]
            squares, judged = squares + miss * miss, judged + 1
    errors[0] = squares / judged


@inlined
def _add_votes(
    judge: Judge, value: FloatArray, count: int, state: Array, errors: FloatArray
) -> None:
    times, votes, scores, judged = judge.times, judge.totals, judge.scores, judge.sums[0]
    for row in judge.walk.rows[:count]:
        votes[row, np.uint32(value[judge.walk.leaves[row]])] += 1
        times[row] += 1
    for row in range(len(times)):
        if times[row]:
            for k in range(len(scores)):
                scores[k] = votes[row, k] / times[row] / judge.cutoff[k]
            judge.winners[row] = position_of_highest(state, scores, False)
    if not judge.keeps_score:
        return
    judged[:] = 0
    for row in range(len(times)):
        if times[row]:
            _tally(judge, judged, row, 1.0)
            _tally(judge, errors, row, 1.0 * (judge.winners[row] != judge.y[row]))
    for group in range(len(errors)):
        errors[group] /= judged[group]


@inlined
def _tally(judge: Judge, sums: FloatArray, row: int, amount: float) -> None:
    """Add to the sum for all rows, and to that for the row's class."""
    sums[0] += amount
    if len(sums) > 1:
        sums[np.uint32(1 + judge.y[row])] += amount


@subroutine
def _add_losses(judge: Judge, value: FloatArray, count: int, losses: FloatArray) -> None:
    for row in judge.walk.rows[:count]:
        miss = value[judge.walk.leaves[row]] - judge.y[row]
        _tally(judge, losses, row, 1.0 * (miss != 0) if len(judge.cutoff) else miss * miss)


@subroutine
def _shuffle_columns(judge: Judge, trees: Trees, tree: int, count: int, state: Array) -> None:
    """Measure how much the tree's error rises when each column that it uses is shuffled."""
    judge.is_used[:] = 0
    for node in range(trees.roots[tree], trees.roots[tree + 1]):
        if trees.child[node]:
            judge.is_used[trees.column[node]] = 1
    if not judge.keeps_score:
        for is_used in judge.is_used:
            skip_uniforms(state, judge.shuffles * count if is_used else 0)
        return
    rows, value = judge.walk.rows[:count], trees.value[trees.roots[tree] :]
    sizes, before, after = judge.sums[0], judge.sums[1], judge.sums[2]
    sizes[:], before[:] = 0, 0
    for row in rows:
        _tally(judge, sizes, row, 1.0)
    _add_losses(judge, value, count, before)
    for column in range(len(judge.is_used)):
        if not judge.is_used[column]:
            continue
        x, after[:] = judge.columns[column], 0
        for row in rows:
            judge.unshuffled[row] = x[row]
        for _ in range(judge.shuffles):
            for remaining in range(count, 0, -1):
                drawn, last = rows[np.uint32(remaining * draw_uniform(state))], rows[remaining - 1]
                x[drawn], x[last] = x[last], x[drawn]
            find_leaves(trees, tree, judge.columns, judge.levels, judge.walk, count)
            _add_losses(judge, value, count, after)
        for row in rows:
            x[row] = judge.unshuffled[row]
        for group in range(len(sizes)):
            if sizes[group] or not len(judge.cutoff):
                rise = (after[group] / judge.shuffles - before[group]) / sizes[group]
                judge.rises[0, column, group] += rise
                judge.rises[1, column, group] += rise * rise
