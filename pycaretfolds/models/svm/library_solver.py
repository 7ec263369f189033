"""The machines that our solver lacks, those with `nu`, from scikit-learn's libsvm."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np

from pycaretfolds.core.arrays import Array, FloatArray, IntArray
from pycaretfolds.core.errors import InputError
from pycaretfolds.models.svm.machines import Machine
from pycaretfolds.models.svm.solver import Solver, most_steps, not_converged

_KERNELS = {"linear": "linear", "polynomial": "poly", "sigmoid": "sigmoid", "radial": "rbf"}


@dataclass(frozen=True, eq=False)
class NuSolver(Solver):
    """`nu` is at most the share of support vectors, and at least that of margin errors."""

    nu: float

    def separate(self, rows: IntArray, signed_weights: FloatArray, cost: float) -> Machine:
        from sklearn.svm import NuSVC

        is_negative = signed_weights < 0
        if self.nu * len(rows) / 2 > min(is_negative.sum(), (~is_negative).sum()):
            raise InputError(
                f"`nu` is {self.nu:g}, which is over twice the smaller class's share of some pair "
                "of classes. Lower it."
            )
        # The lower label goes first, as R's positive class does; scikit-learn then negates all.
        return self._fit(NuSVC(), rows, is_negative, sign=-1)

    def regress(self, rows: IntArray, y: FloatArray, cost: float, epsilon: float) -> Machine:
        from sklearn.svm import NuSVR

        return self._fit(NuSVR(C=cost), rows, y)

    def _fit(self, estimator: Any, rows: IntArray, y: Array | None, sign: int = 1) -> Machine:
        from sklearn.exceptions import ConvergenceWarning

        function, options = self.function, self.options
        estimator.set_params(
            nu=self.nu,
            kernel=_KERNELS[function.kind],
            gamma=function.scale,
            coef0=function.offset,
            degree=function.degree,
            tol=options.tolerance,
            cache_size=max(options.megabytes, 0.1),
            shrinking=options.shrinking,
            max_iter=most_steps(len(rows)),
        )
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            try:
                estimator.fit(self.x[rows], y)
            except ValueError as error:  # its weights are not finite
                raise InputError("The SVM has no margin at this `nu`. Raise it.") from error
        if estimator.fit_status_:
            raise not_converged(getattr(estimator, "C", 1), most_steps(len(rows)))
        weights, threshold = sign * estimator.dual_coef_[0], -sign * estimator.intercept_[0]
        return Machine(
            rows[estimator.support_], weights, threshold, np.nan, np.sum(estimator.n_iter_)
        )


class OneClassSolver(NuSolver):
    """Its "regression" ignores the outcome, and is positive where the rows are dense."""

    def regress(self, rows: IntArray, y: FloatArray, cost: float, epsilon: float) -> Machine:
        from sklearn.svm import OneClassSVM

        return self._fit(OneClassSVM(), rows, None)
