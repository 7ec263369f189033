"""An rpart tree, and a boosted model's error by its number of trees."""

from __future__ import annotations

import textwrap
from typing import Any

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import argument_error, public, whole_number
from pycaretfolds.core.arrays import FloatArray
from pycaretfolds.models.boosting.result import GbmModel
from pycaretfolds.models.rpart.result import RpartTree
from pycaretfolds.models.rpart.tables import LEAF, condition_of
from pycaretfolds.plots import marks
from pycaretfolds.plots.canvas import WIDTH, Axes, canvas, matplotlib
from pycaretfolds.plots.labels import caption, counted, legend, shortened

# The inches that a leaf and a level take at the full font size, and the characters on a line.
_LEAF_WIDTH, _LEVEL_HEIGHT, _FONT, _LETTERS = 1.0, 1.25, 8.0, 14
_MOST_LEAVES = 128
_AS_WRITTEN: dict[str, Any] = {"parse_math": False, "usetex": False, "ha": "center"}


@public
def plot_tree(x: RpartTree, leaves: int = 24, *, ax: Axes | None = None) -> Axes:
    """Draw a tree from the top down, with each node's prediction and its number of rows.

    A class comes with its probability. The deeper a node's colour, the likelier its class or the
    higher its value.

    Parameters
    ----------
    x : result of ``rpart``, or the ``finalModel`` of "rpart" or "rpart2"
    leaves : int, default 24
        A larger tree is pruned to at most this many, up to 128, and the title says so.
    ax : matplotlib Axes, optional
        By default, those of a new pyplot figure.

    Examples
    --------
    >>> from pycaretfolds import rpart
    >>> plot_tree(rpart("y ~ x", {"x": range(60), "y": range(60)}, xval=0), 2).get_title()
    'y: pruned to 2 of 4 leaves'
    """
    if not isinstance(x, RpartTree):
        raise argument_error("x", "a tree from rpart", type(x).__name__)
    fitting = x.cptable[x.cptable["nsplit"] < whole_number("leaves", leaves, 1, _MOST_LEAVES)]
    fit = x.prune(fitting["CP"].iloc[-1])
    frame, nodes = fit.frame, fit.tree.in_rs_order()[0]
    places = _places(frame["var"].to_dict())
    count, levels = int(frame["var"].eq(LEAF).sum()), int(frame.index.max()).bit_length()
    ax = canvas(ax, max(count * _LEAF_WIDTH, 3) + 0.3, levels * _LEVEL_HEIGHT)
    ax.set(xlim=(-0.55, count - 0.45), ylim=(levels - 0.7, -0.3))
    ax.set_axis_off()
    inches = np.divide(ax.bbox.size, ax.figure.dpi) / (count * _LEAF_WIDTH, levels * _LEVEL_HEIGHT)
    size = _FONT * min(1.0, inches.min() / 0.75)
    plain = {"fontsize": size, "color": marks.INK, **_AS_WRITTEN}
    on_white = {"va": "center", "bbox": {"fc": "white", "ec": "none", "pad": size / 8}, **plain}
    boxes = zip(frame.index, nodes, frame["var"], _summaries(fit), _colours(fit), strict=True)
    for number, node, column, text, colour in boxes:
        across, down = places[number]
        box = {"boxstyle": "round,pad=0.3", "fc": colour, "ec": marks.GREY, "lw": 0.6}
        ax.text(across, down, text, va="center", bbox=box, gid=f"node {number}", **plain)
        if column != LEAF:
            name = shortened([column], 2 * _LETTERS - 2)[0]
            ax.text(across, down + 0.27, name, fontweight="bold", zorder=4, **on_white)
        if number > 1:
            start, fork = places[number // 2][0], down - 0.6
            path = [start, start, across, across], [down - 1, fork, fork, down]
            ax.plot(*path, color=marks.GREY, linewidth=0.8)
            ax.text(across, down - 0.37, _condition(fit, node), **on_white)
    total = int(x.frame["var"].eq(LEAF).sum())
    pruned = f": pruned to {count} of {total:,} leaves" if count < total else ""
    caption(ax, title=fit.schema.source.response + pruned)
    return ax


def _places(columns: dict[Any, str]) -> dict[int, tuple[float, int]]:
    """Spread the leaves evenly, and put each other node midway above its children."""
    leaves = [number for number, column in columns.items() if column == LEAF]
    across = {number: float(place) for place, number in enumerate(leaves)}
    for number in sorted(columns.keys() - across.keys(), reverse=True):
        across[number] = (across[2 * number] + across[2 * number + 1]) / 2
    return {number: (place, int(number).bit_length() - 1) for number, place in across.items()}


def _condition(fit: RpartTree, node: int) -> str:
    sign, values = condition_of(fit.tree, fit.schema, node, digits=5)
    if sign != "=":
        return f"{'≥' if sign == '>=' else '<'} {values[0]}"
    text = ", ".join(shortened(values, _LETTERS - 1))
    if len(lines := textwrap.wrap(text, _LETTERS)) <= 2:
        return "\n".join(lines)
    return f"{shortened(values, _LETTERS)[0]}\nand {len(values) - 1:,} more"


def _summaries(fit: RpartTree) -> list[str]:
    frame, classes = fit.frame, fit.schema.classes
    if classes is None:
        values = [
            f"{value:,.0f}" if 1e3 <= abs(value) < 1e9 else f"{value:.3g}"
            for value in frame["yval"]
        ]
        return [
            f"{value}\n{counted(rows, 'row')}"
            for value, rows in zip(values, frame["n"], strict=True)
        ]
    names = dict(zip(classes.levels, shortened(classes.levels, _LETTERS - 1), strict=True))
    parts = zip(frame["yval"], _certainties(fit), frame["n"], strict=True)
    return [f"{names[label]}\n{share:.0%} of {rows:,}" for label, share, rows in parts]


def _certainties(fit: RpartTree) -> FloatArray:
    chosen = fit.yprob.columns.get_indexer(pd.Index(fit.frame["yval"]))
    return np.asarray(fit.yprob.to_numpy()[np.arange(len(chosen)), chosen])


def _colours(fit: RpartTree) -> FloatArray:
    """Mix each node's hue with white, which keeps its text readable."""
    as_rgb, values = matplotlib("colors").to_rgba_array, fit.frame["yval"]
    if fit.schema.classes is None:
        hues, depths = [marks.BLUE], (values - values.min()).to_numpy() / (np.ptp(values) or 1)
    else:
        codes = fit.yprob.columns.get_indexer(pd.Index(values))
        hues = [marks.PALETTE[code % len(marks.PALETTE)] for code in codes]
        depths = _certainties(fit) ** 2
    return np.asarray(1 - (0.06 + 0.5 * depths[:, None]) * (1 - as_rgb(hues)[:, :3]))


@public
def plot_boosting(x: GbmModel, *, ax: Axes | None = None) -> Axes:
    """Draw a boosted model's errors by its number of trees, and mark the best, as ``gbm.perf``.

    Parameters
    ----------
    x : GbmModel
        A result of ``gbm``.

    Examples
    --------
    >>> from pycaretfolds import gbm
    >>> plot_boosting(gbm("y ~ x", data={"x": range(60), "y": range(60)})).get_ylabel()
    'Squared error'
    """
    if not isinstance(x, GbmModel):
        raise argument_error("x", "a model from gbm", type(x).__name__)
    ax, entries = canvas(ax, WIDTH, 3.8, "y"), []
    curves = {"Training": x.train_error, "Test": x.valid_error, "Cross-validation": x.cv_error}
    for (name, errors), colour in zip(curves.items(), marks.PALETTE, strict=False):
        if errors is not None:
            entries.append((ax.plot(errors.index, errors, color=colour, label=name)[0], name))
    if len(entries) > 1:
        best = ax.axvline(x.best_n_trees, color=marks.GREY, linestyle="--", linewidth=1)
        legend(ax, [*entries, (best, f"Best: {counted(x.best_n_trees, 'tree')}")])
    measure = f"{x.distribution.capitalize()} deviance"
    caption(ax, "Trees", "Squared error" if x.distribution == "gaussian" else measure)
    return ax
