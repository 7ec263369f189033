"""The numbers that a linear model is fitted to."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from pycaretfolds.core.arrays import FloatArray, IntArray
from pycaretfolds.formula.design import Design
from pycaretfolds.rbase.least_squares import triangle_of

INTERCEPT = "(Intercept)"


@dataclass(frozen=True, eq=False)
class Observations:
    """Complete rows. `x` is the model matrix, whose first column is the `intercept`, if any.

    For `cbind(successes, failures)`, `y` is the share of successes in `trials`, and `weights`
    already counts the trials. If they are `condensed`, `original_weights` has one for each row that
    they stand for.
    """

    x: FloatArray
    names: tuple[str, ...]
    intercept: bool
    y: FloatArray
    weights: FloatArray | None = None
    offset: FloatArray | None = None
    trials: FloatArray | None = None
    original_weights: FloatArray | None = None

    @classmethod
    def of_matrix(
        cls,
        predictors: FloatArray,
        names: Sequence[str],
        intercept: bool,
        y: FloatArray,
        weights: FloatArray | None,
    ) -> "Observations":
        """Take a matrix that has no intercept column."""
        x = with_intercept(predictors, intercept)
        return cls(x, coefficient_names(names, intercept), intercept, y, weights)

    @classmethod
    def of_design(
        cls, design: Design, rows: IntArray | None, y: FloatArray, weights: FloatArray | None
    ) -> "Observations":
        """Take these rows, or all, of a design and of an outcome and weights as long as it."""

        def chosen(values: FloatArray) -> FloatArray:
            return values.copy() if rows is None else values[rows]

        return cls(
            design.full_matrix(rows),
            coefficient_names(design.names, design.intercept),
            design.intercept,
            chosen(y),
            None if weights is None else chosen(weights),
            None if design.offset is None else chosen(design.offset),
        )

    @functools.cached_property
    def prior_weights(self) -> FloatArray:
        """The weights, or ones."""
        return np.ones(len(self.y)) if self.weights is None else self.weights

    @property
    def counted_weights(self) -> FloatArray:
        """The weight of each row that a likelihood, or a count of rows, has to include."""
        return self.prior_weights if self.original_weights is None else self.original_weights

    @property
    def count(self) -> int:
        return len(self.counted_weights)

    def condensed(self) -> "Observations":
        """Rotate a least-squares problem into a few rows, with the same ranks and squares."""
        triangle = triangle_of(*(times_root(a, self.weights) for a in (self.x, self.y_less_offset)))
        x, y = triangle[:, :-1], triangle[:, -1]
        return Observations(x, self.names, self.intercept, y, original_weights=self.counted_weights)

    @property
    def y_less_offset(self) -> FloatArray:
        """What least squares has to explain."""
        return self.y if self.offset is None else self.y - self.offset

    def plus_offset(self, values: FloatArray) -> FloatArray:
        """Add the offset, if there is one."""
        return values if self.offset is None else values + self.offset

    def with_columns(self, columns: IntArray) -> "Observations":
        """Keep these columns. The intercept, if it stays, must come first."""
        intercept = self.intercept and 0 in columns[:1]
        names = tuple(self.names[column] for column in columns.tolist())
        return replace(self, x=self.x[:, columns], names=names, intercept=intercept)


def coefficient_names(names: Sequence[str], intercept: bool) -> tuple[str, ...]:
    """Put R's name for the intercept, if there is one, before the predictors' names."""
    return (INTERCEPT, *names) if intercept else tuple(names)


def with_intercept(predictors: FloatArray, intercept: bool) -> FloatArray:
    """Put a column of ones before the predictors, if there is an intercept."""
    if not intercept:
        return predictors
    x = np.empty_like(predictors, np.float64, shape=(len(predictors), predictors.shape[1] + 1))
    x[:, 0], x[:, 1:] = 1, predictors
    return x


def times_root(values: FloatArray, weights: FloatArray | None) -> FloatArray:
    """Multiply each row of a vector or matrix by the square root of its weight."""
    return values if weights is None else (values.T * np.sqrt(weights)).T
