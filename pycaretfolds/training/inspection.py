"""Asking a finished model which predictors it uses, and how it scored."""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol, overload, runtime_checkable

import pandas as pd

from pycaretfolds.core.arguments import argument_error, public
from pycaretfolds.core.errors import InputError, quote_list, warn
from pycaretfolds.formula.parser import parse
from pycaretfolds.formula.syntax import name_node
from pycaretfolds.models.protocol import Source
from pycaretfolds.stats.fitted import FittedModel
from pycaretfolds.training.rfe.result import RFE
from pycaretfolds.training.train.final_fit import FinalFit
from pycaretfolds.training.train.result import Train


@runtime_checkable
class _ListsPredictors(Protocol):
    """A direct fit that may use only some of its columns."""

    def predictors(self) -> list[str]: ...


@overload
def predictors(x: Mapping[str, Any]) -> dict[str, list[str]]: ...  # type: ignore[overload-overlap]
@overload
def predictors(x: list[Any] | tuple[Any, ...]) -> list[list[str]]: ...  # type: ignore[overload-overlap]
@overload
def predictors(x: object) -> list[str]: ...
@public
def predictors(x: Any) -> Any:
    """Name the predictors that a model uses, as caret does.

    A tree or a lasso may use only some. For ``train``, they are the columns
    that the method saw: a formula's dummies, or the components after "pca".

    Parameters
    ----------
    x : a model, or a dict or list of them
        A result of ``train``, ``rfe``, ``lm``, ``glm``, ``rpart`` or ``randomForest``.

    Examples
    --------
    >>> from pycaretfolds import train, trainControl
    >>> data = {"y": [1, 3, 2, 5, 4, 7], "x": range(6), "z": list("abbaab")}
    >>> predictors(train("y ~ .", data, method="lm", trControl=trainControl("none")))
    ['x', 'zb']
    """
    if isinstance(x, Mapping):
        return {name: predictors(model) for name, model in x.items()}
    if isinstance(x, list | tuple):
        return [predictors(model) for model in x]
    if isinstance(x, RFE):
        return list(x.optVariables)
    if isinstance(x, FittedModel):
        return _of_linear_model(x)
    if isinstance(x, _ListsPredictors):
        return x.predictors()
    if not isinstance(x, Train):
        raise argument_error("x", "a result of train, rfe, lm, glm, rpart or randomForest", x)
    if not isinstance(final := x.predictor, FinalFit):
        raise InputError("This model was fitted in R. Use r_compat.predictors.")
    used = final.fit.predictors(final.sample)
    source = final.sample.source
    assert source is not None
    if not final.by_formula:
        return _as_variables(used, source)
    if final.fit.caret_lists_predictors:
        return list(used)
    warn(
        f"For {x.method}, caret lists all of the formula's variables. The model kept "
        f"{quote_list(used, most=50) or 'none'}."
    )
    return list(source.variables)


def _as_variables(columns: Sequence[str], source: Source) -> list[str]:
    """`train(x, y)` hands R's lm the factors themselves, so their dummies go unmentioned."""
    variables = {name_node(name).label: name for name in source.variables}
    labels = (source.factor_of.get(name, name) for name in columns)
    return list(dict.fromkeys(variables.get(label, label) for label in labels))


def _of_linear_model(model: FittedModel) -> list[str]:
    if model.origin.call.data is None:  # train made the columns
        return [label for term in model.origin.terms for label in term.variables]
    response, right = parse(model.origin.call.full_formula)
    outcomes = [] if response is None else response.columns()
    return [name for name in right.columns() if name not in outcomes]


@public
def getTrainPerf(x: Train) -> pd.DataFrame:
    """Return the chosen candidate's resampled scores as one row, with the method's name.

    Parameters
    ----------
    x : Train
        A result of ``train``.

    Examples
    --------
    >>> from pycaretfolds import train, trainControl
    >>> data = {"y": [1, 3, 2, 5, 4, 7, 6, 9], "x": range(8)}
    >>> getTrainPerf(train("y ~ x", data, "lm", trControl=trainControl("LOOCV"))).round(2)
       TrainRMSE  TrainRsquared  TrainMAE method
    0       1.21           0.77      1.14     lm
    """
    if not isinstance(x, Train):
        raise argument_error("x", "a result of train", x)
    if x.results.empty:
        raise InputError('The model has no scores, as it was trained with method="none".')
    is_chosen = x.results.index.to_numpy() == x.bestTune.index[0]
    scores = {f"Train{name}": x.results[name].to_numpy()[is_chosen] for name in x.perfNames}
    return pd.DataFrame({**scores, "method": x.method})
