"""The pictures of R's `plot(lm)`."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from pycaretfolds.core.arguments import argument_error, public, whole_number
from pycaretfolds.core.arrays import FloatArray, IntArray
from pycaretfolds.core.errors import InputError
from pycaretfolds.plots import marks
from pycaretfolds.plots.canvas import Axes, canvas, grid_of_panels
from pycaretfolds.plots.labels import caption, name_points
from pycaretfolds.rbase.bins import quantile
from pycaretfolds.stats.diagnostics import Influence
from pycaretfolds.stats.distributions import t_quantile
from pycaretfolds.stats.estimates import GeneralizedEstimate
from pycaretfolds.stats.fitted import FittedModel, as_fitted_model

MOST_POINTS = 5_000
_MOST_NAMED = 100
_COOKS_LEVELS = (0.5, 1)
_GUIDE: dict[str, Any] = {"color": marks.GREY, "linewidth": 0.8, "linestyle": ":"}


@public
def plot_diagnostics(
    x: FittedModel,
    which: int | Sequence[int] = (1, 2, 3, 5),
    *,
    id_n: int = 3,
    ax: Axes | None = None,
) -> Axes:
    """Draw an ``lm``'s or a ``glm``'s diagnostics, as R's ``plot`` does.

    Parameters
    ----------
    x : lm or glm
        A fitted model.
    which : int or list of int, default (1, 2, 3, 5)
        R's numbers: 1 residuals against fitted values, 2 the Q-Q plot, 3 scale against location,
        4 Cook's distances, 5 residuals against leverage. Several are the ``child_axes`` of the
        axes returned.
    id_n : int, default 3
        How many of the most extreme rows are named, by their index labels.
    ax : matplotlib Axes, optional
        By default, those of a new pyplot figure.

    Examples
    --------
    >>> from pycaretfolds import lm
    >>> line = lm("y ~ x", {"y": [1, 3, 2, 5, 4, 7], "x": range(6)})
    >>> plot_diagnostics(line, 2).get_title()
    'Q-Q Residuals'
    """
    listed: Any = which if isinstance(which, Sequence) else [which]
    numbers = sorted({whole_number("which", number, 1, 5) for number in listed})
    if not numbers:
        raise argument_error("which", "one or more numbers from 1 to 5", which)
    pictures = _Pictures(as_fitted_model(x, "x"), whole_number("id_n", id_n, 0, _MOST_NAMED))
    columns = min(len(numbers), 2)
    ax = canvas(ax, 0.6 + 4.2 * columns, 0.4 + 3.4 * math.ceil(len(numbers) / columns))
    draws = (
        pictures.residuals,
        pictures.quantiles,
        pictures.spread,
        pictures.cooks,
        pictures.leverage,
    )
    for number, panel in zip(numbers, grid_of_panels(ax, len(numbers), columns), strict=True):
        draws[number - 1](panel)
    return ax


class _Pictures:
    """Rows without weight are left out. So are rows of leverage 1, where residuals are scaled."""

    def __init__(self, model: FittedModel, n_named: int) -> None:
        estimate = model.estimate
        if not estimate.df_residual:
            raise InputError("There is nothing to draw: the model fits every row exactly.")
        self._estimate, self._influence, self._n_named = estimate, Influence(estimate), n_named
        self._is_glm = isinstance(estimate, GeneralizedEstimate)
        self._labels = model.origin.fitted_labels[estimate.has_weight]
        self._fitted = estimate.linear_predictor[estimate.has_weight]
        self._fitted_name = "Predicted values" if self._is_glm else "Fitted values"
        self._scaled = self._influence.standardized("pearson")
        self._scaled_name = "Std. Pearson resid." if self._is_glm else "Standardized residuals"

    def residuals(self, ax: Axes) -> None:
        y = self._influence.residuals("pearson" if self._is_glm else "response")
        self._scatter(ax, self._fitted, y, np.abs(y))
        self._smooth(ax, self._fitted, y)
        ax.axhline(0, **_GUIDE)
        name = "Pearson Residuals" if self._is_glm else "Residuals"
        caption(ax, self._fitted_name, name, "Residuals vs Fitted")

    def quantiles(self, ax: Axes) -> None:
        """A glm's deviance residuals are held to the half-normal distribution."""
        y = self._influence.standardized("deviance")
        y = np.abs(y) if self._is_glm else y

        def expected(shares: FloatArray) -> FloatArray:
            return t_quantile((shares + 1) / 2 if self._is_glm else shares, math.inf)

        ranked = np.argsort(y, stable=True)[: np.count_nonzero(~np.isnan(y))]
        margin = 3 / 8 if len(ranked) <= 10 else 1 / 2
        x = np.full(len(y), np.nan)
        x[ranked] = expected((np.arange(len(ranked)) + 1 - margin) / (len(ranked) + 1 - 2 * margin))
        self._scatter(ax, x, y, np.abs(y))
        if len(ranked):
            quartiles = np.array([0.25, 0.75])
            first, third = zip(expected(quartiles), quantile(y[ranked], quartiles), strict=True)
            ax.axline(first, third, label="Quartile line", **_GUIDE)
        name = "|Std. Deviance resid.|" if self._is_glm else self._scaled_name
        caption(ax, "Theoretical Quantiles", name, "Q-Q Residuals")

    def spread(self, ax: Axes) -> None:
        y = np.sqrt(np.abs(self._scaled))
        self._scatter(ax, self._fitted, y, y)
        self._smooth(ax, self._fitted, y)
        ax.set_ylim(bottom=0)
        caption(ax, self._fitted_name, f"√|{self._scaled_name}|", "Scale-Location")

    def cooks(self, ax: Axes) -> None:
        y = self._influence.cooks_distances()
        x = np.arange(len(y), dtype=np.float64)
        shown = self._shown(x, y, y)
        ax.vlines(x[shown], 0, y[shown], marks.BLUE, linewidth=0.8, label="Rows")
        self._name(ax, x, y, y)
        ax.set_ylim(bottom=0)
        caption(ax, "Row, from 0", "Cook's distance", "Cook's distance")

    def leverage(self, ax: Axes) -> None:
        x, y = self._influence.leverages, self._scaled
        self._scatter(ax, x, y, self._influence.cooks_distances())
        self._smooth(ax, x, y)
        ax.axhline(0, **_GUIDE)
        widest = 1.05 * x[x < 1].max() or 1
        ax.set(xlim=(0, widest), ylim=ax.get_ylim())
        places = np.linspace(0, min(widest, 1), 101)[1:]
        for level in _COOKS_LEVELS:
            heights = np.sqrt(level * self._estimate.rank * (1 - places) / places)
            both = np.r_[places, np.nan, places], np.r_[heights, np.nan, -heights]
            ax.plot(*both, "--", color=marks.GREY, linewidth=0.8, label=f"Cook's distance {level}")
        caption(
            ax,
            "Leverage (dashed: Cook's distance 0.5, 1)",
            self._scaled_name,
            "Residuals vs Leverage",
        )

    def _scatter(self, ax: Axes, x: FloatArray, y: FloatArray, extremity: FloatArray) -> None:
        shown = self._shown(x, y, extremity)
        opacity = float(np.clip(12 / np.sqrt(len(shown) + 1), 0.2, 0.8))
        marks.dots(ax, x[shown], y[shown], "Rows", alpha=opacity, markersize=4, markeredgewidth=0)
        self._name(ax, x, y, extremity)

    def _shown(self, x: FloatArray, y: FloatArray, extremity: FloatArray) -> IntArray:
        """Of very many rows, take evenly spaced ones, and those that stand out on either axis."""
        defined = np.flatnonzero(~np.isnan(y))
        if len(defined) <= MOST_POINTS:
            return defined
        share = MOST_POINTS // 20
        ends = [_largest(size[defined], share) for size in (extremity, x, -x, y, -y)]
        evenly = marks.evenly(len(defined), MOST_POINTS - len(ends) * share)
        return defined[np.unique(np.concatenate([evenly, *ends]))]

    def _name(self, ax: Axes, x: FloatArray, y: FloatArray, extremity: FloatArray) -> None:
        rows = _largest(extremity, self._n_named)
        ax.margins(y=0.08)
        name_points(ax, x[rows], y[rows], self._labels[rows].tolist())

    def _smooth(self, ax: Axes, x: FloatArray, y: FloatArray) -> None:
        """R's lowess, whose robust iterations would wipe out the rarer outcome of a glm."""
        marks.smooth(ax, x, y, robust=not self._is_glm)


def _largest(values: FloatArray, count: int) -> IntArray:
    return np.argsort(-values, stable=True)[: min(count, np.count_nonzero(~np.isnan(values)))]
