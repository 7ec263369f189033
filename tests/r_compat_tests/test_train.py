"""verify on train and on what follows it."""

import pickle

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from sklearn.linear_model import Ridge

import pycaretfolds as ours
import r_compat
from pycaretfolds import InputError, train, trainControl
from pycaretfolds.core.tolerances import EXACT
from r_compat import compare, verify
from support.datasets import dataset

pytestmark = [pytest.mark.live, pytest.mark.filterwarnings("ignore::pycaretfolds.CaretWarning")]

CARS, IRIS = dataset("mtcars"), dataset("iris")
GEARS = CARS.assign(am=CARS["am"].map({0: "auto", 1: "manual"}))
CV = trainControl("cv", 3, savePredictions=True)
FOLDS = ours.createFolds(CARS["mpg"], 3, returnTrain=True, seed=1)
TRAINING = [np.arange(20), np.arange(8, 32)]


def tolerances(report):
    report.raise_for_mismatch()
    return {check.quantity: check.tolerance for check in report.checks}


@pytest.mark.parametrize(
    "control",
    [
        trainControl("boot632", 3, savePredictions="final", returnResamp="all"),
        trainControl("repeatedcv", 2, 2, selectionFunction="oneSE", search="random"),
        trainControl("LGOCV", 2, p=0.6, seeds=[[1, 2, 3], [4, 5, 6], 7]),
        trainControl("LOOCV"),
        trainControl("timeslice", initialWindow=25, horizon=3, skip=1),
        trainControl(index=FOLDS, returnResamp="none"),
        trainControl(index=TRAINING),
        trainControl("cv", index={"b": TRAINING[0], "a": TRAINING[1]}, indexOut=[[30, 25], [1, 2]]),
    ],
    ids=lambda control: control.method,
)
def test_schemes(control):
    verify(train, "mpg ~ wt + hp", CARS, "knn", trControl=control).raise_for_mismatch()


@pytest.mark.parametrize(
    ("formula", "data", "method", "options"),
    [
        ("mpg ~ log(hp) + wt", CARS, "lm", {"weights": "carb", "trControl": trainControl("none")}),
        ("mpg ~ wt", CARS, "lm", {"folds": ours.CaretKFold(3), "metric": "MAE"}),
        (CARS[["wt", "hp", "disp"]], CARS["mpg"], "lm", {"preProcess": ["YeoJohnson", "pca"]}),
        ("Ozone ~ .", dataset("airquality"), "lm", {"na_action": "na.omit"}),
        (
            "factor(am) ~ qsec",
            CARS,
            "glm",
            {"family": sm.families.Binomial(sm.families.links.Probit())},
        ),
        ("carb ~ wt", CARS, "glm", {"family": "poisson"}),
        ("mpg ~ .", CARS, "glmnet", {"penalty_factor": [1, 2] * 5, "tuneLength": 2}),
        ("mpg ~ .", CARS, "pls", {"tuneGrid": {"ncomp": [3, 1]}}),
        ("mpg ~ .", CARS, "rpart", {"control": {"minsplit": 6}}),
        ("Species ~ .", IRIS, "lda", {"prior": [0.2, 0.3, 0.5]}),
        ("Sepal.Width ~ .", IRIS, "gbm", {"bag_fraction": 0.8, "tuneLength": 2}),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_methods_and_their_options(formula, data, method, options):
    found = tolerances(verify(train, formula, data, method, **{"trControl": CV} | options))
    assert ("coefficients" in found) == (method in ("lm", "glm", "glmnet"))


def test_probabilities_and_sampling():
    control = trainControl(
        "cv", 3, classProbs=True, summaryFunction=ours.twoClassSummary, sampling="down"
    )
    report = verify(train, "am ~ qsec + hp", GEARS, "lda", metric="ROC", trControl=control)
    assert tolerances(report)["final model's probabilities"] == EXACT


def test_x_and_y_keep_the_callers_labels_and_index():
    x = CARS[["wt", "hp"]].assign(kind=GEARS["am"]).set_axis(range(100, 132))
    report = verify(train, x, pd.Categorical(CARS["cyl"], [8, 4, 6]), "rpart", trControl=CV)
    new = x.iloc[::-1, ::-1].head(4)

    report.raise_for_mismatch()
    assert report.theirs.levels == (8, 4, 6)
    pd.testing.assert_series_equal(report.theirs.predict(new), report.ours.predict(new))
    pd.testing.assert_frame_equal(
        report.theirs.predict(type="prob"), report.ours.predict(type="prob")
    )


def test_pythons_functions_are_called_back():
    def summary(data, lev, model):
        assert (lev, model) == (["auto", "manual"], "knn")
        return {"Hits": (data["pred"] == data["obs"]).sum(), "FirstRow": data["rowIndex"].min()}

    control = trainControl("cv", 3, summaryFunction=summary, selectionFunction=lambda *_: 1)
    report = verify(train, "am ~ wt", GEARS, "knn", metric="Hits", trControl=control)

    report.raise_for_mismatch()
    assert report.theirs.bestTune["k"].tolist() == [7]
    assert len(report.theirs.predict(GEARS)) == 32


def test_an_error_in_a_callback_is_the_callers_own():
    with pytest.raises(KeyError, match="nothing"):
        r_compat.train(
            "mpg ~ wt",
            CARS,
            "lm",
            trControl=trainControl(summaryFunction=lambda d, *_: d["nothing"]),
        )


def test_reports_stand_for_their_models():
    control = trainControl("cv", 4, returnResamp="all")
    reports = {
        name: verify(train, "Species ~ .", IRIS, method, trControl=control, seed=1)
        for name, method in {"a~": "lda", "a": "rpart", "knn": "knn"}.items()
    }

    verify(ours.resamples, reports).raise_for_mismatch()
    for report in reports.values():
        verify(ours.varImp, report).raise_for_mismatch()
        verify(ours.confusionMatrix, report, "average").raise_for_mismatch()
        compare(*map(ours.confusionMatrix, (report.ours, report.theirs))).raise_for_mismatch()
    assert pickle.loads(pickle.dumps(report)).to_dict() == report.to_dict()
    with pytest.raises(InputError, match=r"verify\(varImp, verify\(train"):
        verify(ours.varImp, report.ours)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": Ridge()}, "R cannot run Python's"),
        ({"method": "lm", "trControl": trainControl("cv", pooled=True)}, "caret has no `pooled"),
        ({"method": "lm", "trControl": trainControl(foldSeed="inline")}, "read_train"),
    ],
)
def test_what_caret_lacks_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        verify(train, "mpg ~ wt", CARS, **{"trControl": CV} | options)


@pytest.mark.filterwarnings("ignore::pycaretfolds.CaretWarning")
def test_a_separated_glms_coefficients_get_their_own_tolerance():
    data = dataset("BreastCancer").iloc[:300, [1, 2, 6, 7, 10]].dropna()
    r_compat.verify(
        train, "Class ~ .", data, "glm", trControl=trainControl("none")
    ).raise_for_mismatch()
