"""Several models' scores on the same resamples, and their differences."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from pycaretfolds.core.arguments import argument_error, one_of, public
from pycaretfolds.plots import marks
from pycaretfolds.plots.canvas import TALLEST, WIDTH, Axes, canvas, height_for
from pycaretfolds.plots.labels import caption, counted, inches_for, legend, name_rows, shortened
from pycaretfolds.plots.results import reject_undefined
from pycaretfolds.training.comparison import Differences, Resamples

_USUAL_METRICS = ("RMSE", "ROC", "Accuracy", "logLoss")
_MOST_DOTS = 1000


@public
def plot_resamples(
    x: Resamples, *, metric: str | None = None, conf_level: float = 0.95, ax: Axes | None = None
) -> Axes:
    """Draw each model's scores over the resamples, and the confidence interval of their mean.

    The models keep their order, from the top. The intervals are those of caret's ``dotplot``.
    Resamples share training rows, so they are too narrow, in caret too.

    Parameters
    ----------
    x : result of ``resamples``
    metric : str, optional
        By default RMSE, ROC, Accuracy or logLoss, or else the first there is.
    conf_level : float, default 0.95
        The coverage of the interval for each mean.
    ax : matplotlib Axes, optional
        By default, those of a new pyplot figure.

    Examples
    --------
    >>> from pycaretfolds import kfoldLM, resamples
    >>> data = {"y": [1, 3, 2, 5, 4, 7, 6, 9], "x": range(8)}
    >>> fits = resamples({form: kfoldLM(data, 2, form, seed=1) for form in ("y ~ x", "y ~ 1")})
    >>> [label.get_text() for label in plot_resamples(fits).get_yticklabels()]
    ['y ~ x', 'y ~ 1']
    """
    if not isinstance(x, Resamples):
        raise argument_error("x", "a result of resamples", x)
    metric = _metric(metric, x.metrics)
    reject_undefined(x.scores(metric), metric)
    summary = x.summary(metric).statistics[metric]
    scores = x.scores(metric).to_numpy()
    _, lower, upper = x.intervals(metric, conf_level).to_numpy().T
    rows = np.arange(len(summary))
    ax = canvas(
        ax, WIDTH + max(inches_for(x.models) - 0.5, 0), height_for(1.4 * len(rows), TALLEST), "x"
    )
    entries = marks.boxes(ax, summary[["1st Qu.", "Median", "3rd Qu."]].to_numpy())
    shown = scores[marks.evenly(len(scores), _MOST_DOTS)]
    heights = rows + marks.jitter(len(shown))[:, None]
    size = 3.5 if len(shown) <= 30 else 2.2
    points = marks.dots(
        ax, shown.ravel(), heights.ravel(), "Resample", markersize=size, alpha=0.7, mew=0
    )
    look = {"color": marks.RED, "marker": "D", "markersize": 6, "mec": "white", "zorder": 4}
    means = marks.dots(ax, summary["Mean"].to_numpy(), rows, "Mean", **look)
    interval = f"{conf_level * 100:.5g}% interval"
    if len(known := np.flatnonzero(np.isfinite(lower))):
        style: dict[str, Any] = {"linewidth": 2, "label": interval, "zorder": 3.5}
        entries.insert(
            0, (ax.hlines(known, lower[known], upper[known], marks.RED, **style), interval)
        )
        ends, places = np.r_[lower[known], upper[known]], np.tile(known, 2)
        ax.vlines(ends, places - 0.14, places + 0.14, marks.RED, linewidth=1.5, zorder=3.5)
    name_rows(ax, summary.index.tolist())
    caption(ax, x=f"{metric} over {counted(len(scores), 'resample')}")
    which = "Resample" if len(shown) == len(scores) else f"{len(shown):,} of the resamples"
    legend(ax, [(means, "Mean"), *entries, (points, which)])
    return ax


@public
def plot_differences(
    x: Differences, *, metric: str | None = None, against: str | None = None, ax: Axes | None = None
) -> Axes:
    """Draw the mean difference between each pair of models, with its confidence interval.

    Resamples share training rows, so the intervals are too narrow, in caret too.

    Parameters
    ----------
    x : result of ``resamples(...).diff()``
    metric : str, optional
        By default RMSE, ROC, Accuracy or logLoss, or else the first there is.
    against : str, optional
        Draw only each other model less this one. The intervals stay those of ``x``.
    ax : matplotlib Axes, optional
        By default, those of a new pyplot figure.

    Examples
    --------
    >>> from pycaretfolds import kfoldLM, resamples
    >>> data = {"y": [1, 3, 2, 5, 4, 7, 6, 9], "x": range(8)}
    >>> fits = resamples({form: kfoldLM(data, 2, form, seed=1) for form in ("y ~ x", "y ~ 1")})
    >>> plot_differences(fits.diff()).get_xlabel()
    'Difference in RMSE'
    """
    if not isinstance(x, Differences):
        raise argument_error("x", "a result of resamples(...).diff()", x)
    metric = _metric(metric, list(x.difs))
    tests = x.statistics[x.statistics["metric"] == metric]
    reject_undefined(tests["estimate"], metric)
    pairs = tests[["model1", "model2"]].to_numpy(copy=True)
    values = tests[["lower", "estimate", "upper"]].to_numpy(copy=True)
    if against is not None:
        is_first = pairs[:, 0] == one_of("against", against, x.models)
        pairs[is_first], values[is_first] = pairs[is_first, ::-1], -values[is_first, ::-1]
        kept = np.flatnonzero(pairs[:, 1] == against)
        kept = kept[np.argsort(-values[kept, 1], stable=True)]
        pairs, values = pairs[kept], values[kept]
    ax = canvas(ax, WIDTH + 0.6, height_for(len(pairs), TALLEST), "x")
    ax.axvline(0, color=marks.INK, linewidth=0.8)
    lower, estimate, upper = values.T
    entries = []
    for rows, label, colour, fill in (
        (np.flatnonzero((lower > 0) | (upper < 0)), "Excludes 0", marks.BLUE, marks.BLUE),
        (np.flatnonzero((lower <= 0) & (upper >= 0)), "Includes 0", marks.GREY, "white"),
        (np.flatnonzero(np.isnan(lower)), "No interval", marks.RED, "white"),
    ):
        if len(rows):
            lines = ax.hlines(rows, lower[rows], upper[rows], colour, linewidth=1.5, label=label)
            points = marks.dots(
                ax, estimate[rows], rows, label, color=colour, mfc=fill, markersize=5
            )
            entries.append(((lines, points), label))
    short = dict(zip(x.models, shortened(x.models, 20), strict=True))
    name_rows(ax, [f"{short[first]} − {short[second]}" for first, second in pairs], 48)
    is_adjusted = x.adjustment != "none" and len(tests) > 1
    adjusted = f" ({x.adjustment.capitalize()}, {len(tests)} pairs)" if is_adjusted else ""
    caption(ax, f"Difference in {metric}", title=f"{x.confLevel * 100:.5g}% intervals{adjusted}")
    legend(ax, entries)
    return ax


def _metric(metric: str | None, metrics: Sequence[str]) -> str:
    if metric is None:
        return next((name for name in _USUAL_METRICS if name in metrics), metrics[0])
    return one_of("metric", metric, metrics)
