"""`method="svmLinear"` and `method="svmRadial"`: their options, grids and fits."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import flag, number
from pycaretfolds.core.arrays import FloatArray, IntArray
from pycaretfolds.core.errors import InputError, quote_list, warn
from pycaretfolds.models.grids import check_range, uniform_between
from pycaretfolds.models.protocol import Candidate, Fit, Model, Parity, Sample
from pycaretfolds.models.svm.fitted import Scaling, SupportVectorFit
from pycaretfolds.models.svm.machines import MachineSolver
from pycaretfolds.models.svm.probabilities import calibrate
from pycaretfolds.rbase.bins import quantile
from pycaretfolds.rbase.stream import Stream

_MOST_CLASSES_COUPLED = 3


@dataclass(frozen=True)
class _SupportVectors(Model):
    parity = Parity.SOLVER
    r_packages = ("kernlab",)
    shared_axis = "C"

    scaled: bool = True
    epsilon: float = 0.1
    tol: float = 0.001
    _calibrated: bool = False  # whether `prepared` was asked for probabilities

    def __post_init__(self) -> None:
        flag("scaled", self.scaled)
        number("epsilon", self.epsilon, 0)
        number("tol", self.tol, 1e-12, 1)

    def prepared(self, sample: Sample, grid: pd.DataFrame, probabilities: bool) -> Model:
        for parameter in self.parameters:
            check_range(grid, parameter, 0, above=True)
        if probabilities and len(sample.classes) > _MOST_CLASSES_COUPLED:
            raise InputError(
                f"{self.name} gives probabilities for at most {_MOST_CLASSES_COUPLED} classes, but "
                f"there are {len(sample.classes)}. With more, kernlab mixes up the pairs of "
                "classes, so caret's numbers are wrong. Use classProbs=False, or pass "
                "scikit-learn's CalibratedClassifierCV(SVC()) as the method."
            )
        return replace(self, _calibrated=probabilities)

    def fit(
        self, sample: Sample, candidates: Sequence[Candidate], streams: Sequence[Stream]
    ) -> Fit:
        x_scaling, y_scaling = self._scalings(sample)
        sigma = float(candidates[0]["sigma"]) if "sigma" in self.parameters else None
        solver = MachineSolver(x_scaling(sample.x), sigma, self.tol, np.ndim(x_scaling.spread) > 0)
        costs = np.array([candidate["C"] for candidate in candidates], float)
        groups, sigmoids = self._class_rows(sample), None
        pairs = list(itertools.combinations(groups, 2))
        if groups:
            joined = [(np.concatenate(pair), pair[1]) for pair in pairs]
            machines = [
                solver.separate(rows, np.isin(rows, second), cost)
                for cost in costs
                for rows, second in joined
            ]
        else:
            machines = [solver.regress(y_scaling(sample.y), cost, self.epsilon) for cost in costs]
        if groups and self._calibrated:
            sigmoids = np.array(
                [
                    [calibrate(solver, *pair, cost, stream) for pair in pairs]
                    for cost, stream in zip(costs, streams, strict=True)
                ]
            )
        return SupportVectorFit(
            solver.x,
            x_scaling,
            y_scaling,
            sigma,
            costs,
            self.epsilon,
            len(groups),
            machines,
            sigmoids,
        )

    def _scalings(self, sample: Sample) -> tuple[Scaling, Scaling]:
        if not self.scaled:
            return Scaling(), Scaling()
        if len(constant := np.take(sample.names, _constant_columns(sample.x))):
            warn(
                f"No column is scaled, as in R, because {quote_list(constant)} "
                'does not vary in some training rows. Drop it, or use preProcess=["zv"].'
            )
            return Scaling(), Scaling()
        if not sample.classes and np.ptp(sample.y) == 0:
            raise InputError("An SVM cannot scale the outcome, as it is constant in these rows.")
        return Scaling.of(sample.x), Scaling() if sample.classes else Scaling.of(sample.y)

    def _class_rows(self, sample: Sample) -> Sequence[IntArray]:
        """List each class's rows. Only the last classes may have none."""
        groups = [np.flatnonzero(sample.y == code) for code in range(len(sample.classes))]
        present = [rows for rows in groups if len(rows)]
        needed = groups if self._calibrated else groups[: max(len(present), 2)]
        if absent := [sample.classes[code] for code, rows in enumerate(needed) if not len(rows)]:
            raise InputError(
                f"These training rows lack {quote_list(absent)}, so R's SVM would fail or mislabel "
                "the other classes. Merge or drop rare classes."
            )
        return present


@dataclass(frozen=True)
class LinearSupportVectors(_SupportVectors):
    """A linear support vector machine with cost `C`, as kernlab's `ksvm`.

    The options and limits are those of svmRadial: `scaled`, `epsilon` and `tol`.
    """

    name = "svmLinear"
    label = "Support Vector Machines with Linear Kernel"
    parameters = ("C",)

    def grid(self, sample: Sample, length: int, random: bool, stream: Stream) -> pd.DataFrame:
        return pd.DataFrame({"C": _random_costs(length, stream) if random else [1.0]})

    def simplest_first(self, grid: pd.DataFrame) -> IntArray:
        return np.argsort(grid["C"].to_numpy(float), kind="stable")


@dataclass(frozen=True)
class RadialSupportVectors(_SupportVectors):
    """A support vector machine with cost `C` and kernel exp(-sigma * distance²), as `ksvm`.

    The columns and a numeric outcome are standardised, unless `scaled=False` or, as in R, any
    column is constant. `epsilon` is the error that a regression ignores, and `tol` is where the
    solver stops. Pairs of classes vote; with `classProbs=True` the likeliest class wins instead,
    and that depends on the seed. Probabilities are for two or three classes only, as R's are wrong
    for more. Time grows at least with the square of the rows. A fit fails if it reaches the
    limit of steps at which R silently stops.
    """

    name = "svmRadial"
    label = "Support Vector Machines with Radial Basis Function Kernel"
    parameters = ("sigma", "C")

    def grid(self, sample: Sample, length: int, random: bool, stream: Stream) -> pd.DataFrame:
        bounds = _sigma_bounds(sample.x, stream)
        if not random:
            return pd.DataFrame({"sigma": bounds.mean(), "C": 2.0 ** (np.arange(length) - 2)})
        low, high = np.log(bounds)
        margin = 0.75 * (high - low)
        sigmas = np.exp(uniform_between(low - margin, high + margin, length, stream))
        return pd.DataFrame({"sigma": sigmas, "C": _random_costs(length, stream)})

    def simplest_first(self, grid: pd.DataFrame) -> IntArray:
        return np.lexsort([-grid["sigma"].to_numpy(float), grid["C"].to_numpy(float)])


def _constant_columns(x: FloatArray) -> IntArray:
    return np.flatnonzero((x == x[0]).all(axis=0))


def _random_costs(length: int, stream: Stream) -> FloatArray:
    return 2.0 ** uniform_between(-5, 10, length, stream)


def _sigma_bounds(x: FloatArray, stream: Stream) -> FloatArray:
    """Return the sigmas that suit far and near pairs of rows (Caputo et al., 2002)."""
    x = x if len(_constant_columns(x)) else Scaling.of(x)(x)
    ones, others = (stream.indices(len(x), len(x) // 2, replace=True) for _ in range(2))
    distances = ((x[ones] - x[others]) ** 2).sum(axis=1)
    if not distances.any():
        raise InputError(
            "svmRadial cannot estimate sigma, as the rows it compared are all alike. "
            "Give sigma and C in `tuneGrid`."
        )
    return 1 / quantile(distances[distances != 0], [0.9, 0.1])
