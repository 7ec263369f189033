"""Folds that the caller brings, in any usual form, checked and made into `Folds`."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import argument_error
from pycaretfolds.core.arrays import IntArray
from pycaretfolds.core.errors import InputError
from pycaretfolds.core.missing import reject_missing
from pycaretfolds.core.tables import column_named, kind_of, paired_column, reject_other_order
from pycaretfolds.rbase.factor import as_factor
from pycaretfolds.rbase.provenance import Provenance
from pycaretfolds.rbase.stream import Stream
from pycaretfolds.resampling.folds import Folds, TimeSlices, has_repeats, numbered
from pycaretfolds.resampling.row_sets import PackedRowSets
from pycaretfolds.resampling.rows import Rows, checked_positions, other_rows

_FORMS = "Folds, a scikit-learn splitter, one fold number per row, or (train, test) pairs"


def as_folds(
    folds: Any, name: str, table: pd.DataFrame, y: pd.Series, groups: object, stream: Stream
) -> Folds:
    """Read argument `name` as splits of `table`. Our unseeded splitters draw from `stream`."""
    n_rows = len(table)
    if isinstance(folds, TimeSlices):
        folds = folds.train
    if isinstance(folds, Folds):
        folds.check_length(n_rows)
        return folds
    if isinstance(folds, Rows):
        raise InputError(f"`{name}` is bare Rows. Make the split with list=True, the default.")
    if isinstance(folds, Mapping):
        raise InputError(
            f"`{name}` is a dict, which does not say what its rows are. Wrap it: "
            'Folds.from_rows(rows, len(data), side="test", base=0).'
        )
    if type(folds).__name__ == "LeaveOneOut":  # its own splits would take n² time
        return leave_one_out(n_rows)
    if hasattr(folds, "get_n_splits"):
        groups = column_named(table, groups, "groups") if isinstance(groups, str) else groups
        reject_other_order(groups, "groups", table, "data")
        if hasattr(folds, "caret_folds"):
            return folds.caret_folds(table, y, groups, stream)  # type: ignore[no-any-return]
        return from_pairs(folds.split(table, y, groups), n_rows)
    if isinstance(folds, str) or not isinstance(folds, Iterable):
        raise argument_error(name, _FORMS, folds)
    given = folds if hasattr(folds, "__len__") else list(folds)
    if isinstance(given, list | tuple) and not all(map(pd.api.types.is_scalar, given)):
        return from_pairs(given, n_rows)
    return from_fold_numbers(paired_column(given, name, table, "data"), name)


def leave_one_out(n_rows: int) -> Folds:
    """Hold out each row in turn."""
    return Folds.holding_out(
        numbered("Fold", n_rows), PackedRowSets.singles(n_rows), n_rows, Provenance()
    )


def from_fold_numbers(numbers: pd.Series, name: str) -> Folds:
    """Hold out the rows of each distinct number or label in turn."""
    labels = as_factor(numbers, name).without_unused()
    reject_missing(labels.codes < 0, name, "Give every row a fold.")
    if kind_of(numbers, name) == "number" and any(
        value < 0 or value % 1 for value in labels.values
    ):
        raise InputError(
            f"`{name}` must hold whole fold numbers, none negative. "
            "To keep some rows in training, use scikit-learn's PredefinedSplit."
        )
    count = len(labels.levels)
    held_out = PackedRowSets.grouped(labels.codes, count)
    return Folds.holding_out(numbered("Fold", count), held_out, len(numbers), Provenance())


def from_pairs(pairs: Iterable[Any], n_rows: int, names: Sequence[str] | None = None) -> Folds:
    """Check `(train, test)` pairs. A training side that is just the other rows is not stored."""
    trains: list[IntArray | None] = []
    tests: list[IntArray] = []
    for position, pair in enumerate(pairs):
        label = repr(names[position]) if names else position + 1
        if not hasattr(pair, "__len__") or len(pair) != 2 or np.ndim(pair[0]) == 0:
            raise InputError(f"Split {label} must be a (train, test) pair of row positions.")
        train = checked_positions(pair[0], n_rows, f"The training side of split {label}")
        test = checked_positions(pair[1], n_rows, f"The test side of split {label}")
        if has_repeats(test):
            raise InputError(f"Split {label} holds out a row twice. List each row once.")
        is_rest = np.array_equal(train, other_rows(test, n_rows))
        if not is_rest and len(both := test[np.isin(test, train)]):
            raise InputError(
                f"Split {label} both trains and tests on {len(both)} rows (first at position "
                f"{both[0]}), which would flatter the model. Keep each row on one side."
            )
        trains.append(None if is_rest else train)
        tests.append(test)
    if not tests:
        raise InputError("There must be at least one split, but none was given.")
    names, held_out = names or numbered("Fold", len(tests)), PackedRowSets.of(tests)
    if all(train is None for train in trains):
        return Folds.holding_out(names, held_out, n_rows, Provenance())
    stored = [
        other_rows(test, n_rows) if train is None else train
        for train, test in zip(trains, tests, strict=True)
    ]
    return Folds(
        names, PackedRowSets.of(stored, may_repeat=True), held_out, "test", n_rows, Provenance()
    )


def reject_empty_sides(folds: Folds) -> None:
    """Refuse a split with nothing to fit, and splits that all have nothing to score."""
    if not any(map(len, folds.test_sets)):
        raise InputError("The resamples leave no rows to test on. Hold some out.")
    sizes = folds.train_sets.sizes()
    if not sizes.all():
        raise InputError(f"{folds.names[int(sizes.argmin())]} has no rows to train on.")


def reject_stray_groups(folds: object, groups: object) -> None:
    """Refuse groups that nothing would keep together."""
    if groups is not None and (isinstance(folds, Folds) or not hasattr(folds, "get_n_splits")):
        raise InputError("`groups` is for a splitter. Add one: folds=CaretGroupKFold(5).")
