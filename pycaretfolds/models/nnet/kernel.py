"""A network's outputs, loss and gradient, and their minimiser, in R's order of arithmetic.

Training is chaotic: another order of one sum changes a third of fits visibly. So every sum runs
in R's order, and speed comes from running many sums side by side.

`units` has a row for each unit (the bias, the inputs, the hidden units, the outputs) and a column
for each training row. Weights are stored by the unit that receives them.
"""

from typing import NamedTuple

import numpy as np

from pycaretfolds.core.arrays import FloatArray, IntArray
from pycaretfolds.core.compiled import Kernel, subroutine
from pycaretfolds.rbase.elementary import exp, log

#: What the outputs are, and so the loss: squared error for the first two, else log loss.
LINEAR, LOGISTIC, ENTROPY, SOFTMAX = range(4)

_SATURATED = 15.0
_LEAST_PROBABILITY = 1e-80
_COST_OF_IMPOSSIBLE = 1000.0
_STEP_SHRINKAGE = 0.2
_SUFFICIENT_DECREASE = 1e-4
_NULL_STEP_SCALE = 10.0


class Wiring(NamedTuple):
    """Weight `i` runs from unit `senders[i]` to unit `receivers[i]`."""

    senders: IntArray
    receivers: IntArray
    first_hidden: int
    first_output: int
    output_kind: int


class Objective(NamedTuple):
    """`targets` is (outputs, rows). `decay` is per weight, and only the `free` weights move."""

    targets: FloatArray
    row_weights: FloatArray
    decay: FloatArray
    free: IntArray


class Progress(NamedTuple):
    """Where a search stands: the last loss tried, the last accepted, and counts of gradients."""

    loss: float = np.nan
    best: float = np.nan
    gradients: int = 0
    since_reset: int = 0
    is_over: bool = False


@subroutine
def _squash(values: FloatArray) -> None:
    for row in range(len(values)):
        total = values[row]
        logistic = 1.0 / (1.0 + exp(-total))
        values[row] = 0.0 if total < -_SATURATED else 1.0 if total > _SATURATED else logistic


@subroutine
def _softmax(outputs: FloatArray) -> None:
    count, rows = outputs.shape
    tops, totals = np.full(rows, -np.inf), np.zeros(rows)
    for output in range(count):
        for row in range(rows):
            tops[row] = max(tops[row], outputs[output, row])
    for output in range(count):
        values = outputs[output]
        for row in range(rows):
            values[row] = exp(values[row] - tops[row])
            totals[row] += values[row]
    for output in range(count):
        for row in range(rows):
            outputs[output, row] /= totals[row]


@subroutine
def _add_multiple(totals: FloatArray, values: FloatArray, factor: float) -> None:
    for i in range(len(totals)):
        totals[i] += values[i] * factor


@subroutine
def _forward(wiring: Wiring, weights: FloatArray, units: FloatArray) -> None:
    at = 0
    for unit in range(wiring.first_hidden, len(units)):
        totals = units[unit]
        totals.fill(0.0)
        while at < len(weights) and wiring.receivers[at] == unit:
            if weights[at] != 0:
                _add_multiple(totals, units[wiring.senders[at]], weights[at])
            at += 1
        if unit < wiring.first_output or LOGISTIC <= wiring.output_kind <= ENTROPY:
            _squash(totals)
    if wiring.output_kind == SOFTMAX:
        _softmax(units[wiring.first_output :])


@Kernel
def propagate(wiring: Wiring, weights: FloatArray, units: FloatArray) -> None:
    """Fill in the hidden units and the outputs."""
    _forward(wiring, weights, units)


@subroutine
def _fill_costs(
    kind: int, fitted: FloatArray, targets: FloatArray, row_weights: FloatArray, costs: FloatArray
) -> None:
    """Cost one output in each row. Branches are worked out and then chosen, to be vectorised."""
    if kind == SOFTMAX:
        for row in range(len(costs)):
            weight, target = row_weights[row], targets[row]
            cost = -(weight * target * log(fitted[row]))
            cost = cost if fitted[row] > 0 else weight * _COST_OF_IMPOSSIBLE
            costs[row] = cost if target > 0 else 0.0
    elif kind == ENTROPY:
        for row in range(len(costs)):
            target, rest = targets[row], 1 - targets[row]
            if_so = target * log((fitted[row] + _LEAST_PROBABILITY) / target)
            if_not = rest * log((1 - fitted[row] + _LEAST_PROBABILITY) / rest)
            cost = -(if_so if target > 0 else 0.0) - (if_not if rest > 0 else 0.0)
            costs[row] = row_weights[row] * cost
    else:
        for row in range(len(costs)):
            gap = fitted[row] - targets[row]
            costs[row] = row_weights[row] * (gap * gap)


@subroutine
def _loss(wiring: Wiring, objective: Objective, weights: FloatArray, units: FloatArray) -> float:
    _forward(wiring, weights, units)
    targets, costs = objective.targets, np.empty_like(objective.targets)
    for output in range(len(costs)):
        fitted = units[wiring.first_output + output]
        _fill_costs(
            wiring.output_kind, fitted, targets[output], objective.row_weights, costs[output]
        )
    total = 0.0
    for row in range(costs.shape[1]):
        for output in range(len(costs)):
            total += costs[output, row]
    penalty = 0.0
    for at in range(len(weights)):
        penalty += objective.decay[at] * weights[at] * weights[at]
    return total + penalty


@subroutine
def _back_propagate(
    wiring: Wiring, targets: FloatArray, weights: FloatArray, units: FloatArray, errors: FloatArray
) -> None:
    """Fill in each row's derivative by the total that enters each hidden or output unit."""
    rows, kind, skipped = units.shape[1], wiring.output_kind, wiring.first_hidden
    masses = np.zeros(rows)
    for output in range(len(targets)):
        _add_multiple(masses, targets[output], 1.0)
    errors.fill(0.0)
    at = len(weights) - 1
    for unit in range(len(units) - 1, skipped - 1, -1):
        values, error = units[unit], errors[unit - skipped]
        if unit >= wiring.first_output:
            wanted = targets[unit - wiring.first_output]
            factor = 2.0 if kind <= LOGISTIC else 1.0
            for row in range(rows):
                mass = masses[row] if kind == SOFTMAX else 1.0
                error[row] = factor * (mass * values[row] - wanted[row])
        if unit < wiring.first_output or kind == LOGISTIC:
            for row in range(rows):
                error[row] *= values[row] * (1 - values[row])
        while at >= 0 and wiring.receivers[at] == unit:
            if wiring.senders[at] >= skipped:
                _add_multiple(errors[wiring.senders[at] - skipped], error, weights[at])
            at -= 1


@subroutine
def _gradient(
    wiring: Wiring,
    objective: Objective,
    weights: FloatArray,
    units: FloatArray,
    errors: FloatArray,
    slopes: FloatArray,
) -> None:
    """Fill in `slopes` for the free weights. `units` must be as `_loss` left them."""
    _back_propagate(wiring, objective.targets, weights, units, errors)
    for unit in range(len(errors)):
        for row in range(errors.shape[1]):
            errors[unit, row] *= objective.row_weights[row]
    free, senders, receivers = objective.free, wiring.senders, wiring.receivers
    last, skipped = len(free) - 1, wiring.first_hidden
    # Each addition waits for the one before it, so four weights' sums go at once.
    for i in range(0, len(free), 4):
        j, k, m = min(i + 1, last), min(i + 2, last), min(i + 3, last)
        a, b, c, d = free[i], free[j], free[k], free[m]
        sum_a, sum_b = 2 * objective.decay[a] * weights[a], 2 * objective.decay[b] * weights[b]
        sum_c, sum_d = 2 * objective.decay[c] * weights[c], 2 * objective.decay[d] * weights[d]
        from_a, to_a = units[senders[a]], errors[receivers[a] - skipped]
        from_b, to_b = units[senders[b]], errors[receivers[b] - skipped]
        from_c, to_c = units[senders[c]], errors[receivers[c] - skipped]
        from_d, to_d = units[senders[d]], errors[receivers[d] - skipped]
        for row in range(units.shape[1]):
            sum_a += to_a[row] * from_a[row]
            sum_b += to_b[row] * from_b[row]
            sum_c += to_c[row] * from_c[row]
            sum_d += to_d[row] * from_d[row]
        slopes[i], slopes[j], slopes[k], slopes[m] = sum_a, sum_b, sum_c, sum_d


@subroutine
def _dot(left: FloatArray, right: FloatArray) -> float:
    total = 0.0
    for i in range(len(left)):
        total += left[i] * right[i]
    return total


@subroutine
def _product(symmetric: FloatArray, vector: FloatArray, sign: float) -> FloatArray:
    result = np.zeros(len(vector))
    for i in range(len(vector)):
        _add_multiple(result, symmetric[i], sign * vector[i])
    return result


@subroutine
def _update_inverse_hessian(inverse: FloatArray, step: FloatArray, change: FloatArray) -> bool:
    """Apply the BFGS formula for a `step` and the gradient's `change`, if the curvature allows."""
    curvature = _dot(step, change)
    if not curvature > 0:
        return False
    image = _product(inverse, change, 1.0)
    scale = 1.0 + _dot(image, change) / curvature
    for i in range(len(step)):
        row, own_step, own_image = inverse[i], step[i], image[i]
        for j in range(len(step)):
            # Both triangles must round as the lower one does.
            forth, back = step[j] * own_image, own_step * image[j]
            lower = scale * own_step * step[j] - forth - back
            upper = scale * step[j] * own_step - back - forth
            row[j] += (lower if j <= i else upper) / curvature
    return True


@subroutine
def _move(
    weights: FloatArray, free: IntArray, origin: FloatArray, direction: FloatArray, length: float
) -> bool:
    """Step from `origin`, and say whether any weight is noticeably elsewhere."""
    moved = False
    for i in range(len(free)):
        start = origin[free[i]]
        weights[free[i]] = start + length * direction[i]
        moved |= _NULL_STEP_SCALE + start != _NULL_STEP_SCALE + weights[free[i]]
    return moved and length > 0


@Kernel
def minimise(
    wiring: Wiring,
    objective: Objective,
    weights: FloatArray,
    units: FloatArray,
    gradient: FloatArray,
    inverse: FloatArray,
    progress: Progress,
    rounds: int,
    most_gradients: int,
    abstol: float,
    reltol: float,
) -> tuple[float, float, int, int, bool]:
    """Improve `weights` by Nash's variable-metric method, for at most this many more `rounds`.

    The `gradient` and the `inverse` Hessian are kept for the next call, as is the `Progress`.
    """
    loss, best, gradients, since_reset = progress[:4]
    count = len(gradient)
    errors = np.empty((len(units) - wiring.first_hidden, units.shape[1]))
    if gradients == 0:
        loss = best = _loss(wiring, objective, weights, units)
        if most_gradients == 0 or not np.isfinite(loss):
            return loss, best, gradients, since_reset, True
        _gradient(wiring, objective, weights, units, errors, gradient)
        gradients = 1
    for _ in range(rounds):
        if since_reset == 0:
            inverse.fill(0.0)
            for i in range(count):
                inverse[i, i] = 1.0
        direction = _product(inverse, gradient, -1.0)
        slope = _dot(direction, gradient)
        length, progressed = 1.0, False
        if slope < 0:
            origin = weights.copy()
            while _move(weights, objective.free, origin, direction, length):
                loss = _loss(wiring, objective, weights, units)
                if np.isfinite(loss) and loss <= best + slope * length * _SUFFICIENT_DECREASE:
                    progressed = True
                    break
                length *= _STEP_SHRINKAGE
            is_settled = not (loss > abstol and abs(loss - best) > reltol * (abs(best) + reltol))
            if progressed or is_settled:
                best, progressed = loss, not is_settled
        is_stuck = not progressed and since_reset == 0
        if progressed:
            change = gradient.copy()
            _gradient(wiring, objective, weights, units, errors, gradient)
            gradients += 1
            for i in range(count):
                direction[i] *= length
                change[i] = gradient[i] - change[i]
            progressed = _update_inverse_hessian(inverse, direction, change)
        since_reset = since_reset + 1 if progressed and since_reset < 2 * count else 0
        if is_stuck or gradients >= most_gradients:
            return loss, best, gradients, since_reset, True
    return loss, best, gradients, since_reset, False
