"""The fit of ridge, lasso and enet, and their `finalModel`."""

from collections.abc import Sequence
from dataclasses import dataclass
from textwrap import fill

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import number
from pycaretfolds.core.arrays import BoolArray, FloatArray
from pycaretfolds.core.errors import InputError
from pycaretfolds.core.printable import Printable
from pycaretfolds.models.lars.aliasing import CAUSE
from pycaretfolds.models.lars.path import Knots
from pycaretfolds.models.linear.coefficients import sparse_predictor
from pycaretfolds.models.protocol import Fit, Sample
from pycaretfolds.rbase import printing
from pycaretfolds.rbase.stream import Stream
from pycaretfolds.stats.observations import coefficient_names
from pycaretfolds.stats.printouts import DIGITS

_NO_SLOPES = f"This fit predicts, but its slopes are arbitrary. {CAUSE}"


@dataclass(frozen=True, eq=False)
class LeastAngleFit(Fit):
    """One path, and each candidate's fraction of it."""

    knots: Knots
    ridge: float
    fractions: tuple[float, ...]

    def can_predict(self, x: FloatArray) -> BoolArray:
        """As in R, a row needs every predictor that is anywhere on the path."""
        return np.asarray(np.isfinite(x[:, self.knots.slopes.any(axis=0)]).all(axis=1))

    def predict(self, x: FloatArray, streams: Sequence[Stream]) -> FloatArray:
        found = sparse_predictor(self.knots.at(self.fractions), x)
        if (aliasing := self.knots.aliasing) is not None:
            fractions = np.array(self.fractions)
            found[aliasing.spoils(fractions)] = np.nan
            found[np.ix_(fractions > 0, ~aliasing.covers(x - self.knots.x_means))] = np.nan
        return found

    def predictors(self, sample: Sample) -> Sequence[str]:
        _reject_aliased(self.knots)
        return [sample.names[at] for at in np.flatnonzero(self.knots.at(self.fractions)[0, 1:])]

    def final_model(self, sample: Sample) -> "LeastAnglePath":
        return LeastAnglePath(self.knots, sample.names, self.ridge, self.fractions[0])


@dataclass(frozen=True, eq=False, repr=False)
class LeastAnglePath(Printable):
    """The ``finalModel`` of ridge, lasso and enet: the whole path for the chosen ``lambda_``.

    ``fraction`` is the chosen point on it, and 1 for ridge.
    """

    knots: Knots
    names: tuple[str, ...]
    lambda_: float
    fraction: float

    @property
    def beta_pure(self) -> pd.DataFrame:
        """The slopes after each step, on the data's own scale."""
        _reject_aliased(self.knots)
        return pd.DataFrame(self.knots.slopes, columns=list(self.names), copy=True)

    @property
    def L1norm(self) -> FloatArray:
        """The slopes' L1 norm after each step, for predictors of unit length."""
        _reject_aliased(self.knots)
        return self.knots.norms.copy()

    @property
    def actions(self) -> list[str]:
        """What each step begins with: "+ x" where x enters, and "- x" where it leaves."""
        _reject_aliased(self.knots)
        moves = self.knots.moves.tolist()
        return [f"{'+' if move > 0 else '-'} {self.names[abs(move) - 1]}" for move in moves]

    def coef(self, s: float | None = None) -> "pd.Series[float]":
        """Return the intercept and slopes at the fraction ``s``, by default the chosen one."""
        _reject_aliased(self.knots)
        fraction = self.fraction if s is None else number("s", s, 0, 1)
        return pd.Series(self.knots.at([fraction])[0], list(coefficient_names(self.names, True)))

    def __str__(self) -> str:
        title = f"Elastic net path for lambda = {self.lambda_:.7g}\n\n"
        if self.knots.aliasing is not None:
            return title + fill(_NO_SLOPES, 80)
        actions, chosen = self.actions, self.coef()
        steps = [str(step + 1) for step in range(len(actions))]
        cells = printing.padded_numbers(chosen, DIGITS)
        return (
            f"{title}Sequence of moves:\n"
            f"{printing.named_vector(steps, actions, 2) if steps else ''}\n\n"
            f"Coefficients at fraction = {self.fraction:.7g}:\n"
            f"{printing.named_vector(chosen.index.tolist(), cells, gap=2)}"
        )


def _reject_aliased(knots: Knots) -> None:
    if knots.aliasing is not None:
        raise InputError(_NO_SLOPES)
