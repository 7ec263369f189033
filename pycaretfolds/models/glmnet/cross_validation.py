"""Judging a path's lambdas on held-out folds, each of which traces a path of its own."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from pycaretfolds.core.arrays import BoolArray, FloatArray, IntArray
from pycaretfolds.core.errors import InputError
from pycaretfolds.core.threads import in_threads
from pycaretfolds.models.glmnet.measures import Measure, weighted_areas, weighted_means
from pycaretfolds.models.glmnet.scores import leaders, linear_scores
from pycaretfolds.models.protocol import Sample
from pycaretfolds.rbase import extended

#: About the passes over the data that one path takes.
_PASSES = 100


@dataclass(frozen=True, eq=False)
class Curve:
    """The mean measure at each lambda and its standard error.

    `has_ties` flags the lambdas at which classes tie for some held-out row. `scores` are the
    held-out ones, shaped (lambdas, linear predictors, rows), if they were kept.
    """

    means: FloatArray
    errors: FloatArray
    has_ties: BoolArray
    scores: FloatArray | None


@dataclass(frozen=True, eq=False)
class _Fold:
    """`values` has a row for the fold, or for each of its rows, and a column for each lambda."""

    values: FloatArray
    weights: FloatArray
    has_ties: BoolArray
    scores: FloatArray | None


def held_out_curve(
    sample: Sample,
    foldid: IntArray,
    fit: Callable[[Sample], FloatArray],
    measure: Measure,
    grouped: bool,
    keep: bool,
) -> Curve:
    """`fit` gives the coefficients at each lambda. Unless `grouped`, errors are across rows."""
    weights = np.ones(len(foldid)) if sample.weights is None else sample.weights

    def judge(number: int) -> _Fold:
        is_held = foldid == number
        try:
            coefficients = fit(sample.take(np.flatnonzero(~is_held)))
        except InputError as error:
            raise InputError(f"Without the rows of fold {number}: {error}") from None
        x, y, counted = sample.x[is_held], sample.y[is_held], weights[is_held]
        scores, has_ties = linear_scores(coefficients, x), np.zeros(len(coefficients), bool)
        if measure.type == "class":
            has_ties = (leaders(scores).sum(axis=1) > 1).any(axis=1)
        if measure.type == "auc":
            values = weighted_areas(_equal_for_equal_rows(coefficients[:, 0], x), y, counted)[None]
        else:
            values = measure.losses(scores, y).T
            values = weighted_means(values, counted)[None] if grouped else values
        if grouped or measure.type == "auc":
            counted = extended.total(counted).reshape(1)
        return _Fold(values, counted, has_ties, scores if keep else None)

    count = int(foldid.max())
    folds = list(in_threads(judge, range(1, count + 1), _PASSES * count * sample.x.size))
    values = np.vstack([fold.values for fold in folds])
    shares = np.concatenate([fold.weights for fold in folds])
    means = weighted_means(values, shares)
    if np.isnan(means).all():
        raise InputError('No fold has rows of both classes, which "auc" needs. Change `foldid`.')
    errors = np.sqrt(weighted_means((values - means) ** 2, shares) / (len(values) - 1))
    kept = [fold.scores for fold in folds if fold.scores is not None]
    scores = np.concatenate(kept, 2)[..., foldid.argsort(stable=True).argsort()] if keep else None
    return Curve(means, errors, np.any([fold.has_ties for fold in folds], axis=0), scores)


def _equal_for_equal_rows(coefficients: FloatArray, x: FloatArray) -> FloatArray:
    """Predict without BLAS, which may round equal rows differently and so break their tie."""
    products: FloatArray = np.einsum("lp,np->ln", coefficients[:, 1:], x)
    return products + coefficients[:, :1]
