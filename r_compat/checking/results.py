"""`compare`: two results in hand, of any kind that a mirrored function returns."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import public
from pycaretfolds.core.errors import InputError
from pycaretfolds.core.tolerances import EXACT, YEO_JOHNSON
from pycaretfolds.formula.dummies import DummyVars
from pycaretfolds.metrics.confusion import ConfusionMatrix, ResampledConfusionMatrix
from pycaretfolds.models.protocol import Parity
from pycaretfolds.preprocess.pre_process import PreProcess
from pycaretfolds.rbase.stream import Stream
from pycaretfolds.resampling.folds import Folds, TimeSlices
from pycaretfolds.resampling.rows import Rows
from pycaretfolds.stats.criteria import LogLik
from pycaretfolds.stats.fitted import FittedModel
from pycaretfolds.stats.prediction import Prediction
from pycaretfolds.stats.summaries import GeneralizedSummary, LinearSummary
from pycaretfolds.training.comparison import Differences, Resamples, ResamplesSummary
from pycaretfolds.training.kfold_lm.result import KFoldLM
from pycaretfolds.training.train.importance import VarImp
from pycaretfolds.training.train.result import Train
from r_compat.checking import linear, models, rows
from r_compat.checking.check import Check, compare_labels, compare_values, total
from r_compat.checking.models import Findings
from r_compat.checking.report import Report, Side
from r_compat.checking.seed_variability import compare_one_run
from r_compat.twins import design, preprocess
from r_compat.twins.linear_models import RModel, RSummary

_LEARNT = ("mean", "std", "median", "lambdas", "ranges", "rotation")


@public
def compare(ours: object, theirs: object) -> Report:
    """Compare two results of one kind, such as a port's and an old R run's. It needs no R.

    The report is falsy on a mismatch, and when the results hold nothing to compare.

    Examples
    --------
    >>> from pycaretfolds import createFolds
    >>> folds = [createFolds(range(20), 2, seed=seed) for seed in (1, 1, 2)]
    >>> bool(compare(folds[0], folds[1])), bool(compare(folds[0], folds[2]))
    (True, False)
    """
    subject = type(ours).__name__ if _kind(ours, "ours") is not _values else "values"
    sides = Side.of(ours), Side.of(theirs)
    return Report.of(subject, findings(ours, theirs), sides, ours, theirs)


def findings(ours: Any, theirs: Any) -> Iterable[Check | str]:
    """Compare every quantity that the results hold."""
    kind = _kind(ours, "ours")
    if _kind(theirs, "theirs") is not kind:
        hint = ' Wrap R\'s rows: Folds.from_rows(rows, n, side="test", base=1).'
        raise InputError(
            f"`ours` and `theirs` must be results of one kind, but they are a "
            f"{type(ours).__name__} and a {type(theirs).__name__}."
            + (hint if isinstance(ours, Folds) else "")
        )
    return kind(ours, theirs)


def _kind(result: object, name: str) -> Callable[[Any, Any], Iterable[Check | str]]:
    for types, comparison in _COMPARISONS:
        if isinstance(result, types):
            return comparison
    if isinstance(result, dict | np.ndarray | list | tuple) or pd.api.types.is_scalar(result):
        return _values
    raise InputError(
        f"`{name}` must be a result of pycaretfolds or r_compat, a table, a vector or a number, "
        f"but it is a {type(result).__name__}."
    )


def _values(ours: Any, theirs: Any) -> Findings:
    if all(isinstance(side, dict) and list(side) == ["x", "y"] for side in (ours, theirs)):
        yield from (compare_values(part, ours[part], theirs[part]) for part in ours)  # upSample's
    else:
        yield compare_values("values", ours, theirs)


def _train(ours: Train, theirs: Train) -> Findings:
    yield from models.compare_set_up(ours, theirs)
    is_random = Parity.STATISTICAL in map(models.parity_of, (ours, theirs))
    yield from (compare_one_run if is_random else models.compare_fits)(ours, theirs)


def _confusion(ours: ConfusionMatrix, theirs: ConfusionMatrix) -> Findings:
    yield compare_values("counts", ours.table, theirs.table)
    if len(ours.table) == 2:
        yield compare_labels("positive class", [ours.positive], [theirs.positive])
    yield compare_values("overall statistics", ours.overall, theirs.overall)
    yield compare_values("statistics by class", ours.byClass, theirs.byClass)


def _resampled(ours: ResampledConfusionMatrix, theirs: ResampledConfusionMatrix) -> Findings:
    yield compare_labels("norm and resamples", [ours.norm, ours.B], [theirs.norm, theirs.B])
    yield compare_values("counts", ours.table, theirs.table)


def steps_tolerance(steps: Any) -> float:
    """Return the tolerance for what a `preProcess` learns and predicts."""
    return YEO_JOHNSON if steps.method.get("YeoJohnson") else EXACT


def _steps(ours: Any, theirs: Any) -> Findings:
    left, right = (
        [f"{step}: {name}" for step, names in sorted(side.method.items()) for name in sorted(names)]
        for side in (ours, theirs)
    )
    yield compare_labels("columns of each step", left, right)
    for name in _LEARNT:
        mine, other = (_by_name(getattr(side, name)) for side in (ours, theirs))
        if mine is not None or other is not None:
            yield compare_values(name, mine, other, steps_tolerance(ours))


def _by_name(learnt: Any) -> Any:
    return None if learnt is None or learnt.empty else learnt.sort_index()


def _dummies(ours: Any, theirs: Any) -> Findings:
    yield compare_labels("column names", ours.names, theirs.names)
    left, right = (
        [f"{name}: {level}" for name, levels in side.lvls.items() for level in levels]
        for side in (ours, theirs)
    )
    if left or right:
        yield compare_labels("levels", left, right)


def _resamples(ours: Resamples, theirs: Resamples) -> Findings:
    yield models.compare_keyed("scores per resample", ours.values, theirs.values, EXACT)


def _summaries(ours: ResamplesSummary, theirs: ResamplesSummary) -> Findings:
    yield _by_metric("summary of scores", ours.statistics, theirs.statistics)


def _differences(ours: Differences, theirs: Differences) -> Findings:
    yield _by_metric("differences per resample", ours.difs, theirs.difs)
    left, right = (
        side.statistics.set_index(["metric", "model1", "model2"]) for side in (ours, theirs)
    )
    yield compare_values("paired tests", left, right)


def _by_metric(quantity: str, ours: dict[str, Any], theirs: dict[str, Any]) -> Check:
    pairs = {name: (ours.get(name), theirs.get(name)) for name in ours | theirs}
    return total(quantity, ((name, compare_values("", *pair)) for name, pair in pairs.items()))


def compare_importance(ours: VarImp, theirs: VarImp, tolerance: float = EXACT) -> Findings:
    """caret lists some models' predictors by rank, so they pair up by name."""
    left, right = (models.by_plain_name(side.importance).sort_index() for side in (ours, theirs))
    yield compare_values("importance", left, right, tolerance)


_COMPARISONS: list[tuple[Any, Callable[[Any, Any], Iterable[Check | str]]]] = [
    (Folds, rows.compare_folds),
    (TimeSlices, rows.compare_slices),
    (Rows, rows.compare_rows),
    (Stream, rows.compare_streams),
    (KFoldLM, models.compare_kfold),
    (Train, _train),
    (FittedModel | RModel, linear.compare_models),
    (LinearSummary | GeneralizedSummary | RSummary, linear.compare_summaries),
    (Prediction, linear.compare_predictions),
    (LogLik, linear.compare_likelihoods),
    (ConfusionMatrix, _confusion),
    (ResampledConfusionMatrix, _resampled),
    (PreProcess | preprocess.PreProcess, _steps),
    (DummyVars | design.DummyVars, _dummies),
    (Resamples, _resamples),
    (ResamplesSummary, _summaries),
    (Differences, _differences),
    (VarImp, compare_importance),
    (pd.DataFrame | pd.Series | pd.Categorical, _values),
]
