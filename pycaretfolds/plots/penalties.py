"""glmnet's pictures: the coefficients along the path, and the cross-validation curve."""

import numpy as np

from pycaretfolds.core.arguments import abbreviated, argument_error, flag
from pycaretfolds.core.arrays import FloatArray, IntArray
from pycaretfolds.core.errors import InputError
from pycaretfolds.models.glmnet.cv_result import CrossValidatedPath
from pycaretfolds.models.glmnet.result import ElasticNetPath
from pycaretfolds.plots.canvas import WIDTH, Axes, canvas, grid_of_panels, matplotlib
from pycaretfolds.plots.labels import caption, legend
from pycaretfolds.plots.marks import GREY, INK, PALETTE, RED, dots

#: Yellow and grey would not stand out among the unnamed lines.
_COLOURS = (*PALETTE[:6], INK)
_STYLES = ("-", "--")
_COUNTS_SHOWN = 8


def plot_path(
    fit: ElasticNetPath,
    xvar: str = "lambda",
    label: bool = True,
    sign_lambda: int = -1,
    *,
    ax: Axes | None = None,
) -> Axes:
    """Draw each coefficient along a glmnet path, under the number of predictors in use.

    The 14 predictors that reach the largest coefficients are coloured, and any others are grey.
    A multinomial fit gets a panel for each class.

    Parameters
    ----------
    fit : ElasticNetPath
        A result of ``glmnet``.
    xvar : {"lambda", "norm", "dev"}
        Against the log of lambda, the coefficients' L1 norm, or the share of deviance explained.
    label : bool, default True
        Name the coloured lines.
    sign_lambda : {-1, 1}
        With -1, as in R, the models grow from left to right.

    Examples
    --------
    >>> from pycaretfolds import glmnet
    >>> fit = glmnet({"a": [1, 2, 3, 4], "b": [1, 0, 0, 1]}, [1, 3, 2, 5])
    >>> plot_path(fit, "norm").get_xlabel()
    'L1 Norm'
    """
    if not isinstance(fit, ElasticNetPath):
        raise argument_error("fit", "a result of glmnet", type(fit).__name__)
    slopes = fit.path.coefficients[..., 1:]
    if len(slopes) < 2 or not slopes.any():
        raise InputError("This path has one lambda, or no predictor in use. Fit smaller lambdas.")
    places, x_label = {
        "lambda": _log_lambdas(fit.lambda_, sign_lambda),
        "norm": (np.abs(slopes).sum(axis=(1, 2)), "L1 Norm"),
        "dev": (fit.dev_ratio, "Fraction Deviance Explained"),
    }[abbreviated("xvar", xvar, ("lambda", "norm", "dev"))]
    sizes = np.abs(slopes).max(axis=(0, 1))
    ranked = np.argsort(-sizes, stable=True)[: np.count_nonzero(sizes)]
    named, others = np.split(ranked, [len(_COLOURS) * len(_STYLES)])

    count = slopes.shape[1]
    across = min(count, 2 if count == 4 else 3)
    inches = (WIDTH + 1, 4.4) if count == 1 else (3.6 * across + 1.4, 3.4 * -(-count // across))
    ax = canvas(ax, *inches)
    for level, panel in enumerate(grid_of_panels(ax, count, across)):
        lines = _draw_slopes(panel, places, slopes[:, level], named, others)
        _count_above(panel, places, np.count_nonzero(slopes[:, level], axis=1), count == 1)
        classes = fit.schema.classes
        of_class = f": {classes.levels[level]}" if classes and count > 1 else ""
        caption(panel, x_label, f"Coefficients{of_class}")
    if flag("label", label):
        names = [fit.schema.names[column] for column in named]
        names += [f"{len(others):,} more"] * bool(len(others))
        legend(ax, list(zip(lines, names, strict=False)))
    return ax


def _draw_slopes(
    ax: Axes, places: FloatArray, slopes: FloatArray, named: IntArray, others: IntArray
) -> list[object]:
    """Return the named lines, then one that stands for the others."""
    shown = np.isfinite(places)
    places, slopes = places[shown], slopes[shown]
    corners = np.stack(np.broadcast_arrays(places, slopes[:, others].T), axis=-1)
    look = {"color": GREY, "linewidth": 0.6, "alpha": 0.5}
    ax.add_collection(matplotlib("collections").LineCollection(corners, **look))
    lines: list[object] = []
    for rank, column in enumerate(named):
        style, colour = divmod(rank, len(_COLOURS))
        lines += ax.plot(places, slopes[:, column], _STYLES[style], color=_COLOURS[colour], lw=1.3)
    return [*lines, matplotlib("lines").Line2D([], [], **look)]


def plot_cv_curve(
    fit: CrossValidatedPath, sign_lambda: int = -1, *, ax: Axes | None = None
) -> Axes:
    """Draw ``cv_glmnet``'s measure at each lambda, with its standard error and the two choices.

    The number of predictors in use runs along the top. ``sign_lambda`` is as in ``plot_path``.

    Parameters
    ----------
    fit : CrossValidatedPath
        A result of ``cv_glmnet``.

    Examples
    --------
    >>> from pycaretfolds import cv_glmnet
    >>> x = {"a": range(9), "b": [1, 0, 0] * 3}
    >>> plot_cv_curve(cv_glmnet(x, [1, 3, 2, 5, 4, 7, 6, 9, 7], nfolds=3, seed=1)).get_ylabel()
    'Mean-Squared Error'
    """
    if not isinstance(fit, CrossValidatedPath):
        raise argument_error("fit", "a result of cv_glmnet", type(fit).__name__)
    places, x_label = _log_lambdas(fit.lambda_, sign_lambda)
    shown = np.isfinite(places)
    ax = canvas(ax, WIDTH + 1, 4.2, "y")
    ax.vlines(places[shown], fit.cvlo[shown], fit.cvup[shown], GREY, linewidth=0.8)
    entries = [(dots(ax, places[shown], fit.cvm[shown], fit.name, color=RED), "Mean ± 1 SE")]
    for (choice, step), style in zip(fit.index.items(), ("--", ":"), strict=True):
        line = ax.axvline(places[step], color=INK, linestyle=style, linewidth=1)
        entries.append((line, f"lambda_{choice} = {fit.lambda_[step]:.3g}"))
    _count_above(ax, places, fit.nzero, True)
    caption(ax, x_label, fit.name)
    legend(ax, entries)
    return ax


def _log_lambdas(lambdas: FloatArray, sign: object) -> tuple[FloatArray, str]:
    """A lambda of 0 has no place, and so is not drawn."""
    if sign not in (-1, 1):
        raise argument_error("sign_lambda", "-1 or 1", sign)
    logs = np.log(np.where(lambdas > 0, lambdas, np.nan))
    return (logs, "Log(λ)") if sign == 1 else (-logs, "-Log(λ)")


def _count_above(ax: Axes, places: FloatArray, counts: IntArray, is_captioned: bool) -> None:
    """Write the counts at the steps that are nearest to evenly spaced places."""
    wanted = np.linspace(np.nanmin(places), np.nanmax(places), _COUNTS_SHOWN)
    steps = np.unique(np.nanargmin(np.abs(places - wanted[:, None]), axis=1))
    top = ax.secondary_xaxis("top")
    top.set_xticks(places[steps], [str(count) for count in counts[steps]])
    top.tick_params(labelsize="small", length=0)
    top.spines["top"].set_visible(False)
    if is_captioned:
        top.set_xlabel("Predictors in use", fontsize="small")
