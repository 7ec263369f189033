"""The resampling loop that `kfoldLM` and `train` share: fit, predict and score each resample."""

import collections
import itertools
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol

import numpy as np

from pycaretfolds.core.arrays import Array, BoolArray, FloatArray, IntArray
from pycaretfolds.core.errors import gathering_warnings, quote_list, warn
from pycaretfolds.metrics.scoring import HeldOut
from pycaretfolds.models.protocol import Shortcut
from pycaretfolds.rbase import extended
from pycaretfolds.rbase.factor import Factor
from pycaretfolds.rbase.stream import Stream
from pycaretfolds.resampling.folds import Folds
from pycaretfolds.resampling.row_sets import PackedRowSets, partition_bounds
from pycaretfolds.stats.estimates import warn_aliased
from pycaretfolds.training.engine.workers import count_workers, run_tasks, with_progress

Scores = dict[str, FloatArray]
Scorer = Callable[[HeldOut], Scores]

STAND_IN = "Its rows are predicted as those of another level, as caret's are."
BACKWARDS = "The predictions correlate negatively with the outcome, which pooled Rsquared hides."

_SCORED_AT_ONCE = 2**20
_TASKS_PER_WORKER = 4
_MOST_WARNINGS = 20
_ROUNDING = 1e-13


@dataclass(eq=False)
class FoldPredictions:
    """Predictions for some of the candidates on one resample, and what went wrong."""

    candidates: IntArray
    pred: Array
    prob: FloatArray | None = None
    train_rsquared: float = np.nan
    failures: dict[int, str] = field(default_factory=dict)
    warnings: Sequence[str] = ()
    #: Candidates that get no predictions here, where R's would be junk.
    withheld: set[int] = field(default_factory=set)
    #: Where each fit's stream stands after predicting, by its seed number.
    streams: dict[int, Stream] = field(default_factory=dict)


class Job(Protocol):
    """What is fitted on each resample. Workers receive it once, so it holds the data."""

    @property
    def part_count(self) -> int:
        """Into how many independent parts one resample's work can be cut."""

    def shortcut(self, folds: Folds) -> Shortcut | None:
        """Predict for all resamples at once, if that is possible."""

    def accepts(self, train: IntArray, test: IntArray) -> bool:
        """Warn of levels that `train` lacks, and say whether the shortcut's answer may stand."""

    def run(self, resample: int, parts: range, train: IntArray, test: IntArray) -> FoldPredictions:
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
    train_rsquared: FloatArray
    failures: dict[tuple[int, int], str]


def resample(
    job: Job,
    target: Target,
    folds: Folds,
    scorer: Scorer,
    *,
    keep: bool,
    n_jobs: int | None,
    announce: bool = False,
    on_outcome: Callable[[int, FoldPredictions], None] | None = None,
) -> Resampled:
    """Run `job` on every resample. Unless `keep`, predictions are dropped once scored."""
    warned: dict[str, dict[str, None]] = collections.defaultdict(dict)
    quick = job.shortcut(folds)
    if quick is not None:
        _review(job, quick, folds, warned)
    pending = np.arange(len(folds)) if quick is None else np.flatnonzero(~quick.trusted)
    rsquared = np.full(len(folds), np.nan) if quick is None else quick.train_rsquared
    outcomes = _outcomes(job, folds, pending.tolist(), n_jobs)
    failures: dict[tuple[int, int], str] = {}
    batches = []
    if announce and quick is not None:
        for position in np.flatnonzero(quick.trusted).tolist():
            print(f"{folds.names[position]}: solved with the others, in one pass")
    upcoming = next(outcomes, None)
    for part in _batches(folds, target, keep or quick is not None):
        sets = folds.test_sets.between(part.start, part.stop)
        held = target.blank(sets) if quick is None else target.holding(sets, quick.pred)
        while upcoming is not None and upcoming[0] < part.stop:
            position, outcome = upcoming
            span = slice(*sets.offsets[position - part.start :][:2])
            held.pred[outcome.candidates, span] = outcome.pred
            if held.prob is not None:
                held.prob[outcome.candidates, span] = outcome.prob
            rsquared[position] = outcome.train_rsquared
            failures.update({(position, one): why for one, why in outcome.failures.items()})
            for message in outcome.warnings:
                warned[message][folds.names[position]] = None
            if on_outcome is not None:
                on_outcome(position, outcome)
            if announce:
                print(f"{folds.names[position]}: {len(outcome.candidates)} candidates done")
            upcoming = next(outcomes, None)
        batches.append(scorer(held))
    _issue(warned, len(folds))
    scores = {name: np.concatenate([batch[name] for batch in batches], 1) for name in batches[0]}
    return Resampled(scores, held if keep else None, rsquared, failures)


def _review(job: Job, quick: Shortcut, folds: Folds, warned: dict[str, dict[str, None]]) -> None:
    """Give the warnings that a refit would, where the shortcut dropped columns."""
    for position, columns in quick.absent.items():
        with gathering_warnings() as messages:
            warn_aliased(columns)
            quick.trusted[position] &= job.accepts(
                folds.train_sets[position], folds.test_sets[position]
            )
        for message in messages if quick.trusted[position] else ():
            warned[message][folds.names[position]] = None


def _issue(warned: Mapping[str, Collection[str]], resamples: int) -> None:
    """Give each distinct warning once, with the resamples that it came from."""
    for message, names in itertools.islice(warned.items(), _MOST_WARNINGS):
        warn(f"In {'every resample' if len(names) == resamples else quote_list(names)}: {message}")
    if len(warned) > _MOST_WARNINGS:
        warn(f"There were {len(warned) - _MOST_WARNINGS} more warnings like these.")


def _batches(folds: Folds, target: Target, whole: bool) -> list[slice]:
    if whole:
        return [slice(0, len(folds))]
    step = max(_SCORED_AT_ONCE // (target.candidates * (len(folds.test_sets[0]) + 1)), 1)
    return [slice(start, min(start + step, len(folds))) for start in range(0, len(folds), step)]


def _outcomes(
    job: Job, folds: Folds, pending: list[int], n_jobs: int | None
) -> Iterator[tuple[int, FoldPredictions]]:
    workers = count_workers(n_jobs)
    if not pending:
        return iter(())
    # Parts of one resample share its preprocessing, so they are split only to keep workers busy.
    wanted = 1 if workers == 1 else -(-workers * _TASKS_PER_WORKER // len(pending))
    pieces = min(wanted, job.part_count)
    parts = [range(first, job.part_count, pieces) for first in range(pieces)]
    tasks = ((position, part) for position in pending for part in parts)
    return with_progress(run_tasks(_run_one, (job, folds), tasks, n_jobs), len(pending) * pieces)


def _run_one(shared: tuple[Job, Folds], position: int, parts: range) -> tuple[int, FoldPredictions]:
    job, folds = shared
    with gathering_warnings() as messages:
        outcome = job.run(position, parts, folds.train_sets[position], folds.test_sets[position])
    outcome.warnings = messages
    return position, outcome


def pooled_scores(held: HeldOut, scorer: Scorer, n_rows: int) -> Scores:
    """Score all held-out predictions at once: per repeat of k-fold, then averaged."""
    bounds = partition_bounds(PackedRowSets(held.rows, held.offsets), n_rows)
    offsets = held.offsets[[0, -1] if bounds is None else bounds]
    scores = scorer(replace(held, offsets=offsets))
    return {name: mean_and_sd(values)[0] for name, values in scores.items()}


def runs_backwards(held: HeldOut) -> BoolArray:
    """Flag the candidates whose predictions fall as the outcome rises, which a square hides."""
    present = ~np.isnan(held.pred)
    with np.errstate(all="ignore"):
        centres = (present @ held.obs / present.sum(axis=1))[:, np.newaxis]
        flags: BoolArray = np.nansum(held.pred * (held.obs - centres), axis=1) < 0
    return flags


def mean_and_sd(values: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Return each row's mean and sd (divisor n - 1), leaving out NaN."""
    if values.shape[1] == 1:
        return values[:, 0].astype(np.float64), np.full(len(values), np.nan)
    missing = np.isnan(values)
    count = values.shape[1] - missing.sum(axis=1)
    with np.errstate(all="ignore"):
        rough = np.where(missing, 0, values).sum(axis=1) / count
        gaps = np.where(missing, 0, values - rough[:, None])
        correction = gaps.sum(axis=1) / count
        mean = np.where(np.isinf(rough), rough, rough + correction)
        variance = ((gaps * gaps).sum(axis=1) - count * correction**2) / (count - 1)
        # R's own rounding is slower, and matters only where it decides between candidates.
        if len(mean) > 1 and len(close := _nearly_tied(mean)):
            mean[close] = extended.column_mean(values[close].T)
    return mean, np.where(count > 1, np.sqrt(np.abs(variance)), np.nan)


def _nearly_tied(means: FloatArray) -> IntArray:
    """Return the positions of the means that differ from another by rounding at most."""
    order = means.argsort()
    ascending = means[order]
    tied = np.zeros(len(means) + 1, bool)
    tied[1:-1] = ascending[1:] - ascending[:-1] <= _ROUNDING * np.maximum(np.abs(ascending[1:]), 1)
    return order[tied[1:] | tied[:-1]]


def unseen_levels(factors: Mapping[str, Factor], train: IntArray, test: IntArray) -> list[str]:
    """Describe the levels that held-out rows have and training rows lack."""
    found = []
    for name, factor in factors.items():
        unseen = np.zeros(len(factor.levels) + 1, bool)
        unseen[factor.codes[test]] = True
        unseen[factor.codes[train]] = False
        if unseen[:-1].any():
            levels = quote_list(factor.levels[code] for code in np.flatnonzero(unseen[:-1]))
            found.append(f"The training rows lack level {levels} of {name!r}.")
    return found
