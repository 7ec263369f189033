"""Nearest neighbours from a sliding-midpoint k-d tree (Maneewongvatana and Mount, 1999).

caret's knnImpute searches such a tree, and among equally distant rows keeps those it meets first.
scipy's tree meets them in another order. Cells are split only when a search first enters them.
"""

import math

import numpy as np

from pycaretfolds.core.arrays import FloatArray, IntArray
from pycaretfolds.core.compiled import Kernel, subroutine

# A cell's whole numbers: its span of `order`, its parent, its lower child (the upper one comes
# next; 0 until it is split) and the axis it is split on. Its floats lie along that axis.
_START, _STOP, _PARENT, _CHILD, _AXIS = range(5)
_CUT, _LOW, _HIGH = range(3)
# A side this close to the longest counts as long too.
_NEARLY_LONGEST = 0.999
_FEWEST_QUERIES = 64
_POINTS_PER_NEIGHBOUR, _GROWTH_PER_AXIS = 8, 3


def tree_is_faster(points: int, queries: int, axes: int, k: int) -> bool:
    """The rule for choosing this search over the `Screen`. Both find rows at the same distances.

    A tree prunes well only among many points, and each further axis multiplies how many.
    """
    enough: int = _POINTS_PER_NEIGHBOUR * k * _GROWTH_PER_AXIS**axes
    return queries >= _FEWEST_QUERIES and points >= enough


def nearest_in_tree(points: FloatArray, queries: FloatArray, k: int, leaf: int = 1) -> IntArray:
    """Return the positions of the `k` points nearest to each query, nearest first.

    Cells of up to `leaf` points are not split. That is faster, but only 1 breaks ties as R does.
    """
    points, queries = np.ascontiguousarray(points), np.ascontiguousarray(queries)
    n_points, n_axes = points.shape
    found = np.empty((len(queries), k), np.intp)
    visits = min(n_points, k * 2.0 ** min(n_axes, 30)) + math.log2(n_points)
    search.sized(n_axes * (8 * n_points + 4 * len(queries) * visits))(
        points, np.array([points.min(axis=0), points.max(axis=0)]), queries, found, leaf
    )
    return found


@subroutine
def _move_to_front(
    values: FloatArray, order: IntArray, left: int, right: int, cut: float, equal_too: bool
) -> int:
    """Hoare's partition of order[left:right]. Return where the points beyond the cut begin."""
    right -= 1
    limit = np.nextafter(cut, np.inf) if equal_too else cut
    while left <= right:
        if values[order[left]] < limit:
            left += 1
        elif values[order[right]] >= limit:
            right -= 1
        else:
            order[left], order[right] = order[right], order[left]
    return left


@subroutine
def _find_box(
    cell: int, cells: IntArray, cuts: FloatArray, bounds: FloatArray, box: FloatArray
) -> None:
    """Narrow the bounds of all points by the cuts of the cell's ancestors."""
    for axis in range(bounds.shape[1]):
        box[0, axis], box[1, axis] = bounds[0, axis], bounds[1, axis]
    while cell > 0:
        parent = cells[cell, _PARENT]
        axis, cut = cells[parent, _AXIS], cuts[parent, _CUT]
        if cell == cells[parent, _CHILD]:
            box[1, axis] = min(box[1, axis], cut)
        else:
            box[0, axis] = max(box[0, axis], cut)
        cell = parent


@subroutine
def _widest_axis(
    points: FloatArray, order: IntArray, start: int, stop: int, box: FloatArray
) -> tuple[int, float, float]:
    """Of the box's long sides, return the one the points spread along most, and their range."""
    longest = 0.0
    for axis in range(points.shape[1]):
        longest = max(longest, box[1, axis] - box[0, axis])
    widest, least, most = 0, 0.0, -1.0
    for axis in range(points.shape[1]):
        if box[1, axis] - box[0, axis] >= _NEARLY_LONGEST * longest:
            low, high = np.inf, -np.inf
            for place in range(start, stop):
                value = points[order[place], axis]
                low, high = min(low, value), max(high, value)
            if high - low > most - least:
                widest, least, most = axis, low, high
    return widest, least, most


@subroutine
def _split(
    cell: int,
    child: int,
    points: FloatArray,
    order: IntArray,
    cells: IntArray,
    cuts: FloatArray,
    box: FloatArray,
) -> None:
    """Cut the box in half, sliding the cut to the nearest point if one half would be empty."""
    start, stop = int(cells[cell, _START]), int(cells[cell, _STOP])
    axis, least, most = _widest_axis(points, order, start, stop, box)
    middle = (box[0, axis] + box[1, axis]) / 2
    cut = min(max(middle, least), most)
    first_on_cut = _move_to_front(points[:, axis], order, start, stop, cut, False)
    first_beyond = _move_to_front(points[:, axis], order, first_on_cut, stop, cut, True)
    if middle < least:
        border = start + 1
    elif middle > most:
        border = stop - 1
    else:  # points on the cut go to whichever side evens the halves
        border = min(max(start + (stop - start) // 2, first_on_cut), first_beyond)
    cells[cell, _CHILD], cells[cell, _AXIS] = child, axis
    cuts[cell, _CUT], cuts[cell, _LOW], cuts[cell, _HIGH] = cut, box[0, axis], box[1, axis]
    cells[child, _START], cells[child, _STOP], cells[child, _PARENT] = start, border, cell
    cells[child + 1, _START], cells[child + 1, _STOP] = border, stop
    cells[child + 1, _PARENT] = cell


@subroutine
def squared_distance(query: FloatArray, training: FloatArray, row: int) -> float:
    total = 0.0
    for column in range(len(query)):
        gap = query[column] - training[row, column]
        total += gap * gap
    return total


@subroutine
def insert_sorted(
    distances: FloatArray, rows: IntArray, slot: int, distance: float, row: int
) -> None:
    """Add a row to the sorted first `slot` entries, after any that tie with it."""
    while slot > 0 and distances[slot - 1] > distance:
        distances[slot], rows[slot] = distances[slot - 1], rows[slot - 1]
        slot -= 1
    distances[slot], rows[slot] = distance, row


@Kernel
def search(
    points: FloatArray, bounds: FloatArray, queries: FloatArray, found: IntArray, leaf: int
) -> None:
    """Search depth first, nearer half first, skipping cells no nearer than the k-th best."""
    order = np.arange(len(points))
    cells = np.zeros((2 * len(points), 5), np.int32)
    cuts = np.empty((2 * len(points), 3))
    cells[0, _STOP], n_cells = len(points), 1
    box, best = np.empty(bounds.shape), np.empty(found.shape[1])
    waiting, waiting_reach = np.empty(len(points), np.intp), np.empty(len(points))
    for number in range(len(queries)):
        query, nearest, reach = queries[number], found[number], 0.0
        for axis in range(len(query)):
            outside = max(bounds[0, axis] - query[axis], query[axis] - bounds[1, axis], 0.0)
            reach += outside * outside
        best[:] = np.inf
        waiting[0], waiting_reach[0], n_waiting = 0, reach, 1
        while n_waiting:
            n_waiting -= 1
            cell, reach = waiting[n_waiting], waiting_reach[n_waiting]
            if reach >= best[-1]:
                continue
            while cells[cell, _STOP] - cells[cell, _START] > leaf:
                if cells[cell, _CHILD] == 0:
                    _find_box(cell, cells, cuts, bounds, box)
                    _split(cell, n_cells, points, order, cells, cuts, box)
                    n_cells += 2
                value = query[cells[cell, _AXIS]]
                past_cut = value - cuts[cell, _CUT]
                upper = 1 if past_cut >= 0 else 0
                outside = max(value - cuts[cell, _HIGH] if upper else cuts[cell, _LOW] - value, 0.0)
                waiting[n_waiting] = cells[cell, _CHILD] + 1 - upper
                waiting_reach[n_waiting] = reach + (past_cut * past_cut - outside * outside)
                n_waiting += 1
                cell = cells[cell, _CHILD] + upper
            for place in range(cells[cell, _START], cells[cell, _STOP]):
                distance = squared_distance(query, points, order[place])
                if distance < best[-1]:
                    insert_sorted(best, nearest, len(best) - 1, distance, order[place])
