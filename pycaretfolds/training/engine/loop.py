"""The resampling loop that `kfoldLM` and `train` share: fit, predict and score each resample."""

import collections
import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol, TypeVar

import numpy as np

from pycaretfolds.core.arrays import Array, FloatArray, IntArray
from pycaretfolds.core.errors import gathering_warnings, quote_list, warn
from pycaretfolds.metrics.scoring import HeldOut
from pycaretfolds.models.protocol import Shortcut
from pycaretfolds.rbase.factor import Factor
from pycaretfolds.resampling.folds import Folds
from pycaretfolds.resampling.row_sets import PackedRowSets
from pycaretfolds.training.engine.scores import Scorer, Scores
from pycaretfolds.training.engine.workers import (
    count_workers,
    is_left_to_us,
    run_on_threads_if_long,
    run_tasks,
    with_progress,
)

_SCORED_AT_ONCE = 2**20
_TASKS_PER_WORKER = 4
_TASKS_PER_THREAD = 8
_MOST_WARNINGS = 20


@dataclass(eq=False)
class FoldPredictions:
    """Predictions for some of the candidates on one resample, and what went wrong."""

    candidates: IntArray
    pred: Array
    prob: FloatArray | None = None
    failures: dict[int, str] = field(default_factory=dict)
    warnings: Sequence[str] = ()


#: A job may add facts of its own to its predictions, which `resample` hands to `on_fold`.
P_co = TypeVar("P_co", bound=FoldPredictions, covariant=True)


class Job(Protocol[P_co]):
    """What is fitted on each resample. Workers receive it once, so it holds the data."""

    @property
    def part_count(self) -> int:
        """Into how many independent parts one resample's work can be cut."""

    def run(self, resample: int, parts: range, train: IntArray, test: IntArray) -> P_co:
        """Fit on `train` and predict `test`."""


@dataclass(frozen=True, eq=False)
class Target:
    """The outcome that predictions are scored against, and their shape."""

    y: Array
    outcome: Factor | None = None
    weights: FloatArray | None = None
    candidates: int = 1
    probabilities: bool = False

    def blank(self, sets: PackedRowSets) -> HeldOut:
        """Return these resamples with every prediction missing."""
        shape = (self.candidates, len(sets.rows))
        if self.outcome is None:
            return self.holding(sets, np.full(shape, np.nan))
        prob = np.full((*shape, len(self.outcome.levels)), np.nan) if self.probabilities else None
        return self.holding(sets, np.full(shape, -1, np.int32), prob)

    def holding(self, sets: PackedRowSets, pred: Array, prob: FloatArray | None = None) -> HeldOut:
        """Pair predictions for these resamples with the outcome."""
        weights = None if self.weights is None else self.weights[sets.rows]
        return HeldOut(
            self.y[sets.rows], pred, sets.offsets, sets.rows, self.outcome, prob, weights
        )


@dataclass(frozen=True, eq=False)
class Resampled:
    """Scores shaped (candidates, resamples), and the predictions if they were kept."""

    scores: Scores
    held_out: HeldOut | None
    failures: dict[tuple[int, int], str]


def resample(
    job: Job[P_co],
    target: Target,
    folds: Folds,
    scorer: Scorer,
    *,
    shortcut: Shortcut | None,
    keep: bool,
    n_jobs: int | None,
    on_fold: Callable[[int, P_co], None],
    announce: bool = False,
    threads: bool = False,
) -> Resampled:
    """Run `job` on each resample that `shortcut` has not solved, and score them all.

    Unless `keep`, predictions are dropped once scored. A job that suits `threads` gets them if it
    turns out long, and the user has not chosen how to run it.
    """
    warned: dict[int, list[str]] = collections.defaultdict(list)
    refit = np.ones(len(folds), bool)
    if shortcut is not None:
        refit = shortcut.refit
        for position in range(len(folds)) if shortcut.common_warnings else shortcut.warnings:
            if not refit[position]:
                warned[position] = shortcut.common_warnings + shortcut.warnings.get(position, [])
    fits = _fits(job, folds, np.flatnonzero(refit).tolist(), n_jobs, threads)
    if announce:
        for position in np.flatnonzero(~refit).tolist():
            print(f"{folds.names[position]}: solved with the others, in one pass")
    failures: dict[tuple[int, int], str] = {}
    batches = []
    upcoming = next(fits, None)
    for batch in _batches(folds, target, keep or shortcut is not None):
        sets = folds.test_sets.between(batch.start, batch.stop)
        held = target.blank(sets) if shortcut is None else target.holding(sets, shortcut.pred)
        while upcoming is not None and upcoming[0] < batch.stop:
            position, parts, found = upcoming
            span = slice(*sets.offsets[position - batch.start :][:2])
            held.pred[found.candidates, span] = found.pred
            if held.prob is not None:
                held.prob[found.candidates, span] = found.prob
            failures.update({(position, one): why for one, why in found.failures.items()})
            warned[position] += found.warnings
            on_fold(position, found)
            if announce and parts.stop == job.part_count:
                print(f"{folds.names[position]}: {target.candidates} candidates done")
            upcoming = next(fits, None)
        batches.append(scorer(held))
    _issue(warned, folds)
    scores = {name: np.concatenate([batch[name] for batch in batches], 1) for name in batches[0]}
    return Resampled(scores, held if keep else None, failures)


def _issue(by_resample: Mapping[int, Sequence[str]], folds: Folds) -> None:
    """Give each distinct warning once, with the resamples that it came from."""
    warned: dict[str, dict[str, None]] = collections.defaultdict(dict)
    for position in sorted(by_resample):
        for message in by_resample[position]:
            warned[message][folds.names[position]] = None
    for message, names in itertools.islice(warned.items(), _MOST_WARNINGS):
        warn(f"In {'every resample' if len(names) == len(folds) else quote_list(names)}: {message}")
    if len(warned) > _MOST_WARNINGS:
        warn(f"There were {len(warned) - _MOST_WARNINGS} more warnings like these.")


def _batches(folds: Folds, target: Target, whole: bool) -> list[slice]:
    if whole:
        return [slice(0, len(folds))]
    step = max(_SCORED_AT_ONCE // (target.candidates * (len(folds.test_sets[0]) + 1)), 1)
    return [slice(start, min(start + step, len(folds))) for start in range(0, len(folds), step)]


def _fits(
    job: Job[P_co], folds: Folds, pending: list[int], n_jobs: int | None, threads: bool
) -> Iterator[tuple[int, range, P_co]]:
    workers, count = count_workers(n_jobs), job.part_count
    if not pending:
        return iter(())

    def tasks(least: int, done: int = 0) -> list[tuple[int, range]]:
        """Cut the work after the first `done` parts into about `least` tasks or more, in order."""
        # Parts of one resample share its preprocessing, so they are split only to keep all busy.
        pieces = min(-(-least // len(pending)), count)
        bounds = list(itertools.pairwise(count * piece // pieces for piece in range(pieces + 1)))
        first = [
            (pending[0], range(max(start, done), stop)) for start, stop in bounds if stop > done
        ]
        return first + [(position, range(*pair)) for position in pending[1:] for pair in bounds]

    if threads and is_left_to_us(n_jobs):
        results = run_on_threads_if_long(
            _run_one,
            (job, folds),
            (pending[0], range(1)),
            len(pending) * count - 1,
            lambda threads: tasks(1 if threads == 1 else threads * _TASKS_PER_THREAD, done=1),
        )
    else:
        least = 1 if workers == 1 else workers * _TASKS_PER_WORKER
        results = run_tasks(_run_one, (job, folds), tasks(least), n_jobs)
    return with_progress(results, len(pending) * count, lambda result: len(result[1]))


def _run_one(
    shared: tuple[Job[P_co], Folds], position: int, parts: range
) -> tuple[int, range, P_co]:
    job, folds = shared
    with gathering_warnings() as messages:
        found = job.run(position, parts, folds.train_sets[position], folds.test_sets[position])
    found.warnings = messages
    return position, parts, found
