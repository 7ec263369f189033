"""A sample standardised as glmnet does it, from which the path for any alpha can be traced."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pycaretfolds.core.arrays import BoolArray, FloatArray
from pycaretfolds.core.errors import InputError, quote_list, warn
from pycaretfolds.models.glmnet import kernel
from pycaretfolds.models.glmnet.options import PathOptions
from pycaretfolds.models.glmnet.workspace import Classes, PathInput, PathRules, State, Trace
from pycaretfolds.models.linear.coefficients import interpolated
from pycaretfolds.models.protocol import Sample

# From this many predictors on, glmnet screens those of a gaussian model by the strong rule.
MANY_PREDICTORS = 500
FEW_IN_CLASS = 8
LEAST_GAIN = 1e-5
LEAST_LAMBDA_RATIO = 1e-6
# Most columns show within this many rows that they vary.
_QUICK_LOOK = 100
_PASSES_PER_LAMBDA = 5


@dataclass(frozen=True, eq=False)
class Path:
    """Fits on the data's own scale, from the largest lambda down."""

    lambdas: FloatArray
    #: Shaped (lambdas, linear predictors, 1 + predictors), the intercept first.
    coefficients: FloatArray
    explained: FloatArray
    passes: int
    null_deviance: float

    def at(self, lambdas: Sequence[float] | FloatArray) -> FloatArray:
        """Interpolate the coefficients linearly in lambda; beyond an end, use that end's."""
        # R measures from the largest lambda. Beside a huge one, that costs the small ones digits.
        largest, span = self.lambdas[0], self.lambdas[0] - self.lambdas[-1] or 1.0
        places, wanted = ((largest - np.asarray(one)) / span for one in (self.lambdas, lambdas))
        return interpolated(self.coefficients, places, wanted)


class PathSolver:
    """All the work on one sample that does not depend on alpha."""

    def __init__(self, sample: Sample, options: PathOptions) -> None:
        check_sample(sample)
        rows, count = sample.x.shape
        self._options, self._count = options, count
        weights = np.ones(rows) if sample.weights is None else sample.weights
        if not weights.any():
            raise InputError("glmnet has no rows with weight to fit.")
        self._total_weight = float(weights.sum())
        self._weights = weights / self._total_weight
        self._classifies = bool(sample.classes)
        self._uses_strong_rule = self._classifies or count >= MANY_PREDICTORS
        ratio = options.lambda_min_ratio or (1e-2 if rows < count else 1e-4)
        self._shrinkage = max(ratio, LEAST_LAMBDA_RATIO) ** (1 / (options.nlambda - 1))

        penalty = options.per_predictor("penalty_factor", sample.names)
        columns = self._standardise(sample.x, np.isfinite(penalty))
        penalty[np.isinf(penalty)] = 1
        is_gram = False
        if self._classifies:
            self._set_classes(sample)
        else:
            is_gram = len(columns) <= max(rows, MANY_PREDICTORS)
            columns = self._set_numbers(sample.y, columns, is_gram)
        lower = options.per_predictor("lower_limits", sample.names)
        upper = options.per_predictor("upper_limits", sample.names)
        # A limit of zero can hold the fit still for a while, which is then no reason to stop.
        self._least_gain = LEAST_GAIN if lower.all() and upper.all() else 0.0
        self._inputs = PathInput(
            columns,
            is_gram,
            (penalty * count / penalty.sum())[self._kept],
            lower[self._kept] / self._units,
            upper[self._kept] / self._units,
        )

    def _standardise(self, x: FloatArray, allowed: BoolArray) -> FloatArray:
        """Return the predictors that vary, one per row, then a row for a classifier's intercept."""
        options, weights = self._options, self._weights
        counted = x if weights.all() else x[weights > 0]
        varies = (counted[:_QUICK_LOOK] != counted[0]).any(axis=0)
        varies[~varies] = (counted[:, ~varies] != counted[0, ~varies]).any(axis=0)
        self._kept = np.flatnonzero(allowed & varies)
        if len(self._kept) == 0:
            raise InputError("glmnet needs a predictor that varies, but all are constant here.")
        columns = np.empty((len(self._kept) + (self._classifies and options.intercept), len(x)))
        columns[len(self._kept) :] = 1
        predictors = columns[: len(self._kept)]
        predictors[:] = x.T if len(self._kept) == self._count else x.T[self._kept]
        means = predictors @ weights
        predictors -= means[:, None]
        scales = np.ones(len(means))
        if options.standardize:
            scales = np.sqrt(np.einsum("ij,ij,j->i", predictors, predictors, weights))
        if not options.intercept:
            predictors += means[:, None]
        predictors /= scales[:, None]
        self._means, self._units = means * options.intercept, 1 / scales
        return columns

    def _set_numbers(self, y: FloatArray, columns: FloatArray, as_gram: bool) -> FloatArray:
        """Standardise the outcome. Return the columns with the weights folded in, or their Gram."""
        self._y_mean = float(self._weights @ y) if self._options.intercept else 0.0
        counted = y[self._weights > 0]
        if (counted == (counted[0] if self._options.intercept else 0)).all():
            raise InputError("glmnet needs an outcome that varies, but it is constant here.")
        root = np.sqrt(self._weights)
        residuals = (y - self._y_mean) * root
        self._y_scale = float(np.linalg.norm(residuals))
        self._mean_deviance = self._y_scale**2
        self._units *= self._y_scale
        residuals /= self._y_scale
        columns *= root
        self._curvature = np.einsum("ij,ij->i", columns, columns)
        self._residuals = columns @ residuals if as_gram else residuals
        return columns @ columns.T if as_gram else columns

    def _set_classes(self, sample: Sample) -> None:
        levels = np.arange(len(sample.classes))
        indicators = (sample.y == levels[:, None]).astype(float)
        if indicators.sum(axis=1).min() < FEW_IN_CLASS:
            warn(f"glmnet: a class has fewer than {FEW_IN_CLASS} training rows; fits are unstable.")
        shares = indicators @ self._weights
        if shares.min() <= kernel.LEAST_PROBABILITY:
            lightest = sample.classes[shares.argmin()]
            raise InputError(f"glmnet needs weight on every class, but {lightest!r} has none.")
        logs = np.log(shares if self._options.intercept else np.full(len(levels), 1 / len(levels)))
        self._null_loss = -float(shares @ logs)
        self._mean_deviance = 2 * self._null_loss
        is_binomial = len(levels) == 2 and self._options.family != "multinomial"
        self._indicators = indicators[1:] if is_binomial else indicators
        self._null_intercepts = np.diff(logs) if is_binomial else logs - logs.mean()
        self._y_mean, self._y_scale = 0.0, 1.0

    def path(self, alpha: float, enough: float = 0.0, given: FloatArray | None = None) -> Path:
        """Trace the path for `alpha`, to its end or to the first lambda at or below `enough`.

        Lambdas that are `given`, largest first, take the place of glmnet's own.
        """
        options, inputs, kept = self._options, self._inputs, len(self._kept)
        width, depth = inputs.columns.shape
        lambdas = np.zeros(int(options.nlambda)) if given is None else given / self._y_scale
        steps, levels = len(lambdas), len(self._indicators) if self._classifies else 1
        rules = PathRules(
            float(alpha),
            self._shrinkage,
            enough / self._y_scale,
            self._least_gain,
            float(options.thresh) * (self._null_loss if self._classifies else 1),
            int(options.maxit),
            self._uses_strong_rule,
            given is not None,
        )
        state = State(
            weights=np.ones(depth),
            residuals=np.empty(depth) if self._classifies else self._residuals.copy(),
            curvature=np.zeros(width) if self._classifies else self._curvature,
            pull=np.zeros(kept),
            screened_in=np.full(kept, not self._uses_strong_rule),
            has_entered=np.zeros(kept, bool),
            entry_order=np.zeros(kept, np.int64),
            counts=np.zeros(2, np.int64),
            beta=np.zeros((levels, width)),
        )
        trace = Trace(lambdas, np.zeros(steps), np.zeros((steps, levels, width)))
        # Always compiled: no path is short enough to interpret, and the order of sums would differ.
        work = _PASSES_PER_LAMBDA * steps * levels * inputs.columns.size
        if self._classifies:
            state.beta[:, kept:] = self._null_intercepts[:, None]
            trace_path = kernel.logistic_path.compiled_for(work)
            length = trace_path(inputs, rules, state, trace, self._classes())
        else:
            length = kernel.least_squares_path.compiled_for(work)(inputs, rules, state, trace)
        passes = int(state.counts[1])
        if passes > rules.most_passes:
            _report_no_convergence(length >= (3 if given is None else 1), rules.most_passes)
        return Path(
            lambdas[:length] * self._y_scale if given is None else given[:length],
            self._unstandardised(trace.coefficients[:length]),
            trace.explained[:length],
            passes,
            self._mean_deviance * self._total_weight,
        )

    def _classes(self) -> Classes:
        odds = np.repeat(np.exp(self._null_intercepts)[:, None], len(self._weights), axis=1)
        total = odds.sum(axis=0) + (len(odds) == 1)
        room = np.empty(len(total)), np.empty(len(self._inputs.columns))
        return Classes(self._indicators, self._weights, odds, total, self._null_loss, *room)

    def _unstandardised(self, fitted: FloatArray) -> FloatArray:
        kept = len(self._kept)
        slopes = fitted[..., :kept] * self._units
        intercepts = self._y_mean + fitted[..., kept:].sum(axis=2) - slopes @ self._means
        if intercepts.shape[1] > 1:
            intercepts -= intercepts.mean(axis=1, keepdims=True)
        coefficients = np.zeros((*intercepts.shape, 1 + self._count))
        coefficients[..., 0] = intercepts
        coefficients[..., slice(1, None) if kept == self._count else 1 + self._kept] = slopes
        return coefficients


def check_sample(sample: Sample) -> None:
    """Refuse what R's glmnet refuses."""
    if len(sample.names) < 2:
        raise InputError(
            f"glmnet needs at least 2 predictors, but there is {len(sample.names)}. "
            "Add one, or use glm."
        )
    if sample.classes:
        counts = np.bincount(sample.y, minlength=len(sample.classes))
        if counts.min() < 2:
            rare = quote_list(np.array(sample.classes, object)[counts < 2])
            raise InputError(
                f"glmnet needs at least 2 training rows of each class, but has fewer of {rare}. "
                "Merge or drop rare classes."
            )


def _report_no_convergence(has_path: bool, most_passes: int) -> None:
    problem = f"glmnet did not converge within maxit={most_passes} passes"
    if not has_path:
        raise InputError(f"{problem}, even for the largest lambdas. Raise `maxit`.")
    warn(f"{problem}. Smaller lambdas get the fit of the last one that converged.")
