"""The resamples that a `trainControl` asks for: made by its scheme, or given as `index`."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from pycaretfolds.core.arguments import LARGEST_INTEGER
from pycaretfolds.core.errors import InputError
from pycaretfolds.rbase.stream import Stream
from pycaretfolds.resampling.folds import Folds, repeat_count
from pycaretfolds.resampling.supplied import (
    as_folds,
    from_pairs,
    reject_empty_sides,
    reject_stray_groups,
)
from pycaretfolds.training.data.rows import TrainingData
from pycaretfolds.training.train.control import TrainControl


def fold_stream(control: TrainControl, stream: Stream) -> Stream:
    """Make `train`'s first draw, and return the stream that makes its resamples."""
    if control.foldSeed == "direct":
        return stream
    seed = int(stream.indices(LARGEST_INTEGER, 1)[0]) + 1
    return stream.reseeded(seed) if control.foldSeed == "derived" else stream


def scheme_folds(control: TrainControl, y: pd.Series, stream: Stream) -> Folds:
    """Make the resamples that `control.method` names."""
    if setting := control.scheme.arguments.get("times"):
        repeat_count(setting, getattr(control, setting), len(y))
    return control.scheme.splitter(y, **control.splitter_arguments(), seed=stream)


def resamples_for(
    control: TrainControl, folds: object, groups: object, data: TrainingData, stream: Stream
) -> Folds:
    """Make `train`'s first draw, then the resamples, unless the caller gave some."""
    stream = fold_stream(control, stream)
    reject_stray_groups(folds, groups)
    scheme = control.scheme
    takes_folds = control.index is None and scheme.evaluates and not scheme.is_out_of_bag
    if folds is not None and not takes_folds:
        raise InputError(
            '`folds` cannot be combined with `index` or method="none" or "oob". Give one.'
        )
    if scheme.is_out_of_bag:
        return scheme_folds(control, data.response, stream)
    if folds is not None:
        splits = as_folds(
            folds, "folds", data.table, data.response, data.kept_groups(groups), stream
        )
    elif control.index is not None:
        splits = _indexed_folds(control, data.table, data.response, stream)
    else:
        splits = scheme_folds(control, data.response, stream)
    reject_empty_sides(splits)
    return splits


def _indexed_folds(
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
