"""A fit's predictions for a table whose columns are in another order."""

from typing import Any

import numpy as np
import pandas as pd

from pycaretfolds.core.errors import InputError, gathering_warnings
from pycaretfolds.stats.dispatch import r_method
from pycaretfolds.stats.fitted import FittedModel, GeneralizedLinearModel
from pycaretfolds.training.kfold_lm.result import KFoldLM
from pycaretfolds.training.train.final_fit import FinalFit
from pycaretfolds.training.train.result import Train
from r_compat.checking import models
from r_compat.checking.check import compare_values
from r_compat.checking.models import Findings

_QUANTITY = "predictions from shuffled columns"
_MOST_ROWS = 1000


def compare_on_shuffled_columns(
    ours: FittedModel | KFoldLM | Train, theirs: Any, arguments: object
) -> Findings:
    """Predict for some of the training rows, which shows any matching of columns by position."""
    try:
        with gathering_warnings():  # the caller did not ask for these predictions
            model = ours.finalModel if isinstance(ours, KFoldLM) else ours
            of_kind: Any = _of_train if isinstance(model, Train) else _of_model
            checks = list(of_kind(model, theirs))
    except InputError as error:
        yield f"The {_QUANTITY} were not compared. {error}"
    else:
        yield from checks


def _of_model(model: FittedModel, theirs: Any) -> Findings:
    table = model.origin.call.data
    assert table is not None
    table = with_shuffled_columns(table[table.index.isin(model.origin.fitted_labels)])
    options = {"type": "response"} if isinstance(model, GeneralizedLinearModel) else {}
    found = r_method("predict", model)(table, **options)
    # R refuses a level that occurs only on incomplete rows.
    complete = found.notna().to_numpy()
    expected = theirs.predict(table[complete], **options)
    yield compare_values(_QUANTITY, found[complete], expected)
    if model.rank:
        yield compare_values(f"statsmodels' {_QUANTITY}", model.predict(table[complete]), expected)


def _of_train(ours: Train, theirs: Train) -> Findings:
    assert isinstance(ours.predictor, FinalFit)
    table = with_shuffled_columns(ours.predictor.table.dropna())
    if len(table):
        found, expected = (side.predict(table, seed=1) for side in (ours, theirs))
        yield compare_values(_QUANTITY, found, expected, models.tolerance_of(ours))


def with_shuffled_columns(table: pd.DataFrame) -> pd.DataFrame:
    """Take evenly spaced rows, and move every column."""
    step = len(table) // _MOST_ROWS + 1
    return table.iloc[::step, np.roll(np.arange(table.shape[1]), 1)]
