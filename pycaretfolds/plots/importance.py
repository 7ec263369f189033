"""Variable importance."""

from __future__ import annotations

import numpy as np

from pycaretfolds.core.arguments import argument_error, public, whole_number
from pycaretfolds.core.errors import InputError
from pycaretfolds.plots import marks
from pycaretfolds.plots.canvas import TALLEST, WIDTH, Axes, canvas, height_for
from pycaretfolds.plots.labels import caption, counted, legend, name_rows
from pycaretfolds.rbase.formatting import as_character
from pycaretfolds.training.train.importance import VarImp

_MOST_BARS_PER_ROW = 4


@public
def plot_importance(x: VarImp, top: int | None = 20, *, ax: Axes | None = None) -> Axes:
    """Draw the most important predictors, from the top down.

    With a column per class, each gets a bar, or a column of a heat map if there are over four.
    Columns that are all the same, as two classes' often are, are drawn once.

    Parameters
    ----------
    x : result of ``varImp``
    top : int or None, default 20
        How many predictors to draw; None draws them all.
    ax : matplotlib Axes, optional
        By default, those of a new pyplot figure.

    Examples
    --------
    >>> from pycaretfolds import train, trainControl, varImp
    >>> data = {"y": [1, 3, 2, 5, 4, 7], "x": range(6), "z": [1, 0, 0, 1, 1, 0]}
    >>> model = train("y ~ .", data, method="lm", trControl=trainControl("none"))
    >>> plot_importance(varImp(model), top=1).get_title()
    'lm: top 1 of 2 predictors'
    """
    if not isinstance(x, VarImp):
        raise argument_error("x", "a result of varImp", x, " Call plot_importance(varImp(model)).")
    table = x.ranked().iloc[: None if top is None else whole_number("top", top)]
    values = table.to_numpy()
    if not np.isfinite(values).any():
        raise InputError(
            "`x` has no importance to draw: scaling needs predictors that differ in it. "
            "Use varImp(model, scale=False)."
        )
    if (values == values[:, :1]).all():
        values = values[:, :1]
    names, classes = table.index.tolist(), list(map(as_character, table.columns))
    count = values.shape[1]
    if count > _MOST_BARS_PER_ROW:
        ax = canvas(ax, WIDTH, 0.5 + height_for(len(names), TALLEST))
        image = marks.heatmap(ax, values, names, classes, cmap="Blues")
        marks.colour_scale(ax, image, "Importance")
        caption(ax, x="Class")
    else:
        width = WIDTH if count > 1 else WIDTH - 1
        ax = canvas(ax, width, height_for(len(names) * (2 + count) / 3, TALLEST), "x")
        entries = []
        for column, (name, colour) in enumerate(zip(classes[:count], marks.PALETTE, strict=False)):
            rows = np.arange(len(names)) + 0.7 * ((column + 0.5) / count - 0.5)
            bars = marks.bars(ax, rows, 0, values[:, column], 0.7 / count, fc=colour, label=name)
            entries.append((bars, name))
        if count > 1:
            legend(ax, entries)
        name_rows(ax, names)
        caption(ax, x="Importance")
    which = f"top {len(names):,} of " if len(names) < len(x.importance) else ""
    caption(ax, title=f"{x.model}: {which}{counted(len(x.importance), 'predictor')}")
    return ax
