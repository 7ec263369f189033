"""caret's `predictors` and `getTrainPerf`, on models that were fitted in R."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

import pycaretfolds
from pycaretfolds.training.train.result import Train
from r_compat.twins.direct import RFit
from r_compat.twins.linear_models import RModel
from r_compat.twins.rfe import RRFE
from r_compat.twins.settings import run
from r_compat.twins.signatures import overloaded, signed_like
from r_compat.twins.trained import predictor_in_r


@signed_like(overloaded(pycaretfolds.predictors))
def predictors(x: Any) -> Any:
    """Run caret's ``predictors``. Where it has no answer, that is ``[None]``."""
    if isinstance(x, Mapping):
        return {name: predictors(model) for name, model in x.items()}
    if isinstance(x, list | tuple):
        return [predictors(model) for model in x]
    if isinstance(x, RRFE):
        fit = x.predictor.fit
    else:
        fit = x.fit if isinstance(x, RModel | RFit) else predictor_in_r(x, "predictors").fit
    return run("predictors_of", fit=fit).tolist()


@signed_like(pycaretfolds.getTrainPerf)
def getTrainPerf(x: Train) -> pd.DataFrame:
    """Run caret's ``getTrainPerf``."""
    found: pd.DataFrame = run("train_performance", fit=predictor_in_r(x, "getTrainPerf").fit)
    return found
