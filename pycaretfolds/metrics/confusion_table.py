"""The square table of counts behind a confusion matrix, from two vectors or as given."""

import string
from typing import Any

import numpy as np
import pandas as pd

from pycaretfolds.core.arrays import Array
from pycaretfolds.core.errors import InputError, quote_list
from pycaretfolds.metrics.labels import (
    as_classes,
    as_levels,
    paired,
    reject_fractions,
    reject_probability_table,
)
from pycaretfolds.rbase.factor import Factor

#: The table grows with the square of this.
MOST_CLASSES = 5000
_NAMES = ("data", "reference")


def counts_from_vectors(data: Any, reference: Any) -> tuple[Array, Factor]:
    """Count each (predicted, observed) pair of classes, leaving out incomplete pairs."""
    counts, classes = counts_with_missing(data, reference)
    return _checked(counts[1:, 1:], classes), classes


def counts_with_missing(data: Any, reference: Any) -> tuple[Array, Factor]:
    """Count each pair of classes. An extra first row and column count the missing values."""
    vectors = paired(data, reference, _NAMES)
    for vector, name in zip(vectors, _NAMES, strict=True):
        if len(vector) > MOST_CLASSES:  # refuse a continuous vector before spelling its values
            start = vector.iloc[: 4 * MOST_CLASSES]
            reject_fractions(start, name)
            _reject_too_many(start.nunique())
    pred, obs = as_classes(*vectors, _NAMES)
    _reject_too_many(len(obs.levels))
    side = len(obs.levels) + 1
    cells = pred.codes.astype(np.intp)
    cells *= side
    cells += obs.codes
    cells += side + 1
    return np.bincount(cells, minlength=side * side).reshape(side, side), obs


def counts_from_table(data: Any) -> tuple[Array, Factor]:
    """Check a table of counts. Without labels its classes are A, B and so on, as in R."""
    try:
        counts = np.array(data, np.float64)
    except (TypeError, ValueError):
        counts = np.empty(0)
    if counts.ndim != 2:
        raise InputError(
            "`reference` must hold the observed classes, unless `data` is a square table of "
            "counts or a trained model. Call confusionMatrix(predicted, observed)."
        )
    if counts.shape[0] != counts.shape[1]:
        reject_probability_table(counts, "data")
        raise InputError(
            "`data` must be a square table, but it has {} rows and {} columns. Give the two "
            "vectors instead: confusionMatrix(predicted, observed).".format(*counts.shape)
        )
    if not (np.isfinite(counts) & (counts >= 0)).all():
        raise InputError("`data` must hold counts, but it has negative or missing entries.")
    classes = _classes_of(data, len(counts))
    return _checked(counts if (counts % 1).any() else counts.astype(np.int64), classes), classes


def _classes_of(table: Any, size: int) -> Factor:
    if not isinstance(table, pd.DataFrame):
        letters = [f"{string.ascii_uppercase[n % 26]}{n // 26 or ''}" for n in range(size)]
        return as_levels(letters, "data")
    rows, columns = (as_levels(axis.tolist(), "data") for axis in table.axes)
    if rows.levels != columns.levels:
        raise InputError(
            "`data` must have the same classes in the same order on both sides, but its rows are "
            f"{quote_list(rows.levels)} and its columns {quote_list(columns.levels)}. Reindex it."
        )
    return columns


def _reject_too_many(n_classes: int) -> None:
    if n_classes > MOST_CLASSES:
        raise InputError(
            f"A confusion matrix takes at most {MOST_CLASSES:,} classes, but there are more. "
            "To score a numeric outcome, use postResample."
        )


def reject_lone_class(classes: Factor) -> None:
    """Refuse vectors that do not show which class is the other one."""
    if len(classes.levels) < 2:
        raise InputError(
            f"A confusion matrix needs at least 2 classes, but there is only "
            f"{quote_list(classes.levels) or 'missing data'}. Declare them all with "
            "pd.Categorical(reference, categories=[...])."
        )


def _checked(counts: Array, classes: Factor) -> Array:
    reject_lone_class(classes)
    if not counts.any():
        raise InputError("A confusion matrix needs a complete pair of classes, but there is none.")
    return counts
