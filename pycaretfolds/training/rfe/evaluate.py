"""Scoring every size on every resample, with the draws that caret's `rfe` makes on the way."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from pycaretfolds.core.arrays import IntArray
from pycaretfolds.core.errors import InputError, warn
from pycaretfolds.metrics.scoring import HeldOut, is_built_in
from pycaretfolds.rbase.stream import Stream
from pycaretfolds.resampling.folds import Folds
from pycaretfolds.resampling.row_sets import PackedRowSets
from pycaretfolds.training.engine import loop
from pycaretfolds.training.engine.scores import Scores, mean_and_sd
from pycaretfolds.training.engine.workers import count_workers
from pycaretfolds.training.rfe.calling import draws_on_resamples
from pycaretfolds.training.rfe.control import RfeControl
from pycaretfolds.training.rfe.functions import RfeFunctions, caret_fit
from pycaretfolds.training.rfe.job import EliminationJob, SubsetPredictions, scores_of
from pycaretfolds.training.train.evaluate import OUT_OF_BAG_SHARE
from pycaretfolds.training.train.plan import fit_seeds

_LARGEST_SEED = 1_000_000
_TRIAL_ROWS = 10


@dataclass(frozen=True, eq=False)
class Problem:
    """What is to be eliminated, and how. `sizes` ascend to the number of columns."""

    x: pd.DataFrame
    y: pd.Series
    target: loop.Target
    sizes: Sequence[int]
    control: RfeControl
    options: Mapping[str, Any]

    def fit_options(self, n_jobs: int | None) -> Mapping[str, Any]:
        """Return the arguments for `fit`. Only `train` has workers of its own."""
        is_train = self.control.functions.fit is caret_fit
        return {**self.options, "n_jobs": n_jobs} if is_train else self.options


@dataclass(frozen=True, eq=False)
class Evaluation:
    """The sizes' scores, ascending."""

    metrics: tuple[str, ...]
    #: The columns of `results`.
    overall: Scores
    #: Shaped (sizes, resamples). Leave-one-out has none.
    by_resample: Scores
    held_out: HeldOut | None
    variables: pd.DataFrame
    #: As `RfeControl.seeds` lists them.
    seeds: Any


def evaluate(problem: Problem, folds: Folds, stream: Stream, n_jobs: int | None) -> Evaluation:
    """Eliminate on each resample, and leave `stream` where the last one did."""
    control, target, scheme = problem.control, problem.target, problem.control.resampling.scheme
    if not (held_out := folds.test_sets.sizes()).all():
        raise InputError(f"{folds.names[int(held_out.argmin())]} has no rows to test on.")
    _try_summary(control.functions, target, stream)
    seeds, listed = _seeds(control, len(folds), scheme.blends_apparent, len(problem.sizes), stream)
    splits = _after_all_rows(folds) if scheme.blends_apparent else folds
    outer_jobs, inner_jobs = _share_workers(control, n_jobs)
    job = EliminationJob(
        problem.x,
        problem.y,
        target,
        problem.sizes,
        control.functions,
        problem.fit_options(inner_jobs),
        control.rerank,
        splits.names,
        seeds,
        stream,
        scores=not scheme.always_pools,
    )
    keep = control.saveDetails or scheme.always_pools
    done: list[SubsetPredictions] = []
    has_probabilities = []

    def note(position: int, found: SubsetPredictions) -> None:
        has_probabilities.append(found.prob is not None)
        done.append(replace(found, pred=found.pred[:0].copy(), prob=None))

    held = loop.resample(
        job,
        replace(target, probabilities=keep and target.outcome is not None),
        splits,
        lambda _: {},
        shortcut=None,
        keep=keep,
        n_jobs=outer_jobs,
        on_fold=note,
        announce=control.verbose,
    ).held_out
    stream.move_to(done[-1].stream or stream)
    if held is not None and not all(has_probabilities):
        held = replace(held, prob=None)
    variables = _variable_table(done, problem.sizes, None if scheme.always_pools else splits.names)
    if held is not None and scheme.always_pools:
        pooled = scores_of(control.functions, replace(held, offsets=held.offsets[[0, -1]]), stream)
        overall = {name: values[:, 0] for name, values in pooled.items()}
        return Evaluation(tuple(overall), overall, {}, held, variables, listed)
    scores = {name: np.hstack([one.scores[name] for one in done]) for name in done[0].scores}
    by_resample = {name: values[:, -len(folds) :] for name, values in scores.items()}
    spreads = {name: mean_and_sd(values) for name, values in by_resample.items()}
    overall = {name: mean for name, (mean, _) in spreads.items()}
    if scheme.blends_apparent:
        for name, values in scores.items():
            overall[name] = OUT_OF_BAG_SHARE * overall[name] + (1 - OUT_OF_BAG_SHARE) * values[:, 0]
        held = held and _without_first(held)
    overall |= {f"{name}SD": sd for name, (_, sd) in spreads.items()}
    return Evaluation(tuple(scores), overall, by_resample, held, variables, listed)


def _try_summary(functions: RfeFunctions, target: loop.Target, stream: Stream) -> None:
    """Draw the made-up rows on which caret learns the names of the scores."""
    size, prob = min(len(target.y), _TRIAL_ROWS), None
    predicted, observed = (stream.indices(len(target.y), size) for _ in range(2))
    if target.outcome is not None:
        prob = stream.uniforms(size * len(target.outcome.levels)).reshape(1, -1, size).mT
    if not is_built_in(functions.summary):
        pred, offsets = target.y[predicted][np.newaxis], np.array([0, size])
        trial = HeldOut(target.y[observed], pred, offsets, observed, target.outcome, prob)
        scores_of(functions, trial, stream)


def _seeds(
    control: RfeControl, resamples: int, has_apparent: bool, sizes: int, stream: Stream
) -> tuple[IntArray | None, Any]:
    """Return a seed for each resample and size, if the fits are to have any, and their list."""
    if not control.reseeds:
        return None, control.seeds
    count, given = resamples + has_apparent, control.seeds
    if given is None:
        given = [stream.indices(_LARGEST_SEED, sizes) + 1 for _ in range(count)]
        given.append(int(stream.indices(_LARGEST_SEED, 1)[0]) + 1)
    # With the fit to all rows in front, caret's last entry serves the last resample.
    padded = [*given, 0] if has_apparent and np.iterable(given) else given
    return fit_seeds(padded, count, sizes, stream)[0], given


def _after_all_rows(folds: Folds) -> Folds:
    rows = np.arange(folds.n_rows)
    train, test = (PackedRowSets.of([rows, *sets]) for sets in (folds.train_sets, folds.test_sets))
    return Folds(["AllData", *folds.names], train, test, "train", folds.n_rows, folds.provenance)


def _without_first(held: HeldOut) -> HeldOut:
    start = held.offsets[1]
    prob = None if held.prob is None else held.prob[:, start:]
    parts = held.obs[start:], held.pred[:, start:], held.offsets[1:] - start, held.rows[start:]
    return HeldOut(*parts, held.outcome, prob)


def _share_workers(control: RfeControl, n_jobs: int | None) -> tuple[int | None, int | None]:
    """Return `n_jobs` for the resamples, and for the `train` inside each."""
    workers = count_workers(n_jobs)
    if control.reseeds or not draws_on_resamples(control.functions):
        return (n_jobs, 1) if workers > 1 else (1, n_jobs)
    if n_jobs is not None and workers > 1 and control.functions.fit is not caret_fit:
        warn(
            "`n_jobs` is ignored: as in caret, each fit continues the random stream of the one "
            "before. To give each a seed of its own, use rfeControl(seeds=None)."
        )
    return 1, n_jobs


def _variable_table(
    done: Sequence[SubsetPredictions], sizes: Sequence[int], names: Sequence[str] | None
) -> pd.DataFrame:
    rankings = [ranking for one in done for ranking in one.rankings]
    counts = [len(ranking["var"]) for ranking in rankings]
    table = {name: np.concatenate([one[name] for one in rankings]) for name in rankings[0]}
    table["Variables"] = np.tile(sizes[::-1], len(done)).repeat(counts)
    if names is not None:
        table["Resample"] = np.array(names, object).repeat(len(sizes)).repeat(counts)
    return pd.DataFrame(table, copy=False)
