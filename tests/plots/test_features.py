"""featurePlot."""

import itertools

import numpy as np
import pytest
from plots.drawn import artist, assert_legible, legend_names, points, row_names, spans, words

from pycaretfolds import CaretWarning, InputError, featurePlot, get_stream
from pycaretfolds.plots import offscreen_axes
from support.checks import assert_close
from support.datasets import dataset

IRIS = dataset("iris")
X, Y = IRIS.iloc[:, :4], IRIS["Species"]


def test_a_strip_has_each_known_value_on_its_class_row_and_draws_no_number(ax):
    x, y, before = X.copy(), Y.copy(), get_stream().copy()
    x.iloc[50, 1], x.iloc[51, 1], y.iloc[52] = np.nan, np.inf, np.nan
    panels = featurePlot(x, y, ax=ax).child_axes

    assert [panel.get_title() for panel in panels] == list(X)
    assert row_names(panels[0]) == list(Y.cat.categories)
    values, heights = points(panels[1], "1")
    assert_close(values, X.iloc[53:100, 1])
    assert (heights.round() == 1).all()
    assert get_stream() == before


def test_boxes_and_densities_are_rs(r):
    code = """function(x) list(quantile(x, c(0.25, 0.75), names = FALSE), boxplot.stats(x),
        sapply(density(x, adjust = 1.5)[c("x", "y")], function(v) v[seq(1, 512, 32)]))"""
    quartiles, box, curve = r(code, X["Sepal.Length"][100:])
    boxes, curves = (
        featurePlot(X, Y, kind, adjust=1.5, ax=offscreen_axes()) for kind in ("boxplot", "density")
    )

    panel = boxes.child_axes[0]
    assert_close(spans(artist(panel, "Middle half"))[2], quartiles)
    assert_close(spans(artist(panel, "Whiskers"))[2], box["stats"][[0, 4]])
    assert_close(points(panel, "2")[0], box["out"])
    assert_close(points(curves.child_axes[0], "2").T[::32], curve)
    assert legend_names(curves) == list(Y.cat.categories)


def test_a_numeric_outcome_gets_scatter_plots(ax, cars):
    options = {"type": ["p", "smooth"], "layout": (1, 2), "scales": {"x": {"relation": "free"}}}
    top, bottom = featurePlot(cars[["wt", "hp"]], cars["mpg"], ax=ax, **options).child_axes

    assert_close(points(bottom, "0"), cars[["hp", "mpg"]].T)
    assert points(top, "Smooth")[1][0] > points(top, "Smooth")[1][-1]
    assert top.get_position().x0 == bottom.get_position().x0


def test_pairs_cross_every_two_columns_and_a_numeric_outcome(ax, cars):
    panels = featurePlot(cars[["wt", "hp"]], cars["mpg"], "pairs", ax=ax).child_axes

    names = ["wt", "hp", "mpg"]
    for panel, (row, column) in zip(panels, itertools.product(names, names), strict=True):
        if row != column:
            assert_close(points(panel, "0"), cars[[column, row]].T)
    assert panels[0].get_ylim() == panels[1].get_ylim()
    assert {"wt", "hp", "y"} <= set(words(ax))


@pytest.mark.parametrize("kind", ["strip", "box", "density", "pairs"])
def test_long_names_constants_and_empty_columns_stay_legible(ax, kind):
    x = X.iloc[:, :2].assign(flat=1e6, empty=np.nan, flag=True)
    x = x.rename(columns=lambda name: f"$the$ {name} of the flower, as measured in the field")
    y = (
        Y.astype(str)
        .mask(Y.index == 0, "_lone")
        .map("{} or a close relative of that species".format)
    )
    featurePlot(x, y, kind, ("Value", "Kind"), ax=ax)

    assert_legible(ax)
    assert any(word.startswith("$the$") for word in words(ax))


def test_columns_that_are_not_numbers_are_left_out_and_many_rows_are_thinned(ax):
    table = IRIS.iloc[np.arange(9000) % 150, [0, 4]]
    with pytest.warns(CaretWarning, match="'Species' is left out"):
        featurePlot(table, np.arange(9000), ax=ax)
    assert points(ax, "0").shape == (2, 2000)


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        ((X, Y, "scatter"), {}, "one of 'strip', 'box', 'density', 'pairs'"),
        ((X, X.iloc[:, 0], "box"), {}, "one of 'scatter', 'pairs'"),
        ((X, Y, "ellipse"), {}, "not supported"),
        ((X, Y[:9]), {}, "one value per row"),
        ((IRIS[["Species"]], Y), {}, "a column of numbers"),
        ((X, Y), {"labels": "Value"}, "two captions"),
        ((X, Y), {"layout": 4}, "columns and rows"),
        ((np.ones((3, 65)), [1, 2, 3]), {}, "at most 64 predictors"),
        ((X, X.iloc[:, 0].astype(str), "density"), {}, "at most 8 classes"),
        ((X.iloc[:, :1], Y, "pairs"), {}, "two predictors or more"),
    ],
)
def test_bad_input_is_refused(ax, arguments, options, message):
    with pytest.raises(InputError, match=message):
        featurePlot(*arguments, ax=ax, **options)
