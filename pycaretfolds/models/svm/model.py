"""The methods for `train`: kernlab's svmLinear, svmRadial and svmPoly, and e1071's svmLinear2."""

import math
from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import flag, number, whole_number
from pycaretfolds.core.arrays import FloatArray, IntArray
from pycaretfolds.models.grids import check_range, uniform_between
from pycaretfolds.models.magnitude import reject_huge
from pycaretfolds.models.protocol import (
    Candidate,
    Fit,
    Fitter,
    Model,
    Parity,
    Sample,
    SharedWorkModel,
)
from pycaretfolds.models.svm import e1071, kernlab
from pycaretfolds.models.svm.kernel_functions import KernelFunction
from pycaretfolds.models.svm.scaling import ScaledSample, Scaling, constant_columns
from pycaretfolds.models.svm.solver import Solver, SolverOptions
from pycaretfolds.models.svm.trainer import F, Trainer
from pycaretfolds.rbase.elementary import exp, log, power
from pycaretfolds.rbase.stream import Stream

_HIGHEST_DEGREE = 3


@dataclass(frozen=True)
class _SupportVectors(Model):
    parity = Parity.EXACT
    needs_class_probs = True
    breaks_ties = True
    fits_on_threads = True

    epsilon: float = 0.1
    class_weights: Mapping[str, float] | None = None
    shrinking: bool = True
    _calibrated: bool = False  # whether `prepared` was asked for probabilities

    def __post_init__(self) -> None:
        number("epsilon", self.epsilon, 0)
        self._solver_options()

    @abstractmethod
    def _solver_options(self) -> SolverOptions: ...

    def prepared(self, sample: Sample, grid: pd.DataFrame, probabilities: bool) -> Model:
        for parameter in self.parameters:
            check_range(grid, parameter, 0, above=True)
        return replace(self, _calibrated=probabilities)

    def _fit_costs(
        self, trainer: Trainer[F], candidates: Sequence[Candidate], streams: Sequence[Stream]
    ) -> F:
        costs = [float(candidate[str(self.shared_axis)]) for candidate in candidates]
        return trainer.fit_all(costs, streams if self._calibrated else None)

    def simplest_first(self, grid: pd.DataFrame) -> IntArray:
        return np.argsort(grid[str(self.shared_axis)].to_numpy(float), kind="stable")


@dataclass(frozen=True)
class _Kernlab(_SupportVectors, SharedWorkModel):
    r_packages = ("kernlab",)
    shared_axis = "C"

    scaled: bool = True
    cache: float = 40
    tol: float = 0.001

    @abstractmethod
    def _function(self, candidate: Candidate) -> KernelFunction: ...

    def _solver_options(self) -> SolverOptions:
        return SolverOptions.checked(self.shrinking, tol=self.tol, cache=self.cache)

    def prepared(self, sample: Sample, grid: pd.DataFrame, probabilities: bool) -> Model:
        flag("scaled", self.scaled)
        model = super().prepared(sample, grid, probabilities)
        for candidate in grid.to_dict("records"):
            self._function({str(name): value for name, value in candidate.items()})
        if probabilities:
            kernlab.check_probabilities(sample.classes)
        kernlab.weights_by_class(self.class_weights, sample.classes, probabilities)
        return model

    def fitter(self, sample: Sample) -> Fitter:
        data = ScaledSample.of(sample, self.scaled)
        weights = kernlab.weights_by_class(self.class_weights, sample.classes, self._calibrated)

        def fit(candidates: Sequence[Candidate], streams: Sequence[Stream]) -> Fit:
            solver = Solver.on(data.x, self._function(candidates[0]), self._solver_options())
            trainer = kernlab.KernlabTrainer(data, solver, self.epsilon, weights)
            return self._fit_costs(trainer, candidates, streams)

        return fit


@dataclass(frozen=True)
class LinearSupportVectors(_Kernlab):
    """A linear support vector machine with cost `C`, as kernlab's `ksvm`.

    The options and limits are those of svmRadial.
    """

    name = "svmLinear"
    label = "Support Vector Machines with Linear Kernel"
    parameters = ("C",)

    def _function(self, candidate: Candidate) -> KernelFunction:
        return KernelFunction("linear")

    def grid(self, sample: Sample, length: int, random: bool, stream: Stream) -> pd.DataFrame:
        return pd.DataFrame({"C": _random_costs(length, stream) if random else [1.0]})


@dataclass(frozen=True)
class RadialSupportVectors(_Kernlab):
    """A support vector machine with cost `C` and kernel exp(-sigma * distance²), as `ksvm`.

    The columns and a numeric outcome are standardised, unless `scaled=False` or, as in R, any
    column is constant. `epsilon` is the error that a regression ignores, `class_weights` multiply
    the cost, `tol` is where the solver stops, and `cache` is its megabytes of kernel values. Pairs
    of classes vote; with `classProbs=True` the likeliest class wins instead, and that depends on
    the seed. Probabilities are for two or three classes only, as R's are wrong for more. Time grows
    at least with the square of the rows. A fit fails if it reaches the limit of steps at which R
    silently stops.
    """

    name = "svmRadial"
    label = "Support Vector Machines with Radial Basis Function Kernel"
    parameters = ("sigma", "C")

    def _function(self, candidate: Candidate) -> KernelFunction:
        return KernelFunction("radial", float(candidate["sigma"]))

    def grid(self, sample: Sample, length: int, random: bool, stream: Stream) -> pd.DataFrame:
        reject_huge(sample.x)
        x = sample.x if constant_columns(sample.x).any() else Scaling.of(sample.x)(sample.x)
        if not random:
            sigma = kernlab.usual_sigma(x, stream)
            return pd.DataFrame({"sigma": sigma, "C": _doubling_costs(length)})
        low, high = map(log, kernlab.sigma_bounds(x, stream))
        margin = 0.75 * (high - low)
        sigmas = [*map(exp, uniform_between(low - margin, high + margin, length, stream))]
        return pd.DataFrame({"sigma": sigmas, "C": _random_costs(length, stream)})

    def simplest_first(self, grid: pd.DataFrame) -> IntArray:
        return np.lexsort([-grid["sigma"].to_numpy(float), grid["C"].to_numpy(float)])


@dataclass(frozen=True)
class PolynomialSupportVectors(_Kernlab):
    """A support vector machine with cost `C` and kernel (scale * u·v + 1) ** degree, as `ksvm`.

    The options and limits are those of svmRadial.
    """

    name = "svmPoly"
    label = "Support Vector Machines with Polynomial Kernel"
    parameters = ("degree", "scale", "C")

    def _function(self, candidate: Candidate) -> KernelFunction:
        degree = whole_number('tuneGrid["degree"]', candidate["degree"])
        return KernelFunction("polynomial", float(candidate["scale"]), 1.0, degree)

    def grid(self, sample: Sample, length: int, random: bool, stream: Stream) -> pd.DataFrame:
        if random:
            degrees = stream.indices(_HIGHEST_DEGREE, length, replace=True) + 1
            scales = _powers(10, uniform_between(-5, math.log10(2), length, stream))
            return pd.DataFrame(
                {"degree": degrees, "scale": scales, "C": _random_costs(length, stream)}
            )
        rows = [
            (degree, scale, cost)
            for cost in _doubling_costs(length)
            for scale in _powers(10, range(-3, length - 3))
            for degree in range(1, min(length, _HIGHEST_DEGREE) + 1)
        ]
        return pd.DataFrame(rows, columns=list(self.parameters))

    def simplest_first(self, grid: pd.DataFrame) -> IntArray:
        return np.lexsort([grid[name].to_numpy(float) for name in ("scale", "C", "degree")])


@dataclass(frozen=True)
class LibsvmLinear(_SupportVectors):
    """A linear support vector machine with this `cost`, as e1071's `svm`.

    The options are those of `svm`. Pairs of classes vote, even with `classProbs=True`, which works
    for any number of classes.
    """

    name = "svmLinear2"
    label = "Support Vector Machines with Linear Kernel"
    parameters = ("cost",)
    r_packages = ("e1071",)
    shared_axis = "cost"

    scale: bool = True
    cachesize: float = 40
    tolerance: float = 0.001

    def _solver_options(self) -> SolverOptions:
        named = {"tolerance": self.tolerance, "cachesize": self.cachesize}
        return SolverOptions.checked(self.shrinking, **named)

    def grid(self, sample: Sample, length: int, random: bool, stream: Stream) -> pd.DataFrame:
        costs = _random_costs(length, stream) if random else _doubling_costs(length)
        return pd.DataFrame({"cost": costs})

    def prepared(self, sample: Sample, grid: pd.DataFrame, probabilities: bool) -> Model:
        flag("scale", self.scale)
        e1071.weights_by_class(self.class_weights, sample.classes, sample.y)
        return super().prepared(sample, grid, probabilities)

    def fit(
        self, sample: Sample, candidates: Sequence[Candidate], streams: Sequence[Stream]
    ) -> Fit:
        data = ScaledSample.of(sample, self.scale)
        solver = Solver.on(
            data.x, KernelFunction("linear", 1 / len(sample.names)), self._solver_options()
        )
        weights = e1071.weights_by_class(self.class_weights, sample.classes, sample.y)
        trainer = e1071.LibsvmTrainer(data, solver, self.epsilon, weights)
        return self._fit_costs(trainer, candidates, streams)


def _doubling_costs(length: int) -> FloatArray:
    """Return caret's default costs: 0.25, 0.5, 1 and so on."""
    return np.ldexp(0.25, np.arange(length))


def _random_costs(length: int, stream: Stream) -> list[float]:
    """Draw the costs of caret's random search."""
    return _powers(2, uniform_between(-5, 10, length, stream))


def _powers(base: float, exponents: Iterable[float]) -> list[float]:
    """The solver's steps follow these to the last bit, which numpy's power would not give."""
    return [power(base, float(exponent)) for exponent in exponents]
