"""From scaled rows to a fit: one machine for a regression, or one for each pair of classes."""

import itertools
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar, Generic, TypeVar

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import argument_error, positive_number
from pycaretfolds.core.arrays import Array, FloatArray, IntArray
from pycaretfolds.core.errors import InputError, quote_list
from pycaretfolds.models.svm.fitted import SupportVectorFit
from pycaretfolds.models.svm.machines import Machine
from pycaretfolds.models.svm.scaling import ScaledSample
from pycaretfolds.models.svm.solver import Solver
from pycaretfolds.rbase.formatting import as_character
from pycaretfolds.rbase.stream import Stream

F = TypeVar("F", bound=SupportVectorFit)


def named_weights(class_weights: object, classes: Sequence[str]) -> dict[str, float]:
    """Check `class_weights`, and return them by the names of the classes, in the order given."""
    if not isinstance(class_weights, Mapping | pd.Series):
        raise argument_error("class_weights", "a dict from classes to weights", class_weights)
    given = {as_character(name): weight for name, weight in class_weights.items()}
    if unknown := [name for name in given if name not in classes]:
        raise InputError(
            f"`class_weights` names {quote_list(unknown)}, but "
            + (f"the classes are {quote_list(classes)}." if classes else "the outcome is numeric.")
        )
    return {name: positive_number(f"class_weights[{name!r}]", given[name]) for name in given}


@dataclass(frozen=True, eq=False)
class Trainer(ABC, Generic[F]):
    """Fits any subset of the rows of `data`. A subclass adds the habits of one R package."""

    #: The sign of the decisions for the first class of a pair.
    first_sign: ClassVar[float]

    data: ScaledSample
    solver: Solver
    epsilon: float
    #: By class code, what multiplies the cost.
    class_weights: FloatArray

    @property
    @abstractmethod
    def fit_type(self) -> type[F]: ...

    @abstractmethod
    def _class_order(self, codes: IntArray) -> IntArray:
        """List the classes among these rows, in the order that makes the pairs."""

    @abstractmethod
    def _calibrate(
        self, solver: Solver, rows: IntArray, signed: FloatArray, cost: float, stream: Stream
    ) -> FloatArray:
        """Fit the sigmoid of one pair, given as for `Solver.separate`, by cross-validation."""

    def fit_all(self, costs: Sequence[float], streams: Sequence[Stream] | None) -> F:
        """Fit each cost to all the rows, where R too has a model."""
        fit = self.fit(costs, streams, np.arange(len(self.data.y)))
        if not len(fit.machines.support):
            raise InputError(
                "The SVM has no support vectors, as one constant is within `epsilon` of every "
                "outcome. Lower `epsilon`."
            )
        return fit

    def scaled_answers(self, fit: F, rows: IntArray) -> Array:
        """Return one cost's classes for these rows, or its numbers on the scale of `data.y`."""
        values = fit.machines.decisions(self.data.x[rows])
        return np.asarray(fit.answers(values[None])[0] if self.data.classes else values[0])

    def fit(self, costs: Sequence[float], streams: Sequence[Stream] | None, rows: IntArray) -> F:
        """Fit each cost to `rows`; given a stream for each, with class probabilities."""
        data, sigmoids = self.data, None
        if data.classes:
            if len(order := self._class_order(data.y[rows])) < 2:
                raise InputError("An SVM needs two classes, but some training rows have only one.")
            groups = [rows[data.y[rows] == code] for code in order]
            machines, sigmoids = self._fit_pairs(groups, costs, streams)
        else:
            order = np.zeros(0, np.intp)
            machines = [
                self.solver.regress(rows, data.y[rows], cost, self.epsilon) for cost in costs
            ]
        return self.fit_type(
            self.solver.assemble(machines),
            data.x_scaling,
            data.y_scaling,
            np.array(costs, float),
            self.epsilon,
            len(data.classes),
            order,
            sigmoids,
        )

    def _fit_pairs(
        self, groups: list[IntArray], costs: Sequence[float], streams: Sequence[Stream] | None
    ) -> tuple[list[Machine], FloatArray | None]:
        pairs = list(itertools.combinations(groups, 2))
        by_cost: list[list[Machine]] = [[] for _ in costs]
        sigmoids = np.empty((len(costs), len(pairs), 2))
        for pair, (first, second) in enumerate(pairs):
            rows = np.concatenate([first, second])
            signs = np.repeat([self.first_sign, -self.first_sign], [len(first), len(second)])
            solver, signed = self.solver.within(rows), signs * self.class_weights[self.data.y[rows]]
            for at, cost in enumerate(costs):
                by_cost[at].append(solver.separate(rows, signed, cost))
                if streams:
                    sigmoids[at, pair] = self._calibrate(solver, rows, signed, cost, streams[at])
        return [*itertools.chain(*by_cost)], sigmoids if streams else None
