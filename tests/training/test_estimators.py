"""scikit-learn estimators and the caller's own models, inside `train`."""

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import GaussianNB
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
