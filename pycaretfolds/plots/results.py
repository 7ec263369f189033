"""Taking from a result the part that a picture needs."""

from typing import Any

import numpy as np
import pandas as pd

from pycaretfolds.core.errors import InputError
from pycaretfolds.training.train.result import Train


def chosen_predictions(model: Train) -> pd.DataFrame:
    """Return the chosen candidate's held-out predictions."""
    if model.pred is None:
        raise InputError(
            "The model kept no held-out predictions. Train it with a resampling scheme and "
            'trainControl(savePredictions="final").'
        )
    return model.chosen_rows(model.pred)


def reject_undefined(scores: Any, metric: str) -> None:
    """Refuse to draw an empty picture."""
    if not np.isfinite(np.asarray(scores, float)).any():
        raise InputError(
            f"There is nothing to draw: {metric} is undefined throughout, as R² is on a single "
            "row or a constant. Choose another `metric`."
        )
