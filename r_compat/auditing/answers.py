"""Comparing our result with the script's, as R/results.R describes it."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import r_name
from pycaretfolds.models.direct.fit import DirectResult
from pycaretfolds.preprocess.pre_process import PreProcess
from pycaretfolds.rbase.formatting import as_character
from pycaretfolds.rbase.names import make_names
from pycaretfolds.rbase.provenance import Provenance
from pycaretfolds.resampling.folds import Folds, TimeSlices
from pycaretfolds.resampling.rows import Rows
from pycaretfolds.stats.fitted import FittedModel
from pycaretfolds.stats.summaries import GeneralizedSummary, LinearSummary
from pycaretfolds.training.rfe.result import RFE
from pycaretfolds.training.train.importance import VarImp
from pycaretfolds.training.train.result import Train
from r_compat.auditing.watched import python_name
from r_compat.checking import direct, linear, models
from r_compat.checking.check import Check, compare_values, mismatch
from r_compat.checking.models import Findings
from r_compat.checking.results import compare
from r_compat.twins.inputs import Labels
from r_compat.twins.linear_models import RModel, RSummary
from r_compat.twins.preprocess import steps_from_r
from r_compat.twins.trained import train_from

_NO_TABLE = pd.DataFrame()


def compare_answer(ours: Any, found: Any, tolerance: float) -> Findings:
    """`tolerance` is that of the models which the call was given."""
    for types, rebuild in _REBUILT:
        if isinstance(ours, types):
            report = compare(ours, rebuild(ours, found))
            yield from report.checks
            yield from report.notes
            return
    if isinstance(ours, LinearSummary | GeneralizedSummary):
        yield from linear.compare_summaries(ours, RSummary.of(found), tolerance)
    elif isinstance(ours, RFE):
        keys = ["Variables"]
        yield models.compare_keyed("scores", ours.results, found.pop("results"), tolerance, keys)
        yield from _compare_parts("", ours, found, tolerance)
    elif isinstance(ours, VarImp):
        tables = (
            models.by_plain_name(t).sort_index() for t in (ours.importance, found["importance"])
        )
        yield compare_values("importance", next(tables), next(tables), tolerance)
    elif isinstance(found, dict) and list(found) == ["printout"]:
        yield from direct.compare_printouts(str(ours), found["printout"][0], tolerance)
    elif isinstance(ours, DirectResult):
        yield from _compare_direct(ours, found, max(tolerance, ours.tolerance))
    else:
        yield from _compare_parts("", ours, found, tolerance)


def _folds(ours: Folds, found: Any) -> Folds:
    rows = found["train"] if list(found) == ["train"] else found
    theirs = Folds.from_rows(rows, ours.n_rows, side=ours.side, base=1)
    return theirs if isinstance(rows, dict) else theirs.showing(ours.side, ours.names)


def _slices(ours: TimeSlices, found: Any) -> TimeSlices:
    train, test = (
        Folds.from_rows(found[side], ours.train.n_rows, side="train", base=1)
        for side in ("train", "test")
    )
    both = Folds(train.names, train.sets, test.sets, "train", train.n_rows, Provenance())
    return TimeSlices(both, both.showing("test", test.names))


def _linear_model(ours: FittedModel, found: Any) -> RModel:
    return RModel.of(found, _NO_TABLE)


def _train(ours: Train, found: Any) -> Train:
    index = pd.RangeIndex(int(found["n_rows"][0]))
    return train_from(found, ours.control, _labels_of(ours), index, Provenance())


def _labels_of(model: Train) -> Labels:
    return Labels({str(level): level for level in model.levels})


#: Results that `compare` knows more about than their parts say, and how R's becomes one of them.
_REBUILT: list[tuple[Any, Callable[[Any, Any], Any]]] = [
    (Folds, _folds),
    (TimeSlices, _slices),
    (FittedModel, _linear_model),
    (Train, _train),
    (PreProcess, lambda ours, found: steps_from_r(found, None)),
]


def _compare_direct(ours: DirectResult, found: Any, tolerance: float) -> Findings:
    """Compare the parts that it declares, as far as R's result holds them."""
    if not isinstance(found, dict):  # R returns the one thing that it prints
        found = dict.fromkeys(ours.verified_parts(), found)
    theirs = found.get("parts", found) or {}
    held = {python_name(name): part for name, part in theirs.items() if part is not None}
    for name, part in ours.verified_parts().items():
        if name in held and part is not None:
            yield from _compare_parts(name, part, held[name], tolerance)
    if "printout" in found:
        yield from direct.compare_printouts(str(ours), found["printout"][0], tolerance)


def _compare_parts(name: str, ours: Any, theirs: Any, tolerance: float) -> Iterator[Check]:
    """Our results have R's names for their parts, so whatever both have is compared."""
    if isinstance(theirs, dict) and list(theirs) == ["per_row"]:
        theirs = theirs["per_row"]
    if isinstance(theirs, dict) and not isinstance(ours, list | tuple | pd.Series):
        mine = ours.verified_parts() if isinstance(ours, DirectResult) else ours
        for key, part in theirs.items():
            if part is not None and (own := _part(mine, key)) is not None:
                yield from _compare_parts(f"{name}.{key}".lstrip("."), own, part, tolerance)
    elif isinstance(theirs, dict | list) and isinstance(ours, list | tuple):
        items = list(theirs.values()) if isinstance(theirs, dict) else theirs
        if len(ours) != len(items):
            yield mismatch(name or "values", "number of parts", len(ours), len(items))
        for at, pair in enumerate(zip(ours, items, strict=False)):
            yield from _compare_parts(f"{name}[{at}]", *pair, tolerance)
    else:
        yield compare_values(name or "values", *_lined_up(ours, theirs), tolerance)


def _part(result: Any, r_key: str) -> Any:
    names = (r_key, python_name(r_key), python_name(r_key) + "_")
    if isinstance(result, Mapping | pd.DataFrame):
        return next((result[name] for name in names if name in result), None)
    part = next((getattr(result, name) for name in names if hasattr(result, name)), None)
    return None if callable(part) and not isinstance(part, Rows) else part


def _lined_up(ours: Any, theirs: Any) -> tuple[Any, Any]:
    """Allow for R's counting from 1, its vectors of one value and its matrices of one column."""
    if isinstance(ours, Rows):
        ours = ours.to_r() if ours.n_rows is not None else np.asarray(ours)
    if theirs is None or ours is None:
        return ours, theirs
    ours = pd.Series(ours) if isinstance(ours, Mapping) else ours
    ours, theirs = ([side] if pd.api.types.is_scalar(side) else side for side in (ours, theirs))
    if np.ndim(ours) != np.ndim(theirs) or np.ndim(ours) > 2:
        return np.asarray(ours).ravel("F"), np.asarray(theirs).ravel("F")
    if np.ndim(ours) == 2 and not all(isinstance(side, pd.DataFrame) for side in (ours, theirs)):
        return np.asarray(ours), np.asarray(theirs)
    if np.ndim(ours) == 2 and ours.columns.dtype.kind == "f":  # R calls lambdas s0, s1 and so on
        ours, theirs = (side.set_axis(range(side.shape[1]), axis=1) for side in (ours, theirs))
    if not all(map(_has_row_names, (ours, theirs))) or _are_mended(ours.index, theirs.index):
        ours, theirs = (_numbered(side) for side in (ours, theirs))
    if isinstance(ours, pd.DataFrame):
        ours, theirs = (side.rename(columns=_plain_column) for side in (ours, theirs))
    return ours, theirs


def _has_row_names(values: Any) -> bool:
    """Rows that are merely counted, or that repeat, are labelled in another way by each side."""
    if not isinstance(values, pd.Series | pd.DataFrame) or not values.index.is_unique:
        return False
    counts = (pd.RangeIndex(first, len(values) + first) for first in (0, 1))
    return not any(map(values.index.equals, counts))


def _are_mended(ours: pd.Index, theirs: pd.Index) -> bool:
    """caret's lm and glm know their rows by `make.names` of the names."""
    return not ours.equals(theirs) and make_names(list(map(str, ours))) == theirs.tolist()


def _numbered(values: Any) -> Any:
    return values.reset_index(drop=True) if isinstance(values, pd.Series | pd.DataFrame) else values


def _plain_column(name: object) -> str:
    return python_name(r_name(as_character(name).lstrip("."))) or "X"  # as R's tables are read
