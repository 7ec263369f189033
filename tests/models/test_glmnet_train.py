"""`train(method="glmnet")` against caret, from the seed alone."""

import numpy as np
import pandas as pd
import pytest

from pycaretfolds import CaretWarning, InputError, createDataPartition, train, trainControl
from pycaretfolds.core.tolerances import ILL_CONDITIONED
from support.checks import assert_close
from support.datasets import dataset
from support.train_parity import train_both

pytestmark = pytest.mark.filterwarnings("ignore::pycaretfolds.CaretWarning")

CV = {"method": "cv", "number": 3}
PROBABILITIES = {**CV, "classProbs": True}


def assert_as_caret(r, formula, data, control=CV, **arguments):
    shared = {"control": control, "newdata": data[::15], "importance": True}
    both = train_both(r, formula, data, "glmnet", **shared, **arguments)
    both.assert_same()
    return both


@pytest.mark.parametrize("steps", [None, ["center", "scale"]], ids=["raw", "scaled"])
@pytest.mark.parametrize(
    ("name", "formula", "control"),
    [
        ("BostonHousing", "medv ~ .", CV),
        ("Servo", "Class ~ .", {"method": "boot", "number": 3}),
        ("gasoline", "octane ~ .", CV),
        ("PimaIndiansDiabetes", "diabetes ~ .", PROBABILITIES),
        ("Sonar", "Class ~ .", {**PROBABILITIES, "summaryFunction": "twoClassSummary"}),
        ("iris", "Species ~ .", PROBABILITIES),
        ("Vehicle", "Class ~ .", {**PROBABILITIES, "summaryFunction": "mnLogLoss"}),
        ("quine", "Age ~ .", PROBABILITIES),
    ],
)
def test_default_grid(r, name, formula, control, steps):
    assert_as_caret(r, formula, dataset(name), control, preProcess=steps)


@pytest.mark.parametrize("length", [1, 2, 30])
def test_tune_length(r, length):
    assert_as_caret(r, "mpg ~ .", dataset("mtcars"), {**CV, "number": 2}, tuneLength=length)


def test_random_search(r):
    assert_as_caret(r, "mpg ~ .", dataset("mtcars"), {**CV, "search": "random"}, tuneLength=6)


@pytest.mark.parametrize("selection", ["best", "oneSE"])
def test_own_grid_from_ridge_to_lasso_and_beyond_both_ends_of_the_path(r, selection):
    grid = pd.DataFrame({"alpha": [1, 0, 1, 0.5, 0, 1, 1], "lambda": [0.1, 2, 1, 0, 100, 50, 0.6]})
    control = {**CV, "savePredictions": True, "selectionFunction": selection}
    assert_as_caret(r, "mpg ~ .", dataset("mtcars"), control, tuneGrid=grid)


@pytest.mark.parametrize(
    ("formula", "options"),
    [
        ("tip ~ .", {"standardize": False, "family": "gaussian"}),
        ("smoker ~ .", {"lower_limits": 0.0, "family": "binomial"}),
        ("day ~ .", {"nlambda": 20, "family": "multinomial"}),
    ],
)
def test_weights_and_options_reach_the_fit_but_not_the_grid(r, formula, options):
    data = dataset("tips")
    weights = data.pop("size").to_numpy(float)
    assert_as_caret(r, formula, data, weights=weights, **options)


def test_a_constant_column_and_principal_components(r):
    data = dataset("mtcars").assign(constant=2.0)
    assert_as_caret(r, "mpg ~ .", data)
    assert_as_caret(r, "mpg ~ .", data, preProcess=["zv", "pca"])


def test_imputed_values(r):
    data = dataset("airquality")
    x = data.drop(columns="Temp")
    train_both(
        r, (x, data["Temp"]), None, "glmnet", control=CV, preProcess="medianImpute"
    ).assert_same()


def test_down_sampling_draws_once_for_each_alpha(r):
    grid = {"alpha": [1, 0.2, 0.5], "lambda": [0.01, 0.05]}
    assert_as_caret(r, "smoker ~ .", dataset("tips"), {**CV, "sampling": "down"}, tuneGrid=grid)


def test_a_resample_that_lacks_a_class_fails_alone(r):
    index = {"two": np.r_[:40, 50:90], "three": np.r_[:30, 50:80, 100:130]}
    both = assert_as_caret(
        r, "Species ~ Sepal.Width + Sepal.Length", dataset("iris"), {**CV, "index": index}
    )
    assert set(both.ours.failures["Resample"]) == {"two"}


def duplicate_dummies(r):
    """Some of Sacramento's cities have a zip code to themselves."""
    grid = {"alpha": 1, "lambda": [100, 1000]}
    return train_both(r, "price ~ .", dataset("Sacramento"), "glmnet", tuneGrid=grid)


@pytest.mark.xfail(
    raises=AssertionError,
    reason="Rounding error decides when the lasso lets a duplicate column in, and so the updates",
)
def test_the_lasso_on_duplicate_columns(r):
    duplicate_dummies(r).assert_same()


def test_the_lasso_on_duplicate_columns_agrees_to_solver_tolerance(r):
    duplicate_dummies(r).assert_same(ILL_CONDITIONED)


NO_PREDICTORS_LEFT = {"alpha": 1, "lambda": [0.01, 1]}


def test_balanced_classes_with_no_predictors_left_get_no_score(r):
    control = {"method": "cv", "number": 10}
    with pytest.warns(CaretWarning, match="classes are tied"):
        both = train_both(
            r,
            "Species ~ .",
            dataset("iris"),
            "glmnet",
            control=control,
            tuneGrid=NO_PREDICTORS_LEFT,
        )
    ours, theirs = (table["Accuracy"] for table in both.tables("results"))

    assert_close(ours, [theirs[0], np.nan])


def test_down_sampled_classes_with_no_predictors_left_cannot_win(r):
    control = PROBABILITIES | {"sampling": "down", "summaryFunction": "twoClassSummary"}
    arguments = {"control": control, "tuneGrid": NO_PREDICTORS_LEFT, "metric": "Sens"}
    both = train_both(r, "diabetes ~ .", dataset("PimaIndiansDiabetes"), "glmnet", **arguments)
    ours, theirs = both.tables("results")

    assert_close(ours["ROC"], theirs["ROC"])
    assert_close(ours["Sens"], [theirs["Sens"][0], np.nan])
    assert both.ours.bestTune["lambda"].item() == 0.01


def test_a_tie_among_some_rows_costs_the_score_but_not_the_other_predictions():
    x = pd.DataFrame({"x": [-1, -1, 0, 0, 1, 1] * 10, "constant": 1})
    inputs, grid = (x, [*"aaabbb"] * 10, "glmnet"), {"alpha": 1, "lambda": 0.1}
    model = train(*inputs, tuneGrid=grid, trControl=trainControl("none"))

    assert model.predict(x[1:3]).isna().tolist() == [False, True]
    with pytest.raises(InputError, match="undefined for every candidate"):
        train(*inputs, tuneGrid=grid, folds=np.arange(60) // 30)


def test_with_no_intercept_a_tie_goes_to_the_first_class_as_in_r(r):
    arguments = {"intercept": False, "tuneGrid": {"alpha": 1, "lambda": [0.01, 9]}}
    assert_as_caret(r, "Class ~ V1 + V2", dataset("Sonar"), **arguments)


def test_a_published_boston_tutorial():
    data = dataset("BostonHousing").astype({"chas": float})
    rows = createDataPartition(data["medv"], p=0.8, list=False, seed=7)
    control = trainControl("repeatedcv", 10, 3)
    model = train(
        "medv ~ .", data.iloc[rows], "glmnet", ["center", "scale"], trControl=control, seed=7
    )
    summary = model.resample["RMSE"].agg(["min", "mean", "max"])
    assert summary.round(2).tolist() == [2.99, 4.62, 6.69]
