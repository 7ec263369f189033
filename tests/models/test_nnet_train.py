"""`nnet` and `multinom` in train, against caret."""

import numpy as np
import pandas as pd
import pytest

from pycaretfolds import CaretWarning, InputError, Stream, train, trainControl, varImp
from pycaretfolds.core import compiled
from pycaretfolds.models.nnet import kernel, network
from support.checks import assert_close
from support.datasets import dataset
from support.r_arithmetic import needs_reference_exp
from support.train_parity import train_both

pytestmark = pytest.mark.filterwarnings("ignore::pycaretfolds.CaretWarning")

IRIS, CARS, PIMA = dataset("iris"), dataset("mtcars"), dataset("PimaIndiansDiabetes")[:150]
CV = {"method": "cv", "number": 3}
ONE = {"size": [2], "decay": [0.01]}
BOTH = pytest.mark.parametrize("method", ["nnet", "multinom"])


@pytest.fixture
def both(r):
    needs_reference_exp(r)
    return lambda *inputs, control=CV, **options: train_both(r, *inputs, control=control, **options)


@BOTH
@pytest.mark.parametrize(
    ("formula", "data"),
    [("Species ~ .", IRIS), ("diabetes ~ .", PIMA), ("Type ~ .", dataset("Glass"))],
    ids=["iris", "Pima", "Glass"],
)
def test_the_default_grid(both, method, formula, data):
    both(formula, data, method, newdata=data[::17], importance=True).assert_same()


@BOTH
@pytest.mark.parametrize(
    ("formula", "data"), [("Species ~ .", IRIS), ("diabetes ~ .", PIMA)], ids=["iris", "Pima"]
)
def test_random_search_with_weights_scaling_and_probabilities(both, method, formula, data):
    control = CV | {"search": "random", "classProbs": True, "summaryFunction": "mnLogLoss"}
    weights = np.random.RandomState(1).uniform(0, 2, len(data)).round(1)
    options = {"preProcess": ["center", "scale"], "metric": "logLoss", "weights": weights}
    both(formula, data, method, control=control, newdata=data[::30], **options).assert_same()


@pytest.mark.parametrize(
    "options",
    [
        {"linout": True},
        {"linout": 1, "skip": True, "maxit": 300, "rang": 0.1},
        {"linout": True, "abstol": 400, "reltol": 1e-3, "MaxNWts": 25, "trace": False},
        {"linout": True, "maxit": 0},
        {"linout": True, "Wts": np.linspace(-1, 1, 25), "mask": np.arange(25) % 4 > 0},
    ],
    ids=lambda options: "-".join(options),
)
def test_regression_options(both, options):
    settings = {"tuneGrid": ONE, "preProcess": "range", "newdata": CARS[:4], "importance": True}
    both("mpg ~ .", CARS, "nnet", **settings, **options).assert_same()


@pytest.mark.parametrize("entropy", [False, True])
def test_an_outcome_from_0_to_1_needs_no_linear_output(both, entropy):
    both("I(mpg / 40) ~ wt + drat", CARS, "nnet", tuneLength=2, entropy=entropy).assert_same()


def test_regression_without_linout_is_refused_where_r_predicts_one(r):
    code = """function(d) {
        set.seed(1)
        range(predict(train(mpg ~ ., d, "nnet", trace = FALSE, trControl = trainControl("none"))))
    }"""
    assert_close(r(code, CARS), [1, 1], 1e-3)
    with pytest.raises(InputError, match=r"from 10\.4 to 33\.9.*linout=True"):
        train("mpg ~ .", CARS, "nnet")


def test_multinom_counts_its_weights_as_r_does(both):
    both("Species ~ .", IRIS, "multinom", MaxNWts=18).assert_same()
    with pytest.raises(InputError, match=r"too many \(18\) weights.*MaxNWts=18"):
        train("Species ~ .", IRIS, "multinom", MaxNWts=17)


def test_a_network_past_the_limit_fails_alone_as_in_r(both):
    found = both("Species ~ .", IRIS, "nnet", MaxNWts=30)
    found.assert_same()
    assert set(found.ours.failures["size"]) == {5}


def with_labels():
    x = IRIS.drop(columns="Species").assign(
        kind=pd.Categorical(np.resize(["p", "q"], 150), ["q", "unused", "p"]),
        text=np.resize(["b", "c", "d", "c"], 150),
        flag=np.arange(150) % 3 == 0,
    )
    return x, IRIS["Species"]


@BOTH
def test_an_unused_level_in_x_has_weights_of_its_own(both, method):
    x, y = with_labels()
    x.loc[[3, 77], "Petal.Width"] = np.nan
    x.loc[[3, 77], "text"] = "only beside gaps"
    both((x, y), None, method, tuneLength=2, newdata=x[4:9]).assert_same()


@BOTH
@pytest.mark.parametrize("label", ["a", "z"])
def test_text_that_a_resample_lacks_has_no_weights(both, method, label):
    x, y = with_labels()
    x.loc[0, "text"] = label
    rows = {"index": {"A": np.arange(1, 150, 3)}, "indexOut": {"A": np.arange(2, 150, 21)}}
    control = CV | rows | {"classProbs": True, "savePredictions": "all"}
    both((x, y), None, method, control=control, tuneLength=2).assert_same()


def without(first, last):
    rows = np.setdiff1d(np.arange(150), np.arange(first, last))
    return CV | {"index": {"A": rows[::2], "B": np.arange(0, 150, 2)}}


@pytest.mark.parametrize(("method", "first"), [("nnet", 100), ("multinom", 100), ("multinom", 0)])
def test_a_class_that_a_resample_lacks(both, method, first):
    both("Species ~ .", IRIS, method, control=without(first, first + 50)).assert_same()


def test_a_resample_whose_classes_r_would_misname_gets_no_score(r):
    code = """function(d) {
        set.seed(1)
        fit <- nnet::nnet(Species ~ ., d[51:150, ], size = 2, decay = 0.01, trace = FALSE)
        predict(fit, d[c(51, 150), ], type = "class")
    }"""
    assert list(r(code, IRIS)) == ["setosa", "versicolor"]
    with pytest.raises(InputError, match=r"lack 'setosa'.*wrong names"):
        train("Species ~ .", IRIS, "nnet", trControl=trainControl(index=[np.arange(50, 140)]))


def test_near_ties_are_drawn_when_predicting(both):
    found = both("Species ~ .", IRIS, "nnet", tuneGrid=ONE, rang=0, maxit=0, newdata=IRIS[:30])
    found.assert_same()
    assert found.ours.predict(IRIS, seed=1).nunique() == 3


def test_after_components_nnet_strays_from_r_as_r_does_from_itself(r):
    code = """function(d) sapply(list(seq_len(nrow(d)), rev(seq_len(nrow(d)))), function(rows) {
        set.seed(1)
        fit <- train(Species ~ ., d[rows, ], "nnet", preProcess = "pca", trace = FALSE,
            tuneGrid = data.frame(size = 5, decay = 0), trControl = trainControl("none"))
        predict(fit, d, type = "prob")$virginica
    })"""
    needs_reference_exp(r)
    forwards, backwards = np.asarray(r(code, IRIS)).T
    grid, control = {"size": [5], "decay": [0]}, trainControl("none")
    fit = train("Species ~ .", IRIS, "nnet", "pca", tuneGrid=grid, trControl=control, seed=1)
    ours = fit.predict(IRIS, "prob")["virginica"]
    assert np.abs(forwards - backwards).max() > 1e-6
    assert np.abs(ours - forwards).mean() < 0.05


def test_interpreted_and_compiled_training_agree(monkeypatch):
    def weights():
        options = {"tuneGrid": ONE, "trControl": trainControl("none"), "maxit": 4, "seed": 1}
        return train("Species ~ .", IRIS[::15], "nnet", **options).predictor.fit.network.weights

    monkeypatch.setattr(compiled, "INTERPRETED_STEPS", 0)
    fast = weights()
    monkeypatch.setattr(network, "_STEPS_PER_CALL", 0)  # so the search resumes after every round
    monkeypatch.setattr(kernel.minimise, "sized", lambda steps: kernel.minimise.interpreted)
    assert weights().tolist() == fast.tolist()


@pytest.mark.parametrize(
    ("formula", "options", "message"),
    [
        ("diabetes ~ .", {"linout": True}, "one logistic output"),
        ("mass ~ .", {"linout": True, "entropy": True}, "`entropy` is for logistic"),
        ("mass ~ .", {"softmax": True}, "`softmax` needs classes"),
        ("mass ~ .", {"linout": "yes"}, "`linout` must be True or False"),
        ("diabetes ~ .", {"tuneGrid": {"size": [1.5], "decay": [0]}}, "size.*whole number"),
        ("diabetes ~ .", {"tuneGrid": {"size": [0], "decay": [0]}}, "Pass skip=True"),
        ("diabetes ~ .", {"tuneGrid": {"size": [10**9], "decay": [0]}}, "too many"),
        ("diabetes ~ .", {"tuneGrid": {"size": [1], "decay": [-1]}}, "decay.*at least 0"),
        ("diabetes ~ .", {"tuneGrid": ONE, "Wts": [0.0]}, "`Wts` must be 21 values"),
        ("diabetes ~ .", {"maxit": -1}, "`maxit` must be"),
        ("diabetes ~ I(mass * 1e70)", {}, "Rescale"),
    ],
)
def test_bad_input_names_the_cause_and_leaves_the_stream(formula, options, message):
    stream = Stream(1)
    with pytest.raises(InputError, match=message):
        train(formula, PIMA, "nnet", trControl=trainControl(**CV), seed=stream, **options)
    assert stream == Stream(1)


def test_a_network_with_no_hidden_units_has_no_importance(both):
    found = both("diabetes ~ .", PIMA, "nnet", tuneGrid={"size": [0], "decay": [0]}, skip=True)
    found.assert_same()
    with pytest.raises(InputError, match="needs hidden units"):
        varImp(found.ours)


def test_an_absent_class_is_named_in_a_warning():
    with pytest.warns(CaretWarning, match="no training rows of 'virginica'"):
        train("Species ~ .", IRIS, "multinom", trControl=trainControl(**without(100, 150)))
