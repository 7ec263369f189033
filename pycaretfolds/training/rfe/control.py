"""`rfeControl`: how `rfe` resamples, and with which functions."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from pycaretfolds.core.arguments import argument_error, flag, one_of, public, whole_number
from pycaretfolds.core.errors import warn
from pycaretfolds.training.rfe.functions import RfeFunctions, caretFuncs
from pycaretfolds.training.train.control import TrainControl, trainControl

_METHODS = ("boot", "boot632", "cv", "repeatedcv", "LGOCV", "LOOCV")


@dataclass(frozen=True, eq=False)
class RfeControl:
    """The settings from ``rfeControl``.

    In a result's ``control``, ``index`` and ``indexOut`` are the ``Folds`` that were used, and
    ``seeds`` any that were drawn.
    """

    functions: RfeFunctions
    rerank: bool
    method: str
    saveDetails: bool
    number: int
    repeats: int
    verbose: bool
    returnResamp: str
    p: float
    index: Any
    indexOut: Any
    timingSamps: int
    seeds: Any
    allowParallel: bool

    @property
    def resampling(self) -> TrainControl:
        """The same resampling, as ``train`` asks for it. ``rfe`` draws no seed for its folds."""
        repeats = self.repeats if self.method.lower() == "repeatedcv" else None
        sides = {"index": self.index, "indexOut": self.indexOut}
        return trainControl(self.method, self.number, repeats, self.p, **sides, foldSeed="direct")

    @property
    def reseeds(self) -> bool:
        """Whether each fit starts from a seed of its own."""
        return self.seeds is None or not (
            pd.api.types.is_scalar(self.seeds) and pd.isna(self.seeds)
        )


@public
def rfeControl(
    functions: RfeFunctions | None = None,
    rerank: bool = False,
    method: str = "boot",
    saveDetails: bool = False,
    number: int | None = None,
    repeats: int | None = None,
    verbose: bool = False,
    returnResamp: str = "final",
    p: float = 0.75,
    index: object = None,
    indexOut: object = None,
    timingSamps: int = 0,
    seeds: object = pd.NA,
    allowParallel: bool = True,
) -> RfeControl:
    """Say how ``rfe`` resamples and fits, as in caret. The default is 25 bootstrap samples.

    Parameters
    ----------
    functions : {caretFuncs, lmFuncs, rfFuncs} or RfeFunctions, default caretFuncs
        To change one of them: ``rfFuncs.replace(summary=twoClassSummary)``.
    rerank : bool, default False
        Rank again at each size, and not just with every variable.
    method : {"boot", "boot632", "cv", "repeatedcv", "LGOCV", "LOOCV"}
    saveDetails : bool, default False
        Keep the held-out predictions.
    number, repeats, p, index, indexOut
        As in ``trainControl``.
    verbose : bool, default False
        Print a line per resample.
    returnResamp : {"final", "all", "none"}
        Which sizes' scores per resample to keep.
    timingSamps : int, default 0
        Predict this many rows at the end, as caret does. That may move the stream; no time is kept.
    seeds : pd.NA, None or list
        By default, as with R's ``NA``, all fits continue one stream. None (R's ``NULL``) draws a
        seed for each fit, which lets resamples run on workers. A list has one list per resample,
        with a seed per size from the largest down, and then one seed, which caret never uses.
    allowParallel : bool, default True
        If False, ignore ``n_jobs``.

    Examples
    --------
    >>> from pycaretfolds import lmFuncs
    >>> rfeControl(lmFuncs, method="cv").number
    10
    """
    if not isinstance(functions, RfeFunctions | None):
        rule = "lmFuncs, rfFuncs, caretFuncs or another RfeFunctions"
        raise argument_error("functions", rule, functions)
    if str(method).lower() not in map(str.lower, _METHODS):
        one_of("method", method, _METHODS)
    is_k_fold = method in ("cv", "repeatedcv")
    number = whole_number("number", (10 if is_k_fold else 25) if number is None else number)
    control = RfeControl(
        functions=functions or caretFuncs,
        rerank=flag("rerank", rerank),
        method=method,
        saveDetails=flag("saveDetails", saveDetails),
        number=number,
        repeats=whole_number(
            "repeats", (1 if is_k_fold else number) if repeats is None else repeats
        ),
        verbose=flag("verbose", verbose),
        returnResamp=one_of("returnResamp", returnResamp, ("final", "all", "none")),
        p=p,
        index=index,
        indexOut=indexOut,
        timingSamps=whole_number("timingSamps", timingSamps, low=0),
        seeds=seeds,
        allowParallel=flag("allowParallel", allowParallel),
    )
    if control.resampling.method != "repeatedcv" and repeats not in (None, 1):
        warn(f'`repeats` is ignored by method={method!r}, as in caret. Use "repeatedcv".')
    return control
