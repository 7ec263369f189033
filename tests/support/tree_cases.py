"""Data and settings that the tests of rpart, the SVMs, rf and gbm share."""

import numpy as np
import pandas as pd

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


def in_classes(y, count):
    """Cut numbers into two to four classes of one size."""
    codes = np.argsort(np.argsort(y.to_numpy(), kind="stable")) * count // len(y)
    return pd.Series(pd.Categorical.from_codes(codes, [*"pqrs"[:count]]))


def table_with_gaps(seed, rows=120):
    """Return x, y and weights. The columns mimic each other, and have ties, rare levels and gaps.

    The seed also picks the outcome (a number, or two to four classes) and the kind of weights.
    """
    random = np.random.RandomState(seed)
    signal = random.randn(rows)

    def noisy():
        return signal * random.choice([-1, 1]) + random.randn(rows) * random.choice([0.2, 0.6, 2])

    def codes(count):
        return np.clip((noisy() * count / 5 + count / 2).astype(int), 0, count - 1)

    columns = {f"n{digits}": noisy().round(digits) for digits in (0, 1, 6)}
    columns["flag"] = codes(2).astype(float)
    for name, count in {"few": 3, "many": 10, "rank": 9}.items():
        levels = [*"abcdefghij"[:count]]
        columns[name] = pd.Categorical.from_codes(codes(count), levels, ordered=name == "rank")
    x = pd.DataFrame(columns).iloc[:, random.permutation(7)[: random.randint(2, 8)]]
    x = x.mask(random.rand(*x.shape) < random.choice([0, 0.05, 0.2, 0.5], x.shape[1]))
    x = x.mask(np.broadcast_to(random.rand(rows, 1) < random.choice([0, 0.03]), x.shape))
    y = pd.Series(signal + random.randn(rows) / 2).round(random.choice([0, 3]))
    y = in_classes(y, 1 + seed % 4) if seed % 4 else y
    weights = [None, 0.1 + random.rand(rows), random.randint(4, size=rows) / 1.0][seed % 3]
    return x, y, weights
