"""Importance from each predictor alone, under caret's name for the measure."""

import numpy as np
import pandas as pd

from pycaretfolds.core.errors import InputError
from pycaretfolds.models.filter_importance import filter_importance
from pycaretfolds.models.protocol import Sample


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
