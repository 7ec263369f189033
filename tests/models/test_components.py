import pickle

import numpy as np
import pytest

from pycaretfolds import (
    CaretWarning,
    InputError,
    Stream,
    confusionMatrix,
    createDataPartition,
    train,
    trainControl,
    twoClassSummary,
)
from support.checks import assert_close
from support.datasets import dataset
from support.train_parity import train_both

pytestmark = pytest.mark.filterwarnings("ignore::pycaretfolds.CaretWarning")

CV = {"method": "cv", "number": 3}
REGRESSIONS = {
    "BostonHousing": "medv ~ .",
    "quine": "Days ~ .",
    "gasoline": "octane ~ .",
    "longley": "Employed ~ .",
    "mtcars": "mpg ~ .",
}
CLASSIFICATIONS = {
    "Sonar": "Class ~ .",
    "iris": "Species ~ .",
    "Glass": "Type ~ .",
    "Vehicle": "Class ~ .",
}
STEPS = pytest.mark.parametrize("steps", [None, ["center", "scale"]], ids=["raw", "scaled"])
METHODS = pytest.mark.parametrize("method", ["pls", "pcr"])


def final_fit(method, data, formula, ncomp, **options):
    once = {"trControl": trainControl("none"), "tuneGrid": {"ncomp": [ncomp]}}
    return train(formula, data, method, **once, **options)


@STEPS
@METHODS
@pytest.mark.parametrize("name", REGRESSIONS)
def test_regression(r, name, method, steps):
    data = dataset(name)
    extras = {"preProcess": steps, "tuneLength": 12, "newdata": data[::9], "importance": True}

    train_both(r, REGRESSIONS[name], data, method, control=CV, **extras).assert_same()


@STEPS
@pytest.mark.parametrize("name", CLASSIFICATIONS)
def test_classification(r, name, steps):
    data = dataset(name)
    control = CV | {"classProbs": name != "Glass"}
    extras = {"preProcess": steps, "tuneLength": 15, "newdata": data[::19], "importance": True}

    train_both(r, CLASSIFICATIONS[name], data, "pls", control=control, **extras).assert_same()


@METHODS
@pytest.mark.parametrize(
    "arguments",
    [
        {"scale": True},
        {"center": False},
        {"tuneGrid": {"ncomp": [1, 2.5]}},
        {"tuneGrid": {"ncomp": [2, 11]}},
        {"control": {"method": "boot", "number": 3, "search": "random"}, "tuneLength": 4},
        {"preProcess": "pca"},
    ],
    ids=["scale", "center", "fraction", "too many", "random", "pca"],
)
def test_options(r, method, arguments):
    data = dataset("mtcars")

    train_both(r, "mpg ~ .", data, method, newdata=data, importance=True, **arguments).assert_same()


@METHODS
def test_a_constant_and_a_collinear_column(r, method):
    data = dataset("swiss").eval("constant = 0.1").eval("total = Agriculture + Education")

    train_both(r, "Fertility ~ .", data, method, tuneLength=5, importance=True).assert_same()


@METHODS
def test_a_resample_with_too_few_rows_fails(r, method):
    control = CV | {"index": {"a": np.arange(3), "b": np.arange(20)}}

    train_both(r, "mpg ~ .", dataset("mtcars"), method, control=control).assert_same()


def test_preprocessing_that_leaves_one_predictor_too_few(r):
    with pytest.warns(CaretWarning, match="all 2 are used"):
        both = train_both(r, "Species ~ .", dataset("iris"), "pls", control=CV, preProcess="pca")

    both.assert_same()


def test_a_resample_that_lacks_a_class(r):
    index = {"a": np.arange(50, 150, 2), "b": np.arange(1, 150, 2)}
    control = CV | {"index": index, "classProbs": True, "savePredictions": "final"}

    train_both(r, "Species ~ .", dataset("iris"), "pls", control=control).assert_same()


@METHODS
def test_components_past_the_rank_get_no_score_where_r_scores_noise(r, method):
    data = dataset("mtcars")[["mpg", "hp", "wt"]].eval("both = hp + wt").eval("twice = 2 * wt")

    with pytest.warns(CaretWarning, match="rank 2"):
        both = train_both(r, "mpg ~ .", data, method)

    ours, theirs = (table["RMSE"] for table in both.tables("results"))
    assert_close(ours, [*theirs[:2], np.nan])
    with pytest.raises(InputError, match="rank 2"):
        final_fit(method, data, "mpg ~ .", 3)


def test_pls_stays_at_least_squares_where_rs_last_components_blow_up(r):
    data = dataset("Sacramento").drop(columns="zip")
    once = {"control": {"method": "none"}, "newdata": data[::9]}
    both = train_both(r, "price ~ .", data, "pls", tuneGrid={"ncomp": [43]}, **once)
    least_squares = train_both(r, "price ~ .", data, "lm", **once).theirs["raw"]

    assert np.abs(both.theirs["raw"] / least_squares - 1).max() > 1e-3
    assert_close(both.ours.predict(data[::9]), least_squares)


def test_a_cut_between_components_of_equal_variance_gets_no_score(r):
    data = dataset("Sacramento").drop(columns="zip")
    control = {"method": "cv", "index": {"All": np.arange(900)}}
    with pytest.warns(CaretWarning, match="ncomp = '3.' gets no prediction"):
        both = train_both(r, "price ~ .", data, "pcr", control=control, tuneGrid={"ncomp": [3, 36]})
    ours, theirs = (table["RMSE"] for table in both.tables("results"))

    assert_close(ours, [theirs[0], np.nan])
    with pytest.raises(InputError, match="has the same variance"):
        final_fit("pcr", data, "price ~ .", 36)


@METHODS
def test_every_component_gives_least_squares(method):
    data = dataset("Sacramento").drop(columns="zip")
    linear = train("price ~ .", data, "lm", trControl=trainControl("none"))

    assert_close(final_fit(method, data, "price ~ .", 43).predict(data), linear.predict(data))


@METHODS
def test_the_final_model_holds_rs_tables(r, method):
    code = """function(data, how) {
        fit <- pls::mvr(mpg ~ ., 3, data = data, method = how, scale = TRUE)
        lapply(list(coef(fit)[, 1, 1] / fit$scale, unclass(fit$loadings), fit$projection,
                    unclass(fit$Yloadings), pls::explvar(fit), fitted(fit)[, 1, 3]), unname)
    }"""
    data = dataset("mtcars")
    slopes, *signed, explained, fitted = r(
        code, data, {"pls": "oscorespls", "pcr": "svdpc"}[method]
    )

    model = final_fit(method, data, "mpg ~ .", 3, scale=True)
    final = pickle.loads(pickle.dumps(model)).finalModel

    assert_close(final.coefficients[".outcome"], slopes)
    for ours, theirs in zip(
        [final.loadings, final.projection, final.Yloadings], signed, strict=True
    ):
        assert_close(ours.abs(), np.abs(theirs))
    assert_close(final.explvar, explained)
    assert_close(
        (data.drop(columns="mpg") @ final.coefficients + final.intercept)[".outcome"], fitted
    )
    assert str(final).startswith(f"{method} with ncomp = 3")


def test_the_sonar_example_of_carets_vignette():
    sonar = dataset("Sonar")
    rows = createDataPartition(sonar["Class"], p=0.75, list=False, seed=107)
    control = trainControl(
        "repeatedcv", repeats=3, classProbs=True, summaryFunction=twoClassSummary
    )
    options = {"preProcess": ["center", "scale"], "tuneLength": 15, "metric": "ROC"}

    model = train(
        "Class ~ .", sonar.iloc[rows], "pls", trControl=control, seed=Stream(123), **options
    )
    testing = sonar.iloc[-rows]
    table = confusionMatrix(model.predict(testing), testing["Class"]).table

    assert model.results["ROC"][:5].round(3).tolist() == [0.805, 0.848, 0.849, 0.836, 0.812]
    assert np.ravel(model.bestTune["ncomp"]).tolist() == [3]
    assert table.to_numpy().T.ravel().tolist() == [21, 6, 7, 17]


@pytest.mark.parametrize(
    ("formula", "arguments", "message"),
    [
        ("mpg ~ wt", {}, "two or more predictors"),
        ("mpg ~ wt + hp", {"tuneGrid": {"ncomp": [3, 4]}}, "at most the 2 predictors"),
        ("mpg ~ .", {"tuneGrid": {"ncomp": [0, 1]}}, "from 1"),
        ("mpg ~ wt + I(hp * 1e200)", {}, "products overflow"),
        ("mpg ~ .", {"scale": "yes"}, "True or False"),
        ("mpg ~ .", {"probMethod": "Bayes"}, "softmax"),
        ("mpg ~ wt + I(0 * hp)", {"scale": True}, "cannot scale the constant"),
        ("I(0 * mpg) ~ wt + hp", {}, "No predictor varies with the outcome"),
    ],
)
def test_bad_input_is_refused(formula, arguments, message):
    with pytest.raises(InputError, match=message):
        train(formula, dataset("mtcars"), "pls", **arguments)
