"""One support vector machine at a time, solved by scikit-learn's libsvm."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np

from pycaretfolds.core.arrays import BoolArray, FloatArray, IntArray
from pycaretfolds.models.protocol import CandidateError

# Up to this many rows, all kernel values (128 MB) are computed once and serve every machine.
_MOST_ROWS_PRECOMPUTED = 4000
_CELLS_AT_ONCE = 2**22
# Here kernlab stops, silently, wherever it has got to.
_MOST_STEPS = 10_000_000


def kernel_values(a: FloatArray, b: FloatArray, sigma: float | None) -> FloatArray:
    """Return the radial kernel between the rows of `a` and `b`, or with no `sigma` the linear."""
    if sigma is None:
        return a @ b.T
    # Distances do not change with the origin, but their rounding does.
    a, b = a - b[:1], b - b[:1]
    values = a @ b.T
    values *= 2
    values -= np.einsum("ij,ij->i", a, a)[:, None]
    values -= np.einsum("ij,ij->i", b, b)
    values *= sigma
    return np.exp(values, out=values)


@dataclass(frozen=True, eq=False)
class Machine:
    """The decision function: the kernel with the training `rows`, times `weights`, plus `bias`."""

    rows: IntArray
    weights: FloatArray
    bias: float


def decisions(
    x: FloatArray, training: FloatArray, sigma: float | None, machines: list[Machine]
) -> FloatArray:
    """Return each machine's value for each row of `x`, shaped (machines, rows)."""
    support = np.unique(np.concatenate([machine.rows for machine in machines]))
    weights = np.zeros((len(machines), len(support)))
    for own, machine in zip(weights, machines, strict=True):
        own[np.searchsorted(support, machine.rows)] = machine.weights
    vectors, biases = training[support], np.array([[machine.bias] for machine in machines])
    if sigma is None or not len(support):
        return weights @ vectors @ x.T + biases  # type: ignore[no-any-return]
    block = _CELLS_AT_ONCE // len(support) + 1
    parts = [
        weights @ kernel_values(x[start : start + block], vectors, sigma).T
        for start in range(0, len(x), block)
    ]
    return np.hstack(parts) + biases  # type: ignore[no-any-return]


class MachineSolver:
    """Fits machines on subsets of the rows of `x`."""

    def __init__(
        self, x: FloatArray, sigma: float | None, tolerance: float, is_scaled: bool
    ) -> None:
        self.x, self.sigma = x, sigma
        # A short dot product is quicker to redo than to fetch from a large table. Unscaled
        # columns need the table all the same: the solver is then sensitive to its last bits.
        is_cheap = is_scaled and sigma is None and len(x) > 100 * x.shape[1]
        stored = len(x) <= _MOST_ROWS_PRECOMPUTED and not is_cheap
        self._gram = kernel_values(x, x, sigma) if stored else None
        if self._gram is not None:
            # libsvm rounds the rest to single precision, but its steps follow these to the bit.
            diagonal = np.cumsum(x * x, axis=1)[:, -1] if sigma is None else 1
            np.fill_diagonal(self._gram, diagonal)
        kernel = "precomputed" if self._gram is not None else "linear" if sigma is None else "rbf"
        self._options = {"kernel": kernel, "gamma": sigma or 0.0, "tol": tolerance}
        self._options["max_iter"] = _MOST_STEPS

    def separate(self, rows: IntArray, is_second: BoolArray, cost: float) -> Machine:
        """Fit a classifier whose decisions are positive for the second class."""
        from sklearn.svm import SVC

        # libsvm calls the lower label positive; with kernlab's signs it takes kernlab's steps.
        mirror = self._solve(SVC(C=cost, **self._options), rows, ~is_second)
        return Machine(mirror.rows, -mirror.weights, -mirror.bias)

    def regress(self, y: FloatArray, cost: float, epsilon: float) -> Machine:
        """Fit a regression on all the rows."""
        from sklearn.svm import SVR

        return self._solve(SVR(C=cost, epsilon=epsilon, **self._options), np.arange(len(y)), y)

    def _solve(self, estimator: Any, rows: IntArray, y: Any) -> Machine:
        from sklearn import config_context
        from sklearn.exceptions import ConvergenceWarning

        if self._gram is None:
            data = self.x[rows]
        elif np.array_equal(rows, np.arange(len(self.x))):
            data = self._gram
        else:
            data = self._gram.take(rows, axis=0).take(rows, axis=1)
        with config_context(skip_parameter_validation=True), warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)
            estimator.fit(data, y)
        if estimator.fit_status_:
            raise CandidateError(
                f"The SVM with C = {estimator.C:g} did not converge in {_MOST_STEPS:,} steps, "
                "where R silently stops short. Lower C, or remove constant columns, which turn "
                'scaling off, with preProcess="zv".',
                estimator.C,
            )
        return Machine(rows[estimator.support_], estimator.dual_coef_[0], estimator.intercept_[0])
