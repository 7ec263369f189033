"""The regression splines of R's splines package: `bs` and `ns`."""

from typing import Any

import numpy as np

from pycaretfolds.core.arrays import FloatArray
from pycaretfolds.core.errors import warn
from pycaretfolds.formula.calls import FormulaCall, Function
from pycaretfolds.formula.polynomials import basis
from pycaretfolds.formula.values import Value
from pycaretfolds.rbase.bins import quantile

_MOST_DEGREE = 20


def _bs(call: FormulaCall) -> Value:
    x, degree, intercept = (
        call.finite_columns()[0],
        call.whole("degree", 1, 3),
        call.flag("intercept"),
    )
    if degree > _MOST_DEGREE:
        raise call.error(f"may have a `degree` of at most {_MOST_DEGREE}.")
    knots = call.kept(lambda: _knots(call, x, degree + intercept))
    if knots[0] == knots[1]:
        if (x < knots[0]).any():
            raise call.error("cannot extrapolate below a knot on its boundary. Give other `knots`.")
        warn(f"{call.node.label} has a knot on its lower boundary, so a column is redundant.")
    if ((x < knots[0]) | (x > knots[-1])).any():
        warn(
            f"{call.node.label} is extrapolated beyond its boundary knots, where it is unreliable."
        )
    width = len(knots) + degree - 2 + intercept
    call.scope.check_room(width, call.node)

    def columns() -> FloatArray:
        spline = _spline(knots, degree, np.eye(len(knots) + degree - 1)[:, 1 - intercept :])
        return np.ascontiguousarray(spline(x).T)

    return basis(range(1, width + 1), columns)


def _ns(call: FormulaCall) -> Value:
    x, intercept = call.finite_columns()[0], call.flag("intercept")
    knots = call.kept(lambda: _knots(call, x, 1 + intercept))
    if knots[0] == knots[1]:
        raise call.error("has a knot on its lower boundary. Give other `knots`.")
    width = len(knots) - 1 + intercept
    call.scope.check_room(width, call.node)
    return basis(range(1, width + 1), lambda: _natural_columns(x, knots, intercept))


def _natural_columns(x: FloatArray, knots: FloatArray, intercept: bool) -> FloatArray:
    cubics = np.eye(len(knots) + 2)[:, 1 - intercept :]
    # The combinations with no curvature at either end. Adding 0 clears negative zeros, whose
    # sign would steer the reflections.
    curvature = _spline(knots, 3, cubics)(knots[[0, -1]], nu=2) + 0.0
    spline = _spline(knots, 3, cubics @ np.linalg.qr(curvature.T, "complete").Q[:, 2:])
    inside = np.clip(x, knots[0], knots[-1])
    values, beyond = spline(inside), np.abs(x - inside) > 0
    values[beyond] += (x - inside)[beyond, None] * spline(inside[beyond], nu=1)
    return np.ascontiguousarray(values.T)


def _spline(knots: FloatArray, degree: int, coefficients: FloatArray) -> Any:
    from scipy.interpolate import BSpline

    return BSpline(np.pad(knots, degree, "edge"), coefficients, degree)


def _knots(call: FormulaCall, x: FloatArray, least_df: int) -> FloatArray:
    """Return the knots in order, the boundary ones included."""
    present = x[~np.isnan(x)]
    ends = call.constants("Boundary.knots") if call.has("Boundary.knots") else present
    if not len(ends) or not -np.inf < ends.min() < ends.max() < np.inf:
        raise call.error("needs values that vary, between two finite boundary knots.")
    if ends is not present and len(ends) != 2:
        raise call.error("needs two `Boundary.knots`.")
    low, high = ends.min(), ends.max()
    if call.has("knots"):
        inner = np.sort(call.constants("knots"))
    else:
        count = call.whole("df", 0, least_df) - least_df
        if count < 0:
            warn(f"`df` is too small in {call.node.label}, so {least_df} is used, as in R.")
        inner = _quantile_knots(call, present[(present >= low) & (present <= high)], count)
        inner = _moved_inside(call, inner, low, high)
    if ((inner < low) | (inner >= high)).any():
        raise call.error(
            f"needs its knots between {low:g} and {high:g}. Give other `knots` or `Boundary.knots`."
        )
    return np.concatenate([[low], inner, [high]])


def _quantile_knots(call: FormulaCall, values: FloatArray, count: int) -> FloatArray:
    if count <= 0:
        return np.zeros(0)
    if not len(values):
        raise call.error("has no values between its `Boundary.knots`.")
    call.scope.check_room(count, call.node)
    return quantile(values, np.linspace(0, 1, count + 2)[1:-1])


def _moved_inside(call: FormulaCall, inner: FloatArray, low: float, high: float) -> FloatArray:
    """Move knots that ties have put on a boundary an eighth of the way to the next knot."""
    for edge in (low, high):
        on_edge = inner == edge
        if on_edge.any() and not on_edge.all():
            warn(f"{call.node.label} has knots on its boundary; they are moved inside, as in R.")
            others = inner[~on_edge]
            nearest = others[np.abs(others - edge).argmin()]
            inner = np.where(on_edge, edge + (nearest - edge) / 8, inner)
    return inner


FUNCTIONS = {
    "bs": Function(_bs, "x df knots degree intercept Boundary.knots", "splines"),
    "ns": Function(_ns, "x df knots intercept Boundary.knots", "splines"),
}
