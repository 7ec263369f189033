"""The pictures of plot(lm) hold R's coordinates."""

import numpy as np
import pytest
from plots.drawn import assert_legible, points, words

from pycaretfolds import InputError, glm, lm, rnorm
from pycaretfolds.plots import offscreen_axes, plot, plot_diagnostics
from pycaretfolds.plots.diagnostics import MOST_POINTS
from support.checks import assert_close

# What plot.lm hands to its panel function, and the rows that it names.
DRAWN = """function(data, is_glm) {
    fit <- if (is_glm) glm(carb ~ wt + hp, poisson, data, gear - 3)
           else lm(mpg ~ wt + hp, data, weights = gear - 2)
    panels <- list()
    keep <- function(x, y, ...) {
        smooth <- lowess(x, y, iter = if (is_glm) 0 else 3)
        panels[[length(panels) + 1]] <<- list(x = unname(x), y = unname(y), smooth = smooth)
    }
    pdf(NULL)
    on.exit(dev.off())
    plot(fit, c(1, 5), panel = keep)
    y <- if (is_glm) abs(rstandard(fit)) else rstandard(fit)
    shares <- ppoints(length(y))[order(order(y))]
    list(panels = panels, qq = unname(cbind(qnorm(if (is_glm) (shares + 1) / 2 else shares), y)),
         spread = unname(sqrt(abs(if (is_glm) rstandard(fit, type = "pearson") else y))),
         named = names(sort(-cooks.distance(fit)))[1:3])
}"""


@pytest.mark.parametrize("is_glm", [False, True])
def test_the_four_pictures(r, ax, cars, is_glm):
    cars = cars.set_axis(range(1, 33))
    theirs = r(DRAWN, cars, is_glm)
    model = lm("mpg ~ wt + hp", cars, weights="gear - 2")
    if is_glm:
        model = glm("carb ~ wt + hp", "poisson", cars, "gear - 3")
    residuals, quantiles, spread, leverage = plot(model, ax=ax).child_axes

    for panel, expected in zip((residuals, leverage), theirs["panels"], strict=True):
        assert_close(points(panel, "Rows"), [expected["x"], expected["y"]])
        assert_close(points(panel, "Smooth"), list(expected["smooth"].values()))
    assert_close(points(quantiles, "Rows").T, theirs["qq"])
    assert_close(points(spread, "Rows")[1], theirs["spread"])
    assert [text.get_text() for text in leverage.texts] == theirs["named"].tolist()
    assert_legible(ax)


def test_one_picture_by_rs_number_with_labels_as_written(ax, cars):
    labels = [f"${n}$" for n in range(32)]
    assert plot(lm("mpg ~ wt", cars.set_axis(labels)), 4, id_n=1, ax=ax) is ax
    assert not ax.child_axes
    assert {"Cook's distance", "$16$"} <= set(words(ax))  # R: the Chrysler Imperial, row 17


@pytest.mark.parametrize("formula", ["mpg ~ 1", "mpg ~ 0", "mpg ~ factor(carb)"])
def test_constant_and_full_leverage(ax, cars, formula):
    assert len(plot_diagnostics(lm(formula, cars), ax=ax).child_axes) == 4
    assert_legible(ax)


def test_many_rows_keep_their_outliers(ax):
    x, y = rnorm(30_000), rnorm(30_000)
    y[12_345] = 50
    shown = points(plot_diagnostics(lm("y ~ x", {"x": x, "y": y}), 1, ax=ax), "Rows")[1]
    assert len(shown) <= MOST_POINTS
    assert np.round(shown.max()) == 50


def test_what_cannot_be_drawn(cars):
    with pytest.raises(InputError, match="`which` must be at most 5"):
        plot(lm("mpg ~ wt", cars), 6, ax=offscreen_axes())
    with pytest.raises(InputError, match="fits every row exactly"):
        plot(lm("mpg ~ wt", cars[:2]), ax=offscreen_axes())
