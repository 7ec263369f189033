"""Stage 3, evaluate: score every candidate on every resample."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from pycaretfolds.core.arrays import BoolArray, FloatArray
from pycaretfolds.core.errors import InputError, warn
from pycaretfolds.metrics.scoring import HeldOut
from pycaretfolds.training.engine import loop
from pycaretfolds.training.engine.scores import (
    Scores,
    mean_and_sd,
    pooled_scores,
)
from pycaretfolds.training.train.control import TrainControl
from pycaretfolds.training.train.grid import beside_grid
from pycaretfolds.training.train.job import TuningJob, TuningPredictions
from pycaretfolds.training.train.out_of_bag import out_of_bag_scores
from pycaretfolds.training.train.plan import Plan
from pycaretfolds.training.train.prepare import Setup
from pycaretfolds.training.train.schemes import whole_table
from pycaretfolds.training.train.summary_draws import SummaryScorer

OUT_OF_BAG_SHARE = 1 - math.exp(-1)
_MOST_CLASSES_TABULATED = 50


@dataclass(frozen=True, eq=False)
class Evaluation:
    """The candidates' scores, in the order of the grid."""

    metrics: tuple[str, ...]
    #: The columns of `results`: each metric's mean or pooled score, its sd, and so on.
    overall: Scores
    is_pooled: bool
    #: Shaped (candidates, resamples). Empty if the scheme scores no resample on its own.
    by_resample: Scores
    held_out: HeldOut | None
    failures: pd.DataFrame
    #: Counts shaped (candidates, resamples, predicted class, observed class).
    confusion: FloatArray | None
    #: Whether every candidate lacks reliable predictions on some resample.
    all_withheld: bool = False


def evaluate(setup: Setup, plan: Plan, n_jobs: int | None = None) -> Evaluation | None:
    """Run the plan's job, if it has one."""
    if plan.job is None:
        return None
    control, folds, grid = setup.control, plan.folds, plan.grid
    if control.scheme.is_out_of_bag:
        scores = out_of_bag_scores(plan.job, n_jobs, control.verboseIter)
        metrics = tuple(name for name in scores if not name.endswith("SD"))
        return Evaluation(metrics, scores, False, {}, None, pd.DataFrame(), None)
    job = replace(plan.job, seeds=plan.job.seeds[-len(folds) :])
    scorer = SummaryScorer(control.summaryFunction, job, grid)
    withheld = np.zeros((len(grid), len(folds)), bool)
    counts = []

    def score_batch(held: HeldOut) -> Scores:
        if control.scheme.always_pools:
            return {}
        if held.outcome is not None and len(held.outcome.levels) <= _MOST_CLASSES_TABULATED:
            counts.append(_confusion_counts(held, len(held.outcome.levels)))
        return scorer.score_next(held)

    def note(position: int, found: TuningPredictions) -> None:
        scorer.note(position, found)
        for candidate in found.withheld:
            withheld[candidate, position] = True

    pools = control.pooled or control.scheme.always_pools
    run = loop.resample(
        job,
        plan.target,
        folds,
        score_batch,
        shortcut=job.shortcut(folds),
        keep=pools or control.savePredictions != "none",
        n_jobs=n_jobs,
        on_fold=note,
        announce=control.verboseIter,
        threads=job.pipeline.model.fits_on_threads,
    )
    failures = _failure_table(run.failures, grid, folds.names)
    _report(failures, len(grid) * len(folds))
    spreads = {name: mean_and_sd(values) for name, values in run.scores.items()}
    means = {name: mean for name, (mean, _) in spreads.items()}
    if pools and run.held_out is not None:
        means = pooled_scores(run.held_out, scorer.score_pooled, folds.n_rows)
    overall = means | {f"{name}SD": sd for name, (_, sd) in spreads.items()}
    if withheld.any():
        _blank_partial_scores(overall, None if pools else run.scores, withheld)
    if control.scheme.blends_apparent:
        for name, apparent in _apparent_scores(plan.job, plan, control, n_jobs).items():
            overall[name] = OUT_OF_BAG_SHARE * means[name] + (1 - OUT_OF_BAG_SHARE) * apparent
            overall[f"{name}Apparent"] = apparent
    confusion = np.concatenate(counts, axis=1) if counts else None
    all_withheld = bool(withheld.any(axis=1).all())
    return Evaluation(
        tuple(means), overall, pools, run.scores, run.held_out, failures, confusion, all_withheld
    )


def _apparent_scores(
    job: TuningJob, plan: Plan, control: TrainControl, n_jobs: int | None
) -> Scores:
    """Score each candidate on the very rows that it was fitted to."""
    everything = whole_table(plan.folds.n_rows, "AllData")
    scorer = SummaryScorer(control.summaryFunction, job, plan.grid)
    run = loop.resample(
        job,
        plan.target,
        everything,
        scorer.score_next,
        shortcut=job.shortcut(everything),
        keep=False,
        n_jobs=n_jobs,
        on_fold=scorer.note,
        threads=job.pipeline.model.fits_on_threads,
    )
    return {name: values[:, 0] for name, values in run.scores.items()}


def _blank_partial_scores(columns: Scores, by_resample: Scores | None, withheld: BoolArray) -> None:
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


def _confusion_counts(held: HeldOut, classes: int) -> FloatArray:
    shape = (len(held.pred), len(held.offsets) - 1, classes + 1, classes)
    resamples = np.repeat(np.arange(shape[1]), np.diff(held.offsets))
    cells = np.ravel_multi_index(
        (np.arange(shape[0])[:, None], resamples, held.pred + 1, held.obs), shape
    )
    counts = np.bincount(cells.ravel(), minlength=math.prod(shape)).reshape(shape)
    return counts[:, :, 1:].astype(np.float64)


def _failure_table(
    failures: dict[tuple[int, int], str], grid: pd.DataFrame, names: Sequence[str]
) -> pd.DataFrame:
    if not failures:
        return pd.DataFrame()
    keys = sorted(failures)
    table = beside_grid(grid, np.array([candidate for _, candidate in keys]), {})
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
