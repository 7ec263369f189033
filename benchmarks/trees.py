"""rpart and gbm called directly beside R's, and train's rpart2 and treebag beside caret's."""

from functools import partial

import models
import tables
from measure import Case, InR

import pycaretfolds as pcf

CALLS = {
    "rpart with its cp table": (
        lambda table: pcf.rpart("y ~ .", table, seed=1).cptable["xerror"],
        'unname(rpart::rpart(y ~ ., x)$cptable[, "xerror"])',
    ),
    "gbm and predict": (
        lambda table: pcf.gbm("y ~ .", data=table, interaction_depth=3, seed=1).predict(table),
        'predict(gbm::gbm(y ~ ., "gaussian", x, interaction.depth = 3), x, 100)',
    ),
    "gbm with 5 folds": (
        lambda table: pcf.gbm("y ~ .", data=table, cv_folds=5, n_cores=1, seed=1).cv_error,
        'gbm::gbm(y ~ ., "gaussian", x, cv.folds = 5, n.cores = 1)$cv.error',
    ),
}


def called(make, ours, in_r):
    table = make()
    return {"ours": partial(ours, table), "R": InR(in_r, table)}


def cases():
    large = partial(tables.regression, 20_000, 10)
    for data, size, make in (("Boston", "small", tables.boston), ("20,000 x 10", "large", large)):
        for name, call in CALLS.items():
            yield Case(f"{name}, {data}", size, partial(called, make, *call), {"R": 3})
    classes = partial(tables.classification, 5000, 10)
    for method, data, size, make in (
        ("rpart2", "Boston", "small", tables.boston),
        ("rpart2", "20,000 x 10", "large", large),
        ("treebag", "Boston", "small", tables.boston),
        ("treebag", "Pima", "small", tables.pima),
        ("treebag", "5,000 x 10, classes", "large", classes),
    ):
        build = partial(models.contenders, method, make, "5 cv", 3, ["caret"])
        yield Case(f"train {method}, {data}, 5 cv", size, build, {"caret": 3})
