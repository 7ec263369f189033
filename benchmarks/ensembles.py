"""ranger beside R's on the same threads, and scikit-learn's forests; xgbTree beside caret.

R has xgboost only under `tools/with_r.py --environment xgboost`, where it has no ranger.
"""

from functools import partial

import tables
from measure import Case, InR
from sklearn import ensemble

import pycaretfolds as pcf
from r_compat import session


def forests(make, trees, rule, threads):
    table = make()
    x, y = tables.predictors(table), table["y"]
    is_numeric = y.dtype.kind == "f"
    rule = rule or ("variance" if is_numeric else "gini")
    options = {"num_trees": trees, "splitrule": rule, "num_threads": threads}
    code = f"""ranger::ranger(y ~ ., x, num.trees = {trees}, splitrule = "{rule}",
        num.threads = {threads}, seed = 1, verbose = FALSE)$prediction.error"""
    family = "ExtraTrees" if rule == "extratrees" else "RandomForest"
    estimator = getattr(ensemble, family + ("Regressor" if is_numeric else "Classifier"))(
        trees,
        max_features="sqrt",
        min_samples_split=6 if is_numeric else 2,
        bootstrap=True,
        oob_score=True,
        n_jobs=threads,
    )

    def in_scikit_learn():
        estimator.fit(x, y)

    return {
        "ours": lambda: pcf.ranger("y ~ .", table, seed=1, **options).prediction_error,
        "ranger": InR(code, table),
        "scikit-learn": in_scikit_learn,
    }


def tuned(make):
    table, control = make(), pcf.trainControl("cv", 5)
    code = """sort(train(y ~ ., x, "ranger", trControl = trainControl("cv", 5))$results$Accuracy)"""
    fit = partial(pcf.train, "y ~ .", table, "ranger", trControl=control, seed=1)
    return {"ours": lambda: fit().results["Accuracy"].sort_values(), "caret": InR(code, table)}


def boosted(make, folds, length):
    table, control = make(), pcf.trainControl("cv", folds)
    metric = "RMSE" if table["y"].dtype.kind == "f" else "Accuracy"
    code = f"""capture.output(fit <- train(y ~ ., x, "xgbTree", tuneLength = {length},
        verbosity = 0, trControl = trainControl("cv", {folds}))); sort(fit$results${metric})"""
    fit = partial(
        pcf.train, "y ~ .", table, "xgbTree", trControl=control, tuneLength=length, seed=1
    )
    peers = {"caret": InR(code, table)} if session.call("version_of", "xgboost")[0] else {}
    return {"ours": lambda: fit().results[metric].sort_values(), **peers}


def cases():
    for name, make, folds, length, size in [
        ("Boston", tables.boston, 5, 2, "small"),
        ("Pima", tables.pima, 5, 2, "small"),
        ("20,000 x 20", partial(tables.regression, 20_000, 20), 3, 1, "large"),
    ]:
        build = partial(boosted, make, folds, length)
        yield Case(f"train xgbTree, {name}, {folds} cv", size, build, {"caret": 1})
    data = {
        "Boston": (tables.boston, 500, "small"),
        "Pima": (tables.pima, 500, "small"),
        "20,000 x 20": (partial(tables.regression, 20_000, 20), 30, "large"),
        "20,000 x 20, classes": (partial(tables.classification, 20_000, 20), 30, "large"),
    }
    rows = [
        ("Boston", None, 1),
        ("Pima", None, 1),
        ("Pima", None, 2),
        ("Boston", "extratrees", 2),
        ("20,000 x 20", None, 2),
        ("20,000 x 20, classes", "extratrees", 2),
    ]
    for name, rule, threads in rows:
        make, trees, size = data[name]
        title = f"ranger, {name}, {trees} {rule or 'trees'}, {threads} thread{'s' * (threads > 1)}"
        build = partial(forests, make, trees, rule, threads)
        yield Case(title, size, build, {"ranger": 2.5, "scikit-learn": 2})
    yield Case("train ranger, Pima, 5 cv", "small", partial(tuned, tables.pima), {"caret": 2.5})
