"""What surrounds a model: preprocessing, dummy columns, metrics and comparisons."""

from functools import partial

import numpy as np
import pandas as pd
import tables
from measure import Case, InR
from sklearn import decomposition, impute, metrics, preprocessing
from sklearn.pipeline import make_pipeline

import pycaretfolds as pcf

STEPS = {
    "center scale": preprocessing.StandardScaler,
    "pca": lambda: make_pipeline(preprocessing.StandardScaler(), decomposition.PCA(0.95)),
    "medianImpute": lambda: impute.SimpleImputer(strategy="median"),
    "YeoJohnson": lambda: preprocessing.PowerTransformer(standardize=False),
}


def pre_process(steps, n):
    x = tables.predictors((tables.with_gaps if "Impute" in steps else tables.regression)(n, 10))

    def with_scikit_learn():
        STEPS[steps]().fit_transform(x)

    return {
        "ours": lambda: pcf.preProcess(x, steps.split()).predict(x).iloc[:9, 0].abs(),
        "caret": InR("abs(predict(preProcess(x, y), x)[1:9, 1])", x, steps.split()),
        "scikit-learn": with_scikit_learn,
    }


def filters(n):
    x = tables.regression(n, 10).round(1).assign(flat=0.0)
    return {"ours": lambda: pcf.nearZeroVar(x).to_r(), "caret": InR("nearZeroVar(x)", x)}


def correlated(p):
    x = tables.regression(p // 2, p).corr()
    return {
        "ours": lambda: pcf.findCorrelation(x, 0.3).to_r(),
        "caret": InR("findCorrelation(unname(as.matrix(x)), 0.3)", x),
    }


def dummies(n):
    x = tables.with_factor(n, 20).astype({"g": "category"})

    def with_pandas():
        pd.get_dummies(x, dtype=float)

    return {
        "ours": lambda: pcf.dummyVars("~ .", x).predict(x).iloc[0],
        "caret": InR("predict(dummyVars(~ ., x), x)[1, ]", x),
        "pandas": with_pandas,
    }


def scores(n):
    x, y = tables.regression(n, 1).to_numpy().T
    return {"ours": lambda: pcf.postResample(x, y), "caret": InR("postResample(x, y)", x, y)}


def confusion(n):
    x = tables.labels(n).astype("category")
    y = x.where(np.arange(n) % 3 > 0, x.iloc[0])
    return {
        "ours": lambda: pcf.confusionMatrix(x, y).overall["Kappa"],
        "caret": InR('confusionMatrix(x, y)$overall[["Kappa"]]', x, y),
        "scikit-learn": lambda: metrics.cohen_kappa_score(x.cat.codes, y.cat.codes),
    }


def comparison():
    table, control = tables.boston(), pcf.trainControl("repeatedcv", 10, 10)
    fits = [
        pcf.train("y ~ .", table, name, trControl=control, seed=1) for name in ("lm", "knn", "pls")
    ]
    caret = """if (!exists("fits")) fits <<- lapply(c("lm", "knn", "pls"), function(name) {
        set.seed(1); train(y ~ ., x, method = name, trControl = trainControl("repeatedcv", 10, 10))
    })
    summary(resamples(fits)); varImp(fits[[2]])
    diff(resamples(fits))$statistics$MAE[[1]]$p.value"""

    def ours():
        pcf.resamples(fits).summary(), pcf.varImp(fits[1])
        return pcf.resamples(fits).diff().statistics["p_value"][0]

    return {"ours": ours, "caret": InR(caret, table)}


def cases():
    for size, n in (("small", 500), ("large", 200_000)):
        for steps in STEPS:
            yield Case(f"preProcess {steps}, {n:,} x 10", size, partial(pre_process, steps, n))
        yield Case(f"nearZeroVar, {n:,} x 12", size, partial(filters, n))
        yield Case(f"dummyVars, {n:,} with 20 levels", size, partial(dummies, n))
        yield Case(f"postResample, {n:,}", size, partial(scores, n))
        yield Case(f"confusionMatrix, {n:,}", size, partial(confusion, n))
    for size, p in (("small", 60), ("large", 1000)):
        yield Case(f"findCorrelation, {p:,} columns", size, partial(correlated, p))
    yield Case("resamples, diff and varImp, 3 models", "small", comparison)
