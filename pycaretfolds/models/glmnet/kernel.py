"""Elastic-net paths by cyclic coordinate descent.

The method is that of Friedman, Hastie and Tibshirani (2010), with the strong rule of Tibshirani
and others (2012). glmnet stops well short of the optimum, so its numbers depend on the order of
the updates and on every stopping rule: a more precise solver would match it worse.
"""

import numpy as np

from pycaretfolds.core.arrays import FloatArray
from pycaretfolds.core.compiled import LeanKernel, inlined, subroutine
from pycaretfolds.models.glmnet.workspace import Classes, PathInput, PathRules, State, Trace

# The defaults of glmnet.control().
INFINITE_LAMBDA = 9.9e35
FEWEST_LAMBDAS = 5
MOST_EXPLAINED = 0.999
LEAST_PROBABILITY = 1e-9
LARGEST_EXPONENT = 250.0

LARGEST_ODDS = (1 - LEAST_PROBABILITY) / LEAST_PROBABILITY

# Ridge never zeroes a coefficient, so its path starts where that of this alpha does.
LEAST_ALPHA = 1e-3

# BLAS would give a longer product to its own threads, which then compete with ours.
_BLOCK = 8192


@LeanKernel
def least_squares_path(inputs: PathInput, rules: PathRules, state: State, trace: Trace) -> int:
    """Trace the path for an outcome of unit variance. Return its length."""
    beta = state.beta[0]
    explained, has_iterated = 0.0, False
    _measure_pull(inputs, rules, state, state.residuals, False)
    for step in range(len(trace.lambdas)):
        strength = _advance(inputs, rules, state, trace.lambdas, step)
        active_first, before = has_iterated, explained
        while True:
            passes = state.counts[1]
            explained += _descend(inputs, rules, state, beta, strength, active_first)
            if state.counts[1] > rules.most_passes:
                return step
            has_iterated |= state.counts[1] > passes + 1
            if step > 0 and not rules.uses_strong_rule:
                break
            _measure_pull(inputs, rules, state, state.residuals, False)
            if not _screen_in(inputs, state, rules.alpha * strength):
                break
            active_first = False
        for column in range(len(beta)):
            trace.coefficients[step, 0, column] = beta[column]
        trace.explained[step] = explained
        if _ends(rules, trace, step, explained - before < rules.least_gain * explained):
            return step + 1
    return len(trace.lambdas)


@inlined
def _dot(first: FloatArray, second: FloatArray) -> float:
    total = 0.0
    for start in range(0, len(first), _BLOCK):
        total += np.dot(first[start : start + _BLOCK], second[start : start + _BLOCK])
    return total


@inlined
def _total(values: FloatArray) -> float:
    total = 0.0
    for row in range(len(values)):
        total += values[row]
    return total


@subroutine
def _advance(
    inputs: PathInput, rules: PathRules, state: State, lambdas: FloatArray, step: int
) -> float:
    """Move to the next lambda, and screen in the predictors that are likely to enter there."""
    strength, previous = INFINITE_LAMBDA, 0.0
    if rules.has_lambdas:
        strength, previous = lambdas[step], lambdas[step - 1] if step > 0 else 0.0
    elif step == 1:
        # An infinite lambda fitted what is unpenalised. It stands for the first to zero the rest.
        for column in range(len(inputs.penalty)):
            if inputs.penalty[column] > 0:
                previous = max(previous, state.pull[column] / inputs.penalty[column])
        lambdas[0] = previous / max(rules.alpha, LEAST_ALPHA)
    if step > 0 and not rules.has_lambdas:
        previous = lambdas[step - 1]
        strength = lambdas[step] = previous * rules.shrinkage
    if rules.uses_strong_rule:
        _screen_in(inputs, state, rules.alpha * (2 * strength - previous))
    return strength


@subroutine
def _ends(rules: PathRules, trace: Trace, step: int, has_stalled: bool) -> bool:
    if rules.has_lambdas:
        return False
    if step > 0 and trace.lambdas[step] <= rules.enough:
        return True
    return step + 1 >= FEWEST_LAMBDAS and (has_stalled or trace.explained[step] > MOST_EXPLAINED)


@subroutine
def _measure_pull(
    inputs: PathInput, rules: PathRules, state: State, residuals: FloatArray, keep_larger: bool
) -> None:
    for column in range(len(inputs.penalty)):
        if not (rules.uses_strong_rule and state.screened_in[column]):
            is_gram = inputs.is_gram
            pull = abs(residuals[column] if is_gram else _dot(inputs.columns[column], residuals))
            state.pull[column] = max(state.pull[column], pull) if keep_larger else pull


@subroutine
def _screen_in(inputs: PathInput, state: State, bar: float) -> bool:
    """Admit the predictors that pull harder than `bar`, and say whether there were any."""
    admitted = False
    for column in range(len(inputs.penalty)):
        if not state.screened_in[column] and state.pull[column] > bar * inputs.penalty[column]:
            state.screened_in[column] = admitted = True
    return admitted


@subroutine
def _descend(
    inputs: PathInput,
    rules: PathRules,
    state: State,
    beta: FloatArray,
    strength: float,
    active_only: bool,
) -> float:
    """Alternate passes over all that is screened in with passes over the active predictors.

    Return the fall in the weighted sum of squares.
    """
    columns, is_gram, penalty, lower, upper = inputs
    weights, residuals, curvature, _, screened_in, has_entered, entry_order, counts = state[:8]
    lasso, ridge = strength * rules.alpha, strength * (1 - rules.alpha)
    predictors, fall = len(penalty), 0.0
    while counts[1] <= rules.most_passes:
        counts[1] += 1
        largest = 0.0
        visits = counts[0] if active_only else predictors
        for visit in range(visits + len(columns) - predictors):
            column = predictors if visit == visits else entry_order[visit] if active_only else visit
            if column < predictors and not screened_in[column]:
                continue
            gradient = residuals[column] if is_gram else _dot(columns[column], residuals)
            if column == predictors:
                value = beta[column] + gradient / curvature[column]
            else:
                free = gradient + beta[column] * curvature[column]
                excess, value = abs(free) - penalty[column] * lasso, 0.0
                if excess > 0:
                    # This division need not wait for the last update, as one of `excess` would.
                    shrink = 1 / (curvature[column] + penalty[column] * ridge)
                    value = np.copysign(excess, free) * shrink
                    value = max(lower[column], min(upper[column], value))
            change = value - beta[column]
            if change == 0:
                continue
            if column < predictors and not has_entered[column]:
                has_entered[column], entry_order[counts[0]] = True, column
                counts[0] += 1
            beta[column] = value
            fall += change * (2 * gradient - change * curvature[column])
            largest = max(largest, curvature[column] * change * change)
            for row in range(len(residuals)):
                residuals[row] -= change * weights[row] * columns[column, row]
        if largest < rules.threshold and not active_only:
            break
        active_only = largest >= rules.threshold
    return fall


@LeanKernel
def logistic_path(
    inputs: PathInput, rules: PathRules, state: State, trace: Trace, y: Classes
) -> int:
    """Trace the path for classes, by Newton steps on one class at a time. Return its length."""
    beta, scratch, before = state.beta, y.per_row, 0.0
    _measure_class_pull(inputs, rules, state, y, scratch)
    for step in range(len(trace.lambdas)):
        strength = _advance(inputs, rules, state, trace.lambdas, step)
        while True:
            moved, saturated = False, True
            for level in range(len(beta)):
                if _reweight(inputs, state, y, level):
                    saturated = False
                    moved |= _newton_step(inputs, rules, state, y, beta, level, strength, scratch)
            if state.counts[1] > rules.most_passes:
                return step
            if len(beta) > 1:
                _recentre(inputs, rules, state, y, beta, scratch)
            if not moved:
                _measure_class_pull(inputs, rules, state, y, scratch)
                if saturated or not _screen_in(inputs, state, rules.alpha * strength):
                    break
        for level in range(len(beta)):
            for column in range(len(inputs.columns)):
                trace.coefficients[step, level, column] = beta[level, column]
        explained = trace.explained[step] = 1 - _log_loss(y) / y.null_loss
        if saturated or _ends(rules, trace, step, explained - before < rules.least_gain):
            return step + 1
        before = explained
    return len(trace.lambdas)


@subroutine
def _measure_class_pull(
    inputs: PathInput, rules: PathRules, state: State, y: Classes, scratch: FloatArray
) -> None:
    for level in range(len(y.odds)):
        for row in range(len(scratch)):
            probability = y.odds[level, row] / y.total_odds[row]
            scratch[row] = y.case_weights[row] * (y.indicators[level, row] - probability)
        _measure_pull(inputs, rules, state, scratch, level > 0)


@subroutine
def _reweight(inputs: PathInput, state: State, y: Classes, level: int) -> bool:
    """Set up one class's quadratic approximation, and say whether it has any curvature."""
    weights, residuals = state.weights, state.residuals
    indicators, odds = y.indicators[level], y.odds[level]
    lowest, highest = LEAST_PROBABILITY, 1 - LEAST_PROBABILITY
    if len(y.odds) > 1:
        lowest, highest = lowest * (1 + lowest), highest * highest
    for row in range(len(weights)):
        probability = odds[row] / y.total_odds[row]
        probability = 0.0 if probability < lowest else probability
        probability = 1.0 if probability > highest else probability
        weights[row] = y.case_weights[row] * probability * (1 - probability)
        residuals[row] = y.case_weights[row] * (indicators[row] - probability)
    for column in range(len(inputs.columns)):
        if column == len(inputs.penalty) or state.screened_in[column]:
            values, squares = inputs.columns[column], y.per_row
            for row in range(len(weights)):
                squares[row] = values[row] * values[row]
            state.curvature[column] = _dot(squares, weights)
    return _total(weights) > LEAST_PROBABILITY


@subroutine
def _newton_step(
    inputs: PathInput,
    rules: PathRules,
    state: State,
    y: Classes,
    beta: FloatArray,
    level: int,
    strength: float,
    scratch: FloatArray,
) -> bool:
    """Solve one class's approximation, update its odds, and say whether it moved far."""
    start = y.per_column
    for column in range(len(start)):
        start[column] = beta[level, column]
    _descend(inputs, rules, state, beta[level], strength, False)
    _combine(inputs.columns, beta[level], scratch)
    odds, total = y.odds[level], y.total_odds
    for row in range(len(scratch)):
        scratch[row] = np.exp(max(-LARGEST_EXPONENT, min(LARGEST_EXPONENT, scratch[row])))
    for row in range(len(scratch)):
        others = 1.0 if len(beta) == 1 else total[row] - odds[row]
        odds[row] = scratch[row]
        if len(beta) > 1:
            odds[row] = max(others / LARGEST_ODDS, min(others * LARGEST_ODDS, odds[row]))
        total[row] = others + odds[row]
    if len(beta) == 1 and len(start) > len(inputs.penalty):
        # For two classes the intercept's move is judged by the curvature where it landed.
        for row in range(len(scratch)):
            scratch[row] = odds[row] / total[row] ** 2
        state.curvature[-1] = _dot(scratch, y.case_weights)
    for column in range(len(start)):
        if state.curvature[column] * (beta[level, column] - start[column]) ** 2 >= rules.threshold:
            return True
    return False


@subroutine
def _combine(columns: FloatArray, beta: FloatArray, out: FloatArray) -> None:
    for row in range(len(out)):
        out[row] = 0.0
    for column in range(len(beta)):
        value = beta[column]
        if value != 0:
            for row in range(len(out)):
                out[row] += value * columns[column, row]


@subroutine
def _recentre(
    inputs: PathInput,
    rules: PathRules,
    state: State,
    y: Classes,
    beta: FloatArray,
    scratch: FloatArray,
) -> None:
    """Shift each predictor's coefficients together to their least penalty. No probability moves."""
    shifts = y.per_column
    for column in range(len(shifts)):
        values, shifts[column] = beta[:, column], 0.0
        if column == len(inputs.penalty) or inputs.penalty[column] == 0:
            shifts[column] = _cheapest_centre(values, 0.0)
        elif state.has_entered[column]:
            shifts[column] = _cheapest_centre(values, rules.alpha)
            for value in values:
                shifts[column] = min(shifts[column], value - inputs.lower[column])
            for value in values:
                shifts[column] = max(shifts[column], value - inputs.upper[column])
        for level in range(len(values)):
            values[level] -= shifts[column]
    _combine(inputs.columns, shifts, scratch)
    for row in range(len(scratch)):
        factor = np.exp(-scratch[row])
        y.total_odds[row] *= factor
        for level in range(len(beta)):
            y.odds[level, row] *= factor


@subroutine
def _cheapest_centre(values: FloatArray, alpha: float) -> float:
    """Return the point that `values` are least penalised around: mean, median or in between."""
    count = len(values)
    mean = _total(values) / count
    # The optimum is a median of the values and of the stationary points of the gaps between them.
    low, high = -np.inf, np.inf
    for value in values:
        below = above = 0
        for other in values:
            below += other < value
            above += other > value
        slope = (1 - alpha) * count * (value - mean)
        if slope + alpha * (2 * below - count) <= 0:
            low = max(low, value)
        if slope + alpha * (count - 2 * above) >= 0:
            high = min(high, value)
    if high <= low:
        return float((low + high) / 2)
    balance = count
    for value in values:
        balance -= 2 * (value <= low)
    return float(mean + alpha * balance / ((1 - alpha) * count))


@subroutine
def _log_loss(y: Classes) -> float:
    loss = 0.0
    for row in range(len(y.case_weights)):
        if len(y.odds) == 1:
            probability = (y.odds[0, row] if y.indicators[0, row] else 1.0) / y.total_odds[row]
            probability = max(LEAST_PROBABILITY, min(1 - LEAST_PROBABILITY, probability))
        else:
            probability = 0.0
            for level in range(len(y.odds)):
                probability += y.indicators[level, row] * y.odds[level, row] / y.total_odds[row]
        loss -= y.case_weights[row] * np.log(probability)
    return loss
