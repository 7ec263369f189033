"""e1071's `svm`, called directly."""

import pickle
from functools import partial

import numpy as np
import pytest

from pycaretfolds import InputError, Stream, coef, fitted, predict, residuals, summary, svm
from support.checks import assert_close
from support.datasets import dataset
from support.direct_parity import assert_same_as_r
from support.svm_cases import random_svm_call
from support.tree_cases import case, x_and_y

pytestmark = pytest.mark.filterwarnings("ignore::pycaretfolds.CaretWarning")

IRIS, CARS = dataset("iris"), dataset("mtcars")


def test_e1071s_values_for_iris():
    fit = svm("Species ~ .", IRIS)
    assert (fit.tot_nSV, round(fit.rho[0], 11)) == (51, -0.02033165822)


@pytest.mark.parametrize(
    ("seed", "with_nu"), [*((s, False) for s in range(8)), (0, True), (1, True), (4, True)]
)
def test_a_random_call(r, seed, with_nu):
    inputs, options = random_svm_call(seed, with_nu)
    assert_same_as_r(r, svm, *inputs, seed=seed, **options)


@pytest.mark.live
@pytest.mark.parametrize(
    ("first", "with_nu"), [*((first, False) for first in range(8, 208, 50)), (8, True)]
)
def test_many_random_calls(first, with_nu):
    for seed in range(first, first + 50):
        inputs, options = random_svm_call(seed, with_nu)
        try:
            assert_same_as_r(None, svm, *inputs, seed=seed, **options)
        except InputError as error:
            if not (with_nu and ("no usable margin" in str(error) or "over twice" in str(error))):
                raise


@pytest.mark.parametrize(
    ("inputs", "options"),
    [
        (case("Servo"), {}),
        (("Species ~ .", IRIS[50:][::-1]), {"probability": True}),
        (("am ~ wt + hp", CARS), {"type": "C", "class_weights": {"1": 2}}),
        (("factor(carb) ~ wt + hp", CARS), {"probability": True, "cross": 4}),
        ((CARS[["wt", "hp"]], CARS["mpg"]), {"scale": [False, True], "fitted": False}),
        ((CARS[["wt", "hp"]],), {"cross": 3}),
        (case("iris"), {"type": "nu-classification", "probability": True}),
        (case("mtcars"), {"type": "nu-regression", "subset": "hp > 70"}),
    ],
    ids=["factors", "unused", "numbered", "lone rows", "some scaled", "x alone", "nu", "nu-svr"],
)
def test_corners(r, inputs, options):
    assert_same_as_r(r, svm, *inputs, **options)


@pytest.mark.parametrize(
    ("formula", "data", "options"),
    [
        (*case("iris"), {"cross": 3}),
        (*case("mtcars"), {"cross": 3, "probability": True, "kernel": "polynomial"}),
        (*case("mtcars"), {"type": "one"}),
    ],
)
def test_the_summary_has_rs_lines(r, formula, data, options):
    code = """function(formula, data, ...) {
        set.seed(1)
        capture.output(summary(e1071::svm(as.formula(formula), data, ...)))
    }"""
    ours = str(summary(svm(formula, data, **options, seed=1))).splitlines()
    sides = [
        [line.rstrip() for line in side if line.strip()]
        for side in (ours, r(code, formula, data, **options))
    ]
    ours, theirs = (lines[lines.index("Parameters:") :] for lines in sides)
    assert ours == theirs


def test_a_linear_machines_components(r):
    code = """function(data) {
        fit <- e1071::svm(mpg ~ wt + hp, data, kernel = "linear")
        list(coef(fit), unname(fit$SV), unname(fit$residuals), c(fit$decision.values))
    }"""
    fit = svm("mpg ~ wt + hp", CARS, kernel="linear")
    found = coef(fit), fit.SV, residuals(fit), fit.decision_values["/"]
    for ours, theirs in zip(found, r(code, CARS), strict=True):
        assert_close(ours, theirs)
    with pytest.raises(InputError, match="linear kernel and at most two classes"):
        coef(svm("mpg ~ wt + hp", CARS))


def test_a_nu_that_is_no_binary_fraction_stops_where_r_does(r):
    code = "function(data) unname(fitted(e1071::svm(medv ~ ., data, type = 'nu-r', nu = 0.3)))"
    formula, data = case("BostonHousing")
    fit = svm(formula, data[:100], type="nu-regression", nu=0.3)
    assert_close(fitted(fit), r(code, data[:100]))


def test_a_negative_margin_is_refused_where_r_turns_the_weights_round(r):
    code = """function(data) vapply(c(0.1, 0.2, 0.3), function(nu) e1071::svm(
        diabetes ~ ., data, type = 'nu-c', kernel = 'linear', nu = nu)$coefs[1], 0)"""
    formula, data = case("PimaIndiansDiabetes")
    first_weights = r(code, data[:100])
    assert min(first_weights) < 0  # those of the first class must be positive
    for nu, weight in zip((0.1, 0.2, 0.3), first_weights, strict=True):
        call = partial(svm, formula, data[:100], type="nu-c", kernel="linear", nu=nu)
        if weight > 0:
            assert_close(np.ravel(call().coefs)[0], weight)
        else:
            with pytest.raises(InputError, match="no usable margin"):
                call()


def test_new_rows_with_gaps_after_a_reload():
    fit = pickle.loads(pickle.dumps(svm(*x_and_y("iris"), probability=True)))
    new = IRIS[:3].assign(**{"Sepal.Width": [3, np.nan, 4]})
    found = predict(fit, new, probability=True, decision_values=True, na_action="na.exclude")

    assert predict(fit, new).index.tolist() == new.index[[0, 2]].tolist()
    assert found.pred.isna().tolist() == [False, True, False]
    assert_close(found.probabilities.sum(axis=1, skipna=False), [1, np.nan, 1])
    assert "setosa/versicolor" in str(found)


def test_a_boolean_outcome_means_classes():
    fit, as_factor = (svm(f"{y}(am > 0) ~ wt + hp", CARS) for y in ("I", "factor"))
    assert fit.rho == as_factor.rho
    assert set(predict(fit, CARS)) == {True, False}


@pytest.mark.parametrize(
    ("inputs", "options", "message"),
    [
        (("Species ~ .", IRIS[:50]), {}, "needs two classes"),
        (("Species ~ .", IRIS), {"type": "nu"}, "`type` must be one of"),
        (("Species ~ .", IRIS), {"kernel": "rbf"}, "`kernel` must be one of"),
        (("Species ~ .", IRIS), {"gamma": 0}, "`gamma` must be above 0"),
        (("Species ~ .", IRIS), {"cost": [1, 10]}, "`cost` must be a number"),
        (("Species ~ .", IRIS), {"cross": 1}, "0 or at least 2"),
        (("Species ~ .", IRIS), {"class_weights": {"Setosa": 2}}, "names 'Setosa', but"),
        (("Species ~ .", IRIS[:60]), {"type": "nu-c"}, "`nu` is 0.5"),
        (("Species ~ .", IRIS), {"type": "one", "probability": True}, "no probabilities"),
        (("mpg ~ .", CARS), {"class_weights": "inverse"}, "outcome is numeric"),
        (("mpg ~ .", CARS), {"type": "C"}, "has fractions"),
        (("mpg ~ .", CARS), {"epsilon": 9, "cross": 3}, "no support vectors"),
        (("mpg ~ .", CARS), {"kernel": "poly", "degree": 99, "gamma": 9}, "overflows"),
    ],
)
def test_a_refusal_names_its_cause_and_draws_nothing(inputs, options, message):
    stream = Stream(1)
    with pytest.raises(InputError, match=message):
        svm(*inputs, **options, seed=stream)
    assert stream == Stream(1)


def test_probabilities_must_have_been_fitted():
    with pytest.raises(InputError, match="probability=True"):
        predict(svm("Species ~ .", IRIS), IRIS, probability=True)


@pytest.mark.live
def test_verify_passes_and_notices_another_cost():
    import r_compat

    report = r_compat.verify(svm, "Species ~ .", IRIS, probability=True, cross=3, seed=1)
    report.raise_for_mismatch()
    r_compat.verify(summary, report).raise_for_mismatch()
    r_compat.verify(predict, report, IRIS, decision_values=True).raise_for_mismatch()
    r_compat.verify(residuals, r_compat.verify(svm, "mpg ~ .", CARS)).raise_for_mismatch()
    other = svm("Species ~ .", IRIS, cost=1.00001, probability=True, cross=3, seed=1)
    assert not r_compat.compare(other, report.theirs)


def test_the_totals_of_cross_validation(r):
    code = """function(cars, flowers) {
        set.seed(1); numbers <- e1071::svm(mpg ~ ., cars, cross = 3)
        set.seed(1); classes <- e1071::svm(Species ~ ., flowers, cross = 4)
        c(numbers$tot.MSE, numbers$scorrcoeff, classes$tot.accuracy)
    }"""
    cars, flowers = dataset("mtcars"), dataset("iris")
    numbers = svm("mpg ~ .", cars, cross=3, seed=1)
    classes = svm("Species ~ .", flowers, cross=4, seed=1)
    totals = [numbers.tot_MSE, numbers.scorrcoeff, classes.tot_accuracy]

    assert_close(totals, r(code, cars, flowers))
    assert numbers.tot_accuracy is classes.tot_MSE is None
