"""The rarer arguments of train, trainControl and varImp, held to caret."""

import numpy as np
import pandas as pd
import pytest

from pycaretfolds import (
    CaretWarning,
    InputError,
    Stream,
    expand_grid,
    get_stream,
    modelLookup,
    resamples,
    runif,
    summary,
    train,
    trainControl,
    varImp,
)
from pycaretfolds.training.data.rows import xy_data
from support.checks import assert_close
from support.datasets import dataset
from support.train_parity import train_both

pytestmark = pytest.mark.filterwarnings("ignore::pycaretfolds.CaretWarning")

CARS, AIR, IRIS = dataset("mtcars"), dataset("airquality"), dataset("iris")
CV = {"method": "cv", "number": 3, "savePredictions": "all"}
CV3 = trainControl("cv", 3)
FAR = CARS.assign(wt=np.linspace(-5, 12, len(CARS)))


@pytest.mark.parametrize("bounds", [[True, True], [False, True], [15.0, np.nan], [14.0, 25.0]])
@pytest.mark.parametrize(("method", "scheme"), [("lm", "LOOCV"), ("pls", "cv")])
def test_prediction_bounds(r, method, scheme, bounds):
    control = CV | {"method": scheme, "predictionBounds": np.array(bounds)}
    train_both(r, "mpg ~ wt + hp + qsec", CARS, method, control=control, newdata=FAR).assert_same()


@pytest.mark.parametrize(
    "settings",
    [
        {"returnData": False, "trim": True},
        {"timingSamps": 7},
        {"method": "none", "savePredictions": "none", "seeds": [np.array([5])]},
    ],
)
def test_settings_that_move_at_most_the_stream(r, settings):
    both = train_both(
        r, "Species ~ .", IRIS, "knn", control=CV | settings, tuneGrid={"k": [4]}, newdata=IRIS
    )
    both.assert_same()


def test_index_final_and_subset(r):
    code = """function(data) {
        data$kind <- ifelse(data$Month == 5, "a", ifelse(data$Day > 15, "b", "c"))
        set.seed(1)
        fit <- train(Ozone ~ poly(Wind, 2) + kind, data, method = "lm", weights = Temp,
                     subset = Month > 5 & Solar.R > 20, na.action = na.omit, preProcess = "scale",
                     trControl = trainControl("cv", 3, indexFinal = c(1:40, 3)))
        list(fit$results$RMSE, coef(fit$finalModel), predict(fit, data[data$Month > 5, ]))
    }"""
    data = AIR.assign(kind=np.where(AIR["Month"] == 5, "a", np.where(AIR["Day"] > 15, "b", "c")))
    model = train(
        "Ozone ~ poly(Wind, 2) + kind",
        data,
        "lm",
        "scale",
        weights="Temp",
        subset="Month > 5 & Solar.R > 20",
        na_action="na.omit",
        trControl=trainControl("cv", 3, indexFinal=[*range(40), 2]),
        seed=1,
    )
    rmse, coefficients, predictions = r(code, AIR)

    assert_close(model.results["RMSE"], rmse)
    assert_close(model.finalModel.params, coefficients)
    assert_close(model.predict(data[data["Month"] > 5]), predictions)


def test_a_subset_of_positions_is_that_table():
    rows = [*range(31, 8, -1), 12]
    picked = train("mpg ~ wt", CARS, "lm", subset=rows, trControl=CV3, seed=1)

    assert picked.predict().index.equals(CARS.index[rows])
    assert picked.results.equals(
        train("mpg ~ wt", CARS.iloc[rows], "lm", trControl=CV3, seed=1).results
    )


MIXED = AIR.dropna(subset="Ozone").rename(columns={"Wind": "wind speed"})
MIXED = MIXED.assign(Month=pd.Categorical(MIXED["Month"].map("m{}".format)))


@pytest.mark.parametrize(
    ("inputs", "method", "steps"),
    [
        (("mpg ~ wt + hp + qsec", CARS), "knn", {"range": ["hp"]}),
        (("mpg ~ .", CARS), "lm", {"pca": ["hp", "disp", "wt"], "BoxCox": ["qsec"]}),
        (
            ((MIXED.drop(columns="Ozone"), MIXED["Ozone"]), None),
            "lm",
            {"medianImpute": ["Solar.R"], "center": ["wind speed"]},
        ),
        (
            ((MIXED.drop(columns=["Ozone", "Solar.R"]), MIXED["Ozone"]), None),
            "lm",
            {"pca": ["Temp", "Day"]},
        ),
    ],
)
def test_each_step_on_its_own_columns(r, inputs, method, steps):
    newdata = inputs[0][0] if inputs[1] is None else inputs[1]
    both = train_both(r, *inputs, method, control=CV, preProcess=steps, newdata=newdata)

    both.assert_same()
    assert f"Pre-processing: {both.ours.heading.preprocessing}" in " ".join(
        " ".join(both.theirs["printout"]).split()
    )


def test_a_column_that_the_list_does_not_impute_keeps_its_gaps():
    with pytest.raises(InputError, match=r"missing values, but there are some in 'Solar\.R'"):
        train("Temp ~ .", AIR, "knn", {"medianImpute": ["Ozone"]}, na_action="na.pass")
    with pytest.warns(CaretWarning, match="rescales every numeric column"):
        train("mpg ~ wt + hp", CARS, "lm", {"knnImpute": ["hp"]}, trControl=CV3)


@pytest.mark.parametrize(
    ("method", "scheme", "grid"),
    [
        ("lm", "cv", None),
        ("lm", "none", None),
        ("lm", "boot632", None),
        ("knn", "cv", {"k": [5, 3]}),
        ("knn", "LOOCV", {"k": [5, 3]}),
        ("pls", "cv", {"ncomp": [2, 3, 1]}),
        ("rpart", "cv", {"cp": [0.1, 0.01, 0.2]}),
        ("glmnet", "cv", {"alpha": [0.5, 1], "lambda": [0.2, 1, 0.1]}),
    ],
)
def test_a_summary_function_draws_from_rs_stream(r, method, scheme, grid):
    code = """function(data, method, scheme, grid) {
        noise <- function(data, lev, model) c(Noise = runif(1), RMSE = RMSE(data$pred, data$obs))
        set.seed(1)
        fit <- train(mpg ~ wt + hp + qsec, data, method = method, tuneGrid = grid,
                     trControl = trainControl(scheme, 3, summaryFunction = noise))
        results <- fit$results[do.call(order, fit$results[names(fit$bestTune)]), ]
        list(as.numeric(results$Noise), runif(1))
    }"""

    def noise(data, lev, model):
        return {"Noise": runif(1)[0], "RMSE": np.sqrt(((data["pred"] - data["obs"]) ** 2).mean())}

    grid = grid and expand_grid(grid)
    stream, shared = Stream(1), get_stream().copy()
    control = trainControl(scheme, 3, summaryFunction=noise)
    model = train(
        "mpg ~ wt + hp + qsec", CARS, method, tuneGrid=grid, trControl=control, seed=stream
    )
    expected, after = r(code, CARS, method, scheme, grid)

    assert_close(model.results.get("Noise", np.zeros(0)), expected)
    assert stream.uniforms(1) == after
    assert get_stream() == shared


@pytest.mark.parametrize(
    ("formula", "data", "method", "arguments"),
    [
        ("mpg ~ wt + hp + cyl", CARS, "lm", [False]),
        ("mpg ~ wt + hp + cyl", CARS, "lm", [False, False, False]),
        ("log(mpg) ~ wt + hp + cyl", CARS, "knn", []),
        ("Species ~ .", IRIS, "rpart", [False]),
        ("Species ~ .", IRIS, "knn", []),
    ],
)
def test_importance_without_the_model(r, formula, data, method, arguments):
    code = """function(formula, data, method, ...) {
        fit <- train(as.formula(formula), data, method = method, trControl = trainControl("none"))
        found <- varImp(fit, ...)
        list(unname(as.matrix(found$importance)), capture.output(print(found))[1])
    }"""
    found = varImp(train(formula, data, method, trControl=trainControl("none")), *arguments)
    values, heading = r(code, formula, data, method, *arguments)

    assert_close(found.importance, values)
    assert str(found).splitlines()[0] == heading[0]


@pytest.mark.parametrize("options", [{"na_action": "na.omit"}, {"subset": "Ozone > 0 & Month > 5"}])
def test_importance_that_caret_takes_from_unused_rows_is_refused(options):
    model = train(
        "Ozone ~ Wind + Temp", AIR, "knn", trControl=CV3, **{"na_action": "na.omit"} | options
    )
    with pytest.raises(InputError, match="reads the whole table"):
        varImp(model)


def test_importance_is_not_refused_when_na_omit_drops_nothing():
    models = [
        train(AIR[["Wind", "Month"]], AIR["Temp"], "knn", trControl=CV3, na_action=action, seed=1)
        for action in ("na.omit", "na.fail")
    ]
    assert varImp(models[0]).importance.equals(varImp(models[1]).importance)


def test_expand_grid_takes_keywords(r):
    theirs = r("function() expand.grid(k = c(1, 3), kind = c('b', 'a'), lambda = 0.1)")
    ours = expand_grid(k=[1.0, 3.0], kind=["b", "a"], lambda_=0.1, stringsAsFactors=True)

    assert ours.to_dict("list") == theirs.to_dict("list")
    assert list(ours["kind"].cat.categories) == list(theirs["kind"].cat.categories)


def test_unpaired_models_have_a_summary_but_no_differences(r):
    code = """function(data) {
        fits <- lapply(c(a = 1, b = 2), function(seed) {
            set.seed(seed)
            train(mpg ~ wt, data, method = "lm", trControl = trainControl("cv", 3))
        })
        unname(summary(resamples(fits))$statistics$RMSE)
    }"""
    fits = {
        n: train("mpg ~ wt", CARS, "lm", trControl=CV3, seed=s) for n, s in [("a", 1), ("b", 2)]
    }

    assert_close(summary(resamples(fits)).statistics["RMSE"], r(code, CARS))
    with pytest.raises(InputError, match="'a' and 'b' were fitted on different resamples"):
        resamples(fits).diff()
    assert resamples(fits | {"c": fits["a"]}).diff(["c", "a"]).models == ("a", "c")


def test_unnamed_columns_must_be_equally_many():
    x = runif(14 * 40, seed=1).reshape(40, 14)
    model = train(x[:, :13], x[:, 13], "lm", trControl=CV3)

    assert model.predict(pd.DataFrame(x[:, :13])).equals(model.predict())
    with pytest.raises(InputError, match=r"must have 13 columns.*it has 14"):
        model.predict(x)


def test_the_final_models_response_has_the_name_of_y():
    y = CARS["am"].astype("category")

    assert xy_data(CARS[["wt"]], y, None, None).response.name == "am"
    assert "am ~" in str(train(CARS[["wt"]], y, "glm", trControl=CV3).finalModel)


def cars(*arguments, **options):
    return train("mpg ~ wt", CARS, *arguments, **options)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: cars("lm", CV3), "place of `preProcess`.*trControl=control"),
        (lambda: cars(CV3), "place of `method`.*trControl=control"),
        (lambda: cars("lm", "centre"), "`preProcess` must be one of.*'center'"),
        (lambda: cars("lm", {"range": ["hp"]}), r"preProcess\['range'\]"),
        (lambda: cars("lm", "spatialSign"), "step 'spatialSign' is not supported"),
        (lambda: cars("gam"), r"'gam' is not supported\. Run it in R with r_compat\.train"),
        (lambda: modelLookup("C5.0"), "scikit-learn estimator"),
        (lambda: cars("lm", subset="wt > 99"), "picks none"),
        (lambda: train(CARS[["wt"]], CARS["mpg"], "lm", subset=[1]), "needs a formula"),
        (lambda: cars("lm", trControl=trainControl(indexFinal=[32])), "`indexFinal`"),
        (lambda: cars("lm", trControl=trainControl(indexFinal=[])), "`indexFinal`"),
        (lambda: trainControl(predictionBounds=(0, False)), "two booleans, or"),
        (lambda: trainControl(predictionBounds=(2, 1)), "ascending"),
        (lambda: trainControl("boot_all"), "scheme 'boot_all' is not supported"),
        (lambda: trainControl(sampling="smote"), "'smote' is not supported"),
        (lambda: expand_grid([1, 2]), "Name each axis"),
    ],
)
def test_refusal_names_the_cause(call, message):
    with pytest.raises(InputError, match=message):
        call()
