"""One model's scores, resample by resample."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import argument_error, one_of, public
from pycaretfolds.core.errors import InputError
from pycaretfolds.plots import marks
from pycaretfolds.plots.canvas import WIDTH, Axes, canvas, height_for
from pycaretfolds.plots.labels import caption, legend, name_rows
from pycaretfolds.plots.results import reject_undefined
from pycaretfolds.training.kfold_lm.result import KFoldLM
from pycaretfolds.training.train.result import Train

_MEANINGS = {"Rsquared": "squared correlation", "RsquaredTraditional": "1 − SSE/SST"}


@public
def plot_rsquared(fit: KFoldLM, *, metric: str = "Rsquared", ax: Axes | None = None) -> Axes:
    """Set each fold's training R² beside its held-out R². The gap between them is overfitting.

    One held-out row has no R², so with leave-one-out the pooled value is drawn in their place.

    Parameters
    ----------
    fit : result of ``kfoldLM``
    metric : {"Rsquared", "RsquaredTraditional"}, default "Rsquared"
        The held-out R²: caret's squared correlation, or 1 - SSE/SST.
    ax : matplotlib Axes, optional
        By default, those of a new pyplot figure.

    Examples
    --------
    >>> from pycaretfolds import kfoldLM
    >>> fit = kfoldLM({"y": [1, 3, 2, 5, 4, 7, 6, 9], "x": range(8)}, 2, seed=1)
    >>> plot_rsquared(fit).get_xlabel()
    'R² (held out: squared correlation)'
    """
    if not isinstance(fit, KFoldLM):
        raise argument_error("fit", "a result of kfoldLM", fit)
    meaning = _MEANINGS[one_of("metric", metric, _MEANINGS)]
    reject_undefined(fit.resample[["TrainRsquared", metric]], "R²")
    ax, shown = _resample_rows(ax, fit.resample)
    rows, training, held = np.arange(len(shown)), shown["TrainRsquared"], shown[metric]
    ax.hlines(
        rows,
        training,
        held,
        "0.8",
        linewidth=1.5 if len(rows) <= marks.MANY_ROWS else 0.5,
        zorder=1,
    )
    entries = _with_mean(ax, fit.resample["TrainRsquared"], shown, "Training", marks.GREY, "s")
    if np.isfinite(fit.resample[metric]).any():
        entries += _with_mean(ax, fit.resample[metric], shown, "Held out", marks.BLUE)
    entries += _pooled(ax, fit.pooled[metric].iloc[0])
    caption(ax, x=f"R² (held out: {meaning})")
    legend(ax, entries)
    return ax


@public
def plot_scores(
    model: Train | KFoldLM, *, metric: str | None = None, ax: Axes | None = None
) -> Axes:
    """Draw a model's held-out score on each resample, and their mean.

    Parameters
    ----------
    model : result of ``train`` or ``kfoldLM``
        Of a tuned model, the chosen candidate is drawn.
    metric : str, optional
        By default, the one the model was chosen by, or RMSE.
    ax : matplotlib Axes, optional
        By default, those of a new pyplot figure.

    Examples
    --------
    >>> from pycaretfolds import kfoldLM
    >>> fit = kfoldLM({"y": [1, 3, 2, 5, 4, 7, 6, 9], "x": range(8)}, 2, seed=1)
    >>> plot_scores(fit, metric="MAE").get_xlabel()
    'MAE'
    """
    if isinstance(model, KFoldLM):
        table, metric = model.resample, one_of("metric", metric or "RMSE", model.HELD_OUT)
    elif not isinstance(model, Train):
        raise argument_error("model", "a result of train or kfoldLM", model)
    elif model.resample is None:
        raise InputError(
            '`model` has no scores per resample: LOOCV, method="none" and returnResamp="none" '
            "keep none. Train it with another scheme."
        )
    else:
        table = model.chosen_rows(model.resample)
        metric = one_of("metric", metric or model.metric, model.perfNames)
    reject_undefined(table[metric], metric)
    ax, shown = _resample_rows(ax, table)
    legend(ax, _with_mean(ax, table[metric], shown, "Held out", marks.BLUE))
    caption(ax, x=metric)
    return ax


def _resample_rows(ax: Axes | None, table: pd.DataFrame) -> tuple[Axes, pd.DataFrame]:
    shown = table.iloc[marks.evenly(len(table), marks.MOST_RESAMPLES)]
    ax = canvas(ax, WIDTH, height_for(len(shown)), "x")
    name_rows(ax, shown["Resample"].tolist())
    caption(ax, title=marks.resamples_title(len(table)))
    return ax, shown


def _with_mean(
    ax: Axes, scores: pd.Series, shown: pd.DataFrame, label: str, colour: str, marker: str = "o"
) -> list[tuple[Any, str]]:
    """Draw the scores of the resamples shown, and the mean of all."""
    values, mean = shown[scores.name].to_numpy(), scores.mean()
    points = marks.dots(ax, values, np.arange(len(values)), label, color=colour, marker=marker)
    line = ax.axvline(mean, color=colour, linewidth=1, linestyle="--", label=f"{label} mean")
    return [(points, label), (line, f"{label}, mean {mean:#.3g}")]


def _pooled(ax: Axes, value: float) -> list[tuple[Any, str]]:
    if np.isnan(value):
        return []
    line = ax.axvline(value, color=marks.RED, linewidth=1.2, linestyle=":", label="Pooled")
    return [(line, f"Held out, pooled {value:#.3g}")]
