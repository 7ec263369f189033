"""Variable importance."""

import numpy as np
import pandas as pd
import pytest
from plots.drawn import artist, assert_legible, column_names, legend_names, row_names, spans

from pycaretfolds import InputError, train, trainControl, varImp
from pycaretfolds.plots import plot_importance
from pycaretfolds.training.train.importance import VarImp
from support.checks import assert_close


def importance(columns, names="abc"):
    return VarImp(pd.DataFrame(columns, list(names), dtype=float), "model")


def test_the_top_predictors_are_bars_in_order(ax, cars):
    result = varImp(train("mpg ~ .", cars, "lm", trControl=trainControl("none")))
    plot_importance(result, 4, ax=ax)

    expected = result.importance["Overall"].nlargest(4)
    assert row_names(ax) == expected.index.tolist()
    assert_close(spans(artist(ax, "Overall"))[:, 1], expected)
    assert (ax.get_title(), ax.get_xlim()[0]) == ("lm: top 4 of 10 predictors", 0)


def test_negative_and_missing_values_come_last(ax):
    plot_importance(importance({"Overall": [np.nan, -1, 3]}), ax=ax)

    assert row_names(ax) == ["c", "b", "a"]
    assert_close(spans(artist(ax, "Overall"))[:2], [[0, 3], [-1, 0]])
    assert ax.get_xlim()[0] < -1


def test_each_of_a_few_classes_has_a_bar(ax):
    plot_importance(importance({"x": [1, 9, 3], "y": [2, 0, 5]}), ax=ax)

    assert (row_names(ax), legend_names(ax)) == (["b", "c", "a"], ["x", "y"])
    assert_close(spans(artist(ax, "y"))[:, 1], [0, 5, 2])


def test_equal_columns_are_drawn_once(ax):
    plot_importance(importance({"x": [1, 9, 3], "y": [1, 9, 3]}), ax=ax)
    assert (len(ax.collections), ax.get_legend()) == (1, None)


def test_many_classes_make_a_heat_map(ax):
    cells = np.random.RandomState(0).rand(100, 12)
    plot_importance(importance(cells, (f"p{n}" for n in range(100))), None, ax=ax)

    order = np.argsort(-cells.max(axis=1))
    assert_close(ax.images[0].get_array(), cells[order])
    assert row_names(ax) == [f"p{n}" for n in order]
    assert column_names(ax) == [str(n) for n in range(12)]
    assert_legible(ax)


def test_bad_input_is_refused(ax, cars):
    model = train("mpg ~ wt", cars, "lm", trControl=trainControl("none"))
    with pytest.raises(InputError, match=r"varImp\(model\)"):
        plot_importance(model, ax=ax)
    with pytest.raises(InputError, match="scale=False"):
        plot_importance(importance({"Overall": [np.nan]}, "a"), ax=ax)
    with pytest.raises(InputError, match="`top` must be a whole number"):
        plot_importance(varImp(model, scale=False), 0, ax=ax)
