"""What `featurePlot` draws in one panel: a predictor's values, by class or against others."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from pycaretfolds.core.arrays import FloatArray, IntArray
from pycaretfolds.plots import marks
from pycaretfolds.plots.canvas import Axes
from pycaretfolds.rbase.bins import quantile
from pycaretfolds.rbase.density import bandwidth, density

MOST_POINTS = 2000
_WHISKER = 1.5


@dataclass(frozen=True, eq=False)
class Groups:
    """Each row's class, from 0 to `count`. A numeric outcome is one group."""

    codes: IntArray
    count: int

    @property
    def colours(self) -> list[str]:
        """A colour per class, or the same for all if they could not be told apart."""
        has_enough = self.count <= len(marks.PALETTE)
        return list(marks.PALETTE[: self.count]) if has_enough else [marks.BLUE] * self.count

    def strip(self, ax: Axes, values: FloatArray) -> None:
        """Draw each class's values on its row."""
        for row, own in enumerate(self._split(values)):
            shown = own[marks.evenly(len(own), MOST_POINTS // self.count)]
            self._dots(ax, shown, row + marks.jitter(len(shown)), row, len(values))

    def box(self, ax: Axes, values: FloatArray) -> None:
        """Draw each class's quartiles, whiskers to 1.5 times their gap, and the values beyond."""
        quartiles, reaches = np.full((self.count, 3), np.nan), np.full((self.count, 2), np.nan)
        for row, own in enumerate(self._split(values)):
            if len(own):
                lower, _, upper = quartiles[row] = quantile(own, [0.25, 0.5, 0.75])
                slack = _WHISKER * (upper - lower)
                is_near = (own >= lower - slack) & (own <= upper + slack)
                reaches[row] = own[is_near].min(), own[is_near].max()
                far = np.unique(own[~is_near])
                far = far[marks.evenly(len(far), MOST_POINTS // self.count)]
                marks.dots(ax, far, np.full(len(far), row), str(row), markersize=2.5, mew=0)
        left, right = reaches.T
        ax.hlines(range(self.count), left, right, marks.GREY, lw=1, label="Whiskers", zorder=1)
        marks.boxes(ax, quartiles)

    def density(self, ax: Axes, values: FloatArray, adjust: float) -> None:
        """Draw R's density of each class that has two values or more."""
        for code, own in enumerate(self._split(values)):
            if len(own) > 1:
                ends, heights = density(own, adjust * bandwidth(own, float(own.std(ddof=1))))
                places, colour = np.linspace(*ends, len(heights)), self.colours[code]
                ax.plot(places, heights, color=colour, linewidth=1.2, label=str(code))
        ax.set_ylim(bottom=0)

    def scatter(self, ax: Axes, x: FloatArray, y: FloatArray) -> None:
        """Draw the complete pairs, coloured by class."""
        rows = np.flatnonzero(~np.isnan(x + y))
        rows = rows[marks.evenly(len(rows), MOST_POINTS)]
        for code in range(self.count):
            own = rows[self.codes[rows] == code]
            self._dots(ax, x[own], y[own], code, len(rows))

    def _split(self, values: FloatArray) -> list[FloatArray]:
        known = ~np.isnan(values)
        return [values[known & (self.codes == code)] for code in range(self.count)]

    def _dots(self, ax: Axes, x: FloatArray, y: FloatArray, code: int, in_all: int) -> None:
        size, alpha = (3.5, 0.7) if in_all <= 200 else (2.2, 0.45)
        look = {"color": self.colours[code], "markersize": size, "alpha": alpha, "mew": 0}
        marks.dots(ax, x, y, str(code), **look)
