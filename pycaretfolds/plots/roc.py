"""ROC curves."""

from __future__ import annotations

from collections.abc import Sequence

import pandas as pd

from pycaretfolds.core.arguments import argument_error, flag, public
from pycaretfolds.core.errors import InputError
from pycaretfolds.plots import marks
from pycaretfolds.plots.canvas import Axes, canvas, matplotlib
from pycaretfolds.plots.labels import caption, legend, shortened
from pycaretfolds.stats.roc.coordinates import coords
from pycaretfolds.stats.roc.results import Roc, as_curve

_SIDE = 4.6
_LEGEND_WIDTH = 2.0
_LONGEST_NAME = 18
_DASHES = ("-", "--", ":", "-.")
# The ids by which a later call finds what is already on the axes.
_CURVE, _DIAGONAL = "roc", "chance"


def holds_curves(result: object) -> bool:
    """Say whether this is a curve, or a dict or list of them."""
    parts = _listed(result)
    return bool(parts) and all(isinstance(part, Roc) for part in parts)


def _listed(x: object) -> list[object]:
    return list(x.values() if isinstance(x, dict) else x if isinstance(x, list | tuple) else [x])


@public
def plot_roc(
    x: Roc | dict[str, Roc] | Sequence[Roc],
    *,
    add: bool = False,
    legacy_axes: bool = False,
    print_auc: bool = True,
    print_thres: str | float | Sequence[float] | bool = False,
    col: str | None = None,
    main: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Draw ROC curves, with specificity falling from left to right, as pROC does.

    Parameters
    ----------
    x : result of ``roc``, or a dict or list of them
        A dict's keys name the curves. Otherwise their predictors do.
    add : bool, default False
        Draw on pyplot's current axes. Passing an earlier call's axes as ``ax`` adds curves too.
    legacy_axes : bool, default False
        Label the x axis as 1 - specificity. The first call on the axes decides.
    print_auc : bool, default True
        Give each area in the legend.
    print_thres : "best" or numbers, optional
        Thresholds to mark.
    col, main : str, optional
        The curves' colour, and the title.
    ax : matplotlib Axes, optional
        By default, those of a new pyplot figure.

    Examples
    --------
    >>> from pycaretfolds import roc
    >>> curve = roc([0, 0, 1, 1], [0.1, 0.4, 0.35, 0.8], quiet=True)
    >>> plot_roc({"first": curve}).get_legend().get_texts()[0].get_text()
    'first (AUC 0.750)'
    """
    named, with_areas = _named(x), flag("print_auc", print_auc)
    scales = {curve.full_scale for _, curve in named}
    thresholds = "best" if print_thres is True else print_thres
    marked = [None if thresholds is False else coords(curve, thresholds) for _, curve in named]
    if flag("add", add) and ax is None:
        ax = matplotlib("pyplot").gca()
    diagonals = [line for line in getattr(ax, "lines", ()) if line.get_gid() == _DIAGONAL]
    if len(scales | {line.get_xdata()[0] for line in diagonals}) > 1:
        raise InputError("Curves on the same axes must all have percent=True, or none of them.")
    ax = canvas(ax, _SIDE + _LEGEND_WIDTH, _SIDE, "xy")
    if not diagonals:
        _frame(ax, scales.pop(), flag("legacy_axes", legacy_axes))
    lines = [line for line in ax.lines if line.get_gid() == _CURVE]
    for (name, curve), points in zip(named, marked, strict=True):
        turn, place = divmod(len(lines), len(marks.PALETTE))
        colour = col or marks.PALETTE[place]
        area = f"{curve.area:.1f}%" if curve.percent else f"{curve.area:.3f}"
        label = f"{name} (AUC {area})" if with_areas else name
        x_and_y, dashes = (curve.specificities, curve.sensitivities), _DASHES[turn % len(_DASHES)]
        lines += ax.plot(*x_and_y, color=colour, ls=dashes, lw=1.6, gid=_CURVE, label=label)
        if points is not None:
            _mark(ax, points, colour)
    legend(ax, [(line, str(line.get_label())) for line in lines])
    caption(ax, title=main)
    return ax


def _named(x: object) -> list[tuple[str, Roc]]:
    if not holds_curves(x):
        raise argument_error("x", "a result of roc, or a dict or list of them", x)
    curves = [as_curve(curve, "x") for curve in _listed(x)]
    predictors = [curve.rows.names[1] if curve.rows.names else "predictor" for curve in curves]
    names = shortened(x if isinstance(x, dict) else predictors, _LONGEST_NAME)
    return list(zip(names, curves, strict=True))


def _frame(ax: Axes, full: int, legacy_axes: bool) -> None:
    ax.plot([full, 0], [0, full], color=marks.GREY, linewidth=0.8, gid=_DIAGONAL)
    ax.set(xlim=(1.02 * full, -0.02 * full), ylim=(-0.02 * full, 1.02 * full), aspect="equal")
    unit, across = " (%)" if full > 1 else "", "Specificity"
    if legacy_axes:
        across = f"{full} - Specificity"
        ax.xaxis.set_major_formatter(lambda value, _: f"{round(full - value, 9) + 0.0:g}")
        ax.yaxis.set_major_formatter("{x:g}")
    caption(ax, x=across + unit, y=f"Sensitivity{unit}")


def _mark(ax: Axes, points: pd.DataFrame, colour: str) -> None:
    backing = {"facecolor": "white", "alpha": 0.8, "linewidth": 0, "pad": 1}
    for threshold, across, up in points.to_numpy():
        ax.plot(across, up, "o", color=colour, markersize=5)
        text = f"{threshold:.4g} ({across:.3g}, {up:.3g})"
        ax.annotate(
            text, (across, up), (6, -12), textcoords="offset points", size="small", bbox=backing
        )
