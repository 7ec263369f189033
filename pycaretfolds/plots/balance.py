"""How the outcome is spread over folds."""

from __future__ import annotations

import numpy as np
import pandas as pd

from pycaretfolds.core.arguments import argument_error, one_of, public
from pycaretfolds.core.arrays import FloatArray, IntArray
from pycaretfolds.core.errors import InputError
from pycaretfolds.core.missing import reject_infinite, reject_missing
from pycaretfolds.core.tables import as_column, as_floats, kind_of
from pycaretfolds.metrics.confusion_table import MOST_CLASSES
from pycaretfolds.plots import marks
from pycaretfolds.plots.canvas import WIDTH, Axes, canvas, height_for, matplotlib
from pycaretfolds.plots.labels import caption, counted, inches_for, legend, name_rows
from pycaretfolds.rbase.bins import quantile
from pycaretfolds.rbase.factor import as_factor
from pycaretfolds.resampling.folds import Folds, TimeSlices
from pycaretfolds.resampling.rows import Rows

_PERCENTILES = (0.05, 0.25, 0.5, 0.75, 0.95)
_EVERYONE = "All rows"

NamedRows = list[tuple[str, IntArray]]


@public
def plot_folds(
    folds: Folds | TimeSlices | Rows, y: object, *, side: str = "test", ax: Axes | None = None
) -> Axes:
    """Compare the outcome in each fold with the outcome in all rows.

    Numbers are drawn as boxes. Classes, and numbers with two values, are drawn as shares.

    Parameters
    ----------
    folds : Folds, TimeSlices or Rows
        From any splitter, or ``fit.folds``, or ``model.control.index``. Of more than 200
        resamples, 200 evenly spaced ones are drawn. ``Rows`` are compared with the other rows.
    y : array-like
        One value per row of the data: the outcome, or any other column.
    side : {"test", "train"}, default "test"
        Whether to describe the rows that each fold holds out or those it trains on.
    ax : matplotlib Axes, optional
        By default, those of a new pyplot figure.

    Examples
    --------
    >>> from pycaretfolds import createFolds
    >>> y = ["a", "b", "b"] * 10
    >>> plot_folds(createFolds(y, 5, seed=1), y).get_title()
    '5 resamples, each holding out 6 rows'
    """
    column, side = as_column(y, "y"), one_of("side", side, ("test", "train"))
    groups, title = _groups(folds, len(column), side)
    groups.insert(0, (_EVERYONE, np.arange(len(column))))
    reject_missing(column.isna().to_numpy(), "y")
    name = column.name if isinstance(column.name, str) and column.name else None
    if kind_of(column, "y") == "number" and not _has_two_values(as_floats(column)):
        ax = _boxes(ax, as_floats(column), groups, name)
    else:
        ax = _shares(ax, column, groups, name)
    caption(ax, title=title)
    return ax


def _groups(folds: object, n_rows: int, side: str) -> tuple[NamedRows, str]:
    folds = folds.test if isinstance(folds, TimeSlices) else folds
    if not isinstance(folds, Folds | Rows) or folds.n_rows is None:
        advice = " Make folds of plain lists with Folds.from_rows."
        raise argument_error("folds", "the result of a splitter such as createFolds", folds, advice)
    if folds.n_rows != n_rows:
        raise InputError(
            f"`y` must have one value per row that `folds` was made for, but it has {n_rows} "
            f"for {folds.n_rows} rows."
        )
    if isinstance(folds, Rows):
        parts: NamedRows = [("Selected", np.asarray(folds)), ("Others", np.asarray(-folds))]
        return parts, f"{len(folds):,} of {counted(n_rows, 'row')} selected"
    sets = folds.test_sets if side == "test" else folds.train_sets
    shown = marks.evenly(len(folds), marks.MOST_RESAMPLES).tolist()
    groups = [(folds.names[position], sets[position]) for position in shown]
    fewest, most = min(len(rows) for _, rows in groups), max(len(rows) for _, rows in groups)
    sizes = (f"{fewest:,} to " if fewest < most else "") + counted(most, "row")
    which = marks.resamples_title(len(folds)) or counted(len(folds), "resample")
    verb = "holding out" if side == "test" else "training on"
    return groups, f"{which}, {'each ' if len(folds) > 1 else ''}{verb} {sizes}"


def _has_two_values(values: FloatArray) -> bool:
    return bool(((values == values.min()) | (values == values.max())).all())


def _boxes(ax: Axes | None, values: FloatArray, groups: NamedRows, name: str | None) -> Axes:
    reject_infinite(values, "y")
    spread = np.array(
        [quantile(values[rows], _PERCENTILES) if len(rows) else [np.nan] * 5 for _, rows in groups]
    )
    ax = canvas(ax, WIDTH, height_for(len(groups)))
    label, is_dense = "5th to 95th percentile", len(groups) > marks.MANY_ROWS
    sizes = np.array([len(rows) for _, rows in groups])
    places, alone = np.arange(len(groups)), np.flatnonzero(sizes == 1)
    width = 0.4 if is_dense else 1
    whiskers = ax.hlines(
        places, spread[:, 0], spread[:, 4], marks.GREY, lw=width, label=label, zorder=1
    )
    entries = marks.boxes(ax, spread[:, 1:4], ["0.8", *[marks.PALE_BLUE] * (len(groups) - 1)])
    entries.append((whiskers, label))
    if len(alone):
        points = marks.dots(ax, spread[alone, 2], alone, "A single row", zorder=4)
        entries = [*(entries if (sizes[1:] > 1).any() else []), (points, "A single row")]
    for value in spread[0, 1:4]:
        guide = ax.axvline(value, color=marks.RED, linewidth=1, linestyle=":", zorder=2.5)
    name_rows(ax, [name for name, _ in groups])
    caption(ax, x=name or "Outcome")
    legend(ax, [*entries, (guide, "Quartiles of all rows")])
    return ax


def _shares(ax: Axes | None, column: pd.Series, groups: NamedRows, name: str | None) -> Axes:
    if len(column) > MOST_CLASSES and column.nunique() > MOST_CLASSES:
        raise InputError(
            f"`y` must have at most {MOST_CLASSES:,} classes, but it has {column.nunique():,}. "
            "Group them, or pass numbers as numbers."
        )
    classes = as_factor(column, "y").without_unused()
    levels, names = classes.levels, [name for name, _ in groups]
    counts = np.array([np.bincount(classes.codes[rows], None, len(levels)) for _, rows in groups])
    with np.errstate(invalid="ignore"):  # a bootstrap sample may hold out no row
        shares = counts / counts.sum(axis=1, keepdims=True)
    if len(levels) > len(marks.PALETTE):
        ax = canvas(ax, WIDTH, 0.5 + height_for(len(levels), tallest=8))
        ratios = (shares[1:] / shares[0]).T
        image = marks.heatmap(ax, ratios, levels, names[1:], cmap="RdBu", vmin=0, vmax=2)
        marks.colour_scale(ax, image, "Share in the resample ÷ share in all rows", extend="max")
        caption(ax, y=name or "Class")
        return ax
    ax = canvas(ax, WIDTH + max(inches_for(levels) - 1.2, 0), height_for(len(groups)))
    rows, stops = np.arange(len(groups)), shares.cumsum(axis=1)
    height = 0.8 if len(groups) <= marks.MANY_ROWS else 1
    entries = [
        (marks.bars(ax, rows, stop - share, stop, height, facecolors=colour, label=level), level)
        for level, colour, share, stop in zip(
            levels, marks.PALETTE, shares.T, stops.T, strict=False
        )
    ]
    guides = [ax.axvline(at, color=marks.INK, linewidth=0.9, ls=":") for at in stops[0, :-1]]
    ax.set_xlim(0, 1)
    ax.xaxis.set_major_formatter(matplotlib("ticker").PercentFormatter(1))
    name_rows(ax, names)
    caption(ax, x="Share of rows")
    legend(ax, [*entries, *((guide, "Shares in all rows") for guide in guides[:1])], name)
    return ax
