"""The picture that suits a result, on axes or in a file."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from typing import Any

from pycaretfolds.core.arguments import reject_unknown
from pycaretfolds.core.errors import InputError, quote_list
from pycaretfolds.files.opening import FilePath, as_path
from pycaretfolds.files.writing import replacing
from pycaretfolds.models.boosting.result import GbmModel
from pycaretfolds.models.forest.result import RandomForestFit
from pycaretfolds.models.glmnet.cv_result import CrossValidatedPath
from pycaretfolds.models.glmnet.result import ElasticNetPath
from pycaretfolds.models.rpart.result import RpartTree
from pycaretfolds.plots.balance import plot_folds
from pycaretfolds.plots.canvas import Axes, matplotlib, offscreen_axes
from pycaretfolds.plots.comparison import plot_differences, plot_resamples
from pycaretfolds.plots.confusion import Matrix, plot_confusion
from pycaretfolds.plots.diagnostics import plot_diagnostics
from pycaretfolds.plots.elimination import plot_rfe
from pycaretfolds.plots.forest import plot_forest
from pycaretfolds.plots.importance import plot_importance
from pycaretfolds.plots.penalties import plot_cv_curve, plot_path
from pycaretfolds.plots.predictions import plot_predictions
from pycaretfolds.plots.roc import holds_curves, plot_roc
from pycaretfolds.plots.scores import plot_rsquared, plot_scores
from pycaretfolds.plots.trees import plot_boosting, plot_tree
from pycaretfolds.plots.tuning import plot_tuning
from pycaretfolds.resampling.folds import Folds, TimeSlices
from pycaretfolds.resampling.rows import Rows
from pycaretfolds.stats.fitted import FittedModel
from pycaretfolds.training.comparison import Differences, Resamples
from pycaretfolds.training.kfold_lm.result import KFoldLM
from pycaretfolds.training.rfe.result import RFE
from pycaretfolds.training.train.importance import VarImp, varImp
from pycaretfolds.training.train.result import Train

FORMATS = ("png", "pdf", "svg", "jpg", "jpeg", "tif", "tiff", "webp")
_DOTS_PER_INCH = 200
_PICTURES: tuple[tuple[Any, Callable[..., Axes]], ...] = (
    (Folds | TimeSlices | Rows, plot_folds),
    (FittedModel, plot_diagnostics),
    (RFE, plot_rfe),
    (RandomForestFit, plot_forest),
    (RpartTree, plot_tree),
    (GbmModel, plot_boosting),
    (ElasticNetPath, plot_path),
    (CrossValidatedPath, plot_cv_curve),
    (Resamples, plot_resamples),
    (Differences, plot_differences),
    (VarImp, plot_importance),
    (Matrix, plot_confusion),
)


def plot(result: object, y: object = None, *, ax: Axes | None = None, **options: Any) -> Axes:
    """Draw the picture that suits a result, as R's ``plot`` does.

    A tuned model gets its tuning profile. With one candidate it gets the first of these that it
    has: its confusion matrix, its saved predictions, its scores per resample, its importances.
    ``kfoldLM`` gets its R² per fold, or its predictions if no fold has an R².

    Parameters
    ----------
    result
        From a splitter, ``lm``, ``glm``, ``kfoldLM``, ``train``, ``rfe``, ``resamples``, ``diff``,
        ``rpart``, ``randomForest``, ``gbm``, ``glmnet``, ``cv_glmnet``, ``roc``, ``varImp`` or
        ``confusionMatrix``.
    y : array-like, optional
        The outcome, which folds need. For an ``lm`` or a ``glm`` it is ``which``, as in R.
    ax : matplotlib Axes, optional
        By default, those of a new pyplot figure.
    **options
        Arguments of the picture, such as ``metric`` or ``top``.

    Examples
    --------
    >>> from pycaretfolds import confusionMatrix
    >>> plot(confusionMatrix(["a", "b", "b"], ["a", "b", "a"])).get_xlabel()
    'Reference'
    """
    draw = _picture(result, "metric" in options)
    if draw is plot_folds:
        if y is None:
            raise InputError("Folds are drawn against the outcome. Pass it too: plot(folds, y).")
        options["y"] = y
    elif y is not None and draw is plot_diagnostics:
        options["which"] = y
    elif y is not None and draw is plot_path:
        options["xvar"] = y
    elif y is not None:
        raise InputError("`y` goes with folds only. Pass other arguments by name, as in top=10.")
    reject_unknown(draw.__name__, options, inspect.signature(draw).parameters)
    if draw is plot_importance and isinstance(result, Train):
        result = varImp(result, scale=False)
    return draw(result, ax=ax, **options)


def _picture(result: object, has_metric: bool) -> Callable[..., Axes]:
    if isinstance(result, KFoldLM):
        has_rsquared = has_metric or result.resample["Rsquared"].notna().any()
        return plot_rsquared if has_rsquared else plot_predictions
    if isinstance(result, Train):
        has_pred = result.pred is not None
        if len(result.results) > 1:
            return plot_tuning
        if has_metric:
            return plot_scores
        if result.levels and (has_pred or result.confusion_counts is not None):
            return plot_confusion
        if has_pred:
            return plot_predictions
        return plot_importance if result.resample is None else plot_scores
    if holds_curves(result):
        return plot_roc
    for kinds, draw in _PICTURES:
        if isinstance(result, kinds):
            return draw
    raise InputError(
        "`result` must be from a splitter, lm, glm, kfoldLM, train, rfe, resamples, diff, rpart, "
        "randomForest, gbm, glmnet, cv_glmnet, roc, varImp or confusionMatrix, but its type is "
        f"{type(result).__name__}."
    )


def picture_format(path: FilePath) -> str:
    """Return the format that ``save_plot`` would write, or raise as it would.

    Call it before long work, so that a wrong extension or a missing matplotlib fails early.

    Parameters
    ----------
    path : str or Path
        The file to be written.

    Examples
    --------
    >>> picture_format("tuning.PDF")
    'pdf'
    """
    extension = as_path(path).suffix.lower().removeprefix(".")
    if extension not in FORMATS:
        endings = quote_list(f".{name}" for name in FORMATS)
        raise InputError(f"A picture's file must end in one of {endings}, but it is {path}.")
    matplotlib("figure")
    return extension


def save_plot(result: object, path: FilePath, y: object = None, **options: Any) -> Axes:
    """Write ``plot(result, y, **options)`` to a file, with neither pyplot nor a display.

    The extension gives the format: .png, .pdf, .svg, .jpg, .tiff or .webp. If anything fails, a
    file already there is left as it was.

    Parameters
    ----------
    path : str or Path
        The file to write.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> from pycaretfolds import confusionMatrix
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "confusion.pdf")
    ...     _ = save_plot(confusionMatrix(["a", "b", "b"], ["a", "b", "a"]), path)
    ...     path.read_bytes()[:4]
    b'%PDF'
    """
    extension = picture_format(path)
    ax = plot(result, y, ax=offscreen_axes(), **options)
    figure: Any = ax.figure
    with replacing(path) as draft:
        figure.savefig(draft, format=extension, dpi=_DOTS_PER_INCH)
    return ax
