"""R's default `loess` on one predictor (Cleveland and Grosse, 1991).

Local quadratics are fitted at a few vertices only, and a cubic joins their values and slopes.
"""

import numpy as np

from pycaretfolds.core.arrays import FloatArray

_SPAN = 0.75
_CELL = 0.2
_MARGIN = 0.005
_NEGLIGIBLE = 100 * float(np.finfo(float).eps)


def fitted_values(x: FloatArray, y: FloatArray) -> FloatArray | None:
    """Return `fitted(loess(y ~ x))` for ascending `x`, or None if a neighbourhood has no width."""
    vertices = _vertices(x)
    local = [_value_and_slope(x - vertex, y) for vertex in vertices]
    if any(fit is None for fit in local):
        return None
    values, slopes = np.array(local).T
    right = vertices.searchsorted(x).clip(1, len(vertices) - 1)
    left = right - 1
    width = vertices[right] - vertices[left]
    u = (x - vertices[left]) / width
    from_left = values[left] * (1 + 2 * u) + slopes[left] * width * u
    from_right = values[right] * (3 - 2 * u) - slopes[right] * width * (1 - u)
    curve: FloatArray = from_left * (1 - u) ** 2 + from_right * u**2
    return curve


def _vertices(x: FloatArray) -> FloatArray:
    """Halve the rows again and again, until each cell is small or cannot be cut."""
    margin = _MARGIN * max(x[-1] - x[0], 1e-10 * max(abs(x[0]), abs(x[-1])) + 1e-30)
    vertices = {x[0] - margin, x[-1] + margin}
    cells = [(0, len(x) - 1)]
    while cells:
        first, last = cells.pop()
        if last - first < int(len(x) * (_SPAN * _CELL)):
            continue
        cut = _last_of_lower_half(x, first, last)
        if x[cut] not in vertices:
            vertices.add(x[cut])
            cells += [(first, cut), (cut + 1, last)]
    return np.array(sorted(vertices))


def _last_of_lower_half(x: FloatArray, first: int, last: int) -> int:
    """Return the middle row, or the nearest row to it that leaves tied values together."""
    middle = (first + last) // 2
    above = min(int(x.searchsorted(x[middle], "right")) - 1, last)
    below = max(int(x.searchsorted(x[middle], "left")), first) - 1
    if above - middle <= middle - below:
        return above if above < last else middle
    return below if below >= first else middle


def _value_and_slope(offsets: FloatArray, y: FloatArray) -> FloatArray | None:
    """Fit a quadratic around offset 0, with tricube weights on the nearest rows."""
    distances = np.abs(offsets)
    farthest = int(len(y) * _SPAN + 1e-5) - 1
    radius = np.partition(distances, farthest)[farthest]
    if radius == 0:
        return None
    near = distances < radius
    offsets, scaled = offsets[near], distances[near] / radius
    root_weights = (1 - scaled**3) ** 1.5
    design = np.array([root_weights, root_weights * offsets, root_weights * offsets**2]).T
    norms = np.linalg.norm(design, axis=0)
    norms[norms == 0] = 1
    solution = np.linalg.lstsq(design / norms, root_weights * y[near], rcond=_NEGLIGIBLE)[0]
    return np.asarray(solution / norms)[:2]
