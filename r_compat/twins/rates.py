"""caret's single statistics of a confusion matrix, run in R."""

from typing import Any

import numpy as np
import pandas as pd

import pycaretfolds
from r_compat.twins.inputs import Labels, without_none
from r_compat.twins.metrics import paired_vectors
from r_compat.twins.settings import run
from r_compat.twins.signatures import signed_like


def _rate(rate: str, chosen: Any, data: Any, reference: Any, **given: object) -> float:
    options = without_none(given)
    if np.ndim(data) != 2 or np.shape(data)[1] == 1:
        pair = paired_vectors(data, reference)
        return float(run("rate_of_classes", rate=rate, **pair, chosen=chosen, options=options)[0])
    labels = Labels.of(*([data.columns.to_series()] if isinstance(data, pd.DataFrame) else []))
    table = {"counts": np.asarray(data, np.float64), "classes": list(labels.originals)}
    chosen = chosen if reference is None else reference
    return float(run("rate_of_counts", rate=rate, **table, chosen=chosen, options=options)[0])


@signed_like(pycaretfolds.sensitivity)
def sensitivity(positive: Any, **given: Any) -> float:
    """Run caret's ``sensitivity``."""
    return _rate("sensitivity", positive, **given)


@signed_like(pycaretfolds.specificity)
def specificity(negative: Any, **given: Any) -> float:
    """Run caret's ``specificity``."""
    return _rate("specificity", negative, **given)


@signed_like(pycaretfolds.posPredValue)
def posPredValue(positive: Any, **given: Any) -> float:
    """Run caret's ``posPredValue``."""
    return _rate("posPredValue", positive, **given)


@signed_like(pycaretfolds.negPredValue)
def negPredValue(negative: Any, **given: Any) -> float:
    """Run caret's ``negPredValue``."""
    return _rate("negPredValue", negative, **given)


@signed_like(pycaretfolds.precision)
def precision(relevant: Any, **given: Any) -> float:
    """Run caret's ``precision``."""
    return _rate("precision", relevant, **given)


@signed_like(pycaretfolds.recall)
def recall(relevant: Any, **given: Any) -> float:
    """Run caret's ``recall``."""
    return _rate("recall", relevant, **given)


@signed_like(pycaretfolds.F_meas)
def F_meas(relevant: Any, **given: Any) -> float:
    """Run caret's ``F_meas``."""
    return _rate("F_meas", relevant, **given)
