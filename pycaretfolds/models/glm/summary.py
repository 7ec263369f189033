"""Standard errors as R's `summary.glm` gives them, and a statsmodels result that carries them."""

import warnings
from typing import Any

import numpy as np
import pandas as pd

from pycaretfolds.core.arrays import FloatArray
from pycaretfolds.models.glm.families import Family
from pycaretfolds.models.glm.reweighting import Solution
from pycaretfolds.models.protocol import Sample


class _Estimate:
    """A solution on the columns that are not aliased and the rows that carry weight."""

    def __init__(self, sample: Sample, family: Family, solution: Solution) -> None:
        weights = np.ones(len(sample.y)) if sample.weights is None else sample.weights
        rows, columns = np.flatnonzero(weights), ~np.isnan(solution.coefficients)
        design = np.column_stack([np.ones(len(weights)), sample.x])[np.ix_(rows, columns)]
        names = pd.Index(["(Intercept)", *sample.names])[columns]
        self.design = pd.DataFrame(design, index=rows, columns=names)
        self.y = pd.Series(sample.y[rows], index=rows, name=".outcome", dtype=float)
        self.weights = weights[rows]
        self.coefficients = solution.coefficients[columns]
        self.working_weights = solution.working_weights[rows]
        self.residual_df = design.shape[0] - design.shape[1]

        root = np.linalg.inv(np.linalg.qr(design * np.sqrt(self.working_weights)[:, None], "r"))
        self.unscaled_covariance = root @ root.T
        self.dispersion = 1.0
        if family.distribution.estimates_dispersion:
            self.dispersion = self._pearson_dispersion(design @ self.coefficients, family)

    def _pearson_dispersion(self, eta: FloatArray, family: Family) -> float:
        with np.errstate(over="ignore", invalid="ignore"):
            residuals = (self.y.to_numpy() - family.link.mean(eta)) / family.link.slope(eta)
        squares = float(self.working_weights @ residuals**2)
        return squares / self.residual_df if self.residual_df else np.nan


def standard_errors(sample: Sample, family: Family, solution: Solution) -> pd.Series:
    """Return the standard error of each coefficient that is not aliased, by name."""
    estimate = _Estimate(sample, family, solution)
    variances = estimate.dispersion * np.diag(estimate.unscaled_covariance)
    return pd.Series(np.sqrt(variances), index=estimate.design.columns)


def statsmodels_result(sample: Sample, family: Family, solution: Solution) -> Any:
    """Wrap the solution. statsmodels' own fit would start and stop elsewhere."""
    from statsmodels.genmod import families
    from statsmodels.genmod.generalized_linear_model import GLM, GLMResults, GLMResultsWrapper
    from statsmodels.tools.sm_exceptions import DomainWarning

    estimate = _Estimate(sample, family, solution)
    link = getattr(families.links, family.link.statsmodels)()
    twin = getattr(families, family.distribution.statsmodels)(link, check_link=False)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DomainWarning)  # the fit has checked every mean
        model = GLM(estimate.y, estimate.design, twin, var_weights=estimate.weights, hasconst=True)
    # statsmodels counts the rank with a tolerance of its own.
    model.df_model, model.df_resid = len(estimate.coefficients) - 1, estimate.residual_df
    model.scaletype, model.scale, model.weights = (
        None,
        estimate.dispersion,
        estimate.working_weights,
    )
    result = GLMResults(
        model,
        estimate.coefficients,
        estimate.unscaled_covariance,
        estimate.dispersion,
        use_t=family.distribution.estimates_dispersion,
    )
    result.method, result.converged = "IRLS", solution.converged
    result.fit_history = {"iteration": solution.iterations}
    return GLMResultsWrapper(result)
