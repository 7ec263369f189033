"""What a glm would predict had some of its rows been left out, found as cheaply as is safe."""

import functools
from dataclasses import replace

import numpy as np
import pandas as pd

from pycaretfolds.core.arrays import FloatArray, IntArray
from pycaretfolds.core.tables import as_column, as_floats
from pycaretfolds.resampling.rows import other_rows
from pycaretfolds.stats.estimates import GeneralizedEstimate
from pycaretfolds.stats.fitted import GeneralizedLinearModel
from pycaretfolds.stats.fitting import refittable_call, update
from pycaretfolds.stats.new_rows import FormulaReader
from pycaretfolds.stats.observations import times_root
from pycaretfolds.stats.prediction import predict_glm

# Algebra divides by the share of a direction's information that the other rows hold.
_LEAST_SHARE_KEPT = 1e-4


class Refits:
    """For a model that was fitted to every row of `table`, in order.

    A gaussian fit is downdated. Any other is refitted to rows of its model matrix. The formula is
    applied again only where those rows would give other columns.
    """

    def __init__(self, model: GeneralizedLinearModel, table: pd.DataFrame) -> None:
        self._model, self._estimate, self._table = model, model.estimate, table
        self._call, family = refittable_call(model), model.estimate.family
        start = self._call.arguments.get("start")
        self._start = None if start is None else as_floats(as_column(start, "start"))
        self._keeps_matrix = self._has_fixed_span()
        is_linear = (family.name, family.link_name) == ("gaussian", "identity")
        self._is_downdated = self._keeps_matrix and is_linear and self._estimate.rank > 0

    def _has_fixed_span(self) -> bool:
        """Say whether the model's columns span the same space, whichever rows they learn from.

        Beside an intercept, that holds for a `poly` or `scale` that is a term of its own.
        """
        reader = self._model.origin.reader
        assert isinstance(reader, FormulaReader)
        terms, states = reader.encoder.terms, reader.encoder.memory.states
        if states and (not terms.intercept or self._start is not None):
            return False
        alone = set(terms.predictors) - {at for term in terms.terms if term[1:] for at in term}
        harmless = {
            (node.label, True)
            for node in (terms.variables[at] for at in alone)
            if node.kind == "call" and node.name in ("poly", "scale")
        }
        return harmless.issuperset(states)

    @functools.cached_property
    def _basis(self) -> FloatArray:
        """Columns that span the model's, and are orthonormal under its weights."""
        return self._estimate.kept_x @ self._estimate.covariance_root

    def leave_one_out_errors(self) -> FloatArray:
        """Leave out each row, and return its squared error above the mean one of all the rows.

        Both are NaN where algebra does not give them.
        """
        rows = self._estimate.rows
        if not self._is_downdated:
            return np.full((2, len(rows.y)), np.nan)
        basis, residuals = self._basis, self._estimate.residuals("response")
        kept = 1 - rows.prior_weights * np.einsum("ij,ij->i", basis, basis)
        errors = residuals / np.where(kept < _LEAST_SHARE_KEPT, np.nan, kept)
        # Without row i, every residual moves by pulls[i] times its row's product with row i.
        pulls = rows.prior_weights * errors
        overall = (
            residuals @ residuals
            + 2 * pulls * (basis @ (residuals @ basis))
            + pulls**2 * np.einsum("ij,ij->i", basis @ (basis.T @ basis), basis)
        )
        return np.array([errors**2, overall / len(errors)])

    def means_without(self, left_out: IntArray) -> FloatArray:
        """Fit without these rows, and predict every row."""
        means = self._downdated(left_out) if self._is_downdated else None
        if means is not None:
            return means
        others = other_rows(left_out, len(self._estimate.rows.y))
        means = self._from_matrix(others) if self._keeps_matrix else None
        return self._from_formula(others) if means is None else means

    def _downdated(self, left_out: IntArray) -> FloatArray | None:
        estimate = self._estimate
        weights = estimate.rows.prior_weights[left_out]
        part = times_root(self._basis[left_out], weights)
        residuals = times_root(estimate.rows.y[left_out] - estimate.fitted[left_out], weights)
        kept = np.eye(estimate.rank) - part.T @ part
        if np.linalg.eigvalsh(kept)[0] < _LEAST_SHARE_KEPT:
            return None
        return estimate.fitted - self._basis @ np.linalg.solve(kept, residuals @ part)

    @np.errstate(all="ignore")
    def _from_matrix(self, others: IntArray) -> FloatArray | None:
        """Return None if the rows lack a class or a level, or alias another column."""
        whole, rows = self._estimate, self._estimate.rows
        per_row = {name: getattr(rows, name) for name in ("y", "weights", "offset", "trials")}
        parts = {name: values[others] for name, values in per_row.items() if values is not None}
        if np.ptp(parts["y"]) == 0:
            return None
        x = rows.x.T.take(others, axis=1).T  # stays column-major
        fit = GeneralizedEstimate.of(
            replace(rows, x=x, **parts), whole.family, whole.rule, self._start
        )
        if not np.array_equal(fit.solution.kept, whole.solution.kept):
            return None
        means: FloatArray = whole.family.link.mean(
            rows.plus_offset(whole.kept_x @ fit.kept_coefficients)
        )
        return means

    def _from_formula(self, others: IntArray) -> FloatArray:
        table, arguments = self._table, self._call.arguments
        vectors = {
            name: as_floats(as_column(arguments[name], name))[others]
            for name in ("weights", "offset")
            if not isinstance(arguments.get(name, ""), str)
        }
        fit = update(self._model, None, data=table.take(others), subset=None, **vectors)
        return np.asarray(predict_glm(fit, table, "response"))
