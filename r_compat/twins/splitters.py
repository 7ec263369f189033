"""caret's splitters, run in R."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

import pycaretfolds
from pycaretfolds.core.arguments import argument_error, public
from pycaretfolds.core.arrays import IntArray
from pycaretfolds.core.errors import InputError
from pycaretfolds.rbase.stream import Seed
from pycaretfolds.resampling.folds import Folds, Side, TimeSlices
from pycaretfolds.resampling.rows import Rows, as_rows
from r_compat.twins.inputs import Labels, per_row, table_of, vector_of, without_none
from r_compat.twins.row_sets import folds_from, two_sided
from r_compat.twins.settings import drawing_from, provenance, run
from r_compat.twins.signatures import overloaded, signed_like

Balanced = pd.DataFrame | Mapping[str, pd.DataFrame | pd.Series]


@signed_like(overloaded(pycaretfolds.createFolds))
def createFolds(y: object, **given: Any) -> Folds | IntArray:
    """Run caret's ``createFolds``. Positions start at 0, and fold numbers at 1."""
    side: Side = "train" if given["returnTrain"] else "test"
    found: Folds | IntArray = _split("createFolds", y, side, **given)
    return found


@public
def createMultiFolds(y: object, k: int = 10, times: int = 5, *, seed: Seed = None) -> Folds:
    """Run caret's ``createMultiFolds``, which lists each fold's training rows."""
    folds: Folds = _split("createMultiFolds", y, "train", seed, k=k, times=times)
    return folds


@public
def groupKFold(group: object, k: int | None = None, *, seed: Seed = None) -> Folds:
    """Run caret's ``groupKFold``, which lists each fold's training rows."""
    folds: Folds = _split("groupKFold", vector_of(group, "group"), "train", seed, k=k)
    return folds


@signed_like(overloaded(pycaretfolds.createDataPartition))
def createDataPartition(y: object, **given: Any) -> Folds | Rows:
    """Run caret's ``createDataPartition``. Positions start at 0."""
    return _sampled("createDataPartition", y, **given)


@signed_like(overloaded(pycaretfolds.createResample))
def createResample(y: object, **given: Any) -> Folds | Rows:
    """Run caret's ``createResample``. Positions start at 0."""
    return _sampled("createResample", y, **given)


@signed_like(pycaretfolds.createTimeSlices)
def createTimeSlices(y: object, **given: object) -> TimeSlices:
    """Run caret's ``createTimeSlices``. Positions start at 0."""
    positions = np.arange(len(vector_of(y, "y")))
    found = run("time_slices", y=positions, **given)
    return TimeSlices(*two_sided(found["train"], found["test"], len(positions), provenance(False)))


@signed_like(overloaded(pycaretfolds.upSample))
def upSample(**given: Any) -> Balanced:
    """Run caret's ``upSample``. Text and booleans go to R as a factor."""
    return _balanced("upSample", **given)


@signed_like(overloaded(pycaretfolds.downSample))
def downSample(**given: Any) -> Balanced:
    """Run caret's ``downSample``. Text and booleans go to R as a factor."""
    return _balanced("downSample", **given)


def _split(splitter: str, y: object, side: Side, seed: Seed, **arguments: object) -> Any:
    vector = vector_of(y, "y")
    with drawing_from(seed):
        found = run("split_rows", splitter=splitter, y=vector, **without_none(arguments))
        made_by = provenance(True)
    return folds_from(found, len(vector), side, made_by) if isinstance(found, dict) else found


def _sampled(splitter: str, y: object, seed: Seed, **arguments: object) -> Folds | Rows:
    vector = vector_of(y, "y")
    found = _split(splitter, vector, "train", seed, **arguments)
    if isinstance(found, Folds):
        return found
    return as_rows((found[:, 0] if found.shape[1:] == (1,) else found) - 1, len(vector))


def _balanced(sampler: str, x: Any, y: object, list: object, yname: str, seed: Seed) -> Balanced:
    if not isinstance(list, bool | np.bool_):
        raise argument_error("list", "True or False", list)
    is_vector = isinstance(x, pd.Series | np.ndarray | Sequence) and np.ndim(x) == 1
    table = vector_of(x, "x").to_frame("x") if is_vector else table_of(x, "x")
    classes = vector_of(y, "y")
    per_row(y, "y", x if is_vector else table)
    if yname in table and not list:
        raise InputError(f"`yname` must not be a column of `x`, but {yname!r} is. Choose another.")
    with drawing_from(seed):
        found = run("balanced_rows", sampler=sampler, classes=classes, y=table.get("y"))
    balanced: pd.DataFrame = table.iloc[found["row"].to_numpy() - 1].reset_index(drop=True)
    labels = Labels.of(classes).vector(found["Class"].values)
    if list:
        return {"x": balanced, "y": pd.Series(labels, name=yname)}
    balanced[yname] = labels
    return balanced
