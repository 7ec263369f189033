"""Observed against predicted values."""

from __future__ import annotations

import numpy as np

from pycaretfolds.core.arguments import argument_error, public
from pycaretfolds.core.arrays import FloatArray
from pycaretfolds.core.errors import InputError
from pycaretfolds.core.tables import as_floats, kind_of
from pycaretfolds.metrics.labels import paired
from pycaretfolds.metrics.summaries import postResample
from pycaretfolds.plots import marks
from pycaretfolds.plots.canvas import Axes, canvas, matplotlib
from pycaretfolds.plots.labels import caption, counted
from pycaretfolds.plots.results import chosen_predictions
from pycaretfolds.training.kfold_lm.result import KFoldLM
from pycaretfolds.training.train.result import Train

MOST_POINTS = 20_000
_BINS = 100


@public
def plot_predictions(pred: object, obs: object = None, *, ax: Axes | None = None) -> Axes:
    """Draw observed against predicted values, around the line on which they are equal.

    More than 20,000 points are counted in bins. The title scores all the points at once, so it
    differs from a mean over resamples.

    Parameters
    ----------
    pred : result of ``kfoldLM`` or ``train``, or array-like
        A model gives its held-out predictions; ``train`` keeps them with ``savePredictions``.
    obs : array-like, optional
        With a vector of predictions, the observed values. Incomplete pairs are left out.
    ax : matplotlib Axes, optional
        By default, those of a new pyplot figure.

    Examples
    --------
    >>> plot_predictions([1, 2, 4], [1, 3, 4]).get_title()
    '3 predictions: RMSE 0.577, R² 0.862'
    """
    x, y = _pairs(pred, obs)
    low, high = min(x.min(), y.min()), max(x.max(), y.max())
    margin = 0.04 * ((high - low) or abs(high) or 1)
    limits = (low - margin, high + margin)
    is_binned = len(x) > MOST_POINTS
    ax = canvas(ax, 5.4 if is_binned else 4.7, 4.7)
    if is_binned:
        _bins(ax, x, y, limits)
    else:
        opacity = float(np.clip(12 / np.sqrt(len(x)), 0.12, 0.9))
        size = float(np.clip(12 / len(x) ** 0.16, 3, 6))
        marks.dots(ax, x, y, "Predictions", alpha=opacity, markersize=size, markeredgewidth=0)
    ax.plot(limits, limits, color=marks.RED, linewidth=1, linestyle="--", label="Equal")
    ax.set(xlim=limits, ylim=limits, aspect="equal")
    scores = postResample(x, y)
    rsquared = "" if np.isnan(scores["Rsquared"]) else f", R² {scores['Rsquared']:.3f}"
    noun = "held-out prediction" if obs is None else "prediction"
    title = f"{counted(len(x), noun)}: RMSE {scores['RMSE']:.3g}{rsquared}"
    caption(ax, "Predicted", "Observed", title)
    return ax


def _pairs(pred: object, obs: object) -> tuple[FloatArray, FloatArray]:
    if isinstance(pred, KFoldLM | Train):
        if obs is not None:
            raise InputError("`obs` goes with a vector of predictions; a model has its own.")
        table = pred.pred if isinstance(pred, KFoldLM) else chosen_predictions(pred)
        pred, obs = table["pred"], table["obs"]
    elif obs is None:
        raise argument_error("pred", "a result of kfoldLM or train, unless `obs` is given", pred)
    columns = dict(zip(("pred", "obs"), paired(pred, obs, ("pred", "obs")), strict=True))
    for name, column in columns.items():
        if kind_of(column, name) not in ("number", "logical"):
            raise InputError(f"`{name}` must hold numbers. For classes, use plot_confusion.")
    x, y = map(as_floats, columns.values())
    is_complete = ~(np.isnan(x) | np.isnan(y))
    if not is_complete.any():
        raise InputError("There is nothing to draw: every pair has a missing value.")
    if np.isinf(x).any() or np.isinf(y).any():
        raise InputError("An infinite value cannot be drawn. Drop those pairs, and pass the rest.")
    return x[is_complete], y[is_complete]


def _bins(ax: Axes, x: FloatArray, y: FloatArray, limits: tuple[float, float]) -> None:
    low, high = limits
    column, row = (((values - low) * (_BINS / (high - low))).astype(np.intp) for values in (x, y))
    counts = np.bincount(row * _BINS + column, minlength=_BINS**2).reshape(_BINS, _BINS)
    colors = matplotlib("colors")
    image = ax.imshow(
        np.ma.masked_equal(counts, 0),
        cmap=colors.LinearSegmentedColormap.from_list("", ["#A5CDE6", marks.BLUE, "#04182B"]),
        norm=colors.LogNorm(1, max(counts.max(), 10)),
        origin="lower",
        extent=(low, high, low, high),
        interpolation="nearest",
    )
    marks.colour_scale(ax, image, "Predictions per bin", format="{x:,.0f}")
