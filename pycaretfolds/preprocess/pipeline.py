"""caret's preprocessing on bare arrays, as `train` fits it on each training fold.

Whatever order is asked for, the steps run as: zv, nzv, corr, BoxCox, YeoJohnson, center and scale
or range, imputation, pca.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

import numpy as np

from pycaretfolds.core import arguments
from pycaretfolds.core.arguments import number, one_of, refusal, whole_number
from pycaretfolds.core.arrays import BoolArray, FloatArray, IntArray
from pycaretfolds.core.errors import InputError, listing, warn
from pycaretfolds.core.tables import reject_infinite, reject_missing
from pycaretfolds.preprocess import columns
from pycaretfolds.preprocess.columns import flagged
from pycaretfolds.preprocess.impute import MedianImpute, NeighbourImpute
from pycaretfolds.preprocess.linear import Rescale, Rotate, Standardise
from pycaretfolds.preprocess.power import BoxCox, YeoJohnson
from pycaretfolds.preprocess.redundancy import redundant
from pycaretfolds.preprocess.variety import variety_of_numbers

FILTERS = ("zv", "nzv", "corr")
LABELS = {
    "BoxCox": "Box-Cox transformation",
    "YeoJohnson": "Yeo-Johnson transformation",
    "center": "centered",
    "scale": "scaled",
    "range": "re-scaling to [{:.15g}, {:.15g}]",
    "knnImpute": "nearest neighbor imputation",
    "medianImpute": "median imputation",
    "pca": "principal component signal extraction",
}


class Stage(Protocol):
    """One fitted transformation."""

    def apply(self, x: FloatArray) -> FloatArray:
        """Return a new matrix, leaving `x` as it is."""


S = TypeVar("S", bound=Stage)


@dataclass(frozen=True, eq=False)
class FittedSteps:
    """What the steps learnt from `n_complete` complete rows and any others.

    `selected` are the positions among `inputs` that pass the filters. `method` names the columns
    each step acts on, and under "remove" those filtered out. `names` are the output's columns.
    """

    steps: "Steps"
    inputs: tuple[str, ...]
    selected: IntArray
    stages: tuple[Stage, ...]
    method: Mapping[str, tuple[str, ...]]
    names: tuple[str, ...]
    n_complete: int

    @property
    def kept(self) -> IntArray | None:
        """The input position of each output column, or None for principal components."""
        return None if "pca" in self.method else self.selected

    def stage(self, kind: type[S]) -> S | None:
        """Return the fitted transformation of this kind, if there is one."""
        return next((stage for stage in self.stages if isinstance(stage, kind)), None)

    def apply(self, x: FloatArray) -> FloatArray:
        """Transform rows laid out as the training rows were. With nothing to do, return `x`."""
        return self.transform(x if len(self.selected) == x.shape[1] else x[:, self.selected])

    def transform(self, selected: FloatArray) -> FloatArray:
        """Transform rows that have only the columns that pass the filters."""
        with np.errstate(all="ignore"):
            for stage in self.stages:
                selected = stage.apply(selected)
        return selected

    def describe(self) -> str:
        """Return the line that a trained model prints."""
        parts = [f"{self.steps.label(step)} ({len(names)})" for step, names in self.method.items()]
        return ", ".join(parts) or "(None)"


@dataclass(frozen=True)
class Steps:
    """The steps asked for and those they imply, with caret's options. See `steps_from`."""

    methods: tuple[str, ...]
    thresh: float = 0.95
    pcaComp: int | None = None
    na_remove: bool = True
    k: int = 5
    knnSummary: Callable[[FloatArray], Any] = np.mean
    fudge: float = 0.2
    numUnique: int = 3
    freqCut: float = 95 / 5
    uniqueCut: float = 10
    cutoff: float = 0.9
    rangeBounds: tuple[float, float] = (0, 1)
    #: Centre and scale to R's last bit, which is slower, but decides what ties on paper.
    last_bit: bool = False

    @property
    def imputes(self) -> bool:
        """Whether missing values are filled in."""
        return "knnImpute" in self.methods or "medianImpute" in self.methods

    def label(self, step: str) -> str:
        """Return caret's words for a step."""
        return LABELS.get(step, step).format(*self.rangeBounds)

    def fit(
        self, x: FloatArray, names: tuple[str, ...], otherwise_complete: BoolArray | None = None
    ) -> FittedSteps:
        """Learn the steps from training rows.

        `otherwise_complete` flags the rows with nothing missing in columns that `x` leaves out.
        caret keeps the others out of principal components and out of the pool of neighbours.
        """
        with np.errstate(all="ignore"):
            finite = self._check_values(x, names)
            selected, removed = self._filter(x, names)
            kept = names
            if removed:
                x, kept = x[:, selected], tuple(names[position] for position in selected)
            complete = otherwise_complete
            if not finite:
                complete = columns.complete_rows(x) & (True if complete is None else complete)
            stages, untouched = self._fit_stages(x, kept, complete) if kept else ((), {})
        method = {}
        for step in self.methods:
            acted_on = flagged(kept, ~untouched[step]) if step in untouched else kept
            if acted_on and step not in FILTERS:
                method[step] = acted_on
        if removed:
            method["remove"] = removed
        if stages and isinstance(stages[-1], Rotate):
            kept = tuple(f"PC{place + 1}" for place in range(stages[-1].rotation.shape[1]))
        elif method.pop("pca", None):
            warn('"pca" is left out, as in caret, since there is only one numeric predictor.')
        n_complete = len(x) if complete is None else int(np.count_nonzero(complete))
        return FittedSteps(self, names, selected, stages, method, kept, n_complete)

    def _check_values(self, x: FloatArray, names: tuple[str, ...]) -> bool:
        """Refuse values that caret would turn into junk, and say whether none can be missing."""
        if np.einsum("ij,ij->", x, x) < columns.LARGEST**2:
            return True
        if max(-np.fmin.reduce(x, None), np.fmax.reduce(x, None)) > columns.LARGEST:
            self._check_extremes(x, names)
        if not self.na_remove:
            first = np.isnan(x).any(axis=0).argmax()
            reject_missing(np.isnan(x[:, first]), names[first], "Leave na_remove=True.")
        return False

    def _check_extremes(self, x: FloatArray, names: tuple[str, ...]) -> None:
        largest = np.abs(columns.ranges(x)).max(axis=0)
        if not {"zv", "nzv", "medianImpute"}.issuperset(self.methods) and np.isinf(largest).any():
            first = np.isinf(largest).argmax()
            reject_infinite(x[:, first], names[first])
        huge = flagged(names, largest > columns.LARGEST)
        if huge and not {"scale", "corr"}.isdisjoint(self.methods):
            raise InputError(
                f"Values must be within {columns.LARGEST:g} of 0 for their variance to be "
                f"computed, but those of {listing(huge)} are not. Rescale them first."
            )

    def _filter(self, x: FloatArray, names: tuple[str, ...]) -> tuple[IntArray, tuple[str, ...]]:
        """Return the positions that pass the filters, and the names of the rest."""
        selected = np.arange(len(names))
        removed: list[str] = []
        for step in ("nzv" if "nzv" in self.methods else "zv", "corr"):  # nzv covers zv
            if step in self.methods and len(selected):
                left = tuple(names[position] for position in selected)
                dropped = self._dropped_by(step, x[:, selected] if removed else x, left)
                removed += [left[position] for position in dropped]
                selected = np.delete(selected, dropped)
        return selected, tuple(removed)

    def _dropped_by(self, step: str, x: FloatArray, names: tuple[str, ...]) -> IntArray:
        if step == "zv":
            return np.flatnonzero(~np.less(*columns.ranges(x)))
        if step == "nzv":
            cuts = self.freqCut, self.uniqueCut
            return np.flatnonzero(
                [variety_of_numbers(column).is_near_zero(*cuts) for column in x.T]
            )
        return redundant(columns.correlations(x), names, self.cutoff)

    def _fit_stages(
        self, x: FloatArray, names: tuple[str, ...], complete: BoolArray | None
    ) -> tuple[tuple[Stage, ...], dict[str, BoolArray]]:
        """Fit each transformation on the output of those before. Flag the columns each skips."""
        chain, untouched, asked = _Chain(x), {}, self.methods
        if "BoxCox" in asked:
            box_cox = chain.add(BoxCox.fit(chain.output(), names, self.numUnique, self.fudge))
            untouched["BoxCox"] = np.isnan(box_cox.lambdas)
        if "YeoJohnson" in asked:
            yeo_johnson = chain.add(YeoJohnson.fit(chain.output(), self.numUnique))
            untouched["YeoJohnson"] = np.isnan(yeo_johnson.lambdas)
        if "center" in asked or "scale" in asked:
            wanted = "center" in asked, "scale" in asked, self.last_bit or "knnImpute" in asked
            chain.add(Standardise.fit(chain.output(), names, *wanted))
        if "range" in asked:
            rescale = chain.add(Rescale.fit(chain.output(), names, self.rangeBounds))
            untouched["range"] = rescale.constant
        # Imputation is not added to the chain: principal components come from complete rows alone.
        last: list[Stage] = []
        if "medianImpute" in asked:
            last.append(MedianImpute.fit(chain.output(), names))
        if "knnImpute" in asked:
            last.append(NeighbourImpute(chain.output(complete), self.k, self.knnSummary))
        if "pca" in asked and len(names) > 1:
            last.append(Rotate.fit(chain.output(complete), names, self.thresh, self.pcaComp))
        return (*chain.stages, *last), untouched


class _Chain:
    """Stages in order, each applied to the training rows only if a later one needs that."""

    def __init__(self, x: FloatArray) -> None:
        self.stages: list[Stage] = []
        self._x, self._n_applied = x, 0

    def add(self, stage: S) -> S:
        self.stages.append(stage)
        return stage

    def output(self, rows: BoolArray | None = None) -> FloatArray:
        for stage in self.stages[self._n_applied :]:
            self._x = stage.apply(self._x)
        self._n_applied = len(self.stages)
        return self._x if rows is None else self._x[rows]


def steps_from(method: Any, **options: Any) -> Steps:
    """Check a step's name, or a list of names, and caret's options for them."""
    arguments.reject_unknown("preProcess", options, _OPTION_CHECKS)
    checked = {name: _OPTION_CHECKS[name](name, value) for name, value in options.items()}
    return Steps(_checked_methods(method), **checked)


def _checked_methods(method: Any) -> tuple[str, ...]:
    asked = [method] if isinstance(method, str) else method
    is_list = isinstance(asked, Sequence | set | frozenset) or getattr(asked, "ndim", 0) == 1
    if not is_list or len(asked) == 0:
        raise refusal("method", 'a step or a list of steps, such as ["center", "scale"]', method)
    methods = [str(one_of("method", step, (*LABELS, *FILTERS))) for step in asked]
    if "range" in methods and (clash := [s for s in methods if s in ("center", "scale", "BoxCox")]):
        raise InputError(f"`method` cannot combine 'range' with {listing(clash)}. Choose one.")
    if "knnImpute" in methods and "medianImpute" in methods:
        raise InputError("`method` cannot combine 'knnImpute' with 'medianImpute'. Choose one.")
    if "range" not in methods and ("pca" in methods or "knnImpute" in methods):
        methods += ["center", "scale"]
    return tuple(dict.fromkeys(methods))


def _bounds(name: str, value: Any) -> tuple[float, float]:
    if (isinstance(value, list | tuple) or getattr(value, "ndim", 0) == 1) and len(value) == 2:
        low, high = (number(name, bound) for bound in value)
        if low < high:
            return low, high
    raise refusal(name, "two ascending numbers, such as (0, 1)", value)


def _function(name: str, value: Any) -> Any:
    if not callable(value):
        raise refusal(name, "a function of the neighbours' values, such as np.median", value)
    return value


_OPTION_CHECKS: dict[str, Callable[[str, Any], Any]] = {
    **dict.fromkeys(("thresh", "cutoff"), lambda name, value: number(name, value, 0, 1)),
    **dict.fromkeys(("fudge", "freqCut"), lambda name, value: number(name, value, 0)),
    "uniqueCut": lambda name, value: number(name, value, 0, 100),
    "pcaComp": lambda name, value: None if value is None else whole_number(name, value),
    "numUnique": lambda name, value: whole_number(name, value, 2),
    "k": whole_number,
    "na_remove": arguments.flag,
    "knnSummary": _function,
    "rangeBounds": _bounds,
}
