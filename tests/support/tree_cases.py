"""Data and settings that the tests of rpart, the SVMs, rf and gbm share."""

import numpy as np

from pycaretfolds import Stream, train, trainControl
from support.datasets import dataset

OUTCOMES = {
    "BostonHousing": "medv",
    "esoph": "ncases",
    "gasoline": "octane",
    "Glass": "Type",
    "iris": "Species",
    "mtcars": "mpg",
    "PimaIndiansDiabetes": "diabetes",
    "quine": "Days",
    "Sacramento": "price",
    "Servo": "Class",
    "Sonar": "Class",
    "tips": "day",
    "Vehicle": "Class",
}
THREE_FOLDS = {"method": "cv", "number": 3}
WITH_PROBABILITIES = THREE_FOLDS | {"classProbs": True}
WITH_ROC = WITH_PROBABILITIES | {"summaryFunction": "twoClassSummary"}


def case(name):
    """Return a data set's usual formula, and the data."""
    return f"{OUTCOMES[name]} ~ .", dataset(name)


def x_and_y(name, outcome=None):
    """Return the predictors, factors as they are, and the outcome."""
    x = dataset(name)
    y = x.pop(outcome or OUTCOMES[name])
    return x, y


def lacking(species):
    """Return three resamples of iris, of which the first has none of this species to train on."""
    rows = np.arange(150)
    index = {f"Part{part}": rows[rows % 3 != part] for part in range(3)}
    index["Part0"] = index["Part0"][dataset("iris")["Species"][index["Part0"]] != species]
    return {"method": "cv", "index": index, "savePredictions": True}


def fit_once(x, y, method, grid, seed=1, probabilities=False, **options):
    """Fit one candidate, with no resampling."""
    control = trainControl("none", classProbs=probabilities)
    return train(x, y, method, tuneGrid=grid, trControl=control, seed=Stream(seed), **options)


def one_class_of_two(start):
    """Return a formula, two species, and resamples of which one trains on 50 rows from `start`."""
    data = dataset("iris")[:100]
    data = data.assign(Species=data["Species"].cat.remove_unused_categories())
    index = {
        "One": start + np.arange(50),
        "Even": np.arange(0, 100, 2),
        "Odd": np.arange(1, 100, 2),
    }
    return "Species ~ .", data, {"method": "cv", "index": index}
