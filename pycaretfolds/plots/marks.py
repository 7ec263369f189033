"""Colours, and the marks that several pictures share."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from pycaretfolds.core.arrays import Array, FloatArray, IntArray
from pycaretfolds.plots.canvas import Axes, matplotlib
from pycaretfolds.plots.labels import name_ticks

#: Okabe and Ito's colours, which readers with colour blindness can tell apart.
PALETTE = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#F0E442", "#555555")
BLUE, PALE_BLUE, RED, INK, GREY = PALETTE[0], "#C4DEEE", PALETTE[5], "#222222", "#8C8C8C"
#: Past this many, each resample would get less than two pixels.
MOST_RESAMPLES = 200
#: Past this many rows, marks are drawn finer.
MANY_ROWS = 40
_MOST_VERTICES = 5000
# Its multiples spread evenly over an interval, with no random draw.
_GOLDEN_RATIO = (1 + 5**0.5) / 2


def evenly(count: int, most: int) -> IntArray:
    """Pick at most `most` of `count` positions, evenly spaced from the first to the last."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.intp)


def jitter(count: int) -> FloatArray:
    """Return shifts that spread points over the height of a row, so that ties stay visible."""
    return np.asarray(0.48 * ((np.arange(count) * _GOLDEN_RATIO + 0.5) % 1 - 0.5))


def resamples_title(count: int) -> str | None:
    """Say so when only some resamples are drawn."""
    return f"{MOST_RESAMPLES} of {count:,} resamples" if count > MOST_RESAMPLES else None


def dots(ax: Axes, x: Any, y: Any, label: str, **style: Any) -> Any:
    """Draw markers with no line, the smaller the more there are."""
    size = float(np.clip(20 / max(np.size(x), 1) ** 0.4, 2.5, 5.5))
    look: dict[str, Any] = {"color": BLUE, "marker": "o", "markersize": size, "linestyle": "none"}
    return ax.plot(x, y, label=label, **look | style)[0]


def smooth(ax: Axes, x: FloatArray, y: FloatArray, robust: bool = True) -> None:
    """Draw R's lowess through the complete pairs, if there are enough."""
    from statsmodels.nonparametric.smoothers_lowess import lowess

    known = ~(np.isnan(x) | np.isnan(y))
    x, y = x[known], y[known]
    if len(x) > 2 and np.ptp(x) > 1e-10 * np.abs(x).max():
        with np.errstate(all="ignore"):
            line = lowess(y, x, it=3 if robust else 0, delta=0.01 * np.ptp(x))
        ax.plot(
            *line[evenly(len(line), _MOST_VERTICES)].T, color=RED, linewidth=1.2, label="Smooth"
        )


def bars(ax: Axes, rows: Array, starts: Any, stops: Any, height: float, **style: Any) -> Any:
    """Draw horizontal bars as one artist, which is many times quicker than one each."""
    left, right, top, bottom = np.broadcast_arrays(
        starts, stops, rows - height / 2, rows + height / 2
    )
    corners = np.array([(left, top), (right, top), (right, bottom), (left, bottom)], float)
    shapes = matplotlib("collections").PolyCollection(
        corners.transpose(2, 0, 1), linewidths=0, **style
    )
    if np.ndim(starts) == 0:  # bars that stand on a base line get no margin there
        shapes.sticky_edges.x.append(starts)
    ax.add_collection(shapes)
    ax.autoscale_view()
    return shapes


def boxes(ax: Axes, quartiles: FloatArray, colours: Any = PALE_BLUE) -> list[tuple[Any, str]]:
    """Draw each row's lower quartile, median and upper quartile. Return their legend entries."""
    rows, (lower, median, upper) = np.arange(len(quartiles)), quartiles.T
    box = bars(ax, rows, lower, upper, 0.64, facecolors=colours, label="Middle half", zorder=2)
    ax.vlines(median, rows - 0.32, rows + 0.32, INK, linewidth=1.5, label="Median", zorder=3)
    tick = matplotlib("lines").Line2D([], [], color=INK, marker="|", ls="none", ms=9, mew=1.5)
    swatch = matplotlib("patches").Patch(facecolor=box.get_facecolor()[-1])
    return [(tick, "Median"), (swatch, "Middle half")]


def colour_scale(ax: Axes, artist: Any, label: str, **options: Any) -> None:
    """Explain an artist's colours beside the axes."""
    scale = ax.figure.colorbar(artist, ax=ax, fraction=0.04, pad=0.03, aspect=25, **options)
    scale.set_label(label, fontsize="small")
    scale.ax.tick_params(labelsize="small")
    scale.ax.spines[:].set_visible(False)


def heatmap(
    ax: Axes, cells: Array, rows: Sequence[object], columns: Sequence[object], **style: Any
) -> Any:
    """Draw a table as coloured cells, with its first row on top."""
    image = ax.imshow(cells, origin="upper", **{"aspect": "auto", **style})
    name_ticks(ax.yaxis, rows)
    name_ticks(ax.xaxis, columns)
    ax.grid(False)
    ax.spines[:].set(visible=True, color="0.8")
    return image
