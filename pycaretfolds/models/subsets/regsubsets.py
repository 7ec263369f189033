"""The `finalModel` of leapForward and leapBackward, which R calls a regsubsets object."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import whole_number
from pycaretfolds.core.arrays import FloatArray
from pycaretfolds.core.printable import Printable
from pycaretfolds.models.subsets.greedy import Nested
from pycaretfolds.rbase import printing
from pycaretfolds.stats.observations import INTERCEPT, coefficient_names


@dataclass(frozen=True, eq=False, repr=False)
class Subsets(Printable):
    """The best subset of each size up to the chosen ``nvmax``. It is its own ``summary``.

    ``which``, ``rss``, ``rsq``, ``adjr2``, ``cp`` and ``bic`` are those of R's summary, indexed
    by size.
    """

    nested: Nested
    names: tuple[str, ...]
    nn: int
    method: str

    @property
    def nvmax(self) -> int:
        """The largest size, not counting the intercept."""
        return len(self.nested.order)

    def coef(self, id: int | None = None) -> "pd.Series[float]":
        """Return the coefficients of the subset of size ``id``, by default the chosen one."""
        size = self.nvmax if id is None else whole_number("id", id, 1, self.nvmax)
        every = pd.Series(self.nested.coefficients[size], list(coefficient_names(self.names, True)))
        return every.iloc[[0, *np.sort(1 + self.nested.order[:size])]]

    @property
    def which(self) -> pd.DataFrame:
        """Flag the columns in each subset."""
        flags = np.zeros((self.nvmax, 1 + len(self.names)), bool)
        flags[:, 0], flags[:, 1 + self.nested.order] = True, np.tri(self.nvmax, dtype=bool)
        return pd.DataFrame(flags, self.rss.index, [INTERCEPT, *self.names])

    @property
    def rss(self) -> "pd.Series[float]":
        return pd.Series(self.nested.rss[1:], pd.RangeIndex(1, self.nvmax + 1), copy=True)

    @property
    def rsq(self) -> "pd.Series[float]":
        return 1 - self.rss / float(self.nested.rss[0])

    @property
    def adjr2(self) -> "pd.Series[float]":
        return 1 - (1 - self.rsq) * (self.nn - 1) / (self.nn - self._counts)

    @property
    def cp(self) -> "pd.Series[float]":
        """Mallows' Cp, which needs more rows than coefficients."""
        free = self.nn - 1 - len(self.names)
        variance = self.nested.least_rss / free if free > 0 else math.nan
        return self.rss / variance - (self.nn - 2 * self._counts)

    @property
    def bic(self) -> "pd.Series[float]":
        shares = self.rss / float(self.nested.rss[0])
        return self.nn * shares.transform("log") + self._counts * math.log(self.nn)

    @property
    def _counts(self) -> FloatArray:
        return np.arange(2, self.nvmax + 2, dtype=np.float64)

    def __str__(self) -> str:
        which = self.which.iloc[:, np.sort(1 + self.nested.order)]
        stars = [(str(name), ["*" if flag else "" for flag in which[name]]) for name in which]
        return (
            f"Subset selection object\n{len(self.names)} Variables  (and intercept)\n"
            f"1 subsets of each size up to {self.nvmax}\nSelection Algorithm: {self.method}\n"
            f"{printing.matrix([str(size) for size in which.index], stars)}"
        )
