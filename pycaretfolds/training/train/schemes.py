"""The resamples and seeds of a `train` call, drawn in caret's order."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import LARGEST_INTEGER, whole_number
from pycaretfolds.core.arrays import IntArray
from pycaretfolds.core.errors import InputError
from pycaretfolds.metrics.scoring import HeldOut
from pycaretfolds.rbase.provenance import Provenance
from pycaretfolds.rbase.stream import Stream
from pycaretfolds.resampling.bootstrap import createResample
from pycaretfolds.resampling.folds import Folds, numbered, repeat_count
from pycaretfolds.resampling.k_fold import createFolds, createMultiFolds
from pycaretfolds.resampling.partition import createDataPartition
from pycaretfolds.resampling.row_sets import PackedRowSets
from pycaretfolds.resampling.supplied import as_folds, from_pairs, leave_one_out
from pycaretfolds.resampling.time_slices import createTimeSlices
from pycaretfolds.training.engine.loop import Target
from pycaretfolds.training.train.control import TrainControl

_LARGEST_FIT_SEED = 1_000_000
_ROWS_SUMMARY_IS_TRIED_ON = 10


def fold_stream(control: TrainControl, stream: Stream) -> Stream:
    """Make `train`'s first draw, and return the stream that makes its resamples."""
    if control.foldSeed == "direct":
        return stream
    seed = int(stream.indices(LARGEST_INTEGER, 1)[0]) + 1
    return stream.reseeded(seed) if control.foldSeed == "derived" else stream


def scheme_folds(control: TrainControl, y: pd.Series, stream: Stream) -> Folds:
    """Make the resamples that `control.method` names."""
    name = "repeats" if control.method == "repeatedcv" else "number"
    if control.method in ("repeatedcv", "boot", "boot632", "LGOCV"):
        repeat_count(name, getattr(control, name), len(y))
    match control.method:
        case "cv":
            return createFolds(y, control.number, seed=stream)
        case "repeatedcv":
            return createMultiFolds(y, control.number, control.repeats, seed=stream)
        case "boot" | "boot632":
            return createResample(y, control.number, seed=stream)
        case "LGOCV":
            return createDataPartition(y, control.number, control.p, seed=stream)
        case "LOOCV":
            return leave_one_out(len(y))
        case "timeslice":
            window: Any = control.initialWindow
            return createTimeSlices(
                y, window, control.horizon, control.fixedWindow, control.skip
            ).train
    return whole_table(len(y), "Resample1")


def whole_table(n_rows: int, name: str) -> Folds:
    """Train and test on every row."""
    rows = PackedRowSets.of([np.arange(n_rows)])
    return Folds([name], rows, rows, "train", n_rows, Provenance())


def indexed_folds(
    control: TrainControl, table: pd.DataFrame, y: pd.Series, stream: Stream
) -> Folds:
    """Read `index` and `indexOut`."""
    index, n_rows = control.index, len(y)
    if isinstance(index, Folds) and index.side == "test":
        raise InputError(
            "`index` takes the rows to train on, but these folds hold the held-out rows, so each "
            "model would train on the small part. Use createFolds(..., returnTrain=True), "
            "or pass them as train(..., folds=)."
        )
    if not isinstance(index, Mapping) and not _is_list_of_rows(index):
        if control.indexOut is not None:
            raise InputError("With `indexOut`, `index` must be Folds, or a dict or list of rows.")
        return as_folds(index, "index", table, y, None, stream)
    training = _row_lists(index, n_rows, "train")
    if control.indexOut is None:
        # As in caret, the test side is all other rows, even for time slices.
        return Folds.training_on(training.names, training.sets, n_rows, training.provenance)
    testing = _row_lists(control.indexOut, n_rows, "test")
    if testing.test_sets is training.test_sets and testing.side == "test":
        return training
    if len(testing) != len(training):
        raise InputError(
            f"`indexOut` must have one entry per entry of `index`, but it has {len(testing)} "
            f"for {len(training)}."
        )
    paired = from_pairs(zip(training.sets, testing.sets, strict=True), n_rows, training.names)
    return replace(paired, provenance=training.provenance)


def _is_list_of_rows(index: object) -> bool:
    if not isinstance(index, list | tuple) or not index or pd.api.types.is_scalar(index[0]):
        return False
    return pd.api.types.is_scalar(next(iter(index[0]), 0))


def _row_lists(rows: Any, n_rows: int, side: Any) -> Folds:
    if isinstance(rows, Folds):
        rows.check_length(n_rows)
        return rows
    return Folds.from_rows(rows, n_rows, side=side, base=0)


def held_out_names(folds: Folds) -> list[str]:
    """caret names `indexOut` on its own."""
    if folds.names[0].startswith("Training"):
        return [name.replace("Training", "Testing") for name in folds.names]
    return numbered("Resample", len(folds))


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


def made_up_rows(stream: Stream, target: Target) -> HeldOut:
    """Draw the few rows on which caret tries the summary function.

    Only method="none" shows these draws: every other scheme reseeds afterwards.
    """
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


def describe(control: TrainControl, folds: Folds) -> str:
    """Name the scheme as caret's printout does."""
    count = len(folds)
    kind = "a" if control.fixedWindow else "no"
    return {
        "boot": f"Bootstrapped ({count} reps)",
        "boot632": f"Bootstrapped ({count} reps)",
        "cv": f"Cross-Validated ({count} fold)",
        "repeatedcv": f"Cross-Validated ({control.number} fold, repeated {control.repeats} times)",
        "LGOCV": f"Repeated Train/Test Splits Estimated ({count} reps, {control.p * 100:.3g}%)",
        "LOOCV": "Leave-One-Out Cross-Validation",
        "timeslice": f"Rolling Forecasting Origin Resampling ({control.horizon} held-out with "
        f"{kind} fixed window)",
        "none": "None",
    }[control.method]
