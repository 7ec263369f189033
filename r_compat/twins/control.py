"""A `TrainControl`, as the arguments of caret's `trainControl`."""

import functools
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import argument_error
from pycaretfolds.core.errors import InputError
from pycaretfolds.rbase.stream import Stream, as_shared
from pycaretfolds.resampling.folds import Folds
from pycaretfolds.training.train.control import TrainControl
from r_compat.objects import Callback
from r_compat.twins.inputs import Labels
from r_compat.twins.preprocess import step_options
from r_compat.twins.row_sets import packed
from r_compat.twins.settings import move_r_stream, r_stream, run
from r_compat.twins.supplied import given_folds, listed_rows

#: The settings that mean the same, and are spelt the same, on both sides.
PLAIN_SETTINGS = (
    *("method", "number", "p", "search", "initialWindow", "horizon", "fixedWindow", "skip"),
    *("verboseIter", "returnResamp", "savePredictions", "classProbs", "sampling", "timingSamps"),
)
_CARETS_SUMMARIES = (
    *("defaultSummary", "twoClassSummary", "prSummary", "multiClassSummary", "mnLogLoss"),
)


def control_for_r(control: TrainControl, labels: Labels) -> dict[str, Any]:
    """Return everything but the resamples."""
    if control.pooled and control.method != "LOOCV":
        raise InputError("caret has no `pooled=True`, so R cannot run this. Use pooled=False.")
    if control.foldSeed != "derived":
        raise InputError(
            "caret has no `foldSeed`. Save the R run with saveRDS, then compare with it: "
            "r_compat.compare(model, r_compat.read_train(path))."
        )
    rule, seeds = control.selectionFunction, control.seeds
    return {name: getattr(control, name) for name in PLAIN_SETTINGS} | {
        "repeats": control.repeats if control.method == "repeatedcv" else None,
        "summaryFunction": summary_for_r(control.summaryFunction, labels),
        "selectionFunction": rule
        if isinstance(rule, str)
        else Callback(functools.partial(_select, rule)),
        "preProcOptions": step_options(control.preProcOptions),
        "indexFinal": None if control.indexFinal is None else np.ravel(control.indexFinal) + 1,
        "predictionBounds": np.array(control.predictionBounds),
        "seeds": None if seeds is None else [np.atleast_1d(entry) for entry in seeds],
        "allowParallel": False,  # an embedded R must not fork
    }


def summary_for_r(summary: Callable[..., Any], labels: Labels) -> str | Callback:
    """Return the name of caret's own summary function, or else Python's for R to call."""
    own = Callback(functools.partial(_summarise, summary, labels))
    return carets_name(summary, _CARETS_SUMMARIES) or own


def carets_name(function: object, names: tuple[str, ...]) -> str | None:
    """Recognise caret's own function, in either package, so that R's is the one that runs."""
    package = str(getattr(function, "__module__", "")).partition(".")[0]
    name = getattr(function, "__name__", None)
    return name if package in ("pycaretfolds", "r_compat") and name in names else None


def _summarise(
    summary: Callable[..., Any], labels: Labels, data: pd.DataFrame, lev: Any, model: Any = None
) -> Any:
    classes = labels.each(lev) if isinstance(data["obs"].dtype, pd.CategoricalDtype) else None
    scores = on_r_stream(summary, labels.predictions(data), classes, model[0])
    if not isinstance(scores, Mapping | pd.Series):
        raise argument_error(
            "summaryFunction(data, lev, model)", "a dict or Series of numbers", scores
        )
    return {name: np.nan if pd.isna(score) else float(score) for name, score in scores.items()}


def on_r_stream(function: Callable[..., Any], *args: Any, **options: Any) -> Any:
    """Call it such that `runif` and the like draw from R's stream, as they would in R."""
    with as_shared(stream := r_stream()):
        answer = function(*args, **options)
    move_r_stream(stream)
    return answer


def _select(rule: Callable[..., int], results: pd.DataFrame, metric: Any, maximize: Any) -> int:
    table = results.drop(columns="parameter", errors="ignore").reset_index(drop=True)
    table = table.rename(columns=lambda name: name.replace(".", "_"))
    return rule(table, metric[0], bool(maximize[0])) + 1


def resamples_for_r(
    control: TrainControl, folds: object, groups: object, table: pd.DataFrame, y: pd.Series
) -> dict[str, Any]:
    """Return `index` and `indexOut`, unless caret is to make the resamples itself."""
    if folds is not None and control.index is not None:
        raise InputError("Give either `folds` or `index`, not both.")
    if folds is None and control.index is None:
        return {}
    if folds is None and _lists_rows(control.index):
        sides = {"index": control.index, "indexOut": control.indexOut}
        return {name: _packed(rows, len(y)) for name, rows in sides.items() if rows is not None}
    given = control.index if folds is None else folds
    if control.foldSeed == "direct":  # as in rfe
        splits = given_folds(given, table, y, groups, stream := r_stream())
        move_r_stream(stream)
    else:
        splits = given_folds(given, table, y, groups, _stream_for_resamples())
    return {
        "index": packed(splits.train_sets, splits.names),
        "indexOut": packed(splits.test_sets, []),
    }


def _lists_rows(index: Any) -> bool:
    """Tell caret's list of rows from fold numbers, pairs and splitters."""
    if isinstance(index, list | tuple) and index and not pd.api.types.is_scalar(index[0]):
        return all(map(pd.api.types.is_scalar, index[0][:1]))
    return isinstance(index, Mapping)


def _packed(rows: Any, n_rows: int) -> dict[str, Any]:
    if isinstance(rows, Folds):
        rows.check_length(n_rows)
        return packed(rows.sets, rows.names)
    if isinstance(rows, Mapping):
        return packed(listed_rows(rows.values(), n_rows), list(map(str, rows)))
    return packed(listed_rows(rows, n_rows), [])


def _stream_for_resamples() -> Stream:
    """train seeds its resamples with its first draw. A splitter gets that stream too."""
    return Stream.from_r(run("stream_for_resamples"))
