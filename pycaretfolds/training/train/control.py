"""`trainControl`: how `train` resamples, scores and chooses."""

import inspect
import reprlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from pycaretfolds.core.arguments import argument_error, flag, one_of, public, whole_number
from pycaretfolds.core.arguments import number as real_number
from pycaretfolds.core.errors import InputError, warn
from pycaretfolds.core.unsupported import reject_unsupported_choice
from pycaretfolds.metrics.scoring import Summary, needs_probabilities
from pycaretfolds.metrics.summaries import defaultSummary
from pycaretfolds.training.train.bounds import Bounds, checked_bounds
from pycaretfolds.training.train.schemes import SCHEMES, Scheme
from pycaretfolds.training.train.selection_rules import RULES

FOLD_SEEDS = ("derived", "inline", "direct")
_MOST_TIMED_ROWS = 10**7
_ANY_CASE = {name.lower(): name for name, scheme in SCHEMES.items() if scheme.any_case}


@dataclass(frozen=True, eq=False, repr=False)
class TrainControl:
    """The settings from ``trainControl``.

    In a trained model's ``control``, ``index`` and ``indexOut`` are the ``Folds`` that were used
    and ``seeds`` the seeds that were drawn.
    """

    method: str
    number: int
    repeats: int
    p: float
    search: str
    initialWindow: int | None
    horizon: int
    fixedWindow: bool
    skip: int
    verboseIter: bool
    returnResamp: str
    savePredictions: str
    classProbs: bool
    summaryFunction: Summary
    selectionFunction: str | Callable[..., int]
    preProcOptions: Mapping[str, Any]
    sampling: str | None
    index: Any
    indexOut: Any
    indexFinal: Any
    timingSamps: int
    predictionBounds: Bounds
    seeds: Any
    allowParallel: bool
    pooled: bool
    foldSeed: str

    @property
    def scheme(self) -> Scheme:
        """What ``method`` stands for. One that only R has, in a saved model, counts as "boot"."""
        return SCHEMES.get(self.method, SCHEMES["boot"])

    def splitter_arguments(self) -> dict[str, Any]:
        """Return the settings that the scheme's splitter takes, under its names for them."""
        return {name: getattr(self, setting) for name, setting in self.scheme.arguments.items()}

    def describe(self, count: int) -> str:
        """Name the scheme, with ``count`` resamples, as caret's printout does."""
        words = {"percent": 100 * self.p, "a_or_no": "a" if self.fixedWindow else "no"}
        return self.scheme.title.format(count=count, **words, **vars(self))

    def __repr__(self) -> str:
        """Show the method, and the settings that are not the defaults."""
        usual = {name: _shown(value) for name, value in vars(trainControl()).items()}
        shown = {name: _shown(value) for name, value in vars(self).items()}
        changed = [name for name in shown if name == "method" or shown[name] != usual[name]]
        return f"trainControl({', '.join(f'{name}={shown[name]}' for name in changed)})"


def _shown(setting: object) -> str:
    return setting.__name__ if inspect.isfunction(setting) else reprlib.repr(setting)


@public
def trainControl(
    method: str = "boot",
    number: int | None = None,
    repeats: int | None = None,
    p: float = 0.75,
    search: str = "grid",
    initialWindow: int | None = None,
    horizon: int = 1,
    fixedWindow: bool = True,
    skip: int = 0,
    verboseIter: bool = False,
    returnData: bool = True,
    returnResamp: str = "final",
    savePredictions: bool | str = False,
    classProbs: bool = False,
    summaryFunction: Summary = defaultSummary,
    selectionFunction: str | Callable[..., int] = "best",
    preProcOptions: Mapping[str, Any] | None = None,
    sampling: str | None = None,
    index: object = None,
    indexOut: object = None,
    indexFinal: object = None,
    timingSamps: int = 0,
    predictionBounds: Sequence[float | None] = (False, False),
    seeds: object = None,
    adaptive: Mapping[str, Any] | None = None,
    trim: bool = False,
    allowParallel: bool = True,
    *,
    pooled: bool = False,
    foldSeed: str = "derived",
) -> TrainControl:
    """Say how ``train`` resamples, scores and chooses, as in caret.

    The default is 25 bootstrap samples, not cross-validation.

    Parameters
    ----------
    method : {"boot", "boot632", "cv", "repeatedcv", "LGOCV", "LOOCV", "timeslice", "oob", "none"}
        With "oob", a forest or bagged trees score each candidate from one fit to all rows.
    number : int, optional
        Folds or resamples: by default 10 for "cv" and "repeatedcv", otherwise 25.
    repeats : int, optional
        Repeats of "repeatedcv"; by default 1.
    p : float, default 0.75
        Share of rows that "LGOCV" trains on.
    search : {"grid", "random"}
        How default candidates are chosen.
    initialWindow, horizon, fixedWindow, skip
        For "timeslice", as in ``createTimeSlices``.
    verboseIter : bool, default False
        Print a line per resample.
    returnData, trim, adaptive
        Accepted, with no effect. The first two steer R's memory; no scheme here is adaptive.
    returnResamp : {"final", "all", "none"}
        Whose per-resample scores to keep.
    savePredictions : bool or {"all", "final", "none"}
        Whose held-out predictions to keep.
    classProbs : bool, default False
        Compute class probabilities on each resample.
    summaryFunction : callable
        ``f(data, lev, model)``, giving a dict of scores from the columns ``pred`` and ``obs``.
    selectionFunction : {"best", "oneSE", "tolerance"} or callable
        ``f(results, metric, maximize)`` gets the results, simplest first, and gives a position.
    preProcOptions : dict, optional
        Options for ``preProcess``, such as ``{"thresh": 0.9}``.
    sampling : {"up", "down"}, optional
        Balance the classes inside each resample, and for the final model.
    index, indexOut : Folds, or a dict or list of 0-based rows, optional
        The rows to train on, and to test on (by default the rest).
    indexFinal : 0-based rows, optional
        The rows that the final model is fitted on; by default all.
    timingSamps : int, default 0
        Draw this many rows and predict them, as caret does. That moves the stream; no time is kept.
    predictionBounds : pair, default (False, False)
        Limits for ``predict``, but as in caret not for the scores: two numbers, with None for no
        limit, or two booleans. True sets the limit 5% of the outcome's range beyond that end.
    seeds : list, optional
        One list of seeds per resample, one seed per fit, then one seed for the final model.
    allowParallel : bool, default True
        If False, run as with ``n_jobs=1``.
    pooled : bool, default False
        Score each candidate on all its held-out predictions at once (per repeat, then averaged),
        which is steadier on few rows. "LOOCV" always does. In choosing by Rsquared, a negative
        correlation counts as 0.
    foldSeed : {"derived", "inline", "direct"}
        Where the resamples come from. caret draws a seed and makes them from that. "inline" ports
        ``index = createFolds(...)`` written inside R's ``train`` call, which runs after that draw.
        "direct" draws no seed, as caret before 6.0-77.

    Examples
    --------
    >>> trainControl("repeatedcv", 10, 3).repeats
    3
    """
    reject_unsupported_choice("resampling scheme", method, SCHEMES)
    reject_unsupported_choice("sampling", sampling, ("up", "down"))
    flag("returnData", returnData)
    flag("trim", trim)
    name = one_of("method", _ANY_CASE.get(str(method).lower(), method), SCHEMES)
    arguments = SCHEMES[name].arguments
    if number is None:
        number = 10 if "cv" in method else 25
        if name != method and name != "boot":
            warn(f"Spelt {method!r}, caret's `number` defaults to {number}. It expects {name!r}.")
    if repeats is not None and "repeats" not in arguments.values():
        warn(f'`repeats` is ignored by method={method!r}, as in caret. Use "repeatedcv".')
    if "initialWindow" in arguments and initialWindow is None and index is None:
        raise InputError('method="timeslice" needs `initialWindow`, the rows in the first window.')
    if not callable(summaryFunction):
        raise argument_error(
            "summaryFunction", "a function such as twoClassSummary", summaryFunction
        )
    if needs_probabilities(summaryFunction) and not classProbs:
        raise InputError(f"{summaryFunction.__name__} needs probabilities. Add classProbs=True.")
    if SCHEMES[name].is_out_of_bag and (index is not None or summaryFunction is not defaultSummary):
        warn('`index` and `summaryFunction` are ignored by method="oob", as in caret.')
    if indexOut is not None and index is None:
        raise InputError("`indexOut` needs `index`, the rows to train on. Give both.")
    if not isinstance(savePredictions, str):
        savePredictions = "all" if flag("savePredictions", savePredictions) else "none"
    if not isinstance(preProcOptions, Mapping | None):
        raise argument_error("preProcOptions", 'a dict such as {"thresh": 0.9}', preProcOptions)
    rule = next((key for key, f in RULES.items() if f is selectionFunction), selectionFunction)
    return TrainControl(
        method=name,
        number=whole_number("number", number, low=2 if "k" in arguments else 1),
        repeats=whole_number("repeats", 1 if repeats is None else repeats),
        p=real_number("p", p, 0, 1),
        search=one_of("search", search, ("grid", "random")),
        initialWindow=initialWindow,
        horizon=horizon,
        fixedWindow=fixedWindow,
        skip=skip,
        verboseIter=flag("verboseIter", verboseIter),
        returnResamp=one_of("returnResamp", returnResamp, ("final", "all", "none")),
        savePredictions=one_of("savePredictions", savePredictions, ("all", "final", "none")),
        classProbs=flag("classProbs", classProbs),
        summaryFunction=summaryFunction,
        selectionFunction=rule if callable(rule) else one_of("selectionFunction", rule, RULES),
        preProcOptions=dict(preProcOptions or {}),
        sampling=None if sampling is None else one_of("sampling", sampling, ("up", "down")),
        index=index,
        indexOut=indexOut,
        indexFinal=indexFinal,
        timingSamps=whole_number("timingSamps", timingSamps, low=0, high=_MOST_TIMED_ROWS),
        predictionBounds=checked_bounds(predictionBounds),
        seeds=seeds,
        allowParallel=flag("allowParallel", allowParallel),
        pooled=flag("pooled", pooled),
        foldSeed=one_of("foldSeed", foldSeed, FOLD_SEEDS),
    )
