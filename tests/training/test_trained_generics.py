"""R's generics on a result of train, on its finalModel and on several models at once."""

import numpy as np
import pandas as pd
import pytest

import pycaretfolds as p
import r_compat
from pycaretfolds.models.registry import METHODS, model_class
from support.checks import assert_close
from support.datasets import dataset

pytestmark = pytest.mark.filterwarnings(
    "ignore::pycaretfolds.CaretWarning", "ignore::r_compat.RWarning"
)

TIPS = dataset("tips")[["tip", "total_bill", "size", "smoker"]].iloc[:90]
NONE = p.trainControl("none")
OPTIONS = {"rf": {"ntree": 9}, "ranger": {"num_trees": 9}, "nnet": {"maxit": 5, "linout": True}}
# Their R is another, or caret's generics stop at kernlab's fits.
IN_THIS_R = sorted(set(METHODS) - {"xgbTree", "nb", "svmLinear", "svmRadial", "svmPoly"})


def same_values(ours, theirs):
    assert ours.index.equals(theirs.index)
    if isinstance(ours, pd.Series) and ours.dtype == "category":
        assert ours.tolist() == theirs.tolist()
    else:
        assert_close(np.ravel(ours), np.ravel(theirs))


@pytest.mark.live
@pytest.mark.parametrize("method", IN_THIS_R)
def test_fitted_values_and_residuals_of_every_method(method):
    table, control = TIPS.set_axis(range(500, 590)), p.trainControl("cv", 2)
    table["smoker"] = np.where(table["tip"].rank() % 50 > 22, "Yes", "No")
    for task in model_class(method).tasks:
        formula, options = "tip ~ .", OPTIONS.get(method, {})
        if task == "classification":
            formula, options = "smoker ~ .", {k: v for k, v in options.items() if k != "linout"}
        ours, theirs = (
            side.train(formula, table, method, "scale", trControl=control, seed=1, **options)
            for side in (p, r_compat)
        )
        for name in ("fitted", "residuals")[: 1 + (task == "regression")]:
            p.set_seed(1), r_compat.set_seed(1)
            if (method, task) == ("pls", "classification"):  # R gives each class's raw score
                with pytest.raises(p.InputError, match="keeps no fitted values"):
                    p.fitted(ours)
            else:
                same_values(getattr(p, name)(ours), getattr(r_compat, name)(theirs))


def test_fitted_values_where_r_stops_or_has_a_layer_for_each_count_are_predictions():
    for method, grid in (("svmRadial", None), ("pls", {"ncomp": [2]})):
        fit = p.train("tip ~ .", TIPS, method, trControl=NONE, tuneGrid=grid, seed=1)
        assert_close(p.fitted(fit), p.predict(fit))
        assert_close(p.residuals(fit), TIPS["tip"] - p.predict(fit))


def test_residuals_that_would_mislead_are_refused(r, tmp_path):
    code = """function(data) {
        fit <- train(log(tip) ~ ., data, method = "knn", trControl = trainControl("none"))
        range(residuals(fit) - (data$tip - predict(fit, data)))
    }"""
    assert_close(r(code, TIPS), [0, 0])  # R subtracts logs from plain tips

    def knn(formula="tip ~ .", subset=None, **settings):
        control = p.trainControl("none", **settings)
        return p.train(formula, TIPS, "knn", subset=subset, trControl=control)

    p.save_model(knn(), tmp_path / "knn.model")
    refused = {
        "such as log": knn("log(tip) ~ ."),
        "rows left out": knn(subset="size > 1"),
        "predictionBounds": knn(predictionBounds=[2, 3]),
        "indexFinal": knn(indexFinal=range(50)),
        "numeric outcome": knn("smoker ~ ."),
        "a model file leaves out": p.load_model(tmp_path / "knn.model"),
    }
    for message, fit in refused.items():
        with pytest.raises(p.InputError, match=message):
            p.residuals(fit)


@pytest.mark.parametrize("method", ["lm", "glm", "lmStepAIC", "rpart"])
def test_a_final_model_reads_its_own_columns_before_the_factors_behind_them(r, method):
    own = pd.DataFrame({"smokerYes": [1.0, 0.0], "size": 2.0, "total_bill": [12.0, 30.0]})
    table = TIPS.assign(tip=TIPS["tip"] + 5 * (TIPS["smoker"] == "Yes"))
    code = """function(data, method, new) {
        set.seed(1)
        capture.output(fit <- train(tip ~ ., data, method = method, trControl = trainControl("cv")))
        unname(predict(fit$finalModel, new))
    }"""
    model = p.train("tip ~ .", table, method, trControl=p.trainControl("cv"), seed=1).finalModel
    both = own.assign(smoker=["No", "Yes"])
    theirs = r(code, table, method, both)

    assert_close(p.predict(model, own), theirs)
    assert_close(p.predict(model, both), theirs)


def test_a_model_that_made_its_own_dummies_reads_the_factor():
    fit, new = p.lda("size > 2 ~ smoker + tip", TIPS), TIPS[:5]
    assert p.predict(fit, new.assign(smokerYes=1.0)).posterior.equals(p.predict(fit, new).posterior)


@pytest.mark.parametrize(("method", "scale"), [("pls", False), ("pls", True), ("pcr", True)])
def test_the_slopes_of_components(r, method, scale):
    code = """function(data, method, scale) {
        fit <- train(tip ~ ., data, method = method, scale = scale,
                     tuneGrid = data.frame(ncomp = 2), trControl = trainControl("none"))$finalModel
        unname(c(coef(fit), coef(fit, 1)))
    }"""
    model = p.train(
        "tip ~ .", TIPS, method, scale=scale, tuneGrid={"ncomp": [2]}, trControl=NONE
    ).finalModel
    assert_close(np.ravel([p.coef(model), p.coef(model, 1)]), r(code, TIPS, method, scale))


def test_several_models_predict_at_once():
    fits = {name: p.train("smoker ~ .", TIPS, name, trControl=NONE) for name in ("lda", "glm")}
    found = p.predict(fits, TIPS[:3], type="prob")

    assert list(found) == ["lda", "glm"]
    assert found["glm"].equals(p.predict(fits["glm"], TIPS[:3], type="prob"))
    assert p.predict(list(fits.values()))[0].equals(p.predict(fits["lda"]))


def test_importance_and_predictors_of_direct_fits(r):
    code = """function(data) {
        set.seed(1)
        forest <- randomForest::randomForest(data[-1], data$tip, ntree = 1, maxnodes = 2)
        list(
            varImp(lm(tip ~ 0 + ., data)), varImp(glm(size ~ ., poisson, data)),
            predictors(forest), predictors(rpart::rpart(tip ~ ., data, maxdepth = 1))
        )
    }"""
    line, counts, in_forest, in_tree = r(code, TIPS)

    for ours, theirs in (
        (p.varImp(p.lm("tip ~ 0 + .", TIPS)), line),
        (p.varImp(p.glm("size ~ .", "poisson", TIPS)), counts),
    ):
        assert ours.index.tolist() == theirs.index.tolist()
        assert_close(ours, theirs)
    stump = {"ntree": 1, "maxnodes": 2, "seed": 1}
    assert p.predictors(p.randomForest(TIPS.iloc[:, 1:], TIPS["tip"], **stump)) == list(in_forest)
    with pytest.raises(p.InputError, match=f"splits on '{in_forest[0]}'"):
        p.predictors(p.randomForest("tip ~ .", TIPS, **stump))
    assert p.predictors(p.rpart("tip ~ .", TIPS, maxdepth=1)) == in_tree.tolist()


def test_a_predictor_that_caret_takes_for_the_intercept_is_refused(r):
    table = TIPS.rename(columns={"size": "Interceptions"})[["tip", "total_bill", "Interceptions"]]
    code = """function(data) lapply(
        list(lm(tip ~ ., data), glm(tip ~ 0 + ., gaussian, data)), function(m) rownames(varImp(m))
    )"""
    assert [names.tolist() for names in r(code, table)] == [["total_bill"], ["Interceptions"]]
    for fit, lost in (
        (p.lm("tip ~ .", table), "Interceptions"),
        (p.train("tip ~ .", table, "lm", trControl=NONE), "Interceptions"),
        (p.glm("tip ~ 0 + .", data=table), "total_bill"),
    ):
        with pytest.raises(p.InputError, match=f"takes '{lost}' for the intercept"):
            p.varImp(fit)


def test_mistakes_point_the_way():
    with pytest.raises(p.InputError, match="as `tuneGrid`"):
        p.update(p.train("tip ~ .", TIPS, "knn", trControl=NONE), param={"k": 3})
    with pytest.raises(TypeError, match="Did you mean 'proximity'"):
        p.train("tip ~ .", TIPS, "rf", prox=True)
    with pytest.raises(p.InputError, match=r"but it is of type LDA\."):
        p.predictors(p.lda("smoker ~ .", TIPS))
    with pytest.raises(AttributeError, match=r"Use residuals\."):
        _ = p.resid
