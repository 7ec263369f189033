"""From the loop's scores to caret's tables: `results`, `resample` and the chosen candidate."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from pycaretfolds.core.arrays import BoolArray, FloatArray, IntArray
from pycaretfolds.core.errors import InputError, suggestion, warn
from pycaretfolds.metrics.scoring import HeldOut
from pycaretfolds.resampling.folds import Folds
from pycaretfolds.training.engine import loop
from pycaretfolds.training.engine.predictions import prediction_table
from pycaretfolds.training.train.control import TrainControl
from pycaretfolds.training.train.grid import ascending
from pycaretfolds.training.train.job import TuningJob
from pycaretfolds.training.train.schemes import whole_table
from pycaretfolds.training.train.selection_rules import choose
from pycaretfolds.training.train.summary_draws import SummaryScorer

_LOWER_IS_BETTER = ("RMSE", "MAE", "logLoss")
_OUT_OF_BAG_SHARE = 1 - math.exp(-1)
_MOST_CLASSES_TABULATED = 50
# The loop carries confusion counts along with the scores, under this name.
_COUNTS = ""


@dataclass(frozen=True, eq=False)
class Tuning:
    """What resampling found. `best` is a position in the grid."""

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


def untuned(grid: pd.DataFrame, metric: str, maximize: bool | None) -> Tuning:
    """Take the only candidate, for method="none"."""
    failures = _failure_table({}, grid, [])
    return Tuning(0, grid, metric, _maximize(metric, maximize), (), grid.iloc[:0], failures)


def tune(
    job: TuningJob,
    target: loop.Target,
    folds: Folds,
    grid: pd.DataFrame,
    control: TrainControl,
    metric: str,
    maximize: bool | None,
    n_jobs: int | None,
) -> Tuning:
    """Score every candidate on every resample, and choose one."""
    model, one_at_a_time = job.pipeline.model, control.method == "LOOCV"
    resampled = replace(job, seeds=job.seeds[-len(folds) :])
    scorer = SummaryScorer(control.summaryFunction, resampled, grid)

    def per_resample(held: HeldOut) -> loop.Scores:
        return {} if one_at_a_time else scorer.score_next(held) | _confusion_counts(held)

    withheld = np.zeros((len(grid), len(folds)), bool)

    def note(position: int, outcome: loop.FoldPredictions) -> None:
        scorer.note(position, outcome)
        for candidate in outcome.withheld:
            withheld[candidate, position] = True

    pools = control.pooled or one_at_a_time
    keep = pools or control.savePredictions != "none"
    run = loop.resample(
        resampled,
        target,
        folds,
        per_resample,
        keep=keep,
        n_jobs=n_jobs,
        announce=control.verboseIter,
        on_outcome=note,
    )
    failures = _failure_table(run.failures, grid, folds.names)
    _report(failures, len(grid) * len(folds))
    counts = run.scores.pop(_COUNTS, None)
    spreads = {name: loop.mean_and_sd(values) for name, values in run.scores.items()}
    means = {name: mean for name, (mean, _) in spreads.items()}
    if pools and run.held_out is not None:
        means = loop.pooled_scores(run.held_out, scorer.score_pooled, folds.n_rows)
    columns = means | {f"{name}SD": sd for name, (_, sd) in spreads.items()}
    if withheld.any():
        _blank_partial_scores(columns, None if pools else run.scores, withheld)
    if control.method == "boot632":
        everything = whole_table(folds.n_rows, "AllData")
        own = SummaryScorer(control.summaryFunction, job, grid)
        apparent = loop.resample(
            job, target, everything, own.score_next, keep=False, n_jobs=n_jobs, on_outcome=own.note
        )
        for name, values in apparent.scores.items():
            columns[name] = _OUT_OF_BAG_SHARE * means[name] + (1 - _OUT_OF_BAG_SHARE) * values[:, 0]
            columns[f"{name}Apparent"] = values[:, 0]

    metric = _available(metric, list(means))
    maximize = _maximize(metric, maximize)
    _check_scores(metric, columns[metric], None if pools or len(failures) else run.scores[metric])
    order = ascending(grid)
    results = _beside(grid, order, {name: values[order] for name, values in columns.items()})
    simplest = np.asarray(model.simplest_first(_beside(grid, order, {})))
    ranked, backwards = results.iloc[simplest], np.zeros(len(grid), bool)
    if pools and metric == "Rsquared" and run.held_out is not None and target.outcome is None:
        backwards = loop.runs_backwards(run.held_out)
        if not one_at_a_time:  # LOOCV must choose as caret does
            ranked = ranked.assign(Rsquared=ranked["Rsquared"].mask(backwards[order[simplest]], 0))
    chosen = choose(control.selectionFunction, ranked, metric, maximize, len(folds))
    best = int(order[simplest[chosen]])
    if backwards[best]:
        warn(f'{loop.BACKWARDS} Choose by metric="RMSE".')

    pred = None
    if run.held_out is not None and (control.savePredictions != "none" or one_at_a_time):
        saved = grid.iloc[[best] if control.savePredictions == "final" else order]
        pred = prediction_table(run.held_out, folds.names, saved)
    resample = None
    if control.returnResamp != "none" and not one_at_a_time:
        everyone = control.returnResamp == "all"
        resample = _resample_table(run.scores, grid, order if everyone else None, best, folds.names)
    confusion = None if counts is None else counts[best]
    return Tuning(
        best,
        results.iloc[[simplest[chosen]], : grid.shape[1]],
        metric,
        maximize,
        tuple(means),
        results,
        failures,
        resample,
        pred,
        confusion,
    )


def _blank_partial_scores(
    columns: loop.Scores, by_resample: loop.Scores | None, withheld: BoolArray
) -> None:
    """A mean over just the resamples that a candidate could answer for might flatter it."""
    for name, values in columns.items():
        lacking = withheld
        if by_resample is not None:
            lacking = withheld & np.isnan(by_resample.get(name, by_resample.get(name[:-2], np.nan)))
        values[lacking.any(axis=1)] = np.nan
    warn(
        f"{withheld.any(axis=1).sum()} of {len(withheld)} candidates have no reliable predictions "
        "on some resample. The scores that need those are missing, and cannot choose a candidate."
    )


def _beside(grid: pd.DataFrame, rows: IntArray, columns: dict[str, FloatArray]) -> pd.DataFrame:
    parameters = {
        name: pd.Series(column.to_numpy()[rows], dtype=column.dtype)
        for name, column in grid.items()
    }
    return pd.DataFrame(parameters | columns, index=pd.RangeIndex(len(rows)))


def _resample_table(
    scores: loop.Scores,
    grid: pd.DataFrame,
    everyone: IntArray | None,
    best: int,
    names: Sequence[str],
) -> pd.DataFrame:
    if everyone is None:
        return pd.DataFrame(
            {**{name: values[best] for name, values in scores.items()}, "Resample": names}
        )
    columns = {name: values[everyone].ravel() for name, values in scores.items()}
    table = _beside(grid, np.repeat(everyone, len(names)), columns)
    return table.assign(Resample=list(names) * len(everyone))


def _confusion_counts(held: HeldOut) -> loop.Scores:
    """Count (candidate, resample, predicted, observed), for `confusionMatrix` of the model."""
    if held.outcome is None or (classes := len(held.outcome.levels)) > _MOST_CLASSES_TABULATED:
        return {}
    shape = (len(held.pred), len(held.offsets) - 1, classes + 1, classes)
    resamples = np.repeat(np.arange(shape[1]), np.diff(held.offsets))
    cells = np.ravel_multi_index(
        (np.arange(shape[0])[:, None], resamples, held.pred + 1, held.obs), shape
    )
    counts = np.bincount(cells.ravel(), minlength=math.prod(shape)).reshape(shape)
    return {_COUNTS: counts[:, :, 1:].astype(np.float64)}


def _failure_table(
    failures: dict[tuple[int, int], str], grid: pd.DataFrame, names: Sequence[str]
) -> pd.DataFrame:
    if not failures:
        return pd.DataFrame()
    keys = sorted(failures)
    table = _beside(grid, np.array([candidate for _, candidate in keys]), {})
    table.insert(0, "Resample", [names[resample] for resample, _ in keys])
    return table.assign(error=[failures[key] for key in keys])


def _report(failures: pd.DataFrame, fits: int) -> None:
    if failures.empty:
        return
    first = failures.iloc[0]
    candidate = "".join(f", {name}={value}" for name, value in first.iloc[1:-1].items())
    where = f"{first['Resample']}{candidate}: {first['error']}"
    if len(failures) == fits:
        raise InputError(f"Every fit failed. The first was {where}")
    warn(
        f"{len(failures)} of {fits} fits failed and are left out; see .failures. "
        f"The first was {where}"
    )


def _available(metric: str, metrics: list[str]) -> str:
    if metric in metrics:
        return metric
    warn(
        f"The summary function gives no {metric!r}, so {metrics[0]!r} is used, as in caret."
        + suggestion(metric, metrics)
    )
    return metrics[0]


def _maximize(metric: str, maximize: bool | None) -> bool:
    return metric not in _LOWER_IS_BETTER if maximize is None else maximize


def _check_scores(metric: str, means: FloatArray, by_resample: FloatArray | None) -> None:
    advice = (
        "" if by_resample is None else " With few rows per fold, use trainControl(pooled=True)."
    )
    if np.isnan(means).all():
        raise InputError(
            f"{metric} is undefined for every candidate, so none can be chosen.{advice}"
        )
    if by_resample is not None and np.isnan(by_resample).any():
        warn(
            f"{metric} is undefined on some resamples, which its mean leaves out, "
            f"as in caret.{advice}"
        )
