"""caret's preprocessing on bare arrays, as `train` fits it on each training fold.

Whatever order is asked for, the steps run as: zv, nzv, corr, BoxCox, YeoJohnson, center and scale
or range, imputation, pca.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

import numpy as np

from pycaretfolds.core import arguments
from pycaretfolds.core.arguments import argument_error, number, one_of, whole_number
from pycaretfolds.core.arrays import BoolArray, FloatArray, IntArray
from pycaretfolds.core.errors import InputError, quote_list, warn
from pycaretfolds.core.missing import reject_infinite, reject_missing
from pycaretfolds.core.unsupported import reject_unsupported_choice
from pycaretfolds.preprocess import columns
from pycaretfolds.preprocess.columns import flagged
from pycaretfolds.preprocess.correlations import Correlations
from pycaretfolds.preprocess.impute import MedianImpute, NeighbourImpute
from pycaretfolds.preprocess.linear import Rescale, Rotate, Standardise
from pycaretfolds.preprocess.near_zero_variance import variety_of_numbers
from pycaretfolds.preprocess.power import BoxCox, YeoJohnson
from pycaretfolds.preprocess.redundancy import redundant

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
class Placed:
    """A stage and the columns that it acts on, whose `positions` are None if it takes all."""

    stage: Stage
    names: tuple[str, ...]
    positions: IntArray | None

    def apply(self, x: FloatArray) -> FloatArray:
        """Return a new matrix. Principal components replace their inputs, at the end."""
        if self.positions is None:
            return self.stage.apply(x)
        changed = self.stage.apply(x[:, self.positions])
        if isinstance(self.stage, Rotate):
            return np.hstack([np.delete(x, self.positions, axis=1), changed])
        result = x.copy("K")
        result[:, self.positions] = changed
        return result


@dataclass(frozen=True, eq=False)
class FittedSteps:
    """What the steps learnt from `n_complete` complete rows and any others.

    `selected` are the positions among `inputs` that pass the filters. `method` names the columns
    each step acts on, and under "remove" those filtered out. `names` are the output's columns.
    """

    steps: "Steps"
    inputs: tuple[str, ...]
    selected: IntArray
    stages: tuple[Placed, ...]
    method: Mapping[str, tuple[str, ...]]
    names: tuple[str, ...]
    n_complete: int

    def remaining(self, names: Sequence[str]) -> list[str]:
        """Return those of these columns that are neither dropped nor turned into components."""
        gone = {*self.method.get("remove", ()), *self.method.get("pca", ())}
        return [name for name in names if name not in gone]

    @property
    def kept(self) -> IntArray | None:
        """The input position of each output column, or None for principal components."""
        return None if "pca" in self.method else self.selected

    @property
    def components(self) -> tuple[str, ...]:
        """The names of the principal components, which end `names`."""
        return self.names[len(self.selected) - len(self.method.get("pca", ())) :]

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
    #: The columns of each step, unless every step takes all. "remove" is then a step too.
    step_columns: Mapping[str, tuple[str, ...]] | None = None
    #: The columns that were asked for, which `step_columns` may exceed.
    listed: Mapping[str, tuple[str, ...]] | None = None

    def imputed(self, names: tuple[str, ...]) -> set[str]:
        """Return those of these columns whose missing values are filled in."""
        imputing = {"knnImpute", "medianImpute"}.intersection(self.methods)
        return {name for step in imputing for name in self._columns_of(step, names)}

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
            stages, acted_on = self._fit_stages(x, kept, complete)
        method = {step: acted_on[step] for step in self.methods if acted_on.get(step)}
        if removed:
            method["remove"] = removed
        if stages and isinstance(rotate := stages[-1].stage, Rotate):
            rotated = set(method["pca"])
            components = (f"PC{place + 1}" for place in range(rotate.rotation.shape[1]))
            kept = (*(name for name in kept if name not in rotated), *components)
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
                f"computed, but those of {quote_list(huge)} are not. Rescale them first."
            )

    def _filter(self, x: FloatArray, names: tuple[str, ...]) -> tuple[IntArray, tuple[str, ...]]:
        """Return the positions that pass the filters, and the names of the rest."""
        selected = np.arange(len(names))
        removed: list[str] = []
        for step in ("remove", "nzv" if "nzv" in self.methods else "zv", "corr"):  # nzv covers zv
            if step not in self.methods:
                continue
            judged: IntArray = selected
            if self.step_columns is not None:
                judged = _positions(self.step_columns[step], names)
                judged = judged[np.isin(judged, selected)]
            if len(judged):
                left = tuple(names[position] for position in judged)
                values = x if left == names else x[:, judged]
                dropped = judged[self._dropped_by(step, values, left)]
                removed += [names[position] for position in dropped]
                selected = np.setdiff1d(selected, dropped, assume_unique=True)
        return selected, tuple(removed)

    def _dropped_by(self, step: str, x: FloatArray, names: tuple[str, ...]) -> IntArray:
        if step == "remove":
            return np.arange(len(names))
        if step == "zv":
            return np.flatnonzero(~np.less(*columns.ranges(x)))
        if step == "nzv":
            cuts = self.freqCut, self.uniqueCut
            return np.flatnonzero(
                [variety_of_numbers(column).is_near_zero(*cuts) for column in x.T]
            )
        return redundant(Correlations(x).lower_rows, names, self.cutoff)

    def _fit_stages(
        self, x: FloatArray, names: tuple[str, ...], complete: BoolArray | None
    ) -> tuple[tuple[Placed, ...], dict[str, tuple[str, ...]]]:
        """Fit each transformation on the output of those before. Name the columns each acts on."""
        chain = _Chain(x, names)
        acted_on = {step: self._columns_of(step, names) for step in self.methods if step in LABELS}
        if own := acted_on.get("BoxCox"):
            box_cox = chain.add(BoxCox.fit(chain.output(own), own, self.numUnique, self.fudge), own)
            acted_on["BoxCox"] = flagged(own, ~np.isnan(box_cox.lambdas))
        if own := acted_on.get("YeoJohnson"):
            yeo_johnson = chain.add(YeoJohnson.fit(chain.output(own), self.numUnique), own)
            acted_on["YeoJohnson"] = flagged(own, ~np.isnan(yeo_johnson.lambdas))
        centred, scaled = acted_on.get("center"), acted_on.get("scale")
        last_bit = self.last_bit or "knnImpute" in acted_on
        for own in filter(None, dict.fromkeys([centred, scaled])):  # one stage if they agree
            wanted = own == centred, own == scaled, last_bit
            chain.add(Standardise.fit(chain.output(own), own, *wanted), own)
        if own := acted_on.get("range"):
            rescale = chain.add(Rescale.fit(chain.output(own), own, self.rangeBounds), own)
            acted_on["range"] = flagged(own, ~rescale.constant)
        # Imputation is not added to the chain: principal components come from complete rows alone.
        last: list[Placed] = []
        if own := acted_on.get("medianImpute"):
            last.append(chain.place(MedianImpute.fit(chain.output(own), own), own))
        if own := acted_on.get("knnImpute"):
            donors = chain.output(own, complete)
            last.append(chain.place(NeighbourImpute(donors, self.k, self.knnSummary), own))
        if (own := acted_on.get("pca")) and len(own) > 1:
            rotate = Rotate.fit(chain.output(own, complete), own, self.thresh, self.pcaComp)
            last.append(chain.place(rotate, own))
        elif acted_on.pop("pca", None):
            warn('"pca" is left out, as in caret, since there is only one numeric predictor.')
        return (*chain.stages, *last), acted_on

    def _columns_of(self, step: str, kept: tuple[str, ...]) -> tuple[str, ...]:
        if self.step_columns is None:
            return kept
        return tuple(filter(set(kept).__contains__, self.step_columns[step]))


class _Chain:
    """Stages in order, each applied to the training rows only if a later one needs that."""

    def __init__(self, x: FloatArray, names: tuple[str, ...]) -> None:
        self.stages: list[Placed] = []
        self._x, self._names, self._n_applied = x, names, 0

    def place(self, stage: Stage, own: tuple[str, ...]) -> Placed:
        return Placed(stage, own, None if own == self._names else _positions(own, self._names))

    def add(self, stage: S, own: tuple[str, ...]) -> S:
        self.stages.append(self.place(stage, own))
        return stage

    def output(self, own: tuple[str, ...], rows: BoolArray | None = None) -> FloatArray:
        for stage in self.stages[self._n_applied :]:
            self._x = stage.apply(self._x)
        self._n_applied = len(self.stages)
        x = self._x if own == self._names else self._x[:, _positions(own, self._names)]
        return x if rows is None else x[rows]


def _positions(chosen: tuple[str, ...], names: tuple[str, ...]) -> IntArray:
    position_of = {name: position for position, name in enumerate(names)}
    return np.array([position_of[name] for name in chosen], np.intp)


def steps_from(method: Any, name: str = "method", /, **options: Any) -> Steps:
    """Check a step's name, or a list of names, given as argument `name`, and caret's options."""
    return Steps(_checked_methods(method, name), **checked_options(options))


def checked_options(options: Mapping[str, Any]) -> dict[str, Any]:
    """Check caret's options. `ICAcomp` is among its defaults, but only the step "ica" reads it."""
    arguments.reject_unknown("preProcess", options, [*OPTION_CHECKS, "ICAcomp"])
    return {
        name: OPTION_CHECKS[name](name, value)
        for name, value in options.items()
        if name != "ICAcomp"
    }


def reject_beside_range(methods: Collection[str]) -> None:
    """Refuse the steps that caret does not combine with "range"."""
    if "range" in methods and (clash := [s for s in methods if s in ("center", "scale", "BoxCox")]):
        raise InputError(f"The steps cannot combine 'range' with {quote_list(clash)}. Choose one.")


def checked_step(step: object, name: str, *others: str) -> str:
    """Check the name of one step."""
    reject_unsupported_choice("preprocessing step", step, (*LABELS, *FILTERS))
    return str(one_of(name, step, (*LABELS, *FILTERS, *others)))


def _checked_methods(method: Any, name: str) -> tuple[str, ...]:
    asked = [method] if isinstance(method, str) else method
    is_list = isinstance(asked, Sequence | set | frozenset) or getattr(asked, "ndim", 0) == 1
    if not is_list or len(asked) == 0:
        raise argument_error(name, 'a step or a list of steps, such as ["center", "scale"]', method)
    methods = [checked_step(step, name) for step in asked]
    reject_beside_range(methods)
    if "knnImpute" in methods and "medianImpute" in methods:
        raise InputError(f"`{name}` cannot combine 'knnImpute' with 'medianImpute'. Choose one.")
    if "range" not in methods and ("pca" in methods or "knnImpute" in methods):
        methods += ["center", "scale"]
    return tuple(dict.fromkeys(methods))


def _bounds(name: str, value: Any) -> tuple[float, float]:
    if (isinstance(value, list | tuple) or getattr(value, "ndim", 0) == 1) and len(value) == 2:
        low, high = (number(name, bound) for bound in value)
        if low < high:
            return low, high
    raise argument_error(name, "two ascending numbers, such as (0, 1)", value)


def _function(name: str, value: Any) -> Any:
    if not callable(value):
        raise argument_error(name, "a function of the neighbours' values, such as np.median", value)
    return value


OPTION_CHECKS: dict[str, Callable[[str, Any], Any]] = {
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
