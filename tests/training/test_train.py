"""Published `train` results, printouts, predictions and refusals."""

import pickle

import numpy as np
import pandas as pd
import pytest

import pycaretfolds as pcf
from pycaretfolds import CaretWarning, InputError, train, trainControl
from pycaretfolds.models.registry import METHODS
from support.checks import assert_close
from support.datasets import dataset
from support.train_parity import train_both

BOSTON, CARS, PIMA = dataset("BostonHousing"), dataset("mtcars"), dataset("PimaIndiansDiabetes")
CV = trainControl("cv", 5)


def test_boston():
    results = train("medv ~ .", BOSTON, "lm", trControl=CV, seed=42).results
    expected = [[4.89324659959, 0.727969785218, 3.42670952969, 0.466320773578]]

    assert_close(results[["RMSE", "Rsquared", "MAE", "RMSESD"]], expected)


def test_model_lookup_is_carets(r):
    ours = pcf.modelLookup().dropna(subset="parameter").set_index(["model", "parameter"])
    theirs = r("function(models) do.call(rbind, lapply(models, modelLookup))", list(METHODS))
    theirs = theirs[theirs["parameter"] != "parameter"]
    theirs = theirs.assign(parameter=theirs["parameter"].str.replace(".", "_"))
    flags = ["forReg", "forClass", "probModel"]

    assert ours[flags].to_dict() == theirs.set_index(["model", "parameter"])[flags].to_dict()


def test_the_caret_books_regression():
    rows = pcf.createDataPartition(BOSTON["medv"], p=0.75, list=False, seed=280)
    model = train("medv ~ . + rm:lstat", data=BOSTON.iloc[rows], method="lm", seed=7279)
    held_out = pcf.postResample(model.predict(BOSTON.iloc[-rows]), BOSTON["medv"].iloc[-rows])

    assert "4.374098  0.7724562  2.963927" in str(model)
    assert model.modelType == "Regression"
    assert held_out.round(7).tolist() == [4.0927043, 0.8234427, 2.8163731]


def test_folds_made_beforehand_are_not_trains_own():
    pcf.set_seed(1)
    index = pcf.createFolds(CARS["mpg"], 5, returnTrain=True)
    given = train("mpg ~ .", CARS, "lm", trControl=trainControl("cv", index=index))
    own = train("mpg ~ .", CARS, "lm", trControl=CV, seed=1)

    assert [round(fit.results["RMSE"].item(), 6) for fit in (given, own)] == [3.552056, 2.744164]


def test_two_calls_after_one_seed(r):
    code = """function(d) {
        set.seed(3); control <- trainControl("cv", 5)
        sapply(c("knn", "lm"), function(m)
            min(train(mpg ~ wt, d, method = m, trControl = control)$results$RMSE))
    }"""
    pcf.set_seed(3)
    ours = [
        train("mpg ~ wt", CARS, name, trControl=CV).results["RMSE"].min() for name in ("knn", "lm")
    ]

    assert_close(ours, r(code, CARS))


@pytest.mark.filterwarnings("ignore::pycaretfolds.CaretWarning")
@pytest.mark.parametrize(
    ("formula", "method", "options"),
    [
        ("medv ~ .", "lm", {}),
        ("medv ~ rm", "lm", {"control": {"method": "LGOCV", "number": 6}}),
        ("medv ~ .", "knn", {"preProcess": ["center", "scale"], "control": {"number": 3}}),
        (
            "medv ~ .",
            "knn",
            {"control": {"method": "timeslice", "initialWindow": 400, "horizon": 50, "skip": 20}},
        ),
        ("medv ~ .", "glmnet", {"tuneGrid": {"alpha": [0.5, 1], "lambda": [0.01, 0.1]}}),
        (
            "chas ~ rm + nox",
            "glm",
            {"control": {"method": "repeatedcv", "number": 3, "repeats": 2}},
        ),
    ],
)
def test_the_printout_is_carets(r, formula, method, options):
    both = train_both(r, formula, BOSTON, method, **options)
    assert str(both.ours).split() == " ".join(both.theirs["printout"]).split()


def test_pooled_scores_are_taken_per_repeat(r):
    code = """function(d) {
        set.seed(1)
        control <- trainControl("repeatedcv", 8, 3, savePredictions = TRUE)
        pred <- train(mpg ~ wt + hp, d, method = "knn", tuneLength = 4, trControl = control)$pred
        t(sapply(split(pred, pred$k), function(one) rowMeans(sapply(
            split(one, sub(".*Rep", "", one$Resample)), function(x) postResample(x$pred, x$obs)))))
    }"""
    theirs = r(code, CARS)
    control = trainControl("repeatedcv", 8, 3, pooled=True)
    with pytest.warns(CaretWarning, match="pooled=True"):
        train("mpg ~ wt", CARS, "lm", metric="Rsquared", trControl=trainControl("cv", 20), seed=1)
    model = train(
        "mpg ~ wt + hp", CARS, "knn", tuneLength=4, metric="Rsquared", trControl=control, seed=1
    )

    assert_close(model.results[["RMSE", "Rsquared", "MAE"]], theirs)
    assert model.bestTune["k"].item() == int(theirs["Rsquared"].idxmax())


def test_own_summary_and_selection_functions(r):
    code = """function(d) {
        set.seed(1)
        worst <- function(data, lev, model) c(Worst = max(abs(data$pred - data$obs)))
        control <- trainControl("cv", 4, summaryFunction = worst,
                                selectionFunction = function(x, ...) 2)
        fit <- train(mpg ~ wt, d, method = "knn", metric = "Worst", maximize = FALSE,
                     trControl = control)
        c(fit$results$Worst, fit$bestTune$k)
    }"""
    control = trainControl(
        "cv",
        4,
        summaryFunction=lambda data, lev, model: {
            "Worst": (data["pred"] - data["obs"]).abs().max()
        },
        selectionFunction=lambda results, metric, maximize: 1,
    )
    model = train(
        "mpg ~ wt", CARS, "knn", metric="Worst", maximize=False, trControl=control, seed=1
    )

    assert_close([*model.results["Worst"], model.bestTune["k"].item()], r(code, CARS))


def test_a_trained_models_confusion_matrix(r):
    code = """function(d) {
        set.seed(1)
        fit <- train(diabetes ~ ., d, method = "glm", trControl = trainControl("cv", 5))
        capture.output(confusionMatrix(fit))
    }"""
    model = train("diabetes ~ .", PIMA, "glm", trControl=CV, seed=1)
    assert str(pcf.confusionMatrix(model)).split() == " ".join(r(code, PIMA)).split()


def test_folds_may_be_any_splitter_or_held_out_folds():
    folds = pcf.createFolds(CARS["mpg"], 4, seed=1)
    loop = pcf.kfoldLM(CARS, folds=folds).resample["RMSE"]

    for given in (folds, folds.splits(), pcf.CaretKFold(4, random_state=1)):
        assert_close(train("mpg ~ .", CARS, "lm", folds=given).resample["RMSE"], loop)


@pytest.mark.parametrize("inputs", [("tip ~ total_bill + day",), ()])
def test_predict_matches_columns_by_name(inputs):
    tips = dataset("tips")
    x = tips[["total_bill", "day"]]
    model = train(*((*inputs, tips) if inputs else (x, tips["tip"])), "lm", trControl=CV)
    model = pickle.loads(pickle.dumps(model))
    reordered = x[["day", "total_bill"]].astype({"day": str}).assign(extra=1)[::-1]

    pd.testing.assert_series_equal(model.predict(reordered).sort_index(), model.predict())
    with pytest.raises(InputError, match="day"):
        model.predict(x[["total_bill"]])
    with pytest.raises(InputError, match=r"new levels.*'Mon'"):
        model.predict(x.assign(day="Mon"))
    with pytest.raises(InputError, match="regression model"):
        model.predict(x, type="prob")


def test_rows_with_missing_predictors_keep_their_labels_apart():
    model = train("mpg ~ wt", CARS, "lm", trControl=CV)
    new = pd.DataFrame({"wt": [2, np.nan, 3]}, index=list("abc"))

    with pytest.warns(CaretWarning, match="1 rows with missing predictors are left out"):
        assert list(model.predict(new).index) == ["a", "c"]
    assert model.predict(new, na_action="na.pass").isna().tolist() == [False, True, False]


def test_verbose_iter_names_each_resample(capsys):
    train("mpg ~ wt", CARS, "lm", trControl=trainControl("cv", 3, verboseIter=True))
    assert [line.split(":")[0] for line in capsys.readouterr().out.splitlines()] == [
        "Fold1",
        "Fold2",
        "Fold3",
    ]


HELD_OUT = pcf.createFolds(CARS["mpg"], 3, seed=1)
LABELLED = CARS.assign(cyl=CARS["cyl"].astype("category"))
REFUSED = {
    "no intercept": ({"x": "mpg ~ 0 + wt"}, "silently ignores"),
    "an intercept in the grid": (
        {"x": "mpg ~ wt - 1", "tuneGrid": {"intercept": [False, True]}},
        "fits an intercept anyway",
    ),
    "offset": ({"x": "mpg ~ wt + offset(hp)"}, "silently ignores"),
    "YeoJohnson by formula": ({"preProcess": "YeoJohnson"}, r"silently skips.*train\(x, y"),
    "held-out index": ({"trControl": trainControl(index=HELD_OUT)}, "returnTrain=True"),
    "overlap": (
        {"trControl": trainControl(index=[range(9)], indexOut=[range(8, 20)])},
        "both trains and tests",
    ),
    "unknown method": ({"method": "glmnett"}, "Did you mean 'glmnet'.*estimator.*r_compat.train"),
    "grid columns": ({"method": "knn", "tuneGrid": {"n": [1]}}, "must have the columns 'k'"),
    "huge grid": (
        {"method": "glmnet", "tuneGrid": {"alpha": range(9999), "lambda": range(9999)}},
        "100,000 rows",
    ),
    "missing values": ({"y": CARS.assign(wt=[np.nan, *CARS["wt"][1:]])}, 'na_action="na.omit"'),
    "missing in x": (
        {"x": CARS[["wt"]].where(CARS["wt"] > 2), "y": CARS["mpg"], "method": "knn"},
        "medianImpute",
    ),
    "factor in x": ({"x": LABELLED[["cyl"]], "y": CARS["mpg"], "method": "knn"}, "with a formula"),
    "logical outcome": ({"x": "I(am > 0) ~ wt"}, "booleans"),
    "unused class": ({"x": "cyl ~ wt", "y": LABELLED[LABELLED["cyl"] != 6]}, "Class '6'"),
    "wrong task": ({"x": "cyl ~ wt", "y": LABELLED}, "lm cannot do classification"),
    "wrong metric": ({"metric": "Accuracy"}, "a score for regression"),
    "sampling numbers": ({"trControl": trainControl(sampling="up")}, "outcome is numeric"),
    "none with a grid": (
        {"method": "knn", "tuneLength": 2, "trControl": trainControl("none")},
        "one candidate",
    ),
    "few seeds": ({"trControl": trainControl("cv", 3, seeds=[[1], [2]])}, "3 lists of 1 seeds"),
    "oneSE without sd": (
        {"method": "knn", "trControl": trainControl("LOOCV", selectionFunction="oneSE")},
        "needs the sd",
    ),
    "no data": ({"y": None}, "a formula and data"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_refusal_names_the_cause_and_leaves_the_stream(case):
    arguments, message = REFUSED[case]
    before = pcf.get_stream().copy()
    with pytest.raises(InputError, match=message):
        train(**{"x": "mpg ~ wt", "y": CARS, "method": "lm"} | arguments)
    assert pcf.get_stream() == before


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"method": "loocv"}, "Did you mean 'LOOCV'"),
        ({"method": "boot_all"}, "'boot_all' is not supported. Choose from 'boot'"),
        ({"method": "timeslice"}, "initialWindow"),
        ({"method": "cv", "number": 1}, "at least 2"),
        ({"summaryFunction": pcf.twoClassSummary}, "classProbs=True"),
    ],
)
def test_bad_control(arguments, message):
    with pytest.raises(InputError, match=message):
        trainControl(**arguments)


def test_an_unknown_argument_suggests_the_nearest():
    with pytest.raises(TypeError, match="Did you mean 'trControl'"):
        train("mpg ~ wt", CARS, "lm", tr_control=CV)


def test_pooling_does_not_reward_predictions_that_run_backwards():
    data = {"y": range(30), "x": range(30)}
    options = {"metric": "Rsquared", "tuneGrid": {"k": [3, 27]}, "folds": np.arange(30) // 3}
    model = train("y ~ x", data, "knn", trControl=trainControl(pooled=True), **options)

    assert model.results["Rsquared"].idxmax() == 1
    assert model.bestTune["k"].item() == 3
    with pytest.warns(CaretWarning, match="correlate negatively"):
        pcf.kfoldLM(data, 30, "y ~ 1")


def test_a_reordered_outcome_is_refused():
    with pytest.raises(InputError, match=r"another order.*y\.loc\[x\.index\]"):
        train(CARS[["wt"]], CARS["mpg"].sort_values(), "lm", trControl=CV)


@pytest.mark.parametrize("formula", ["mpg ~ wt - 1", "mpg ~ 0 + cyl + wt"])
def test_a_formula_without_an_intercept_runs_with_a_grid_without_one(r, formula):
    arguments = {"tuneGrid": {"intercept": False}, "newdata": LABELLED, "importance": True}
    train_both(r, formula, LABELLED, "lm", **arguments).assert_same()


def test_classes_need_not_be_r_names():
    control = trainControl("cv", 3, classProbs=True, summaryFunction=pcf.mnLogLoss)
    numbered = PIMA.assign(diabetes=PIMA["diabetes"].cat.rename_categories([0, 1]))
    first, second = (
        train("diabetes ~ .", data, "glm", metric="logLoss", trControl=control, seed=1)
        for data in (numbered, PIMA)
    )

    assert_close(first.results, second.results)
