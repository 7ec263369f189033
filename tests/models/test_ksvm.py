"""kernlab's `ksvm`, called directly."""

import pickle

import numpy as np
import pandas as pd
import pytest

from pycaretfolds import CaretWarning, InputError, Stream, coef, fitted, ksvm, predict
from support.checks import assert_close
from support.datasets import dataset
from support.direct_parity import assert_same_as_r
from support.svm_cases import random_ksvm_call
from support.tree_cases import case, x_and_y

pytestmark = pytest.mark.filterwarnings("ignore::pycaretfolds.CaretWarning")

IRIS, CARS = dataset("iris"), dataset("mtcars")
TWO = IRIS[50:].assign(Species=lambda rows: rows["Species"].cat.remove_unused_categories())


@pytest.mark.parametrize("seed", range(12))
def test_a_random_call(r, seed):
    inputs, options = random_ksvm_call(seed)
    assert_same_as_r(r, ksvm, *inputs, seed=seed, **options)


@pytest.mark.live
@pytest.mark.parametrize("first", range(12, 212, 50))
def test_many_random_calls(first):
    for seed in range(first, first + 50):
        inputs, options = random_ksvm_call(seed)
        assert_same_as_r(None, ksvm, *inputs, seed=seed, **options)


@pytest.mark.parametrize("name", ["iris", "mtcars", "Servo", "tips"])
def test_the_defaults(r, name):
    assert_same_as_r(r, ksvm, *case(name))


@pytest.mark.parametrize(
    ("inputs", "options"),
    [
        (("am ~ wt + hp", CARS), {"type": "C-svc", "prob_model": True}),
        (("I(am > 0) ~ wt + hp", CARS), {}),
        (("mpg ~ factor(cyl) * wt", CARS), {"subset": "hp > 70", "fit": False}),
        (("mpg ~ `a b` + wt", CARS.assign(**{"a b": CARS["am"] > 0})), {"kpar": {}}),
        ((CARS[["wt", "hp"]], CARS["mpg"]), {"scaled": [False, True], "kernel": "poly"}),
        (("Species ~ .", IRIS[:100]), {"cross": 4}),
    ],
    ids=["numbered", "boolean", "interaction", "backticks", "some scaled", "last level unused"],
)
def test_corners(r, inputs, options):
    assert_same_as_r(r, ksvm, *inputs, **options)


def test_the_slots_give_a_linear_machines_plane(r):
    code = """function(x, y) {
        fit <- kernlab::ksvm(as.matrix(x), y, kernel = "vanilladot", kpar = list(), C = 100)
        list(colSums(fit@xmatrix[[3]] * fit@coef[[3]]), fit@alpha[[3]], fit@alphaindex[[3]] - 1)
    }"""
    plane, alpha, rows = r(code, *x_and_y("iris"))
    fit = ksvm(*x_and_y("iris"), kernel="vanilladot", C=100)

    assert_close(coef(fit)[2] @ fit.xmatrix[2], plane)
    assert_close(fit.alpha[2], alpha)
    assert_close(fit.alphaindex[2], rows)


def test_a_regressions_fitted_values_are_standardised_as_in_r():
    fit = ksvm("mpg ~ .", CARS)
    with pytest.warns(CaretWarning, match="these are standardised"):
        values = predict(fit)
    assert_close(values * CARS["mpg"].std() + CARS["mpg"].mean(), predict(fit, CARS))


def test_new_rows_with_gaps_after_a_reload():
    fit = pickle.loads(pickle.dumps(ksvm(*x_and_y("iris"), prob_model=True)))
    new = IRIS[:3].assign(**{"Sepal.Width": [3, np.nan, 4]})

    assert predict(fit, new).isna().tolist() == [False, True, False]
    shares = predict(fit, new, type="probabilities")
    assert_close(shares.sum(axis=1, skipna=False), [1, np.nan, 1])
    assert_close(predict(fit, new, type="votes").sum(axis=1, skipna=False), [3, np.nan, 3])


def test_weights_that_kernlab_would_give_to_other_classes_are_refused(r):
    code = """function(data, ...) sapply(list(...), function(weights) kernlab::ksvm(
        Species ~ ., data, kpar = list(sigma = 1), class.weights = unlist(weights))@b)"""
    weights = {"setosa": 1, "versicolor": 0.2, "virginica": 5}
    rotated = {name: weights[name] for name in ("versicolor", "virginica", "setosa")}
    in_order, out_of_order = np.transpose(r(code, IRIS, weights, rotated))

    assert np.abs(in_order - out_of_order).max() > 0.1
    with pytest.raises(InputError, match="each other's weights"):
        ksvm("Species ~ .", IRIS, class_weights=rotated)


def test_weighted_probabilities_of_unsorted_levels_are_refused_as_rs_are_reversed(r):
    code = """function(data) {
        set.seed(1)
        weights <- setNames(1:2, levels(data$Species))
        fit <- kernlab::ksvm(Species ~ ., data, class.weights = weights, prob.model = TRUE)
        mean(max.col(kernlab::predict(fit, data, "probabilities")) == as.integer(data$Species))
    }"""
    data = TWO.assign(Species=TWO["Species"].cat.reorder_categories(["virginica", "versicolor"]))

    assert r(code, data) < 0.1
    with pytest.raises(InputError, match="not in alphabetical order"):
        ksvm("Species ~ .", data, class_weights={"virginica": 1, "versicolor": 2}, prob_model=True)


def test_a_regressions_probability_model_is_refused_as_it_ignores_the_errors(r):
    code = """function(x) {
        set.seed(1)
        fit <- kernlab::ksvm(cbind(x), x, kernel = "vanilladot", kpar = list(), prob.model = TRUE)
        fit@prob.model[[1]]
    }"""
    assert r(code, 1 + np.arange(30.0) * 10) > 50  # though the line fits all but exactly
    with pytest.raises(InputError, match="not of their errors"):
        ksvm("mpg ~ .", CARS, prob_model=True)


@pytest.mark.parametrize(
    ("inputs", "options", "message"),
    [
        (("Species ~ .", IRIS[50:]), {}, "lack 'setosa'.*remove_unused_categories"),
        (("Species ~ .", IRIS[:50]), {}, "lack 'versicolor'"),
        (("Species ~ .", IRIS), {"type": "nu-svc"}, "kernlab's type 'nu-svc' is not supported"),
        (("Species ~ .", IRIS), {"kernel": "spline"}, "kernel 'splinedot' is not supported"),
        (("Species ~ .", IRIS), {"kernel": "radial"}, "`kernel` must be one of"),
        (("Species ~ .", IRIS), {"kpar": {"gamma": 1}}, "one of 'sigma'"),
        (("Species ~ .", IRIS), {"kpar": {"sigma": 0}}, "above 0"),
        (("Species ~ .", IRIS), {"kpar": {"sigma": 1}, "kernel": "vanilla"}, "empty for a linear"),
        (("Species ~ .", IRIS), {"C": 0}, "`C` must be above 0"),
        (("Species ~ .", IRIS), {"cross": 151}, "at most 150"),
        (("Species ~ .", IRIS), {"scaled": [True] * 4}, "with x and y"),
        (("Species ~ .", IRIS), {"class_weights": {"setosa": 2}}, "must name every class"),
        (("Species ~ .", IRIS), {"class_weights": [1, 2, 3]}, "a dict from classes"),
        (("Species ~ .", IRIS), {"type": "eps-svr"}, "needs numbers"),
        (("mpg ~ .", CARS), {"type": "C-svc"}, "has fractions"),
        (("mpg ~ .", CARS), {"epsilon": 9}, "no support vectors"),
        (("mpg ~ .", CARS.assign(wt=CARS["wt"] * 1e200)), {}, "Rescale"),
        (("y ~ x", pd.DataFrame({"x": [1.0], "y": [2.0]})), {}, "cannot estimate sigma"),
    ],
)
def test_a_refusal_names_its_cause_and_draws_nothing(inputs, options, message):
    stream = Stream(1)
    with pytest.raises(InputError, match=message):
        ksvm(*inputs, **options, seed=stream)
    assert stream == Stream(1)


@pytest.mark.live
def test_weights_for_numbered_classes_which_crash_r_are_as_for_a_factor():
    import r_compat

    options = {"type": "C-svc", "class_weights": {1: 2, 0: 1}, "seed": 1}
    theirs = r_compat.ksvm(
        "factor(am) ~ wt + hp", CARS, **options | {"class_weights": {"1": 2, "0": 1}}
    )
    assert_close(ksvm("am ~ wt + hp", CARS, **options).b, [theirs.b])
    with pytest.raises((InputError, r_compat.RError), match="crashes R"):
        r_compat.ksvm("am ~ wt + hp", CARS, **options)


def test_probabilities_must_have_been_fitted():
    with pytest.raises(InputError, match="prob_model=True"):
        predict(ksvm("Species ~ .", IRIS), IRIS, type="prob")


@pytest.mark.live
def test_verify_passes_and_notices_another_cost():
    import r_compat

    report = r_compat.verify(ksvm, "Species ~ .", IRIS, prob_model=True, seed=1)
    report.raise_for_mismatch()
    r_compat.verify(fitted, report).raise_for_mismatch()
    other = ksvm("Species ~ .", IRIS, C=1.00001, prob_model=True, seed=1)
    assert not r_compat.compare(other, report.theirs)
