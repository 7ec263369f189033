"""Stage 4, select: choose a candidate, and lay out caret's tables around it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pycaretfolds.core.arrays import FloatArray, IntArray
from pycaretfolds.core.errors import InputError, suggestion, warn
from pycaretfolds.training.engine.predictions import prediction_table
from pycaretfolds.training.engine.scores import NEGATIVE_CORRELATION, Scores, correlates_negatively
from pycaretfolds.training.train.evaluate import Evaluation
from pycaretfolds.training.train.grid import ascending, beside_grid
from pycaretfolds.training.train.plan import Plan
from pycaretfolds.training.train.prepare import Setup
from pycaretfolds.training.train.selection_rules import choose
from pycaretfolds.training.train.tie_order import as_caret_lists

LOWER_IS_BETTER = ("RMSE", "MAE", "logLoss")


@dataclass(frozen=True, eq=False)
class Selection:
    """The chosen candidate, with the tables that users see. `best` is a position in the grid."""

    best: int
    best_tune: pd.DataFrame
    metric: str
    maximize: bool
    metrics: tuple[str, ...]
    results: pd.DataFrame
    failures: pd.DataFrame
    resample: pd.DataFrame | None = None
    pred: pd.DataFrame | None = None
    confusion: FloatArray | None = None


def select(setup: Setup, plan: Plan, evaluation: Evaluation | None) -> Selection:
    """Choose by the metric and the selection rule. With no evaluation, there is one candidate."""
    control, grid, names = setup.control, plan.grid, plan.folds.names
    metric = (
        setup.metric if evaluation is None else available_metric(setup.metric, evaluation.metrics)
    )
    maximize = metric not in LOWER_IS_BETTER if setup.maximize is None else setup.maximize
    if evaluation is None:
        return Selection(0, grid, metric, maximize, (), grid.iloc[:0], pd.DataFrame())
    _check_scores(metric, evaluation)
    model, held = plan.pipeline.model, evaluation.held_out
    order = ascending(grid[list(model.parameters)])
    results = beside_grid(grid, order, {name: v[order] for name, v in evaluation.overall.items()})
    simplest = np.asarray(model.simplest_first(beside_grid(grid, order, {})))
    if model.keeps_grid_order:
        first_score = evaluation.overall[evaluation.metrics[0]]
        simplest = np.argsort(order)[as_caret_lists(grid, control.scheme, first_score)]
    ranked, is_negative = results.iloc[simplest], np.zeros(len(grid), bool)
    if evaluation.is_pooled and metric == "Rsquared" and held is not None and held.outcome is None:
        is_negative = correlates_negatively(held)
        if not control.scheme.always_pools:  # there we must choose as caret does
            ranked = ranked.assign(Rsquared=ranked[metric].mask(is_negative[order[simplest]], 0))
    row = simplest[choose(control.selectionFunction, ranked, metric, maximize, len(names))]
    best = int(order[row])
    if is_negative[best]:
        warn(f'{NEGATIVE_CORRELATION} Choose by metric="RMSE".')

    pred = resample = None
    if held is not None and (control.savePredictions != "none" or control.scheme.always_pools):
        saved = grid.iloc[[best] if control.savePredictions == "final" else order]
        pred = prediction_table(held, names, saved)
    if control.returnResamp != "none" and evaluation.by_resample:
        everyone = order if control.returnResamp == "all" else None
        resample = _resample_table(evaluation.by_resample, grid, everyone, best, names)
    return Selection(
        best,
        results.iloc[[row], : grid.shape[1]],
        metric,
        maximize,
        evaluation.metrics,
        results,
        evaluation.failures,
        resample,
        pred,
        None if evaluation.confusion is None else evaluation.confusion[best],
    )


def _resample_table(
    scores: Scores, grid: pd.DataFrame, everyone: IntArray | None, best: int, names: Sequence[str]
) -> pd.DataFrame:
    if everyone is None:
        return pd.DataFrame(
            {**{name: values[best] for name, values in scores.items()}, "Resample": names}
        )
    columns = {name: values[everyone].ravel() for name, values in scores.items()}
    table = beside_grid(grid, np.repeat(everyone, len(names)), columns)
    return table.assign(Resample=list(names) * len(everyone))


def available_metric(metric: str, metrics: Sequence[str]) -> str:
    """Return `metric`, or the first of `metrics` if they lack it."""
    if metric in metrics:
        return metric
    warn(
        f"The summary function gives no {metric!r}, so {metrics[0]!r} is used, as in caret."
        + suggestion(metric, metrics)
    )
    return metrics[0]


def _why_withheld(failures: pd.DataFrame) -> str:
    cause = " Each has no reliable predictions on some resample"
    if failures.empty:
        return f"{cause}, where R's would be left to rounding. Try other values in `tuneGrid`."
    return f"{cause}. The first error: {failures['error'].iloc[0]}"


def _check_scores(metric: str, evaluation: Evaluation) -> None:
    is_plain_mean = bool(evaluation.by_resample) and not evaluation.is_pooled
    is_plain_mean &= evaluation.failures.empty
    advice = " With few rows per fold, use trainControl(pooled=True)." if is_plain_mean else ""
    if np.isnan(evaluation.overall[metric]).all():
        if evaluation.all_withheld:
            advice = _why_withheld(evaluation.failures)
        raise InputError(
            f"{metric} is undefined for every candidate, so none can be chosen.{advice}"
        )
    if is_plain_mean and np.isnan(evaluation.by_resample[metric]).any():
        warn(
            f"{metric} is undefined on some resamples, which its mean leaves out, "
            f"as in caret.{advice}"
        )
