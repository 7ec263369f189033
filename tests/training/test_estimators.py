"""scikit-learn estimators and the caller's own models, inside `train`."""

import numpy as np
import pandas as pd
import pytest
from sklearn import clone, config_context
from sklearn.compose import TransformedTargetRegressor, make_column_transformer
from sklearn.ensemble import (
    AdaBoostRegressor,
    StackingClassifier,
    StackingRegressor,
    VotingRegressor,
)
from sklearn.feature_selection import RFE
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier, ExtraTreeRegressor

from pycaretfolds import CaretWarning, InputError, train, trainControl, varImp
from support.checks import assert_close
from support.datasets import dataset

CARS, IRIS = dataset("mtcars"), dataset("iris")
CV = trainControl("cv", 4)


def test_linear_regression_with_weights_gives_carets_lm(r):
    code = """function(d) {
        set.seed(1)
        control <- trainControl("cv", 4)
        train(mpg ~ wt + hp, d, method = "lm", weights = carb, trControl = control)$results
    }"""
    pipeline = make_pipeline(StandardScaler(), LinearRegression())
    model = train("mpg ~ wt + hp", CARS, pipeline, "range", weights="carb", trControl=CV, seed=1)

    assert_close(model.results, r(code, CARS).drop(columns="intercept"))


def test_a_grid_gives_grid_searchs_scores():
    x, y = IRIS.drop(columns="Species"), IRIS["Species"]
    grid = {"max_depth": [1, 2, None], "min_samples_leaf": [1, 0.3]}
    tree = DecisionTreeClassifier(random_state=0)
    model = train(x, y, tree, tuneGrid=grid, trControl=CV, seed=1)
    search = GridSearchCV(tree, grid, cv=model.control.index).fit(x, y)

    assert_close(model.results["Accuracy"], search.cv_results_["mean_test_score"])
    assert model.predict(x).tolist() == search.predict(x).tolist()
    assert_close(model.predict(x, "prob"), search.predict_proba(x))
    assert_close(
        varImp(model, scale=False).importance["Overall"],
        search.best_estimator_.feature_importances_,
    )


def test_a_pipeline_gets_the_table_as_it_is():
    tips = dataset("tips")
    x = tips[["day", "total_bill"]].assign(total_bill=lambda t: t["total_bill"].where(t.index > 5))
    columns = make_column_transformer((OneHotEncoder(), ["day"]), (SimpleImputer(), ["total_bill"]))
    pipeline = make_pipeline(columns, LogisticRegression())
    y = pd.Categorical(np.where(tips["size"] > 2, 10, 2), [10, 2])
    model = train(x, y, pipeline, trControl=CV, seed=1)

    assert model.predict(x).tolist() == pipeline.fit(x, y).predict(x).tolist()
    assert_close(model.predict(x, "prob")[[2, 10]], pipeline.predict_proba(x))


def test_an_unseeded_estimator_repeats_for_a_seed_and_is_left_alone():
    tree = ExtraTreeRegressor()
    first, second, other = (
        train("mpg ~ .", CARS, tree, folds=np.arange(32) % 4, seed=seed) for seed in (1, 1, 2)
    )

    assert first.results.equals(second.results)
    assert not first.results.equals(other.results)
    assert tree.random_state is None
    assert not hasattr(tree, "tree_")


def test_a_failed_fit_is_reported_and_the_rest_kept():
    with pytest.warns(CaretWarning, match="4 of 8 fits failed.*Fold1, alpha=-1"):
        model = train("mpg ~ .", CARS, Ridge(), tuneGrid={"alpha": [-1, 1]}, trControl=CV)

    assert model.results["RMSE"].isna().tolist() == [True, False]
    assert model.bestTune["alpha"].item() == 1
    assert model.failures["Resample"].tolist() == ["Fold1", "Fold2", "Fold3", "Fold4"]


@pytest.mark.parametrize(
    ("method", "grid", "message"),
    [
        (Ridge(), {"alpha": [-1]}, "Every fit failed"),
        (Ridge(), {"alfa": [1]}, "Did you mean 'alpha'"),
        (Ridge, None, r"such as Ridge\(\)"),
        (LogisticRegression(), None, "cannot do regression"),
    ],
)
def test_refusals(method, grid, message):
    with pytest.raises(InputError, match=message):
        train("mpg ~ .", CARS, method, tuneGrid=grid, trControl=CV)


def test_importance_with_many_classes_is_the_best_pairwise_area():
    data = dataset("Vehicle")
    model = train("Class ~ Comp + Elong", data, GaussianNB(), trControl=trainControl("none"))
    areas = []
    for other in ("opel", "saab", "van"):
        pair = data[data["Class"].isin(["bus", other])]
        areas.append(0.5 + abs(roc_auc_score(pair["Class"] == "bus", pair["Comp"]) - 0.5))

    assert_close(varImp(model, scale=False).importance.loc["Comp", "bus"], max(areas))


def scaled(model):
    return make_pipeline(StandardScaler(), model)


def pair_of(model):
    return [("first", model), ("second", model)]


# With weights, each is weighted least squares.
WEIGHTED = {
    "plain": LinearRegression(),
    "pipeline": scaled(LinearRegression()),
    "voting": VotingRegressor(pair_of(LinearRegression())),
    "voting on pipelines": VotingRegressor(pair_of(scaled(LinearRegression()))),
    "pipeline to voting": scaled(VotingRegressor(pair_of(LinearRegression()))),
    "stacking": StackingRegressor(
        pair_of(LinearRegression()), LinearRegression(), passthrough=True
    ),
    "search": GridSearchCV(scaled(LinearRegression()), {}, cv=2, scoring="r2"),
    "transformed target": TransformedTargetRegressor(LinearRegression()),
    "elimination": RFE(LinearRegression(), n_features_to_select=2),
}


@pytest.mark.filterwarnings("error::pycaretfolds.CaretWarning")
@pytest.mark.parametrize("routing", [False, True])
@pytest.mark.parametrize("name", WEIGHTED)
def test_weights_reach_the_models_inside(r, name, routing):
    code = "function(d) predict(lm(mpg ~ wt + hp, d, weights = carb))"
    method = WEIGHTED[name]
    if name == "stacking":  # it predicts from held-out rows, so its own fit is the yardstick
        x = CARS[["wt", "hp"]]
        expected = clone(method).fit(x, CARS["mpg"], sample_weight=CARS["carb"]).predict(x)
    else:
        expected = r(code, CARS)
    with config_context(enable_metadata_routing=routing):
        model = train("mpg ~ wt + hp", CARS, method, weights="carb", trControl=CV)

    assert model.failures.empty
    assert_close(model.predict(CARS), expected)


def test_the_callers_own_requests_for_weights_are_kept():
    x, y, weights = CARS[["wt", "hp"]], CARS["mpg"], CARS["carb"]
    with config_context(enable_metadata_routing=True):
        steps = [step.set_fit_request(sample_weight=True) for step in (StandardScaler(), Ridge(50))]
        model = train(x, y, make_pipeline(*steps), weights=weights, trControl=CV)
        expected = make_pipeline(*steps).fit(x, y, sample_weight=weights).predict(x)

    assert_close(model.predict(x), expected)


def test_an_estimator_that_cannot_route_is_weighted_with_routing_on():
    x, y, weights = CARS[["wt", "hp"]], CARS["mpg"], CARS["carb"]
    boosted = AdaBoostRegressor(n_estimators=3, random_state=0)
    with config_context(enable_metadata_routing=True):
        model = train(x, y, boosted, weights=weights, trControl=CV)

    assert_close(model.predict(x), boosted.fit(x, y, weights).predict(x))


@pytest.mark.parametrize(
    "method",
    [KNeighborsRegressor(), VotingRegressor([("near", KNeighborsRegressor()), ("lm", Ridge())])],
    ids=["alone", "in a vote"],
)
def test_a_model_that_takes_no_weights_is_named(method):
    with pytest.warns(CaretWarning, match="KNeighborsRegressor ignores `weights`"):
        model = train("mpg ~ wt", CARS, method, weights="carb", trControl=CV)

    assert model.failures.empty


def test_a_stack_with_its_default_final_estimator():
    x, y, weights = CARS[["wt", "hp"]], CARS["mpg"], CARS["carb"]
    stack = StackingRegressor(pair_of(Ridge()), cv=2)
    model = train(x, y, stack, weights=weights, trControl=CV)

    assert_close(model.predict(x), stack.fit(x, y, sample_weight=weights).predict(x))


def test_a_default_stack_of_classifiers_gives_probabilities():
    x, y = CARS[["wt", "hp"]], CARS["am"].astype("category")
    stack = scaled(StackingClassifier(pair_of(GaussianNB()), cv=2))
    model = train(x, y, stack, trControl=trainControl("cv", 2, classProbs=True))

    assert_close(model.predict(x, "prob"), stack.fit(x, y).predict_proba(x))
