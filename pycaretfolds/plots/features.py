"""caret's `featurePlot`: each predictor against the outcome, in a panel of its own."""

from __future__ import annotations

import functools
import itertools
import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from pycaretfolds.core.arguments import argument_error, number, one_of, public, whole_number
from pycaretfolds.core.arrays import FloatArray
from pycaretfolds.core.errors import InputError, quote_list, warn
from pycaretfolds.core.tables import as_floats, as_frame, column_names, kind_of, paired_column
from pycaretfolds.plots import marks
from pycaretfolds.plots.canvas import Axes, canvas, grid_of_panels, matplotlib
from pycaretfolds.plots.feature_panels import Groups
from pycaretfolds.plots.labels import (
    caption,
    inches_for,
    legend,
    name_panel,
    name_rows,
    shortened,
    title_panel,
)
from pycaretfolds.rbase.factor import as_factor
from pycaretfolds.rbase.formatting import format_numbers

_FOR_CLASSES, _FOR_NUMBERS = ("strip", "box", "density", "pairs"), ("scatter", "pairs")
_OTHER_SPELLINGS = {"boxplot": "box", "xyplot": "scatter"}
_MOST_PANELS, _MOST_PAIRED, _MOST_CLASSES = 64, 10, 30
_POINTS_PER_INCH = 72
_PANEL_WIDTH, _PANEL_HEIGHT, _PAIRED_SIDE = 2.3, 1.9, 1.25


@public
def featurePlot(
    x: object,
    y: object,
    plot: str | None = None,
    labels: Sequence[str] = ("Feature", ""),
    *,
    layout: Sequence[int] | None = None,
    adjust: float = 1,
    type: str | Sequence[str] = "p",
    scales: object = None,
    auto_key: object = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw each predictor against the outcome. Several panels are the result's ``child_axes``.

    Parameters
    ----------
    x : table
        Numeric predictors. Other columns are left out, with a warning, and so are missing values.
    y : array-like
        Classes or numbers.
    plot : {"strip", "box", "density", "scatter", "pairs"}, optional
        By default "strip" for classes and "scatter" for numbers. "pairs" suits both.
    labels : pair of str, default ("Feature", "")
        The captions below and beside the panels.
    layout : pair of int, optional
        The columns of panels, as in lattice. There are as many rows as are needed.
    adjust : float, default 1
        For "density", a factor on R's bandwidth.
    type : {"p", "smooth"} or both, default "p"
        For "scatter", points or a lowess line.
    scales, auto_key
        Accepted, with no effect: each panel has its own scale, and colours have a legend.
    ax : matplotlib Axes, optional
        By default, those of a new pyplot figure.

    Examples
    --------
    >>> ax = featurePlot({"a": [1, 2, 4, 5], "b": [3, 1, 2, 2]}, ["no", "no", "yes", "yes"], "box")
    >>> [panel.get_title() for panel in ax.child_axes]
    ['a', 'b']
    """
    features, types = _Features.of(x, y), _types(type)
    adjust = number("adjust", adjust, 1e-6)
    kinds = _FOR_CLASSES if features.classes else _FOR_NUMBERS
    spelt = kinds[0] if plot is None else str(plot).lower()
    if spelt == "ellipse":
        raise InputError('caret\'s plot="ellipse" is not supported. Use plot="pairs".')
    kind = one_of("plot", _OTHER_SPELLINGS.get(spelt, spelt), kinds)
    if (
        not isinstance(labels, list | tuple)
        or [isinstance(one, str) for one in labels] != [True] * 2
    ):
        raise argument_error("labels", "two captions, for the x and the y axis", labels)
    features.check_size(kind)
    if kind == "pairs":
        return features.pairs(ax)
    count = len(features.columns)
    usual = count if count <= 3 else math.ceil(math.sqrt(count))
    across = min(count, usual if layout is None else _across(layout))
    if kind in ("strip", "box"):
        ax = features.by_row(ax, across, getattr(features.groups, kind))
    elif kind == "density":
        ax = features.densities(ax, across, adjust)
    else:
        ax = features.scatters(ax, across, types)
    caption(ax, *labels)
    return ax


def _types(given: Any) -> frozenset[str]:
    names = given if isinstance(given, list | tuple) else [given]
    return frozenset(one_of("type", name, ("p", "smooth")) for name in names)


def _across(layout: Any) -> int:
    if not isinstance(layout, list | tuple) or len(layout) != 2:
        raise argument_error("layout", "the numbers of columns and rows, as in (4, 1)", layout)
    return whole_number("layout", layout[0])


@dataclass(frozen=True, eq=False)
class _Features:
    """The rows that have an outcome. Missing and infinite values are NaN."""

    columns: dict[str, FloatArray]
    groups: Groups
    classes: tuple[str, ...]
    #: A numeric outcome, or None.
    y: FloatArray | None

    @classmethod
    def of(cls, x: object, y: object) -> _Features:
        table = as_frame(x, "x")
        outcome = paired_column(y, "y", table, "x")
        names = [n for n in column_names(table) if kind_of(table[n], n) in ("number", "logical")]
        if not names:
            raise InputError("`x` must have a column of numbers, but it has none.")
        if others := table.columns.difference(names, sort=False).tolist():
            warn(f"Only numbers are drawn, so {quote_list(others)} is left out.")
        if not (known := outcome.notna().to_numpy()).any():
            raise InputError("`y` must have values, but all are missing.")
        columns = {name: _finite(as_floats(table[name])[known]) for name in names}
        if kind_of(outcome, "y") == "number":
            everyone = Groups(np.zeros(known.sum(), np.intp), 1)
            return cls(columns, everyone, (), _finite(as_floats(outcome)[known]))
        classes = as_factor(outcome[known], "y").without_unused()
        return cls(columns, Groups(classes.codes, len(classes.levels)), classes.levels, None)

    def check_size(self, kind: str) -> None:
        most = _MOST_PAIRED if kind == "pairs" else _MOST_PANELS
        if len(self.columns) > most:
            raise InputError(
                f'plot="{kind}" takes at most {most} predictors, but `x` has {len(self.columns)}. '
                f"Draw some at a time: x.iloc[:, :{most}]."
            )
        most = _MOST_CLASSES if kind in ("strip", "box") else len(marks.PALETTE)
        if len(self.classes) > most:
            raise InputError(
                f'plot="{kind}" takes at most {most} classes, but `y` has {len(self.classes)}. '
                "Merge some, or draw some at a time."
            )

    def by_row(
        self, ax: Axes | None, across: int, draw: Callable[[Axes, FloatArray], None]
    ) -> Axes:
        height = max(1.6, 0.24 * len(self.classes) + 0.6)
        names_width = 0.8 * inches_for(self.classes)  # in the smaller type of panels
        ax, panels = self._grid(ax, across, height, names_width)
        for position, (panel, values) in enumerate(zip(panels, self.columns.values(), strict=True)):
            draw(panel, values)
            name_rows(panel, self.classes)
            panel.tick_params(labelleft=position % across == 0)
        ax.yaxis.labelpad += _POINTS_PER_INCH * names_width * (panels[0] is not ax)
        return ax

    def densities(self, ax: Axes | None, across: int, adjust: float) -> Axes:
        ax, panels = self._grid(ax, across, _PANEL_HEIGHT, 0.5 + inches_for(self.classes))
        for panel, values in zip(panels, self.columns.values(), strict=True):
            self.groups.density(panel, values, adjust)
        self._legend(ax, linewidth=1.5)
        return ax

    def scatters(self, ax: Axes | None, across: int, types: frozenset[str]) -> Axes:
        assert self.y is not None
        ax, panels = self._grid(ax, across, _PANEL_HEIGHT, 0)
        for panel, values in zip(panels, self.columns.values(), strict=True):
            if "p" in types:
                self.groups.scatter(panel, values, self.y)
            if "smooth" in types:
                marks.smooth(panel, values, self.y)
        return ax

    def pairs(self, ax: Axes | None) -> Axes:
        columns = [*self.columns.items(), *([] if self.y is None else [("y", self.y)])]
        if (count := len(columns)) < 2:
            raise InputError('plot="pairs" needs two predictors or more, but `x` has one.')
        side = max(_PAIRED_SIDE * count, 4) + 0.5
        ax = canvas(ax, side + (0.5 + inches_for(self.classes) if self.classes else 0), side)
        ax.set_axis_off()
        names = shortened([name for name, _ in columns], 36)
        for row, column in itertools.product(range(count), repeat=2):
            bounds = np.array([column + 0.03, count - row - 0.97, 0.94, 0.94]) / count
            panel = canvas(ax.inset_axes(tuple(bounds)), 0, 0)
            panel.spines[:].set(visible=True, color="0.8")
            _few_ticks(panel, 3)
            panel.tick_params(axis="x", labelrotation=90)
            x, y = columns[column][1], columns[row][1]
            if row == column:
                panel.update_datalim(np.c_[x, y][~np.isnan(x)])
                panel.autoscale_view()
                name_panel(panel, names[row])
            else:
                self.groups.scatter(panel, x, y)
            for axis, is_outer in ((panel.xaxis, row == count - 1), (panel.yaxis, column == 0)):
                axis.set_visible(is_outer)
        self._legend(ax, marker="o", linestyle="none")
        return ax

    def _grid(
        self, ax: Axes | None, across: int, height: float, margin: float
    ) -> tuple[Axes, list[Axes]]:
        """Return the outer axes, which carry only captions, and a titled panel per predictor."""
        count = len(self.columns)
        width, height = max(_PANEL_WIDTH * across, 4.6), max(height * -(-count // across), 2.6)
        ax = canvas(ax, width + margin + 0.4, height + 0.4)
        panels = grid_of_panels(ax, count, across)
        if count > 1:
            ax.set_axis_on()
            ax.set(xticks=[], yticks=[], frame_on=False)
        for panel, name in zip(panels, shortened(self.columns, 24), strict=True):
            _few_ticks(panel, 4)
            title_panel(panel, name)
        return ax, panels

    def _legend(self, ax: Axes, **style: Any) -> None:
        line = matplotlib("lines").Line2D
        handles = [line([], [], color=colour, **style) for colour in self.groups.colours]
        if self.classes:
            legend(ax, list(zip(handles, self.classes, strict=True)))


def _finite(values: FloatArray) -> FloatArray:
    return np.where(np.isfinite(values), values, np.nan)


def _few_ticks(panel: Axes, most: int) -> None:
    panel.locator_params(nbins=most)
    panel.tick_params(labelsize="x-small")
    for axis in (panel.xaxis, panel.yaxis):
        axis.set_major_formatter(functools.partial(_tick, axis))


def _tick(axis: Any, value: float, position: object) -> str:
    """Spell a number in full, since a common factor beside the axis would run into a neighbour."""
    is_zero = abs(value) < 1e-9 * np.ptp(axis.get_view_interval())  # but for rounding
    return "0" if is_zero else re.sub(r"e\+?(-?)0*", r"e\1", format_numbers([value])[0])
