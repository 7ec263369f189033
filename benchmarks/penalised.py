"""The least-angle, stepwise and leaps methods beside caret."""

from functools import partial

import tables
from measure import Case, InR
from models import SCHEMES

import pycaretfolds as pcf


def trained(method, make, scheme):
    table, control = make(), SCHEMES[scheme]
    metric = "RMSE" if table["y"].dtype.kind == "f" else "Accuracy"
    quiet = ", trace = 0" * method.endswith("StepAIC")
    caret = f"""sort(train(y ~ ., x, method = "{method}"{quiet},
        trControl = trainControl({", ".join(map(repr, control))}))$results${metric})"""

    def ours():
        fit = pcf.train("y ~ .", table, method, trControl=pcf.trainControl(*control), seed=1)
        return fit.results[metric].sort_values()

    return {"ours": ours, "caret": InR(caret, table)}


def cases():
    data = {
        "Boston": (tables.boston, "small"),
        "Pima": (tables.pima, "small"),
        "20,000 x 20": (partial(tables.regression, 20_000, 20), "large"),
        "10,000 x 12, classes": (partial(tables.classification, 10_000, 12), "large"),
        "wide, 100 x 300": (partial(tables.regression, 100, 300), "large"),
    }
    paths, greedy = ("ridge", "lasso", "enet"), ("leapForward", "leapBackward")
    rows = [
        *((method, "Boston", "10 x 3 cv") for method in (*paths, *greedy, "lmStepAIC")),
        ("glmStepAIC", "Pima", "10 x 3 cv"),
        *((method, "20,000 x 20", "5 cv") for method in ("enet", "leapBackward", "lmStepAIC")),
        ("glmStepAIC", "10,000 x 12, classes", "5 cv"),
        ("enet", "wide, 100 x 300", "5 cv"),
    ]
    for method, name, scheme in rows:
        make, size = data[name]
        build = partial(trained, method, make, scheme)
        yield Case(f"train {method}, {name}, {scheme}", size, build, {"caret": 3})
