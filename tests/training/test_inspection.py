"""predictors, getTrainPerf, modelCor and the intervals of resamples, against caret."""

import numpy as np
import pandas as pd
import pytest

import r_compat
from pycaretfolds import (
    CaretWarning,
    InputError,
    Resamples,
    getTrainPerf,
    glm,
    kfoldLM,
    lm,
    modelCor,
    predictors,
    resamples,
    train,
    trainControl,
)
from pycaretfolds.models.registry import METHODS, model_class
from support.checks import assert_close
from support.datasets import dataset

pytestmark = pytest.mark.filterwarnings(
    "ignore::pycaretfolds.CaretWarning", "ignore::r_compat.RWarning"
)

CARS, NONE = dataset("mtcars"), trainControl("none")
MESSY = CARS.assign(cyl=CARS["cyl"].astype("category")).rename(columns={"wt": "kerb weight"})


def test_predictors_of_linear_models_are_carets(r):
    code = """function(data) lapply(list(
        train(mpg ~ log(hp) + cyl + `kerb weight`, data, method = "lm"),
        train(data[-1], data$mpg, "lm", trControl = trainControl("none")),
        train(data[-1], data$mpg, "glm", "pca", trControl = trainControl("none")),
        lm(log(mpg) ~ log(hp) * cyl + `kerb weight`, data),
        glm(am ~ . - hp, binomial, data)
    ), predictors)"""
    fits = [
        train("mpg ~ log(hp) + cyl + `kerb weight`", MESSY, "lm", trControl=NONE),
        train(MESSY.iloc[:, 1:], MESSY["mpg"], "lm", trControl=NONE),
        train(MESSY.iloc[:, 1:], MESSY["mpg"], "glm", "pca", trControl=NONE),
        lm("log(mpg) ~ log(hp) * cyl + `kerb weight`", MESSY),
        glm("am ~ . - hp", "binomial", MESSY),
    ]
    assert predictors(fits) == [names.tolist() for names in r(code, MESSY)]
    assert predictors({"one": fits[0].finalModel}) == {"one": predictors(fits[0])}


def random_call(method, seed):
    rng = np.random.default_rng(seed)
    x = pd.DataFrame(rng.normal(size=(100, 6)).round(2), columns=list("fedcba"))
    y = x["a"] + x["d"] + rng.normal(size=100)
    tasks = model_class(method).tasks
    if tasks[seed % len(tasks)] == "classification":
        count = 2 if method.startswith("glm") and method != "glmnet" else 2 + seed // 2 % 2
        y = pd.qcut(y, count, list("pqr")[:count]).cat.as_unordered()
    inputs = ("y ~ .", x.assign(y=y)) if seed % 3 else (x, y)
    few = {
        "rf": {"ntree": 2, "maxnodes": 3},
        "ranger": {"num_trees": 20},
        "treebag": {"nbagg": 2},
        "nnet": {"linout": y.dtype.kind == "f"},
    }.get(method, {})
    return inputs, {"trControl": trainControl("cv", 2), "tuneLength": 2, "seed": seed, **few}


@pytest.mark.live
@pytest.mark.parametrize("method", METHODS)
def test_predictors_and_performance_of_every_method(method):
    for seed in range(4):
        inputs, options = random_call(method, seed)
        ours, theirs = (side(*inputs, method, **options) for side in (train, r_compat.train))

        listed = r_compat.predictors(theirs)
        if method == "ranger":  # it splits on all six, and caret counts them from 0
            assert listed == list("fedcb")
            with pytest.raises(InputError, match="splits on 'f', 'e', 'd', 'c', 'b', 'a'"):
                predictors(ours)
        elif method == "ridge":
            assert (listed, predictors(ours)) == ([], list("fedcba"))
        else:
            assert listed in (predictors(ours), [None])
        r_compat.compare(getTrainPerf(theirs), r_compat.getTrainPerf(theirs)).raise_for_mismatch()


def test_a_stepwise_method_names_the_columns_that_it_kept():
    with pytest.warns(CaretWarning, match="kept 'wt', 'qsec', 'am'"):
        listed = predictors(train("mpg ~ .", CARS, "lmStepAIC", trControl=NONE))
    fit = train(CARS.iloc[:, 1:], CARS["mpg"], "lmStepAIC", trControl=NONE)

    assert listed == list(CARS)[1:]
    assert predictors(fit) == ["wt", "qsec", "am"]


@pytest.mark.live
def test_verify_takes_the_reports_of_the_calls_that_made_the_models():
    control = trainControl("cv", 4)
    fits = [r_compat.verify(train, "mpg ~ .", CARS, m, trControl=control) for m in ("lm", "knn")]

    assert r_compat.verify(predictors, fits[0])
    assert r_compat.verify(getTrainPerf, fits[1])
    assert r_compat.verify(modelCor, r_compat.verify(resamples, fits), "RMSE", method="spearman")


def test_performance_is_the_chosen_candidates(r):
    code = """function(data) {
        set.seed(1)
        getTrainPerf(train(mpg ~ ., data, method = "knn", trControl = trainControl("cv", 3)))
    }"""
    ours, theirs = (
        getTrainPerf(train("mpg ~ .", CARS, "knn", trControl=trainControl("cv", 3), seed=1)),
        r(code, CARS),
    )

    assert list(ours) == list(theirs)
    assert ours["method"].tolist() == ["knn"]
    assert_close(ours.iloc[:, :3], theirs.iloc[:, :3])


def random_scores(seed):
    rng = np.random.default_rng(seed)
    values = rng.normal(size=(rng.integers(6, 15), 3)).round(1)
    values[rng.integers(0, 6, seed % 3), 0] = np.nan
    values[:, 1] *= seed % 10 > 0
    table = pd.DataFrame(values, columns=[f"{name}~MAE" for name in "abc"])
    use = rng.choice(["everything", "complete.obs", "pairwise.complete.obs"]).item()
    method = rng.choice(["pearson", "spearman", "kendall"]).item()
    return table.assign(Resample=range(len(table))), use, method, rng.uniform(0.5, 0.99)


def test_correlations_and_intervals_are_carets(r):
    calls = [random_scores(seed) for seed in range(100)]
    code = """function(calls) lapply(calls, function(call) {
        x <- list(values = call[[1]], models = letters[1:3], metrics = "MAE")
        class(x) <- "resamples"
        drawn <- dotplot(x, conf.level = call[[4]])$panel.args[[1]]
        c(modelCor(x, use = call[[2]], method = call[[3]]), range(drawn$x[drawn$y == "a"]))
    })"""

    for (values, use, method, level), theirs in zip(calls, r(code, calls), strict=True):
        found = Resamples(values, tuple("abc"), ("MAE",))
        ends = found.intervals("MAE", level).loc["a", ["lower", "upper"]]
        assert_close([*modelCor(found, use=use, method=method).to_numpy().ravel(), *ends], theirs)


def test_bad_input_is_refused():
    unpaired = resamples([kfoldLM(CARS, 4, "mpg ~ wt", seed=seed) for seed in (1, 2)])
    with pytest.raises(InputError, match="cannot be paired"):
        modelCor(unpaired)
    with pytest.raises(InputError, match="a result of resamples"):
        modelCor(CARS)
    with pytest.raises(InputError, match='method="none"'):
        getTrainPerf(train("mpg ~ wt", CARS, "lm", trControl=NONE))
    with pytest.raises(InputError, match="a result of train, rfe"):
        predictors(CARS)
