"""The estimators beside R's `train`, and inside scikit-learn's tools."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.inspection import partial_dependence, permutation_importance
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
from sklearn.pipeline import make_pipeline

from pycaretfolds import (
    CaretClassifier,
    CaretGroupKFold,
    CaretPreProcess,
    CaretRegressor,
    InputError,
    Stream,
    get_stream,
    preProcess,
    set_seed,
    train,
    trainControl,
)
from pycaretfolds.models.registry import METHODS, model_class
from support.checks import assert_close
from support.datasets import dataset

pytestmark = pytest.mark.filterwarnings("ignore::pycaretfolds.CaretWarning")

CV, ONE_FIT = trainControl("cv", 3), trainControl("none")
BIRTHS = dataset("birthwt")[::2]
X = BIRTHS[["age", "lwt", "race"]].astype({"age": float, "lwt": float})
X["race"] = pd.Categorical.from_codes(X["race"] - 1, ["white", "black", "other"])
NUMBERS, WEIGHT, LOW = X[["age", "lwt"]], BIRTHS["bwt"] / 1000, BIRTHS["low"]
GAPPY = X.assign(lwt=X["lwt"].mask(np.arange(len(X)) % 9 == 0))
# R sorts these as "low", "Normal"; scikit-learn puts capitals first.
LABELS = LOW.map({0: "Normal", 1: "low"})
SMALL = {"rf": {"ntree": 5}, "ranger": {"num_trees": 5}, "gbm": {"bag_fraction": 1}}

CARET = """function(x, y, method, formula, more) {
    if (is.character(y)) y <- factor(y, c("low", "Normal"))
    inputs <- if (is.null(formula)) list(x = x, y = y) else
        list(as.formula(paste("y", formula)), data = cbind(x, y = y), na.action = quote(na.pass))
    set.seed(7)
    fit <- do.call(train, c(inputs, more, list(method = method, trControl = trainControl("cv", 3))))
    list(scores = fit$results[[fit$metric]],
         raw = as.vector(predict(fit, x, na.action = na.pass)),
         prob = if (is.factor(y)) predict(fit, x, type = "prob", na.action = na.pass))
}"""


@pytest.mark.parametrize(
    ("method", "x", "y", "formula", "more"),
    [
        ("lm", X, WEIGHT, None, {"weights": np.linspace(1, 3, len(X))}),
        ("knn", GAPPY, WEIGHT, "~ log(age) + lwt + race", {"preProcess": "medianImpute"}),
        ("rpart", GAPPY, WEIGHT, None, {}),
        ("rf", X, LABELS, None, {"ntree": 4}),  # so few trees that votes tie
        ("glm", X, LABELS, None, {}),
    ],
    ids=["weights", "formula", "gaps", "ties", "classes"],
)
def test_random_state_gives_the_numbers_of_r(r, method, x, y, formula, more):
    theirs, more = r(CARET, x, y, method, formula, more), dict(more)
    weights, kind = more.pop("weights", None), CaretRegressor if y is WEIGHT else CaretClassifier
    model = kind(method, formula=formula, trControl=CV, random_state=7, **more).fit(x, y, weights)

    assert_close(model.train_.results[model.train_.metric], theirs["scores"])
    if y is WEIGHT:
        assert_close(model.predict(x), theirs["raw"])
    else:
        assert model.classes_.tolist() == ["Normal", "low"]
        assert_close(model.predict_proba(x), theirs["prob"][["Normal", "low"]])
        assert model.predict(x).tolist() == model.predict(x).tolist() == list(theirs["raw"])


@pytest.mark.parametrize(
    ("method", "task"), [(name, task) for name in METHODS for task in model_class(name).tasks]
)
def test_every_method_answers_as_train_does(method, task):
    if method == "xgbTree":
        pytest.importorskip("xgboost")
    kind, y = (CaretRegressor, WEIGHT) if task == "regression" else (CaretClassifier, LABELS)
    given = {"trControl": trainControl("cv", 2), "tuneLength": 1}
    given |= SMALL.get(method, {})
    if (method, task) == ("nnet", "regression"):
        given["linout"] = True
    model = pickle.loads(pickle.dumps(clone(kind(method, random_state=1, **given)).fit(X, y)))

    stream, needs_dummies = Stream(1), model_class(method).input_kind == "numbers"
    inputs = ("y ~ .", X.assign(y=y)) if needs_dummies else (X, y)
    direct = train(*inputs, method, seed=stream, **given)
    shuffled = X.assign(extra="text").iloc[:, ::-1]
    assert model.predict(shuffled).tolist() == direct.predict(X, seed=stream).tolist()
    if hasattr(model, "predict_proba"):
        assert_close(model.predict_proba(shuffled), direct.predict(X, "prob")[model.classes_])


@pytest.mark.parametrize(
    "y",
    [
        LOW.map({0: 10, 1: 9}).to_numpy(),
        LOW == 1,
        (LOW == 1).astype("boolean"),
        LOW.astype(float),
        LOW.astype("Int64"),
        LABELS.tolist(),
        pd.Categorical(LABELS, ["unused", "low", "Normal"]),
        pd.Series(pd.Categorical(LOW, [1, 0]), LOW.index),
    ],
)
@pytest.mark.filterwarnings("ignore:'C' was deprecated")
def test_classes_keep_their_type_and_come_in_scikit_learns_order(y):
    ours = CaretClassifier("glm", trControl=ONE_FIT).fit(NUMBERS, y)
    theirs = LogisticRegression(C=1e12, solver="newton-cholesky", tol=1e-12)
    theirs.fit(NUMBERS, np.array(list(y)))

    assert list(map(repr, ours.classes_.tolist())) == list(map(repr, theirs.classes_.tolist()))
    assert ours.predict(NUMBERS).tolist() == theirs.predict(NUMBERS).tolist()
    assert_close(ours.predict_proba(NUMBERS), theirs.predict_proba(NUMBERS), 1e-6)


@pytest.mark.parametrize("method", ["svmLinear", "ranger"])
def test_predict_proba_exists_only_if_it_can_answer(method):
    model = CaretClassifier(method, trControl=ONE_FIT, random_state=1)
    assert not hasattr(model, "predict_proba")
    model.set_params(trControl=trainControl("none", classProbs=True)).fit(NUMBERS, LOW)
    assert_close(model.predict_proba(NUMBERS).sum(axis=1), np.ones(len(X)))


def test_a_methods_options_are_parameters():
    model = CaretRegressor("rf", trControl=ONE_FIT, random_state=1, ntree=1, maxnodes=2)
    search = GridSearchCV(make_pipeline(CaretPreProcess("medianImpute"), model), {}, cv=KFold(3))
    search.set_params(param_grid={"caretregressor__sampsize": [10, 50]}).fit(GAPPY, WEIGHT)

    assert len(set(search.cv_results_["mean_test_score"])) == 2
    assert len(set(search.predict(GAPPY))) <= 2
    assert "maxnodes=2" in repr(model)
    assert "sampsize" not in model.get_params()
    assert CaretRegressor(Ridge()).set_params(method__alpha=3).method.alpha == 3


def test_nested_scores_are_the_same_on_workers():
    model, outer = CaretRegressor("knn", "scale", trControl=CV, random_state=1), KFold(2)
    by_hand = [
        clone(model).fit(X.iloc[kept], WEIGHT.iloc[kept]).score(X.iloc[held], WEIGHT.iloc[held])
        for kept, held in outer.split(X)
    ]
    assert cross_val_score(model, X, WEIGHT, cv=outer, n_jobs=2).tolist() == by_hand


def test_inspection_recovers_a_linear_model():
    model = CaretRegressor("lm", formula="~ lwt + race", trControl=ONE_FIT).fit(X, WEIGHT)
    slopes = model.train_.finalModel.params
    along = partial_dependence(model, X, ["lwt"], grid_resolution=2)
    levels = partial_dependence(model, X, ["race"], categorical_features=["race"])
    by_race = dict(zip(levels["grid_values"][0], levels["average"][0], strict=True))
    drops = permutation_importance(model, X, WEIGHT, random_state=1).importances_mean

    assert_close(np.diff(along["average"][0]), np.diff(along["grid_values"][0]) * slopes["lwt"])
    assert_close(by_race["black"] - by_race["white"], slopes["raceblack"])
    assert (drops > 0).tolist() == [False, True, True]


def test_the_shared_stream_moves_only_without_a_random_state():
    set_seed(3)
    given = Stream(3)
    seeded = CaretRegressor("lm", trControl=CV, random_state=given).fit(X, WEIGHT)
    assert get_stream() == given == Stream(3)
    unseeded = CaretRegressor("lm", trControl=CV).fit(X, WEIGHT)
    assert get_stream() != Stream(3)
    assert unseeded.train_.results.equals(seeded.train_.results)


def test_groups_stay_together():
    groups = np.arange(len(X)) // 10
    model = CaretRegressor("lm", folds=CaretGroupKFold(3, 1)).fit(X, WEIGHT, groups=groups)
    for kept, held in model.train_.control.index.split(X):
        assert not set(groups[kept]) & set(groups[held])


def test_a_column_may_be_named_y():
    model, named = CaretRegressor("knn", trControl=ONE_FIT), X.rename(columns={"age": "y"})
    assert_close(model.fit(named, WEIGHT).predict(named), model.fit(X, WEIGHT).predict(X))


@pytest.mark.parametrize(
    ("new", "message"),
    [
        (GAPPY, "11 of 95 rows of `X` have no prediction.*missing in 'lwt'"),
        (X.drop(columns="age"), "lacks the training column 'age'"),
        (X.to_numpy(), "has no column names, but the training data had"),
        (X.assign(race="new"), "new"),
    ],
)
@pytest.mark.parametrize(("kind", "y"), [(CaretRegressor, WEIGHT), (CaretClassifier, LOW)])
def test_no_row_is_dropped_or_guessed(kind, y, new, message):
    with pytest.raises(InputError, match=message):
        kind("glm", trControl=ONE_FIT).fit(X, y).predict(new)


@pytest.mark.parametrize(
    ("params", "x", "y", "message"),
    [
        ({"formula": "log(y) ~ ."}, X, WEIGHT, "no left side"),
        ({"seed": 1}, X, WEIGHT, "Use random_state"),
        ({"tunLength": 1}, X, WEIGHT, "tuneLength"),
        ({}, X, LABELS, "use CaretClassifier"),
        ({}, X, WEIGHT[::-1], "order"),
        ({}, GAPPY, WEIGHT, "missing"),
    ],
)
def test_a_failed_fit_names_the_cause_and_leaves_no_model(params, x, y, message):
    model = CaretRegressor("lm", trControl=ONE_FIT).fit(NUMBERS, WEIGHT)
    with pytest.raises((InputError, TypeError), match=message):
        model.set_params(**params).fit(x, y)
    with pytest.raises(NotFittedError):
        model.predict(NUMBERS)


@pytest.mark.parametrize("output", ["default", "pandas"])
def test_the_transformer_keeps_factors_and_names_its_columns(output):
    table, steps = GAPPY.assign(constant=1), ["zv", "medianImpute", "pca"]
    step = CaretPreProcess(steps, pcaComp=2).set_output(transform=output).fit(table)

    found = pickle.loads(pickle.dumps(step)).transform(table.iloc[:, ::-1])
    pd.testing.assert_frame_equal(found, preProcess(table, steps, pcaComp=2).predict(table))
    assert step.get_feature_names_out().tolist() == ["race", "PC1", "PC2"]
