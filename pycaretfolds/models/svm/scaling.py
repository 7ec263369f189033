"""Standardising the columns and a numeric outcome, as both kernlab and e1071 do."""

from dataclasses import dataclass

import numpy as np

from pycaretfolds.core.arrays import Array, BoolArray, FloatArray
from pycaretfolds.core.errors import InputError, quote_list, warn
from pycaretfolds.models.magnitude import reject_huge
from pycaretfolds.models.protocol import Sample
from pycaretfolds.rbase import extended


@dataclass(frozen=True, eq=False)
class Scaling:
    """Subtracts `centre` and divides by `spread`; by default it changes nothing."""

    centre: FloatArray | float = 0.0
    spread: FloatArray | float = 1.0

    @classmethod
    def of(cls, values: FloatArray, chosen: BoolArray | bool = True) -> "Scaling":
        """Standardise the `chosen` columns, rounding as R's `scale` does."""
        centre = extended.column_mean(values)
        spread = np.sqrt(extended.total((values - centre) ** 2) / (len(values) - 1))
        return cls(np.where(chosen, centre, 0.0), np.where(chosen, spread, 1.0))

    def __call__(self, values: FloatArray) -> FloatArray:
        return (values - self.centre) / self.spread

    def undone(self, values: FloatArray) -> FloatArray:
        return values * self.spread + self.centre


@dataclass(frozen=True, eq=False)
class ScaledSample:
    """Training rows as the solver sees them. `y` holds scaled numbers, or codes into `classes`."""

    x: FloatArray
    y: Array
    classes: tuple[str, ...]
    x_scaling: Scaling
    y_scaling: Scaling

    @classmethod
    def of(cls, sample: Sample, chosen: BoolArray | bool, outcome: bool = True) -> "ScaledSample":
        """Scale the `chosen` columns, unless one is constant, and so a numeric `outcome`."""
        reject_huge(sample.x)
        reject_huge(sample.y.astype(float))
        if (constant := constant_columns(sample.x) & chosen).any():
            names = quote_list(np.array(sample.names)[constant])
            warn(
                f"No column is scaled, as in R, because {names} does not vary in some training "
                'rows. Drop it, or in train use preProcess=["zv"].'
            )
        if constant.any() or not np.any(chosen):
            return cls(sample.x, sample.y, sample.classes, Scaling(), Scaling())
        x_scaling = Scaling.of(sample.x, chosen)
        if sample.classes or not outcome:
            return cls(x_scaling(sample.x), sample.y, sample.classes, x_scaling, Scaling())
        if np.ptp(sample.y) == 0:
            raise InputError("An SVM cannot scale the outcome, as it is constant in these rows.")
        y_scaling = Scaling.of(sample.y)
        return cls(x_scaling(sample.x), y_scaling(sample.y), (), x_scaling, y_scaling)


def constant_columns(x: FloatArray) -> BoolArray:
    """Flag the columns that hold one value."""
    return np.asarray((x == x[0]).all(axis=0))
