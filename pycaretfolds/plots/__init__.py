"""Pictures of results. Each takes `ax=None` and returns its axes; matplotlib loads on first use."""

from pycaretfolds.plots.balance import plot_folds as plot_folds
from pycaretfolds.plots.canvas import offscreen_axes as offscreen_axes
from pycaretfolds.plots.comparison import plot_differences as plot_differences
from pycaretfolds.plots.comparison import plot_resamples as plot_resamples
from pycaretfolds.plots.confusion import plot_confusion as plot_confusion
from pycaretfolds.plots.diagnostics import plot_diagnostics as plot_diagnostics
from pycaretfolds.plots.dispatch import picture_format as picture_format
from pycaretfolds.plots.dispatch import plot as plot
from pycaretfolds.plots.dispatch import save_plot as save_plot
from pycaretfolds.plots.elimination import plot_rfe as plot_rfe
from pycaretfolds.plots.features import featurePlot as featurePlot
from pycaretfolds.plots.forest import plot_forest as plot_forest
from pycaretfolds.plots.forest import varImpPlot as varImpPlot
from pycaretfolds.plots.importance import plot_importance as plot_importance
from pycaretfolds.plots.penalties import plot_cv_curve as plot_cv_curve
from pycaretfolds.plots.penalties import plot_path as plot_path
from pycaretfolds.plots.predictions import plot_predictions as plot_predictions
from pycaretfolds.plots.roc import plot_roc as plot_roc
from pycaretfolds.plots.scores import plot_rsquared as plot_rsquared
from pycaretfolds.plots.scores import plot_scores as plot_scores
from pycaretfolds.plots.trees import plot_boosting as plot_boosting
from pycaretfolds.plots.trees import plot_tree as plot_tree
from pycaretfolds.plots.tuning import plot_tuning as plot_tuning
