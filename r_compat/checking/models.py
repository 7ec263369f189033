"""Comparing the results of `kfoldLM` and `train`."""

import functools
import re
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from pycaretfolds.core.errors import InputError, gathering_warnings
from pycaretfolds.core.indexes import index_of
from pycaretfolds.core.tolerances import EXACT, SEPARATED, YEO_JOHNSON
from pycaretfolds.models.registry import METHODS, model_class
from pycaretfolds.training.kfold_lm.result import KFoldLM
from pycaretfolds.training.train.result import Train
from r_compat.checking.check import (
    Check,
    compare_labels,
    compare_tables,
    compare_values,
    plain,
    total,
)
from r_compat.checking.rows import compare_folds
from r_compat.twins.trained import RPredictor

#: A check, or a note for the reader.
Findings = Iterator[Check | str]

# Each fold's coefficients cost a fit, which leave-one-out would turn into n².
_MOST_MODELS_COMPARED = 30
_ROW_LABELS = ("Resample", "rowIndex", "obs", "weights")
_ESCAPED = str.maketrans(dict(zip("\a\b\t\n\v\f\r", "abtnvfr", strict=True)))


def compare_kfold(ours: KFoldLM, theirs: KFoldLM) -> Findings:
    yield from compare_folds(ours.folds, theirs.folds)
    yield compare_keyed("scores per fold", ours.resample, theirs.resample, EXACT)
    yield compare_keyed("mean and sd of scores", ours.results, theirs.results, EXACT)
    yield compare_keyed("pooled scores", ours.pooled, theirs.pooled, EXACT)
    yield compare_keyed("held-out predictions", ours.pred, theirs.pred, EXACT)
    count = min(len(ours.models), len(theirs.models))
    chosen: Any = np.linspace(0, count - 1, min(count, _MOST_MODELS_COMPARED)).round().astype(int)
    pairs = {ours.folds.names[at]: (ours.models[at], theirs.models[at]) for at in chosen.tolist()}
    yield total(
        "coefficients per fold",
        ((name, compare_values("", a.params, b.params)) for name, (a, b) in pairs.items()),
    )
    if len(pairs) < count:
        yield f"Coefficients were compared on {len(pairs)} of the {count} folds, evenly spaced."
    yield compare_values(
        "coefficients on all rows", ours.finalModel.params, theirs.finalModel.params
    )


def tolerance_of(model: Train) -> float:
    """Return the tolerance for scores and predictions."""
    return YEO_JOHNSON if "YeoJohnson" in model.heading.steps else EXACT


def compare_set_up(ours: Train, theirs: Train) -> Findings:
    """Compare the resamples and the candidates."""
    yield compare_labels("method and metric", *([m.method, m.metric] for m in (ours, theirs)))
    if "none" not in (ours.control.method, theirs.control.method):
        yield from compare_folds(ours.control.index, theirs.control.index)
    parameters = list(ours.bestTune.columns)
    if parameters and len(ours.results) + len(theirs.results):
        left, right = (model.results[model.bestTune.columns] for model in (ours, theirs))
        yield compare_keyed("candidates", left, right, EXACT, parameters)


def compare_fits(ours: Train, theirs: Train) -> Findings:
    """Compare the scores, the predictions and the final models."""
    tolerance = tolerance_of(ours)
    parameters = list(ours.bestTune.columns)
    if parameters:
        yield compare_keyed("bestTune", ours.bestTune, theirs.bestTune, EXACT)
    if len(ours.results) + len(theirs.results):
        yield compare_keyed(
            "mean and sd of scores", ours.results, theirs.results, tolerance, parameters
        )
    for quantity, name, setting in (
        ("scores per resample", "resample", "returnResamp"),
        ("held-out predictions", "pred", "savePredictions"),
    ):
        left, right = (_by_row(getattr(model, name)) for model in (ours, theirs))
        if getattr(ours.control, setting) != getattr(theirs.control, setting):
            yield f"The {quantity} were not compared, because `{setting}` differs."
        elif left is not None and right is not None:
            yield compare_keyed(quantity, left, right, tolerance, parameters)
        elif left is not right:
            yield compare_values(quantity, left, right)
    yield from _compare_final_models(ours, theirs, tolerance)


def _by_row(table: pd.DataFrame | None) -> pd.DataFrame | None:
    """caret's saved predictions come in no fixed order within a resample."""
    if table is None or "rowIndex" not in table:
        return table
    return in_candidate_order(table, ["Resample", "rowIndex"])


def _compare_final_models(ours: Train, theirs: Train, tolerance: float) -> Findings:
    left, right = ours.predictor.coefficients, theirs.predictor.coefficients
    if left is not None and right is not None:
        allowed = max(tolerance, SEPARATED) if _is_separated(ours) else tolerance
        yield compare_values("coefficients", by_plain_name(left), by_plain_name(right), allowed)
    kinds = {"raw": "final model's predictions", "prob": "final model's probabilities"}
    for kind in list(kinds)[: 1 + (ours.control.classProbs and theirs.control.classProbs)]:
        left, right = _fitted(ours, kind), _fitted(theirs, kind)
        if left is None or right is None:
            yield f"The {kinds[kind]} were not compared: one side could not predict its own rows."
        else:
            yield compare_values(kinds[kind], left, right, tolerance)


def _is_separated(model: Train) -> bool:
    """Say whether a logistic fit all but rules out a class for some row."""
    if not (model.method in METHODS and model_class(model.method).can_separate and model.levels):
        return False
    probabilities = _fitted(model, "prob")
    return probabilities is not None and bool(np.nanmin(probabilities) < SEPARATED)


def _fitted(model: Train, kind: str) -> Any:
    if isinstance(model.predictor, RPredictor):
        return model.predictor.fitted.get(kind)
    try:
        with gathering_warnings():  # the caller did not ask for these predictions
            return model.predict(None, kind, seed=1).to_numpy()
    except InputError:
        return None


def by_plain_name(values: Any) -> Any:
    """caret quotes and escapes a term's name once more for each formula that it passes through."""
    names = (re.sub(r"[`\\]", "", str(name).translate(_ESCAPED)) for name in values.index.tolist())
    renamed = values.copy(deep=False)
    renamed.index = index_of(names)
    return renamed


def compare_keyed(
    quantity: str,
    ours: pd.DataFrame,
    theirs: pd.DataFrame,
    tolerance: float,
    parameters: Sequence[str] = (),
) -> Check:
    """Compare tables whose columns, and whose rows for each candidate, may be in any order."""
    keys = [name for name in parameters if name in ours and name in theirs]
    left, right = (in_candidate_order(table, keys) for table in (ours, theirs))
    by_text = {str(name): name for name in right.columns}
    if by_text.keys() == set(map(str, left.columns)):
        right = right[[by_text[str(name)] for name in left.columns]]
    name_row = functools.partial(row_name, left, keys=keys)
    # The columns that say which row this is must agree too, but they are not counted as values.
    labels = [name for name in (*keys, *_ROW_LABELS) if name in left and name in right]
    if len(labels) < left.shape[1]:
        found = compare_tables(quantity, left[labels], right[labels], EXACT, name_row)
        if not found.passed:
            return found
        return compare_tables(
            quantity, left.drop(columns=labels), right.drop(columns=labels), tolerance, name_row
        )
    return compare_tables(quantity, left, right, tolerance, name_row)


def in_candidate_order(table: pd.DataFrame, keys: Sequence[str]) -> pd.DataFrame:
    """Sort by the parameters, leaving each candidate's rows in their order."""

    def key(column: pd.Series) -> pd.Series:
        return column if column.dtype.kind in "fiub" else column.astype(str)

    return table.sort_values(list(keys), key=key, kind="stable") if keys else table


def row_name(table: pd.DataFrame, row: int, keys: Sequence[str]) -> str:
    """Name a row by its candidate, resample and position in the data, where it has them."""
    parts = [f"{name} = {table[name].iloc[row]}" for name in keys]
    parts += [plain(table["Resample"].iloc[row])] if "Resample" in table else []
    parts += [f"row {table['rowIndex'].iloc[row]}"] if "rowIndex" in table else []
    return ", ".join(parts)
