"""How `rfe` fits, predicts and ranks: `lmFuncs`, `rfFuncs` and `caretFuncs`."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import argument_error, reject_unknown
from pycaretfolds.core.arrays import FloatArray
from pycaretfolds.core.errors import InputError, quote_list
from pycaretfolds.core.tables import column_names
from pycaretfolds.metrics.scoring import Summary
from pycaretfolds.metrics.summaries import defaultSummary
from pycaretfolds.preprocess.columns import numeric_names
from pycaretfolds.rbase import extended
from pycaretfolds.rbase.stream import Seed
from pycaretfolds.stats.accessors import coef_of_model
from pycaretfolds.stats.fitted import LinearModel
from pycaretfolds.stats.fitting import lm
from pycaretfolds.stats.prediction import predict_lm
from pycaretfolds.training.rfe.picking import pickSizeBest, pickVars
from pycaretfolds.training.train.call import train
from pycaretfolds.training.train.result import Train

if TYPE_CHECKING:  # `resamples` and the plots need not load the forest
    from pycaretfolds.models.forest.result import RandomForestFit


@dataclasses.dataclass(frozen=True)
class RfeFunctions:
    """The six functions that ``rfe`` calls, as in caret. Any of them may draw random numbers.

    Parameters
    ----------
    fit : ``f(x, y, first, last, **options)``
        Returns a model. ``first`` says that ``x`` has every column, and ``last`` every row.
    pred : ``f(model, x)``
        Returns predictions, or a table of ``pred`` and each class's probabilities.
    rank : ``f(model, x, y)``
        Returns a table of ``Overall`` and ``var``, the most important variable first.
    summary : ``f(data, lev, model)``
        As ``summaryFunction`` in ``trainControl``.
    selectSize : ``f(results, metric, maximize=)``
        Returns the number of variables to keep.
    selectVar : ``f(variables, size)``
        Returns their names.
    """

    fit: Callable[..., Any]
    pred: Callable[..., Any]
    rank: Callable[..., pd.DataFrame]
    summary: Summary = defaultSummary
    selectSize: Callable[..., int] = pickSizeBest
    selectVar: Callable[..., Sequence[str]] = pickVars

    def __post_init__(self) -> None:
        for name, function in vars(self).items():
            if not callable(function):
                raise argument_error(name, "a function", function)

    def replace(self, **functions: Callable[..., Any]) -> RfeFunctions:
        """Return a copy with some functions changed, which ports R's ``rfFuncs$summary <- f``.

        Examples
        --------
        >>> from pycaretfolds import twoClassSummary
        >>> caretFuncs.replace(summary=twoClassSummary).summary.__name__
        'twoClassSummary'
        """
        reject_unknown("replace", functions, vars(self))
        return dataclasses.replace(self, **functions)

    def __repr__(self) -> str:
        named = (f"{name}={getattr(f, '__name__', f)}" for name, f in vars(self).items())
        return f"RfeFunctions({', '.join(named)})"


def lm_fit(x: pd.DataFrame, y: pd.Series, first: bool, last: bool) -> LinearModel:
    """Regress the outcome on every column."""
    if first:
        _check_for_lm(x, y)
    return lm("y ~ .", x.assign(y=y.array))


def _check_for_lm(x: pd.DataFrame, y: pd.Series) -> None:
    if y.dtype.kind not in "fiu":
        raise InputError("lmFuncs needs a numeric outcome. For classes, use rfFuncs or caretFuncs.")
    if others := x.columns.difference(list(numeric_names(x))).tolist():
        raise InputError(
            f"lmFuncs ranks coefficients, so it needs numbers, but {quote_list(others)} does not "
            'hold them. Use a formula, as in rfe("y ~ .", data), which makes dummy columns.'
        )
    if "y" in x.columns:
        raise InputError(
            "caret's lmFuncs overwrites the predictor 'y' with the outcome. Rename it."
        )


def lm_pred(model: LinearModel, x: pd.DataFrame) -> Any:
    """Predict the outcome."""
    return predict_lm(model, x)


def lm_rank(model: LinearModel, x: pd.DataFrame, y: pd.Series) -> pd.DataFrame:
    """Rank by the size of the coefficients, which depends on the columns' units."""
    sizes = np.abs(coef_of_model(model).to_numpy()[1:])
    return _ranked({"Overall": np.where(np.isnan(sizes), 0, sizes)}, column_names(x))


def rf_fit(
    x: pd.DataFrame, y: pd.Series, first: bool, last: bool, *, seed: Seed = None, **options: Any
) -> RandomForestFit:
    """Grow a forest, with its permutation importance at every size, as caret does."""
    from pycaretfolds.models.forest.call import randomForest

    options.setdefault("importance", True)
    return randomForest(x, y, seed=seed, **options)


def rf_pred(model: RandomForestFit, x: pd.DataFrame, *, seed: Seed = None) -> Any:
    """Predict, with the shares of the votes if there are classes."""
    pred = model.predict(x, seed=seed)
    return _beside(pred, model.predict(x, "prob", seed=seed)) if model.classes else pred


def rf_rank(model: RandomForestFit, x: pd.DataFrame, y: pd.Series) -> pd.DataFrame:
    """Rank by the permutation importance, averaged over any classes."""
    return _by_importance(model.varImp())


def caret_fit(
    x: pd.DataFrame, y: pd.Series, first: bool, last: bool, *, seed: Seed = None, **options: Any
) -> Train:
    """Tune and fit a model with `train`."""
    return train(x, y, seed=seed, **options)


def caret_pred(model: Train, x: pd.DataFrame, *, seed: Seed = None) -> Any:
    """Predict, with probabilities if the model was trained with `classProbs`."""
    pred = model.predict(x, seed=seed)
    if not (model.levels and model.control.classProbs):
        return pred
    return _beside(pred, model.predict(x, "prob", seed=seed))


def caret_rank(model: Train, x: pd.DataFrame, y: pd.Series) -> pd.DataFrame:
    """Rank by the unscaled `varImp`, averaged over any classes."""
    return _by_importance(model.predictor.importance(True, True)[0])


def _beside(pred: pd.Series, probabilities: pd.DataFrame) -> pd.DataFrame:
    if "pred" in probabilities.columns:
        raise InputError("A class must not be named 'pred', which is another column. Rename it.")
    table = probabilities.copy(deep=False)
    table.insert(0, "pred", pred.array)
    return table


def _by_importance(table: pd.DataFrame) -> pd.DataFrame:
    values = table.to_numpy(np.float64).T
    columns = dict(zip(table.columns.tolist(), values, strict=True))
    if "Overall" not in columns:
        columns["Overall"] = np.where(np.isnan(values).any(axis=0), np.nan, extended.mean(values))
    return _ranked(columns, table.index.tolist())


def _ranked(columns: dict[str, FloatArray], names: Sequence[str]) -> pd.DataFrame:
    order = np.argsort(-columns["Overall"], stable=True)
    ranked = {name: values[order] for name, values in columns.items()}
    return pd.DataFrame({**ranked, "var": [names[at] for at in order]}, copy=False)


#: Linear regression, ranked by the size of the coefficients. Scale the columns first.
lmFuncs = RfeFunctions(lm_fit, lm_pred, lm_rank)
#: ``randomForest``, which gets the further arguments of ``rfe``, ranked by permutation.
rfFuncs = RfeFunctions(rf_fit, rf_pred, rf_rank)
#: Any method of ``train``, which gets the further arguments of ``rfe``, ranked by ``varImp``.
caretFuncs = RfeFunctions(caret_fit, caret_pred, caret_rank)

#: Ours that draw no random numbers, and ours that take the stream as `seed`.
NEVER_DRAWING = (lm_fit, lm_pred, lm_rank, rf_rank, caret_rank)
TAKING_SEED = (rf_fit, rf_pred, caret_fit, caret_pred)
