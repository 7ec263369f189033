"""`compare`: two results in hand, of any kind that a mirrored function returns."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import public
from pycaretfolds.core.errors import InputError, gathering_warnings
from pycaretfolds.core.tolerances import EXACT, YEO_JOHNSON
from pycaretfolds.formula.dummies import DummyVars
from pycaretfolds.metrics.confusion import ConfusionMatrix, ResampledConfusionMatrix
from pycaretfolds.preprocess.box_cox import BoxCoxTransformation
from pycaretfolds.preprocess.linear_combos import LinearCombos
from pycaretfolds.preprocess.pre_process import PreProcess
from pycaretfolds.rbase.stream import Stream
from pycaretfolds.resampling.folds import Folds, TimeSlices
from pycaretfolds.resampling.rows import Rows
from pycaretfolds.stats.criteria import LogLik
from pycaretfolds.stats.cross_validation import CvGlm
from pycaretfolds.stats.fitted import FittedModel
from pycaretfolds.stats.prediction import Prediction
from pycaretfolds.stats.roc.results import Roc, RocTest
from pycaretfolds.stats.summaries import GeneralizedSummary, LinearSummary
from pycaretfolds.training.comparison import Differences, Resamples, ResamplesSummary
from pycaretfolds.training.kfold_lm.result import KFoldLM
from pycaretfolds.training.rfe.result import RFE
from pycaretfolds.training.train.importance import VarImp
from pycaretfolds.training.train.result import Train
from r_compat.checking import direct, linear, models, rows, screening
from r_compat.checking.check import Check, compare_labels, compare_values, total
from r_compat.checking.models import Findings
from r_compat.checking.new_rows import compare_on_shuffled_columns
from r_compat.checking.other_splits import compare_cv_glm
from r_compat.checking.report import Producer, Report
from r_compat.checking.roc import compare_curves, compare_named_curves, compare_tests
from r_compat.twins import design, preprocess
from r_compat.twins.linear_models import RModel, RSummary

_LEARNT = ("mean", "std", "median", "lambdas", "ranges", "rotation")

Arguments = Mapping[str, Any]


class Comparison(NamedTuple):
    """How results of these `types` are compared, whichever twin returns them."""

    types: Any
    of_results: Callable[[Any, Any], Iterable[Check | str]]
    #: What `verify` adds, given the call's arguments: the results put to use.
    in_use: Callable[[Any, Any, Arguments], Iterable[Check | str]] = lambda *_: ()
    #: What `verify` runs in place of both, where the tolerance depends on the arguments.
    of_call: Callable[[Any, Any, Arguments], Iterable[Check | str]] | None = None


@public
def compare(ours: object, theirs: object) -> Report:
    """Compare two results of one kind, such as a port's and an old R run's. It needs no R.

    The report is falsy on a mismatch, and when the results hold nothing to compare.

    Parameters
    ----------
    ours, theirs
        Python's result and R's: folds, fits, confusion matrices, tables, vectors or numbers.

    Examples
    --------
    >>> from pycaretfolds import createFolds
    >>> folds = [createFolds(range(20), 2, seed=seed) for seed in (1, 1, 2)]
    >>> bool(compare(folds[0], folds[1])), bool(compare(folds[0], folds[2]))
    (True, False)
    """
    comparison = _comparison(ours, theirs)
    subject = "values" if comparison is _VALUES else type(ours).__name__
    sides = Producer.of(ours), Producer.of(theirs)
    return Report.of(subject, comparison.of_results(ours, theirs), sides, ours, theirs)


def verified(ours: Any, theirs: Any, twin: object, arguments: Arguments) -> list[Check | str]:
    """Compare the results of one call, and what users go on to do with them."""
    if ours is None and theirs is None:
        return []
    if getattr(twin, "is_exact", False):
        return [compare_values("values", ours, theirs, tolerance=0)]
    comparison = _comparison(ours, theirs)
    if comparison.of_call is not None:
        return list(comparison.of_call(ours, theirs, arguments))
    found = list(comparison.of_results(ours, theirs))
    if all(isinstance(check, Check) and check.passed and not check.compared for check in found):
        # Both ran on the caller's data, so "no columns" or "undefined" is an answer too.
        found.append(Check("empty or missing answer", 1))
    return [*found, *comparison.in_use(ours, theirs, arguments)]


def _comparison(ours: object, theirs: object) -> Comparison:
    comparison = _comparison_for(ours, "ours")
    if _comparison_for(theirs, "theirs") is not comparison:
        kinds = f"{type(ours).__name__} and a {type(theirs).__name__}"
        hint = ' Wrap R\'s rows: Folds.from_rows(rows, n, side="test", base=1).'
        raise InputError(
            f"`ours` and `theirs` must be results of one kind, but they are a {kinds}."
            + (hint if isinstance(ours, Folds) else "")
        )
    return comparison


def _comparison_for(result: object, name: str) -> Comparison:
    for comparison in _COMPARISONS:
        if isinstance(result, comparison.types):
            return comparison
    if pd.api.types.is_scalar(result):
        return _VALUES
    raise InputError(
        f"`{name}` must be a result of pycaretfolds or r_compat, a table, a vector or a number, "
        f"but it is a {type(result).__name__}."
    )


def _values(ours: Any, theirs: Any) -> Findings:
    if all(isinstance(side, dict) and list(side) == ["x", "y"] for side in (ours, theirs)):
        yield from (compare_values(part, ours[part], theirs[part]) for part in ours)  # upSample's
    elif isinstance(ours, dict) and any(isinstance(part, Roc) for part in ours.values()):
        yield from compare_named_curves(ours, theirs)
    else:
        yield compare_values("values", ours, theirs)


def _train(ours: Train, theirs: Train) -> Findings:
    yield from models.compare_set_up(ours, theirs)
    yield from models.compare_fits(ours, theirs)


def _confusion(ours: ConfusionMatrix, theirs: ConfusionMatrix) -> Findings:
    yield compare_values("counts", ours.table, theirs.table)
    if len(ours.table) == 2:
        yield compare_labels("positive class", [ours.positive], [theirs.positive])
    yield compare_values("overall statistics", ours.overall, theirs.overall)
    yield compare_values("statistics by class", ours.byClass, theirs.byClass)


def _resampled(ours: ResampledConfusionMatrix, theirs: ResampledConfusionMatrix) -> Findings:
    yield compare_labels("norm and resamples", [ours.norm, ours.B], [theirs.norm, theirs.B])
    yield compare_values("counts", ours.table, theirs.table)


def _steps_tolerance(steps: Any) -> float:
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
            yield compare_values(name, mine, other, _steps_tolerance(ours))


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


def _importance(ours: VarImp, theirs: VarImp, tolerance: float = EXACT) -> Findings:
    """caret lists some models' predictors by rank, so they pair up by name."""
    left, right = (models.by_plain_name(side.importance).sort_index() for side in (ours, theirs))
    yield compare_values("importance", left, right, tolerance)


def _importance_of_call(ours: VarImp, theirs: VarImp, arguments: Arguments) -> Findings:
    if not isinstance(model := arguments["object"], Train):
        return _importance(ours, theirs)
    return _importance(ours, theirs, models.tolerance_of(model))


def _steps_in_use(ours: Any, theirs: Any, arguments: Arguments) -> Findings:
    return _predicting(ours, theirs, arguments.get("x"), _steps_tolerance(ours))


def _dummies_in_use(ours: Any, theirs: Any, arguments: Arguments) -> Findings:
    return _predicting(ours, theirs, arguments.get("data"), EXACT)


def _predicting(ours: Any, theirs: Any, table: object, tolerance: float) -> Findings:
    if table is not None:
        with gathering_warnings():  # the caller did not ask for these
            tables = ours.predict(table), theirs.predict(table)
        yield compare_values("predict on the same rows", *tables, tolerance)


def _resamples_in_use(ours: Resamples, theirs: Resamples, arguments: Arguments) -> Findings:
    yield from _summaries(ours.summary(), theirs.summary())
    if not ours.unpaired:
        yield from _differences(ours.diff(), theirs.diff())


_VALUES = Comparison(
    pd.DataFrame | pd.Series | pd.Categorical | dict | np.ndarray | list | tuple, _values
)
_COMPARISONS = [
    Comparison(Folds, rows.compare_folds),
    Comparison(TimeSlices, rows.compare_slices),
    Comparison(Rows, rows.compare_rows),
    Comparison(CvGlm, compare_cv_glm),
    Comparison(Stream, rows.compare_streams),
    Comparison(KFoldLM, models.compare_kfold, compare_on_shuffled_columns),
    Comparison(Train, _train, compare_on_shuffled_columns),
    Comparison(FittedModel | RModel, linear.compare_models, compare_on_shuffled_columns),
    Comparison(LinearSummary | GeneralizedSummary | RSummary, linear.compare_summaries),
    Comparison(direct.AnyDirectResult, direct.compare_results, direct.compare_in_use),
    Comparison(Prediction, linear.compare_predictions),
    Comparison(LogLik, linear.compare_likelihoods),
    Comparison(Roc, compare_curves),
    Comparison(RocTest, compare_tests),
    Comparison(ConfusionMatrix, _confusion),
    Comparison(ResampledConfusionMatrix, _resampled),
    Comparison(PreProcess | preprocess.PreProcess, _steps, _steps_in_use),
    Comparison(DummyVars | design.DummyVars, _dummies, _dummies_in_use),
    Comparison(BoxCoxTransformation, screening.compare_box_cox, screening.box_cox_in_use),
    Comparison(LinearCombos, screening.compare_combos),
    Comparison(RFE, screening.compare_rfe, screening.rfe_in_use),
    Comparison(Resamples, _resamples, _resamples_in_use),
    Comparison(ResamplesSummary, _summaries),
    Comparison(Differences, _differences),
    Comparison(VarImp, _importance, of_call=_importance_of_call),
    _VALUES,
]
