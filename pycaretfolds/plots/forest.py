"""A random forest's error by trees, and its own measures of importance."""

from __future__ import annotations

import numpy as np

from pycaretfolds.core.arguments import argument_error, flag, public, whole_number
from pycaretfolds.models.forest.result import RandomForestFit
from pycaretfolds.plots import marks
from pycaretfolds.plots.canvas import TALLEST, WIDTH, Axes, canvas, height_for
from pycaretfolds.plots.labels import caption, counted, inches_for, legend, name_rows
from pycaretfolds.rbase.formatting import as_character

_PANEL_WIDTH = 3.4


@public
def plot_forest(x: RandomForestFit, *, main: str | None = None, ax: Axes | None = None) -> Axes:
    """Draw the out-of-bag error as trees are added: for all rows, and within each class.

    Parameters
    ----------
    x : RandomForestFit
        A result of ``randomForest``.
    main : str, optional
        The title.

    Examples
    --------
    >>> from pycaretfolds import randomForest
    >>> forest = randomForest("y ~ x", {"y": list("aabb") * 3, "x": range(12)}, ntree=9)
    >>> [line.get_label() for line in plot_forest(forest).lines]
    ['All rows', 'a', 'b']
    """
    _check(x)
    ax, trees = canvas(ax, WIDTH, 4, "y"), np.arange(1, x.ntree + 1)
    overall, *by_class = x.err_rate.to_numpy().T if x.classes else [x.mse]
    marker = "o" if x.ntree == 1 else ""
    (line,) = ax.plot(
        trees, overall, c=marks.INK, lw=1.8, marker=marker, label="All rows", zorder=3
    )
    entries, has_colours = [(line, "All rows")], len(by_class) <= len(marks.PALETTE)
    for position, errors in enumerate(by_class):
        name = as_character(x.classes[position])
        colour = marks.PALETTE[position] if has_colours else marks.GREY
        (line,) = ax.plot(trees, errors, c=colour, lw=1, marker=marker, label=name)
        if has_colours or not position:
            entries.append((line, name if has_colours else "Each class"))
    if by_class:
        legend(ax, entries)
    ax.locator_params("x", integer=True)
    caption(ax, "Trees", f"Out-of-bag {'error rate' if by_class else 'mean squared error'}", main)
    return ax


@public
def varImpPlot(
    x: RandomForestFit,
    sort: bool = True,
    n_var: int = 30,
    type: int | None = None,
    class_: object = None,
    scale: bool = True,
    main: str | None = None,
    *,
    ax: Axes | None = None,
) -> Axes:
    """Draw ``importance(x, type, class_, scale)`` for all rows, as R's ``varImpPlot`` does.

    Each measure ranks its own top ``n_var`` predictors. Two measures are drawn as ``child_axes``.

    Parameters
    ----------
    sort : bool, default True
        Put the most important predictor on top.
    main : str, optional
        The title.

    Examples
    --------
    >>> from pycaretfolds import randomForest
    >>> forest = randomForest("y ~ .", {"y": range(12), "x": range(12), "z": [0, 1] * 6}, ntree=9)
    >>> varImpPlot(forest).get_xlabel()
    'IncNodePurity'
    """
    _check(x)
    table = x.importance_table(type, class_, scale).iloc[:, -2:]
    shown, count = min(whole_number("n_var", n_var), len(table)), table.shape[1]
    margin = 0.5 + inches_for(table.index.tolist())  # each panel has its own names on its left
    ax = canvas(ax, count * (margin + _PANEL_WIDTH), height_for(shown, TALLEST))
    if count > 1:
        ax.set_axis_off()
    for position, (name, values) in enumerate(table.items()):
        share = _PANEL_WIDTH / (margin + _PANEL_WIDTH)
        bounds = ((position + 1 - share) / count, 0.12, share / count, 0.88)
        panel = canvas(ax.inset_axes(bounds) if count > 1 else ax, 0, 0, "y")
        ranked = (
            values.sort_values(ascending=False, kind="stable") if flag("sort", sort) else values
        )
        marks.dots(panel, ranked.iloc[:shown], np.arange(shown), as_character(name))
        panel.update_datalim([(0, 0)])
        panel.autoscale_view()
        name_rows(panel, ranked.index[:shown].tolist())
        caption(panel, x=as_character(name))
    which = f"Top {shown:,} of {counted(len(table), 'predictor')}" if shown < len(table) else None
    caption(ax, title=main or which)
    return ax


def _check(x: object) -> None:
    if not isinstance(x, RandomForestFit):
        advice = " For a result of train, pass its finalModel."
        raise argument_error("x", "a result of randomForest", type(x).__name__, advice)
