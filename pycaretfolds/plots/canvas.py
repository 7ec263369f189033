"""The axes that a picture is drawn on."""

import weakref
from typing import TYPE_CHECKING, Any, cast

from pycaretfolds.core.arguments import argument_error
from pycaretfolds.core.errors import import_extra

if TYPE_CHECKING:
    from matplotlib.axes import Axes as Axes
else:  # matplotlib loads only when something is drawn
    Axes = Any

WIDTH = 6.4
#: A figure grows to this many inches so that every model or predictor keeps its name.
TALLEST = 40.0
_MARGINS = 1.2
_LAYOUT = "compressed"
_PANEL_GAP = 0.06

# Axes from `offscreen_axes`, whose figure the first picture may still size.
_unsized: weakref.WeakSet[Axes] = weakref.WeakSet()


def matplotlib(module: str) -> Any:
    """Import a module of matplotlib, or say how to install it."""
    return import_extra(f"matplotlib.{module}", "plot")


def offscreen_axes() -> Axes:
    """Return axes that need neither pyplot nor a display, for servers, threads and scripts.

    The picture drawn on them sizes their figure. Save it with ``ax.figure.savefig(path)``.

    Examples
    --------
    >>> from pycaretfolds.plots import plot_predictions
    >>> plot_predictions([1, 2, 4], [1, 3, 4], ax=offscreen_axes()).get_xlabel()
    'Predicted'
    """
    figure = matplotlib("figure").Figure(layout=_LAYOUT)
    matplotlib("backends.backend_agg").FigureCanvasAgg(figure)
    ax: Axes = figure.add_subplot()
    _unsized.add(ax)
    return ax


def canvas(ax: Axes | None, width: float, height: float, grid: str = "") -> Axes:
    """Return the axes to draw on, ruled along the axes in `grid`. Only our figures are sized."""
    if ax is None:
        pyplot = matplotlib("pyplot")
        ax = cast(Axes, pyplot.figure(figsize=(width, height), layout=_LAYOUT).add_subplot())
    elif not isinstance(ax, matplotlib("axes").Axes):
        raise argument_error(
            "ax", "one matplotlib Axes", ax, " Make it with fig, ax = plt.subplots()."
        )
    elif ax in _unsized:
        _unsized.discard(ax)
        figure: Any = ax.figure
        figure.set_size_inches(width, height)
    ax.spines[["top", "right"]].set_visible(False)
    ax.tick_params(labelsize="small")
    ax.set_axisbelow(True)
    ax.grid(False)
    for name in grid:
        getattr(ax, f"{name}axis").grid(True, color="0.5", alpha=0.18, linewidth=0.6)
    return ax


def height_for(rows: float, tallest: float = 6.0) -> float:
    """Return the inches that suit this many rows: roomy while they are few, then tighter."""
    return _MARGINS + min(max(min(0.3 * rows, 3.6), 0.19 * rows, 0.9), tallest - _MARGINS)


def panels(ax: Axes, count: int) -> list[Axes]:
    """Divide `ax` into a row of child axes that share its y axis."""
    if count == 1:
        return [ax]
    ax.xaxis.set_visible(False)
    ax.spines["bottom"].set_visible(False)
    ax.grid(False)
    width = 1 / (count + (count - 1) * _PANEL_GAP)
    row = []
    for position in range(count):
        bounds = (position * width * (1 + _PANEL_GAP), 0, width, 1)
        panel = canvas(ax.inset_axes(bounds, sharey=ax, zorder=0), 0, 0, "y")
        panel.tick_params(axis="y", which="both", left=False, labelleft=False)
        panel.yaxis.get_offset_text().set_visible(False)
        row.append(panel)
    return row


def grid_of_panels(ax: Axes, count: int, columns: int) -> list[Axes]:
    """Divide `ax` into child axes with scales of their own, row by row."""
    if count == 1:
        return [ax]
    ax.set_axis_off()
    rows = -(-count // columns)
    # In a cell, the left and the bottom are for the labels, and the top is for the title.
    cells = ((position % columns, rows - 1 - position // columns) for position in range(count))
    bounds = (
        ((x + 0.16) / columns, (y + 0.16) / rows, 0.8 / columns, 0.72 / rows) for x, y in cells
    )
    return [canvas(ax.inset_axes(place), 0, 0) for place in bounds]
