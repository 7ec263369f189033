"""lm and glm under every resampling scheme and setting, against caret from the seed alone."""

import itertools

import numpy as np
import pytest

from pycaretfolds import Stream, createFolds, createTimeSlices, mnLogLoss, train, trainControl
from pycaretfolds.core.tolerances import EXACT, YEO_JOHNSON
from pycaretfolds.training.train.plan import fit_seeds
from support.checks import assert_close
from support.datasets import dataset
from support.train_parity import train_both

pytestmark = pytest.mark.filterwarnings("ignore::pycaretfolds.CaretWarning")

PROBLEMS = {
    "lm": ("medv ~ rm + lstat + chas + crim + nox", dataset("BostonHousing").iloc[::8]),
    "glm": ("diabetes ~ glucose + mass + age + pedigree", dataset("PimaIndiansDiabetes")[:64]),
}
SCHEMES = {
    "cv": {"method": "cv", "number": 5},
    "default cv": {"method": "cv"},
    "upper-case CV": {"method": "CV", "number": 4},
    "repeatedcv": {"method": "repeatedcv", "number": 3, "repeats": 2},
    "default": {},
    "boot632": {"method": "boot632", "number": 4},
    "LGOCV": {"method": "LGOCV", "number": 4, "p": 0.6},
    "LOOCV": {"method": "LOOCV"},
    "timeslice": {"method": "timeslice", "initialWindow": 40, "horizon": 8, "skip": 3},
    "growing": {"method": "timeslice", "initialWindow": 50, "horizon": 8, "fixedWindow": False},
    "none": {"method": "none"},
    "all resamples": {"method": "cv", "number": 3, "returnResamp": "all"},
    "no resamples": {"method": "cv", "number": 3, "returnResamp": "none"},
    "seeds": {"method": "cv", "number": 3, "seeds": [[5, 6], [7, 8], [9, 10], [11]]},
    "index": {"index": createFolds(range(64), 3, returnTrain=True, seed=2)},
    "plain index": {"method": "cv", "index": {"a": range(40), "b": range(20, 64)}},
    "indexOut": {
        "index": {"a": range(40), "b": range(30)},
        "indexOut": {"a": range(50, 60), "b": range(30, 44)},
    },
    "slices alone": {"index": createTimeSlices(range(64), 45, 5, skip=6).train},
}
STEPS = [
    *("center", "scale", "range", "BoxCox", "YeoJohnson", "pca", "zv", "nzv", "corr"),
    *("medianImpute", "knnImpute", "center+scale", "nzv+BoxCox+center+scale+pca"),
    "corr+range+medianImpute",
]


@pytest.mark.parametrize("method", PROBLEMS)
@pytest.mark.parametrize("scheme", SCHEMES)
def test_scheme(r, method, scheme):
    formula, data = PROBLEMS[method]
    control = SCHEMES[scheme] | {"savePredictions": scheme not in ("default", "none")}
    train_both(r, formula, data, method, control=control, newdata=data[:6]).assert_same()


@pytest.mark.parametrize("scheme", ["cv", "default", "LGOCV", "none"])
def test_scheme_with_the_old_sampler(r, scheme):
    train_both(r, *PROBLEMS["lm"], control=SCHEMES[scheme], sample_kind="Rounding").assert_same()


@pytest.mark.parametrize("method", PROBLEMS)
@pytest.mark.parametrize("steps", STEPS)
def test_preprocessing_is_learnt_on_each_training_set(r, method, steps):
    formula, data = PROBLEMS[method]
    data, extra = data.copy(), {}
    first, second = ("rm", "lstat") if method == "lm" else ("mass", "age")
    if "Impute" in steps:
        data.loc[data.index[[3, 17, 40]], first] = np.nan
        extra = {"na_action": "na.pass"}
    if "corr" in steps:
        data["echo"] = data[second] + np.arange(64) % 3
        formula += " + echo"
    control, newdata = {"method": "cv", "number": 4, "savePredictions": True}, data[4:9]
    if steps == "YeoJohnson":  # caret applies it only to x
        newdata = newdata[[first, second]]
        formula, data = (data[[first, second]], data.iloc[:, -1]), None
    both = train_both(
        r,
        formula,
        data,
        method,
        control=control,
        preProcess=steps.split("+"),
        newdata=newdata,
        **extra,
    )
    both.assert_same(YEO_JOHNSON if steps == "YeoJohnson" else EXACT)


@pytest.mark.parametrize("method", PROBLEMS)
@pytest.mark.parametrize("scheme", ["cv", "boot632", "LOOCV", "none"])
def test_weights(r, method, scheme):
    weights = np.arange(64.0) % 4
    both = train_both(
        r, *PROBLEMS[method], method, control=SCHEMES[scheme], weights=weights, importance=True
    )
    both.assert_same()


@pytest.mark.parametrize("sampling", ["up", "down"])
@pytest.mark.parametrize("scheme", ["cv", "boot632", "LOOCV", "none"])
def test_sampling_inside_each_resample(r, sampling, scheme):
    formula, data = PROBLEMS["glm"]
    control = SCHEMES[scheme] | {"sampling": sampling}
    both = train_both(
        r, formula, data, "glm", control=control, preProcess="range", newdata=data[:9]
    )
    both.assert_same()


@pytest.mark.parametrize(
    ("summary", "scheme"),
    [
        *itertools.product(["twoClassSummary", "defaultSummary"], ["cv", "LOOCV", "none"]),
        ("mnLogLoss", "cv"),
    ],
)
def test_probabilities(r, scheme, summary):
    formula, data = PROBLEMS["glm"]
    control = SCHEMES[scheme] | {"classProbs": True, "summaryFunction": summary}
    control["savePredictions"] = "final"
    train_both(r, formula, data, "glm", control=control, newdata=data[:5]).assert_same()


@pytest.mark.parametrize("rule", ["best", "oneSE", "tolerance"])
@pytest.mark.parametrize(
    ("method", "problem", "grid"),
    [
        ("lm", "lm", {"intercept": [True, False]}),
        ("knn", "lm", {"k": [9, 1, 3, 3, 20, 5]}),
        ("knn", "glm", {"k": range(1, 30, 4)}),
    ],
)
def test_selection(r, rule, method, problem, grid):
    control = SCHEMES["all resamples"] | {"selectionFunction": rule, "savePredictions": "all"}
    train_both(r, *PROBLEMS[problem], method, control=control, tuneGrid=grid).assert_same()


@pytest.mark.parametrize("steps", [None, ["center", "scale"], ["pca"]])
def test_x_and_y_with_a_factor(r, steps):
    data = dataset("tips")[:120]
    x, extra = data[["total_bill", "sex", "size", "day"]], {"preProcess": steps} if steps else {}
    train_both(r, (x, data["tip"]), newdata=x[:5], importance=True, **extra).assert_same()


@pytest.mark.parametrize("na_action", ["na.omit", "na.pass"])
def test_missing_predictors(r, na_action):
    data = dataset("airquality").dropna(subset="Ozone")
    both = train_both(r, "Ozone ~ .", data, na_action=na_action, newdata=data[:12])
    both.assert_same()


def test_a_level_that_a_training_set_lacks(r):
    data = dataset("tips")[:60].assign(day=["rare"] + ["a", "b", "c"] * 19 + ["a", "z"])
    train_both(r, "tip ~ total_bill + day", data).assert_same()
    train_both(r, (data[["total_bill", "day"]], data["tip"])).assert_same()


def test_a_transformed_response_and_splines_are_built_once(r):
    data = dataset("mtcars")
    train_both(
        r, "log(mpg) ~ splines::ns(hp, 3) + factor(cyl)", data, newdata=data[:4]
    ).assert_same()


def test_caret_skips_yeo_johnson_given_a_formula(r):
    code = """function(d) sapply(list(NULL, "YeoJohnson"), function(steps) {
        set.seed(1); train(mpg ~ hp, d, method = "lm", preProcess = steps)$results$RMSE
    })"""
    without, asked_for = r(code, dataset("mtcars"))
    assert without == asked_for


def test_what_caret_cannot_run(r):
    """Its LOOCV fails with mnLogLoss, though one row per fold does not, and it has 1e6 seeds."""
    formula, data = PROBLEMS["glm"]
    control = {"method": "cv", "number": 64, "classProbs": True, "summaryFunction": "mnLogLoss"}
    theirs = train_both(r, formula, data, "glm", control=control).theirs["results"]
    control = trainControl("LOOCV", classProbs=True, summaryFunction=mnLogLoss)

    assert_close(
        train(formula, data, "glm", trControl=control).results["logLoss"], theirs["logLoss"]
    )
    assert fit_seeds(None, 10**6, 2, Stream(1))[0].shape == (10**6, 2)
