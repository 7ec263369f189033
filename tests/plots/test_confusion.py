"""The confusion matrix."""

import numpy as np
import pandas as pd
import pytest
from plots.drawn import assert_legible, column_names, row_names

from pycaretfolds import InputError, confusionMatrix, train, trainControl
from pycaretfolds.plots import plot_confusion
from support.checks import assert_close
from support.datasets import dataset


def entries(ax):
    """Map (row, column) to the text written there."""
    return {tuple(text.get_position()[::-1]): text.get_text() for text in ax.texts}


def flowers(method):
    control = trainControl(method, 5, savePredictions="all")
    grid = {"k": [1, 15, 90]}
    return train("Species ~ .", dataset("iris"), "knn", tuneGrid=grid, trControl=control, seed=1)


def test_predictions_fill_the_rows_and_colours_are_shares_of_a_column(ax):
    plot_confusion(["no", "no", "yes", "yes"], ["no", "yes", "yes", "yes"], ax=ax)

    assert entries(ax) == {(0, 0): "1", (0, 1): "1", (1, 0): "0", (1, 1): "2"}
    assert_close(ax.images[0].get_array(), [[1, 1 / 3], [0, 2 / 3]])
    assert (ax.get_ylabel(), ax.get_xlabel()) == ("Prediction", "Reference")
    assert row_names(ax) == column_names(ax) == ["no", "yes"]


def test_a_class_never_observed_is_a_blank_column(ax):
    plot_confusion(confusionMatrix(["a", "b"], ["a", "a"], dnn=("Said", "Was")), ax=ax)

    assert_close(ax.images[0].get_array(), [[0.5, 0], [0.5, 0]])
    assert (ax.get_ylabel(), ax.get_xlabel()) == ("Said", "Was")


def test_a_model_shows_percentages_as_it_prints_them(ax):
    model = flowers("cv")
    plot_confusion(model, ax=ax)

    table = confusionMatrix(model).table.to_numpy()
    assert entries(ax) == {cell: f"{value:.1f}" for cell, value in np.ndenumerate(table)}
    assert ax.get_title().startswith("% of rows, 5 resamples")


def test_leave_one_out_counts_the_chosen_candidates_predictions(ax):
    model = flowers("LOOCV")
    plot_confusion(model, ax=ax)

    pred = model.pred.merge(model.bestTune)
    table = pd.crosstab(pred["pred"], pred["obs"]).to_numpy()
    assert entries(ax) == {cell: str(value) for cell, value in np.ndenumerate(table)}


def test_a_rare_mistake_is_not_rounded_to_zero(ax):
    plot_confusion([[60.0, 0.01], [0, 39.99]], ax=ax)
    assert list(entries(ax).values()) == ["60.0", "<0.1", "0.0", "40.0"]


@pytest.mark.parametrize(("classes", "written"), [(25, 25), (300, 0)])
def test_many_classes_leave_out_zeros_and_then_all_entries(ax, classes, written):
    names = [f"a class with a rather long name, number {n}" for n in range(classes)]
    plot_confusion(names, names, ax=ax)

    assert len(ax.texts) == written
    assert_close(ax.images[0].get_array(), np.eye(classes))
    assert_legible(ax)


def test_bad_input_is_refused(ax, cars):
    with pytest.raises(InputError, match="Use plot_predictions"):
        plot_confusion(train("mpg ~ wt", cars, "lm"), ax=ax)
    with pytest.raises(InputError, match="goes with a vector"):
        plot_confusion(confusionMatrix(["a", "b"], ["a", "b"]), ["a", "b"], ax=ax)
