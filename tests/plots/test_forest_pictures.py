import numpy as np
import pytest

from pycaretfolds import InputError, importance, randomForest, train, trainControl
from pycaretfolds.plots import offscreen_axes, plot, varImpPlot
from support.datasets import dataset


def forest(formula, name, **options):
    return randomForest(formula, dataset(name), ntree=8, seed=1, **options)


def names_of(ax):
    return [label.get_text() for label in ax.get_yticklabels()]


def test_the_error_is_drawn_by_trees_overall_and_for_each_class():
    fit = forest("Species ~ .", "iris")
    ax = plot(fit, ax=offscreen_axes())

    assert [line.get_label() for line in ax.lines] == ["All rows", *fit.classes]
    assert ax.lines[0].get_xdata().tolist() == list(range(1, 9))
    np.testing.assert_array_equal([line.get_ydata() for line in ax.lines], fit.err_rate.T)


def test_a_numeric_outcome_has_one_line():
    fit = forest("mpg ~ .", "mtcars")
    (line,) = plot(fit, ax=offscreen_axes(), main="Cars").lines

    assert line.get_ydata().tolist() == fit.mse.tolist()


def test_each_measure_ranks_its_own_top_predictors():
    fit = forest("mpg ~ .", "mtcars", importance=True)
    ax = varImpPlot(fit, n_var=4, ax=offscreen_axes())

    assert ax.get_title() == "Top 4 of 10 predictors"
    for panel, (name, values) in zip(ax.child_axes, importance(fit).items(), strict=True):
        assert (panel.get_xlabel(), names_of(panel)) == (name, list(values.nlargest(4).index))
        assert panel.lines[0].get_xdata().tolist() == values.nlargest(4).tolist()


def test_one_measure_may_stay_in_column_order():
    fit = forest("Species ~ .", "iris", importance=True)
    ax = varImpPlot(fit, sort=False, type=1, class_="setosa", ax=offscreen_axes())

    assert (ax.get_xlabel(), names_of(ax)) == ("setosa", list(fit.importance.index))


def test_a_tuned_model_is_pointed_to_its_forest():
    model = train("mpg ~ .", dataset("mtcars"), "rf", trControl=trainControl("none"), ntree=2)
    with pytest.raises(InputError, match="pass its finalModel"):
        varImpPlot(model)
