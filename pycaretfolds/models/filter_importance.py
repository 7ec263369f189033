"""caret's `filterVarImp`: each predictor scored on its own, for models with no importance."""

import itertools
from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from pycaretfolds.core.arrays import FloatArray
from pycaretfolds.core.errors import InputError, warn
from pycaretfolds.metrics.classification import area_under_roc
from pycaretfolds.models import loess
from pycaretfolds.models.compact import centred
from pycaretfolds.models.protocol import Sample
from pycaretfolds.rbase.formatting import format_numbers
from pycaretfolds.rbase.names import make_names

_Smoother = Callable[[FloatArray, FloatArray], FloatArray]

_LEAST_PERCENT_DISTINCT = 20
_MOST_CLASSES = 3


def model_free_importance(
    sample: Sample, nonpara: bool, as_caret: bool
) -> tuple[pd.DataFrame, str]:
    """Return the unscaled table and its heading."""
    if sample.classes or nonpara:
        measure = "ROC curve" if sample.classes else "loess r-squared"
        return filter_importance(sample, as_caret), measure
    if as_caret and len(sample.factors or {}) == 1 and len(sample.names) > 1:
        raise InputError(
            "With exactly one factor among the predictors, caret reads them all as text, and "
            "nonpara=False then tests only each one's second value. Convert the factor to numbers."
        )
    return _slope_statistics(sample), "Linear model"


@np.errstate(all="ignore")
def _slope_statistics(sample: Sample) -> pd.DataFrame:
    """The size of the t statistic of each predictor's own line; NaN for a constant one."""
    x, y = sample.x - sample.x.mean(axis=0), sample.y - sample.y.mean()
    squares = np.einsum("ij,ij->j", x, x)
    slopes = y @ x / squares
    variances = np.square(y[:, np.newaxis] - x * slopes).sum(axis=0) / (len(y) - 2)
    sizes = np.where(
        np.ptp(sample.x, axis=0) > 0, np.abs(slopes) * np.sqrt(squares / variances), np.nan
    )
    return pd.DataFrame({"Overall": sizes}, list(sample.names))


def filter_importance(sample: Sample, as_caret: bool = True) -> pd.DataFrame:
    """Return caret's unscaled table, one row per predictor. A factor counts as its level codes.

    For classes, each column holds that class's best area under the ROC curve against any one
    other class. For regression, `Overall` is the R squared of a loess curve, or of a line when
    under a fifth of the predictor's values are distinct; a constant predictor gets NaN.
    A model that caret lacks need not follow its quirks: pass `as_caret=False`.
    """
    columns = np.asarray(sample.x, np.float64).T
    if sample.classes:
        if as_caret:
            _reject_many_classes(len(sample.classes))
        labels = make_names(sample.classes) if as_caret else list(sample.classes)
        return pd.DataFrame(_areas(columns, sample), list(sample.names), labels)
    factors = sample.factors or {}
    if as_caret and len(factors) == 1 and len(columns) > 1:
        warn(
            "With exactly one factor among the predictors, caret reads them all as text, and so "
            "scores any with few distinct values as a factor too. These are caret's numbers. "
            "To score by lines instead, convert the factor to numbers."
        )
        scores = [
            _r_squared(_through_text(column, factors.get(position)), sample.y, _group_means)
            for position, column in enumerate(columns)
        ]
    else:
        scores = [_r_squared(column, sample.y, _line) for column in columns]
    return pd.DataFrame({"Overall": scores}, list(sample.names))


def _reject_many_classes(count: int) -> None:
    if count > _MOST_CLASSES:
        raise InputError(
            f"With {count} classes, caret's model-free importance silently scores each class by "
            "the ROC areas of other classes. Take two or three classes at a time, or train a "
            'method with an importance of its own, such as "pls" or "rpart".'
        )


def _areas(columns: FloatArray, sample: Sample) -> FloatArray:
    count = len(sample.classes)
    best = np.zeros((len(columns), count))
    for pair in itertools.combinations(range(count), 2):
        rows = slice(None) if count == 2 else np.isin(sample.y, pair)
        is_first = sample.y[rows] == pair[0]
        areas = np.array([[area_under_roc(column[rows], is_first)] for column in columns])
        best[:, pair] = np.maximum(best[:, pair], np.maximum(areas, 1 - areas))
    return best


def _r_squared(column: FloatArray, outcome: FloatArray, fallback: _Smoother) -> float:
    order = column.argsort(kind="stable")
    x, y = column[order], centred(outcome[order])[0]
    distinct = 1 + np.count_nonzero(np.diff(x))
    if distinct == 1:
        return np.nan
    is_smooth = 100 * distinct / len(x) >= _LEAST_PERCENT_DISTINCT
    fitted = loess.fitted_values(x, y) if is_smooth else None
    errors = y - (fallback(x, y) if fitted is None else fitted)
    return max(float(1 - errors @ errors / (y @ y)), 0.0) if y.any() else 0.0


def _line(x: FloatArray, y: FloatArray) -> FloatArray:
    x = centred(x)[0]
    return x * float(x @ y / (x @ x))


def _group_means(x: FloatArray, y: FloatArray) -> FloatArray:
    group = np.unique(x, return_inverse=True)[1]
    means: FloatArray = np.bincount(group, y) / np.bincount(group)
    return means[group]


def _through_text(column: FloatArray, levels: Sequence[str] | None) -> FloatArray:
    """Return what R reads back after printing a column. Labels that are words stay as codes."""
    if levels is None:
        values, positions = np.unique(column, return_inverse=True)
        return np.array(format_numbers(values), float)[positions]
    values = pd.to_numeric(pd.Series(levels), errors="coerce").to_numpy(float)
    return values[column.astype(np.intp)] if np.isfinite(values).all() else column
