"""One thing changed in a fast call of `train`, beside that call: a small ratio shows a cliff."""

from functools import partial

import numpy as np
import pandas as pd
import tables
from measure import Case

import pycaretfolds as pcf


def with_gaps(table):
    gaps = table.assign(x1=table["x1"].mask(np.arange(len(table)) % 20 == 0))
    return {"data": gaps, "na_action": "na.pass"}


def with_factor(table):
    return {"data": table.assign(x1=pd.Categorical((np.arange(len(table)) % 40).astype(str)))}


def scored_by_roc(table):
    control = pcf.trainControl("cv", 5, classProbs=True, summaryFunction=pcf.twoClassSummary)
    return {"trControl": control, "metric": "ROC"}


# Each gives the arguments of `train` that change.
CHANGES = {
    "knnImpute": lambda table: with_gaps(table) | {"preProcess": "knnImpute"},
    "medianImpute": lambda table: with_gaps(table) | {"preProcess": "medianImpute"},
    "pca": lambda table: {"preProcess": "pca"},
    "weights": lambda table: {"weights": 1.0 + np.arange(len(table)) % 3},
    "a factor of 40 levels": with_factor,
    "rounded predictors": lambda table: {"data": table.round()},
    "boot632": lambda table: {"trControl": pcf.trainControl("boot632", 5)},
    "twoClassSummary": scored_by_roc,
}
ROWS = (
    ("knn", tables.regression, 10_000, ("rounded predictors", "boot632")),
    ("glmnet", tables.regression, 40_000, ("weights", "pca", "a factor of 40 levels")),
    ("pls", tables.regression, 40_000, ("medianImpute", "knnImpute")),
    ("lda", tables.classification, 40_000, ("twoClassSummary", "knnImpute")),
    ("rpart", tables.classification, 20_000, ("a factor of 40 levels", "twoClassSummary")),
    ("gbm", tables.classification, 2_000, ("weights", "twoClassSummary")),
)


def pair(method, make, n, change):
    table = make(n, 10)
    plain = {"data": table, "method": method, "trControl": pcf.trainControl("cv", 5), "seed": 1}

    def trained(arguments):
        pcf.train("y ~ .", **arguments)

    changed = plain | CHANGES[change](table)
    return {"ours": partial(trained, changed), "without it": partial(trained, plain)}


def cases():
    for method, make, n, changes in ROWS:
        for change in changes:
            name = f"train {method}, {n:,} x 10, with {change}"
            yield Case(name, "large", partial(pair, method, make, n, change))
