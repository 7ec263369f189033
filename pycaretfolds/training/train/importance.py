"""caret's `varImp`."""

from dataclasses import dataclass
from typing import Any, Protocol, overload, runtime_checkable

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import argument_error, flag, reject_unknown
from pycaretfolds.core.errors import InputError, warn
from pycaretfolds.core.printable import Printable
from pycaretfolds.models.linear.final_model import statistic_sizes
from pycaretfolds.rbase.formatting import format_numbers, format_table
from pycaretfolds.stats.fitted import FittedModel
from pycaretfolds.training.train.result import Train

_SHOWN = 20


@dataclass(frozen=True, eq=False, repr=False)
class VarImp(Printable):
    """``importance`` has a row per predictor, and a column ``Overall`` or one per class.

    ``model`` names the method, or the measure if the model had no part in it.
    """

    importance: pd.DataFrame
    model: str

    def ranked(self) -> pd.DataFrame:
        """Return ``importance``, most important first."""
        return self.importance.iloc[
            np.argsort(-self.importance.max(axis=1).to_numpy(), stable=True)
        ]

    def __str__(self) -> str:
        top, count = self.ranked().head(_SHOWN), len(self.importance)
        cells = {str(name): format_numbers(column, 4) for name, column in top.items()}
        parts = [f"{self.model} variable importance"]
        if count > _SHOWN:
            parts.append(f"  only {_SHOWN} most important variables shown (out of {count})")
        return "\n\n".join([*parts, format_table(cells, [str(name) for name in top.index])])


@runtime_checkable
class _Ranking(Protocol):
    """A result with a `varImp` of its own."""

    def varImp(self, *, scale: bool) -> pd.DataFrame: ...


@overload
def varImp(
    object: Train, useModel: bool = ..., nonpara: bool = ..., scale: bool = ...
) -> VarImp: ...
@overload
def varImp(
    object: _Ranking | FittedModel, *, scale: bool = ..., **options: Any
) -> pd.DataFrame: ...
def varImp(
    object: Train | _Ranking | FittedModel,
    useModel: bool = True,
    nonpara: bool = True,
    scale: bool = True,
    **options: Any,
) -> VarImp | pd.DataFrame:
    """Rank a trained model's predictors, as caret does; ``scale`` maps them to 0 to 100.

    With ``useModel=False``, or a model with no measure of its own, each predictor is ranked alone
    against the outcome: by the area under the ROC curve, or for numbers by a smoother's R². With
    ``nonpara=False``, the t statistic of a line takes the smoother's place.

    A direct call, a ``finalModel`` or ``rfe`` gives a plain table that is not mapped to 0 to 100,
    as in caret. ``scale`` and the ``options`` go to its own ``varImp`` method. For ``lm`` and
    ``glm``, it holds the size of each t or z statistic.

    Parameters
    ----------
    object
        A result of ``train``, of ``rfe`` or of a direct call.

    Examples
    --------
    >>> from pycaretfolds import train, trainControl
    >>> data = {"y": [1, 3, 2, 5, 4, 7], "x": range(6), "z": [1, 0, 0, 1, 1, 0]}
    >>> model = train("y ~ .", data, method="lm", trControl=trainControl("none"))
    >>> varImp(model).importance["Overall"].to_dict()
    {'x': 100.0, 'z': 0.0}
    """
    if not isinstance(object, Train | FittedModel | _Ranking):
        raise argument_error("object", "a result of train, or of a call such as rpart", object)
    if not isinstance(object, Train) and not (useModel is True and nonpara is True):
        raise InputError("`useModel` and `nonpara` are for a result of train. Remove them.")
    if not isinstance(object, Train | FittedModel):
        return object.varImp(scale=flag("scale", scale), **options)
    reject_unknown("varImp", options, ("useModel", "nonpara", "scale"))
    if isinstance(object, FittedModel):
        return statistic_sizes(object.estimate)
    table, measure = object.predictor.importance(
        flag("useModel", useModel), flag("nonpara", nonpara)
    )
    table = table.astype(float)
    if flag("scale", scale):
        table = table - table.min().min()
        if not table.max().max() > 0:
            warn("All importances are equal, so scaling gives NaN, as in caret. Use scale=False.")
        table = table / table.max().max() * 100
    return VarImp(table, measure)
