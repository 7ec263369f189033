"""The resampling schemes that `trainControl` takes, each defined once."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from pycaretfolds.rbase.provenance import Provenance
from pycaretfolds.rbase.stream import Stream
from pycaretfolds.resampling.bootstrap import createResample
from pycaretfolds.resampling.folds import Folds
from pycaretfolds.resampling.k_fold import createFolds, createMultiFolds
from pycaretfolds.resampling.partition import createDataPartition
from pycaretfolds.resampling.row_sets import PackedRowSets
from pycaretfolds.resampling.supplied import leave_one_out
from pycaretfolds.resampling.time_slices import createTimeSlices


@dataclass(frozen=True)
class Scheme:
    """One way to resample."""

    #: Its name in caret's printout, as a template. See `TrainControl.describe`.
    title: str
    splitter: Callable[..., Folds]
    #: The splitter's arguments, each with the setting of `trainControl` that fills it.
    arguments: Mapping[str, str] = field(default_factory=dict)
    #: Whether caret takes its name in any letter case. It runs the others as something else.
    any_case: bool = False
    #: Whether caret scores only the pooled predictions, which it always keeps.
    always_pools: bool = False
    #: Whether scores are blended with those of a fit to all rows, by Efron's 632 rule.
    blends_apparent: bool = False
    #: Whether any candidate is scored at all.
    evaluates: bool = True
    #: Whether there are no resamples, as the model scores itself on the rows its trees left out.
    is_out_of_bag: bool = False


def whole_table(n_rows: int, name: str) -> Folds:
    """Train and test on every row."""
    rows = PackedRowSets.of([np.arange(n_rows)])
    return Folds([name], rows, rows, "train", n_rows, Provenance())


def _no_resamples(y: pd.Series, seed: Stream) -> Folds:
    nothing = PackedRowSets.singles(0)
    return Folds([], nothing, nothing, "train", len(y), Provenance())


def _time_slices(y: pd.Series, seed: Stream, **settings: Any) -> Folds:
    return createTimeSlices(y, **settings).train


_BOOTSTRAP = Scheme("Bootstrapped ({count} reps)", createResample, {"times": "number"})

SCHEMES = {
    "boot": replace(_BOOTSTRAP, any_case=True),
    "boot632": replace(_BOOTSTRAP, blends_apparent=True),
    "cv": Scheme("Cross-Validated ({count} fold)", createFolds, {"k": "number"}, any_case=True),
    "repeatedcv": Scheme(
        "Cross-Validated ({number} fold, repeated {repeats} times)",
        createMultiFolds,
        {"k": "number", "times": "repeats"},
        any_case=True,
    ),
    "LGOCV": Scheme(
        "Repeated Train/Test Splits Estimated ({count} reps, {percent:.3g}%)",
        createDataPartition,
        {"times": "number", "p": "p"},
        any_case=True,
    ),
    "LOOCV": Scheme(
        "Leave-One-Out Cross-Validation", lambda y, seed: leave_one_out(len(y)), always_pools=True
    ),
    "timeslice": Scheme(
        "Rolling Forecasting Origin Resampling ({horizon} held-out with {a_or_no} fixed window)",
        _time_slices,
        {name: name for name in ("initialWindow", "horizon", "fixedWindow", "skip")},
    ),
    "oob": Scheme("Out of Bag Resampling", _no_resamples, is_out_of_bag=True),
    "none": Scheme("None", lambda y, seed: whole_table(len(y), "Resample1"), evaluates=False),
}
