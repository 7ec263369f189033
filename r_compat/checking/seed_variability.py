"""Scores of a model whose random draws are not R's, held to the noise in R's own."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from pycaretfolds.core.arrays import FloatArray
from pycaretfolds.core.tolerances import EXACT, MOST_SDS
from pycaretfolds.training.train.control import TrainControl
from pycaretfolds.training.train.result import Train
from r_compat.checking.check import Check, Difference, mismatch, shown
from r_compat.checking.models import Findings, in_candidate_order, row_name

#: With this many runs a side, equal models fail that rule for about one score in 2,000.
RUNS = 8


def other_seeds(given: TrainControl, used: TrainControl) -> Iterator[TrainControl]:
    """Yield the settings of the further runs. They change each fit's seed, and nothing else."""
    *per_resample, _ = used.seeds
    for run in range(1, RUNS):
        seeds = np.random.RandomState(run).randint(1, 2**31 - 1, np.shape(per_resample))
        yield replace(given, seeds=[*seeds, run], verboseIter=False)


def compare_runs(ours: Sequence[Train], theirs: Sequence[Train]) -> Findings:
    """Hold our mean over seeds to R's, for every candidate and metric."""
    left, right = (np.array([_scores(run) for run in runs]) for runs in (ours, theirs))
    # Where R's runs all agree, as a perfect accuracy does, ours have the only spread there is.
    spread = right.std(axis=0, ddof=1)
    if left.shape == right.shape:
        spread = np.where(spread > EXACT, spread, left.std(axis=0, ddof=1))
    quantity = "mean scores, in R's seed-to-seed sds"
    yield _within(quantity, ours[0], left.mean(axis=0), right.mean(axis=0), spread, MOST_SDS)
    yield (
        f"{ours[0].method} does not make R's random draws, so each side ran {len(ours)} times on "
        "the same resamples, with other seeds for the fits. bestTune, predictions and the stream "
        "afterwards depend on those draws and were not compared."
    )


def compare_one_run(ours: Train, theirs: Train) -> Findings:
    """Without R there is no seed-to-seed spread. The spread over resamples is a looser bound."""
    sds = [f"{name}SD" for name in theirs.perfNames]
    quantity = "mean scores, in sds over resamples"
    if not len(theirs.results) or not set(sds) <= set(theirs.results.columns):
        lack = "no spread to judge by"
        yield mismatch("scores", f"{ours.method} is random", lack, lack)
        yield 'Use verify, which measures R\'s spread, with a resampling method other than "none".'
        return
    yield _within(quantity, ours, _scores(ours), _scores(theirs), _scores(theirs, sds), 1.0)
    yield (
        f"{ours.method} is random, so scores were held only to their spread over resamples, and "
        "bestTune and predictions were not compared. verify applies a tighter rule."
    )


def _scores(model: Train, columns: Sequence[str] = ()) -> FloatArray:
    table = in_candidate_order(model.results, list(model.bestTune.columns))
    return table[list(columns or model.perfNames)].to_numpy(np.float64)


def _within(
    quantity: str,
    model: Train,
    ours: FloatArray,
    theirs: FloatArray,
    spread: FloatArray,
    most: float,
) -> Check:
    if ours.shape != theirs.shape:
        return mismatch(quantity, "candidates by metrics", ours.shape, theirs.shape)
    with np.errstate(all="ignore"):
        gaps = np.abs(ours - theirs)
        gaps = np.where(gaps <= EXACT, 0, gaps / spread)
    present = ~(np.isnan(ours) & np.isnan(theirs))
    wrong, first = present & ~(gaps <= most), None
    if wrong.any():
        row, column = np.argwhere(wrong)[0]
        keys = list(model.bestTune.columns)
        candidate = row_name(in_candidate_order(model.results, keys), row, keys)
        pair = (shown(side[row, column]) for side in (ours, theirs))
        first = Difference(f"{candidate}, {model.perfNames[column]}", *pair)
    largest = float(gaps.max(initial=0, where=np.isfinite(gaps)))
    return Check(quantity, int(present.sum()), int(wrong.sum()), largest, most, first)
