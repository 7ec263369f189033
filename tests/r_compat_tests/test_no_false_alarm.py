"""Calls whose results R lays out in some other way, and which must still match."""

import numpy as np
import pytest

import r_compat
from pycaretfolds import resamples, runif, train, trainControl, varImp
from support.datasets import dataset

pytestmark = [
    pytest.mark.live,
    pytest.mark.filterwarnings("ignore::pycaretfolds.CaretWarning"),
]

CARS = dataset("mtcars")
X, MPG = CARS[["wt", "hp"]], CARS["mpg"]
RARE = X.assign(kind=["a", "b"] * 15 + ["a", "rare"])


def cv(**settings):
    return trainControl("cv", 3, **settings)


def noise(data, lev, model):
    return {"RMSE": runif(1)[0]}


@pytest.mark.parametrize(
    ("arguments", "options"),
    [
        (("mpg ~ wt", CARS, "lm"), {"trControl": trainControl("none", savePredictions="final")}),
        ((RARE, MPG, "lm"), {"trControl": cv(savePredictions="all")}),
        ((X, MPG, "svmLinear"), {"weights": CARS["qsec"]}),
        (("mpg ~ wt", CARS, "lm"), {"subset": "cyl > 4", "weights": "qsec"}),
        (("mpg ~ wt", CARS, "lm"), {"subset": np.arange(30, 5, -1)}),
        (("mpg ~ wt + hp", CARS, "knn", {"range": ["hp"]}), {}),
        ((X, MPG, "lm"), {"trControl": cv(indexFinal=range(20), predictionBounds=(15, None))}),
        ((X, MPG, "lm"), {"trControl": cv(returnData=False, trim=True, timingSamps=3)}),
        ((X, MPG, "pls"), {"trControl": cv(summaryFunction=noise)}),
    ],
)
def test_train_matches(arguments, options):
    report = r_compat.verify(train, *arguments, **{"trControl": cv(), "seed": 1} | options)

    report.raise_for_mismatch()
    assert not [note for note in report.notes if "not compared" in note]


def test_what_follows_train_matches():
    fits = [r_compat.verify(train, X, MPG, "lm", trControl=cv(), seed=seed) for seed in (1, 2, 1)]
    importance = r_compat.verify(varImp, fits[0], False, False)

    importance.raise_for_mismatch()
    assert importance.theirs.model == importance.ours.model == "Linear model"
    r_compat.verify(resamples, fits).raise_for_mismatch()
    chosen = r_compat.resamples([fit.theirs for fit in fits]).diff(["Model1", "Model3"], "RMSE")
    assert chosen.statistics["estimate"].tolist() == [0]
