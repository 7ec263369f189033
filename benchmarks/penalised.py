"""glmnet called directly, and the least-angle, stepwise and leaps methods, beside R."""

from functools import partial

import pandas as pd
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


def direct(function, make):
    table = make()
    x, y = tables.predictors(table).astype(float), table["y"]
    family = {0: "gaussian", 2: "binomial"}.get(
        y.dtype == "category" and y.nunique(), "multinomial"
    )
    call = f'glmnet::{function.replace("_", ".")}(as.matrix(x), y, family = "{family}")'
    if function == "glmnet":
        return {
            "ours": lambda: pcf.glmnet(x, y, family).dev_ratio,
            "R": InR(f"{call}$dev.ratio", x, y),
        }
    return {
        "ours": lambda: pcf.cv_glmnet(x, y, family=family, seed=1).cvm,
        "R": InR(f"{call}$cvm", x, y),
    }


def three_classes():
    table = tables.regression(1000, 10)
    return table.assign(
        y=pd.cut(
            table["y"] + 2 * tables.numbers(2000)[1000:].to_numpy(),
            [-99, -1, 1, 99],
            labels=list("abc"),
        )
    )


def cases():
    data = {
        "Boston": (tables.boston, "small"),
        "Pima": (tables.pima, "small"),
        "20,000 x 20": (partial(tables.regression, 20_000, 20), "large"),
        "10,000 x 12, classes": (partial(tables.classification, 10_000, 12), "large"),
        "wide, 100 x 300": (partial(tables.regression, 100, 300), "large"),
        "1,000 x 10, three classes": (three_classes, "small"),
        "wide, 200 x 2,000": (partial(tables.regression, 200, 2000), "large"),
    }
    calls = [
        *(("glmnet", name) for name in ("Boston", "Pima", "20,000 x 20")),
        *(("cv_glmnet", name) for name in data if "100 x 300" not in name),
    ]
    for function, name in calls:
        make, size = data[name]
        yield Case(f"`{function}`, {name}", size, partial(direct, function, make), {"R": 3})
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
