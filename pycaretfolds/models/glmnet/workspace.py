"""The arrays and settings that coordinate descent works on, in tuples that numba can read."""

from typing import NamedTuple

from pycaretfolds.core.arrays import BoolArray, FloatArray, IntArray


class PathRules(NamedTuple):
    """Which path to trace and when to stop."""

    alpha: float
    #: Each lambda over the one before.
    shrinkage: float
    #: The path need not go on once it is at or below this lambda.
    enough: float
    least_gain: float
    threshold: float
    most_passes: int
    uses_strong_rule: bool
    #: Whether the trace holds its lambdas already, every one of which is then fitted.
    has_lambdas: bool


class PathInput(NamedTuple):
    """The standardised predictors, one per row, and any intercept after them as a row of ones.

    With `is_gram` the rows are their cross products instead, and residuals are gradients.
    """

    columns: FloatArray
    is_gram: bool
    penalty: FloatArray
    lower: FloatArray
    upper: FloatArray


class State(NamedTuple):
    """The weighted least-squares problem in hand, and the predictors in play."""

    weights: FloatArray
    residuals: FloatArray
    curvature: FloatArray
    #: How hard the residuals pull on each predictor, kept up for those screened out.
    pull: FloatArray
    screened_in: BoolArray
    has_entered: BoolArray
    entry_order: IntArray
    #: Predictors entered and passes made so far.
    counts: IntArray
    #: The coefficients, shaped (linear predictors, columns).
    beta: FloatArray


class Trace(NamedTuple):
    """The path, to be filled in."""

    lambdas: FloatArray
    explained: FloatArray
    #: Shaped (lambdas, linear predictors, columns).
    coefficients: FloatArray


class Classes(NamedTuple):
    """The outcome: an indicator row per linear predictor, of which two classes need only one."""

    indicators: FloatArray
    case_weights: FloatArray
    #: The exponential of each linear predictor, and what turns those into probabilities.
    odds: FloatArray
    total_odds: FloatArray
    null_loss: float
    #: Room to work in.
    per_row: FloatArray
    per_column: FloatArray
