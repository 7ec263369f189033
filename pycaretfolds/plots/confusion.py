"""The confusion matrix."""

from __future__ import annotations

import numpy as np

from pycaretfolds.core.arguments import public
from pycaretfolds.core.arrays import FloatArray
from pycaretfolds.core.errors import InputError
from pycaretfolds.metrics.confusion import (
    ConfusionMatrix,
    ResampledConfusionMatrix,
    confusionMatrix,
)
from pycaretfolds.plots import marks
from pycaretfolds.plots.canvas import Axes, canvas, matplotlib
from pycaretfolds.plots.labels import caption, counted, inches_for
from pycaretfolds.plots.results import chosen_predictions
from pycaretfolds.training.train.result import Train

Matrix = ConfusionMatrix | ResampledConfusionMatrix

_ENTRIES = {"overall": "% of rows", "average": "Mean counts", "none": "Total counts"}
_FONT_SIZES = (5.5, 11.0)


@public
def plot_confusion(data: object, reference: object = None, *, ax: Axes | None = None) -> Axes:
    """Draw a confusion matrix as caret prints it, with predictions in rows.

    A cell's colour is its share of its column, the observed class, so that a rare class shows as
    clearly as a common one. The entries are written in where they fit.

    Parameters
    ----------
    data : result of ``confusionMatrix`` or ``train``, array-like or square table
        A model gives its chosen candidate's held-out predictions.
    reference : array-like, optional
        With a vector of predicted classes, the observed ones.
    ax : matplotlib Axes, optional
        By default, those of a new pyplot figure.

    Examples
    --------
    >>> plot_confusion(["no", "no", "yes", "yes"], ["no", "yes", "yes", "yes"]).get_title()
    'Accuracy 0.750'
    """
    matrix = _matrix(data, reference)
    table, cells = matrix.table, matrix.table.to_numpy(float)
    totals, classes = cells.sum(axis=0), table.index.tolist()
    shares = cells / np.where(totals > 0, totals, 1)
    side = float(np.clip(1.6 + 0.36 * len(cells), 3, 6.5))
    names = inches_for(classes)
    ax = canvas(ax, side + names + 1.3, side + 0.5 * names + 0.5)
    image = marks.heatmap(ax, shares, classes, classes, cmap="Blues", vmin=0, vmax=1, aspect=1)
    percent = matplotlib("ticker").PercentFormatter(1)
    marks.colour_scale(ax, image, "Share of the column", format=percent)
    _write_entries(ax, cells, shares)
    title = f"Accuracy {cells.trace() / cells.sum():.3f}"
    if isinstance(matrix, ResampledConfusionMatrix):
        title = f"{_ENTRIES[matrix.norm]}, {counted(matrix.B, 'resample')}; {title.lower()}"
    caption(ax, str(table.columns.name), str(table.index.name), title)
    return ax


def _matrix(data: object, reference: object) -> Matrix:
    if isinstance(data, Matrix | Train) and reference is not None:
        raise InputError("`reference` goes with a vector of predictions. Leave it out.")
    if isinstance(data, Matrix):
        return data
    if isinstance(data, Train):
        if not data.levels:
            raise InputError("A regression model has no confusion matrix. Use plot_predictions.")
        if data.confusion_counts is None:
            table = chosen_predictions(data)
            return confusionMatrix(table["pred"], table["obs"])
    return confusionMatrix(data, reference)


def _write_entries(ax: Axes, cells: FloatArray, shares: FloatArray) -> None:
    pattern = ",.1f" if (cells % 1).any() else ",.0f"
    room = min(ax.bbox.size) / ax.figure.dpi * 72 / len(cells)
    size = min(room / (0.7 * max(len(format(cells.max(), pattern)), 2.5)), _FONT_SIZES[1])
    if size < _FONT_SIZES[0]:
        return
    # In a large table, zeros would hide the few mistakes.
    for row, column in np.argwhere((cells > 0) | (len(cells) <= 5)):
        ax.text(
            column,
            row,
            "<0.1" if 0 < cells[row, column] < 0.05 else format(cells[row, column], pattern),
            color="white" if shares[row, column] > 0.6 else marks.INK,
            fontsize=size,
            ha="center",
            va="center_baseline",
            in_layout=False,
        )
