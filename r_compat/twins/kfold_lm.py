"""`kfoldLM`, as the loop that R users write."""

import functools
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

import pycaretfolds
from pycaretfolds.core.arrays import FloatArray, IntArray
from pycaretfolds.core.errors import InputError
from pycaretfolds.core.printable import Printable
from pycaretfolds.resampling.folds import Folds
from pycaretfolds.training.kfold_lm.result import FoldModels, KFoldLM
from r_compat.twins.inputs import formula_text, per_row, table_of
from r_compat.twins.linear import lm
from r_compat.twins.linear_models import RModel, RSummary
from r_compat.twins.row_sets import packed
from r_compat.twins.settings import drawing_from, provenance, run
from r_compat.twins.signatures import signed_like
from r_compat.twins.splitters import createFolds, createMultiFolds
from r_compat.twins.supplied import given_folds


@dataclass(frozen=True, eq=False, repr=False)
class FoldModel(Printable):
    """R's ``summary(lm)`` under statsmodels' names, without the aliased columns.

    ``refit`` makes the whole model again in R, which ``predict`` and ``summary`` need.
    """

    params: pd.Series
    bse: pd.Series
    tvalues: pd.Series
    pvalues: pd.Series
    rsquared: float
    rsquared_adj: float
    nobs: float
    df_resid: float
    refit: Callable[[], RModel]

    def predict(self, *args: Any, **options: Any) -> Any:
        return self.refit().predict(*args, **options)

    def summary(self) -> RSummary:
        return self.refit().summary()

    def __str__(self) -> str:
        columns = [self.params, self.bse, self.tvalues, self.pvalues]
        table = pd.concat(columns, axis=1, keys=["Estimate", "Std. Error", "t value", "Pr(>|t|)"])
        return f"{table.to_string()}\n\nR-squared {self.rsquared:.4g} on {self.nobs:.0f} rows"


@signed_like(pycaretfolds.kfoldLM)
def kfoldLM(data: object, k: int, formula: str | None, repeats: int, **given: Any) -> KFoldLM:
    """Run ``createFolds``, then ``lm``, ``predict`` and ``postResample`` on each fold, in R.

    ``models`` and ``finalModel`` hold R's coefficients. ``engine`` and ``n_jobs`` have no effect.
    """
    table = table_of(data, "data")
    text = None if formula is None else formula_text(formula)
    strata, weights = (per_row(given[name], name, table) for name in ("strata", "weights"))
    folds, groups = given["folds"], given["groups"]
    if folds is not None and (k, repeats, strata is None) != (10, 1, True):
        raise InputError("With `folds`, leave out `k`, `repeats` and `strata`, which it replaces.")
    with drawing_from(given["seed"]):
        problem = run("linear_problem", data=table, formula=text)
        y = pd.Series(problem["response"]) if strata is None else strata
        splits: Any
        if folds is not None:
            splits = given_folds(folds, table, y, groups, None)
        else:
            splits = createFolds(y, k) if repeats == 1 else createMultiFolds(y, k, repeats)
        splits = splits.showing("test")
        train, test = (packed(sets, splits.names) for sets in (splits.train_sets, splits.test_sets))
        found = run("kfold_lm", problem=problem["problem"], train=train, test=test, weights=weights)
    fits = _Fits(
        problem["formula"][0],
        table,
        weights,
        splits,
        found["pred"],
        found["obs"],
        found["summaries"],
        pd.DataFrame(found["coefficients"], found["terms"]),
        np.cumsum([0, *found["term_counts"]]),
    )
    found["resample"].insert(0, "Resample", splits.names)
    return KFoldLM(
        formula=problem["formula"][0],
        folds=splits,
        resample=found["resample"],
        results=found["results"],
        pooled=found["pooled"],
        n_incomplete=int(problem["n_incomplete"][0]),
        models=FoldModels(splits, fits.model),
        provenance=replace(provenance(False), sample_kind=splits.provenance.sample_kind),
        predictions=fits.predictions,
        fit_all_rows=functools.partial(fits.model, len(splits)),
    )


@dataclass(frozen=True, eq=False, repr=False)
class _Fits:
    """Each fold's model, and after them the model on all rows."""

    formula: str
    table: pd.DataFrame
    weights: pd.Series | None
    folds: Folds
    pred: FloatArray
    obs: FloatArray
    summaries: pd.DataFrame
    coefficients: pd.DataFrame
    offsets: IntArray

    def model(self, position: int) -> Any:
        """Return a `FoldModel`, which stands in for pycaretfolds' own."""
        table = self.coefficients.iloc[self.offsets[position] : self.offsets[position + 1]]
        parts: list[Any] = [column.rename(None) for _, column in table.items()]
        parts += [*self.summaries.iloc[position].tolist(), functools.partial(self._refit, position)]
        return FoldModel(*parts)

    def _refit(self, position: int) -> RModel:
        is_fold = position < len(self.folds)
        rows = self.folds.train_sets[position] if is_fold else np.arange(len(self.table))
        weights = None if self.weights is None else self.weights.to_numpy()[rows]
        return lm(self.formula, self.table.iloc[rows], weights=weights)

    def predictions(self) -> pd.DataFrame:
        held_out = self.folds.to_frame()
        rows = held_out["row"]
        names = pd.Categorical(held_out["Resample"], pd.Index(self.folds.names))
        columns = {"pred": self.pred, "obs": self.obs[rows], "rowIndex": rows, "Resample": names}
        return pd.DataFrame(columns)
