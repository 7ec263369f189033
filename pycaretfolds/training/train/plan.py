"""Stage 2, plan: the resamples, the candidates and the seeds, drawn in caret's order."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import LARGEST_INTEGER, whole_number
from pycaretfolds.core.arrays import IntArray
from pycaretfolds.core.errors import InputError, gathering_warnings
from pycaretfolds.metrics.scoring import HeldOut, score
from pycaretfolds.models.protocol import Candidate
from pycaretfolds.rbase.stream import Stream
from pycaretfolds.resampling.folds import Folds
from pycaretfolds.training.engine.loop import Target
from pycaretfolds.training.train.control import TrainControl
from pycaretfolds.training.train.grid import checked_grid, shared_fits
from pycaretfolds.training.train.job import TuningJob
from pycaretfolds.training.train.pipeline import FitPipeline
from pycaretfolds.training.train.prepare import Setup
from pycaretfolds.training.train.resamples import resamples_for
from pycaretfolds.training.train.schemes import SCHEMES
from pycaretfolds.training.train.summary_draws import drawing_on, may_draw

_LARGEST_FIT_SEED = 1_000_000
_ROWS_SUMMARY_IS_TRIED_ON = 10


@dataclass(frozen=True, eq=False)
class Plan:
    """What is to be fitted, and on which rows. With no scheme to evaluate, there is no `job`."""

    folds: Folds
    are_folds_given: bool
    grid: pd.DataFrame
    candidates: list[Candidate]
    #: Its model has been `prepared` for this grid.
    pipeline: FitPipeline
    target: Target
    job: TuningJob | None
    #: As `TrainControl.seeds` lists them.
    seeds: Any


def plan(setup: Setup, stream: Stream, folds: object = None, groups: object = None) -> Plan:
    """Make every draw that precedes the fits, and leave `stream` ready for the final one."""
    data, control, sample = setup.data, setup.control, setup.encoded.sample
    splits = resamples_for(control, folds, groups, data, stream)
    given = folds is not None or (control.index is not None and control.scheme is SCHEMES["boot"])
    grid = _default_grid(setup, stream) if setup.grid is None else setup.grid
    grid = checked_grid(grid, setup.pipeline.model)
    model = setup.pipeline.model.prepared(sample, grid, control.classProbs)
    pipeline = replace(setup.pipeline, model=model)
    candidates: list[Any] = grid.to_dict("records") or [{}]
    target = Target(data.y, data.outcome, data.weights, len(grid), control.classProbs)
    if not control.scheme.evaluates:
        _draw_for_single_fit(control, target, model.name, stream)
        return Plan(splits, given, grid, candidates, pipeline, target, None, control.seeds)

    numbers = np.asarray(model.seed_numbers(grid))
    resamples = 1 if control.scheme.is_out_of_bag else len(splits) + control.scheme.blends_apparent
    seeds, last = fit_seeds(control.seeds, resamples, numbers.max() + 1, stream)
    stream.move_to(stream.reseeded(last))
    job = TuningJob(
        pipeline,
        sample,
        candidates,
        shared_fits(grid, model, None if control.sampling is None else numbers),
        numbers,
        seeds,
        stream.sample_kind,
        control.classProbs,
        setup.encoded.watched_factors,
        unseen_level_fails=data.design is None and not model.selects_terms,
    )
    return Plan(splits, given, grid, candidates, pipeline, target, job, [*seeds, last])


def _default_grid(setup: Setup, stream: Stream) -> pd.DataFrame:
    pipeline, sample = setup.pipeline, setup.encoded.sample
    random = setup.control.search == "random"
    # caret preprocesses for the grid only when a model has several parameters.
    preprocessed = pipeline.steps is not None and len(pipeline.model.parameters) > 1
    if preprocessed:
        with gathering_warnings():  # the final fit gives them
            sample = pipeline.prepare(sample, None)[0]
    grid = pipeline.model.grid(sample, setup.tune_length, random, stream)
    return grid.iloc[: setup.tune_length] if random and not preprocessed else grid


def fit_seeds(given: Any, resamples: int, fits: int, stream: Stream) -> tuple[IntArray, int]:
    """Return one seed per resample and fit, and the final model's."""
    if given is None:
        count = resamples * fits + 1
        # Past a million fits caret has run out of seeds and stops; here they may repeat.
        seeds = stream.indices(_LARGEST_FIT_SEED, count, replace=count > _LARGEST_FIT_SEED) + 1
        return seeds[:-1].reshape(resamples, fits), int(seeds[-1])
    lists = [np.atleast_1d(entry).tolist() for entry in given] if np.iterable(given) else []
    if len(lists) <= resamples or any(len(entry) < fits for entry in lists[:resamples]):
        raise InputError(
            f"`seeds` must be {resamples} lists of {fits} seeds each, then one seed for the final "
            "model, but it is shorter."
        )
    checked = [
        [whole_number("seeds", seed, low=-LARGEST_INTEGER) for seed in entry[:fits]]
        for entry in (*lists[:resamples], lists[-1])
    ]
    return np.array(checked[:-1]), checked[-1][0]


def _draw_for_single_fit(
    control: TrainControl, target: Target, method: str, stream: Stream
) -> None:
    """Try the summary function on a few rows, as caret does. Other schemes reseed afterwards."""
    if target.candidates > 1:
        raise InputError(f'method="none" fits one candidate, but there are {target.candidates}.')
    trial = _made_up_rows(stream, target)
    if may_draw(control.summaryFunction):
        score(drawing_on(iter([stream]), control.summaryFunction), trial, method)
    if control.seeds is not None:
        stream.move_to(stream.reseeded(fit_seeds(control.seeds, 0, 1, stream)[1]))


def _made_up_rows(stream: Stream, target: Target) -> HeldOut:
    n_rows, outcome, prob, weights = len(target.y), target.outcome, None, target.weights
    size = min(n_rows, _ROWS_SUMMARY_IS_TRIED_ON)
    values = target.y if outcome is None else np.arange(size) % len(outcome.levels)
    pred, obs = (values[stream.indices(len(values), size)] for _ in range(2))
    if outcome is not None and target.probabilities:
        shares = stream.uniforms(size * len(outcome.levels)).reshape(-1, size).T
        prob = (shares / shares.sum(axis=1, keepdims=True))[np.newaxis]
    if weights is not None:
        weights = weights[stream.indices(n_rows, size)]
    rows = stream.indices(n_rows, size)
    return HeldOut(obs, pred[np.newaxis], np.array([0, size]), rows, outcome, prob, weights)
