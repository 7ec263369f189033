"""Whole paths against R's `glmnet`: their length, their passes and every coefficient."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from pycaretfolds.core.errors import CaretWarning
from pycaretfolds.core.tolerances import EXACT, ILL_CONDITIONED
from pycaretfolds.models.glmnet.options import PathOptions
from pycaretfolds.models.glmnet.solver import PathSolver
from pycaretfolds.models.protocol import Sample
from support.checks import assert_close
from support.datasets import dataset

# To keep the recording small, coefficients are compared between knots and beyond both ends.
PATH = """function(x, y, weights, alpha, options) {
    family <- if (!is.factor(y)) "gaussian" else if (nlevels(y) == 2) "binomial" else "multinomial"
    names(options) <- gsub("_", ".", names(options))
    arguments <- c(list(as.matrix(x), y, family, weights, alpha = alpha), options)
    fit <- do.call(glmnet::glmnet, arguments)
    s <- c(2 * fit$lambda[1], quantile(fit$lambda, c(0.55, 0.2), names = FALSE), 0)
    tables <- c(coef(fit, s = s))
    list(size = c(length(fit$lambda), fit$npasses), s = s, ends = range(fit$lambda),
         explained = max(fit$dev.ratio),
         coefficients = unlist(lapply(tables, as.vector), FALSE, FALSE))
}"""
OUTCOMES = {
    "BostonHousing": "medv",
    "mtcars": "mpg",
    "longley": "Employed",
    "gasoline": "octane",
    "PimaIndiansDiabetes": "diabetes",
    "Sonar": "Class",
    "tips": "sex",
    "quine": "Age",
    "Glass": "Type",
    "Vehicle": "Class",
    "iris": "Species",
}
ONE_PER_FAMILY = ["mtcars", "tips", "quine"]


def columns(name):
    table = dataset(name)
    y = table.pop(OUTCOMES[name])
    return pd.get_dummies(table, drop_first=True).astype(float), y


def path_of(x, y, alpha, weights=None, **options):
    classes = tuple(y.cat.categories) if y.dtype == "category" else ()
    outcome = y.cat.codes.to_numpy(int) if classes else y.to_numpy(float)
    sample = Sample(x.to_numpy(), outcome, tuple(x.columns), classes, weights)
    return PathSolver(sample, PathOptions(**options)).path(alpha)


def assert_as_r(r, x, y, alpha, weights=None, **options):
    theirs = r(PATH, x, y, weights, alpha, {"nlambda": 100, **options})
    ours = path_of(x, y, alpha, weights, **options)
    assert [len(ours.lambdas), ours.passes] == theirs["size"].tolist()
    assert_close(ours.lambdas[[-1, 0]] / theirs["ends"], [1, 1])
    assert_close(ours.explained.max(keepdims=True), np.ravel(theirs["explained"]))
    assert_close(ours.at(theirs["s"]).swapaxes(0, 1).ravel(), theirs["coefficients"])


@pytest.mark.parametrize("alpha", [0.0, 0.55, 1.0])
@pytest.mark.parametrize("name", [name for name in OUTCOMES if name != "iris"])
def test_default_paths(r, name, alpha):
    assert_as_r(r, *columns(name), alpha)


@pytest.mark.parametrize("name", ONE_PER_FAMILY)
@pytest.mark.parametrize(
    "options",
    [
        {"standardize": False},
        {"intercept": False},
        {"intercept": False, "standardize": False},
        {"lower_limits": 0.0},
        {"lower_limits": -0.3, "upper_limits": 0.2},
        {"thresh": 1e-10},
        {"nlambda": 3},
        {"lambda_min_ratio": 1e-8},
    ],
    ids="+".join,
)
def test_options(r, name, options):
    assert_as_r(r, *columns(name), 0.7, **options)


@pytest.mark.parametrize("alpha", [0.0, 0.7])
@pytest.mark.parametrize("name", ONE_PER_FAMILY)
def test_free_dear_and_excluded_predictors(r, name, alpha):
    x, y = columns(name)
    assert_as_r(r, x, y, alpha, penalty_factor=np.r_[0, 2, np.inf, np.ones(x.shape[1] - 3)])


@pytest.mark.parametrize("name", ONE_PER_FAMILY)
def test_weights_and_constant_columns(r, name):
    x, y = columns(name)
    weights = np.arange(len(y)) % 4 / 3
    x = x.assign(constant=3.0, constant_where_weighted=np.where(weights > 0, 0.3, 2))
    assert_as_r(r, x, y, 0.5, weights)


def test_from_500_columns_on_the_strong_rule_screens_a_gaussian_path(r):
    x, y = columns("gasoline")
    assert_as_r(r, x.join(x.iloc[:, :99].pow(2).add_suffix("squared")), y, 0.8)


def test_two_classes_with_more_columns_than_rows(r):
    x, y = columns("Sonar")
    assert_as_r(r, x[::5], y[::5], 0.5)


def test_two_separable_classes(r):
    x, y = columns("iris")
    assert_as_r(r, x[:100], y[:100].cat.remove_unused_categories(), 1.0)


def test_running_out_of_passes_ends_the_path_early(r):
    with pytest.warns(CaretWarning, match="did not converge within maxit=200"):
        assert_as_r(r, *columns("mtcars"), 0.7, maxit=200)


def separable_bootstrap():
    x, y = columns("iris")
    rows = np.random.RandomState(1).randint(0, 150, (3, 150))[2]
    return x.iloc[rows].reset_index(drop=True), y.iloc[rows].reset_index(drop=True)


@pytest.mark.xfail(
    raises=AssertionError,
    reason="Once a multinomial probability is within 1e-9 of 1, rounding steers the path",
)
def test_three_separable_classes_to_the_end_of_the_path(r):
    assert_as_r(r, *separable_bootstrap(), 1.0)


def test_there_r_differs_as_much_from_itself_on_reversed_rows(r):
    x, y = separable_bootstrap()
    forward, backward = (
        r(PATH, x[::step], y[::step], None, 1.0, {"nlambda": 100})["coefficients"]
        for step in (1, -1)
    )
    own_gap = (np.abs(forward - backward) / np.maximum(1, np.abs(forward))).max()
    assert own_gap > 100 * EXACT
    assert_close(
        path_of(x, y, 1.0).at([0.0]).ravel(),
        forward.reshape(3, 4, 5)[:, -1].ravel(),
        ILL_CONDITIONED,
    )


def random_sample(seed, classes):
    random = np.random.RandomState(seed)
    x = random.randn(40, 4) * [1, 10, 0.1, 1] + 3
    score = x[:, 0] + random.randn(40)
    y = score.argsort().argsort() * classes // 40 if classes else score
    return Sample(x, y, tuple("abcd"), tuple("uvw"[:classes]))


@given(st.integers(0, 2**31), st.sampled_from([0, 2, 3]), st.floats(0, 1), st.floats(0, 1))
def test_stopping_at_the_lambda_wanted_changes_nothing(seed, classes, alpha, wanted):
    solver = PathSolver(random_sample(seed, classes), PathOptions())
    whole, part = solver.path(alpha), solver.path(alpha, enough=wanted)
    assert_close(part.at([wanted, 2 * wanted]), whole.at([wanted, 2 * wanted]))


@given(st.integers(0, 2**31), st.sampled_from([0, 2, 3]))
def test_a_converged_lasso_meets_its_optimality_conditions(seed, classes):
    sample = random_sample(seed, classes)
    path = PathSolver(sample, PathOptions(thresh=1e-18, lambda_min_ratio=0.05, nlambda=5)).path(1.0)
    slopes = path.coefficients[-1, :, 1:]
    scores = path.coefficients[-1, :, :1] + slopes @ sample.x.T
    if classes:
        odds = np.exp(scores)
        fitted = odds / (odds.sum(axis=0) + (classes == 2))
        residuals = np.eye(classes)[sample.y].T[-len(scores) :] - fitted
    else:
        residuals = sample.y - scores
    pull = residuals @ sample.x / sample.x.std(axis=0) / len(sample.y) / path.lambdas[-1]
    assert np.abs(pull).max() < 1 + 1e-5
    assert_close(pull[slopes != 0], np.sign(slopes[slopes != 0]), 1e-5)
