"""Splits that the caller brings, as `Folds`. pycaretfolds' own splitters are run in R."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import argument_error
from pycaretfolds.core.arrays import IntArray
from pycaretfolds.rbase.stream import Seed
from pycaretfolds.resampling.folds import Folds, TimeSlices
from pycaretfolds.resampling.row_sets import PackedRowSets
from pycaretfolds.resampling.rows import Rows
from r_compat.twins import splitters
from r_compat.twins.inputs import per_row
from r_compat.twins.row_sets import folds_from
from r_compat.twins.settings import provenance, run

# Each takes the splitter, the outcome, the groups and a seed.
_IN_R: dict[str, Callable[[Any, pd.Series, object, Seed], Any]] = {
    "CaretKFold": lambda cv, y, _, seed: splitters.createFolds(y, cv.n_splits, seed=seed),
    "CaretRepeatedKFold": lambda cv, y, _, seed: splitters.createMultiFolds(
        y, cv.n_splits, cv.n_repeats, seed=seed
    ),
    "CaretPartition": lambda cv, y, _, seed: splitters.createDataPartition(
        y, cv.n_splits, cv.train_size, groups=cv.n_breaks, seed=seed
    ),
    "CaretBootstrap": lambda cv, y, _, seed: splitters.createResample(y, cv.n_splits, seed=seed),
    "CaretGroupKFold": lambda cv, _, groups, seed: splitters.groupKFold(
        groups, cv.n_splits, seed=seed
    ),
    "CaretTimeSlices": lambda cv, y, *_: splitters.createTimeSlices(
        y, cv.initial_window, cv.horizon, cv.fixed_window, cv.skip
    ),
}


def given_folds(folds: Any, table: pd.DataFrame, y: pd.Series, groups: object, seed: Seed) -> Folds:
    """Read `folds=`. A caret splitter with no `random_state` draws for `seed`."""
    groups, kinds = per_row(groups, "groups", table), [kind.__name__ for kind in type(folds).mro()]
    if in_r := next((_IN_R[kind] for kind in kinds if kind in _IN_R), None):
        seed = seed if getattr(folds, "random_state", None) is None else folds.random_state
        folds = in_r(folds, y.astype("category") if folds.as_classes else y, groups, seed)
    if isinstance(folds, TimeSlices):
        folds = folds.train
    if isinstance(folds, Folds):
        folds.check_length(len(table))
        return folds
    if "LeaveOneOut" in kinds:
        folds = range(len(table))
    elif hasattr(folds, "get_n_splits"):
        folds = folds.split(table, y, groups)
    if isinstance(folds, str | Mapping) or not isinstance(folds, Iterable):
        raise argument_error(
            "folds", "Folds, a splitter, a fold number per row, or pairs of rows", folds
        )
    given: Any = folds if hasattr(folds, "__len__") else list(folds)
    if isinstance(given, list | tuple) and given and not pd.api.types.is_scalar(given[0]):
        train, test = (listed_rows(side, len(table)) for side in zip(*given, strict=True))
        names = run("fold_names", count=len(given)).tolist()
        return Folds(names, train, test, "test", len(table), provenance(False))
    found = run("folds_by_number", numbers=per_row(given, "folds", table))
    return folds_from(found, len(table), "test", provenance(False))


def listed_rows(sets: Iterable[Any], n_rows: int) -> PackedRowSets:
    """Check the caller's positions: R would take one past the end as a row of NA."""
    checked: list[IntArray] = [np.asarray(Rows(rows, n_rows)) for rows in sets]
    return PackedRowSets.of(checked, may_repeat=True)
