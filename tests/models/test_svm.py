import numpy as np
import pandas as pd
import pytest

from pycaretfolds import CaretWarning, InputError, train, trainControl
from pycaretfolds.core.tolerances import SOLVER, SOLVER_PREDICTION
from pycaretfolds.models.svm import machines
from support.checks import assert_close
from support.datasets import dataset
from support.train_parity import train_both
from support.tree_cases import THREE_FOLDS, WITH_PROBABILITIES, WITH_ROC, case, fit_once, lacking

pytestmark = pytest.mark.filterwarnings("ignore::pycaretfolds.CaretWarning")
both_kernels = pytest.mark.parametrize("method", ["svmLinear", "svmRadial"])


def assert_same(r, formula, data, method, control=THREE_FOLDS, **arguments):
    both = train_both(r, formula, data, method, control=control, newdata=data[::9], **arguments)
    both.assert_same(SOLVER, SOLVER_PREDICTION)


@both_kernels
@pytest.mark.parametrize("name", ["BostonHousing", "Servo", "gasoline", "iris", "Sonar", "Glass"])
def test_the_default_grid(r, method, name):
    assert_same(r, *case(name), method)


def test_a_linear_regression_on_nothing_but_dummies(r):
    assert_same(r, *case("quine"), "svmLinear")


@pytest.mark.parametrize(
    ("name", "formula"),
    [
        ("Cars93", "Price ~ Type + MPG.city + Horsepower + Origin + AirBags"),
        ("BostonHousing", "medv ~ rm + lstat"),
        ("birthwt", "factor(low) ~ age + lwt + smoke + ht"),
    ],
)
def test_unscaled_columns_give_rs_numbers_where_the_solver_converges(r, name, formula):
    data = dataset(name).assign(unused=pd.Categorical(["a"], ["a", "b"]).repeat(len(dataset(name))))
    assert_same(r, f"{formula} + unused", data, "svmLinear")


def test_a_cost_that_reaches_the_step_limit_fails_alone(r, monkeypatch):
    monkeypatch.setattr(machines, "_MOST_STEPS", 20_000)
    formula, data = case("mtcars")
    arguments = {"control": THREE_FOLDS, "tuneGrid": {"C": [1e-4, 100, 1e-3]}}
    both = train_both(r, formula, data.assign(one=1.0), "svmLinear", **arguments)
    ours, theirs = (table["RMSE"] for table in both.tables("results"))

    assert_close(ours, [*theirs[:2], np.nan])
    assert both.ours.failures["C"].tolist() == [100] * 3
    with pytest.raises(InputError, match="C = 100 did not converge in 20,000 steps"):
        fit_once(formula, data.assign(one=1.0), "svmLinear", {"C": 100})


@both_kernels
def test_tied_votes_among_four_classes(r, method):
    assert_same(r, *case("Vehicle"), method, THREE_FOLDS | {"savePredictions": "final"})


@both_kernels
@pytest.mark.parametrize("name", ["Sonar", "PimaIndiansDiabetes"])
def test_roc_after_preprocessing(r, method, name):
    assert_same(r, *case(name), method, WITH_ROC, metric="ROC", preProcess=["center", "scale"])


@both_kernels
def test_probabilities_of_three_classes_and_importance(r, method):
    control = WITH_PROBABILITIES | {"savePredictions": "final"}
    assert_same(r, *case("iris"), method, control, importance=True)


@both_kernels
def test_a_random_search(r, method):
    assert_same(r, *case("iris"), method, THREE_FOLDS | {"search": "random"})


def test_each_candidate_of_a_full_grid_gets_carets_seed(r):
    grid = {"sigma": [0.02, 0.01], "C": [2, 1]}
    assert_same(r, *case("Sonar"), "svmRadial", WITH_PROBABILITIES, tuneGrid=grid)


def test_sigma_is_estimated_after_pca(r):
    assert_same(r, *case("BostonHousing"), "svmRadial", preProcess="pca")


def test_options(r):
    assert_same(r, *case("mtcars"), "svmRadial", scaled=False, epsilon=0.5, tol=1e-5)


@both_kernels
def test_a_constant_column_turns_scaling_off(r, method):
    formula, data = case("iris")
    with pytest.warns(CaretWarning, match="No column is scaled, as in R, because 'one'"):
        assert_same(r, formula, data.assign(one=1.0), method)


@both_kernels
def test_a_resample_that_lacks_the_last_class(r, method):
    assert_same(r, *case("iris"), method, lacking("virginica"))


def test_a_resample_that_lacks_an_earlier_class_fails_as_r_mislabels_it(r):
    both = train_both(r, *case("iris"), "svmLinear", control=lacking("setosa"))
    theirs = both.theirs["pred"].query("Resample == 'Part0' and obs == 'virginica'")

    assert "virginica" not in set(theirs["pred"])
    assert "lack 'setosa'" in both.ours.failures.to_string()


def test_probabilities_of_four_classes_are_refused_as_rs_are_wrong(r):
    # Odds that agree exactly with some probabilities must give those back.
    coupled = "function(p) c(kernlab::couple(t(combn(p, 2, function(two) two[1] / sum(two)))))"
    assert_close(r(coupled, [0.1, 0.2, 0.7]), [0.1, 0.2, 0.7])
    assert abs(r(coupled, [0.05, 0.2, 0.7, 0.05])[2] - 0.7) > 0.2

    with pytest.raises(InputError, match="at most 3 classes, but there are 4"):
        train(*case("Vehicle"), "svmRadial", trControl=trainControl(**WITH_PROBABILITIES))


@both_kernels
@pytest.mark.parametrize("name", ["mtcars", "iris"])
def test_the_route_for_many_rows(r, monkeypatch, method, name):
    monkeypatch.setattr(machines, "_MOST_ROWS_PRECOMPUTED", 0)
    monkeypatch.setattr(machines, "_CELLS_AT_ONCE", 50)
    assert_same(r, *case(name), method)


@pytest.mark.parametrize("name", ["mtcars", "iris"])
def test_the_printout_has_rs_lines(r, name):
    ksvm = """function(formula, data)
        capture.output(kernlab::ksvm(as.formula(formula), data, kpar = list(sigma = 0.5), C = 2))"""
    ours = fit_once(*case(name), "svmRadial", {"sigma": 0.5, "C": 2}).finalModel

    assert str(ours) in "\n".join(line.rstrip() for line in r(ksvm, *case(name)))


@pytest.mark.parametrize(
    ("grid", "options", "message"),
    [
        ({"sigma": 0, "C": 1}, {}, r'tuneGrid\["sigma"\]` must be above 0'),
        ({"sigma": 1, "C": -1}, {}, r'tuneGrid\["C"\]'),
        (None, {"epsilon": -1}, "`epsilon` must be a number of at least 0"),
        (None, {"tol": 0}, "`tol` must be"),
        (None, {"scaled": "yes"}, "True or False"),
    ],
)
def test_bad_settings_are_refused(grid, options, message):
    with pytest.raises(InputError, match=message):
        fit_once(*case("mtcars"), "svmRadial", grid, **options)


def test_sigma_cannot_be_estimated_from_equal_rows():
    with pytest.raises(InputError, match="cannot estimate sigma"):
        fit_once({"x": [1] * 9}, range(9), "svmRadial", None)
