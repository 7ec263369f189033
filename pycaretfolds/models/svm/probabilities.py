"""Class probabilities: a sigmoid for each pair of classes, and the pairs coupled."""

import numpy as np

from pycaretfolds.core.arrays import BoolArray, FloatArray

_MOST_STEPS = 100
_FLAT = 1e-5
_SHORTEST_STEP = 1e-10
_ROUGHNESS = 0.005


def fit_sigmoid(values: FloatArray, is_positive: BoolArray, ridge: float) -> FloatArray:
    """Return A and B of Platt's 1 / (1 + exp(A * value + B)), by Lin, Lin and Weng (2007).

    `ridge` damps Newton's steps, and so moves the point at which they stop.
    """
    positives, negatives = is_positive.sum(), (~is_positive).sum()
    targets = np.where(is_positive, (positives + 1) / (positives + 2), 1 / (negatives + 2))

    def loss(line: FloatArray) -> float:
        exponents = line[0] * values + line[1]
        return float(np.sum(np.logaddexp(0, exponents) - (1 - targets) * exponents))

    line = np.array([0, np.log((negatives + 1) / (positives + 1))])
    before = loss(line)
    for _ in range(_MOST_STEPS):
        shares = positive_shares(values, line)
        by_a, by_b = ((targets - shares) * values).sum(), (targets - shares).sum()
        if max(abs(by_a), abs(by_b)) < _FLAT:
            break
        spreads = shares * (1 - shares)
        aa, ab, bb = (spreads * values**2).sum() + ridge, (spreads * values).sum(), spreads.sum()
        bb += ridge
        with np.errstate(all="ignore"):  # no length helps a step that is not finite
            step = np.array([ab * by_b - bb * by_a, ab * by_a - aa * by_b]) / (aa * bb - ab * ab)
            slope, length = by_a * step[0] + by_b * step[1], 1.0
            while not (after := loss(line + length * step)) < before + 1e-4 * length * slope:
                length /= 2
                if length < _SHORTEST_STEP:
                    return line
        line, before = line + length * step, after
    return line


def positive_shares(values: FloatArray, line: FloatArray) -> FloatArray:
    """Return the probability of the class whose decisions are positive."""
    return np.asarray(np.exp(-np.logaddexp(0, line[0] * values + line[1])))


def _disagreement(first_shares: FloatArray, count: int) -> FloatArray:
    """Return each row's Q, for which Wu, Lin and Weng's (2004) second method minimises p'Qp."""
    first, second = np.triu_indices(count, 1)
    wins = np.zeros((first_shares.shape[1], count, count))
    wins[:, first, second], wins[:, second, first] = first_shares.T, 1 - first_shares.T
    form = -wins * wins.transpose(0, 2, 1)
    form[:, range(count), range(count)] = (wins**2).sum(axis=1)
    return form


def coupled(first_shares: FloatArray, count: int) -> FloatArray:
    """Turn the first class's share in every pair, shaped (pairs, rows), into rows of shares."""
    if count == 2:
        return np.column_stack([first_shares[0], 1 - first_shares[0]])
    system = np.ones((first_shares.shape[1], count + 1, count + 1))
    system[:, :count, :count], system[:, count, count] = _disagreement(first_shares, count), 0
    solved = np.linalg.solve(system, np.eye(count + 1)[count])[:, :count].clip(min=0)
    return np.asarray(solved / solved.sum(axis=1, keepdims=True))


def coupled_roughly(first_shares: FloatArray, count: int) -> FloatArray:
    """Like `coupled`, but by those authors' iteration, which LIBSVM stops early."""
    if count == 2:
        return coupled(first_shares, count)
    form = _disagreement(first_shares, count)
    shares, open_rows = np.full((len(form), count), 1 / count), np.arange(len(form))
    for _ in range(max(_MOST_STEPS, count)):
        slopes = np.einsum("rij,rj->ri", form[open_rows], shares[open_rows])
        level = (slopes * shares[open_rows]).sum(axis=1, keepdims=True)
        open_rows = open_rows[np.abs(slopes - level).max(axis=1) >= _ROUGHNESS / count]
        if not len(open_rows):
            break
        own_form, own = form[open_rows], shares[open_rows]
        for at in range(count):
            slopes = np.einsum("rij,rj->ri", own_form, own)
            own[:, at] += ((slopes * own).sum(axis=1) - slopes[:, at]) / own_form[:, at, at]
            own /= own.sum(axis=1, keepdims=True)
        shares[open_rows] = own
    return np.where(np.isnan(first_shares).any(axis=0)[:, None], np.nan, shares)
