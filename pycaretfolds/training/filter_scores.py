"""caret's `filterVarImp`."""

from dataclasses import replace

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import flag, public
from pycaretfolds.core.errors import InputError, quote_list
from pycaretfolds.models.data.readers import ColumnReader
from pycaretfolds.models.filter_importance import model_free_importance
from pycaretfolds.models.protocol import Sample
from pycaretfolds.preprocess.columns import flagged
from pycaretfolds.training.data.rows import xy_data


@public
def filterVarImp(x: object, y: object, nonpara: bool = False) -> pd.DataFrame:
    """Score each predictor on its own, with no model. A factor counts as its level numbers.

    Parameters
    ----------
    x : table
        The predictors, which label the rows of the result.
    y : array-like
        For classes, a column per class holds its best area under the ROC curve against another
        class. For numbers, ``Overall`` holds the size of a line's t statistic.
    nonpara : bool, default False
        For numbers, use the R² of a smoother instead.

    Examples
    --------
    >>> filterVarImp({"a": [1, 2, 3, 4], "b": [1, 3, 2, 4]}, ["no", "no", "yes", "yes"])
         no   yes
    a  1.00  1.00
    b  0.75  0.75
    """
    data, nonpara = xy_data(x, y, None, None), flag("nonpara", nonpara)
    outcome = Sample(None, data.y, (), () if data.outcome is None else data.outcome.levels)
    sample = ColumnReader.learn(data.table).sample_of(data.table, outcome)
    missing = np.isnan(sample.x)
    incomplete = flagged(sample.names, missing.any(axis=0))
    if incomplete and (sample.classes or nonpara):
        raise InputError(
            f"caret's scores are distorted by missing values, and {quote_list(incomplete)} has "
            "some. Drop those rows, or impute them."
        )
    table = model_free_importance(sample, nonpara, as_caret=True)[0]
    for position in np.flatnonzero(missing.any(axis=0) & ~missing.all(axis=0)).tolist():
        alone = replace(outcome, x=sample.x[:, [position]], names=(sample.names[position],))
        known = alone.take(np.flatnonzero(~missing[:, position]))
        table.iloc[position] = model_free_importance(known, nonpara, as_caret=True)[0].iloc[0]
    return table
