"""Average the outcome over the rows that R counts among the k nearest.

Every exact tie with the k-th distance counts. Near ties count while R has room for them: it reads
the training rows in order and keeps 2k - 1, or more once exact ties have needed more.
"""

import numpy as np

from pycaretfolds.core.arrays import BoolArray, FloatArray, IntArray
from pycaretfolds.core.compiled import Kernel, subroutine
from pycaretfolds.core.threads import in_threads, thread_count
from pycaretfolds.preprocess.neighbours.kd_tree import (
    insert_sorted,
    nearest_in_tree,
    squared_distance,
    tree_is_faster,
)
from pycaretfolds.preprocess.neighbours.screen import Screen

#: R gives up on keeping more rows than this.
MOST_KEPT = 998

_NEAR_TIE = 1 + 1e-4
_ROUNDING = 1 + 1e-10  # a tree sums its distances in another order
_SPARE = 3
_LEAF_SIZE = 24
_FIRST_BATCH = 256
_BATCH_CELLS = 2**20
_QUERIES_WORTH_THREADS = 2000


def fill_means(
    training: FloatArray,
    columns: IntArray,
    values: FloatArray,
    queries: FloatArray,
    ks: IntArray,
    means: FloatArray,
) -> None:
    """Turn zeros shaped (ks, queries, columns) into means; NaN where R keeps too many rows.

    Training row `i` adds `values[i]` to column `columns[i]`. No k may exceed the training rows.
    """
    too_large = 2 * ks - 1 > MOST_KEPT
    means[too_large] = np.nan
    ks = np.where(too_large, 1, ks)
    rows, count = np.arange(len(queries)), int(ks.max()) + _SPARE
    source, screen = rows.copy(), None
    if not tree_is_faster(len(training), len(queries), queries.shape[1], count) and len(rows):
        screen = Screen(training, queries)
    while len(rows):
        count = min(count, len(training), MOST_KEPT + 1)
        settled = np.zeros(len(rows), bool)
        settle = _settle.sized(len(rows) * (count * (count + queries.shape[1]) + len(training)))
        starts = [0, *range(_FIRST_BATCH, len(rows), _BATCH_CELLS // count)]
        for part in map(slice, starts, [*starts[1:], len(rows)]):
            if screen is None:
                found = _nearest_in_trees(training, queries[rows[part]], count)
            else:
                found = screen.nearest(rows[part], count)[0]
            found.sort(axis=1)
            settle(training, columns, values, queries, ks, rows[part], found, settled[part], means)
            if 4 * np.count_nonzero(~settled[part]) > len(found):
                break  # ties are so common that the rest had better start wider
        if settled.all():
            break
        # Data with long runs of ties repeat their rows, so widen the search once for each.
        tied = rows[~settled]
        contents = queries[tied].view(f"V{queries[0].nbytes}").ravel()
        _, first, copy_of = np.unique(contents, return_index=True, return_inverse=True)
        rows, count = tied[first], 3 * count
        source[tied] = rows[copy_of]
    means[:] = means.take(source, axis=1)


def _nearest_in_trees(training: FloatArray, queries: FloatArray, count: int) -> IntArray:
    """Share many queries among threads, each with its own copy of the one tree.

    The `Screen` gets no threads from us, as its matrix products have BLAS's.
    """
    parts = np.array_split(queries, thread_count() if len(queries) >= _QUERIES_WORTH_THREADS else 1)
    found = in_threads(lambda part: nearest_in_tree(training, part, count, _LEAF_SIZE), parts)
    return np.vstack(list(found))


@subroutine
def _read_in_order(
    query: FloatArray, training: FloatArray, k: int, near: IntArray, kept: IntArray
) -> int:
    """Fill `kept` with R's choice among the ascending rows `near`, and return its size.

    Once k of those have been read, no other row can add room. With none given, read every row.
    """
    lead = near[k - 1] + 1 if len(near) else len(training)
    distances = np.full(MOST_KEPT + 1, np.inf)
    room = 2 * k - 1
    for step in range(lead + max(len(near) - k, 0)):
        row = step if step < lead else near[step - lead + k]
        distance = squared_distance(query, training, row)
        if distance <= distances[k - 1] * _NEAR_TIE:
            insert_sorted(distances, kept, room, distance, row)
            if distances[room] == distances[k - 1] < np.inf:
                room += 1
            if room > MOST_KEPT:
                return room
    while distances[room - 1] > distances[k - 1] * _NEAR_TIE:
        room -= 1
    return room


@Kernel
def _settle(
    training: FloatArray,
    columns: IntArray,
    values: FloatArray,
    queries: FloatArray,
    ks: IntArray,
    rows: IntArray,
    found: IntArray,
    settled: BoolArray,
    means: FloatArray,
) -> None:
    """Fill in `means` for each of `rows` whose nearest, in `found`, reach past all its ties."""
    count, largest = found.shape[1], ks.max()
    distances, ranked_distances = np.empty(count), np.empty(count)
    ranked, near = np.empty(count, np.intp), np.empty(count, np.intp)
    kept = np.zeros(MOST_KEPT + 1, np.intp)
    for i in range(len(rows)):
        query = queries[rows[i]]
        for j in range(count):
            distances[j] = squared_distance(query, training, found[i, j])
            insert_sorted(ranked_distances, ranked, j, distances[j], found[i, j])
        reach = np.inf if count == len(training) else ranked_distances[-1] / _ROUNDING
        if reach <= ranked_distances[largest - 1] * _NEAR_TIE and count <= MOST_KEPT:
            continue
        settled[i] = True
        for which in range(len(ks)):
            k = ks[which]
            limit = ranked_distances[k - 1] * _NEAR_TIE
            chosen, size, exact = ranked, k, k
            while size < count and ranked_distances[size] <= limit:
                exact += int(ranked_distances[size] == ranked_distances[k - 1])
                size += 1
            if exact <= MOST_KEPT and (size > max(exact, 2 * k - 1) or reach <= limit):
                size = 0
                for j in range(count):
                    near[size] = found[i, j]
                    size += int(distances[j] <= limit < reach)
                chosen, size = kept, _read_in_order(query, training, k, near[:size], kept)
            mean = means[which, rows[i]]
            for j in range(size):
                mean[columns[chosen[j]]] += values[chosen[j]]
            for column in range(len(mean)):
                mean[column] = mean[column] / size if size <= MOST_KEPT else np.nan
