"""The `trainControl` of a saved `train`, with the resamples that it used."""

from dataclasses import replace
from typing import Any, NoReturn

import numpy as np
import pandas as pd

from pycaretfolds.core.errors import InputError
from pycaretfolds.files.r_tables import row_names
from pycaretfolds.metrics.summaries import defaultSummary, twoClassSummary
from pycaretfolds.rbase.provenance import Provenance
from pycaretfolds.resampling.folds import Folds, numbered
from pycaretfolds.resampling.row_sets import PackedRowSets, offsets_of
from pycaretfolds.saved.from_r.parts import Part, check_below
from pycaretfolds.training.train.control import TrainControl, trainControl

_COUNTS = ("number", "repeats", "initialWindow", "horizon", "skip", "timingSamps")
_OTHERS = ("method", "p", "search", "fixedWindow", "returnResamp", "classProbs")
_SUMMARIES: dict[tuple[str, ...], Any] = {
    ("RMSE", "Rsquared", "MAE"): defaultSummary,
    ("Accuracy", "Kappa"): defaultSummary,
    ("ROC", "Sens", "Spec"): twoClassSummary,
}


def function_in_r(*arguments: object, **options: object) -> NoReturn:
    """Stand in for a summary or selection function that was written in R."""
    raise InputError(
        "This control came from R with a function that is not run here. Make a new one with "
        "trainControl, and give it this one's `index` and `indexOut`."
    )


def row_count(saved: Part) -> int:
    """Count the rows that the resamples were drawn from."""
    if saved["trainingData"] and not saved["call"]["subset"]:
        return len(row_names(saved["trainingData"].value)) - len(saved["na.action"].values)
    sets = [*saved["control"]["index"], *saved["control"]["indexOut"]]
    return max((int(rows.integers().max(initial=1)) for rows in sets), default=1)


def control_of(saved: Part, n_rows: int, made_by: Provenance) -> TrainControl:
    """Convert the settings. caret has schemes that `trainControl` refuses, so none is checked."""
    control = saved["control"]
    settings: dict[str, Any] = {
        name: int(value) if name in _COUNTS else value
        for name in (*_COUNTS, *_OTHERS)
        if pd.notna(value := control[name].one) and value == value
    }
    kept = control["savePredictions"].one
    folds, seeds = _folds(control, n_rows, made_by), [one.integers() for one in control["seeds"]]
    return replace(
        trainControl(),
        **settings,
        savePredictions=kept if isinstance(kept, str) else "all" if kept else "none",
        summaryFunction=_SUMMARIES.get(saved["perfNames"].values, function_in_r),
        selectionFunction=control["selectionFunction"].one or function_in_r,
        preProcOptions={
            name: int(part.one) if name in ("k", "pcaComp") else part.one
            for name, part in control["preProcOptions"].items().items()
            if len(part.values) == 1
        },
        sampling=control["sampling"]["name"].one,
        index=folds,
        indexOut=folds.showing("test", control["indexOut"].names or None),
        indexFinal=control["indexFinal"].integers() - 1 if control["indexFinal"] else None,
        predictionBounds=control["predictionBounds"].values or (False, False),
        seeds=[*seeds[:-1], int(seeds[-1][0])] if seeds else None,
    )


def _folds(control: Part, n_rows: int, made_by: Provenance) -> Folds:
    training = _sets(control["index"], n_rows)
    names = control["index"].names or numbered("Resample", len(training))
    if not control["indexOut"]:
        return Folds.training_on(names, training, n_rows, made_by)
    return Folds(names, training, _sets(control["indexOut"], n_rows), "train", n_rows, made_by)


def _sets(listed: Part, n_rows: int) -> PackedRowSets:
    sets = [rows.integers(-1) - 1 for rows in listed]
    rows = np.concatenate([np.arange(0), *sets])
    check_below(rows, n_rows)
    return PackedRowSets(rows, offsets_of(np.array(list(map(len, sets)), np.intp)), may_repeat=True)
