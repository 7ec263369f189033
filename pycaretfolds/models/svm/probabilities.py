"""Class probabilities from pairs of classes, as kernlab makes them."""

import numpy as np

from pycaretfolds.core.arrays import BoolArray, FloatArray, IntArray
from pycaretfolds.core.errors import InputError
from pycaretfolds.models.svm.machines import MachineSolver, decisions
from pycaretfolds.rbase.stream import Stream

_FOLDS = 3
_MOST_STEPS = 100
_FLAT = 1e-5
_RIDGE = 1e-3
_SHORTEST_STEP = 1e-10


def calibrate(
    solver: MachineSolver, first: IntArray, second: IntArray, cost: float, stream: Stream
) -> FloatArray:
    """Fit the sigmoid for two classes' rows, on decisions cross-validated in three random folds."""
    rows = np.concatenate([own[stream.indices(len(own), len(own))] for own in (first, second)])
    is_second, folds = np.arange(len(rows)) >= len(first), np.arange(len(rows)) % _FOLDS
    if min(len(first), len(second)) < 2:
        raise InputError(
            "Class probabilities need two rows of every class, but these training rows have one."
        )
    values, by_fold = np.empty(len(rows)), np.argsort(folds, kind="stable")
    for fold in range(_FOLDS):
        kept, held = by_fold[folds[by_fold] != fold], folds == fold
        machine = solver.separate(rows[kept], is_second[kept], cost)
        values[held] = decisions(solver.x[rows[held]], solver.x, solver.sigma, [machine])[0]
    return _sigmoid(values, is_second)


def _sigmoid(values: FloatArray, is_second: BoolArray) -> FloatArray:
    """Return A and B of Platt's 1 / (1 + exp(A * value + B)), by Lin, Lin and Weng (2007)."""
    seconds, firsts = is_second.sum(), (~is_second).sum()
    targets = np.where(is_second, (seconds + 1) / (seconds + 2), 1 / (firsts + 2))
    design = np.c_[values, np.ones(len(values))]

    def loss(line: FloatArray) -> float:
        return float(np.sum(np.logaddexp(0, design @ line) - (1 - targets) * (design @ line)))

    line = np.array([0, np.log((firsts + 1) / (seconds + 1))])
    for _ in range(_MOST_STEPS):
        shares = second_shares(values, line)
        gradient = (targets - shares) @ design
        if np.abs(gradient).max() < _FLAT:
            break
        curvature = (design.T * shares * (1 - shares)) @ design + _RIDGE * np.eye(2)
        step, length, before = -np.linalg.lstsq(curvature, gradient)[0], 1.0, loss(line)
        while loss(line + length * step) >= before + 1e-4 * length * (gradient @ step):
            length /= 2
            if length < _SHORTEST_STEP:
                return line
        line = line + length * step
    return line


def second_shares(values: FloatArray, line: FloatArray) -> FloatArray:
    """Return the probability of a pair's second class."""
    return np.exp(-np.logaddexp(0, line[0] * values + line[1]))  # type: ignore[no-any-return]


def coupled(shares: FloatArray, count: int) -> FloatArray:
    """Turn `second_shares` for every pair, shaped (pairs, rows), into probabilities per row.

    This is the second method of Wu, Lin and Weng (2004), solved directly.
    """
    if count == 2:
        return np.c_[1 - shares[0], shares[0]]  # type: ignore[no-any-return]
    first, second = np.triu_indices(count, 1)
    wins = np.zeros((shares.shape[1], count, count))
    wins[:, second, first], wins[:, first, second] = shares.T, 1 - shares.T
    system = np.ones((len(wins), count + 1, count + 1))
    system[:, :count, :count] = -wins * wins.transpose(0, 2, 1)
    system[:, range(count), range(count)] = (wins**2).sum(axis=1)
    system[:, count, count] = 0
    solved = np.linalg.solve(system, np.eye(count + 1)[count])[:, :count].clip(min=0)
    return solved / solved.sum(axis=1, keepdims=True)  # type: ignore[no-any-return]
