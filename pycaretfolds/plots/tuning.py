"""The tuning profile: each candidate's score against its parameters."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import argument_error, one_of, public
from pycaretfolds.core.arrays import BoolArray, FloatArray
from pycaretfolds.core.errors import InputError
from pycaretfolds.plots import marks
from pycaretfolds.plots.canvas import Axes, canvas, matplotlib, panels
from pycaretfolds.plots.labels import caption, inches_for, legend, shortened
from pycaretfolds.plots.parameters import Parameter
from pycaretfolds.plots.results import reject_undefined
from pycaretfolds.training.train.control import TrainControl
from pycaretfolds.training.train.result import Train

_HEIGHT = 4.0
_MOST_PANELS = 6
_MOST_LINES = 40
_MOST_LINES_NAMED = 11
_MARKERS = "os^Dv<>p"
_RING: dict[str, Any] = {
    "marker": "o",
    "ms": 12,
    "mfc": "none",
    "mec": marks.RED,
    "mew": 1.6,
    "ls": "",
}

Entries = list[tuple[Any, str]]


@public
def plot_tuning(
    model: Train, *, metric: str | None = None, x: str | None = None, ax: Axes | None = None
) -> Axes:
    """Draw each candidate's resampled score against its parameters, and ring the chosen one.

    One parameter runs along the x axis, on a log scale if its values are geometric. A second
    gets a line per value, and a third a panel per value. A random search, or a grid too large
    for that, gets a panel of points per parameter. Panels are the ``child_axes`` of the result.

    Parameters
    ----------
    model : result of ``train``
    metric : str, optional
        By default, the one the model was chosen by.
    x : str, optional
        The parameter along the x axis. By default, the numeric one with the most values.
    ax : matplotlib Axes, optional
        By default, those of a new pyplot figure.

    Examples
    --------
    >>> from sklearn.linear_model import Ridge
    >>> from pycaretfolds import train
    >>> data = {"y": [1, 3, 2, 5, 4, 7, 6, 9] * 3, "x": list(range(8)) * 3}
    >>> model = train("y ~ x", data, Ridge(), tuneGrid={"alpha": [0.1, 1, 10]}, seed=1)
    >>> plot_tuning(model).get_xscale()
    'log'
    """
    if not isinstance(model, Train):
        raise argument_error("model", "a result of train", model)
    if len(model.results) < 2:
        raise InputError(
            "`model` must have tried several candidates, but it tried one. Raise `tuneLength`, "
            "or call plot(model) for a picture that suits it."
        )
    metric = one_of("metric", metric or model.metric, model.perfNames)
    scores = model.results[metric].to_numpy(float)
    reject_undefined(scores, metric)
    profile = Profile(scores, model.results.index == model.bestTune.index[0])
    along, *others = varying = _varying(model, x)
    by_line = None
    if _is_grid(along, others, len(scores)):
        by_line, by_panel = [*others, None, None][:2]
        ax, row = _panels(ax, 1 if by_panel is None else len(by_panel), by_line)
        entries = profile.lines(row, along, by_line, by_panel)
        if by_line is None:
            entries += profile.errors(
                ax, along, standard_errors(model.control, model.results, metric)
            )
    else:
        shown = varying if x is None else [along]
        ax, row = _panels(ax, len(shown), None)
        entries = profile.points(row, shown)
    if len(row) == 1:
        values = (f"{one.name} = {one.labels[one.codes[profile.is_chosen][0]]}" for one in varying)
        caption(ax, title=f"Chosen: {', '.join(shortened(values, 50))}")
    caption(ax, y=score_caption(model.control, metric))
    legend(ax, [*entries, chosen_entry()], None if by_line is None else by_line.name)
    return ax


def _panels(ax: Axes | None, count: int, by_line: Parameter | None) -> tuple[Axes, list[Axes]]:
    key = inches_for(["± 1 standard error"] if by_line is None else [by_line.name, *by_line.labels])
    ax = canvas(ax, max(4.2, 2 * count) + 1.2 + key, _HEIGHT, "y")
    return ax, panels(ax, count)


def _varying(model: Train, x: str | None) -> list[Parameter]:
    """Return the parameters that vary: the one for the x axis, then the rest by their values."""
    columns = model.bestTune.columns.tolist()
    # A pipeline's "step__" is left off, unless it is needed to tell parameters apart.
    names = [column.rpartition("__")[2] for column in columns]
    varying = {}
    for column, name in zip(columns, names, strict=True):
        parameter = Parameter.of(model.results[column], name if names.count(name) == 1 else column)
        if len(parameter) > 1:
            varying[column] = parameter
    if not varying:
        raise InputError("The candidates' values all print alike, so they cannot be told apart.")
    if x is None:
        x = max(varying, key=lambda column: _claim_to_x_axis(varying[column]))
    first = varying.pop(one_of("x", x, varying))
    return [first, *sorted(varying.values(), key=len, reverse=True)]


def _claim_to_x_axis(parameter: Parameter) -> tuple[bool, int, bool]:
    return parameter.values is not None, len(parameter), parameter.is_geometric


def _is_grid(along: Parameter, others: list[Parameter], candidates: int) -> bool:
    """Say whether lines suit: there must be few enough, with two points or more on average."""
    if not others:
        return True
    by_line, *by_panel = others
    most_lines = len(marks.PALETTE) if by_line.values is None else _MOST_LINES
    fits = len(by_line) <= most_lines and len(by_panel) <= 1
    fits = fits and all(len(parameter) <= _MOST_PANELS for parameter in by_panel)
    return fits and candidates >= 2 * math.prod(map(len, others))


def chosen_entry() -> tuple[Any, str]:
    """Explain the ring in a legend."""
    return matplotlib("lines").Line2D([], [], **_RING), "Chosen"


def score_caption(control: TrainControl, metric: str) -> str:
    """Say how the resamples' scores were combined."""
    return f"{metric} ({'pooled' if _is_pooled(control) else 'mean over resamples'})"


def _is_pooled(control: TrainControl) -> bool:
    return control.pooled or control.scheme.always_pools


def standard_errors(control: TrainControl, results: pd.DataFrame, metric: str) -> FloatArray | None:
    """Return the errors that `oneSE` uses, unless the score is not a plain mean."""
    if _is_pooled(control) or control.scheme.blends_apparent or len(control.index) < 2:
        return None
    deviations: FloatArray = results[f"{metric}SD"].to_numpy(float)
    return deviations / math.sqrt(len(control.index))


@dataclass(frozen=True, eq=False)
class Profile:
    """The candidates' scores. Each method draws them, and returns its legend entries."""

    scores: FloatArray
    is_chosen: BoolArray

    def points(self, row: list[Axes], parameters: list[Parameter]) -> Entries:
        for panel, parameter in zip(row, parameters, strict=True):
            dots = marks.dots(panel, parameter.places, self.scores, "Candidate", alpha=0.7, mew=0)
            self._ring(panel, parameter.places, self.is_chosen)
            parameter.lay_along(panel)
        return [(dots, "Candidate")]

    def lines(
        self,
        row: list[Axes],
        along: Parameter,
        by_line: Parameter | None,
        by_panel: Parameter | None,
    ) -> Entries:
        labels = ["Candidate"] if by_line is None else by_line.labels
        line_of, panel_of = (
            np.zeros_like(along.codes) if one is None else one.codes for one in (by_line, by_panel)
        )
        places = along.places
        if along.values is None:  # names are not joined by lines, so points stand side by side
            places = places + 0.5 * ((line_of + 0.5) / len(labels) - 0.5)
        ascending, styles = np.argsort(along.codes), _styles(along, by_line)
        for position, panel in enumerate(row):
            here, entries = ascending[panel_of[ascending] == position], []
            for code, (label, style) in enumerate(zip(labels, styles, strict=True)):
                rows = here[line_of[here] == code]
                (line,) = panel.plot(places[rows], self.scores[rows], label=label, **style)
                entries.append((line, label))
            self._ring(panel, places, self.is_chosen & (panel_of == position))
            along.lay_along(panel)
        if by_panel is not None:
            for panel, label in zip(row, shortened(by_panel.labels, 24), strict=True):
                caption(panel, title=f"{by_panel.name} = {label}")
        return [entries[code] for code in marks.evenly(len(entries), _MOST_LINES_NAMED)]

    def errors(self, ax: Axes, along: Parameter, errors: FloatArray | None) -> Entries:
        if errors is None:
            return []
        order, label = np.argsort(along.codes), "± 1 standard error"
        band = along.places[order], (self.scores - errors)[order], (self.scores + errors)[order]
        if along.values is None:
            return [(ax.vlines(*band, marks.BLUE, linewidth=1.2, label=label), label)]
        return [(ax.fill_between(*band, color=marks.BLUE, alpha=0.15, lw=0, label=label), label)]

    def _ring(self, ax: Axes, places: FloatArray, which: BoolArray) -> None:
        if which.any():
            ax.plot(places[which], self.scores[which], label="Chosen", clip_on=False, **_RING)


def _styles(along: Parameter, by_line: Parameter | None) -> list[dict[str, Any]]:
    count, is_joined = 1 if by_line is None else len(by_line), along.values is not None
    colours: Any = marks.PALETTE
    if by_line is not None and by_line.values is not None and count > 3:
        colours = matplotlib("cm").viridis(np.linspace(0, 0.9, count))
    markers = _MARKERS if count <= len(_MARKERS) else "o" * count
    size = 2 if is_joined and max(len(along), count) > 25 else 4.5
    shared = {"linestyle": "-" if is_joined else "none", "linewidth": 1.3, "markersize": size}
    return [{"color": colours[n], "marker": markers[n], **shared} for n in range(count)]
