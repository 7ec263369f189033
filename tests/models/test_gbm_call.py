"""`gbm` called directly, against R's."""

import numpy as np
import pytest

from pycaretfolds import (
    CaretWarning,
    InputError,
    Stream,
    gbm,
    gbm_perf,
    predict,
    relative_influence,
    summary,
    varImp,
)
from r_compat import verify
from support.checks import assert_close
from support.datasets import dataset
from support.direct_parity import assert_same_as_r
from support.train_parity import train_both
from support.tree_cases import case, table_with_gaps

pytestmark = pytest.mark.filterwarnings("ignore::pycaretfolds.CaretWarning")

BOSTON = dataset("BostonHousing")


def random_call(seed):
    """Return arguments for a table with ties, factors and often gaps."""
    x, y, weights = table_with_gaps(seed, rows=100 + seed % 5 * 15)
    random = np.random.RandomState(seed)
    if random.rand() < 0.4:
        x = x.ffill().bfill()
    choices = {
        "interaction_depth": [2, 5],
        "shrinkage": [0.01, 0.3],
        "bag_fraction": [0.8, 1],
        "train_fraction": [0.75],
        "class_stratify_cv": [False, True],
    }
    arguments = {
        name: one[random.randint(len(one))] for name, one in choices.items() if random.rand() < 0.4
    }
    arguments |= {"n_trees": random.randint(2, 25), "n_minobsinnode": random.randint(2, 8)}
    if seed % 3 == 0:  # on one core, R starts no other processes
        arguments |= {"cv_folds": random.randint(2, 5), "n_cores": 1}
    if seed % 8 == 1:
        y = y.cat.codes.astype(float)
    elif seed % 8 == 5:
        arguments["distribution"] = "multinomial"
    positive = None if weights is None else weights + 0.5
    return arguments | {"data": x.assign(y=y), "weights": positive}


@pytest.mark.live
@pytest.mark.parametrize("first", range(0, 200, 50))
def test_random_calls_equal_live_r(first):
    for seed in range(first, first + 50):
        assert_same_as_r(None, gbm, "y ~ .", seed=seed, **random_call(seed))


@pytest.mark.parametrize("seed", [0, 1, 6, 7])
def test_a_slice_of_those_calls(r, seed):
    assert_same_as_r(r, gbm, "y ~ .", seed=seed, **random_call(seed))


def test_the_defaults_are_rs(r):
    assert_same_as_r(r, gbm, "medv ~ . - chas + log(crim)", data=BOSTON[:200].drop(columns="zn"))


def test_by_default_the_folds_leave_the_stream_to_the_final_fit(r):
    # R fits the folds in other processes.
    code = """function(data) {
        set.seed(1)
        fit <- gbm::gbm(medv ~ ., "gaussian", data, n.trees = 10, cv.folds = 2, n.cores = 2)
        c(fit$cv.error, fit$train.error, runif(1))
    }"""
    stream = Stream(1)
    fit = gbm("medv ~ .", data=BOSTON, n_trees=10, cv_folds=2, seed=stream)
    assert_close([*fit.cv_error, *fit.train_error, *stream.uniforms(1)], r(code, BOSTON))


@pytest.mark.live
def test_the_functions_that_read_a_model():
    options = {"n_trees": 60, "shrinkage": 0.5, "cv_folds": 3, "n_cores": 1, "train_fraction": 0.8}
    fit = verify(gbm, "medv ~ .", data=BOSTON, seed=1, **options)
    for report in (
        verify(gbm_perf, fit),
        verify(gbm_perf, fit, method="cv"),
        verify(relative_influence, fit),
        verify(relative_influence, fit, 7, scale_=True, sort_=True),
        verify(summary, fit),
        verify(summary, fit, n_trees=5, order=False, normalize=False),
        verify(varImp, fit, numTrees=9),
        verify(predict, fit, BOSTON[:9], n_trees=[3, 20]),
        verify(predict, fit),
    ):
        report.raise_for_mismatch()


def test_weights_with_folds_are_refused_as_r_misaligns_them(r):
    """Rows with no weight must not matter, yet in R their outcome changes the held-out error."""
    code = """function(data, weights) sapply(c(0, 1000), function(shift) {
        data$medv <- data$medv + shift * (weights == 0)
        set.seed(1)
        capture.output(fit <- gbm::gbm(medv ~ ., "gaussian", data, weights, n.trees = 2,
                                       cv.folds = 2, n.cores = 1))
        fit$cv.error[2]
    })"""
    weights = np.arange(506) % 2.0
    plain, shifted = r(code, BOSTON, weights)

    assert shifted > 100 * plain
    with pytest.raises(InputError, match="weights of other rows"):
        gbm("medv ~ .", data=BOSTON, weights=weights, cv_folds=2)


def test_a_condition_is_an_outcome_of_zeros_and_ones():
    data = dataset("PimaIndiansDiabetes")
    coded = data.assign(diabetes=data["diabetes"].cat.codes)
    by_condition = gbm("I(diabetes == 'pos') ~ .", data=data, seed=1)

    assert by_condition.predict().equals(gbm("diabetes ~ .", data=coded, seed=1).predict())


def test_trains_final_model_predicts_the_first_class(r):
    formula, data = case("PimaIndiansDiabetes")
    grid = {"n_trees": 20, "interaction_depth": 2, "shrinkage": 0.1, "n_minobsinnode": 10}
    arguments = {"control": {"method": "none", "classProbs": True}, "newdata": data[:9]}
    both = train_both(r, formula, data, "gbm", tuneGrid=grid, verbose=False, **arguments)

    found = predict(both.ours.finalModel, data[:9], type="response")
    assert_close(found, both.theirs["prob"]["neg"])
    assert summary(both.ours)["rel_inf"].sum() == pytest.approx(100)


def test_too_many_trees_mean_all_of_them():
    fit = gbm("medv ~ .", data=BOSTON, n_trees=5)
    with pytest.warns(CaretWarning, match="the model has 5 trees"):
        assert fit.predict(BOSTON, n_trees=9).equals(fit.predict(BOSTON))


@pytest.mark.parametrize(
    ("formula", "arguments", "message"),
    [
        ("medv ~ .", {"data": None, "distribution": BOSTON}, "needs its table by name"),
        ("medv ~ .", {"distribution": "poisson"}, "'poisson' is not supported"),
        ("medv ~ .", {"distribution": "bernoulli"}, "0s and 1s"),
        ("chas ~ .", {}, "0s and 1s"),
        ("chas ~ .", {"distribution": "gaussian"}, '"multinomial" for classes'),
        ("medv ~ .", {"train_fraction": 0.05}, "rows \\* bag_fraction"),
        ("medv ~ .", {"cv_folds": 507}, "at most 506"),
        ("factor(rad) ~ .", {"cv_folds": 18}, "fewer training rows"),
        ("medv ~ rm * age", {}, "takes no interactions"),
    ],
)
def test_a_refusal_names_the_cause_and_leaves_the_stream(formula, arguments, message):
    stream = Stream(1)
    with pytest.raises(InputError, match=message):
        gbm(formula, seed=stream, **{"data": BOSTON} | arguments)
    assert stream == Stream(1)


@pytest.mark.parametrize("method", [None, "OOB"])
def test_the_out_of_bag_estimate_is_refused_by_name(method):
    with pytest.raises(InputError, match='method="OOB",? is not supported'):
        gbm_perf(gbm("medv ~ .", data=BOSTON, n_trees=3), method=method)
