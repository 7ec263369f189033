"""A tuning parameter as an axis: numbers on a linear or log scale, or else named places."""

from __future__ import annotations

import math
import numbers
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pycaretfolds.core.arrays import FloatArray, IntArray
from pycaretfolds.plots.canvas import Axes, matplotlib
from pycaretfolds.plots.labels import caption, name_ticks

_MOST_TICKS = 10


@dataclass(frozen=True, eq=False)
class Parameter:
    """Each candidate's code into the distinct values, which are spelt as `labels`."""

    name: str
    codes: IntArray
    labels: list[str]
    #: The distinct values, ascending; None unless they are all finite numbers.
    values: FloatArray | None

    @classmethod
    def of(cls, column: pd.Series, name: str) -> Parameter:
        given = column.tolist()
        # By spelling, since values may be unhashable, and estimators tell 1 from 1.0.
        codes, spellings = pd.factorize(np.array([str(value) for value in given], object))
        if all(map(_is_number, given)):
            values, ranks = np.unique(np.array(given, float), return_inverse=True)
            if len(values) == len(spellings):
                return cls(name, ranks, _spelt(values), values)
        return cls(name, codes, spellings.tolist(), None)

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def places(self) -> FloatArray:
        """Where each candidate lies along the axis."""
        return self.codes.astype(float) if self.values is None else self.values[self.codes]

    @property
    def is_geometric(self) -> bool:
        """Whether the values, but for a leading 0, are more evenly spread on a log scale."""
        if self.values is None or self.values[0] < 0:
            return False
        positive = self.values[self.values > 0]
        if len(positive) < 3 or positive[-1] < 4 * positive[0]:
            return False
        return _unevenness(np.log(positive)) < _unevenness(positive)

    def lay_along(self, ax: Axes) -> None:
        """Make this parameter the x axis of `ax`, whose points are already drawn."""
        caption(ax, x=self.name)
        if self.values is None:
            name_ticks(ax.xaxis, self.labels)
            ax.set_xlim(-0.5, len(self) - 0.5)
            return
        ticker, spread = matplotlib("ticker"), self.values
        inches = ax.bbox.width / ax.figure.dpi
        if self.is_geometric:
            _use_log_scale(ax, self.values, ticks=max(int(inches * 1.4), 3))
            spread = ax.xaxis.get_transform().transform(self.values)
        else:
            is_whole = not (self.values % 1).any()
            ax.xaxis.set_major_locator(
                ticker.MaxNLocator("auto", steps=[1, 2, 5, 10], integer=is_whole)
            )
        closest = np.diff(spread).min() / np.ptp(spread) * inches
        if len(self) <= _MOST_TICKS and closest > 0.08 * (max(map(len, self.labels)) + 1):
            name_ticks(ax.xaxis, self.labels, self.values)
        ax.set_xmargin(max(0.05, 0.18 / inches))


def _is_number(value: Any) -> bool:
    return isinstance(value, numbers.Real) and not isinstance(value, bool) and math.isfinite(value)


def _spelt(values: FloatArray) -> list[str]:
    """Spell numbers with as few digits as tell them apart, and at least three."""
    for digits in range(3, 18):
        labels = [f"{float(f'{value:.{digits}g}'):.{max(digits, 6)}g}" for value in values]
        if len(set(labels)) == len(labels):
            break
    is_whole = (values % 1 == 0) & (np.abs(values) < 1e6)
    return [
        f"{value:.0f}" if whole else label
        for value, whole, label in zip(values, is_whole, labels, strict=True)
    ]


def _unevenness(ascending: FloatArray) -> float:
    scaled = (ascending - ascending[0]) / np.ptp(ascending)
    return float(np.abs(scaled - np.linspace(0, 1, len(scaled))).mean())


def _use_log_scale(ax: Axes, values: FloatArray, ticks: int) -> None:
    ticker, positive = matplotlib("ticker"), values[values > 0]
    decades = np.log10(positive[-1]) - np.log10(positive[0])
    if values[0] == 0:
        ax.set_xscale("symlog", linthresh=positive[0], linscale=max(decades / 8, 0.3))
    else:
        ax.set_xscale("log")
    if not (np.log2(positive) % 1).any():
        round_numbers = ticker.LogLocator(2, numticks=ticks)
    else:
        steps = (1, 2, 5) if 3 * decades <= ticks else (1,)
        round_numbers = ticker.LogLocator(10, steps, numticks=max(ticks, 4))
    places = round_numbers.tick_values(positive[0], positive[-1])
    places = places[(places > positive[0] * 0.9) & (places < positive[-1] * 1.1)]
    places = places if len(places) > 1 else positive[[0, -1]]
    places = np.append(values[values == 0], places)
    name_ticks(ax.xaxis, _spelt(places), places)
