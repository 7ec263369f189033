"""The tuning profile."""

import numpy as np
import pytest
from plots.drawn import artist, assert_legible, column_names, legend_names, points
from sklearn.linear_model import Ridge
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import RobustScaler, StandardScaler
from sklearn.tree import DecisionTreeRegressor

from pycaretfolds import InputError, train, trainControl
from pycaretfolds.plots import plot_tuning
from support.checks import assert_close


def tuned(cars, method, grid=None, length=None, scheme="cv", **control):
    control = trainControl(scheme, 3, **control)
    options = {"tuneGrid": grid, "tuneLength": length, "trControl": control, "seed": 1}
    return train("mpg ~ wt + hp", cars, method, **options)


def chosen(model, *columns):
    return model.results.loc[model.bestTune.index, list(columns)].T


def test_one_parameter_is_a_line_within_a_band_of_one_standard_error(ax, cars):
    model = tuned(cars, "knn", {"k": [9, 1, 5, 3, 7]}, selectionFunction="oneSE")
    plot_tuning(model, metric="MAE", ax=ax)

    assert_close(points(ax, "Candidate"), model.results[["k", "MAE"]].T)
    assert_close(points(ax, "Chosen"), chosen(model, "k", "MAE"))
    assert ax.get_title() == f"Chosen: k = {model.bestTune['k'].item()}"
    assert column_names(ax) == ["1", "3", "5", "7", "9"]
    x, y = artist(ax, "± 1 standard error").get_paths()[0].vertices.T
    widths = [np.ptp(y[x == k]) for k in model.results["k"]]
    assert_close(widths, 2 * model.results["MAESD"] / np.sqrt(3))


@pytest.mark.parametrize("control", [{"pooled": True}, {"scheme": "LOOCV"}, {"scheme": "boot632"}])
def test_a_score_that_is_no_plain_mean_has_no_band(ax, cars, control):
    plot_tuning(tuned(cars, "knn", **control), ax=ax)
    assert legend_names(ax) == ["Candidate", "Chosen"]


@pytest.mark.parametrize(
    ("values", "scale"),
    [
        ([1, 2, 3, 4], "linear"),
        ([0.01, 100], "linear"),
        ([10, 11, 13], "linear"),
        (np.linspace(0, 1, 30), "linear"),
        ([0.25, 0.5, 1], "log"),
        ([1, 3, 10, 30, 100], "log"),
        (2.0 ** np.arange(-15, 15), "log"),
        (np.logspace(-30, 30, 40), "log"),
        (np.geomspace(1.1, 9, 15), "log"),
        ([0, 0.001, 0.01, 0.1, 1], "symlog"),
    ],
)
def test_a_geometric_grid_gets_a_log_axis(ax, cars, values, scale):
    plot_tuning(tuned(cars, Ridge(), {"alpha": values}), ax=ax)

    assert ax.get_xscale() == scale
    assert_close(points(ax, "Candidate")[0], values)
    assert ax.get_xlim()[0] < min(values) < max(values) < ax.get_xlim()[1]
    assert len(ax.get_xticks()) >= 2
    assert_legible(ax)


@pytest.mark.parametrize(
    ("grid", "names"),
    [
        ({"max_depth": [1, 3, None]}, ["1", "3", "None"]),
        ({"max_features": [1, 1.0]}, ["1", "1.0"]),
        ({"splitter": ["random", "best"]}, ["random", "best"]),
        ({"monotonic_cst": [[0, 0], [-1, 0]]}, ["[0, 0]", "[-1, 0]"]),
    ],
)
def test_other_values_are_named_places_with_no_line(ax, cars, grid, names):
    model = tuned(cars, DecisionTreeRegressor(), grid)
    plot_tuning(model, ax=ax)

    assert column_names(ax) == names
    assert_close(points(ax, "Candidate"), [range(len(names)), model.results["RMSE"]])
    assert artist(ax, "Candidate").get_linestyle() == "None"


@pytest.mark.parametrize(
    ("x", "along", "by"), [(None, "lambda", "alpha"), ("alpha",) * 2 + ("lambda",)]
)
def test_a_second_parameter_gets_a_line_per_value(ax, cars, x, along, by):
    model = tuned(cars, "glmnet", {"alpha": [0, 0.5], "lambda": [0.1, 1, 10]})
    plot_tuning(model, x=x, ax=ax)

    assert (ax.get_xlabel(), ax.get_legend().get_title().get_text()) == (along, by)
    for value, rows in model.results.groupby(by):
        assert_close(points(ax, f"{value:g}"), rows[[along, "RMSE"]].T)
    assert_close(points(ax, "Chosen"), chosen(model, along, "RMSE"))


def test_a_third_parameter_gets_a_panel_per_value(ax, cars):
    grid = {"weights": ["uniform", "distance"], "p": [1, 2, 3], "n_neighbors": [1, 2, 4, 8]}
    model = tuned(cars, KNeighborsRegressor(), grid)
    panels = {panel.get_title(): panel for panel in plot_tuning(model, ax=ax).child_axes}

    assert list(panels) == ["weights = uniform", "weights = distance"]
    for (weights, p), rows in model.results.groupby(["weights", "p"]):
        panel = panels[f"weights = {weights}"]
        assert_close(points(panel, str(p)), rows[["n_neighbors", "RMSE"]].T)
        assert panel.get_ylim() == ax.get_ylim()
    assert (
        ax.get_ylim()[0]
        < model.results["RMSE"].min()
        < model.results["RMSE"].max()
        < ax.get_ylim()[1]
    )
    best = panels.pop(f"weights = {model.bestTune['weights'].item()}")
    assert_close(points(best, "Chosen"), chosen(model, "n_neighbors", "RMSE"))
    assert "Chosen" not in [line.get_label() for line in panels.popitem()[1].lines]
    assert_legible(ax)


def test_a_random_search_gets_a_panel_of_points_per_parameter(ax, cars):
    model = tuned(cars, "glmnet", length=12, search="random")
    panels = {panel.get_xlabel(): panel for panel in plot_tuning(model, ax=ax).child_axes}

    assert set(panels) == {"alpha", "lambda"}
    for name, panel in panels.items():
        assert_close(points(panel, "Candidate"), model.results[[name, "RMSE"]].T)
        assert_close(points(panel, "Chosen"), chosen(model, name, "RMSE"))
    assert_legible(ax)


def test_many_lines_are_all_drawn_and_some_are_named(ax, cars):
    grid = {"alpha": np.linspace(0, 1, 21), "lambda": np.logspace(-2, 0, 25)}
    plot_tuning(tuned(cars, "glmnet", grid), ax=ax)

    assert len(ax.lines) == 21 + 1
    assert legend_names(ax) == [*(f"{n / 10:g}" for n in range(11)), "Chosen"]
    assert_legible(ax)


@pytest.mark.parametrize("weights", [["uniform"], ["uniform", "distance"]])
def test_a_pipelines_long_names_stay_legible(ax, cars, weights):
    scaling, model = "a_step_with_a_rather_long_name", "the_nearest_neighbours"
    grid = {
        scaling: [StandardScaler(), RobustScaler(quantile_range=(10, 90)), "passthrough"],
        f"{model}__n_neighbors": [1, 3, 5, 9],
        f"{model}__weights": weights,
    }
    pipeline = Pipeline([(scaling, StandardScaler()), (model, KNeighborsRegressor())])
    plot_tuning(tuned(cars, pipeline, grid), ax=ax)

    assert (ax.child_axes or [ax])[0].get_xlabel() == "n_neighbors"
    assert_legible(ax)


def test_bad_input_is_refused(ax, cars, fit):
    with pytest.raises(InputError, match="a result of train"):
        plot_tuning(fit, ax=ax)
    with pytest.raises(InputError, match="several candidates"):
        plot_tuning(tuned(cars, "lm"), ax=ax)
    with pytest.raises(InputError, match="`x` must be one of 'k'"):
        plot_tuning(tuned(cars, "knn"), x="n", ax=ax)
