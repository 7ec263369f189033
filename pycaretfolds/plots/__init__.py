"""Pictures of results. Each takes `ax=None` and returns its axes; matplotlib loads on first use."""

from pycaretfolds.plots.balance import plot_folds
from pycaretfolds.plots.canvas import offscreen_axes
from pycaretfolds.plots.comparison import plot_differences, plot_resamples
from pycaretfolds.plots.confusion import plot_confusion
from pycaretfolds.plots.diagnostics import plot_diagnostics
from pycaretfolds.plots.dispatch import picture_format, plot, save_plot
from pycaretfolds.plots.importance import plot_importance
from pycaretfolds.plots.predictions import plot_predictions
from pycaretfolds.plots.scores import plot_rsquared, plot_scores
from pycaretfolds.plots.tuning import plot_tuning

__all__ = [
    "offscreen_axes",
    "picture_format",
    "plot",
    "plot_confusion",
    "plot_diagnostics",
    "plot_differences",
    "plot_folds",
    "plot_importance",
    "plot_predictions",
    "plot_resamples",
    "plot_rsquared",
    "plot_scores",
    "plot_tuning",
    "save_plot",
]
