"""randomForest, lda, qda, knn and knn3 called directly, beside R's, and train's rf."""

from functools import partial
from pathlib import Path

import models
import tables
import trees
from measure import Case, r_function

import pycaretfolds as pcf
from r_compat import session


def discriminant(name):
    def ours(table):
        return getattr(pcf, name)("y ~ .", table).predict(table).posterior.iloc[:, 0]

    return ours, f"unname(predict(MASS::{name}(y ~ ., x), x)$posterior[, 1])"


def neighbours(table):
    x, y = tables.predictors(table), table["y"]
    return pcf.knn(x[::2], x[1::2], y[::2], 5, prob=True, seed=1)["prob"]


CLASSIFIERS = {
    "lda and predict": discriminant("lda"),
    "qda and predict": discriminant("qda"),
    "knn": (
        neighbours,
        """odd <- seq(1, nrow(x), 2); p <- names(x) != "y"
        attr(class::knn(x[odd, p], x[-odd, p], x$y[odd], 5, prob = TRUE), "prob")""",
    ),
    "knn3 and predict": (
        lambda table: pcf.knn3("y ~ .", table).predict(table, seed=1).iloc[:, 0],
        "unname(predict(knn3(y ~ ., x), x)[, 1])",
    ),
}


def forest(ntree, importance):
    def ours(table):
        fit = pcf.randomForest("y ~ .", table, ntree=ntree, importance=importance, seed=1)
        return fit.importance.iloc[:, 0]

    options = f"ntree = {ntree}, importance = {str(importance).upper()}"
    return ours, f"unname(randomForest::randomForest(y ~ ., x, {options})$importance[, 1])"


def pima_as_numbers():
    table = tables.pima()
    return table.assign(y=table["y"].cat.codes.astype(float))


def servo():
    """mlbench's 167 rows of four factors."""
    path = str(Path(tables.SCRATCH.name, "servo.csv"))
    write = 'function(to) write.csv(get(data(Servo, package = "mlbench")), to, row.names = FALSE)'
    session.call(r_function(write), path)
    return (
        pcf.read_csv(path)
        .astype("category")
        .astype({"Class": float})
        .rename(columns={"Class": "y"})
    )


def cases():
    classes = partial(tables.classification, 20_000, 10)
    for name, size, make, call in (
        ("Boston", "small", tables.boston, forest(500, False)),
        ("Pima", "small", tables.pima, forest(500, False)),
        ("Pima, regression on 0 and 1", "small", pima_as_numbers, forest(500, False)),
        ("Servo", "small", servo, forest(500, False)),
        ("Pima, with importance", "small", tables.pima, forest(500, True)),
        (
            "20,000 x 10, 20 trees",
            "large",
            partial(tables.regression, 20_000, 10),
            forest(20, False),
        ),
        ("20,000 x 10, classes, 50 trees", "large", classes, forest(50, False)),
        (
            "200 x 2,000, 100 trees",
            "large",
            partial(tables.classification, 200, 2000),
            forest(100, False),
        ),
    ):
        yield Case(f"randomForest, {name}", size, partial(trees.called, make, *call), {"R": 3})
    tuned = partial(models.contenders, "rf", tables.boston, "5 cv", 3, ["caret"])
    yield Case("train rf, Boston, 5 cv", "small", tuned, {"caret": 6})
    for data, size, make in (("Pima", "small", tables.pima), ("20,000 x 10", "large", classes)):
        for name, call in CLASSIFIERS.items():
            yield Case(f"{name}, {data}", size, partial(trees.called, make, *call), {"R": 3})
