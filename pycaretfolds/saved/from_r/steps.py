"""A saved `preProcess` object as our fitted steps."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from pycaretfolds.core.arrays import FloatArray
from pycaretfolds.core.errors import InputError, quote_list
from pycaretfolds.preprocess.impute import MedianImpute, NeighbourImpute
from pycaretfolds.preprocess.linear import Rescale, Rotate, Standardise
from pycaretfolds.preprocess.pipeline import LABELS, FittedSteps, Placed, Stage, Steps
from pycaretfolds.preprocess.power import BoxCox, YeoJohnson
from pycaretfolds.preprocess.pre_process import PreProcess
from pycaretfolds.saved.from_r.parts import Part, bare

_SUMMARIES = {("UseMethod", "mean"): np.mean, ("UseMethod", "median"): np.median}


def columns_by_step(saved: Part) -> dict[str, tuple[str, ...]]:
    """Name the columns of each step that has any."""
    listed = {step: part.values for step, part in saved["method"].items().items()}
    return {step: names for step, names in listed.items() if names}


def description(saved: Part) -> str:
    """Return the line that a trained model prints."""
    steps = Steps((), rangeBounds=_bounds(saved))
    counts = {step: len(names) for step, names in columns_by_step(saved).items()}
    return ", ".join(f"{steps.label(step)} ({n})" for step, n in counts.items()) or "(None)"


def pre_process(saved: Part) -> PreProcess:
    """Convert a `preProcess` object that was saved on its own."""
    listed = columns_by_step(saved)
    ignored = listed.pop("ignore", ())
    inputs = tuple(dict.fromkeys(name for names in listed.values() for name in names))
    return PreProcess(fitted_steps(saved, inputs), ignored)


def fitted_steps(saved: Part, inputs: tuple[str, ...]) -> FittedSteps:
    """Convert the steps, for a matrix with these numeric columns."""
    if not saved["method"].names:
        raise InputError(
            "Its preprocessing comes from a caret too old to list each step's columns."
        )
    listed = columns_by_step(saved)
    listed.pop("ignore", None)
    wildcards = [step for part in saved["wildcards"] for step in part.values]
    if others := [step for step in (*listed, *wildcards) if step not in (*LABELS, "remove")]:
        raise InputError(f"Its preprocessing has {quote_list(others)}, which is not supported.")
    spelt = {bare(name): name for name in inputs}
    if len(spelt) < len(inputs):
        raise InputError("Two of the columns that it preprocesses have the same name.")
    if strays := {name for names in listed.values() for name in names if bare(name) not in spelt}:
        raise InputError(f"Its preprocessing acts on {quote_list(sorted(strays))}, not on numbers.")
    method = {step: tuple(spelt[bare(name)] for name in listed[step]) for step in listed}
    removed = set(method.get("remove", ()))
    kept = tuple(name for name in inputs if name not in removed)
    position_of = {name: position for position, name in enumerate(kept)}
    stages = []
    for step, stage in _stages(saved, listed):
        own = method[step]
        positions = None if own == kept else np.array([position_of[name] for name in own])
        stages.append(Placed(stage, own, positions))
    if rotated := set(method.get("pca", ())):
        count = saved["rotation"].numbers(len(rotated), -1).shape[1]
        components = (f"PC{number + 1}" for number in range(count))
        kept = (*(name for name in kept if name not in rotated), *components)
    steps = Steps(
        tuple(step for step in method if step != "remove"),
        thresh=saved["thresh"].one,
        pcaComp=int(saved["pcaComp"].one) if saved["pcaComp"] else None,
        k=int(saved["k"].one),
        rangeBounds=_bounds(saved),
    )
    selected = np.flatnonzero([name not in removed for name in inputs])
    return FittedSteps(steps, inputs, selected, tuple(stages), method, kept, int(saved["dim"].one))


def _bounds(saved: Part) -> tuple[float, float]:
    low, high = saved["rangeBounds"].values or (0, 1)
    return low, high


def _stages(saved: Part, listed: Mapping[str, tuple[str, ...]]) -> Iterator[tuple[str, Stage]]:
    """Yield each step's stage, in the order in which caret applies them."""
    if own := listed.get("BoxCox"):
        fits = [saved["bc"][name] for name in own]
        lambdas = np.array([fit["lambda"].numbers(1)[0] for fit in fits])
        yield "BoxCox", BoxCox(own, lambdas, max(fit["fudge"].one or 0 for fit in fits))
    if own := listed.get("YeoJohnson"):
        yield "YeoJohnson", YeoJohnson(_named(saved["yj"], own))
    if own := listed.get("range"):
        ranges = saved["ranges"].numbers(2, len(own))
        yield "range", Rescale(ranges, ranges[0] == ranges[1], _bounds(saved))
    if own := listed.get("center"):
        yield "center", Standardise(saved["mean"].numbers(len(own)), None)
    if own := listed.get("scale"):
        yield "scale", Standardise(None, saved["std"].numbers(len(own)))
    if own := listed.get("knnImpute"):
        donors = saved["data"].table()[list(own)].to_numpy(float)
        yield "knnImpute", NeighbourImpute(donors, int(saved["k"].one), _summary(saved))
    if own := listed.get("medianImpute"):
        yield "medianImpute", MedianImpute(_named(saved["median"], own))
    if own := listed.get("pca"):
        yield "pca", Rotate(saved["rotation"].numbers(len(own), -1))


def _named(vector: Part, names: Sequence[str]) -> FloatArray:
    by_name = dict(zip(vector.names, vector.numbers(), strict=True))
    return np.array([by_name[name] for name in names])


def _summary(saved: Part) -> Any:
    words: Any = tuple(saved["knnSummary"].words())
    if words not in _SUMMARIES:
        raise InputError("Its `knnSummary` is an R function other than mean or median.")
    return _SUMMARIES[words]
