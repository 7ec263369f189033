import numpy as np
import pandas as pd
import pytest

from pycaretfolds import CaretWarning, InputError, ksvm, predict, svm, train, trainControl
from pycaretfolds.models.svm import solver
from support.checks import assert_close
from support.datasets import dataset
from support.live import run_r
from support.svm_cases import random_table, random_weights
from support.train_parity import train_both
from support.tree_cases import (
    THREE_FOLDS,
    WITH_PROBABILITIES,
    WITH_ROC,
    case,
    fit_once,
    lacking,
    x_and_y,
)

pytestmark = pytest.mark.filterwarnings("ignore::pycaretfolds.CaretWarning")
KERNLAB = ["svmLinear", "svmRadial", "svmPoly"]
both_kernels = pytest.mark.parametrize("method", KERNLAB[:2])
all_kernels = pytest.mark.parametrize("method", KERNLAB)


def assert_same(r, formula, data, method, control=THREE_FOLDS, **arguments):
    both = train_both(r, formula, data, method, control=control, newdata=data[::9], **arguments)
    both.assert_same()


@both_kernels
@pytest.mark.parametrize("name", ["BostonHousing", "Servo", "gasoline", "Sonar", "Glass"])
def test_the_default_grid(r, method, name):
    assert_same(r, *case(name), method)


@pytest.mark.parametrize("method", ["svmPoly", "svmLinear2"])
@pytest.mark.parametrize("name", ["mtcars", "iris"])
def test_the_default_grids_of_polynomials_and_of_e1071(r, method, name):
    assert_same(r, *case(name), method)


def test_e1071s_probabilities_of_four_classes_in_a_random_search(r):
    control = WITH_PROBABILITIES | {"search": "random", "summaryFunction": "mnLogLoss"}
    formula, data = case("Vehicle")
    options = {"metric": "logLoss", "class_weights": {"van": 2}, "tolerance": 0.01}
    assert_same(r, formula, data[:150], "svmLinear2", control, **options)


def test_a_new_row_with_a_gap_keeps_its_place_where_e1071_drops_it(r):
    x, y = x_and_y("mtcars")
    new = x[:3].assign(wt=[2, np.nan, 3])
    both = train_both(r, (x, y), None, "svmLinear2", control=THREE_FOLDS, newdata=new)
    assert_close(both.ours.predict(new), np.insert(both.theirs["raw"], 1, np.nan))


@pytest.mark.parametrize("name", ["mtcars", "iris"])
def test_a_final_model_is_the_direct_calls(name):
    x, y = x_and_y(name)
    for method, grid, direct in (
        ("svmRadial", {"sigma": 0.5, "C": 2}, ksvm(x, y, kpar={"sigma": 0.5}, C=2)),
        ("svmLinear2", {"cost": 2}, svm(x, y, kernel="linear", cost=2)),
    ):
        final = fit_once(x, y, method, grid).finalModel
        assert (type(final), str(final)) == (type(direct), str(direct))
        assert predict(final, x.iloc[:, ::-1]).equals(predict(direct, x))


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
    monkeypatch.setattr(solver, "_MOST_STEPS", 20_000)
    formula, data = case("mtcars")
    arguments = {"control": THREE_FOLDS, "tuneGrid": {"C": [1e-4, 1, 1e-3]}}
    both = train_both(r, formula, data.assign(one=1.0), "svmLinear", **arguments)
    ours, theirs = (table["RMSE"] for table in both.tables("results"))

    assert_close(ours, [*theirs[:2], np.nan])
    assert both.ours.failures["C"].tolist() == [1] * 3
    with pytest.raises(InputError, match="cost 1 did not converge in 20,000 steps"):
        fit_once(formula, data.assign(one=1.0), "svmLinear", {"C": 1})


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


@all_kernels
def test_a_random_search(r, method):
    assert_same(r, *case("iris"), method, THREE_FOLDS | {"search": "random"})


def test_each_candidate_of_a_full_grid_gets_carets_seed(r):
    grid = {"sigma": [0.02, 0.01], "C": [2, 1]}
    assert_same(r, *case("Sonar"), "svmRadial", WITH_PROBABILITIES, tuneGrid=grid)


def test_sigma_is_estimated_after_pca(r):
    assert_same(r, *case("BostonHousing"), "svmRadial", preProcess="pca")


def test_after_yeo_johnson_the_solver_may_stop_elsewhere_as_rs_does_after_a_nudge(r):
    x, y = x_and_y("BostonHousing")
    x = x.drop(columns="chas")
    once = {"control": {"method": "none"}, "preProcess": "YeoJohnson"}
    both, nudged = (
        train_both(r, (rows, y), None, "svmLinear", newdata=x[::9], **once)
        for rows in (x, x.assign(rm=x["rm"] + 1e-7 * np.cos(np.arange(len(x)))))
    )
    assert_close(both.ours.predict(x[::9]), both.theirs["raw"], 1e-3)
    assert np.abs(nudged.theirs["raw"] - both.theirs["raw"]).max() > 1e-3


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


@pytest.mark.live
@pytest.mark.parametrize("first", [0, 30])
def test_random_fits(first):
    for seed in range(first, first + 30):
        random = np.random.RandomState(seed)
        classes, method = [0, 2, 3, 4, 2][seed % 5], KERNLAB[seed % 3]
        table, new = random_table(random, classes)
        grid = {
            "svmLinear": {},
            "svmRadial": {"sigma": 10 ** random.uniform(-2, 0.5)},
            "svmPoly": {"degree": random.randint(1, 5), "scale": 10 ** random.uniform(-3, -1)},
        }[method] | {"C": 2 ** random.uniform(-5, 5)}
        options = {"shrinking": random.rand() < 0.8, "tol": random.choice([1e-3, 1e-3, 1e-2])}
        probabilities = classes in (2, 3) and random.rand() < 0.5
        if classes and not (probabilities and classes > 2) and random.rand() < 0.4:
            options["class_weights"] = random_weights(random, table)
        control = {"method": "none", "classProbs": probabilities}
        both = train_both(
            run_r,
            "y ~ .",
            table,
            method,
            control=control,
            tuneGrid=grid,
            newdata=new,
            seed=seed,
            **options,
        )
        try:
            both.assert_same()
        except AssertionError as error:
            error.add_note(f"seed {seed}")
            raise


def test_class_weights(r):
    weights = {"R": 3, "M": 0.5}
    assert_same(r, *case("Sonar"), "svmRadial", WITH_PROBABILITIES, class_weights=weights)


@pytest.mark.live
def test_verify_passes_on_options_that_r_spells_with_a_dot():
    from r_compat import verify

    options = {"class_weights": {"M": 0.1, "R": 3}, "trControl": trainControl("cv", 3)}
    verify(train, *case("Sonar"), "svmPoly", tuneLength=2, **options).raise_for_mismatch()


def test_a_kernel_that_overflows_is_refused():
    with pytest.raises(InputError, match="kernel overflows"):
        fit_once(*case("mtcars"), "svmPoly", {"degree": 40, "scale": 10, "C": 1})


def test_a_degree_must_be_whole():
    with pytest.raises(InputError, match="degree.*whole number"):
        fit_once(*case("mtcars"), "svmPoly", {"degree": 1.5, "scale": 1, "C": 1})


@pytest.mark.parametrize(
    ("grid", "options", "message"),
    [
        ({"sigma": 0, "C": 1}, {}, r'tuneGrid\["sigma"\]` must be above 0'),
        ({"sigma": 1, "C": -1}, {}, r'tuneGrid\["C"\]'),
        (None, {"class_weights": {"a": 1}}, "the outcome is numeric"),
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
